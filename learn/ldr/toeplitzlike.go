package ldr

import (
	"errors"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"
)

// A ToeplitzLike matrix is W = ½ Σᵢ circ(gᵢ)·skew(hᵢ)ᵀ, where circ(g) is Circulant(g), and skew(h) is Circulant(h) with
// the entries above the diagonal negated. Its Stein displacement under Z₁ and Z₋₁ᵀ is Σᵢ gᵢ·hᵢᵀ. Rank 2 includes every
// Toeplitz matrix. Products take O(rank·n log n) steps.
//
// It holds working memory, so it is not safe for concurrent use.
type ToeplitzLike struct {
	g, h   factor
	middle []float64
}

// A factor is the circulant or the skew-circulant side of each term.
type factor struct {
	basis
	spectra      [][]complex128 // of the generators, each divided by the basis's gain
	input, mixed []complex128
	sum          []complex128
}

// NewToeplitzLike returns the matrix with the given generators, whose length must be a power of two: see [Order].
func NewToeplitzLike(g, h [][]float64) (*ToeplitzLike, error) {
	if len(g) == 0 || len(g) != len(h) {
		return nil, errors.New("a Toeplitz-like matrix needs one or more pairs of generators")
	}
	n := Order(len(g[0]))
	for i := range g {
		if len(g[i]) != n || len(h[i]) != n {
			return nil, errors.New("the generators need one length, a power of two from 2 up; pad them with zeros")
		}
	}
	w := &ToeplitzLike{newFactor(newCyclicBasis(n), len(g), n/2+1), newFactor(newSkewBasis(n), len(g), n/2), make([]float64, n)}
	w.Set(g, h)
	return w, nil
}

func newFactor(b basis, rank, size int) factor {
	rows := make([][]complex128, rank+3)
	for i := range rows {
		rows[i] = make([]complex128, size)
	}
	return factor{b, rows[3:], rows[0], rows[1], rows[2]}
}

// Set replaces the generators by others of the same shape.
func (w *ToeplitzLike) Set(g, h [][]float64) {
	w.checkPairs(g, h)
	for i := range g {
		cmplxs.ScaleReal(0.5/w.g.gain(), w.g.forward(w.g.spectra[i], g[i]))
		cmplxs.ScaleReal(1/w.h.gain(), w.h.forward(w.h.spectra[i], h[i]))
	}
}

func (w *ToeplitzLike) checkPairs(g, h [][]float64) {
	if len(g) != len(w.g.spectra) || len(h) != len(g) {
		panic(mat.ErrShape)
	}
	w.checkLengths(g...)
	w.checkLengths(h...)
}

func (w *ToeplitzLike) checkLengths(vectors ...[]float64) {
	for _, v := range vectors {
		if len(v) != len(w.middle) {
			panic(mat.ErrShape)
		}
	}
}

// MulVecTo sets dst to W·x, or to Wᵀ·x if trans is set. They may be the same slice.
func (w *ToeplitzLike) MulVecTo(dst []float64, trans bool, x []float64) {
	w.checkLengths(dst, x)
	outer, inner := &w.g, &w.h
	if trans {
		outer, inner = inner, outer
	}
	inner.forward(inner.input, x)
	clear(outer.sum)
	for i, spectrum := range outer.spectra {
		for k, v := range w.carry(outer, inner, i) {
			outer.sum[k] += spectrum[k] * v
		}
	}
	outer.inverse(dst, outer.sum)
}

// carry multiplies the input of from by the transpose of its term i, and returns the result in the basis of to.
func (w *ToeplitzLike) carry(to, from *factor, i int) []complex128 {
	for k, s := range from.spectra[i] {
		from.mixed[k] = cmplx.Conj(s) * from.input[k]
	}
	return to.forward(to.mixed, from.inverse(w.middle, from.mixed))
}

// Gradients sets atG and atH to the gradients, at the generators, of Σ δ·Wx over the rows x and δ of two matrices.
func (w *ToeplitzLike) Gradients(atG, atH [][]float64, x, delta *mat.Dense) {
	w.checkPairs(atG, atH)
	if x.RawMatrix().Rows != delta.RawMatrix().Rows {
		panic(mat.ErrShape)
	}
	// δ·circ(g)·v is g·circ(v)ᵀ·δ, and likewise for the skew side, with the parts of x and δ exchanged.
	accumulate := func(to, from *factor, i int) {
		for k, v := range w.carry(to, from, i) {
			to.sum[k] += cmplx.Conj(v) * to.input[k]
		}
	}
	for i := range atG {
		clear(w.g.sum)
		clear(w.h.sum)
		for row := range x.RawMatrix().Rows {
			w.checkLengths(x.RawRowView(row), delta.RawRowView(row))
			w.g.forward(w.g.input, delta.RawRowView(row))
			w.h.forward(w.h.input, x.RawRowView(row))
			accumulate(&w.g, &w.h, i)
			accumulate(&w.h, &w.g, i)
		}
		cmplxs.ScaleReal(0.5/w.g.gain(), w.g.sum)
		cmplxs.ScaleReal(1/w.h.gain(), w.h.sum)
		w.g.inverse(atG[i], w.g.sum)
		w.h.inverse(atH[i], w.h.sum)
	}
}
