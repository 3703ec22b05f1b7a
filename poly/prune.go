package poly

import (
	"context"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/internal/lp"
	"github.com/tropic/tropic/rat"
)

// Prune returns f with only its essential terms: those that win alone somewhere. It is the same function.
func (f Poly) Prune(ctx context.Context) (Poly, error) {
	essential, err := f.Essential(ctx)
	if err != nil {
		return Poly{}, err
	}
	if len(essential) == len(f.terms) {
		return f, nil
	}
	terms := make([]Term, len(essential))
	for k, i := range essential {
		terms[k] = f.terms[i]
	}
	return Poly{f.conv, f.vars, terms}, nil
}

// Essential returns the indices of f's essential terms, in order. There is one for each linear region.
func (f Poly) Essential(ctx context.Context) ([]int, error) {
	if len(f.terms) <= 2 {
		return []int{0, 1}[:len(f.terms)], nil
	}
	points, heights := f.lift()
	if suitsHull(points) {
		return hull.Vertices(ctx, points, heights)
	}
	return lp.UpperVertices(ctx, points, heights)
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

// exponents returns the exponent vector of each term.
func (f Poly) exponents() [][]rat.Rat {
	points := make([][]rat.Rat, len(f.terms))
	for i, t := range f.terms {
		points[i] = t.Exponents
	}
	return points
}

// lift returns the exponents, with heights that put the winning terms on the upper hull. Under Min these
// are the negated coefficients, which describe the maximum x ↦ −f(−x).
func (f Poly) lift() (points [][]rat.Rat, heights []rat.Rat) {
	heights = make([]rat.Rat, len(f.terms))
	for i, t := range f.terms {
		heights[i] = f.conv.orient(t.Coeff)
	}
	return f.exponents(), heights
}

// orient returns x under Max, and −x under Min.
func (c Convention) orient(x rat.Rat) rat.Rat {
	if c == Min {
		return x.Neg()
	}
	return x
}
