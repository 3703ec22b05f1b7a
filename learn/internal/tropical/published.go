package tropical

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/netcompile/model"
)

// A Reading interprets equation 14 of Ceyhan and Lucchetti, W ← max(W, −ε·δ), whose δ is a vector and not a matrix.
// It gives the candidate for weight (i, j), from the error δᵢ and the layer's input vⱼ.
type Reading int

// The readings.
const (
	WholeRow     Reading = 1 + iota // −ε·δᵢ
	OuterProduct                    // −ε·(δᵢ + vⱼ)
	Logarithmic                     // ln ε + δᵢ + vⱼ, with ln max(−e, 0) for the output error e
)

// raise applies the rule to one unit.
func (r Reading) raise(weights, v []float64, delta, rate float64) {
	logRate := math.Log(rate)
	for j := range weights {
		switch r {
		case WholeRow:
			weights[j] = max(weights[j], -rate*delta)
		case OuterProduct:
			weights[j] = max(weights[j], -rate*(delta+v[j]))
		case Logarithmic:
			weights[j] = max(weights[j], logRate+delta+v[j])
		}
	}
}

// TrainPublished runs equation 14, one row at a time, on two max-plus layers with a ReLU between them.
// The rule can only raise a weight, and does not learn. The result is the two layers multiplied into one.
func TrainPublished(ctx context.Context, task *fit.Task, hidden int, rate float64, reading Reading) (*model.TropicalSums, error) {
	u, h, e := make([]float64, 2*task.X.RawMatrix().Cols+1), make([]float64, hidden), make([]float64, task.Classes)
	first := slices.Collect(slices.Chunk(task.Normal(hidden*len(u), initialDeviation), len(u)))
	low := task.Normal(len(e)*hidden, initialDeviation)
	floats.AddConst(-2, low) // outputs start below their targets, or a rule that only raises would have nothing to do
	second := slices.Collect(slices.Chunk(low, hidden))
	err := task.Each(ctx, func(row int, _ float64) {
		lift(u, task.X.RawRowView(row))
		for i := range h {
			h[i] = max(dot(first[i], u), 0)
		}
		for c := range e {
			if e[c] = dot(second[c], h); c == task.Labels[row] {
				e[c]--
			}
			if reading == Logarithmic {
				e[c] = math.Log(max(-e[c], 0))
			}
		}
		for i := range h {
			delta := math.Inf(-1)
			for c := range e {
				delta = max(delta, second[c][i]+e[c])
			}
			if h[i] > 0 {
				reading.raise(first[i], u, delta, rate)
			}
		}
		for c := range e {
			reading.raise(second[c], h, e[c], rate)
		}
	})
	if err != nil {
		return nil, err
	}
	product := slices.Repeat([]float64{math.Inf(-1)}, len(e)*len(u))
	for i, unit := range first {
		unit[len(u)-1] = max(unit[len(u)-1], 0) // the ReLU
		for c := range e {
			for j, w := range unit {
				product[c*len(u)+j] = max(product[c*len(u)+j], second[c][i]+w)
			}
		}
	}
	return &model.TropicalSums{Weights: fit.RoundedRows(product, len(u)), Bias: make([]float64, len(e)), Added: true}, nil
}

func dot(a, b []float64) float64 {
	best := math.Inf(-1)
	for j, x := range a {
		if x+b[j] > best {
			best = x + b[j]
		}
	}
	return best
}
