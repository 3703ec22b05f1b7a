package region

import (
	"context"
	"math"
	"math/big"

	"github.com/tropic/tropic/poly"
)

// Counts are the numbers of regions of a circuit.
type Counts struct {
	Activation    int64
	Linear        int64
	BoundedLinear int64 // in a box, all of them
}

// CountActivation returns the number of activation regions, in memory that does not grow with it.
func CountActivation(ctx context.Context, c *poly.Circuit, opts Options) (int64, error) {
	w, err := newWalk(c, opts, false)
	if err != nil {
		return 0, err
	}
	return w.run(ctx, 0, nil)
}

// Count returns the numbers of activation regions and of linear regions.
func Count(ctx context.Context, c *poly.Circuit, opts Options) (Counts, error) {
	// Units that no output reads split every linear region, and joining them all again would be slow.
	read, err := c.Select(c.Outputs()...)
	if err != nil {
		return Counts{}, err
	}
	if nonlinearUnits(read) == nonlinearUnits(c) {
		read = c
	}
	w, err := newWalk(read, opts, false)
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
	w, err := newWalk(c, opts, false)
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
