package region

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/cells"
	"github.com/tropic/tropic/rat"
)

// A Tile is one convex piece of a picture of a function of two inputs.
// Which tiles there are, and which meet, is exact. Only their coordinates are rounded.
type Tile struct {
	Sides  []Side // anticlockwise
	Linear int32  // the linear region that the tile is part of, counted from 0
	Class  int32  // the output that alone is greatest, or −1 if there is none or classes were not asked for
}

// A Side of a [Tile] runs from its X, Y to those of the next.
type Side struct {
	X, Y   float64 // as fractions of the box, provably within 10⁻⁴ and usually far nearer
	Across int32   // the tile on the other side, or −1 at the edge of the box
	Layer  int16   // of the unit that made this wall, from 1; 0 at the edge of the box, or if only the class changes
	Tie    bool    // the tile's class ties with another along this side
}

const maxTileError = 1e-4

// Tiles returns the activation regions of a circuit with two inputs in a box, in a fixed order. With classes,
// each is split further by which output is greatest. It costs little more than counting them.
func Tiles(ctx context.Context, c *poly.Circuit, classes bool, opts Options) ([]Tile, error) {
	w, err := newWalk(c, opts, cells.Spec{Contest: classes})
	if err != nil {
		return nil, err
	}
	if len(c.Vars()) != 2 || w.Dim() != 2 || len(opts.Box) == 0 {
		return nil, errors.New("tiles need two inputs, and a box in which both vary")
	}
	w.always = cells.Vertices
	t := &tiler{walk: w, box: opts.Box, classes: classes, layerOf: w.Layers()}
	t.facets = newFacetMatcher(func(a, b int) { t.pairs = append(t.pairs, [2]int32{int32(a), int32(b)}) })
	surveys, err := w.surveyWith(ctx, func(int) bool { return true }, cells.Facets, t.extend)
	if err != nil {
		return nil, err
	}
	tiles := slices.Concat(t.found.items...)
	type place struct{ tile, side int32 }
	places := make([]place, t.tickets.Load())
	for i := range tiles {
		for k, side := range tiles[i].Sides {
			if side.Across >= 0 {
				places[side.Across] = place{int32(i), int32(k)}
				tiles[i].Sides[k].Across = -1
			}
		}
	}
	for _, pair := range t.pairs {
		a, b := places[pair[0]], places[pair[1]]
		tiles[a.tile].Sides[a.side].Across, tiles[b.tile].Sides[b.side].Across = b.tile, a.tile
	}
	return tiles, w.numberLinear(ctx, tiles, surveys)
}

// numberLinear finds the linear region of each tile. The tiles of one activation region are known to share a map,
// so only one of them is compared with the others: an exact look at each would cost more than all the rest.
func (w *walk) numberLinear(ctx context.Context, tiles []Tile, surveys []taskSurvey) error {
	s, sketches := newSurvey(w, surveys)
	p := &partition{survey: s}
	for i, tile := range tiles {
		for _, side := range tile.Sides {
			if side.Layer == 0 && side.Across >= 0 {
				p.sets.union(i, int(side.Across))
			}
		}
	}
	if err := p.joinEqualMaps(ctx, sketches); err != nil {
		return err
	}
	regions, _ := p.labels()
	for i, region := range regions {
		tiles[i].Linear = region
	}
	return nil
}

// A tiler gathers tiles. They have no numbers until the walk is over, so until then each inner side holds
// a ticket in Across, and it is tickets that are paired.
type tiler struct {
	*walk
	box     Box
	classes bool
	layerOf func(*cells.Facet) int
	facets  *facetMatcher
	tickets atomic.Int64
	pairs   [][2]int32
	found   byTask[[]Tile]
}

// An arc is a side of a cell, between two of its corners.
type arc struct {
	ends [2]int
	Side
}

func (t *tiler) extend(survey cells.Visitor) cells.Visitor {
	m := t.facets.local()
	var task int
	var tiles []Tile
	var corners []cells.Vertex
	var arcs []arc
	var leaders []int
	visit := func(c *cells.Cell) error {
		corners, arcs = slices.AppendSeq(corners[:0], c.Vertices), arcs[:0]
		ticket := t.tickets.Add(int64(len(corners)))
		if ticket > math.MaxInt32 {
			return fmt.Errorf("%w: the tiles have more than %d sides", ErrLimit, math.MaxInt32)
		}
		tile, level := Tile{Class: -1}, 0
		if t.classes {
			leaders = c.Leaders(leaders[:0])
			if level = len(leaders); level == 1 {
				tile.Class = int32(leaders[0])
			}
		}
		for f := range c.Facets {
			a := arc{Side: Side{Across: -1}}
			for i, v := range corners {
				if f.Has(v) {
					a.ends = [2]int{a.ends[1], i}
				}
			}
			if f.Inner() {
				ticket--
				a.Across, a.Layer = int32(ticket), int16(min(t.layerOf(f), math.MaxInt16))
				m.offer(int(ticket), f, nil)
				if t.classes {
					leaders = f.Leaders(leaders[:0])
					a.Tie = len(leaders) > level
				}
			}
			arcs = append(arcs, a)
		}
		tile.Sides = t.perimeter(corners, arcs)
		tiles = append(tiles, tile)
		return survey.Visit(c)
	}
	return cells.Visitor{
		Begin: func(next int) bool { task, tiles = next, nil; return survey.Begin(next) },
		Visit: visit,
		End:   func() { m.endTask(); t.found.set(task, tiles); survey.End() },
	}
}

