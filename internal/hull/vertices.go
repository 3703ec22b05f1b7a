package hull

import (
	"context"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/internal/lp"
	"github.com/tropic/tropic/rat"
)

// Vertices is like [New] for a caller that needs only the vertices, which spares the facets in high dimensions.
// Points with heights must be distinct.
func Vertices(ctx context.Context, points [][]rat.Rat, heights []rat.Rat) ([]int, error) {
	if suitsHull(points) {
		h, _, err := build(ctx, points, heights)
		if err != nil {
			return nil, err
		}
		return h.Vertices, nil
	}
	if heights != nil {
		return lp.UpperVertices(ctx, points, heights)
	}
	order := identity(len(points))
	compare := func(i, k int32) int { return linalg.Compare(points[i], points[k]) }
	slices.SortStableFunc(order, compare)
	order = slices.CompactFunc(order, func(i, k int32) bool { return compare(i, k) == 0 })
	slices.Sort(order)
	distinct := make([][]rat.Rat, len(order))
	for k, i := range order {
		distinct[k] = points[i]
	}
	vertices, err := lp.UpperVertices(ctx, distinct, make([]rat.Rat, len(distinct)))
	for k, i := range vertices {
		vertices[k] = int(order[i])
	}
	return vertices, err
}

// suitsHull reports whether the points span few enough dimensions for a hull to beat linear programming.
// A hull's cost for each point grows about sixfold with each dimension; the other's grows with their number.
func suitsHull(points [][]rat.Rat) bool {
	maxDim := 3
	for n := 400; n < len(points) && maxDim < 6; n *= 6 {
		maxDim++
	}
	if len(points[0]) <= maxDim {
		return true
	}
	var span linalg.Span
	for _, p := range points[1:] {
		if span.Add(linalg.Sub(p, points[0])) && span.Dim() > maxDim {
			return false
		}
	}
	return true
}
