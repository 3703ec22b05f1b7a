// Package netcompile turns ReLU networks into tropical rational maps F ⊘ G, and rational maps into networks.
//
// A layer is x ↦ max(Ax + b, t). With A = A₊ − A₋ split by sign, and starting from F = x and G = 0, it sets
//
//	H' = A₊F + A₋G + b
//	G' = A₊G + A₋F
//	F' = max(H', G' + t)
//
// so that the layer's output is F' − G', a difference of two tropical polynomials.
package netcompile

import (
	"errors"
	"fmt"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A Layer is the map x ↦ max(Ax + b, t), with one row and one threshold for each unit.
type Layer struct {
	Rows       []poly.Affine // the rows of A, with b as their biases; node j is value j of the layer before
	Thresholds []rat.Rat     // 0 for a ReLU, and −∞ for a linear unit
}

// A Network is a chain of layers. The last one gives the outputs.
type Network struct {
	Inputs int
	Layers []Layer
}

// Circuit returns n as a circuit in x1 … xd, with one unit for each of n's.
func (n *Network) Circuit() (*poly.Circuit, error) {
	if err := n.check(); err != nil {
		return nil, err
	}
	b := poly.NewBuilder(poly.Max, poly.IndexedVars("x", n.Inputs))
	values := b.Inputs()
	for l, layer := range n.Layers {
		next := make([]poly.Affine, len(layer.Rows))
		for i, row := range layer.Rows {
			next[i] = b.Max(b.Substitute(row, values), poly.Constant(layer.Thresholds[i]))
			if err := b.Err(); err != nil {
				return nil, fmt.Errorf("layer %d, unit %d: %w", l+1, i+1, err)
			}
		}
		values = next
		b.Layer(values)
	}
	for _, value := range values {
		b.Output("", value)
	}
	return b.Circuit()
}

func (n *Network) check() error {
	if n == nil || n.Inputs < 0 || len(n.Layers) == 0 {
		return errors.New("a network needs a count of inputs and at least one layer")
	}
	for l, layer := range n.Layers {
		if len(layer.Rows) != len(layer.Thresholds) {
			return fmt.Errorf("layer %d has %d rows but %d thresholds", l+1, len(layer.Rows), len(layer.Thresholds))
		}
	}
	return nil
}
