package maxplus

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/rat"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func filled[T Element](conv Convention, rows, cols int, entry func(i, j int) float64) *Matrix[T] {
	m := must(New[T](conv, rows, cols, nil))
	for i := range m.data {
		if x := entry(i/cols, i%cols); !math.IsInf(x, 0) {
			m.data[i] = T(x)
		}
	}
	return m
}

// drawMatrix draws entries from a band that may lie anywhere in T's range, with any share of tropical zeros.
func drawMatrix[T Element](t *rapid.T, conv Convention, rows, cols int) *Matrix[T] {
	top := min(float64(Zero[T](Min))-1, map[int]float64{2: 1e9, 4: math.MaxFloat32, 8: math.MaxFloat64}[kernel.SizeOf[T]()])
	pick := func(name string, choices ...float64) float64 { return rapid.SampledFrom(choices).Draw(t, name) }
	centre, width := pick("centre", 0, -3, top/4, -top/2, top/2), pick("width", 0, 5, 1000, top/8, top/4, top/2)
	zeros, r := pick("zeros", 0, 0.1, 0.7, 1), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	return filled[T](conv, rows, cols, func(int, int) float64 {
		switch {
		case r.Float64() < zeros:
			return math.Inf(1)
		case r.IntN(3) == 0:
			return centre + width*float64(2*r.IntN(2)-1)
		}
		return centre + width*(2*r.Float64()-1)
	})
}

func drawConvention(t *rapid.T) Convention {
	return rapid.SampledFrom([]Convention{Max, Min}).Draw(t, "convention")
}

// naiveMul returns nil if the product does not fit T.
func naiveMul[T Element](a, b *Matrix[T]) (c []T, args []int32) {
	sign := a.conv.sign()
	for i := range a.rows {
		for j := range b.cols {
			best, arg := math.Inf(-1), -1
			for k := range a.cols {
				x, y := a.At(i, k), b.At(k, j)
				sum := x + y
				if kernel.IsFloat[T]() {
					sum = float64(T(sum))
				}
				if !math.IsInf(x, 0) && !math.IsInf(y, 0) && (arg < 0 || sign*sum > best) {
					best, arg = sign*sum, k
				}
			}
			entry := Zero[T](a.conv)
			if arg >= 0 {
				if math.IsInf(best, 0) || sign*best == float64(entry) || float64(T(sign*best)) != sign*best {
					return nil, nil
				}
				entry = T(sign * best)
			}
			c, args = append(c, entry), append(args, int32(arg))
		}
	}
	return c, args
}

func eachType(t *testing.T, checks ...func(*rapid.T)) {
	for i, name := range []string{"float32", "float64", "int32", "int16"} {
		t.Run(name, rapid.MakeCheck(checks[i]))
	}
}

func TestMul(t *testing.T) {
	eachType(t, checkMul[float32](CPU), checkMul[float64](CPU), checkMul[int32](CPU), checkMul[int16](CPU))
}

func checkMul[T Element](device Device) func(*rapid.T) {
	return func(t *rapid.T) {
		size := rapid.SampledFrom([]int{1, 2, 3, 7, 33})
		conv, m, k, n := drawConvention(t), size.Draw(t, "m"), rapid.SampledFrom([]int{1, 2, 9, 140}).Draw(t, "k"), size.Draw(t, "n")
		a, b := drawMatrix[T](t, conv, m, k), drawMatrix[T](t, conv, k, n)
		want, wantArgs := naiveMul(a, b)
		c, err := Mul(t.Context(), device, a, b)
		withArgs, args, errArgs := MulArg(t.Context(), device, a, b)
		switch {
		case want == nil && errors.Is(err, ErrOverflow) && errors.Is(errArgs, ErrOverflow):
		case want == nil || err != nil || errArgs != nil:
			t.Fatalf("got the errors %v and %v, want %v", err, errArgs, want)
		case !slices.Equal(c.data, want) || !slices.Equal(withArgs.data, want) || !slices.Equal(args, wantArgs):
			t.Fatalf("got %v, %v and %v, want %v and %v", c.data, withArgs.data, args, want, wantArgs)
		}
	}
}

