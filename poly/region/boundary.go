package region

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/cells"
	"github.com/tropic/tropic/rat"
)

// A Boundary is where a classifier's decision changes, or ties.
type Boundary struct {
	// Regions counts, for each class, the connected parts of the set where it alone is greatest.
	Regions []int
	Pieces  []Piece
}

// A Piece is a convex part of a boundary, on which the circuit is affine. None lies within another of the
// same classes. Most have one dimension less than the domain; where classes tie throughout a region
// they have the same, and where one only touches another they may have less.
type Piece struct {
	Classes [2]int `json:"classes"` // the two that tie for greatest, the lesser index first
	Dim     int    `json:"dim"`
	Polyhedron
}

// The classes of [LevelBoundary].
const (
	Positive = 0 // above the threshold
	Negative = 1 // below it
)

// LevelBoundary returns the set where the one output of c equals a finite threshold.
func LevelBoundary(ctx context.Context, c *poly.Circuit, threshold rat.Rat, opts Options) (Boundary, error) {
	if len(c.Outputs()) != 1 {
		return Boundary{}, fmt.Errorf("a threshold needs one output, not %d", len(c.Outputs()))
	}
	c, err := c.Select(c.Outputs()[0], poly.Output{Value: poly.Constant(threshold)})
	if err != nil {
		return Boundary{}, err
	}
	return ClassBoundary(ctx, c, opts)
}

// ClassBoundary returns the ties between the greatest outputs of c.
func ClassBoundary(ctx context.Context, c *poly.Circuit, opts Options) (Boundary, error) {
	if slices.ContainsFunc(c.Outputs(), func(out poly.Output) bool { return out.Value.Bias.IsInf() }) {
		return Boundary{}, errors.New("a boundary needs finite outputs and a finite threshold")
	}
	w, err := newWalk(c, opts, cells.Spec{Contest: true})
	if err != nil {
		return Boundary{}, err
	}
	// A region gets the next number for its class, so that the class is the number's remainder.
	classes := len(c.Outputs())
	numbered, joined, sets := make([]atomic.Int64, classes), make([]int, classes), make([]unionFind, classes)
	facets := newFacetMatcher(func(a, b int) {
		if class := a % classes; sets[class].union(a/classes, b/classes) {
			joined[class]++
		}
	})
	var pieces byTask[[]Piece]
	_, err = w.run(ctx, cells.Outputs|cells.Facets|cells.Vertices, func() cells.Visitor {
		m := facets.local()
		var task int
		var found []Piece
		var leaders []int
		return cells.Visitor{
			Begin: func(t int) bool { task, found = t, nil; return true },
			End:   func() { m.endTask(); pieces.set(task, found) },
			Visit: func(cell *cells.Cell) error {
				found = w.appendTies(found, cell)
				if leaders = cell.Leaders(leaders[:0]); len(leaders) > 1 {
					return nil
				}
				id := int(numbered[leaders[0]].Add(1)-1)*classes + leaders[0]
				for f := range cell.Facets {
					if leaders = f.Leaders(leaders[:0]); len(leaders) == 1 {
						m.offer(id, f, nil)
					}
				}
				return nil
			},
		}
	})
	if err != nil {
		return Boundary{}, err
	}
	b := Boundary{Regions: make([]int, classes), Pieces: maximal(slices.Concat(pieces.items...))}
	for class := range classes {
		b.Regions[class] = int(numbered[class].Load()) - joined[class]
	}
	return b, nil
}

// appendTies appends, for each pair of classes, the face of c where both are greatest.
func (w *walk) appendTies(pieces []Piece, c *cells.Cell) []Piece {
	var level map[int][]int // the vertices at which a class is greatest
	winner := c.LeadersAtVertices(func(vertex, class int) {
		if level == nil {
			level = map[int][]int{}
		}
		level[class] = append(level[class], vertex)
	})
	if level == nil {
		return pieces
	}
	var finite []int
	for v := range c.Vertices {
		if !v.Ray() {
			finite = append(finite, len(level[winner]))
		}
		level[winner] = append(level[winner], len(level[winner]))
	}
	for a := range level {
		for b := range level {
			both := func(vertex int) bool { return slices.Contains(level[a], vertex) && slices.Contains(level[b], vertex) }
			if a < b && slices.ContainsFunc(finite, both) {
				pieces = append(pieces, Piece{Classes: [2]int{a, b}, Polyhedron: w.face(c, both)})
			}
		}
	}
	return pieces
}

// maximal sorts the pieces, sets their dimensions, and drops those within another. They are faces of one
// complex, so a piece is within another exactly when its vertices and rays are among the other's.
func maximal(pieces []Piece) []Piece {
	byPoints := func(a, b []poly.Point) int { return slices.CompareFunc(a, b, linalg.Compare) }
	order := func(a, b Piece) int {
		if c := cmp.Or(slices.Compare(a.Classes[:], b.Classes[:]), byPoints(a.Vertices, b.Vertices)); c != 0 {
			return c
		}
		return byPoints(a.Rays, b.Rays)
	}
	slices.SortFunc(pieces, order)
	pieces = slices.CompactFunc(pieces, func(a, b Piece) bool { return order(a, b) == 0 })

	type corner struct {
		classes [2]int
		point   string
	}
	keys, having := make([][]corner, len(pieces)), map[corner][]int{}
	for i, p := range pieces {
		for k, point := range slices.Concat(p.Vertices, p.Rays) {
			text := []byte{byte(min(1, k/len(p.Vertices)))}
			for _, x := range point {
				text = append(x.Append(text), ',')
			}
			key := corner{p.Classes, string(text)}
			keys[i], having[key] = append(keys[i], key), append(having[key], i)
		}
	}
	kept := []Piece{}
	for i, p := range pieces {
		contains := func(other int) bool {
			return other != i && !slices.ContainsFunc(keys[i], func(key corner) bool { return !slices.Contains(having[key], other) })
		}
		if !slices.ContainsFunc(having[keys[i][0]], contains) {
			p.Dim = p.dim()
			kept = append(kept, p)
		}
	}
	return kept
}

func (p Polyhedron) dim() int {
	directions := slices.Concat(p.Rays, p.Lines)
	if len(p.Vertices)+len(p.Rays) <= 3 { // three corners of a face are never in line
		return len(p.Vertices) - 1 + len(directions)
	}
	for _, v := range p.Vertices[1:] {
		directions = append(directions, linalg.Sub(v, p.Vertices[0]))
	}
	return len(linalg.Pivots(directions))
}
