package poly_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func ExampleEvaluator() {
	f, _ := poly.New(poly.Max, []string{"x", "y"}, []poly.Term{ // x² ⊕ 3x ⊕ y
		{Coeff: rat.Int(0), Exponents: rat.Ints(2, 0)},
		{Coeff: rat.Int(3), Exponents: rat.Ints(1, 0)},
		{Coeff: rat.Int(0), Exponents: rat.Ints(0, 1)},
	})
	e, _ := poly.NewEvaluator(f.Circuit(), maxplus.Auto)
	values, _ := e.Eval(context.Background(), mat.NewDense(3, 2, []float64{0, 0, 5, 1, -9, 2.5}))
	fmt.Println(mat.Col(nil, 0, values))
	// Output: [3 10 2.5]
}

// A batchMaker draws circuits and points whose numbers float64 must round.
type batchMaker struct {
	*rand.Rand
	*poly.Builder
}

func newBatchMaker(dim int) batchMaker {
	return batchMaker{rand.New(rand.NewPCG(7, uint64(dim))), poly.NewBuilder(poly.Max, poly.IndexedVars("x", dim))}
}

func (m batchMaker) number() rat.Rat { return rat.New(m.Int64N(2001)-1000, 1000) }

func (m batchMaker) form(of []poly.Affine) poly.Affine {
	weights := make([]rat.Rat, len(of))
	for i := range weights {
		weights[i] = m.number()
	}
	return m.Combine(weights, of, m.number())
}

// terms returns random terms, each plus a common form.
func (m batchMaker) terms(n int, common poly.Affine) []poly.Affine {
	terms := make([]poly.Affine, n)
	for i := range terms {
		terms[i] = m.Sum(m.form(m.Inputs()), common)
	}
	return terms
}

func (m batchMaker) points(n int) []poly.Point {
	points := make([]poly.Point, n)
	for i := range points {
		for range m.Inputs() {
			points[i] = append(points[i], m.number())
		}
	}
	return points
}

