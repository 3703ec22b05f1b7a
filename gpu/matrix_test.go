//go:build cuda && cgo && linux

package gpu

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

var conventions = []Convention{Max, Min}

// A domain describes the entries of one type.
type domain[T Element] struct {
	zeros     [2]T // by convention
	extremes  []T
	forbidden []T // under both conventions
	random    func(*rand.Rand) T
}

var (
	inf, negativeZero = math.Inf(1), math.Copysign(0, -1)

	float32s = domain[float32]{
		[2]float32{float32(-inf), float32(inf)},
		[]float32{math.MaxFloat32, -math.MaxFloat32, math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat32},
		[]float32{float32(math.NaN())},
		func(r *rand.Rand) float32 { return 2*r.Float32() - 1 },
	}
	float64s = domain[float64]{
		[2]float64{-inf, inf},
		[]float64{math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64, -math.SmallestNonzeroFloat64},
		[]float64{math.NaN()},
		func(r *rand.Rand) float64 { return 2*r.Float64() - 1 },
	}
	int32s = domain[int32]{
		[2]int32{math.MinInt32, math.MaxInt32},
		[]int32{MaxInt32, -MaxInt32},
		[]int32{MaxInt32 + 1, -MaxInt32 - 1},
		func(r *rand.Rand) int32 { return r.Int32N(2*MaxInt32+1) - MaxInt32 },
	}
	int16s = domain[int16]{
		[2]int16{math.MinInt16, math.MaxInt16},
		[]int16{MaxInt16, -MaxInt16},
		[]int16{MaxInt16 + 1, -MaxInt16 - 1},
		func(r *rand.Rand) int16 { return int16(r.IntN(2*MaxInt16+1) - MaxInt16) },
	}
)

func (d domain[T]) matrix(r *rand.Rand, n int) []T {
	return generate(n, func() T { return d.random(r) })
}

// sources returns ways to draw entries, each aimed at one kind of fault.
func (d domain[T]) sources(r *rand.Rand, conv Convention) map[string]func() T {
	among := func(values ...T) func() T { return func() T { return values[r.IntN(len(values))] } }
	zero := d.zeros[conv]
	return map[string]func() T{
		"random":       func() T { return d.random(r) },
		"ties":         among(-2, -1, 0, 1, 2),
		"signed zeros": among(0, T(negativeZero), zero),
		"extremes":     among(append([]T{zero, zero, zero, zero, zero, zero}, d.extremes...)...),
	}
}

// entry is the loop in the package comment.
func (d domain[T]) entry(conv Convention, a, b []T, k, n, i, j int) (T, int32) {
	zero := d.zeros[conv]
	best, arg := zero, -1
	for l := range k {
		x, y := a[i*k+l], b[l*n+j]
		if x != zero && y != zero && (conv == Max && x+y > best || conv == Min && x+y < best) {
			best, arg = x+y, l
		}
	}
	if best == 0 {
		best = 0
	}
	return best, int32(arg)
}

func (d domain[T]) product(conv Convention, a, b []T, m, k, n int) ([]T, []int32) {
	c, arg := make([]T, m*n), make([]int32, m*n)
	for at := range c {
		c[at], arg[at] = d.entry(conv, a, b, k, n, at/n, at%n)
	}
	return c, arg
}

// checkMul compares Mul with the loop, with and without the argmax.
func (d domain[T]) checkMul(t *testing.T, card *Card, what string, conv Convention, a, b []T, m, k, n int) {
	t.Helper()
	what = fmt.Sprintf("%s, convention %d, %d × %d × %d", what, conv, m, k, n)
	want, wantArg := d.product(conv, a, b, m, k, n)
	for _, arg := range [][]int32{nil, poisoned[int32](m * n)} {
		trim(t, card)
		c := poisoned[T](m * n)
		check(t, Mul(t.Context(), card, conv, c, arg, a, b, m, k, n))
		sameBits(t, what, c, want)
		if arg != nil {
			sameBits(t, what+", argmax", arg, wantArg)
		}
	}
}

// checkSample compares the corners and some random entries of a product that is too large to compare whole.
func (d domain[T]) checkSample(t *testing.T, c []T, arg []int32, a, b []T, m, k, n int) {
	t.Helper()
	r := seeded()
	for _, at := range append(generate(2000, func() int { return r.IntN(m * n) }), 0, n-1, m*n-n, m*n-1) {
		want, wantArg := d.entry(Max, a, b, k, n, at/n, at%n)
		if c[at] != want || arg != nil && arg[at] != wantArg {
			t.Fatalf("%d × %d × %d: entry (%d, %d) is %v, want %v from index %d", m, k, n, at/n, at%n, c[at], want, wantArg)
		}
	}
}

func TestMul(t *testing.T) {
	t.Run("float32", float32s.testMul)
	t.Run("float64", float64s.testMul)
	t.Run("int32", int32s.testMul)
	t.Run("int16", int16s.testMul)
}

