package poly

import (
	"context"
	"math"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// ExpandProduct is a short cut past [Circuit.Expand] for two kinds of product, and reports false for any other
// circuit, for a result of more than maxTerms terms, or once ctx is done.
//
// A product of many binomials in four or more variables keeps only its essential terms, and remembers its zonotope,
// from which its subdivision follows without a hull. Products of short sums of low degree have terms that collide
// so often that it multiplies them out in machine words. A quotient of two products of one kind does as well.
func (c *Circuit) ExpandProduct(ctx context.Context, maxTerms int) (Map, bool) {
	if r, ok := c.expandBinomials(ctx, maxTerms); ok {
		return Map{r}, true
	}
	return c.expandDense(maxTerms)
}

func (c *Circuit) expandDense(maxTerms int) (Map, bool) {
	e := expansion{circuit: c, units: make([]*RationalFunc, len(c.units)), budget: maxDenseFactor}
	m := make(Map, len(c.outputs))
	for i, out := range c.outputs {
		t := Term{Exponents: make([]rat.Rat, len(c.vars))}
		weights := e.term(&t, out.Value)
		if len(weights) < 2 {
			return nil, false
		}
		nums, denoms := []Poly{monomial(c.conv, c.vars, t)}, []Poly(nil)
		for _, w := range weights {
			if u, _ := c.unit(w.Node); len(u.Args) > maxDenseFactor || len(u.Args) == 1 && c.readsUnits(u.Args[0]) {
				return nil, false
			}
			factor, err := e.form(Affine{Weights: []Weight{w}})
			if err != nil {
				return nil, false
			}
			nums, denoms = append(nums, factor.num), append(denoms, factor.denom)
		}
		var ok bool
		if m[i].num, ok = denseProduct(nums, maxTerms); !ok {
			return nil, false
		}
		if m[i].denom, ok = denseProduct(denoms, maxTerms); !ok {
			return nil, false
		}
	}
	return m, true
}

// The product is merged once for each term of each factor. Past these counts, finding its regions is quicker.
const (
	maxDenseFactor = 64
	maxDenseMerges = 4000
)

// A packedTerm has its exponents as the digits of one key, and an integer coefficient for which more is better.
type packedTerm struct{ key, coeff int64 }

// A packing fits the terms of a product into words, once each factor's least exponents are taken out.
type packing struct {
	least  [][]rat.Rat // of each factor
	ranges []int64     // of each digit
	unit   rat.Rat     // a packed coefficient times this is the true one
}

func denseProduct(factors []Poly, maxTerms int) (Poly, bool) {
	p, ok := newPacking(factors)
	if !ok {
		return Poly{}, false
	}
	product, sum, spare := []packedTerm{{}}, []packedTerm(nil), []packedTerm(nil)
	for i, f := range factors {
		sum = sum[:0]
		for _, t := range f.terms {
			if sum, spare = mergeShifted(spare, sum, product, p.pack(t, p.least[i])), sum; len(sum) > maxTerms {
				return Poly{}, false
			}
		}
		product, sum = sum, product
	}
	terms, err := newTerms(len(product), len(p.ranges))
	if err != nil {
		return Poly{}, false
	}
	corner := make([]rat.Rat, len(p.ranges))
	for _, least := range p.least {
		corner = linalg.AddScaled(corner, rat.Int(1), least)
	}
	for i, t := range product {
		terms[i].Coeff = rat.Int(t.coeff).Mul(p.unit)
		for j, size := range slices.Backward(p.ranges) {
			terms[i].Exponents[j], t.key = corner[j].Add(rat.Int(t.key%size)), t.key/size
		}
	}
	return Poly{conv: factors[0].conv, vars: factors[0].vars, terms: terms}, true
}

// newPacking reports false unless the numbers fit, and the box round the product's exponents has no more
// lattice points than so many walls could make regions.
func newPacking(factors []Poly) (p packing, ok bool) {
	widths, walls := make([]rat.Rat, len(factors[0].vars)), 0
	var coeffs []rat.Rat
	for _, f := range factors {
		if walls += len(f.terms) - 1; f.IsZero() || len(f.terms) > maxDenseFactor || walls > maxDenseMerges {
			return p, false
		}
		least, most := slices.Clone(f.terms[0].Exponents), slices.Clone(f.terms[0].Exponents)
		for _, t := range f.terms {
			for j, e := range t.Exponents {
				if least[j], most[j] = rat.Min(least[j], e), rat.Max(most[j], e); !e.Sub(least[j]).IsInt() || !most[j].Sub(e).IsInt() {
					return p, false
				}
			}
			coeffs = append(coeffs, t.Coeff.Abs())
		}
		p.least, widths = append(p.least, least), linalg.AddScaled(widths, rat.Int(1), linalg.Sub(most, least))
	}
	box, regions := 1.0, 1.0
	for _, width := range widths {
		size, _ := width.Float64()
		if size > 0 {
			regions *= float64(walls + 1)
		}
		box, p.ranges = box*(size+1), append(p.ranges, int64(size)+1)
	}
	scale := linalg.Denominator(coeffs)
	p.unit = factors[0].conv.orient(scale.Inv())
	_, fits := rat.Dot(coeffs, slices.Repeat([]rat.Rat{scale}, len(coeffs))).Int64()
	return p, fits && box <= min(regions, math.MaxInt64>>11) // where floats are exact
}

func (p packing) pack(t Term, least []rat.Rat) (packed packedTerm) {
	for j, e := range t.Exponents {
		digit, _ := e.Sub(least[j]).Int64()
		packed.key = packed.key*p.ranges[j] + digit
	}
	packed.coeff, _ = t.Coeff.Quo(p.unit).Int64()
	return packed
}

// mergeShifted returns a ⊕ shift ⊙ b in the storage of dst. Keys decrease in all three.
func mergeShifted(dst, a, b []packedTerm, shift packedTerm) []packedTerm {
	dst = dst[:0]
	for _, t := range b {
		t = packedTerm{t.key + shift.key, t.coeff + shift.coeff}
		for ; len(a) > 0 && a[0].key > t.key; a = a[1:] {
			dst = append(dst, a[0])
		}
		if len(a) > 0 && a[0].key == t.key {
			t.coeff, a = max(t.coeff, a[0].coeff), a[1:]
		}
		dst = append(dst, t)
	}
	return append(dst, a...)
}
