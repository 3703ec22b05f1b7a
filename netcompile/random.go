package netcompile

import (
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// These limits keep a random network within what a model file may hold.
const (
	maxRandomWeights = 1 << 22
	maxRandomUnits   = 1 << 17 // inputs included
)

// Random returns a dense network with the given widths, from its inputs to its outputs. Its hidden layers are
// ReLU and its last is linear. Real weights shrink with the square root of a layer's inputs, as in He's
// initialisation, so that deep networks neither blow up nor die out.
func Random(r *rand.Rand, widths []int, weights poly.Distribution) (*Network, error) {
	if r == nil {
		return nil, errors.New("a random network needs a source of random numbers")
	}
	if len(widths) < 2 || slices.Min(widths) < 1 {
		return nil, errors.New("a random network needs positive widths for its inputs, any hidden layers and its outputs")
	}
	allUnits, allWeights, previous := 0, 0, 0
	for _, units := range widths {
		units = min(units, maxRandomUnits+1)
		allUnits, allWeights, previous = allUnits+units, allWeights+units*previous, units
		if allUnits > maxRandomUnits || allWeights > maxRandomWeights {
			return nil, fmt.Errorf("%w: the limit on a random network is %d weights and %d units", poly.ErrTooLarge, maxRandomWeights, maxRandomUnits)
		}
	}
	n := &Network{Inputs: widths[0]}
	for l, units := range widths[1:] {
		scale := rat.Int(1)
		if weights == poly.Reals { // the power of two nearest √(6/inputs), which keeps each weight a float32
			scale = rat.New(4, 1<<(bits.Len(uint(8*widths[l]/3))/2))
		}
		layer := Layer{Rows: make([]poly.Affine, units), Thresholds: make([]rat.Rat, units)}
		for i := range layer.Rows {
			row := &layer.Rows[i]
			for j := range poly.Node(widths[l]) {
				if w := weights.Draw(r); !w.IsZero() {
					row.Weights = append(row.Weights, poly.Weight{Node: j, Value: w.Mul(scale)})
				}
			}
			row.Bias = weights.Draw(r)
			if l == len(widths)-2 {
				layer.Thresholds[i] = rat.Inf(-1)
			}
		}
		n.Layers = append(n.Layers, layer)
	}
	return n, nil
}
