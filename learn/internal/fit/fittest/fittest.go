// Package fittest helps to test trainers.
package fittest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/learn/internal/fit"
)

// Task returns one epoch of random rows from the unit cube, whose classes take turns.
func Task(rows, cols, classes int) *fit.Task {
	t := &fit.Task{X: mat.NewDense(rows, cols, nil), Classes: classes, Epochs: 1, Rand: rand.New(rand.NewPCG(1, 2)), Progress: func(int) {}}
	t.X.Apply(func(int, int, float64) float64 { return t.Rand.Float64() }, t.X)
	for i := range rows {
		t.Labels = append(t.Labels, i%classes)
	}
	return t
}

// CheckGradients compares the gradient of the loss in each parameter of the layers with finite differences.
// It calls reset before each evaluation, so that random layers can repeat their choices.
func CheckGradients(t *testing.T, task *fit.Task, layers []fit.Layer, reset func()) {
	t.Helper()
	loss := func() float64 {
		reset()
		return fit.Loss(layers, task.X, task.Labels)
	}
	for l, layer := range layers {
		for k, p := range layer.Params() {
			loss()
			got, start := slices.Clone(p.Grad), slices.Clone(p.Value)
			want := fd.Gradient(nil, func(x []float64) float64 {
				copy(p.Value, x)
				return loss()
			}, start, &fd.Settings{Formula: fd.Central, Step: 1e-6})
			copy(p.Value, start)
			if !floats.EqualApprox(got, want, 1e-7) || floats.Norm(want, 2) < 1e-3 {
				t.Errorf("layer %d, parameter %d: gradient %.5g, but finite differences give %.5g", l, k, got, want)
			}
		}
	}
}
