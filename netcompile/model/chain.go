package model

import (
	"slices"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// asNetwork undoes [netcompile.Network.Circuit]. It returns nil unless c is a plain chain of layers.
func asNetwork(c *poly.Circuit) *netcompile.Network {
	inputs := poly.Node(len(c.Vars()))
	if !isChain(c) {
		return nil
	}
	n := &netcompile.Network{Inputs: int(inputs)}
	previous, first := poly.Node(0), inputs // the first nodes of the layer before and of this one
	for _, values := range c.Layers() {
		layer := netcompile.Layer{Rows: make([]poly.Affine, len(values)), Thresholds: linear(len(values))}
		for i, u := range c.Units()[first-inputs:][:len(values)] {
			layer.Rows[i] = renumbered(u.Args[0], previous)
			if len(u.Args) == 2 {
				layer.Thresholds[i] = u.Args[1].Bias
			}
		}
		n.Layers = append(n.Layers, layer)
		previous, first = first, first+poly.Node(len(values))
	}
	return n
}

// isChain reports whether c's units are exactly its layers, each of the form max(Ax + b, t) in the one before.
func isChain(c *poly.Circuit) bool {
	inputs := poly.Node(len(c.Vars()))
	previous, next := poly.Node(0), inputs
	for _, values := range c.Layers() {
		first := next
		for _, value := range values {
			if node, ok := value.Node(); !ok || node != next || !isNeuron(c.Units()[next-inputs], previous, first) {
				return false
			}
			next++
		}
		if next == first {
			return false
		}
		previous = first
	}
	for i, out := range c.Outputs() {
		if node, ok := out.Value.Node(); !ok || node != previous+poly.Node(i) {
			return false
		}
	}
	return next > inputs && int(next-inputs) == len(c.Units()) && int(next-previous) == len(c.Outputs())
}

// isNeuron reports whether u is max(a·x + b, t) of the nodes from low up to high.
func isNeuron(u poly.Unit, low, high poly.Node) bool {
	if len(u.Args) > 2 || len(u.Args) == 2 && (u.Op != poly.Max || !u.Args[1].IsConstant()) {
		return false
	}
	weights := u.Args[0].Weights
	return len(weights) == 0 || weights[0].Node >= low && weights[len(weights)-1].Node < high
}

// renumbered returns a with its nodes counted from first.
func renumbered(a poly.Affine, first poly.Node) poly.Affine {
	if first != 0 {
		a.Weights = slices.Clone(a.Weights)
		for i := range a.Weights {
			a.Weights[i].Node -= first
		}
	}
	return a
}

// sparseForm returns bias + Σ weights[j]·node j.
func sparseForm(weights []rat.Rat, bias rat.Rat) poly.Affine {
	form := poly.Affine{Weights: make([]poly.Weight, 0, len(weights)), Bias: bias}
	for j, w := range weights {
		if !w.IsZero() {
			form.Weights = append(form.Weights, poly.Weight{Node: poly.Node(j), Value: w})
		}
	}
	return form
}
