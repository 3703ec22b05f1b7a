package tropical

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/netcompile/model"
)

// Scores returns the score of each class at the scaled rows x, from one max-plus product and some additions.
func Scores(ctx context.Context, device maxplus.Device, s *model.TropicalSums, x *mat.Dense) (*mat.Dense, error) {
	return scores(ctx, device, s, x, 1, func(v float64) float64 { return v })
}

// The int16 grid holds weights and inputs up to integerLimit, so that their sums fit on every device,
// and is coarse enough for inputs up to inputReach, where those of training lie from 0 to 1.
const (
	integerLimit = 4000
	inputReach   = 15
)

// IntegerScores is like [Scores], with the weights and inputs rounded to int16.
func IntegerScores(ctx context.Context, device maxplus.Device, s *model.TropicalSums, x *mat.Dense) (*mat.Dense, error) {
	reach := float64(inputReach)
	for _, row := range s.Weights {
		reach = max(reach, floats.Norm(row, math.Inf(1)))
	}
	for i := range x.RawMatrix().Rows {
		for _, v := range x.RawRowView(i) {
			if v > reach || 1-v > reach {
				return nil, errors.New("a row lies too far outside the training data for int16; predict in floating point")
			}
		}
	}
	steps := math.Exp2(math.Floor(math.Log2(integerLimit / reach)))
	return scores(ctx, device, s, x, 1/steps, func(v float64) int16 { return int16(math.RoundToEven(v * steps)) })
}

// scores works in a type whose 1 stands for step.
func scores[T float64 | int16](ctx context.Context, device maxplus.Device, s *model.TropicalSums, x *mat.Dense, step float64, encode func(float64) T) (*mat.Dense, error) {
	rows, inputs := x.Dims()
	width, units := 2*inputs+1, len(s.Weights)
	weights, lifted, one := make([]T, width*units), make([]T, rows*width), encode(1)
	for k, row := range s.Weights {
		for j, w := range row {
			weights[j*units+k] = encode(w)
		}
	}
	for i := range rows {
		u := lifted[i*width:][:width]
		for j, v := range x.RawRowView(i) {
			u[j] = encode(v)
			u[inputs+j] = one - u[j]
		}
	}
	u, errU := maxplus.New(maxplus.Max, rows, width, lifted)
	w, errW := maxplus.New(maxplus.Max, width, units, weights)
	if err := errors.Join(errU, errW); err != nil {
		return nil, err
	}
	y, err := maxplus.Mul(ctx, device, u, w)
	if err != nil {
		return nil, err
	}
	if !s.Added {
		step = -step
	}
	result, each, maxima := mat.NewDense(rows, len(s.Bias), nil), units/len(s.Bias), y.Data()
	for i := range rows * len(s.Bias) {
		result.RawMatrix().Data[i] = s.Bias[i%len(s.Bias)] + step*sum(maxima[i*each:][:each])
	}
	return result, nil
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
