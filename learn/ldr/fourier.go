package ldr

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Order returns the least power of two, from 2 up, that is at least n: the size to pad to for a [ToeplitzLike].
func Order(n int) int { return 1 << bits.Len(uint(max(n, 2)-1)) }

// MulVec returns t·x, in O(n log n) steps.
func (t Toeplitz) MulVec(x []float64) []float64 {
	if len(t) != 2*len(x)-1 {
		panic(mat.ErrShape)
	}
	size := Order(len(t)) // what wraps round lands only on entries that are not wanted
	fft, padded := fourier.NewFFT(size), make([]float64, size)
	copy(padded, t)
	spectrum := fft.Coefficients(nil, padded)
	clear(padded[copy(padded, x):])
	cmplxs.Mul(spectrum, fft.Coefficients(nil, padded))
	y := fft.Sequence(padded, spectrum)[len(x)-1 : len(t)]
	floats.Scale(1/float64(size), y)
	return y
}

// MulVec returns c·x, in O(n log n) steps.
func (c Circulant) MulVec(x []float64) []float64 { return Toeplitz(slices.Concat(c[1:], c)).MulVec(x) }

// MulVec returns h·x, in O(n log n) steps.
func (h Hankel) MulVec(x []float64) []float64 {
	x = slices.Clone(x)
	slices.Reverse(x)
	return Toeplitz(h).MulVec(x)
}

// A basis diagonalises a family of matrices, each given by its first column, so that transposing one conjugates
// its spectrum. A round trip multiplies by the length of the transform.
type basis interface {
	Coefficients(dst []complex128, x []float64) []complex128
	Sequence(dst []float64, spectrum []complex128) []float64
	Len() int
}

// skewBasis is the basis of the skew-circulant matrices, which multiply polynomials modulo zⁿ + 1. A real polynomial
// is known from its remainder modulo z^(n/2) − i, and a twist makes that product cyclic, at half the length.
type skewBasis struct {
	fft            *fourier.CmplxFFT
	twist, scratch []complex128
}

func newSkewBasis(n int) *skewBasis {
	s := &skewBasis{fourier.NewCmplxFFT(n / 2), make([]complex128, n/2), make([]complex128, n/2)}
	for j := range s.twist {
		s.twist[j] = cmplx.Rect(1, math.Pi*float64(j)/float64(n))
	}
	return s
}

func (s *skewBasis) Len() int { return len(s.twist) }

func (s *skewBasis) Coefficients(dst []complex128, x []float64) []complex128 {
	for j, w := range s.twist {
		s.scratch[j] = w * complex(x[j], x[j+len(s.twist)])
	}
	return s.fft.Coefficients(dst, s.scratch)
}

func (s *skewBasis) Sequence(dst []float64, spectrum []complex128) []float64 {
	for j, z := range s.fft.Sequence(s.scratch, spectrum) {
		z *= cmplx.Conj(s.twist[j])
		dst[j], dst[j+len(s.twist)] = real(z), imag(z)
	}
	return dst
}
