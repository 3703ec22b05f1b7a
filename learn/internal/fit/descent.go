package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Param is some trainable numbers, with room for the loss's gradient.
type Param struct {
	Value, Grad []float64
	Limit       float64 // on their magnitude, unless it is 0
}

// NewParam returns a parameter that starts at the given values.
func NewParam(values []float64) Param {
	return Param{Value: values, Grad: make([]float64, len(values))}
}

// A Layer is a differentiable function of a batch, which has a row for each sample. It owns the matrices it returns.
type Layer interface {
	Params() []Param
	Forward(x *mat.Dense) *mat.Dense
	// Backward takes the gradient at the last output, which it may change, and sets those of the parameters.
	// It returns the gradient at the input; a layer that can only come first returns nil.
	Backward(delta *mat.Dense) *mat.Dense
}

// Forward returns the output of a chain of layers.
func Forward(layers []Layer, x *mat.Dense) *mat.Dense {
	for _, layer := range layers {
		x = layer.Forward(x)
	}
	return x
}

// Loss returns the mean softmax cross-entropy of the layers' output, and sets the gradients of their parameters.
func Loss(layers []Layer, x *mat.Dense, labels []int) (loss float64) {
	delta, share := Forward(layers, x), 1/float64(len(labels))
	for i, label := range labels {
		row := delta.RawRowView(i)
		total := floats.LogSumExp(row)
		loss += share * (total - row[label])
		for c, score := range row {
			row[c] = share * Exp(score-total)
		}
		row[label] -= share
	}
	for _, layer := range slices.Backward(layers) {
		delta = layer.Backward(delta)
	}
	return loss
}

// Exp is math.Exp, held far enough above 0 that a product of two results is not subnormal, which would be slow.
func Exp(x float64) float64 { return math.Exp(max(x, -150)) }

// A Descent minimises [Loss] by Adam, on shuffled batches, at a rate that falls along a cosine.
type Descent struct {
	Rate  float64
	Noise float64 // the deviation of the noise added to each input, as a share of the usual gap between classes
}

const batchSize = 32

// Run trains the layers. Before each step it tells prepare, if not nil, what fraction of the epochs has passed.
func (d Descent) Run(ctx context.Context, task *Task, layers []Layer, prepare func(passed float64)) error {
	var (
		optimiser adam
		x         mat.Dense
		labels    [batchSize]int
	)
	for _, layer := range layers {
		optimiser.add(layer.Params())
	}
	noise := d.Noise * task.classGap()
	return task.Batches(ctx, batchSize, func(epoch int, rows []int) error {
		Resize(&x, len(rows), task.X.RawMatrix().Cols)
		for i, row := range rows {
			labels[i] = task.Labels[row]
			noisy := x.RawRowView(i)
			for j, value := range task.X.RawRowView(row) {
				noisy[j] = value + noise*task.Rand.NormFloat64()
			}
		}
		passed := float64(epoch) / float64(task.Epochs)
		if prepare != nil {
			prepare(passed)
		}
		if loss := Loss(layers, &x, labels[:len(rows)]); !(loss < math.Inf(1)) {
			return errors.New("training diverged; lower the learning rate")
		}
		optimiser.step(d.Rate * (1 + math.Cos(math.Pi*passed)) / 2)
		return nil
	})
}

type adam struct {
	params  []Param
	moments [][][2]float64 // the running means of each gradient and of its square
	steps   float64
}

func (a *adam) add(params []Param) {
	for _, p := range params {
		a.params, a.moments = append(a.params, p), append(a.moments, make([][2]float64, len(p.Value)))
	}
}

func (a *adam) step(rate float64) {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	const floor = 1e-100 // keeps the moments of an idle weight from decaying into subnormals
	a.steps++
	warmup := math.Sqrt(1 - math.Pow(beta2, a.steps))
	rate *= warmup / (1 - math.Pow(beta1, a.steps))
	for k, p := range a.params {
		moments, values := a.moments[k][:len(p.Grad)], p.Value[:len(p.Grad)]
		for i, g := range p.Grad {
			g += floor
			mean, square := beta1*moments[i][0]+(1-beta1)*g, beta2*moments[i][1]+(1-beta2)*g*g
			moments[i] = [2]float64{mean, square}
			values[i] -= rate * mean / (math.Sqrt(square) + epsilon*warmup)
		}
		if p.Limit > 0 {
			for i, v := range values {
				values[i] = min(max(v, -p.Limit), p.Limit)
			}
		}
	}
}
