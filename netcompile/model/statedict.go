package model

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/netcompile/model/internal/statedict"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// stateDictReader returns the reader of perceptrons whose tensors parse finds.
func stateDictReader(parse func([]byte) (statedict.Dict, error)) reader {
	return func(data []byte, _ string, opts Options) (*Model, error) {
		dict, err := parse(data)
		if err != nil {
			return nil, err
		}
		layers, notes, err := dict.Layers(opts.Order)
		if err != nil {
			return nil, err
		}
		activate, err := activationNamed(opts.Activation)
		if err != nil {
			return nil, err
		}
		c, err := perceptron(layers, activate)
		if err != nil {
			return nil, err
		}
		if len(layers) > 1 {
			notes = append(notes, fmt.Sprintf("read as the layers %s, with %s after each but the last", statedict.Names(layers), opts.Activation))
		}
		return &Model{Circuit: c, Network: asNetwork(c), Notes: notes}, nil
	}
}

// An activation adds the units of one neuron, whose sum is z, and returns its value.
type activation func(b *poly.Builder, z poly.Affine) poly.Affine

func identity(b *poly.Builder, z poly.Affine) poly.Affine { return b.Max(z) }

func activationNamed(name string) (activation, error) {
	const choices = "relu, leaky_relu (or leaky_relu:SLOPE), relu6, hardtanh, abs or linear"
	kind, slope, hasSlope := strings.Cut(strings.NewReplacer("_", "", "y-r", "yr").Replace(strings.ToLower(name)), ":")
	switch {
	case name == "":
		return nil, fmt.Errorf("a state dict does not record its activation; give it with --activation, as %s", choices)
	case kind == "leakyrelu":
		alpha, err := rat.Parse(cmp.Or(slope, "0.01"))
		if err != nil || alpha.IsInf() {
			return nil, fmt.Errorf("the slope %.40q is not a finite number; write it as in leaky_relu:0.2", slope)
		}
		return leaky(alpha), nil
	case hasSlope:
	case kind == "relu":
		return func(b *poly.Builder, z poly.Affine) poly.Affine { return b.Max(z, poly.Affine{}) }, nil
	case kind == "relu6":
		return clamped(0, 6), nil
	case kind == "hardtanh":
		return clamped(-1, 1), nil
	case kind == "abs":
		return leaky(rat.Int(-1)), nil
	case kind == "linear" || kind == "identity":
		return identity, nil
	}
	return nil, fmt.Errorf("unknown activation %.40q; the piecewise-linear ones are %s", name, choices)
}

func leaky(slope rat.Rat) activation {
	return func(b *poly.Builder, z poly.Affine) poly.Affine {
		z = identity(b, z)
		switch slope.Cmp(rat.Int(1)) {
		case -1:
			return b.Max(z, b.Scale(z, slope))
		case +1:
			return b.Min(z, b.Scale(z, slope))
		}
		return z
	}
}

func clamped(low, high int64) activation {
	return func(b *poly.Builder, z poly.Affine) poly.Affine {
		return b.Min(b.Max(z, poly.Constant(rat.Int(low))), poly.Constant(rat.Int(high)))
	}
}

func perceptron(layers []statedict.Layer, activate activation) (*poly.Circuit, error) {
	inputs := len(layers[0].Weights[0])
	if err := numeric.CheckInputs(inputs); err != nil {
		return nil, err
	}
	b := poly.NewBuilder(poly.Max, poly.IndexedVars("x", inputs))
	values := b.Inputs()
	for l, layer := range layers {
		if l == len(layers)-1 {
			activate = identity
		}
		next := make([]poly.Affine, len(layer.Weights))
		for i, row := range layer.Weights {
			next[i] = activate(b, b.Combine(row, values, layer.Biases[i]))
		}
		values = next
		b.Layer(values)
	}
	for _, value := range values {
		b.Output("", value)
	}
	return b.Circuit()
}
