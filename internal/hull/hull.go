// Package hull computes exact convex hulls and regular subdivisions in any dimension.
//
// Points are inserted one at a time into the cone over the hull. A facet is kept whole, however many points
// tie on it, with its integer normal and its neighbours. A new point is located by walking across neighbours,
// and each new normal is a combination of two old ones. All arithmetic is on integers: one, two or four
// machine words where Hadamard's bound proves that enough, and big integers otherwise.
package hull

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// MaxEntries limits facets × (dimension + 1) at any stage of a hull, to about 1.5 GB.
const MaxEntries = 1 << 26

// ErrTooLarge reports a hull beyond [MaxEntries].
var ErrTooLarge = errors.New("result too large")

// A Hull is the convex hull of some points, which it names by their indices. If they have heights, it is
// that of the lifted points and all that lies below them.
type Hull struct {
	// Span holds the differences of the points, heights aside.
	Span linalg.Span
	// Vertices are in increasing order. Of equal points, one is chosen.
	Vertices []int
	// Facets lists the vertices of each facet in increasing order. With heights, the upper facets come first,
	// and each of the others is vertical and ends with one more vertex, the downward ray, whose index is the
	// number of points. Each group is in lexicographic order.
	Facets [][]int
	// Upper is the number of facets that are not vertical.
	Upper int

	frame   *frame
	numbers arithmetic
	slots   []int32 // where numbers keeps the normal of each facet
	states  []facet // by slot

	normals [][]rat.Rat // in place of numbers, if the facets were given
}

// New returns the hull of one or more finite points of one length. Heights is nil, or has one for each point.
func New(ctx context.Context, points [][]rat.Rat, heights []rat.Rat) (*Hull, error) {
	h, b, err := build(ctx, points, heights)
	if b != nil && err == nil {
		h.collect(b)
	}
	return h, err
}

// build finds the vertices. It returns no builder if the points coincide, and the hull is then complete.
func build(ctx context.Context, points [][]rat.Rat, heights []rat.Rat) (*Hull, *builder, error) {
	h := new(Hull)
	b, err := h.insertAll(ctx, points, heights, scatteredOrder(points), true)
	if errors.Is(err, errManyTies) {
		b, err = h.insertAll(ctx, points, heights, boxOrder(points), false)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case b == nil:
		h.setPoint(heights)
	default:
		h.Vertices = b.findVertices()
	}
	return h, b, nil
}

func (h *Hull) insertAll(ctx context.Context, points [][]rat.Rat, heights []rat.Rat, order []int32, mayGiveUp bool) (*builder, error) {
	h.Span = leadWithSimplex(points, order)
	h.frame = newFrame(points, heights, h.Span.Axes())
	if h.Span.Dim() == 0 {
		return nil, nil
	}
	b := newBuilder(h.frame, order)
	for p := int(b.first()) + b.rank; p < len(b.source); p++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		b.insert(int32(p))
		if len(b.facets) > MaxEntries/b.rank {
			return nil, fmt.Errorf("%w: in dimension %d the limit is %d facets", ErrTooLarge, b.rank-1, MaxEntries/b.rank)
		}
		if mayGiveUp && b.hasManyTies() {
			return nil, errManyTies
		}
	}
	return b, nil
}

// setPoint finishes the hull of points that coincide. With heights, its one upper facet is the highest.
func (h *Hull) setPoint(heights []rat.Rat) {
	top := 0
	for i, height := range heights {
		if height.Cmp(heights[top]) > 0 {
			top = i
		}
	}
	if h.Vertices = []int{top}; heights != nil {
		h.Facets, h.Upper = [][]int{h.Vertices}, 1
	}
}

// Axes returns the coordinates in which the hull was taken; see [linalg.Span.Axes].
func (h *Hull) Axes() []int { return h.frame.axes }

// Normal sets normal to an outer normal of a facet. It has one entry for each coordinate, which is 0 outside
// the [Hull.Axes], and with heights one more.
func (h *Hull) Normal(normal []rat.Rat, facet int) {
	if h.normals != nil {
		copy(normal, h.normals[facet])
		return
	}
	clear(normal)
	if h.numbers == nil {
		normal[len(normal)-1] = rat.Int(1)
		return
	}
	for j, c := range h.frame.columns {
		normal[c.index] = h.numbers.entry(h.slots[facet], j+1).Mul(c.scale)
	}
}

// Shadow returns the lattice volume of an upper facet's projection onto the axes, if its normal already holds
// that number, as those of most simplices do.
func (h *Hull) Shadow(facet int) (volume rat.Rat, known bool) {
	if h.numbers == nil || !h.states[h.slots[facet]].cofactors || math.IsInf(h.frame.bits, 1) {
		return volume, false
	}
	axes := len(h.frame.axes)
	volume = h.numbers.entry(h.slots[facet], axes+1)
	for _, c := range h.frame.columns[:axes] {
		if !c.scale.Equal(rat.Int(1)) {
			volume = volume.Quo(c.scale)
		}
	}
	return volume, true
}
