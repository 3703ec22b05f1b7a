package poly

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// IsExpanded reports whether c is written out in monomials: each output is a sum of monomials or
// a quotient of two. [Circuit.Expand] then only has to sort and merge the terms.
func (c *Circuit) IsExpanded() bool {
	for _, out := range c.outputs {
		var above, below int
		for _, w := range out.Value.Weights {
			u, ok := c.unit(w.Node)
			switch {
			case !ok:
			case slices.ContainsFunc(u.Args, c.readsUnits):
				return false
			case len(u.Args) == 1:
			case w.Value.Sign()*u.Op.Sign() == c.conv.Sign():
				above++
			default:
				below++
			}
		}
		if above > 1 || below > 1 {
			return false
		}
	}
	return true
}

func (c *Circuit) unit(n Node) (Unit, bool) {
	if int(n) < len(c.vars) {
		return Unit{}, false
	}
	return c.units[int(n)-len(c.vars)], true
}

func (c *Circuit) readsUnits(a Affine) bool {
	return len(a.Weights) > 0 && int(a.Weights[len(a.Weights)-1].Node) >= len(c.vars)
}

// Expand multiplies c out, in its convention, without pruning. An output that is a polynomial gets the
// denominator 0. The cost can be exponential in the units, so Expand gives up with [ErrTooLarge] once its
// products have formed more than maxTerms terms. The region package expands circuits of any depth.
func (c *Circuit) Expand(maxTerms int) (Map, error) {
	e := expansion{circuit: c, units: make([]*RationalFunc, len(c.units)), budget: maxTerms}
	m := make(Map, len(c.outputs))
	for i, out := range c.outputs {
		if out.Value.Bias.Equal(c.conv.Zero().Neg()) {
			return nil, fmt.Errorf("%w: %v is not a %v-plus number", ErrConvention, out.Value.Bias, c.conv)
		}
		var err error
		if m[i], err = e.form(out.Value); err != nil {
			return nil, err
		}
	}
	return m, nil
}

type expansion struct {
	circuit *Circuit
	units   []*RationalFunc // nil until needed
	budget  int             // terms that products may still form
}

// term sets t to the part of a that reads no unit, and returns the other weights.
func (e *expansion) term(t *Term, a Affine) []Weight {
	t.Coeff = a.Bias
	for i, w := range a.Weights {
		if int(w.Node) >= len(t.Exponents) {
			return a.Weights[i:]
		}
		t.Exponents[w.Node] = w.Value
	}
	return nil
}

func (e *expansion) form(a Affine) (RationalFunc, error) {
	c := e.circuit
	t := Term{Exponents: make([]rat.Rat, len(c.vars))}
	factors := e.term(&t, a)
	product := monomial(c.conv, c.vars, t).Rational()
	if err := e.checkSize(factors); err != nil {
		return product, err
	}
	for i, w := range factors {
		factor, err := e.unit(int(w.Node) - len(c.vars))
		if err == nil && !w.Value.Equal(rat.Int(1)) {
			factor, err = factor.Pow(w.Value)
		}
		if err != nil {
			return product, err
		}
		if i == 0 && len(factors) == len(a.Weights) && a.Bias.IsZero() {
			product = factor
		} else if product, err = e.apply(RationalFunc.Mul, product, factor, pairs(product.num, factor.num)+pairs(product.denom, factor.denom)); err != nil {
			return product, err
		}
	}
	return product, nil
}

var errTooManyTerms = fmt.Errorf("%w: too many terms to multiply out", ErrTooLarge)

// checkSize tells without multiplying that a product is past the budget: if k factors on one side of the line
// have an edge each, in independent directions, then that side has at least 2ᵏ terms.
func (e *expansion) checkSize(factors []Weight) error {
	c := e.circuit
	enough := max(2, bits.Len(uint(max(e.budget, 0))))
	if min(len(factors), len(c.vars)) < enough {
		return nil
	}
	var sides [2]linalg.Span
	for _, w := range factors {
		factor, err := e.unit(int(w.Node) - len(c.vars))
		if err != nil {
			return err
		}
		for side, f := range []Poly{factor.num, factor.denom} {
			if w.Value.Sign() < 0 {
				side = 1 - side
			}
			if len(f.terms) > 1 && sides[side].Add(linalg.Sub(f.terms[0].Exponents, f.terms[1].Exponents)) && sides[side].Dim() == enough {
				return errTooManyTerms
			}
		}
	}
	return nil
}

func (e *expansion) unit(i int) (RationalFunc, error) {
	if e.units[i] != nil {
		return *e.units[i], nil
	}
	u := e.circuit.units[i]
	var r RationalFunc
	var err error
	if u.Op == e.circuit.conv || len(u.Args) == 1 {
		r, err = e.sum(u.Args)
	} else if r, err = e.sum(negated(u.Args)); err == nil { // min(a, b) = −max(−a, −b)
		r = RationalFunc{r.denom, r.num}
	}
	if err != nil {
		return r, err
	}
	if f, ok := r.Poly(); ok {
		r = f.Rational()
	}
	e.units[i] = &r
	return r, nil
}

// sum adds the polynomials among args in one merge, and then each true quotient.
func (e *expansion) sum(args []Affine) (RationalFunc, error) {
	c := e.circuit
	terms, err := newTerms(len(args), len(c.vars))
	if err != nil {
		return RationalFunc{}, err
	}
	var more []Term
	var quotients []RationalFunc
	monomials := 0
	for _, arg := range args {
		if !c.readsUnits(arg) {
			e.term(&terms[monomials], arg)
			monomials++
		} else if r, err := e.form(arg); err != nil {
			return r, err
		} else if f, ok := r.Poly(); ok {
			more = append(more, f.terms...)
		} else {
			quotients = append(quotients, r)
		}
	}
	total := merged(c.conv, c.vars, append(terms[:monomials], more...)).Rational()
	for _, r := range quotients {
		cost := pairs(total.num, r.denom) + pairs(r.num, total.denom) + pairs(total.denom, r.denom)
		if total, err = e.apply(RationalFunc.Add, total, r, cost); err != nil {
			break
		}
	}
	return total, err
}

func (e *expansion) apply(op func(r, s RationalFunc) (RationalFunc, error), r, s RationalFunc, cost int) (RationalFunc, error) {
	if e.budget -= cost; e.budget < 0 {
		return r, errTooManyTerms
	}
	return op(r, s)
}

// pairs is the number of terms that multiplying f by g forms. A monomial factor forms no new ones.
func pairs(f, g Poly) int {
	if len(f.terms) < 2 || len(g.terms) < 2 {
		return 0
	}
	return len(f.terms) * len(g.terms)
}

func negated(forms []Affine) []Affine {
	var b Builder // scaling by a finite number cannot fail
	result := make([]Affine, len(forms))
	for i, a := range forms {
		result[i] = b.Scale(a, rat.Int(-1))
	}
	return result
}
