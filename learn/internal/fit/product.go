package fit

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/simd"
)

// Resize gives m a shape, in the memory that it has if possible. Its entries are then arbitrary.
func Resize(m *mat.Dense, rows, cols int) {
	if r, c := m.Dims(); r != rows || c != cols {
		m.Reset()
		m.ReuseAs(rows, cols)
	}
}

// Mul sets dst to the ordinary product a·b, on the vector kernels. Each factor is a *mat.Dense or its transpose.
func Mul(dst *mat.Dense, a, b mat.Matrix) {
	left, releaseLeft := viewOf(a)
	defer releaseLeft()
	right, releaseRight := viewOf(b)
	defer releaseRight()
	Resize(dst, left.Rows, right.Cols)
	result, _ := viewOf(dst)
	_ = kernel.For[float64](simd.Active(), kernel.Sum).Mul(context.Background(), result, left, right) // only cancellation fails
}

func viewOf(m mat.Matrix) (view kernel.View[float64], release func()) {
	if t, ok := m.(mat.Transpose); ok {
		src, _ := viewOf(t.Matrix)
		scratch := kernel.Borrow[float64](src.Rows * src.Cols)
		view = kernel.Dense(scratch.Data, src.Cols, src.Rows)
		kernel.For[float64](simd.Active(), kernel.Max).Transpose(view, src)
		return view, scratch.Release
	}
	raw := m.(*mat.Dense).RawMatrix()
	return kernel.View[float64]{Data: raw.Data, Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride}, func() {}
}

// SumRows sets dst to the sum of the rows of m.
func SumRows(dst []float64, m *mat.Dense) {
	clear(dst)
	for i := range m.RawMatrix().Rows {
		floats.Add(dst, m.RawRowView(i))
	}
}
