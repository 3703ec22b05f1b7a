package ldr_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/learn/ldr"
)

func normal(seed uint64, n int) []float64 {
	r, x := rand.New(rand.NewPCG(seed, 0)), make([]float64, n)
	for i := range x {
		x[i] = r.NormFloat64()
	}
	return x
}

func rows(x []float64, width int) [][]float64 { return slices.Collect(slices.Chunk(x, width)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantClose(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tolerance) {
		t.Errorf("%s = %.6g, want %.6g", what, got, want)
	}
}

func product(m mat.Matrix, x []float64) []float64 {
	var y mat.VecDense
	y.MulVec(m, mat.NewVecDense(len(x), x))
	return y.RawVector().Data
}

func rank(m mat.Matrix) int {
	var svd mat.SVD
	svd.Factorize(m, mat.SVDNone)
	return svd.Rank(1e-10)
}

func TestDisplacementRanks(t *testing.T) {
	const n = 8
	for _, c := range []struct {
		m    ldr.Structured
		rank int
	}{
		{ldr.Circulant(normal(1, n)), 1},
		{ldr.Toeplitz(normal(2, 2*n-1)), 2},
		{ldr.Hankel(normal(3, 2*n-1)), 2},
		{ldr.Vandermonde(normal(4, n)), 1},
		{ldr.Cauchy{X: normal(5, n), Y: normal(6, n)}, 1},
	} {
		for d, other := range map[ldr.Displacement]ldr.Displacement{ldr.Sylvester: ldr.Stein, ldr.Stein: ldr.Sylvester} {
			a, b := c.m.Operators(d)
			if got := rank(d.Of(c.m, a, b)); got != c.rank {
				t.Errorf("%T has rank %d under displacement %d, want %d", c.m, got, d, c.rank)
			}
			if got := rank(other.Of(c.m, a, b)); got < n/2 {
				t.Errorf("%T has rank %d under the wrong operators", c.m, got)
			}
		}
		if c.m.T().At(1, 2) != c.m.At(2, 1) {
			t.Errorf("%T is transposed wrongly", c.m)
		}
	}
}

func TestDecompressionInvertsDisplacement(t *testing.T) {
	const n = 6
	for _, m := range []ldr.Structured{ldr.Circulant(normal(1, n)), ldr.Toeplitz(normal(2, 2*n-1)), ldr.Hankel(normal(3, 2*n-1))} {
		a, b := m.Operators(ldr.Stein)
		g, h, err := ldr.Compress(ldr.Stein.Of(m, a, b), 2)
		if err != nil {
			t.Fatal(err)
		}
		if got := must(ldr.NewDecompressor(a, b, n)).Matrix(g, h); !mat.EqualApprox(got, m, 1e-12) {
			t.Errorf("%T came back as\n%.4g", m, mat.Formatted(got))
		}
	}
	if _, err := ldr.NewDecompressor(ldr.Shift(n, 1), ldr.Shift(n, 0), n-1); err == nil {
		t.Error("a wrong period was accepted")
	}
	if _, err := ldr.NewDecompressor(ldr.Shift(n, 1), ldr.Shift(n, 1), n); err == nil {
		t.Error("operators that lose information were accepted")
	}
}

func TestDecompressorGradients(t *testing.T) {
	const n, r = 5, 2
	b, atW := mat.NewDense(n, n, normal(1, n*n)), mat.NewDense(n, n, normal(2, n*n))
	b.Scale(0.3, b)
	d, generators := must(ldr.NewDecompressor(ldr.Shift(n, 2), b, n)), normal(3, 2*n*r)
	split := func(x []float64) (g, h *mat.Dense) { return mat.NewDense(n, r, x[:n*r]), mat.NewDense(n, r, x[n*r:]) }
	want := fd.Gradient(nil, func(x []float64) float64 {
		return floats.Dot(d.Matrix(split(x)).RawMatrix().Data, atW.RawMatrix().Data)
	}, generators, &fd.Settings{Formula: fd.Central})
	g, h := split(generators)
	atG, atH := d.Gradients(g, h, atW)
	wantClose(t, "gradient", slices.Concat(atG.RawMatrix().Data, atH.RawMatrix().Data), want, 1e-7)
}

func TestFastProducts(t *testing.T) {
	for _, n := range []int{1, 2, 3, 7, 16, 33} {
		x := normal(9, n)
		for _, m := range []interface {
			mat.Matrix
			MulVec([]float64) []float64
		}{ldr.Circulant(normal(1, n)), ldr.Toeplitz(normal(2, 2*n-1)), ldr.Hankel(normal(3, 2*n-1))} {
			wantClose(t, fmt.Sprintf("%T product of order %d", m, n), m.MulVec(x), product(m, x), 1e-12)
		}
	}
}

func TestToeplitzLikeIsItsDecompression(t *testing.T) {
	const r = 3
	for _, n := range []int{2, 4, 8, 64} {
		g, h, x, y := normal(1, r*n), normal(2, r*n), normal(3, n), make([]float64, n)
		dense := must(ldr.NewDecompressor(ldr.Shift(n, 1), ldr.Shift(n, -1).T(), n)).Matrix(mat.NewDense(r, n, g).T(), mat.NewDense(r, n, h).T())
		w := must(ldr.NewToeplitzLike(rows(g, n), rows(h, n)))
		w.MulVecTo(y, false, x)
		wantClose(t, "Wx", y, product(dense, x), 1e-11)
		w.MulVecTo(y, true, x)
		wantClose(t, "Wᵀx", y, product(dense.T(), x), 1e-11)
	}
	if _, err := ldr.NewToeplitzLike([][]float64{{1, 2, 3}}, [][]float64{{1, 2, 3}}); err == nil {
		t.Error("order 3 was accepted")
	}
}

func TestToeplitzLikeGradients(t *testing.T) {
	const n, r, batch = 8, 2, 3
	x, delta, generators := mat.NewDense(batch, n, normal(1, batch*n)), mat.NewDense(batch, n, normal(2, batch*n)), normal(3, 2*r*n)
	at := func(v []float64) *ldr.ToeplitzLike { return must(ldr.NewToeplitzLike(rows(v, n)[:r], rows(v, n)[r:])) }
	want := fd.Gradient(nil, func(v []float64) (sum float64) {
		y := make([]float64, n)
		for i := range batch {
			at(v).MulVecTo(y, false, x.RawRowView(i))
			sum += floats.Dot(y, delta.RawRowView(i))
		}
		return sum
	}, generators, &fd.Settings{Formula: fd.Central})
	got := make([]float64, len(generators))
	at(generators).Gradients(rows(got, n)[:r], rows(got, n)[r:], x, delta)
	wantClose(t, "gradient", got, want, 1e-7)
}

func ExampleDisplacement_Of() {
	m := ldr.Toeplitz{1, 2, 3, 4, 5, 6, 7}
	a, b := m.Operators(ldr.Stein)
	fmt.Println(mat.Formatted(ldr.Stein.Of(m, a, b)))
	// Output:
	// ⎡ 4  -4  -4  -4⎤
	// ⎢ 5   0   0   0⎥
	// ⎢ 6   0   0   0⎥
	// ⎣ 7   0   0   0⎦
}
