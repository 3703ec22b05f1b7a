//go:build cuda && cgo && linux

package gpu

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// fused is the loop in the package comment.
func fused(c float64, a, x []float64) float64 {
	for i := range a {
		c = math.FMA(a[i], x[i], c)
	}
	return c
}

func randomTerms(count, dim int, next func() float64) Terms {
	return Terms{generate(count, next), generate(count*dim, next)}
}

func bestTerm(conv Convention, f Terms, x []float64) (best float64, arg int32) {
	arg = -1
	for i, c := range f.Coeffs {
		s := fused(c, f.Exponents[i*len(x):][:len(x)], x)
		if i == 0 || conv == Max && s > best || conv == Min && s < best {
			best, arg = s, int32(i)
		}
	}
	return best, arg
}

// checkPoly compares the card with the plain loop at every stride-th of n points, counting from the last.
func checkPoly(t *testing.T, card *Card, conv Convention, f, g Terms, points []float64, n, dim, stride int) {
	t.Helper()
	what := fmt.Sprintf("convention %d, %d over %d terms, %d variables, %d points", conv, len(f.Coeffs), len(g.Coeffs), dim, n)
	trim(t, card)
	p, err := NewPoly(t.Context(), card, conv, dim, f, g)
	check(t, err)
	defer p.Close()
	values, argF, argG := poisoned[float64](n), poisoned[int32](n), poisoned[int32](n)
	check(t, p.Eval(t.Context(), values, argF, argG, points))

	want, wantF, wantG := slices.Clone(values), slices.Clone(argF), slices.Clone(argG)
	for i := n - 1; i >= 0; i -= stride {
		var num, den float64
		num, wantF[i] = bestTerm(conv, f, points[i*dim:][:dim])
		den, wantG[i] = bestTerm(conv, g, points[i*dim:][:dim])
		if want[i] = num - den; want[i] == 0 {
			want[i] = 0
		}
	}
	sameBits(t, what, values, want)
	sameBits(t, what+", term of F", argF, wantF)
	sameBits(t, what+", term of G", argG, wantG)

	values = poisoned[float64](n)
	check(t, p.Eval(t.Context(), values, nil, nil, points))
	sameBits(t, what+", no argmax", values, want)
}

func TestPoly(t *testing.T) {
	card, r := openCard(t), seeded()
	tied := func() float64 { return float64(r.IntN(3) - 1) }
	for _, s := range [][4]int{ // terms of F, terms of G, variables, points
		{1, 0, 0, 3}, {3, 2, 1, 0}, {1, 1, 1, 1}, {5, 0, 2, 127}, {64, 63, 15, 128}, {65, 0, 16, 129}, {66, 130, 31, 5},
		{1301, 7, 2, 3}, {701, 0, 17, 131}, {131, 67, 3, 1100}, {9, 0, 100, 7},
		{33, 31, 19, 130}, {97, 1, 66, 33}, {32, 0, 67, 2}, {5, 0, 68, 2},
	} {
		for _, conv := range conventions {
			for _, next := range []func() float64{r.NormFloat64, tied} {
				dim, n := s[2], s[3]
				f, g := randomTerms(s[0], dim, next), randomTerms(s[1], dim, next)
				checkPoly(t, card, conv, f, g, generate(n*dim, next), n, dim, 1)
			}
		}
	}
}

func TestPolyInManyChunks(t *testing.T) {
	card, r := openCard(t), seeded()
	for _, s := range scaled([][3]int{{3, 7, 40001}}, [][3]int{{1001, 2, 3000001}, {5003, 65, 200003}}) {
		terms, dim, n := s[0], s[1], s[2]
		f, g := randomTerms(terms, dim, r.NormFloat64), randomTerms(terms/2, dim, r.NormFloat64)
		checkPoly(t, card, Max, f, g, generate(n*dim, r.NormFloat64), n, dim, scaled(1, 101))
	}
}

// A failure here leaves results right, but means that polynomials do without the tensor cores.
func TestTensorCoresAreUsed(t *testing.T) {
	card := openCard(t)
	if card.Info().Major != 9 {
		t.Skip("only Hopper's tensor cores are used")
	}
	kernel, err := card.termsKernel(t.Context(), 64)
	check(t, err)
	if kernel != tensorTerms {
		t.Error("the tensor cores' results differ from the plain kernel's")
	}
}

// The terms that pad a tile must lose even to very negative ones.
func TestPaddingNeverWins(t *testing.T) {
	f := Terms{[]float64{-1e300, -2e300, -1e300}, []float64{1, 1, 1}}
	card := openCard(t)
	checkPoly(t, card, Max, f, Terms{}, []float64{-1, 0, 1}, 3, 1, 1)
	f.Exponents = make([]float64, 3*leastTensorDim)
	checkPoly(t, card, Max, f, Terms{}, f.Exponents, 3, leastTensorDim, 1)
}