func TestMulNeverGivesMinusZero(t *testing.T) {
	for _, n := range []int{1, 70} {
		minusZero := func(int, int) float64 { return math.Copysign(0, -1) }
		c := must(Mul(t.Context(), CPU, filled[float64](Max, 7, 50, minusZero), filled[float64](Max, 50, n, minusZero)))
		if slices.ContainsFunc(c.data, math.Signbit) {
			t.Errorf("%d columns: the product holds −0", n)
		}
	}
}

func TestPruningIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name  string
		entry func(i, j int) float64
		pays  bool
	}{
		{"uniform", func(int, int) float64 { return 9000 * r.Float64() }, true},
		{"normal", func(int, int) float64 { return 1000 * r.NormFloat64() }, true},
		{"digits", func(int, int) float64 { return float64(r.IntN(10)) }, true},
		{"constant", func(int, int) float64 { return 3 }, true},
		{"sparse", func(int, int) float64 { return 1 / float64(r.IntN(60)/59) * float64(1+r.IntN(99)) }, true},
		{"distances", func(i, j int) float64 { return math.Abs(float64(i*37%1024 - j*37%1024)) }, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := filled[float32](Min, leastPruned, leastPruned, c.entry)
			b := filled[float32](Min, leastPruned, leastPruned, c.entry)
			if keep := (product[float32]{conv: Min, a: a.view(), b: b.view()}).probe(); keep > 0 != c.pays {
				t.Errorf("the probe would keep %d", keep)
			}
			for _, conv := range []Convention{Max, Min} {
				checkPruned[float32](t, conv, c.entry, c.pays)
				checkPruned[float64](t, conv, c.entry, c.pays)
				if c.name != "sparse" { // integers reach pruning only with their zeros recoded
					checkPruned[int32](t, conv, c.entry, c.pays)
					checkPruned[int16](t, conv, c.entry, c.pays)
				}
			}
		})
	}
}

func checkPruned[T Element](t *testing.T, conv Convention, entry func(i, j int) float64, pays bool) {
	const m, k, n = 67, 2100, 71
	a, b := filled[T](conv, m, k, entry), filled[T](conv, k, n, entry)
	p, want := product[T]{conv: conv, c: make([]T, m*n), a: a.view(), b: b.view()}, must(Mul(t.Context(), CPU, a, b))
	if done := must(p.pruned(t.Context(), 70)); pays && !done || done && !slices.Equal(p.c, want.data) {
		t.Errorf("%T, %v: pruning finished: %v, and is right: %v", T(0), conv, done, slices.Equal(p.c, want.data))
	}
}

func TestBadOperands(t *testing.T) {
	square, row := must(Identity[float64](Max, 2)), must(New(Max, 1, 2, []float64{1, 2}))
	long := must(New(Max, 3000, 100, make([]float64, 300000)))
	long.data[2999*100+41] = math.NaN()
	second := func(_ any, err error) error { return err }
	for _, c := range []struct {
		err, kind error
		says      string
	}{
		{second(New(Max, 2, 2, []int16{1})), ErrShape, "1 entries"},
		{second(New[int16](Max, 1<<20, 1<<20, nil)), ErrShape, "entries"},
		{second(Mul(t.Context(), Auto, square, row)), ErrShape, "2×2 by 1×2"},
		{second(Add(square, row)), ErrShape, "2×2 and 1×2"},
		{second(Star(t.Context(), Auto, row)), ErrShape, "square"},
		{second(MulVec(t.Context(), Auto, square, nil)), ErrShape, "no entries"},
		{second(MulVec[int16](t.Context(), Auto, nil, nil)), ErrShape, "no entries"},
		{MulTo(t.Context(), Auto, nil, square, square), ErrShape, "no entries"},
		{second(Add(square, nil)), ErrShape, "no entries"},
		{second(Star(t.Context(), Auto, new(Matrix[int32]))), ErrShape, "no entries"},
		{second(Eigen[float32](t.Context(), nil)), ErrShape, "no entries"},
		{second(Mul(t.Context(), Auto, square, must(Identity[float64](Min, 2)))), ErrConvention, ""},
		{second(MulVec(t.Context(), Auto, long, make([]float64, 100))), ErrEntry, "row 3000, column 42 of the first"},
		{second(MulVec(t.Context(), Auto, square, []float64{0, math.Inf(1)})), ErrEntry, "row 2, column 1 of the second"},
		{second(From[int16](Max, mat.NewDense(1, 2, []float64{1, -32768}))), ErrOverflow, "column 2"},
		{second(From[int32](Max, mat.NewDense(1, 1, []float64{0.5}))), ErrOverflow, "0.5"},
		{second(From[float32](Max, mat.NewDense(1, 1, []float64{-1e39}))), ErrOverflow, "float32"},
	} {
		if !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.says) {
			t.Errorf("got %v, want %v with %q", c.err, c.kind, c.says)
		}
	}
}

