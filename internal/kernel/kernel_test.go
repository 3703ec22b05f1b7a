package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tropic/tropic/internal/simd"
)

// The tests use small integers, on which every level must agree exactly whatever its order of operations.
func random[T Element](r *rand.Rand, n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(r.IntN(201) - 100)
	}
	return x
}

// randomView has gaps between its rows, where a stray write shows.
func randomView[T Element](r *rand.Rand, rows, cols int) View[T] {
	stride := cols + 1 + r.IntN(3)
	return View[T]{random[T](r, rows*stride+64), rows, cols, stride}
}

func (v View[T]) clone() View[T] { return View[T]{slices.Clone(v.Data), v.Rows, v.Cols, v.Stride} }

func same[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s (-want +got):\n%.600s", what, cmp.Diff(want, got))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eachSet[T Element](t *testing.T, tests ...func(*testing.T, *rand.Rand, Set[T])) {
	for _, level := range simd.Supported() {
		for _, op := range []Op{Max, Min} {
			t.Run(fmt.Sprintf("%T/%v/%d", T(0), level, op), func(t *testing.T) {
				for _, test := range tests {
					s := For[T](level, op)
					test(t, rand.New(rand.NewPCG(1, 2)), s)
					if s.asm.fusedTile != nil {
						s.fused = !s.fused
						test(t, rand.New(rand.NewPCG(1, 2)), s)
					}
				}
			})
		}
	}
}

func TestProducts(t *testing.T) {
	eachSet(t, testDense[float32], testSparse)
	eachSet(t, testDense[float64], testSparse)
	eachSet(t, testDense[int32], testSparse)
	eachSet(t, testDense[int16], testSparse)
}

// naive adds a ⊙ b to c, and returns the arguments.
func naive[T Element](s Set[T], c, a, b View[T]) []int32 {
	args := slices.Repeat([]int32{-1}, c.Rows*c.Cols)
	for i := range c.Rows {
		for l, x := range a.Row(i) {
			for j, y := range b.Row(l) {
				if x != s.zero && s.Better(x+y, c.Row(i)[j]) {
					c.Row(i)[j], args[i*c.Cols+j] = x+y, int32(l)
				}
			}
		}
	}
	return args
}

func testDense[T Element](t *testing.T, r *rand.Rand, s Set[T]) {
	for _, size := range [][3]int{{1, 1, 1}, {6, 64, 128}, {13, 257, 131}, {7, 600, 33}, {5, 200, 1100}, {100, 150, 300}} {
		m, k, n := size[0], size[1], size[2]
		a, b, c := randomView[T](r, m, k), randomView[T](r, k, n), randomView[T](r, m, n)
		got, want := c.clone(), c.clone()
		naive(s, want, a, b)
		check(t, s.MulAdd(t.Context(), got, a, b))
		same(t, fmt.Sprint("MulAdd ", size), got.Data, want.Data)

		for i := range m {
			Fill(want.Row(i), s.zero)
		}
		wantArgs, args := naive(s, want, a, b), make([]int32, m*n)
		check(t, s.Mul(t.Context(), got, a, b))
		same(t, fmt.Sprint("Mul ", size), got.Data, want.Data)
		check(t, s.MulArg(t.Context(), c, args, a, b))
		same(t, fmt.Sprint("MulArg ", size), c.Data, want.Data)
		same(t, fmt.Sprint("arguments ", size), args, wantArgs)
	}
}

func testSparse[T Element](t *testing.T, r *rand.Rand, s Set[T]) {
	const m, k, n = 9, sparseDepth + 77, 131
	a, b, c := randomView[T](r, m, k), randomView[T](r, k, n), randomView[T](r, m, n)
	sparse := NewSparse[T](m, k, k)
	for i := range m {
		var kept []int32
		for l := range k {
			if r.IntN(200) < i {
				kept = append(kept, int32(l))
			} else {
				a.Row(i)[l] = s.zero
			}
		}
		sparse.SetRow(i, a.Row(i), kept)
	}
	want, flipped := c.clone(), randomView[T](r, n, k)
	naive(s, want, a, b)
	s.Transpose(flipped, b)
	for _, operand := range []Operand[T]{{b, false}, {flipped, true}} {
		got := c.clone()
		check(t, s.MulAddSparse(t.Context(), got, sparse, operand))
		same(t, "MulAddSparse", got.Data, want.Data)
	}
}

func TestOrdinaryProduct(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	a, b := randomView[float32](r, 13, 300), randomView[float32](r, 300, 70)
	want := make([]float32, 13*70)
	for i := range want {
		for l, x := range a.Row(i / 70) {
			want[i] += x * b.Row(l)[i%70]
		}
	}
	for _, level := range simd.Supported() {
		got := make([]float32, len(want))
		check(t, For[float32](level, Sum).Mul(t.Context(), Dense(got, 13, 70), a, b))
		same(t, level.String(), got, want)
	}
}

func TestScans(t *testing.T) {
	eachSet(t, testScans[float32], testTranspose)
	eachSet(t, testScans[float64], testTranspose)
	eachSet(t, testScans[int32], testTranspose)
	eachSet(t, testScans[int16], testTranspose)
}