func TestBadPointsSpareTheOthers(t *testing.T) {
	card := openCard(t)
	points := []float64{1, math.NaN(), 2, inf, 3, -inf, 4}
	checkPoly(t, card, Max, Terms{[]float64{0, 1}, []float64{2, 1}}, Terms{}, points, len(points), 1, 2)
	checkNetwork(t, card, randomLayers(seeded(), 1, 3, 2), points, 1, 2)

	const dim = leastTensorDim
	var wide []float64
	for _, x := range points {
		wide = append(wide, slices.Repeat([]float64{x}, dim)...)
	}
	checkPoly(t, card, Max, randomTerms(5, dim, seeded().NormFloat64), Terms{}, wide, len(points), dim, 2)
}

// The bound in the package comment holds against exact arithmetic, on terms that nearly cancel.
func TestRoundingBound(t *testing.T) {
	card, r := openCard(t), seeded()
	const dim, n = 40, 50
	f := randomTerms(1, dim, func() float64 { return math.Ldexp(r.NormFloat64(), r.IntN(40)) })
	points := generate(n*dim, func() float64 { return 1 + r.Float64()*1e-9 })
	f.Coeffs[0] = -fused(0, f.Exponents, points)
	p, err := NewPoly(t.Context(), card, Max, dim, f, Terms{})
	check(t, err)
	values := make([]float64, n)
	check(t, p.Eval(t.Context(), values, nil, nil, points))

	exact := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	for i, value := range values {
		miss, size := new(big.Rat).Sub(exact(f.Coeffs[0]), exact(value)), exact(math.Abs(f.Coeffs[0]))
		for j, a := range f.Exponents {
			term := new(big.Rat).Mul(exact(a), exact(points[i*dim+j]))
			miss.Add(miss, term)
			size.Add(size, term.Abs(term))
		}
		if bound := size.Mul(size, big.NewRat(dim, 1<<53-dim)); miss.Abs(miss).Cmp(bound) > 0 {
			t.Errorf("point %d: the error %s exceeds %s", i, miss.FloatString(20), bound.FloatString(20))
		}
	}
}

// randomLayers mixes ReLUs, linear units and other thresholds, and ends with a linear layer.
func randomLayers(r *rand.Rand, widths ...int) []Layer {
	layers := make([]Layer, len(widths)-1)
	for i := range layers {
		units := widths[i+1]
		layers[i] = Layer{Weights: generate(units*widths[i], r.NormFloat64), Bias: generate(units, r.NormFloat64)}
		if i < len(layers)-1 {
			layers[i].Threshold = generate(units, func() float64 { return []float64{0, -inf, r.NormFloat64()}[r.IntN(3)] })
		}
	}
	return layers
}

func forward(layers []Layer, x []float64) []float64 {
	for _, l := range layers {
		y := make([]float64, len(l.Bias))
		for u := range y {
			if y[u] = fused(l.Bias[u], l.Weights[u*len(x):][:len(x)], x); l.Threshold != nil && y[u] < l.Threshold[u] {
				y[u] = l.Threshold[u]
			}
		}
		x = y
	}
	return x
}

// checkNetwork compares the card with the plain loop at every stride-th point, counting from the last.
func checkNetwork(t *testing.T, card *Card, layers []Layer, points []float64, in, stride int) {
	t.Helper()
	trim(t, card)
	net, err := NewNetwork(t.Context(), card, in, layers)
	check(t, err)
	defer net.Close()
	n, out := len(points)/in, len(layers[len(layers)-1].Bias)
	got := poisoned[float64](n * out)
	check(t, net.Eval(t.Context(), got, points))
	want := slices.Clone(got)
	for i := n - 1; i >= 0; i -= stride {
		copy(want[i*out:], forward(layers, points[i*in:][:in]))
	}
	sameBits(t, fmt.Sprintf("%d inputs, %d layers, %d points", in, len(layers), n), got, want)
}

func TestNetwork(t *testing.T) {
	card, r := openCard(t), seeded()
	for _, widths := range [][]int{{1, 1}, {3, 70}, {2, 15, 16, 1}, {33, 64, 65, 3}, {5, 131, 2, 67, 10}} {
		for _, n := range []int{0, 1, 128, 131} {
			checkNetwork(t, card, randomLayers(r, widths...), generate(n*widths[0], r.NormFloat64), widths[0], 1)
		}
	}
	relu := []Layer{{[]float64{1, -1}, []float64{0, negativeZero}, []float64{0, 0}}}
	checkNetwork(t, card, relu, []float64{-1, 0, 1}, 1, 1)
}

func TestNetworkInManyChunks(t *testing.T) {
	r := seeded()
	widths, n := scaled([]int{20, 3, 11}, []int{784, 257, 130, 10}), scaled(10001, 60001)
	checkNetwork(t, openCard(t), randomLayers(r, widths...), generate(n*widths[0], r.NormFloat64), widths[0], scaled(1, 101))
}
