package poly

import (
	"context"
	"slices"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

// A binomialProduct is the lifted zonotope of a product of binomials, with heights as in [Poly.lift], and
// with one more generator that points down so far that every vertex which is not an upper one falls below floor.
type binomialProduct struct {
	zonotope *polytope.Zonotope
	floor    rat.Rat
}

// Outside these bounds a hull is as quick, or a term takes too much room to list the lower vertices as well.
const (
	minBinomialVars, maxBinomialVars = 4, 16
	minBinomials                     = 8
)

// expandBinomials takes a product of binomials, or the quotient of two.
func (c *Circuit) expandBinomials(ctx context.Context, maxTerms int) (RationalFunc, bool) {
	if len(c.vars) < minBinomialVars || len(c.vars) > maxBinomialVars || len(c.outputs) > 1 {
		return RationalFunc{}, false
	}
	sides := [2]Affine{c.outputs[0].Value}
	if !c.IsPolynomial() {
		sides[0], sides[1] = sides[0].Split()
	}
	var origins [2][]rat.Rat
	var generators [2][][]rat.Rat
	for i, value := range sides {
		side := *c
		side.outputs = []Output{{Value: value}}
		var err error
		if origins[i], generators[i], err = side.binomials(); err != nil {
			return RationalFunc{}, false
		}
	}
	if most := max(len(generators[0]), len(generators[1])); most < minBinomials || mostRegions(most, len(c.vars)) > float64(maxTerms) {
		return RationalFunc{}, false
	}
	num, errNum := c.fromBinomials(ctx, origins[0], generators[0])
	denom, errDenom := c.fromBinomials(ctx, origins[1], generators[1])
	return RationalFunc{num, denom}, errNum == nil && errDenom == nil
}

// fromBinomials returns the essential terms of the product with the given lifted zonotope, whose heights it changes.
func (c *Circuit) fromBinomials(ctx context.Context, origin []rat.Rat, generators [][]rat.Rat) (_ Poly, err error) {
	d := len(c.vars)
	origin[d] = c.conv.orient(origin[d])
	product, down := &binomialProduct{floor: origin[d]}, make([]rat.Rat, d+1)
	down[d] = rat.Int(-1)
	for _, g := range generators {
		g[d] = c.conv.orient(g[d])
		product.floor, down[d] = product.floor.Add(rat.Min(g[d], rat.Rat{})), down[d].Sub(g[d].Abs())
	}
	if product.zonotope, err = polytope.NewZonotope(origin, append(generators, down)); err != nil {
		return Poly{}, err
	}
	vertices, err := product.zonotope.Vertices(ctx)
	if err != nil {
		return Poly{}, err
	}
	f := Poly{conv: c.conv, vars: c.vars, binomials: product}
	for _, v := range slices.Backward(vertices) {
		if product.isUpper(v) {
			f.terms = append(f.terms, Term{c.conv.orient(v[d]), v[:d:d]})
		}
	}
	if len(f.terms) == 1 { // which has no facets
		f.binomials = nil
	}
	return f, nil
}

// mostRegions counts the regions of hyperplanes in general position.
func mostRegions(hyperplanes, dim int) float64 {
	regions, binomial := 1.0, 1.0
	for k := range min(dim, hyperplanes) {
		binomial = binomial * float64(hyperplanes-k) / float64(k+1)
		regions += binomial
	}
	return regions
}

func (b *binomialProduct) isUpper(vertex []rat.Rat) bool {
	return vertex[len(vertex)-1].Cmp(b.floor) >= 0
}

// facets returns the upper and the vertical facets, by the indices of the product's terms.
func (b *binomialProduct) facets(ctx context.Context) (facets []hull.Facet, err error) {
	p, err := b.zonotope.Polytope(ctx)
	if err != nil {
		return nil, err
	}
	terms, next := make([]int, len(p.Vertices())), 0
	for i, v := range slices.Backward(p.Vertices()) {
		if terms[i] = -1; b.isUpper(v) {
			terms[i] = next
			next++
		}
	}
	for _, f := range p.Facets() {
		if f.Normal[len(f.Normal)-1].Sign() < 0 {
			continue
		}
		var on []int
		for _, i := range slices.Backward(f.Vertices) {
			if terms[i] >= 0 {
				on = append(on, terms[i])
			}
		}
		facets = append(facets, hull.Facet{Vertices: on, Normal: f.Normal})
	}
	return facets, nil
}
