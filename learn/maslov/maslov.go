// Package maslov implements Maslov's family of semirings, which leads from ordinary arithmetic to max-plus.
//
// For ħ > 0, the map x ↦ ħ·ln x carries + and × on [0, ∞) to a ⊕ b = ħ·ln(e^(a/ħ) + e^(b/ħ)) and a + b on ℝ ∪ {−∞}.
// As ħ falls to 0, ⊕ becomes the maximum: a sum of n terms exceeds the greatest by at most ħ·ln n.
package maslov

import "math"

// A Semiring is the member of the family whose ħ it is. That must be finite, and not negative.
type Semiring float64

// Add returns the ⊕ of the terms, which is −∞ if there are none.
func (h Semiring) Add(terms ...float64) float64 {
	top := math.Inf(-1)
	for _, x := range terms {
		top = max(top, x)
	}
	if h == 0 || math.IsInf(top, 0) {
		return top
	}
	const negligible = -50
	sum := 0.0
	for _, x := range terms {
		if exponent := (x - top) / float64(h); exponent > negligible {
			sum += math.Exp(exponent)
		}
	}
	return top + float64(h)*math.Log(sum)
}

// Mul returns a ⊙ b, which is a + b for every ħ.
func (Semiring) Mul(a, b float64) float64 { return a + b }

// A Signed number is a difference Plus − Minus of two elements of a semiring, which has no subtraction of its own.
type Signed struct{ Plus, Minus float64 }

// Reduce returns x with at least one of its parts at −∞. At ħ = 0 the greater part survives whole.
func (h Semiring) Reduce(x Signed) Signed {
	zero := math.Inf(-1)
	if x.Plus == x.Minus {
		return Signed{zero, zero}
	}
	size := max(x.Plus, x.Minus)
	if h > 0 {
		size += float64(h) * math.Log(-math.Expm1(-math.Abs(x.Plus-x.Minus)/float64(h)))
	}
	if x.Plus > x.Minus {
		return Signed{size, zero}
	}
	return Signed{zero, size}
}
