package maslov

import (
	"errors"
	"fmt"
	"math"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/rat"
)

// A Network is a ReLU network with its weights as logarithms, so that it can run in any [Semiring].
// Running it at ħ is the same as raising the size of every weight, bias and input to the power 1/ħ.
// At ħ = 1 it is the original; the limit at 0 is a different function. It is safe for concurrent use.
type Network struct {
	inputs int
	layers [][]unit
}

type unit struct {
	weights []weight // the bias is the weight of a last input, which is 1
	relu    bool
}

type weight struct {
	node int
	logNumber
}

type logNumber struct {
	size     float64
	negative bool
}

func logOf(x float64) logNumber { return logNumber{math.Log(math.Abs(x)), x < 0} }

// NewNetwork prepares n, each of whose units must be a ReLU or linear.
func NewNetwork(n *netcompile.Network) (*Network, error) {
	if _, err := n.Circuit(); err != nil {
		return nil, err
	}
	result, width := &Network{inputs: n.Inputs}, n.Inputs
	for l, layer := range n.Layers {
		units := make([]unit, len(layer.Rows))
		for i, row := range layer.Rows {
			units[i].relu = layer.Thresholds[i].IsZero()
			if !units[i].relu && !layer.Thresholds[i].Equal(rat.Inf(-1)) {
				return nil, fmt.Errorf("layer %d, unit %d has the threshold %v, but only ReLUs and linear units follow the family", l+1, i+1, layer.Thresholds[i])
			}
			add := func(node int, value rat.Rat) {
				x, _ := value.Float64()
				units[i].weights = append(units[i].weights, weight{node, logOf(x)})
			}
			for _, w := range row.Weights {
				add(int(w.Node), w.Value)
			}
			add(width, row.Bias)
		}
		result.layers, width = append(result.layers, units), len(units)
	}
	return result, nil
}

// Eval returns the outputs at x in a semiring, each as the sums of its positive and its negative terms.
func (n *Network) Eval(h Semiring, x []float64) ([]Signed, error) {
	if !(h >= 0) || math.IsInf(float64(h), 1) {
		return nil, errors.New("ħ must be finite, and not negative")
	}
	if len(x) != n.inputs {
		return nil, fmt.Errorf("the network has %d inputs, not %d", n.inputs, len(x))
	}
	values := make([]logNumber, len(x)+1)
	for j, v := range x {
		values[j] = logOf(v)
	}
	var sums []Signed
	var plus, minus []float64
	for _, units := range n.layers {
		next := make([]logNumber, len(units)+1)
		sums = make([]Signed, len(units))
		for i, u := range units {
			plus, minus = plus[:0], minus[:0]
			for _, w := range u.weights {
				if v := values[w.node]; v.negative == w.negative {
					plus = append(plus, h.Mul(w.size, v.size))
				} else {
					minus = append(minus, h.Mul(w.size, v.size))
				}
			}
			if sums[i] = (Signed{h.Add(plus...), h.Add(minus...)}); u.relu && sums[i].Plus <= sums[i].Minus {
				sums[i] = Signed{math.Inf(-1), math.Inf(-1)}
			}
			reduced := h.Reduce(sums[i])
			next[i] = logNumber{max(reduced.Plus, reduced.Minus), reduced.Minus > reduced.Plus}
		}
		values = next
	}
	return sums, nil
}

// Greatest returns the first output with the greatest value Plus − Minus. At ħ = 1 it is the original network's choice.
func (h Semiring) Greatest(outputs []Signed) (best int) {
	for i, output := range outputs {
		if x, top := h.Reduce(output), h.Reduce(outputs[best]); x.Plus > top.Plus || x.Plus == top.Plus && x.Minus < top.Minus {
			best = i
		}
	}
	return best
}

// GreatestRatio returns the first output with the greatest tropical quotient of Plus by Minus.
func GreatestRatio(outputs []Signed) (best int) {
	ratio := func(x Signed) float64 {
		if x.Plus == x.Minus { // both may be −∞
			return 0
		}
		return x.Plus - x.Minus
	}
	for i, output := range outputs {
		if ratio(output) > ratio(outputs[best]) {
			best = i
		}
	}
	return best
}
