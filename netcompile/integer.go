package netcompile

import (
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// clearDenominators returns a positive multiple of c with integer weights, and the multiple. Each layer's weights
// are multiplied by their least common denominator, and its biases and thresholds by the product of those so far.
func clearDenominators(c *poly.Circuit) (*poly.Circuit, rat.Rat, error) {
	inputs := len(c.Vars())
	depths := make([]int, inputs, inputs+len(c.Units()))
	depthOf := func(forms ...poly.Affine) (depth int) {
		for _, a := range forms {
			for _, w := range a.Weights {
				depth = max(depth, depths[w.Node])
			}
		}
		return depth
	}
	var levels [][]poly.Affine // the forms that read nothing deeper than each depth
	for _, u := range c.Units() {
		below := depthOf(u.Args...)
		if depths = append(depths, below+1); below == len(levels) {
			levels = append(levels, nil)
		}
		levels[below] = append(levels[below], u.Args...)
	}
	levels = append(levels, nil)
	for _, out := range c.Outputs() {
		levels[len(levels)-1] = append(levels[len(levels)-1], out.Value)
	}
	scales := []rat.Rat{rat.Int(1)}
	for below, forms := range levels {
		unit := rat.Int(1) // of which all the weights are integer multiples
		for _, a := range forms {
			for _, w := range a.Weights {
				unit = rat.GCD(unit, w.Value.Mul(scales[below].Quo(scales[depths[w.Node]])))
			}
		}
		scales = append(scales, scales[below].Quo(unit))
	}

	b := poly.NewBuilder(c.Convention(), c.Vars())
	nodes := slices.Clone(b.Inputs())
	scaled := func(forms []poly.Affine, depth int) []poly.Affine {
		result := make([]poly.Affine, len(forms))
		for i, a := range forms {
			result[i] = b.Scale(b.Substitute(a, nodes), scales[depth])
		}
		return result
	}
	for i, u := range c.Units() {
		depth := depths[inputs+i]
		u.Args = scaled(u.Args, depth)
		nodes = append(nodes, b.Scale(b.Unit(u), scales[depth].Inv()))
	}
	for l, layer := range c.Layers() {
		if l < len(c.Layers())-1 {
			b.Layer(scaled(layer, depthOf(layer...)))
		} else {
			b.Layer(scaled(layer, len(levels)))
		}
	}
	for i, value := range scaled(levels[len(levels)-1], len(levels)) {
		b.Output(c.Outputs()[i].Name, value)
	}
	integral, err := b.Circuit()
	return integral, scales[len(levels)], err
}
