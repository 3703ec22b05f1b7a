package gpu

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
)

// A Layer is the map x ↦ max(Ax + b, t). A and b must be finite.
type Layer struct {
	Weights   []float64 // A: one row for each unit, one column for each input
	Bias      []float64 // b: one for each unit
	Threshold []float64 // t: 0 for a ReLU and −∞ for a linear unit; nil if all are linear
}

// A Network is a sequence of dense layers in a card's memory.
type Network struct {
	mem    *resident
	layers []residentLayer
	widest int // the most inputs of any layer
}

type residentLayer struct {
	affine
	thresholds address // from the start of the resident
}

// NewNetwork copies a network with the given number of inputs to the card.
func NewNetwork(ctx context.Context, card *Card, inputs int, layers []Layer) (*Network, error) {
	if len(layers) == 0 {
		return nil, errors.New("the network has no layers")
	}
	net := &Network{layers: make([]residentLayer, len(layers))}
	var image []float64
	for i, layer := range layers {
		if err := layer.check(fmt.Sprint("layer ", i+1), inputs); err != nil {
			return nil, err
		}
		units := len(layer.Bias)
		image, net.layers[i].affine = appendAffine(image, layer.Bias, layer.Weights, inputs, 1)
		net.layers[i].thresholds = address(len(image) * float64Size)
		thresholds := slices.Repeat([]float64{math.Inf(-1)}, pitch(units))
		copy(thresholds, layer.Threshold)
		image = append(image, thresholds...)
		net.widest, inputs = max(net.widest, inputs), units
	}
	var err error
	if net.mem, err = card.upload(ctx, bytesOf(image)); err != nil {
		return nil, err
	}
	return closeWith(net, net.mem), nil
}

func (l Layer) check(name string, inputs int) error {
	switch {
	case len(l.Bias) == 0:
		return fmt.Errorf("%s has no units", name)
	case l.Threshold != nil && len(l.Threshold) != len(l.Bias):
		return fmt.Errorf("%s has %d thresholds for %d units", name, len(l.Threshold), len(l.Bias))
	case slices.ContainsFunc(l.Threshold, math.IsNaN):
		return fmt.Errorf("%s has a threshold that is NaN", name)
	}
	return checkAffine(name, l.Bias, l.Weights, inputs)
}

// Close frees the network, once the calls that are using it have returned. Closing again does nothing.
func (net *Network) Close() error { return net.mem.close() }

// Eval sets each row of outputs to the network's value at that row of points. A unit's output is t if
// Ax + b < t, and otherwise Ax + b, rounded as the package comment says.
func (net *Network) Eval(ctx context.Context, outputs, points []float64) error {
	defer runtime.KeepAlive(net)
	last := len(net.layers) - 1
	in, out := net.layers[0].inputs, net.layers[last].count
	rows := len(outputs) / out
	if err := errors.Join(
		checkShape("the matrix of outputs", len(outputs), rows, out),
		checkShape("the matrix of points", len(points), rows, in),
	); err != nil {
		return err
	}
	card, base := net.mem.card, net.mem.addr
	work := batch{rows: rows, moved: (in + out) * float64Size, scratch: 2 * (1 + net.widest) * float64Size}
	return card.using(func() error {
		return card.stream(ctx, work, func(l *lane, lo, hi int) {
			n, result := hi-lo, rowsOf(outputs, out, lo, hi)
			x, y := l.scratch(pointsSize(n, net.widest)), l.scratch(pointsSize(n, net.widest))
			packPoints(l, x, rowsOf(points, in, lo, hi), n, in)
			for i, layer := range net.layers {
				kernel := "hidden_layer"
				if i == last {
					kernel, y = "output_layer", l.scratch(len(result))
				}
				l.launch(kernel, tiles(tileRows, layer.count, n),
					[]address{y, base + layer.offset, base + layer.thresholds, x}, layer.count, n, 1+layer.inputs)
				x, y = y, x
			}
			l.receive(result, x)
		})
	}, net.mem)
}