func testScans[T Element](t *testing.T, r *rand.Rand, s Set[T]) {
	fast, twin := s.Scanner(), For[T](simd.Portable, s.op).Scanner()
	for n := 1; n < 300; n += 7 {
		x, y := random[T](r, n), random[T](r, n)
		same(t, "Dot", []T{fast.Dot(x, y)}, []T{twin.Dot(x, y)})
		same(t, "Beating", fast.Beating(nil, x, 3, y), twin.Beating(nil, x, 3, y))
		count, found := fast.Above(nil, x, 20, 50)
		wantCount, wantFound := twin.Above(nil, x, 20, 50)
		same(t, "Above", append(found, int32(count)), append(wantFound, int32(wantCount)))

		got, want := slices.Clone(y), slices.Clone(y)
		fast.Shift(got[:n-1], x[:n-1], 5, 7, 9)
		twin.Shift(want[:n-1], x[:n-1], 5, 7, 9)
		same(t, "Shift", got, want)

		for range 2 {
			same(t, "Extent", []Extent[T]{fast.Extent(x)}, []Extent[T]{twin.Extent(x)})
			x[r.IntN(n)] = s.zero
		}
		if x[r.IntN(n)] = T(math.NaN()); IsFloat[T]() && !fast.Extent(x).HasNaN {
			t.Fatalf("missed a NaN among %d", n)
		}
	}
}

func testTranspose[T Element](t *testing.T, r *rand.Rand, s Set[T]) {
	for range 40 {
		rows, cols := 1+r.IntN(80), 1+r.IntN(40)
		src, got := randomView[T](r, rows, cols), randomView[T](r, cols, rows)
		want := got.clone()
		for i := range rows {
			for j, x := range src.Row(i) {
				want.Row(j)[i] = x
			}
		}
		s.Transpose(got, src)
		same(t, "Transpose", got.Data, want.Data)
	}
}

func TestPolynomials(t *testing.T) {
	for _, level := range simd.Supported() {
		for _, dim := range []int{0, 1, 2, 7, 16, 39} {
			testPolynomial[float32](t, level, dim)
			testPolynomial[float64](t, level, dim)
		}
	}
}

func testPolynomial[T Float](t *testing.T, level simd.Level, dim int) {
	const terms, perGroup = 53, 2
	r, width := rand.New(rand.NewPCG(3, uint64(dim))), PanelWidth[T]()
	coeffs, exponents, points := random[float64](r, terms), randomView[float64](r, terms, dim), randomView[float64](r, width-dim%2, dim)
	packed, precise := NewTerms[T](level, coeffs, exponents, 1, perGroup), NewTerms[float64](level, coeffs, exponents, 1, perGroup)
	panel, leaders := random[T](r, dim*width), make(Leaders[T], LeaderRows*width)
	LoadPanel(level, panel, points)
	packed.Screen(leaders, panel, 0, 1)
	packed.Screen(leaders, panel, 1, packed.Groups())
	weights, sums := random[T](r, dim), make([]T, width)
	Weigh(level, sums, weights, panel)

	size, what := packed.GroupSize(), fmt.Sprintf("%v, %T, %d variables", level, T(0), dim)
	for p := range points.Rows {
		want := slices.Repeat([]float64{math.Inf(-1)}, packed.Groups()*size)
		copy(want, coeffs)
		var sum T
		for k, x := range points.Row(p) {
			sum += weights[k] * T(math.Abs(x))
			for i := range terms {
				want[i] += exponents.Row(i)[k] * x
			}
		}
		got, finished := make([]float64, len(want)), []float64{0}
		Values(precise, got, 0, points.Row(p))
		same(t, what, got, want)

		best := slices.Max(want)
		group := slices.Index(want, best) / size
		Finish(precise, finished, []float32{float32(group)}, points.Sub(p, 0, 1, dim))
		second := slices.Max(slices.Delete(want, group*size, (group+1)*size))
		same(t, what, []T{leaders.Best()[p], leaders.Group()[p], leaders.Second()[p], sums[p], T(finished[0])},
			[]T{T(best), T(group), T(second), sum, T(best)})
	}
}

func TestProgram(t *testing.T) {
	run := func(level simd.Level) []float64 {
		r, p := rand.New(rand.NewPCG(5, 6)), NewProgram(level)
		for next := 10; next < 70; next += 20 {
			for _, first := range []int{next, next + 8} {
				sources := r.Perm(next)[:r.IntN(10)]
				targets := []int{first + 7, first, first + 1, first + 2, first + 3, first + 4, first + 5, first + 6}
				p.Affine(targets, sources, random[float64](r, 8*(len(sources)+1)), random[float64](r, 8))
			}
			for i := range 2 {
				p.Affine([]int{next + 16 + i}, r.Perm(next)[:3*i], random[float64](r, 4), random[float64](r, 1))
			}
			for i := range 2 {
				p.Maximum(next+18+i, r.Perm(next)[:4*i], 17)
			}
		}
		slots := random[float64](r, 71*SlotWidth)
		p.Run(slots)
		return slots
	}
	for _, level := range simd.Supported()[1:] {
		same(t, level.String(), run(level), run(simd.Portable))
	}
}
