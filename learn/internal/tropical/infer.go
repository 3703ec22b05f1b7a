package tropical

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/netcompile/model"
)

// A Classifier is a model in the numbers that it runs in. It is safe for concurrent use.
type Classifier[T float64 | int16] struct {
	*model.TropicalSums
	device  maxplus.Device
	steps   float64 // the T that stands for 1
	reach   float64 // the greatest input that fits
	weights []T     // a column for each unit
}

// Floats prepares a model to run in float64.
func Floats(s *model.TropicalSums, device maxplus.Device) *Classifier[float64] {
	return newClassifier[float64](s, device, 1, math.Inf(1))
}

// Integers prepares a model to run with its weights and inputs rounded to int16.
func Integers(s *model.TropicalSums, device maxplus.Device) *Classifier[int16] {
	const limit = 4000 // on both, so that their sums fit on every device
	reach := 15.0      // the inputs of training lie from 0 to 1
	for _, row := range s.Weights {
		reach = max(reach, floats.Norm(row, math.Inf(1)))
	}
	return newClassifier[int16](s, device, math.Exp2(math.Floor(math.Log2(limit/reach))), reach)
}

func newClassifier[T float64 | int16](s *model.TropicalSums, device maxplus.Device, steps, reach float64) *Classifier[T] {
	units := len(s.Weights)
	c := &Classifier[T]{s, device, steps, reach, make([]T, len(s.Weights[0])*units)}
	for k, row := range s.Weights {
		for j, w := range row {
			c.weights[j*units+k] = encode[T](w * steps)
		}
	}
	return c
}

func encode[T float64 | int16](v float64) T {
	if !kernel.IsFloat[T]() {
		v = math.RoundToEven(v)
	}
	return T(v)
}

// Scores returns the score of each class at the scaled rows x, from one max-plus product and some additions.
func (c *Classifier[T]) Scores(ctx context.Context, x *mat.Dense) (*mat.Dense, error) {
	rows, inputs := x.Dims()
	width, units, classes := 2*inputs+1, len(c.Weights), len(c.Bias)
	lifted, maxima, one := kernel.Borrow[T](rows*width), kernel.Borrow[T](rows*units), encode[T](c.steps)
	defer lifted.Release()
	defer maxima.Release()
	for i := range rows {
		u := lifted.Data[i*width:][:width]
		for j, v := range x.RawRowView(i) {
			if math.Abs(v) > c.reach {
				return nil, errors.New("a row lies too far outside the training data for int16; predict in floating point")
			}
			u[j] = encode[T](v * c.steps)
			u[inputs+j] = one - u[j]
		}
		u[width-1] = 0
	}
	u, errU := maxplus.New(maxplus.Max, rows, width, lifted.Data)
	w, errW := maxplus.New(maxplus.Max, width, units, c.weights)
	y, errY := maxplus.New(maxplus.Max, rows, units, maxima.Data)
	if err := errors.Join(errU, errW, errY); err != nil {
		return nil, err
	}
	if err := maxplus.MulTo(ctx, c.device, y, u, w); err != nil {
		return nil, err
	}
	step, each, scores := -1/c.steps, units/classes, mat.NewDense(rows, classes, nil)
	if c.Added {
		step = -step
	}
	for i := range rows {
		for class, bias := range c.Bias {
			scores.Set(i, class, bias+step*sum(maxima.Data[i*units+class*each:][:each]))
		}
	}
	return scores, nil
}

func sum[T float64 | int16](values []T) float64 {
	if values, ok := any(values).([]float64); ok {
		return floats.Sum(values)
	}
	total := 0
	for _, v := range values {
		total += int(v)
	}
	return float64(total)
}
