package region

import (
	"context"
	"errors"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/cells"
	"github.com/tropic/tropic/rat"
)

// Compile returns the F ⊘ G of [poly.Circuit.Factor] for each output, multiplied out, with only essential terms.
// F and G are convex, so those are their distinct affine pieces: the cost follows the activation regions of the
// units that each depends on, where multiplying out is exponential. With a box, the terms are those that win
// somewhere in it, and the result equals c there.
func Compile(ctx context.Context, c *poly.Circuit, opts Options) (poly.Map, error) {
	factored, err := c.Factor()
	if err != nil {
		return nil, err
	}
	var parts []*convexPart
	for _, out := range factored.Outputs() {
		num, denom := out.Value.Split()
		for _, value := range []poly.Affine{num, denom} {
			part, err := newConvexPart(ctx, factored, value, opts)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
	}
	m := make(poly.Map, len(c.Outputs()))
	for i := range m {
		var pair [2]poly.Poly
		for k := range pair {
			if pair[k], err = parts[2*i+k].essentialTerms(ctx); err != nil {
				return nil, err
			}
		}
		if m[i], err = pair[0].Quo(pair[1]); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// A convexPart is an F or a G. It has no walk if it is a plain sum of monomials, which pruning does faster.
type convexPart struct {
	circuit *poly.Circuit
	walk    *walk
}

// newConvexPart also counts the regions, so that a job past the limit ends before any exact work.
func newConvexPart(ctx context.Context, factored *poly.Circuit, value poly.Affine, opts Options) (*convexPart, error) {
	c, err := factored.Select(poly.Output{Value: value})
	if err != nil {
		return nil, err
	}
	if nonlinearUnits(c) <= 1 && len(opts.Box) == 0 {
		return &convexPart{circuit: c}, nil
	}
	w, err := newWalk(c, opts, cells.Spec{})
	if err == nil {
		_, err = w.run(ctx, 0, nil)
	}
	return &convexPart{c, w}, err
}

func (p *convexPart) essentialTerms(ctx context.Context) (poly.Poly, error) {
	if p.walk == nil {
		m, err := p.circuit.Expand(poly.MaxEntries)
		if err != nil {
			return poly.Poly{}, err
		}
		return m[0].Num().Prune(ctx)
	}
	var found []*[]poly.Term
	_, err := p.walk.run(ctx, cells.Outputs, func() cells.Visitor {
		terms, seen := new([]poly.Term), map[string]bool{}
		found = append(found, terms)
		var key []byte
		return cells.Visitor{Visit: func(c *cells.Cell) error {
			if key = c.AppendOutput(key[:0], 0); !seen[string(key)] {
				seen[string(key)] = true
				*terms = append(*terms, c.Output(0))
			}
			return nil
		}}
	})
	if err != nil {
		return poly.Poly{}, err
	}
	var all []poly.Term
	for _, terms := range found {
		all = append(all, *terms...)
	}
	return poly.New(p.circuit.Convention(), p.circuit.Vars(), all)
}

// Expand returns c as a rational map, by the quicker of two routes. A small formula is multiplied out and keeps
// all its terms. A large one, or a network, goes through [Compile]. A monomial denominator is divided out.
func Expand(ctx context.Context, c *poly.Circuit, opts Options) (poly.Map, error) {
	maxTerms := 20_000
	if len(c.Vars()) > 6 {
		maxTerms = 32_000_000 / (len(c.Vars()) + 1) // here regions cost far more than products
	}
	m, err := poly.Map(nil), poly.ErrTooLarge
	if len(c.Layers()) == 0 {
		var isProduct bool
		if m, isProduct = c.ExpandProduct(ctx, 4_000_000); isProduct {
			err = nil
		} else {
			m, err = c.Expand(maxTerms)
		}
	}
	if errors.Is(err, poly.ErrTooLarge) && !c.IsExpanded() {
		m, err = Compile(ctx, c, opts)
	}
	for i, r := range m {
		if f, ok := r.Poly(); ok {
			m[i] = f.Rational()
		}
	}
	return m, err
}

func isZero(t poly.Term) bool {
	return t.Coeff.IsZero() && !slices.ContainsFunc(t.Exponents, func(x rat.Rat) bool { return !x.IsZero() })
}
