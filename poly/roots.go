package poly

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tropic/tropic/rat"
)

// A Root is a point where a function of one variable bends. Its Multiplicity is the size of the change in
// slope, and is negative at a pole of a rational function.
type Root struct {
	Value        rat.Rat `json:"value"`
	Multiplicity rat.Rat `json:"multiplicity"`
}

// A Factorisation is the function Coeff ⊙ x^Power ⊙ ∏ (x ⊕ root)^multiplicity.
type Factorisation struct {
	Coeff, Power rat.Rat
	Roots        []Root // finite, distinct and increasing
}

// Circuit writes the product out in the given convention and variable.
func (f Factorisation) Circuit(conv Convention, variable string) (*Circuit, error) {
	b := NewBuilder(conv, []string{variable})
	powers, factors := []rat.Rat{f.Power}, slices.Clone(b.Inputs())
	for _, root := range f.Roots {
		powers = append(powers, root.Multiplicity)
		factors = append(factors, b.Unit(Unit{Op: conv, Args: []Affine{factors[0], Constant(root.Value)}}))
	}
	b.Output("", b.Combine(powers, factors, f.Coeff))
	return b.Circuit()
}

// Factorise returns the product of linear factors that is the same function as f, which has at most one variable.
func (f Poly) Factorise(ctx context.Context) (Factorisation, error) {
	if len(f.vars) > 1 {
		return Factorisation{}, fmt.Errorf("%w: roots and linear factors take one variable, but there are %d (%.60s)",
			ErrUndefined, len(f.vars), strings.Join(f.vars, ", "))
	}
	if f.IsZero() {
		return Factorisation{}, errZero("roots")
	}
	f, err := f.Prune(ctx)
	if err != nil {
		return Factorisation{}, err
	}
	factors := Factorisation{Coeff: f.terms[0].Coeff}
	if len(f.vars) == 1 {
		factors.Power = f.terms[len(f.terms)-1].Exponents[0]
	}
	for i, lower := range f.terms[1:] {
		step := f.terms[i].Exponents[0].Sub(lower.Exponents[0])
		factors.Roots = append(factors.Roots, Root{lower.Coeff.Sub(f.terms[i].Coeff).Quo(step), step})
	}
	if f.conv == Max {
		slices.Reverse(factors.Roots)
	}
	return factors, nil
}

// Factorise is like [Poly.Factorise]. Roots that F and G share cancel.
func (r RationalFunc) Factorise(ctx context.Context) (Factorisation, error) {
	num, err := r.num.Factorise(ctx)
	if err != nil {
		return Factorisation{}, err
	}
	denom, err := r.denom.Factorise(ctx)
	if err != nil {
		return Factorisation{}, err
	}
	all := num.Roots
	for _, pole := range denom.Roots {
		all = append(all, Root{pole.Value, pole.Multiplicity.Neg()})
	}
	slices.SortFunc(all, func(a, b Root) int { return a.Value.Cmp(b.Value) })
	var roots []Root
	for _, root := range all {
		if last := len(roots) - 1; last >= 0 && roots[last].Value.Equal(root.Value) {
			root.Multiplicity, roots = root.Multiplicity.Add(roots[last].Multiplicity), roots[:last]
		}
		if !root.Multiplicity.IsZero() {
			roots = append(roots, root)
		}
	}
	return Factorisation{num.Coeff.Sub(denom.Coeff), num.Power.Sub(denom.Power), roots}, nil
}

// fromRoots multiplies out coeff ⊙ x^power and the factors whose multiplicity has the given sign,
// with that sign removed. It writes only the essential terms.
func fromRoots(like Poly, coeff, power rat.Rat, roots []Root, sign int) Poly {
	roots = slices.DeleteFunc(slices.Clone(roots), func(r Root) bool { return r.Multiplicity.Sign() != sign })
	if like.conv == Max {
		slices.Reverse(roots)
	}
	for _, root := range roots {
		power = power.Add(root.Multiplicity.Abs())
	}
	terms := []Term{{coeff, []rat.Rat{power}}}
	for _, root := range roots {
		step := root.Multiplicity.Abs()
		coeff, power = coeff.Add(step.Mul(root.Value)), power.Sub(step)
		terms = append(terms, Term{coeff, []rat.Rat{power}})
	}
	return Poly{conv: like.conv, vars: like.vars, terms: terms}
}
