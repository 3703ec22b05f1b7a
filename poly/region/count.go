package region

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/cells"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

// Counts are the numbers of regions of a circuit.
type Counts struct {
	Activation    int64
	Linear        int64
	BoundedLinear int64 // in a box, all of them
}

// CountActivation returns the number of activation regions, in memory that does not grow with it.
func CountActivation(ctx context.Context, c *poly.Circuit, opts Options) (int64, error) {
	if isLongPolynomial(c, opts) {
		counts, err := countTerms(ctx, c)
		return counts.Activation, err
	}
	w, err := newWalk(c, opts, cells.Spec{})
	if err != nil {
		return 0, err
	}
	return w.run(ctx, 0, nil)
}

// Count returns the numbers of activation regions and of linear regions.
func Count(ctx context.Context, c *poly.Circuit, opts Options) (Counts, error) {
	if isLongPolynomial(c, opts) {
		return countTerms(ctx, c)
	}
	// Units that no output reads split every linear region, and joining them all again would be slow.
	read, err := c.Select(c.Outputs()...)
	if err != nil {
		return Counts{}, err
	}
	if nonlinearUnits(read) == nonlinearUnits(c) {
		read = c
	}
	w, err := newWalk(read, opts, cells.Spec{})
	if err != nil {
		return Counts{}, err
	}
	p, err := w.partition(ctx)
	if err != nil {
		return Counts{}, err
	}
	counts := p.counts()
	if read != c {
		counts.Activation, err = CountActivation(ctx, c, opts)
	}
	return counts, err
}

// isLongPolynomial reports whether c has so many terms, in so few variables, that a hull beats comparing them in pairs.
func isLongPolynomial(c *poly.Circuit, opts Options) bool {
	units, outputs := c.Units(), c.Outputs()
	if len(opts.Box) > 0 || len(c.Vars()) > 4 || len(units) != 1 || len(outputs) != 1 {
		return false
	}
	n, isNode := outputs[0].Value.Node()
	return isNode && int(n) == len(c.Vars()) && len(units[0].Args) > 500 && (opts.Limit == 0 || int64(len(units[0].Args)) <= opts.Limit)
}

// countTerms counts a region for each essential term. It is bounded if the exponent is inside the Newton polytope.
func countTerms(ctx context.Context, c *poly.Circuit) (Counts, error) {
	m, err := c.WithConvention(c.Units()[0].Op).Expand(poly.MaxEntries)
	if err != nil {
		return Counts{}, err
	}
	f, err := m[0].Num().Prune(ctx)
	if err != nil {
		return Counts{}, err
	}
	newton, err := f.NewtonPolytope(ctx)
	if err != nil {
		return Counts{}, err
	}
	counts, facets := Counts{Activation: int64(len(f.Terms())), Linear: int64(len(f.Terms()))}, newton.Facets()
	for _, t := range f.Terms() {
		onFacet := func(h polytope.Facet) bool { return rat.Dot(h.Normal, t.Exponents).Equal(h.Offset) }
		if newton.Dim() == len(c.Vars()) && !slices.ContainsFunc(facets, onFacet) {
			counts.BoundedLinear++
		}
	}
	return counts, ctx.Err()
}

func nonlinearUnits(c *poly.Circuit) (n int) {
	for _, u := range c.Units() {
		n += min(len(u.Args)-1, 1)
	}
	return n
}

// Estimate returns a statistical estimate of the number of activation regions, and its standard error.
// It is unbiased, the same on every run, and takes a few thousand paths through the regions however many there are.
func Estimate(ctx context.Context, c *poly.Circuit, opts Options) (mean, stdErr float64, err error) {
	opts.Limit = math.MaxInt64
	w, err := newWalk(c, opts, cells.Spec{})
	if err != nil {
		return 0, 0, err
	}
	return w.Estimate(ctx)
}

// UpperBound returns Π Σ C(nℓ, i), for i up to the number of free inputs, over the depths ℓ of c with nℓ
// two-way units. A unit with k > 2 arguments adds the factor k. There are at most so many activation regions.
func UpperBound(c *poly.Circuit, box Box) *big.Int {
	inputs := len(c.Vars())
	free := inputs
	for j := 0; j < inputs && len(box) > 0; j++ {
		if side := box.side(j); side.Lo.Equal(side.Hi) {
			free--
		}
	}
	bound, depths, widths := big.NewInt(1), make([]int, inputs+len(c.Units())), map[int]int64{}
	for i, u := range c.Units() {
		depth := &depths[inputs+i]
		for _, arg := range u.Args {
			for _, w := range arg.Weights {
				*depth = max(*depth, depths[w.Node])
			}
		}
		if *depth += min(len(u.Args)-1, 1); len(u.Args) == 2 {
			widths[*depth]++
		} else {
			bound.Mul(bound, big.NewInt(int64(len(u.Args))))
		}
	}
	for _, n := range widths {
		sum, binomial := big.NewInt(1), big.NewInt(1)
		for i := range min(n, int64(free)) {
			binomial.Mul(binomial, big.NewInt(n-i)).Quo(binomial, big.NewInt(i+1))
			sum.Add(sum, binomial)
		}
		bound.Mul(bound, sum)
	}
	return bound
}
