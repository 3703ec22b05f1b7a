package region

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/cells"
	"github.com/tropic/tropic/rat"
)

// A Polyhedron is the convex hull of its vertices, plus non-negative multiples of its rays, plus any multiples of its lines.
type Polyhedron struct {
	Vertices []poly.Point `json:"vertices"`
	Rays     []poly.Point `json:"rays"`
	Lines    []poly.Point `json:"lines"`
}

// A Region is one activation region.
type Region struct {
	ID     int // counts from 0, in the order of [List]
	Linear int // the linear region that it is part of, counted likewise

	// Inequalities are functions that are at least 0 on the region, with coprime integer coefficients.
	// There is one for each facet, those on the box included.
	Inequalities []poly.Term
	Map          []poly.Term // each output; an input that the box fixes has the slope 0
	Interior     poly.Point
	Polyhedron
	Volume     rat.Rat // Euclidean, over the inputs that are free; +∞ if the region is unbounded
	Neighbours []int   // the regions across its facets, in increasing order
}

// Bounded reports whether p has no rays and no lines.
func (p Polyhedron) Bounded() bool { return len(p.Rays)+len(p.Lines) == 0 }

// List yields the activation regions in a fixed order. It holds their numbers and adjacency, but describes
// each only as it is yielded. An error, cancellation included, is yielded once and ends the sequence.
func List(ctx context.Context, c *poly.Circuit, opts Options) iter.Seq2[Region, error] {
	return func(yield func(Region, error) bool) {
		l, err := newListing(ctx, c, opts)
		if err == nil {
			err = l.stream(ctx, func(r Region) bool { return yield(r, nil) })
		}
		if err != nil {
			yield(Region{}, err)
		}
	}
}

type listing struct {
	*partition
	labels     []int32
	neighbours [][]int32
}

func newListing(ctx context.Context, c *poly.Circuit, opts Options) (*listing, error) {
	w, err := newWalk(c, opts, cells.Spec{})
	if err != nil {
		return nil, err
	}
	w.always = cells.Vertices
	p, err := w.partition(ctx)
	if err != nil {
		return nil, err
	}
	l := &listing{partition: p, neighbours: make([][]int32, len(p.traces))}
	l.labels, _ = p.labels()
	facets := newFacetMatcher(func(a, b int) {
		l.neighbours[a], l.neighbours[b] = append(l.neighbours[a], int32(b)), append(l.neighbours[b], int32(a))
	})
	return l, p.revisit(ctx, cells.Facets, nil, func() revisitor {
		m := facets.local()
		return revisitor{end: m.endTask, visit: func(id int, c *cells.Cell) error {
			for f := range c.Facets {
				m.offer(id, f, nil)
			}
			return nil
		}}
	})
}

// stream describes regions on all cores, and hands them over in order. A region may be described only
// when the one a window before it has been handed over, which bounds the memory.
func (l *listing) stream(ctx context.Context, yield func(Region) bool) error {
	const window = 4096
	ctx, cancel := context.WithCancelCause(ctx)
	var mutex sync.Mutex
	changed, ready, next := sync.NewCond(&mutex), map[int]Region{}, 0
	await := func(condition func() bool, then func()) error {
		mutex.Lock()
		defer mutex.Unlock()
		for ctx.Err() == nil && !condition() {
			changed.Wait()
		}
		then()
		changed.Broadcast()
		return context.Cause(ctx)
	}
	context.AfterFunc(ctx, func() { _ = await(nil, func() {}) }) // wakes the waiters

	var walking sync.WaitGroup
	defer walking.Wait()
	defer cancel(nil)
	walking.Go(func() {
		describe := revisitor{visit: func(id int, c *cells.Cell) error {
			r := l.describe(id, c)
			return await(func() bool { return id < next+window }, func() { ready[id] = r })
		}}
		if err := l.revisit(ctx, cells.Outputs|cells.Facets|cells.Interior, nil, func() revisitor { return describe }); err != nil {
			cancel(err)
		}
	})
	for id := range l.traces {
		var r Region
		err := await(func() (ok bool) { r, ok = ready[id]; return ok }, func() { delete(ready, id); next++ })
		if err != nil || !yield(r) {
			return err
		}
	}
	return nil
}

func (l *listing) describe(id int, c *cells.Cell) Region {
	r := Region{ID: id, Linear: int(l.labels[id]), Interior: c.Interior(), Volume: rat.Inf(1), Neighbours: []int{}}
	for _, other := range l.neighbours[id] {
		r.Neighbours = append(r.Neighbours, int(other))
	}
	slices.Sort(r.Neighbours)
	for i := range l.Circuit().Outputs() {
		r.Map = append(r.Map, c.Output(i))
	}
	r.Inequalities = []poly.Term{}
	for f := range c.Facets {
		t := f.Inequality()
		row := append(t.Exponents, t.Coeff) //nolint:gocritic // t is not used again
		linalg.MakePrimitive(row)
		last := len(row) - 1
		r.Inequalities = append(r.Inequalities, poly.Term{Coeff: row[last], Exponents: row[:last:last]})
	}
	if r.Polyhedron = l.face(c, func(int) bool { return true }); r.Bounded() {
		r.Volume = c.Volume()
	}
	return r
}

// face returns the face of c with the chosen vertices, in a form that does not depend on the cell:
// the lines are in echelon form, the rest is reduced by them, and each list is sorted.
func (w *walk) face(c *cells.Cell, chosen func(vertex int) bool) Polyhedron {
	p := Polyhedron{[]poly.Point{}, []poly.Point{}, slices.Clone(w.Ignored())}
	i := -1
	for v := range c.Vertices {
		switch i++; {
		case v.Line:
			p.Lines = append(p.Lines, v.Point())
		case !chosen(i):
		case v.Ray():
			p.Rays = append(p.Rays, v.Point())
		default:
			p.Vertices = append(p.Vertices, v.Point())
		}
	}
	lines, pivots := linalg.Echelon(p.Lines)
	for _, points := range [][]poly.Point{p.Vertices, p.Rays} {
		for i := range points {
			for k, j := range pivots {
				points[i] = linalg.AddScaled(points[i], points[i][j].Neg(), lines[k])
			}
		}
	}
	p.Lines = append([]poly.Point{}, lines...)
	for _, direction := range slices.Concat(p.Rays, p.Lines) {
		linalg.MakePrimitive(direction)
	}
	slices.SortFunc(p.Vertices, linalg.Compare)
	slices.SortFunc(p.Rays, linalg.Compare)
	return p
}