func (d domain[T]) testMul(t *testing.T) {
	card, r := openCard(t), seeded()
	t.Run("shapes", func(t *testing.T) {
		// Either side of a vector, a slab, a packing square and a tile.
		for i, s := range [][3]int{
			{0, 3, 4}, {3, 0, 4}, {3, 4, 0}, {1, 1, 1}, {2, 3, 5}, {4, 16, 4}, {31, 15, 33}, {33, 17, 31}, {64, 32, 128},
			{65, 33, 129}, {63, 65, 127}, {1, 301, 1}, {1, 7, 300}, {300, 2, 1}, {131, 97, 259},
		} {
			m, k, n := s[0], s[1], s[2]
			d.checkMul(t, card, "random", conventions[i%2], d.matrix(r, m*k), d.matrix(r, k*n), m, k, n)
		}
	})
	t.Run("values", func(t *testing.T) {
		for _, conv := range conventions {
			for _, k := range []int{1, 2, 5, 35} {
				for _, name := range []string{"random", "ties", "signed zeros", "extremes"} {
					next := d.sources(r, conv)[name]
					d.checkMul(t, card, name, conv, generate(19*k, next), generate(k*23, next), 19, k, 23)
				}
			}
		}
	})
	t.Run("range", func(t *testing.T) {
		for _, conv := range conventions {
			for _, bad := range append([]T{d.zeros[1-conv]}, d.forbidden...) {
				for factor := range 2 {
					ab := [2][]T{d.matrix(r, 35*35), d.matrix(r, 35*35)}
					ab[factor][r.IntN(35*35)] = bad
					err := Mul(t.Context(), card, conv, make([]T, 35*35), nil, ab[0], ab[1], 35, 35, 35)
					if !errors.Is(err, ErrRange) {
						t.Errorf("%v in factor %d under convention %d: got %v, want ErrRange", bad, factor, conv, err)
					}
				}
			}
		}
	})
	t.Run("many chunks", func(t *testing.T) {
		s := scaled([3]int{5001, 3, 127}, [3]int{5001, 4099, 3001})
		m, k, n := s[0], s[1], s[2]
		a, b := d.matrix(r, m*k), d.matrix(r, k*n)
		c, withArg, arg := poisoned[T](m*n), poisoned[T](m*n), poisoned[int32](m*n)
		check(t, Mul(t.Context(), card, Max, c, nil, a, b, m, k, n))
		check(t, Mul(t.Context(), card, Max, withArg, arg, a, b, m, k, n))
		d.checkSample(t, withArg, arg, a, b, m, k, n)
		sameBits(t, "with and without the argmax", c, withArg)
	})
	t.Run("powers", func(t *testing.T) {
		const n = 37
		for _, conv := range conventions {
			want := generate(n*n, func() T { return []T{d.zeros[conv], T(r.IntN(200) - 100)}[r.IntN(2)] })
			power, err := Upload(t.Context(), card, want, n, n)
			check(t, err)
			for range 3 {
				square, err := power.Mul(t.Context(), conv, power)
				check(t, errors.Join(err, power.Close()))
				power = square
				want, _ = d.product(conv, want, want, n, n, n)
			}
			got := poisoned[T](n * n)
			check(t, power.Download(t.Context(), got))
			sameBits(t, "the eighth power", got, want)
		}
	})
}

// A card before Hopper gets other PTX, and another kernel for int16. Hopper can run them too.
func TestBeforeHopper(t *testing.T) {
	info := openCard(t).Info()
	if *ptxFile != "" {
		t.Skip("the PTX was replaced")
	}
	info.Major, info.Minor = 7, 5
	card := &Card{info: info, residents: map[*resident]struct{}{}}
	check(t, card.open())
	defer card.Close()
	const m, k, n = 67, 35, 131
	r := seeded()
	for _, conv := range conventions {
		next := int16s.sources(r, conv)["extremes"]
		int16s.checkMul(t, card, "int16", conv, generate(m*k, next), generate(k*n, next), m, k, n)
		int32s.checkMul(t, card, "int32", conv, int32s.matrix(r, m*k), int32s.matrix(r, k*n), m, k, n)
		float32s.checkMul(t, card, "float32", conv, float32s.matrix(r, m*k), float32s.matrix(r, k*n), m, k, n)
		float64s.checkMul(t, card, "float64", conv, float64s.matrix(r, m*k), float64s.matrix(r, k*n), m, k, n)
	}
}

// On a large card the product has more than 2³¹ entries, which no 32-bit offset reaches.
func TestLargeResidentProduct(t *testing.T) {
	card, r := openCard(t), seeded()
	n := 1001
	if card.Info().Memory > 30<<30 {
		n = scaled(n, 47001)
	}
	const k = 3
	a, b := int16s.matrix(r, n*k), int16s.matrix(r, k*n)
	left, err := Upload(t.Context(), card, a, n, k)
	check(t, err)
	right, err := Upload(t.Context(), card, b, k, n)
	check(t, err)
	product, err := left.Mul(t.Context(), Max, right)
	check(t, err)
	rows, cols := product.Dims()
	c := make([]int16, rows*cols)
	check(t, product.Download(t.Context(), c))
	int16s.checkSample(t, c, nil, a, b, n, k, n)
}
