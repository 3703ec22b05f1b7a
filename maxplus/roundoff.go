package maxplus

import (
	"math"

	"github.com/tropic/tropic/internal/kernel"
)

// A roundoff bounds the error of a polynomial's terms, as computed in T.
//
// Let u be T's unit roundoff and v = c + a·x a term in d variables. The exact c, a and x may be any numbers that
// round to the float64s given. Each summand of v meets at most d+3 roundings of relative size u: two inputs,
// a product and d sums, in any order and fused or not. With wₖ ≥ |aₖ| for every term, and m = Σ wₖ|xₖ|,
//
//	|computed − v| ≤ γ(|c| + m) + tiny,    γ = (d+4)u(1 + 2⁻⁴),
//
// where |c| is at most the largest of all coefficients, and also at most |v| + m. The second keeps a huge
// coefficient that never wins from spoiling the bound. While (d+4)u ≤ 2⁻⁸, the factor 1 + 2⁻⁴ covers all effects
// of second order: rounding to float64 before float32, the use of computed values for m and v, and the
// rounding of the bound itself. Underflow in aₖ is within u·wₖ, because wₖ is never tiny; underflow in x, c or
// a step adds less than tiny = (Σwₖ + d + 2) times T's least normal number. Below limit nothing overflows.
//
// Both v − error(v) and v + error(v) increase with v. So the maximum is within error(best) of the best computed
// term, and a term computed more than 2·error(best) below that is exactly below it.
type roundoff[T kernel.Float] struct {
	weights                   []T // w
	gamma, coeff, tiny, limit float64
}

func newRoundoff[T kernel.Float](coeffs []float64, exponents kernel.View[float64]) roundoff[T] {
	u, leastWeight, leastNormal, limit := 0x1p-53, 0x1p-500, 0x1p-1022, 0x1p960
	if kernel.SizeOf[T]() == 4 {
		u, leastWeight, leastNormal, limit = 0x1p-24, 0x1p-60, 0x1p-126, 0x1p100
	}
	d := float64(exponents.Cols)
	r := roundoff[T]{weights: make([]T, exponents.Cols), gamma: (d + 4) * u * (1 + 0x1p-4), limit: limit}
	largest := make([]float64, exponents.Cols)
	kernel.Fill(largest, leastWeight)
	for i, c := range coeffs {
		r.coeff = max(r.coeff, math.Abs(c))
		for k, e := range exponents.Row(i) {
			if e = math.Abs(e); !(e <= largest[k]) {
				largest[k] = max(largest[k], e)
			}
		}
	}
	var sum float64
	for k, w := range largest {
		r.weights[k], sum = T(w), sum+w
	}
	r.tiny = (sum + d + 2) * leastNormal
	if !(r.coeff <= limit && sum <= limit && (d+4)*u <= 0x1p-8) {
		r.limit = -1
	}
	return r
}

// holds reports whether the bound is finite at any point at all.
func (r *roundoff[T]) holds() bool { return r.limit > 0 }

// error returns the bound for a term computed as v, at a point whose weighted norm is m.
// It is +∞ if the point is too large, or is not finite.
func (r *roundoff[T]) error(v, m float64) float64 {
	if !(m <= r.limit) {
		return math.Inf(1)
	}
	return r.gamma*(min(math.Abs(v)+m, r.coeff)+m) + r.tiny
}