// perimeter puts the arcs end to end, anticlockwise.
func (t *tiler) perimeter(corners []cells.Vertex, arcs []arc) []Side {
	sides, at := make([]Side, len(arcs)), arcs[0].ends[0]
	for i := range arcs {
		k := i + slices.IndexFunc(arcs[i:], func(a arc) bool { return a.ends[0] == at || a.ends[1] == at })
		arcs[i], arcs[k] = arcs[k], arcs[i]
		sides[i] = arcs[i].Side
		sides[i].X, sides[i].Y = t.fractions(corners[at])
		at = arcs[i].ends[0] + arcs[i].ends[1] - at
	}
	var area float64
	for i, a := range sides[:len(sides)-1] {
		area += (a.X-sides[0].X)*(sides[i+1].Y-sides[0].Y) - (a.Y-sides[0].Y)*(sides[i+1].X-sides[0].X)
	}
	if area < 0 { // each side now starts where it ended
		slices.Reverse(sides)
		last := sides[len(sides)-1]
		for i := range sides {
			sides[i].X, sides[i].Y, last = last.X, last.Y, sides[i]
		}
	}
	return sides
}

func (t *tiler) fractions(v cells.Vertex) (x, y float64) {
	var f, slack [2]float64
	isSharp := func() bool {
		for j := range f {
			f[j], slack[j] = v.NearFraction(j)
		}
		return max(slack[0], slack[1]) < maxTileError
	}
	if sharp := isSharp() || v.Sharpen() && isSharp(); !sharp {
		for j, exact := range v.Point() {
			side := t.box.side(j)
			f[j], _ = exact.Sub(side.Lo).Quo(side.Hi.Sub(side.Lo)).Float64()
		}
	}
	// The last bits depend on the way that a goroutine came to the vertex.
	const grid = 1 << 40
	return math.Round(f[0]*grid) / grid, math.Round(f[1]*grid) / grid
}

// Extent returns the smallest box that holds every vertex of the activation regions, split as in [Tiles].
// A region that holds whole lines has no vertex, and counts with one point of each of its least faces.
func Extent(ctx context.Context, c *poly.Circuit, classes bool, opts Options) (Box, error) {
	w, err := newWalk(c, opts, cells.Spec{Contest: classes})
	if err != nil {
		return nil, err
	}
	none := func() Box { return slices.Repeat(Box{{rat.Inf(1), rat.Inf(-1)}}, len(c.Vars())) }
	var boxes []Box
	_, err = w.run(ctx, cells.Vertices, func() cells.Visitor {
		box, x := none(), make([]float64, len(c.Vars()))
		lo, hi := slices.Repeat([]float64{math.Inf(1)}, len(x)), slices.Repeat([]float64{math.Inf(-1)}, len(x))
		boxes = append(boxes, box)
		isWithin := func(v cells.Vertex) bool {
			slack := v.NearPoint(x)
			for j := range x {
				if within := lo[j] < x[j]-slack && x[j]+slack < hi[j]; !within {
					return false
				}
			}
			return true
		}
		return cells.Visitor{Visit: func(cell *cells.Cell) error {
			for v := range cell.Vertices {
				if v.Ray() || isWithin(v) || v.Sharpen() && isWithin(v) {
					continue
				}
				for j, exact := range v.Point() {
					box[j] = Interval{rat.Min(box[j].Lo, exact), rat.Max(box[j].Hi, exact)}
					lo[j], _ = box[j].Lo.Float64()
					hi[j], _ = box[j].Hi.Float64()
				}
			}
			return nil
		}}
	})
	extent := none()
	for _, box := range boxes {
		for j, side := range box {
			extent[j] = Interval{rat.Min(extent[j].Lo, side.Lo), rat.Max(extent[j].Hi, side.Hi)}
		}
	}
	return extent, err
}
