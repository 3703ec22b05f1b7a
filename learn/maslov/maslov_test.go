package maslov_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/tropic/tropic/learn/maslov"
	"github.com/tropic/tropic/netcompile/model"
)

func TestSemiringLaws(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := maslov.Semiring(rapid.SampledFrom([]float64{0, 1e-3, 0.3, 1, 5}).Draw(t, "ħ"))
		x := rapid.SliceOfN(rapid.Float64Range(-1e3, 1e3), 3, 3).Draw(t, "x")
		sum, zero := h.Add(x...), math.Inf(-1)
		got := []float64{h.Add(x[0], h.Add(x[1], x[2])), h.Mul(x[0], h.Add(x[1], x[2])), h.Add(x[0], zero)}
		want := []float64{sum, h.Add(h.Mul(x[0], x[1]), h.Mul(x[0], x[2])), x[0]}
		if !floats.EqualApprox(got, want, 1e-9) || h.Add(zero, zero) != zero {
			t.Errorf("associativity, distributivity and zero give %v, want %v", got, want)
		}
		if top := slices.Max(x); sum < top || sum > top+float64(h)*math.Log(3)+1e-9 {
			t.Errorf("the sum %v is too far from the maximum %v", sum, top)
		}
	})
}

func network(text string) *maslov.Network {
	m, err := model.ReadJSON(strings.NewReader(text))
	if err != nil {
		panic(err)
	}
	n, err := maslov.NewNetwork(m.Network)
	if err != nil {
		panic(err)
	}
	return n
}

func TestNetworkRaisesEveryNumberToAPower(t *testing.T) {
	n := network(`{"layers": [{"weights": [[1.5, -0.5], [-2, 0.25]], "bias": [0.2, -0.1], "activation": "relu"},
		{"weights": [[0.7, -1.2], [-0.3, 0]], "bias": [-0.4, 0], "activation": "linear"}]}`)
	rapid.Check(t, func(t *rapid.T) {
		hbar := rapid.SampledFrom([]float64{1, 0.7, 0.25}).Draw(t, "ħ")
		x, y := float64(rapid.IntRange(-20, 20).Draw(t, "x"))/10, float64(rapid.IntRange(-20, 20).Draw(t, "y"))/10
		p := func(v float64) float64 { return math.Copysign(math.Pow(math.Abs(v), 1/hbar), v) }
		a, b := max(p(1.5*x)+p(-0.5*y)+p(0.2), 0), max(p(-2*x)+p(0.25*y)+p(-0.1), 0)
		want := []float64{p(0.7)*a + p(-1.2)*b + p(-0.4), p(-0.3) * a}
		outputs, err := n.Eval(maslov.Semiring(hbar), []float64{x, y})
		if err != nil {
			t.Fatal(err)
		}
		for i, output := range outputs {
			if got := math.Exp(output.Plus/hbar) - math.Exp(output.Minus/hbar); math.Abs(got-want[i]) > 1e-9 {
				t.Errorf("output %d is %v, want %v", i, got, want[i])
			}
		}
		if got := maslov.Semiring(hbar).Greatest(outputs); want[got] < want[1-got]-1e-9 {
			t.Errorf("output %d of %v won", got, want)
		}
	})
}

// At (1, 1, 1), x₁ + x₂ − 1.5·x₃ becomes 2 − 1.5^(1/ħ), which changes sign on the way to ħ = 0.
func ExampleNetwork() {
	n := network(`{"layers": [{"weights": [[1, 1, -1.5]], "activation": "linear"}]}`)
	for _, h := range []maslov.Semiring{1, 0.6, 0.5, 0} {
		outputs, _ := n.Eval(h, []float64{1, 1, 1})
		fmt.Println(h, outputs[0].Plus > outputs[0].Minus)
	}
	// Output:
	// 1 true
	// 0.6 true
	// 0.5 false
	// 0 false
}
