package poly

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// An Intersection is a stable intersection of hypersurfaces: the limit of their intersections as they are
// moved by generic amounts that shrink to nothing.
type Intersection struct {
	Vars   []string
	Points []IntersectionPoint // in lexicographic order
}

// An IntersectionPoint is a point of an [Intersection].
type IntersectionPoint struct {
	Point        Point   `json:"point"`
	Multiplicity rat.Rat `json:"multiplicity"`
}

// StableIntersection intersects the hypersurfaces of n polynomials that have n variables between them.
// Nothing is perturbed: a point's multiplicity is the mixed volume of the cells that are dual to it.
func StableIntersection(ctx context.Context, polys ...Poly) (Intersection, error) {
	var vars []string
	for _, f := range polys {
		vars = UnionVars(vars, f.vars)
	}
	if len(vars) != len(polys) || len(polys) == 0 {
		return Intersection{}, fmt.Errorf("%w: a stable intersection takes one polynomial for each variable: that is %d for (%.60s), not %d",
			ErrUndefined, len(vars), strings.Join(vars, ", "), len(polys))
	}
	conv, summands := polys[0].conv, make([]hull.Summand, len(polys))
	for i, f := range polys {
		if f.conv != conv {
			return Intersection{}, fmt.Errorf("polynomial %d: %w", i+1, ErrConvention)
		}
		if f.IsZero() {
			return Intersection{}, fmt.Errorf("polynomial %d: %w", i+1, errZero("hypersurface"))
		}
		f, err := f.WithVars(vars)
		if err != nil {
			return Intersection{}, err
		}
		summands[i] = f.summand()
	}
	cells, err := hull.MixedCells(ctx, summands)
	if err != nil {
		return Intersection{}, err
	}
	points := make([]IntersectionPoint, len(cells))
	for i, c := range cells {
		if points[i] = (IntersectionPoint{c.Normal, c.Volume}); conv == Min {
			points[i].Point = linalg.Neg(c.Normal)
		}
	}
	slices.SortFunc(points, func(a, b IntersectionPoint) int { return linalg.Compare(a.Point, b.Point) })
	return Intersection{vars, points}, nil
}

// MixedVolume returns the sum of the multiplicities, which is the mixed volume of the Newton polytopes.
func (in Intersection) MixedVolume() (sum rat.Rat) {
	for _, p := range in.Points {
		sum = sum.Add(p.Multiplicity)
	}
	return sum
}
