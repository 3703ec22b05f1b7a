// Package ldr implements square matrices of low displacement rank, after Zhao et al., "Theoretical Properties for
// Neural Networks with Weight Matrices of Low Displacement Rank".
//
// A displacement maps a structured matrix M to one of low rank, G·Hᵀ, from which M can be recovered.
// Indices start at 0. As in gonum, whose interfaces these matrices satisfy, mismatched shapes cause a panic.
package ldr

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// A Structured matrix knows the operators under which its displacement has low rank.
type Structured interface {
	mat.Matrix
	Operators(Displacement) (a, b mat.Matrix)
}

// Shift returns the n×n matrix Z_f, with ones just below the diagonal and f in the top right corner. Z_fⁿ is f·I.
func Shift(n int, f float64) *mat.Dense {
	z := mat.NewDense(n, n, nil)
	z.Set(0, n-1, f)
	for i := 1; i < n; i++ {
		z.Set(i, i-1, 1)
	}
	return z
}

// rightShift returns the right operator of the matrices whose columns follow one from another.
func rightShift(n int, d Displacement) mat.Matrix {
	if d == Stein {
		return Shift(n, 0).T()
	}
	return Shift(n, 0)
}

// A Circulant matrix is given by its first column: entry (i, j) is c[(i − j) mod n]. Its displacement rank is 1.
type Circulant []float64

// Dims returns the order of c, twice.
func (c Circulant) Dims() (rows, cols int) { return len(c), len(c) }

// At returns an entry.
func (c Circulant) At(i, j int) float64 { return c[(i-j+len(c))%len(c)] }

// T returns the transpose.
func (c Circulant) T() mat.Matrix { return mat.Transpose{Matrix: c} }

// Operators returns Z₁ with Z₀, which is transposed for Stein.
func (c Circulant) Operators(d Displacement) (a, b mat.Matrix) {
	return Shift(len(c), 1), rightShift(len(c), d)
}

// A Toeplitz matrix is given by its 2n − 1 diagonals, from the top right: entry (i, j) is t[n − 1 + i − j].
// Its displacement rank is at most 2.
type Toeplitz []float64

// Dims returns the order of t, twice.
func (t Toeplitz) Dims() (rows, cols int) { return (len(t) + 1) / 2, (len(t) + 1) / 2 }

// At returns an entry.
func (t Toeplitz) At(i, j int) float64 { return t[len(t)/2+i-j] }

// T returns the transpose.
func (t Toeplitz) T() mat.Matrix { return mat.Transpose{Matrix: t} }

// Operators returns Z₁ with Z₀, which is transposed for Stein.
func (t Toeplitz) Operators(d Displacement) (a, b mat.Matrix) {
	n, _ := t.Dims()
	return Shift(n, 1), rightShift(n, d)
}

// A Hankel matrix is given by its 2n − 1 antidiagonals: entry (i, j) is h[i + j]. Its displacement rank is at most 2.
type Hankel []float64

// Dims returns the order of h, twice.
func (h Hankel) Dims() (rows, cols int) { return Toeplitz(h).Dims() }

// At returns an entry.
func (h Hankel) At(i, j int) float64 { return h[i+j] }

// T returns h, which is symmetric.
func (h Hankel) T() mat.Matrix { return h }

// Operators returns Z₀ with Z₁, which is transposed for Sylvester.
func (h Hankel) Operators(d Displacement) (a, b mat.Matrix) {
	n, _ := h.Dims()
	if d == Stein {
		return Shift(n, 0), Shift(n, 1)
	}
	return Shift(n, 0), Shift(n, 1).T()
}

// A Vandermonde matrix has the entries v[i]ʲ. Its displacement rank is 1.
type Vandermonde []float64

// Dims returns the order of v, twice.
func (v Vandermonde) Dims() (rows, cols int) { return len(v), len(v) }

// At returns an entry.
func (v Vandermonde) At(i, j int) float64 { return math.Pow(v[i], float64(j)) }

// T returns the transpose.
func (v Vandermonde) T() mat.Matrix { return mat.Transpose{Matrix: v} }

// Operators returns diag(v) with Z₀, which is transposed for Stein.
func (v Vandermonde) Operators(d Displacement) (a, b mat.Matrix) {
	return mat.NewDiagDense(len(v), v), rightShift(len(v), d)
}

// A Cauchy matrix has the entries 1/(X[i] − Y[j]). Its displacement rank is 1.
type Cauchy struct{ X, Y []float64 }

// Dims returns the lengths of X and Y.
func (c Cauchy) Dims() (rows, cols int) { return len(c.X), len(c.Y) }

// At returns an entry.
func (c Cauchy) At(i, j int) float64 { return 1 / (c.X[i] - c.Y[j]) }

// T returns the transpose.
func (c Cauchy) T() mat.Matrix { return mat.Transpose{Matrix: c} }

// Operators returns diag(X) with diag(Y). For Stein the first is inverted, so X must have no zero.
func (c Cauchy) Operators(d Displacement) (a, b mat.Matrix) {
	left := mat.NewDiagDense(len(c.X), nil)
	for i, x := range c.X {
		if d == Stein {
			x = 1 / x
		}
		left.SetDiag(i, x)
	}
	return left, mat.NewDiagDense(len(c.Y), c.Y)
}
