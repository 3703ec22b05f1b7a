package codebook

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/maxplus"
)

// Nearest returns the unit nearest to each row of x, as the term that wins in maxᵥ(2wᵥ·x − |wᵥ|²).
// Of units that float64 cannot tell apart, it takes the first.
func Nearest(ctx context.Context, units [][]float64, x *mat.Dense) ([]int, error) {
	rows, dim := x.Dims()
	coeffs, exponents := make([]float64, len(units)), mat.NewDense(len(units), dim, nil)
	for v, w := range units {
		coeffs[v] = -floats.Dot(w, w)
		floats.ScaleTo(exponents.RawRowView(v), 2, w)
	}
	voronoi, err := maxplus.NewPolynomial(maxplus.Max, coeffs, exponents, maxplus.CPU)
	if err != nil {
		return nil, err
	}
	found := maxplus.Estimates{Values: make([]float64, rows), Errors: make([]float64, rows), Winners: make([]int32, rows)}
	if err := voronoi.Eval(ctx, found, x); err != nil {
		return nil, err
	}
	nearest := make([]int, rows)
	for i, winner := range found.Winners {
		if nearest[i] = int(winner); winner < 0 {
			nearest[i] = voronoi.Contenders(x.RawRowView(i))[0]
		}
	}
	return nearest, nil
}
