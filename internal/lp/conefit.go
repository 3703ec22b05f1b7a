package lp

import (
	"math"
	"slices"
)

// noise is the size below which a float in a fit is taken for a rounding error. It only steers the search:
// no verdict rests on it.
const noise = 1e-11

// A coneFit finds, in floating point, the point of a cone that is nearest to a target: Lawson and Hanson's
// non-negative least squares. Unlike the simplex method it is untroubled by ties, ends with few columns
// when few are enough, and otherwise leaves the direction that separates best.
type coneFit struct {
	columns  [][]float64
	target   []float64
	residual []float64
	support  []int // the columns in use, which are independent
	weights  []float64

	// Column support[k] is Σ triangle[k][i]·basis[i] over i ≤ k, for an orthonormal basis.
	basis, triangle [][]float64
	trial           []float64
}

func newConeFit(columns [][]float64) *coneFit { return &coneFit{columns: columns} }

func (f *coneFit) reset(target []float64) {
	f.target, f.residual = target, append(f.residual[:0], target...)
	f.support, f.weights = f.support[:0], f.weights[:0]
}

// improve fits the target with the allowed columns, and reports whether it seems to be in their cone.
func (f *coneFit) improve(allowed []int) (inside bool) {
	for range 10*len(f.target) + 20 {
		distance := math.Sqrt(dot(f.residual, f.residual))
		if distance < noise {
			return true
		}
		best, gain := -1, max(noise*distance, distance*distance/1024)
		for _, i := range allowed {
			if g := dot(f.columns[i], f.residual); g > gain {
				best, gain = i, g
			}
		}
		if best < 0 || !f.factor(len(f.support), best) {
			break
		}
		f.support, f.weights = append(f.support, best), append(f.weights, 0)
		f.refit()
	}
	return false
}

// factor extends the first k vectors of the basis to span a column, unless it seems to depend on them.
func (f *coneFit) factor(k, column int) bool {
	if k == len(f.basis) {
		f.basis, f.triangle = append(f.basis, make([]float64, len(f.target))), append(f.triangle, make([]float64, k+1))
	}
	v, coefficients := f.basis[k], f.triangle[k]
	copy(v, f.columns[column])
	clear(coefficients)
	for range 2 { // the second pass removes what rounding left of the first
		for i, u := range f.basis[:k] {
			c := dot(u, v)
			coefficients[i] += c
			addScaled(v, -c, u)
		}
	}
	length := math.Sqrt(dot(v, v))
	coefficients[k] = length
	for j := range v {
		v[j] /= length
	}
	return length > noise
}

// refit moves the weights towards the least-squares fit on the support, dropping those that reach 0.
func (f *coneFit) refit() {
	for {
		f.trial = f.trial[:0]
		for _, u := range f.basis[:len(f.support)] {
			f.trial = append(f.trial, dot(u, f.target))
		}
		for k := range slices.Backward(f.trial) {
			f.trial[k] /= f.triangle[k][k]
			addScaled(f.trial[:k], -f.trial[k], f.triangle[k])
		}
		step, blocking := 1.0, -1
		for k, w := range f.trial {
			if reach := f.weights[k] / (f.weights[k] - w); w < 0 && reach < step {
				step, blocking = reach, k
			}
		}
		for k, w := range f.trial {
			f.weights[k] += step * (w - f.weights[k])
		}
		if blocking < 0 {
			break
		}
		f.drop(blocking)
	}
	copy(f.residual, f.target)
	for range 2 {
		for _, u := range f.basis[:len(f.support)] {
			addScaled(f.residual, -dot(u, f.residual), u)
		}
	}
}

// drop removes a column from the support, and restores the triangle by plane rotations.
func (f *coneFit) drop(at int) {
	for k := at; k+1 < len(f.support); k++ {
		length := math.Hypot(f.triangle[k+1][k], f.triangle[k+1][k+1])
		cos, sin := f.triangle[k+1][k]/length, f.triangle[k+1][k+1]/length
		for _, c := range f.triangle[k+1 : len(f.support)] {
			c[k], c[k+1] = cos*c[k]+sin*c[k+1], cos*c[k+1]-sin*c[k]
		}
		u, v := f.basis[k], f.basis[k+1]
		for j := range u {
			u[j], v[j] = cos*u[j]+sin*v[j], cos*v[j]-sin*u[j]
		}
		copy(f.triangle[k], f.triangle[k+1])
	}
	f.support, f.weights = slices.Delete(f.support, at, at+1), slices.Delete(f.weights, at, at+1)
}

// leftInverse returns the rows of an approximate left inverse of the support's columns.
func (f *coneFit) leftInverse() [][]float64 {
	rows := slices.Collect(slices.Chunk(slices.Concat(f.basis[:len(f.support)]...), len(f.target)))
	for k, row := range slices.Backward(rows) {
		for j := range row {
			row[j] /= f.triangle[k][k]
		}
		for i, above := range rows[:k] {
			addScaled(above, -f.triangle[k][i], row)
		}
	}
	return rows
}

// The vectors are too short for calls into assembly to pay.

func dot(u, v []float64) (sum float64) {
	v = v[:len(u)]
	for j, x := range u {
		sum += x * v[j]
	}
	return sum
}

func addScaled(u []float64, scale float64, v []float64) {
	v = v[:len(u)]
	for j := range u {
		u[j] += scale * v[j]
	}
}
