package poly

import (
	"context"

	"github.com/tropic/tropic/internal/hull"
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
	return Poly{conv: f.conv, vars: f.vars, terms: terms}, nil
}

// Essential returns the indices of f's essential terms, in order. There is one for each linear region.
func (f Poly) Essential(ctx context.Context) ([]int, error) {
	if len(f.terms) <= 2 {
		return []int{0, 1}[:len(f.terms)], nil
	}
	if f.binomials != nil {
		all := make([]int, len(f.terms))
		for i := range all {
			all[i] = i
		}
		return all, nil
	}
	points, heights := f.lift()
	return hull.Vertices(ctx, points, heights)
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
