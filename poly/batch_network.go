package poly

import (
	"fmt"
	"math"
	"slices"

	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/rat"
)

// newNetwork rounds c to float64. The error wraps maxplus.ErrEntry if a number in it is too large for that.
func newNetwork(c *Circuit, device maxplus.Device) (*maxplus.Network, error) {
	d := len(c.vars)
	places := make([]int, d, d+len(c.units)) // of c's nodes in the network
	for i := range places {
		places[i] = i
	}
	round := func(a Affine) maxplus.Form {
		f := maxplus.Form{Nodes: make([]int, len(a.Weights)), Weights: make([]float64, len(a.Weights)), Bias: nearest(a.Bias)}
		for i, w := range a.Weights {
			f.Nodes[i], f.Weights[i] = places[w.Node], nearest(w.Value)
		}
		return f
	}

	var units []maxplus.Unit
	for _, u := range c.units {
		rounded := maxplus.Unit{Op: u.Op.inFloats()}
		if slope, ok := leakySlope(u); ok {
			shared := []int{d + len(units)}
			units = append(units, maxplus.Unit{Args: []maxplus.Form{round(u.Args[0])}})
			rounded.Args = []maxplus.Form{{Nodes: shared, Weights: []float64{1}}, {Nodes: shared, Weights: []float64{nearest(slope)}}}
		} else {
			for _, arg := range u.Args {
				rounded.Args = append(rounded.Args, round(arg))
			}
		}
		places, units = append(places, d+len(units)), append(units, rounded)
	}
	outputs := make([]maxplus.Form, len(c.outputs))
	for i, out := range c.outputs {
		if outputs[i] = round(out.Value); math.IsInf(outputs[i].Bias, 0) && !out.Value.Bias.IsInf() {
			return nil, fmt.Errorf("output %d: %w", i, maxplus.ErrEntry)
		}
	}
	return maxplus.NewNetwork(d, units, outputs, device)
}

// leakySlope reports whether u's arguments are z and slope·z for a long form z, which then need be computed only once.
func leakySlope(u Unit) (slope rat.Rat, ok bool) {
	if len(u.Args) != 2 || len(u.Args[0].Weights) < 3 || len(u.Args[1].Weights) != len(u.Args[0].Weights) {
		return slope, false
	}
	z, scaled := u.Args[0], u.Args[1]
	slope = scaled.Weights[0].Value.Quo(z.Weights[0].Value)
	return slope, math.Abs(nearest(slope)) < 0x1p64 && scaled.Bias.Equal(z.Bias.Mul(slope)) &&
		slices.EqualFunc(z.Weights, scaled.Weights, func(a, b Weight) bool {
			return a.Node == b.Node && b.Value.Equal(a.Value.Mul(slope))
		})
}