func TestGonumRoundTrip(t *testing.T) {
	dense := mat.NewDense(2, 3, []float64{1, math.Inf(1), -32768, 4, 5, 32766})
	if back := must(From[int16](Min, dense.T())).T(); !mat.Equal(back, dense) {
		t.Errorf("got %v", mat.Formatted(back))
	}
}

func TestPow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, n, exponent := drawConvention(t), rapid.IntRange(1, 4).Draw(t, "n"), rapid.IntRange(0, 9).Draw(t, "exponent")
		a := drawMatrix[int16](t, conv, n, n)
		wide, exact := must(converted[float64](a)), must(Identity[float64](conv, n))
		for range exponent {
			exact.data, _ = naiveMul(exact, wide)
		}
		want, wantErr := converted[int16](exact)
		got, err := Pow(t.Context(), CPU, a, exponent)
		if (err != nil) != (wantErr != nil) || err == nil && !slices.Equal(got.data, want.data) {
			t.Fatalf("got %v, %v, want %v", got, err, exact.data)
		}
	})
}

func TestStar(t *testing.T) {
	eachType(t, checkStar[float32], checkStar[float64], checkStar[int32], checkStar[int16])
}

func checkStar[T Element](t *rapid.T) {
	conv, n := drawConvention(t), rapid.SampledFrom([]int{1, 2, 5, 25, 51}).Draw(t, "n")
	r, unit := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), 1.0
	if kernel.IsFloat[T]() && rapid.Bool().Draw(t, "fractions") {
		unit = 0.125
	}
	potential, tilt, gain := r.Perm(n), r.IntN(2), r.IntN(2)
	a := filled[T](conv, n, n, func(i, j int) float64 {
		if r.IntN(n) > 2 {
			return math.Inf(1)
		}
		return conv.sign() * unit * float64(tilt*(potential[i]-potential[j])+gain-r.IntN(9))
	})
	got, err := Star(t.Context(), CPU, a)
	if diverges, ok := errors.AsType[*CycleError](err); ok {
		if weight := cycleWeight(a, diverges.Cycle); !weight.Equal(diverges.Weight) || weight.Sign() != int(conv.sign()) {
			t.Fatalf("%v, but its weight is %v", err, weight)
		}
		return
	}
	want := must(Pow(t.Context(), CPU, must(Add(a, must(Identity[T](conv, n)))), 2*n))
	if err != nil || !slices.Equal(got.data, want.data) {
		t.Fatalf("got %v, %v, want %v", got, err, want)
	}
}

// Every cycle here weighs exactly 0, but in sums that round.
func TestStarDoesNotAmplifyRounding(t *testing.T) {
	const n = 150
	r, potential := rand.New(rand.NewPCG(3, 4)), make([]float64, n)
	for i := 1; i < n; i++ {
		potential[i] = potential[i-1] + float64(float32(1+r.Float64()))
	}
	a := filled[float32](Max, n, n, func(i, j int) float64 {
		if i-j != 1 && j-i != 1 {
			return math.Inf(1)
		}
		return potential[j] - potential[i]
	})
	if !mat.EqualApprox(must(Star(t.Context(), CPU, a)), filled[float64](Max, n, n, func(i, j int) float64 { return potential[j] - potential[i] }), 1e-2) {
		t.Error("the errors grew")
	}
}

func cycleWeight[T Element](a *Matrix[T], cycle []int) (sum rat.Rat) {
	for k, i := range cycle {
		sum = sum.Add(exactly(a.At(i, cycle[(k+1)%len(cycle)])))
	}
	return sum
}

func better(conv Convention, x, y rat.Rat) rat.Rat {
	if conv == Min {
		return rat.Min(x, y)
	}
	return rat.Max(x, y)
}

