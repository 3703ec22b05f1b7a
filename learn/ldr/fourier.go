package ldr

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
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
	b, padded := newCyclicBasis(size), make([]float64, size)
	copy(padded, t)
	spectrum := b.forward(make([]complex128, size/2+1), padded)
	clear(padded[copy(padded, x):])
	cmplxs.Mul(spectrum, b.forward(make([]complex128, size/2+1), padded))
	y := b.inverse(padded, spectrum)[len(x)-1 : len(t)]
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

// A basis diagonalises a family of matrices of order n, each given by its first column, so that transposing one
// conjugates its spectrum. The spectrum's order does not matter to a product, so these transforms never sort it,
// as a general FFT must.
type basis interface {
	forward(spectrum []complex128, x []float64) []complex128
	inverse(x []float64, spectrum []complex128) []float64 // it overwrites the spectrum
	gain() float64                                        // the factor of a round trip
}

// skewBasis is that of the skew-circulant matrices, which multiply polynomials modulo zⁿ + 1. A real polynomial is
// known from its remainder modulo z^(n/2) − i. Each step splits a remainder modulo z²ᵐ − s² into those modulo zᵐ ∓ s.
// The basis holds each step's s, numbered as in a heap, and serves every smaller n as well.
type skewBasis []complex128

func newSkewBasis(n int) skewBasis {
	roots, angles := make(skewBasis, n/2), make([]float64, n/2)
	angles[0] = -math.Pi / 2 // so that step 1 is the split of z^(n/2) − i
	for k := 1; k < len(roots); k++ {
		angles[k] = (angles[k/2] + math.Pi*float64(k%2)) / 2
		roots[k] = cmplx.Rect(1, angles[k])
	}
	return roots
}

func (roots skewBasis) gain() float64 { return float64(len(roots)) }

func (roots skewBasis) forward(spectrum []complex128, x []float64) []complex128 {
	for j := range spectrum {
		spectrum[j] = complex(x[j], x[j+len(spectrum)])
	}
	for steps, half := 1, len(spectrum)/2; half > 0; steps, half = 2*steps, half/2 {
		for k, s := range roots[steps : 2*steps] {
			for j := 2 * k * half; j < (2*k+1)*half; j++ {
				low, high := spectrum[j], s*spectrum[j+half]
				spectrum[j], spectrum[j+half] = low+high, low-high
			}
		}
	}
	return spectrum
}

func (roots skewBasis) inverse(x []float64, spectrum []complex128) []float64 {
	for steps, half := len(spectrum)/2, 1; steps > 0; steps, half = steps/2, 2*half {
		for k, s := range roots[steps : 2*steps] {
			s = cmplx.Conj(s)
			for j := 2 * k * half; j < (2*k+1)*half; j++ {
				sum, difference := spectrum[j], spectrum[j+half]
				spectrum[j], spectrum[j+half] = sum+difference, s*(sum-difference)
			}
		}
	}
	for j, z := range spectrum {
		x[j], x[j+len(spectrum)] = real(z), imag(z)
	}
	return x
}

// cyclicBasis is that of the circulant matrices, which multiply modulo zⁿ − 1 = (z − 1)(z + 1)(z² + 1) … (z^(n/2) + 1).
// A spectrum has n/2 + 1 entries: the values at 1 and −1, and then a skew spectrum for each further factor.
type cyclicBasis struct {
	skew    skewBasis
	scratch []float64
}

func newCyclicBasis(n int) cyclicBasis { return cyclicBasis{newSkewBasis(n), make([]float64, n)} }

func (b cyclicBasis) gain() float64 { return float64(len(b.scratch)) }

func (b cyclicBasis) forward(spectrum []complex128, x []float64) []complex128 {
	rest := b.scratch
	for half := len(x) / 2; half > 1; half, x = half/2, rest {
		for j := range half {
			rest[j], rest[j+half] = x[j]+x[j+half], x[j]-x[j+half]
		}
		b.skew.forward(spectrum[1+half/2:1+half], rest[half:])
	}
	spectrum[0], spectrum[1] = complex(x[0]+x[1], 0), complex(x[0]-x[1], 0)
	return spectrum
}

func (b cyclicBasis) inverse(x []float64, spectrum []complex128) []float64 {
	x[0], x[1] = real(spectrum[0]+spectrum[1]), real(spectrum[0]-spectrum[1])
	for half := 2; half < len(x); half *= 2 {
		b.skew.inverse(x[half:], spectrum[1+half/2:1+half])
		for j := range half { // the skew part has had only half the gain
			x[j], x[j+half] = x[j]+2*x[j+half], x[j]-2*x[j+half]
		}
	}
	return x
}
