package poly

import (
	"fmt"
	"slices"

	"github.com/tropic/tropic/rat"
)

// align returns f and g over the union of their variables.
func align(f, g Poly) (Poly, Poly, error) {
	if f.conv != g.conv {
		return f, g, ErrConvention
	}
	vars := UnionVars(f.vars, g.vars)
	f, err := f.WithVars(vars)
	if err == nil {
		g, err = g.WithVars(vars)
	}
	return f, g, err
}

// Add returns f ⊕ g. Variables are matched by name, as in all operations on two polynomials.
func (f Poly) Add(g Poly) (Poly, error) {
	f, g, err := align(f, g)
	if err != nil {
		return Poly{}, err
	}
	return merged(f.conv, f.vars, slices.Concat(f.terms, g.terms)), nil
}

// Mul returns f ⊙ g, multiplied out.
func (f Poly) Mul(g Poly) (Poly, error) {
	f, g, err := align(f, g)
	if err != nil {
		return Poly{}, err
	}
	terms, err := newTerms(len(f.terms)*len(g.terms), len(f.vars))
	if err != nil {
		return Poly{}, err
	}
	for i, a := range f.terms {
		for j, b := range g.terms {
			product := &terms[i*len(g.terms)+j]
			product.Coeff = a.Coeff.Add(b.Coeff)
			for k := range product.Exponents {
				product.Exponents[k] = a.Exponents[k].Add(b.Exponents[k])
			}
		}
	}
	return merged(f.conv, f.vars, terms), nil
}

// Pow returns a polynomial that is the function n·f. It raises each term on its own, since the mixed terms
// of a power never win alone. Only a monomial has negative powers; see [RationalFunc.Pow] for the others.
func (f Poly) Pow(n rat.Rat) (Poly, error) {
	switch {
	case n.IsZero():
		return one(f.conv, f.vars), nil
	case n.IsInf(), n.Sign() < 0 && len(f.terms) != 1:
		return Poly{}, fmt.Errorf("%w: a polynomial of %d terms to the power %v", ErrUndefined, len(f.terms), n)
	}
	terms, err := newTerms(len(f.terms), len(f.vars))
	if err != nil {
		return Poly{}, err
	}
	for i, t := range f.terms {
		terms[i].Coeff = t.Coeff.Mul(n)
		for k, e := range t.Exponents {
			terms[i].Exponents[k] = e.Mul(n)
		}
	}
	return Poly{conv: f.conv, vars: f.vars, terms: terms}, nil
}

// Quo returns f ⊘ g, with nothing cancelled.
func (f Poly) Quo(g Poly) (RationalFunc, error) {
	f, g, err := align(f, g)
	if err != nil {
		return RationalFunc{}, err
	}
	if g.IsZero() {
		return RationalFunc{}, fmt.Errorf("%w: division by the tropical zero", ErrUndefined)
	}
	return RationalFunc{f, g}, nil
}

// Rational returns f ⊘ 0.
func (f Poly) Rational() RationalFunc { return RationalFunc{f, one(f.conv, f.vars)} }
