package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/simd"
	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/maxplus"
)

var productSizes = []int{256, 512, 1024, 2048}

// A filling makes the entries of an n×n matrix. They are small enough for int16.
type filling func(r *rand.Rand, n int) (entry func(i, j int) float64)

// distances are those between random points of a square.
func distances(r *rand.Rand, n int) func(i, j int) float64 {
	x, y := make([]float64, n), make([]float64, n)
	for i := range n {
		x[i], y[i] = 5000*r.Float64(), 5000*r.Float64()
	}
	return func(i, j int) float64 { return math.Hypot(x[i]-x[j], y[i]-y[j]) }
}

func uniform(r *rand.Rand, _ int) func(i, j int) float64 {
	return func(int, int) float64 { return 7000 * r.Float64() }
}

func normal(r *rand.Rand, _ int) func(i, j int) float64 {
	return func(int, int) float64 { return 1000 * r.NormFloat64() }
}

// factors are the matrices of a min-plus product c = a ⊙ b.
type factors[T maxplus.Element] struct {
	n       int
	a, b, c *maxplus.Matrix[T]
}

func newFactors[T maxplus.Element](n int, fill filling) factors[T] {
	n = scaled(n)
	entry := fill(rand.New(rand.NewPCG(1, 2)), n)
	next := func() *maxplus.Matrix[T] {
		m := must(maxplus.New[T](maxplus.Min, n, n, nil))
		for i := range m.Data() {
			m.Data()[i] = T(entry(i/n, i%n))
		}
		return m
	}
	return factors[T]{n, next(), next(), next()}
}

// mul is the library's call, with its checks and its choice of method.
func (f factors[T]) mul() { check(maxplus.MulTo(context.Background(), maxplus.CPU, f.c, f.a, f.b)) }

// tiled returns the bare dense product, in any semiring.
func (f factors[T]) tiled(op kernel.Op) func() {
	view := func(m *maxplus.Matrix[T]) kernel.View[T] { return kernel.Dense(m.Data(), f.n, f.n) }
	return func() {
		check(kernel.For[T](simd.Active(), op).Mul(context.Background(), view(f.c), view(f.a), view(f.b)))
	}
}

// rate returns the G pairs a second of an n×n product.
func rate(n int, seconds float64) string { return figure("%.1f", math.Pow(float64(n), 3)/seconds/1e9) }

func (f factors[T]) label() []string { return []string{fmt.Sprintf("%T", T(0)), strconv.Itoa(f.n)} }

// A timedProduct has the seconds of a product, and those of its arithmetic alone: with plain additions, and with
// the best choice of instructions for the CPU.
type timedProduct struct {
	label              []string
	n                  int
	ours, plain, limit float64
}

func timeProducts[T maxplus.Element](peers *contest, element table.Type) (timed []timedProduct) {
	for _, n := range productSizes {
		f, s := newFactors[T](n, distances), kernel.For[T](simd.Active(), kernel.Min)
		rounds := f.n * f.n * f.n / max(1, s.Peak(1))
		times := best(f.mul, func() { s.Unfused().Peak(rounds) }, func() { s.Peak(rounds) })
		if s.Peak(1) == 0 {
			times[1], times[2] = 0, 0
		}
		timed = append(timed, timedProduct{f.label(), f.n, times[0], times[1], times[2]})
		peers.add(element, f.a, f.b, f.c)
	}
	return timed
}

func products() {
	peers := newContest()
	timed := append(timeProducts[float32](peers, table.Float32), timeProducts[float64](peers, table.Float64)...)
	r := newReport("Min-plus products of distance matrices, G pairs/s",
		"Type", "n", "tropic", "Add+max limit", "Share", "Best limit", "Share", "NumPy", "PyTorch", "GraphBLAS", "Lead")
	defer r.end()
	for i, theirs := range peers.run("products") {
		t, fastest := timed[i], math.Inf(1)
		for seconds := range maps.Values(theirs) {
			fastest = min(fastest, seconds)
		}
		r.row(append(t.label, rate(t.n, t.ours),
			rate(t.n, t.plain), figure("%.0f%%", 100*t.plain/t.ours), rate(t.n, t.limit), figure("%.0f%%", 100*t.limit/t.ours),
			rate(t.n, theirs["NumPy"]), rate(t.n, theirs["PyTorch"]), rate(t.n, theirs["GraphBLAS"]), ratio(fastest, t.ours))...)
	}
}

func pruning() {
	r := newReport("Products with pruning and checks, against the bare dense loop, G pairs/s", "Type", "n", "Entries", "Dense", "tropic", "Gain")
	defer r.end()
	for _, n := range []int{1024, 2048} {
		comparePruned[float32](r, n)
		comparePruned[float64](r, n)
	}
	comparePruned[float32](r, 4096)
}

func comparePruned[T maxplus.Element](r report, n int) {
	fillings := map[string]filling{"uniform": uniform, "normal": normal, "distances": distances}
	for _, name := range slices.Sorted(maps.Keys(fillings)) {
		f := newFactors[T](n, fillings[name])
		pruned := f
		pruned.c = must(maxplus.New[T](maxplus.Min, f.n, f.n, nil))
		times := best(f.tiled(kernel.Min), pruned.mul)
		if !slices.Equal(f.c.Data(), pruned.c.Data()) {
			log.Fatalf("pruning changed the product of %s entries", name)
		}
		r.row(append(f.label(), name, rate(f.n, times[0]), rate(f.n, times[1]), ratio(times[0], times[1]))...)
	}
}

func narrowIntegers() {
	r := newReport("Products of distance matrices in each type, G pairs/s", "n", "float32", "int32", "int16", "int16 against float32")
	defer r.end()
	for _, n := range productSizes {
		times := best(newFactors[float32](n, distances).mul, newFactors[int32](n, distances).mul, newFactors[int16](n, distances).mul)
		n = scaled(n)
		r.row(strconv.Itoa(n), rate(n, times[0]), rate(n, times[1]), rate(n, times[2]), ratio(times[0], times[2]))
	}
}

func semirings() {
	r := newReport("One tiled loop in two semirings, G pairs/s", "Type", "n", "(+, ×)", "(max, +)", "(max, +) against (+, ×)")
	defer r.end()
	compareSemirings[float32](r)
	compareSemirings[float64](r)
}

func compareSemirings[T maxplus.Element](r report) {
	for n := 32; n <= 2048; n *= 2 {
		f := newFactors[T](n, uniform)
		times := best(f.tiled(kernel.Sum), f.tiled(kernel.Max))
		r.row(append(f.label(), rate(f.n, times[0]), rate(f.n, times[1]), ratio(times[0], times[1]))...)
	}
}