// drawAwkward draws a square matrix, half the time with entries whose sums float64 cannot tell apart.
func drawAwkward(t *rapid.T, largest int) *Matrix[float64] {
	conv, n := drawConvention(t), rapid.IntRange(1, largest).Draw(t, "n")
	if rapid.Bool().Draw(t, "banded") {
		return drawMatrix[float64](t, conv, n, n)
	}
	entry := rapid.SampledFrom([]float64{0, 1, -1, 0.1, 0.2, 0.3, 1e-30, 5e-324, 1e30, -1e30, math.Inf(1)})
	return filled[float64](conv, n, n, func(int, int) float64 { return entry.Draw(t, "entry") })
}

func TestEigen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawAwkward(t, 9)
		pair, zero := must(Eigen(t.Context(), a)), exactly(Zero[float64](a.conv))
		times := func(x []rat.Rat) []rat.Rat {
			y := slices.Repeat([]rat.Rat{zero}, len(x))
			for i := range y {
				for j := range x {
					y[i] = better(a.conv, y[i], exactly(a.At(i, j)).Add(x[j]))
				}
			}
			return y
		}
		want := zero // the best mean of a closed walk of up to n steps
		for start := range a.rows {
			x := slices.Repeat([]rat.Rat{zero}, a.rows)
			x[start] = rat.Rat{}
			for steps := range int64(a.rows) {
				x = times(x)
				want = better(a.conv, want, x[start].Quo(rat.Int(steps+1)))
			}
		}
		if !pair.Value.Equal(want) || !want.IsInf() && !cycleWeight(a, pair.Cycle).Equal(want.Mul(rat.Int(int64(len(pair.Cycle))))) {
			t.Fatalf("got %v on the cycle %v, want %v", pair.Value, pair.Cycle, want)
		}
		for i, y := range times(pair.Vector) {
			if !y.Equal(pair.Vector[i].Add(want)) || !slices.ContainsFunc(pair.Vector, rat.Rat.IsZero) {
				t.Fatalf("%v is no eigenvector", pair.Vector)
			}
		}
	})
}

func TestDet(t *testing.T) {
	t.Run("float64", rapid.MakeCheck(func(t *rapid.T) { checkDet(t, drawAwkward(t, 6)) }))
	t.Run("int32", rapid.MakeCheck(func(t *rapid.T) { checkDet(t, drawMatrix[int32](t, drawConvention(t), 6, 6)) }))
}

// Here every permutation has the same sum but for rounding. Cycles of exchanges, in rationals, are the oracle.
func TestDetOfNearTies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, r := rapid.IntRange(2, 14).Draw(t, "n"), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		spread, offsets := rapid.SampledFrom([]int{1, 10, 45, 80}).Draw(t, "spread"), make([]float64, 2*n)
		for i := range offsets {
			offsets[i] = math.Ldexp(r.NormFloat64(), r.IntN(spread))
		}
		a := filled[float64](Max, n, n, func(i, j int) float64 { return offsets[i] + offsets[n+j] - float64(r.IntN(8)/7) })
		_, permutation, err := Det(t.Context(), a)
		improved := slices.Clone(permutation)
		if err := errors.Join(err, perfect(t.Context(), a.view(), improved)); err != nil || !slices.Equal(permutation, improved) {
			t.Fatalf("got %v (%v), but %v is better", permutation, err, improved)
		}
	})
}

func checkDet[T Element](t *rapid.T, a *Matrix[T]) {
	var expand func(row int, free []int) rat.Rat
	expand = func(row int, free []int) (best rat.Rat) {
		if len(free) > 0 {
			best = exactly(Zero[float64](a.conv))
		}
		for k, j := range free {
			best = better(a.conv, best, exactly(a.At(row, j)).Add(expand(row+1, slices.Concat(free[:k], free[k+1:]))))
		}
		return best
	}
	columns := slices.Sorted(slices.Values(rand.Perm(a.rows)))
	want := expand(0, columns)
	det, permutation, err := Det(t.Context(), a)
	if err != nil || !det.Equal(want) || !want.IsInf() && !slices.Equal(slices.Sorted(slices.Values(permutation)), columns) {
		t.Fatalf("got %v by %v (%v), want %v", det, permutation, err, want)
	}
}
