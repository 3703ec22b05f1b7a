// Package poly implements tropical polynomials, rational functions and circuits with exact coefficients,
// and the geometry of a polynomial: its Newton polytope, dual subdivision and hypersurface.
//
// Under [Max], a polynomial is the function x ↦ max(cᵢ + aᵢ·x); under [Min], the minimum. Exponents may be
// negative or fractional. Values are immutable and safe for concurrent use: slices that a method returns
// are shared, and must not be changed. No result depends on a tolerance.
package poly

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

// A Convention says whether ⊕ is the maximum or the minimum.
type Convention uint8

// The two conventions. The zero value is Max.
const (
	Max Convention = iota
	Min
)

// String returns "max" or "min".
func (c Convention) String() string {
	if c == Min {
		return "min"
	}
	return "max"
}

// Sign returns +1 for Max and −1 for Min: multiplying by it turns the convention's ⊕ into a maximum.
func (c Convention) Sign() int {
	if c == Min {
		return -1
	}
	return 1
}

// Zero returns the tropical zero: −∞ for Max and +∞ for Min.
func (c Convention) Zero() rat.Rat { return rat.Inf(-c.Sign()) }

// compare is positive when x beats y.
func (c Convention) compare(x, y rat.Rat) int { return c.Sign() * x.Cmp(y) }

// Errors that callers may test for with [errors.Is].
var (
	ErrConvention = errors.New("max-plus and min-plus cannot be mixed")
	ErrUndefined  = errors.New("undefined value")
	ErrTooLarge   = polytope.ErrTooLarge

	ErrNotPolynomial = errors.New("not a polynomial")           // as the circuit is written
	ErrNotBinomials  = errors.New("not a product of binomials") // as the circuit is written
	ErrNotLattice    = errors.New("the exponents are not all integers")
)

// A Point has one coordinate for each variable, in order.
type Point = []rat.Rat

// A Term is the monomial Coeff ⊙ x^Exponents, which is the affine function Coeff + Exponents·x.
type Term struct {
	Coeff     rat.Rat   `json:"coefficient"`
	Exponents []rat.Rat `json:"exponents"`
}

// A Poly is a tropical polynomial in named variables. Its terms have finite coefficients and distinct
// exponents, in decreasing lexicographic order. A Poly with no terms is the tropical zero.
type Poly struct {
	conv  Convention
	vars  []string
	terms []Term

	// binomials is nil unless the terms are just the essential ones of a product of binomials.
	binomials *binomialProduct
}

// New returns the tropical sum of the terms. Like terms merge, and terms whose coefficient is the tropical
// zero are dropped. The polynomial keeps the terms' exponent slices, which must not change afterwards.
func New(conv Convention, vars []string, terms []Term) (Poly, error) {
	if err := checkVars(vars); err != nil {
		return Poly{}, err
	}
	kept := make([]Term, 0, len(terms))
	for i, t := range terms {
		switch {
		case len(t.Exponents) != len(vars):
			return Poly{}, fmt.Errorf("term %d has %d exponents for %d variables", i, len(t.Exponents), len(vars))
		case slices.ContainsFunc(t.Exponents, rat.Rat.IsInf):
			return Poly{}, fmt.Errorf("%w: term %d has an infinite exponent", ErrUndefined, i)
		case t.Coeff.Equal(conv.Zero()):
		case t.Coeff.IsInf():
			return Poly{}, fmt.Errorf("%w: term %d has the coefficient %v under %v", ErrConvention, i, t.Coeff, conv)
		default:
			kept = append(kept, t)
		}
	}
	return merged(conv, slices.Clone(vars), kept), nil
}

// merged sorts valid terms in place and keeps the best of each exponent.
func merged(conv Convention, vars []string, terms []Term) Poly {
	slices.SortFunc(terms, func(a, b Term) int {
		if order := slices.CompareFunc(b.Exponents, a.Exponents, rat.Rat.Cmp); order != 0 {
			return order
		}
		return conv.compare(b.Coeff, a.Coeff)
	})
	return Poly{conv: conv, vars: vars, terms: slices.Clip(slices.CompactFunc(terms, sameExponents))}
}

func sameExponents(a, b Term) bool { return slices.EqualFunc(a.Exponents, b.Exponents, rat.Rat.Equal) }

// monomial returns the polynomial with the one term t, or the zero if t's coefficient is infinite.
func monomial(conv Convention, vars []string, t Term) Poly {
	if t.Coeff.IsInf() {
		return Poly{conv: conv, vars: vars}
	}
	return Poly{conv: conv, vars: vars, terms: []Term{t}}
}

// one returns the identity of ⊙, which is the constant 0.
func one(conv Convention, vars []string) Poly {
	return monomial(conv, vars, Term{Exponents: make([]rat.Rat, len(vars))})
}

// Convention returns the convention of f.
func (f Poly) Convention() Convention { return f.conv }

// Vars returns the names of f's variables, in order.
func (f Poly) Vars() []string { return f.vars }

// Terms returns the terms of f. Indices into this slice name terms throughout the package.
func (f Poly) Terms() []Term { return f.terms }

// IsZero reports whether f is the tropical zero.
func (f Poly) IsZero() bool { return len(f.terms) == 0 }

// Equal reports whether f and g have the same convention, variables and terms.
// Two polynomials are the same function exactly when they are Equal after pruning.
func (f Poly) Equal(g Poly) bool {
	return f.conv == g.conv && slices.Equal(f.vars, g.vars) &&
		slices.EqualFunc(f.terms, g.terms, func(a, b Term) bool { return a.Coeff.Equal(b.Coeff) && sameExponents(a, b) })
}

// Eval returns f(x) and the indices of the terms that attain it. A finite x is on the hypersurface exactly
// when several do. Coordinates may be infinite, unless that makes a term ∞ − ∞.
func (f Poly) Eval(x Point) (value rat.Rat, winners []int, err error) {
	if err := checkPoint(x, f.vars); err != nil {
		return value, nil, err
	}
	return f.conv.best(len(f.terms), func(i int) (rat.Rat, error) {
		sum := f.terms[i].Coeff
		for j, e := range f.terms[i].Exponents {
			if sum, err = addProduct(sum, e, x[j]); err != nil {
				break
			}
		}
		return sum, err
	})
}

// best returns the tropical sum of n values, and which of them attain it.
func (c Convention) best(n int, valueOf func(int) (rat.Rat, error)) (best rat.Rat, winners []int, err error) {
	best = c.Zero()
	for i := range n {
		value, err := valueOf(i)
		if err != nil {
			return rat.Rat{}, nil, err
		}
		switch order := c.compare(value, best); {
		case order > 0:
			best, winners = value, append(winners[:0], i)
		case order == 0:
			winners = append(winners, i)
		}
	}
	return best, winners, nil
}

// addProduct returns sum + weight·x for a finite weight, where a zero weight ignores even an infinite x.
func addProduct(sum, weight, x rat.Rat) (rat.Rat, error) {
	if weight.IsZero() || x.IsZero() {
		return sum, nil
	}
	product := weight.Mul(x)
	if sum.IsInf() && product.IsInf() && !sum.Equal(product) {
		return sum, fmt.Errorf("%w: ∞ − ∞, a division by the tropical zero", ErrUndefined)
	}
	return sum.Add(product), nil
}
