package gpu

import (
	"context"
	"errors"
	"math/rand/v2"
)

// The kernels that find a polynomial's best terms.
const (
	plainTerms  = "best_terms"
	tensorTerms = "best_terms_tensor"
)

// The numbers of variables for which tensorTerms is used. With fewer, taking the maximum is much of the work;
// with more, the points do not fit in registers.
const (
	leastTensorDim = 16
	mostTensorDim  = 67
)

// termsKernel chooses the kernel for a polynomial in dim variables. NVIDIA does not promise the order in which
// tensor cores add, so they are used only if a trial shows that they round just as the plain kernel does.
func (c *Card) termsKernel(ctx context.Context, dim int) (string, error) {
	const hopper = 9 // most other cards' float64 tensor cores are no faster
	if c.info.Major != hopper || dim < leastTensorDim || dim > mostTensorDim {
		return plainTerms, nil
	}
	if c.tensorAgrees.Load() == nil {
		agrees, err := c.tryTensorCores(ctx)
		if err != nil {
			return "", err
		}
		c.tensorAgrees.Store(&agrees)
	}
	if *c.tensorAgrees.Load() {
		return tensorTerms, nil
	}
	return plainTerms, nil
}

// tryTensorCores reports whether both kernels give the same bits on a random polynomial. Each value rests on
// dozens of roundings, so another order of addition would change most of them.
func (c *Card) tryTensorCores(ctx context.Context) (bool, error) {
	const dim, terms, n = mostTensorDim - 1, 2*tileRows + 1, tileCols
	random := rand.New(rand.NewPCG(0, 0))
	draw := func(count int) []float64 {
		s := make([]float64, count)
		for i := range s {
			s[i] = random.NormFloat64()
		}
		return s
	}
	f, points := Terms{draw(terms), draw(terms * dim)}, draw(n*dim)
	var values [2][n]float64
	var winners [2][n]int32
	for i, kernel := range []string{plainTerms, tensorTerms} {
		p, err := newPoly(ctx, c, kernel, Max, dim, f, Terms{})
		if err != nil {
			return false, err
		}
		if err := errors.Join(p.Eval(ctx, values[i][:], winners[i][:], nil, points), p.Close()); err != nil {
			return false, err
		}
	}
	return values[0] == values[1] && winners[0] == winners[1], nil
}
