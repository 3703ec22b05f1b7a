// Package tropical trains and runs classifiers that have only additions and maxima.
package tropical

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/simd"
	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/netcompile/model"
)

const (
	initialDeviation = 0.1
	annealedShare    = 0.7 // of the epochs; the rest are at ħ = 0
	annealedTo       = 0.1 // of the first ħ
)

// Train returns a classifier with the given number of units for each class. It is trained by subgradients,
// with each maximum smoothed by an ħ that starts at hbar and falls to 0.
func Train(ctx context.Context, task *fit.Task, descent fit.Descent, units int, hbar float64) (*model.TropicalSums, error) {
	inputs := task.X.RawMatrix().Cols
	l := &sums{
		weights: fit.NewParam(task.Normal(task.Classes*units*(2*inputs+1), initialDeviation)),
		bias:    fit.NewParam(make([]float64, task.Classes)),
		dropout: min(0.1, float64(inputs)/640), // where columns are few, none can be spared
		rand:    task.Rand,
	}
	err := descent.Run(ctx, task, []fit.Layer{l}, func(passed float64) {
		if l.hbar = 0; passed < annealedShare {
			l.hbar = hbar * fit.Decay(1, annealedTo, passed/annealedShare)
		}
	})
	if err != nil {
		return nil, err
	}
	return &model.TropicalSums{Weights: fit.RoundedRows(l.weights.Value, 2*inputs+1), Bias: fit.RoundedRows(l.bias.Value, task.Classes)[0]}, nil
}

// lift sets u to (x, 1 − x, 0). A maximum never decreases in its arguments, so it needs each input with both signs.
func lift(u, x []float64) {
	for j, v := range x {
		u[j], u[len(x)+j] = v, 1-v
	}
	u[2*len(x)] = 0
}

// sums is the layer of [model.TropicalSums], with each maximum replaced by ⊕ħ.
type sums struct {
	weights, bias fit.Param // the first has a row for each unit
	hbar, dropout float64
	rand          *rand.Rand

	u, w, y, scores mat.Dense // if ħ > 0, u and w hold exponentials, and y their product
	winners         []int32   // if ħ = 0
}

func (l *sums) Params() []fit.Param { return []fit.Param{l.weights, l.bias} }

func (l *sums) Forward(x *mat.Dense) *mat.Dense {
	rows, inputs := x.Dims()
	width, classes := 2*inputs+1, len(l.bias.Value)
	units := len(l.weights.Value) / width
	fit.Resize(&l.u, rows, width)
	for i := range rows {
		u := l.u.RawRowView(i)
		lift(u, x.RawRowView(i))
		for j := range 2 * inputs {
			if l.rand.Float64() < l.dropout {
				u[j] = math.Inf(-1)
			}
		}
	}
	fit.Resize(&l.scores, rows, classes)
	if l.hbar > 0 {
		l.smooth(units)
	} else {
		l.sharp(units)
	}
	return &l.scores
}

func (l *sums) sharp(units int) {
	rows, width := l.u.Dims()
	fit.Resize(&l.w, width, units)
	fit.Resize(&l.y, rows, units)
	l.winners = slices.Grow(l.winners[:0], rows*units)[:rows*units]
	set, w := kernel.For[float64](simd.Active(), kernel.Max), kernel.Dense(l.w.RawMatrix().Data, width, units)
	set.Transpose(w, kernel.Dense(l.weights.Value, units, width))
	_ = set.MulArg(context.Background(), kernel.Dense(l.y.RawMatrix().Data, rows, units), l.winners, // only cancellation fails
		kernel.Dense(l.u.RawMatrix().Data, rows, width), w)
	each := units / len(l.bias.Value)
	for i := range rows {
		for c, bias := range l.bias.Value {
			l.scores.Set(i, c, bias-floats.Sum(l.y.RawRowView(i)[c*each:][:each]))
		}
	}
}

// smooth uses ⊕ħ(w + u) = ħ·ln Σ exp(w/ħ)·exp(u/ħ), which makes the layer an ordinary product.
func (l *sums) smooth(units int) {
	rows, width := l.u.Dims()
	each := units / len(l.bias.Value)
	fit.Resize(&l.w, units, width)
	copy(l.w.RawMatrix().Data, l.weights.Value)
	base := slices.Clone(l.bias.Value)
	for k := range units {
		base[k/each] -= l.exponentiate(l.w.RawRowView(k))
	}
	for i := range rows {
		top := l.exponentiate(l.u.RawRowView(i))
		for c := range base {
			l.scores.Set(i, c, base[c]-float64(each)*top)
		}
	}
	fit.Mul(&l.y, &l.u, l.w.T())
	for i := range rows {
		scores := l.scores.RawRowView(i)
		for c := range scores {
			scores[c] -= l.hbar * logProduct(l.y.RawRowView(i)[c*each:][:each])
		}
	}
}

// exponentiate sets each x of row to exp((x − top)/ħ), and returns top, the greatest.
func (l *sums) exponentiate(row []float64) (top float64) {
	top, inverse := floats.Max(row), 1/l.hbar
	for j, x := range row {
		if row[j] = 0; !math.IsInf(x, -1) {
			row[j] = fit.Exp((x - top) * inverse)
		}
	}
	return top
}

// logProduct returns the sum of the logarithms of numbers within a factor 10¹⁰⁰ of 1, taking few of them.
func logProduct(factors []float64) (sum float64) {
	product := 1.0
	for _, x := range factors {
		if product *= x; product < 1e-200 || product > 1e200 {
			sum, product = sum+math.Log(product), 1
		}
	}
	return sum + math.Log(product)
}

func (l *sums) Backward(delta *mat.Dense) *mat.Dense {
	fit.SumRows(l.bias.Grad, delta)
	rows, units := l.y.Dims()
	each, width := units/len(l.bias.Value), l.u.RawMatrix().Cols
	clear(l.weights.Grad)
	for i := range rows {
		y := l.y.RawRowView(i)
		for c, d := range delta.RawRowView(i) {
			for k := c * each; k < (c+1)*each; k++ {
				if l.hbar > 0 {
					y[k] = -d / y[k]
				} else {
					l.weights.Grad[k*width+int(l.winners[i*units+k])] -= d
				}
			}
		}
	}
	if l.hbar > 0 { // term j has the share w[k][j]·u[j]/y[k] of unit k
		fit.Mul(mat.NewDense(units, width, l.weights.Grad), l.y.T(), &l.u)
		floats.Mul(l.weights.Grad, l.w.RawMatrix().Data)
	}
	return nil
}
