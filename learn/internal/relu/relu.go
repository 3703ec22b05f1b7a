// Package relu trains ReLU networks, whose weights may be real, ternary, or of low displacement rank in the first layer.
package relu

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/learn/ldr"
	"github.com/tropic/tropic/netcompile/model"
)

// Train returns a network with the given hidden widths, as a function of the columns before scaling.
// With ternary set, every weight is −1, 0 or 1, and all columns must have the same scale.
func Train(ctx context.Context, task *fit.Task, descent fit.Descent, hidden []int, ternary bool, scaling model.Scaling) ([]model.DenseLayer, error) {
	layers := newDense(task, slices.Concat([]int{len(scaling.Scale)}, hidden, []int{task.Classes}), ternary)
	layers[0].first = true
	network := chain(nil, layers)
	if ternary {
		network = append(network, newTemperature())
	}
	if err := descent.Run(ctx, task, network, nil); err != nil {
		return nil, err
	}
	saved := save(layers)
	if ternary {
		// A ReLU commutes with positive factors, so the gains can leave the weights. The scores change by one factor.
		gain := scaling.Scale[0]
		for l, layer := range layers {
			gain *= layer.gain
			for i, row := range saved[l].Weights {
				for j := range row {
					row[j] = math.RoundToEven(layer.weights.Value[i*len(row)+j]) + 0
				}
				bias := layer.bias.Value[i] / gain
				if l == 0 {
					bias -= floats.Dot(row, scaling.Offset)
				}
				saved[l].Bias[i] = fit.Round(bias, 1e3/gain)
			}
		}
		return saved, nil
	}
	for i, row := range saved[0].Weights {
		for j, scale := range scaling.Scale {
			if row[j] *= scale; scale > 0 {
				row[j] = fit.Round(row[j], scale)
			}
		}
		saved[0].Bias[i] = fit.Round(saved[0].Bias[i]-floats.Dot(row, scaling.Offset), 1)
	}
	return saved, nil
}

// TrainStructured returns a network whose first layer has the given displacement rank. Rank 0 stands for a circulant.
func TrainStructured(ctx context.Context, task *fit.Task, descent fit.Descent, hidden []int, rank int) (*model.StructuredNet, error) {
	inputs := task.X.RawMatrix().Cols
	n := ldr.Order(max(inputs, hidden[0]))
	deviation := math.Sqrt(2 / float64(inputs)) // of each entry of W
	if rank > 0 {
		deviation = math.Sqrt(2 * deviation / math.Sqrt(float64(rank*n)))
	}
	first, err := newStructured(task.Normal(max(rank, 1)*n, deviation), task.Normal(rank*n, deviation), make([]float64, hidden[0]), n)
	if err != nil {
		return nil, err
	}
	rest := newDense(task, append(slices.Clip(hidden), task.Classes), false)
	if err := descent.Run(ctx, task, chain(first, rest), nil); err != nil {
		return nil, err
	}
	net := &model.StructuredNet{G: fit.RoundedRows(first.g.Value, n), Bias: fit.RoundedRows(first.bias.Value, hidden[0])[0], Layers: save(rest)}
	if rank > 0 {
		net.H = fit.RoundedRows(first.h.Value, n)
	}
	return net, nil
}

// StructuredScores returns the outputs of net at the scaled rows x, with Fourier transforms for its first layer.
func StructuredScores(net *model.StructuredNet, x *mat.Dense) (*mat.Dense, error) {
	first, err := newStructured(slices.Concat(net.G...), slices.Concat(net.H...), net.Bias, len(net.G[0]))
	if err != nil {
		return nil, err
	}
	rest := make([]*dense, len(net.Layers))
	for l, layer := range net.Layers {
		rest[l] = &dense{weights: fit.Param{Value: slices.Concat(layer.Weights...)}, bias: fit.Param{Value: layer.Bias}}
	}
	return fit.Forward(chain(first, rest), x), nil
}

func newDense(task *fit.Task, widths []int, ternary bool) []*dense {
	layers := make([]*dense, len(widths)-1)
	for l := range layers {
		inputs, units := widths[l], widths[l+1]
		layer := &dense{weights: fit.NewParam(task.Normal(units*inputs, math.Sqrt(2/float64(inputs)))), bias: fit.NewParam(make([]float64, units))}
		if ternary {
			layer.gain, layer.weights.Limit = 2/math.Sqrt(float64(inputs)), 1 // half the weights start at 0, so the variance is the same
			for i := range layer.weights.Value {
				layer.weights.Value[i] = 2*task.Rand.Float64() - 1
			}
		}
		layers[l] = layer
	}
	return layers
}

// chain puts a rectifier between each two layers. The first may be nil.
func chain(first fit.Layer, rest []*dense) (layers []fit.Layer) {
	if first != nil {
		layers = append(layers, first)
	}
	for _, layer := range rest {
		if len(layers) > 0 {
			layers = append(layers, new(rectifier))
		}
		layers = append(layers, layer)
	}
	return layers
}

func save(layers []*dense) []model.DenseLayer {
	saved := make([]model.DenseLayer, len(layers))
	for l, layer := range layers {
		weights, bias := layer.weights.Value, layer.bias.Value
		saved[l] = model.DenseLayer{Weights: fit.RoundedRows(weights, len(weights)/len(bias)), Bias: fit.RoundedRows(bias, len(bias))[0], Activation: "relu"}
	}
	saved[len(saved)-1].Activation = "linear"
	return saved
}
