package poly

import (
	"context"
	"slices"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// Simplify returns the same function with only essential terms in F and G, and with their common monomial
// cancelled: the least exponent of each variable is 0. In one variable every common factor is cancelled,
// which gives the fewest terms possible.
func (r RationalFunc) Simplify(ctx context.Context) (RationalFunc, error) {
	if r.num.IsZero() {
		return r.num.Rational(), nil
	}
	if len(r.num.vars) == 1 {
		factors, err := r.Factorise(ctx)
		if err != nil {
			return RationalFunc{}, err
		}
		var zero rat.Rat
		return RationalFunc{
			fromRoots(r.num, factors.Coeff, rat.Max(factors.Power, zero), factors.Roots, 1),
			fromRoots(r.num, zero, rat.Max(factors.Power.Neg(), zero), factors.Roots, -1),
		}, nil
	}
	r, err := r.prune(ctx)
	if err != nil {
		return RationalFunc{}, err
	}
	least := slices.Clone(r.denom.terms[0].Exponents)
	for _, t := range slices.Concat(r.num.terms, r.denom.terms) {
		for j, e := range t.Exponents {
			least[j] = rat.Min(least[j], e)
		}
	}
	inverse := Term{Exponents: linalg.Neg(least)}
	if len(r.denom.terms) == 1 {
		inverse.Coeff = r.denom.terms[0].Coeff.Neg()
	}
	factor := monomial(r.num.conv, r.num.vars, inverse)
	return r.Mul(RationalFunc{factor, factor})
}

func (r RationalFunc) prune(ctx context.Context) (pruned RationalFunc, err error) {
	if pruned.num, err = r.num.Prune(ctx); err == nil {
		pruned.denom, err = r.denom.Prune(ctx)
	}
	return pruned, err
}

// Hypersurface returns the set where r bends. A maximal cell's weight is its weight in the hypersurface of F
// minus that in G's, and cells where that is 0 are left out. The cells are among those of F ⊙ G, whose
// essential terms the duals name; so a factor that F and G share may leave a flat piece cut in two.
func (r RationalFunc) Hypersurface(ctx context.Context) (*Hypersurface, error) {
	if f, ok := r.Poly(); ok {
		return f.Hypersurface(ctx)
	}
	if r.num.IsZero() {
		return r.num.Hypersurface(ctx)
	}
	pairs, err := hull.SumVertices(ctx, r.num.summand(), r.denom.summand())
	if err != nil {
		return nil, err
	}
	type sourced struct {
		Term
		num, denom int
	}
	products := make([]sourced, len(pairs))
	for i, pair := range pairs {
		a, b := r.num.terms[pair[0]], r.denom.terms[pair[1]]
		products[i] = sourced{Term{a.Coeff.Add(b.Coeff), linalg.AddScaled(a.Exponents, rat.Int(1), b.Exponents)}, pair[0], pair[1]}
	}
	slices.SortFunc(products, func(a, b sourced) int { return linalg.Compare(b.Exponents, a.Exponents) })
	product := Poly{conv: r.num.conv, vars: r.num.vars, terms: make([]Term, len(products))}
	for i, p := range products {
		product.terms[i] = p.Term
	}
	s, err := product.DualSubdivision(ctx)
	if err != nil {
		return nil, err
	}
	return s.dualComplex(ctx, func(u, v int) rat.Rat {
		a, b := products[u], products[v]
		return r.num.edgeLength(a.num, b.num).Sub(r.denom.edgeLength(a.denom, b.denom))
	})
}

func (f Poly) summand() hull.Summand {
	points, heights := f.lift()
	return hull.Summand{Points: points, Heights: heights}
}
