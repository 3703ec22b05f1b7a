package maxplus

import "math"

// ClearDecimals makes sums of decimals exact, so that 0.1 + 0.2 − 0.3 is 0. If some power of ten turns every entry
// into a whole number of at most 15 digits, it multiplies the matrices by the least such power, in place, and returns
// that. Otherwise it changes nothing and returns 0.
//
// Every operation of this package commutes with scaling, so divide its result by the power to undo it.
func ClearDecimals(matrices ...*Matrix[float64]) (scale float64) {
	const limit = 1e15 // no two decimals of 15 digits round to the same float64
	scale, largest := 1.0, 0.0
	for _, m := range matrices {
		for _, x := range m.data {
			if math.IsInf(x, 0) {
				continue
			}
			for scale < limit && math.RoundToEven(x*scale)/scale != x {
				scale *= 10
			}
			if largest = max(largest, math.Abs(x)); !(scale < limit && largest*scale < limit) {
				return 0
			}
		}
	}
	for _, m := range matrices {
		for i, x := range m.data {
			m.data[i] = math.RoundToEven(x * scale)
		}
	}
	return scale
}