func (m batchMaker) finish(t testing.TB, outputs ...poly.Affine) *poly.Circuit {
	t.Helper()
	for _, out := range outputs {
		m.Output("", out)
	}
	c, err := m.Circuit()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func roundedPoints(points []poly.Point) *mat.Dense {
	x := mat.NewDense(len(points), len(points[0]), nil)
	for i, p := range points {
		for k, coordinate := range p {
			x.RawRowView(i)[k], _ = coordinate.Float64()
		}
	}
	return x
}

// checkBatch holds an evaluator to exact evaluation, and returns the number of points that it computed exactly.
func checkBatch(t *testing.T, c *poly.Circuit, points []poly.Point, winners bool) int {
	t.Helper()
	return checkBatchOn(t, maxplus.CPU, c, points, winners)
}

func checkBatchOn(t *testing.T, device maxplus.Device, c *poly.Circuit, points []poly.Point, winners bool) int {
	t.Helper()
	e, err := poly.NewEvaluator(c, device)
	if err != nil {
		t.Fatal(err)
	}
	var redone atomic.Int64
	b := poly.Batch{Points: roundedPoints(points), Values: new(mat.Dense), Exact: func(row int) (poly.Point, error) {
		redone.Add(1)
		return points[row], nil
	}}
	if winners {
		b.Winners = make([]int32, len(points))
	}
	if err := e.EvalBatch(t.Context(), b); err != nil {
		t.Fatal(err)
	}
	exact, err := e.EvalExact(t.Context(), points)
	if err != nil {
		t.Fatal(err)
	}
	for i, x := range points {
		values, attaining, err := c.Trace(x)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.EqualFunc(exact[i], values, rat.Rat.Equal) {
			t.Fatalf("the exact values at %v are %v, want %v", x, exact[i], values)
		}
		for j, value := range values {
			want, _ := value.Float64()
			if got := b.Values.At(i, j); got != want && !(math.Abs(got-want) <= 1e-9*max(1, math.Abs(want)) && !value.IsInf()) {
				t.Fatalf("output %d at %v is %v, want %v", j, x, got, want)
			}
		}
		if winners && int(b.Winners[i]) != attaining[0][0] {
			t.Fatalf("at %v the winner is %d, want the first of %v", x, b.Winners[i], attaining[0])
		}
	}
	return int(redone.Load())
}

func TestBatchPolynomialsNeedNoExactArithmetic(t *testing.T) {
	for _, size := range [][2]int{{1, 2}, {2, 700}, {3, 17}, {9, 300}, {40, 100}} {
		for _, op := range []poly.Convention{poly.Max, poly.Min} {
			m := newBatchMaker(size[0])
			terms := append(m.terms(size[1], poly.Affine{}), poly.Constant(rat.MustParse("1e25").Mul(rat.Int(int64(-op.Sign())))))
			c, points := m.finish(t, m.Unit(poly.Unit{Op: op, Args: terms})), m.points(53)
			if n := checkBatch(t, c, points, false); n > 0 {
				t.Errorf("%v, %v: %d points were computed exactly", size, op, n)
			}
			checkBatch(t, c, points, true)
		}
	}
}

// The common part pushes the differences between terms below float32, then below float64, then past its range.
func TestBatchSurvivesCancellation(t *testing.T) {
	for _, scale := range []string{"1e3", "1e6", "1e9", "1e14", "1e17", "1e45", "1e300", "1e400"} {
		m := newBatchMaker(5)
		common := m.Scale(m.form(m.Inputs()), rat.MustParse(scale))
		f, g := m.Max(m.terms(180, common)...), m.Max(m.terms(9, common)...)
		quotient := m.Sum(f, m.Scale(g, rat.Int(-1)))
		checkBatch(t, m.finish(t, quotient, m.Sum(g, m.Scale(common, rat.Int(-1)))), m.points(8), false)

		if m = newBatchMaker(5); scale != "1e400" {
			checkBatch(t, m.finish(t, m.Max(m.terms(180, common)...)), m.points(20), true)
		}
	}
}

func TestBatchTiesAndExtremePoints(t *testing.T) {
	m := newBatchMaker(2)
	var terms []poly.Affine
	for i := range int64(400) { // at integer points, four terms tie
		a, b := i/20, i%20
		terms = append(terms, m.Combine(rat.Ints(2*a, 2*b), m.Inputs(), rat.Int(-a*(a+1)-b*(b+1))))
	}
	var points []poly.Point
	coordinates := strings.Fields("3 3.000000000000000000000001 7.0000001 0 1e-400 -1e-42 1e39 1e300 -1e400 -inf")
	for _, x := range coordinates {
		for _, y := range coordinates {
			points = append(points, poly.Point{rat.MustParse(x), rat.MustParse(y)})
		}
	}
	checkBatch(t, m.finish(t, m.Max(terms...)), points, true)
}

func TestBatchUsesTheExactDecimal(t *testing.T) {
	m := newBatchMaker(2)
	c := m.finish(t, m.Combine(rat.Ints(1e15, -1e15), m.Inputs(), rat.Rat{}), poly.Constant(rat.Inf(-1)))
	checkBatch(t, c, []poly.Point{{rat.MustParse("0.100000000000000001"), rat.MustParse("0.1")}}, false)
}

func TestBatchNetworks(t *testing.T) {
	m := newBatchMaker(6)
	layer := func(n int, unit func(i int) poly.Affine) (values []poly.Affine) {
		for i := range n {
			values = append(values, unit(i))
		}
		return values
	}
	dense := layer(19, func(int) poly.Affine { return m.Max(m.form(m.Inputs()), poly.Constant(m.number())) })
	convolved := layer(40, func(i int) poly.Affine { return m.Min(m.form(dense[i%4*4:][:5]), poly.Constant(rat.Int(1))) })
	pooled := layer(10, func(i int) poly.Affine { return m.Max(convolved[4*i:][:4]...) })
	leaky := layer(5, func(int) poly.Affine {
		z := m.form(pooled)
		return m.Max(z, m.Scale(z, rat.New(1, 10)))
	})
	maxout := layer(3, func(i int) poly.Affine {
		return m.Max(m.form(leaky), m.form(dense), m.Inputs()[i], m.Max(poly.Affine{}))
	})
	c := m.finish(t, m.form(maxout), maxout[0], convolved[1], m.Inputs()[2], poly.Constant(rat.Inf(-1)))
	if n := checkBatch(t, c, m.points(50), false); n > 0 {
		t.Errorf("%d points were computed exactly", n)
	}
}

func TestBatchNetworksBeyondFloats(t *testing.T) {
	for _, scale := range []string{"1", "1e200", "1e400"} {
		m, k := newBatchMaker(1), rat.MustParse(scale)
		up := m.Max(m.Scale(m.Max(m.Scale(m.Inputs()[0], k), poly.Affine{}), k), poly.Affine{})
		c := m.finish(t, m.Min(m.Scale(m.Max(m.Scale(up, k.Inv()), poly.Affine{}), k.Inv()), poly.Constant(rat.Int(9))))
		checkBatch(t, c, []poly.Point{{rat.Int(5)}, {rat.Int(-5)}, {rat.Inf(1)}, {rat.Inf(-1)}, {rat.MustParse("1e999")}}, false)
	}
}

func TestBatchFactoredNetworkIsAsAccurate(t *testing.T) {
	m := newBatchMaker(3)
	f, g := m.Inputs(), make([]poly.Affine, 3)
	for range 30 { // F and G grow as 3³⁰, and their difference does not
		var nextF, nextG []poly.Affine
		for i := range 3 {
			h := m.Sum(f[i], f[(i+1)%3], g[(i+2)%3], poly.Constant(m.number()))
			below := m.Max(m.Sum(g[i], g[(i+1)%3], f[(i+2)%3]))
			nextF, nextG = append(nextF, m.Max(h, below)), append(nextG, below)
		}
		f, g = nextF, nextG
	}
	checkBatch(t, m.finish(t, m.Sum(f[0], m.Scale(g[0], rat.Int(-1)))), m.points(10), false)
}

func TestBatchErrorsNameThePoint(t *testing.T) {
	for _, nested := range []bool{false, true} {
		m := newBatchMaker(2)
		x, y := m.Inputs()[0], m.Inputs()[1]
		if nested {
			x = m.Max(x, m.Scale(x, rat.Int(2)))
		}
		f := m.Max(m.Scale(x, rat.Int(10)), m.Sum(x, m.Scale(y, rat.Int(-1))))
		e, err := poly.NewEvaluator(m.finish(t, f), maxplus.Auto)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []struct {
			x, y float64
			want error
		}{{1, math.NaN(), poly.ErrUndefined}, {math.Inf(-1), math.Inf(-1), poly.ErrUndefined}, {1e308, 0, poly.ErrTooLarge}} {
			_, err := e.Eval(t.Context(), mat.NewDense(3, 2, []float64{0, 0, c.x, c.y, math.NaN(), 0}))
			if at, ok := errors.AsType[*poly.PointError](err); !ok || at.Row != 1 || !errors.Is(err, c.want) {
				t.Errorf("at (%v, %v): got %v, want %v at point 2", c.x, c.y, err, c.want)
			}
		}
		if _, err := e.Eval(t.Context(), mat.NewDense(1, 3, nil)); !errors.Is(err, maxplus.ErrShape) {
			t.Errorf("three coordinates: got %v", err)
		}
	}
}

func TestBatchIsTheSameOnAnyNumberOfThreads(t *testing.T) {
	m := newBatchMaker(2)
	e, err := poly.NewEvaluator(m.finish(t, m.Sum(m.Max(m.terms(350, poly.Affine{})...), m.Min(m.terms(3, poly.Affine{})...))), maxplus.CPU)
	if err != nil {
		t.Fatal(err)
	}
	points := mat.NewDense(270_000, 2, nil) // more than one slab
	points.Apply(func(_, _ int, _ float64) float64 { return m.NormFloat64() }, points)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	all, errAll := e.Eval(t.Context(), points)
	runtime.GOMAXPROCS(5)
	tail, errTail := e.Eval(t.Context(), points.Slice(250_001, 270_000, 0, 2))
	if err := errors.Join(errAll, errTail); err != nil || !mat.Equal(tail, all.Slice(250_001, 270_000, 0, 1)) {
		t.Errorf("the results differ (error %v)", err)
	}
}
