package relu

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/learn/internal/fit/fittest"
)

func TestDenseGradients(t *testing.T) {
	task := fittest.Task(7, 3, 3)
	layers := newDense(task, []int{3, 6, 5, 3}, false)
	for _, layer := range layers {
		copy(layer.bias.Value, task.Normal(len(layer.bias.Value), 0.3)) // away from the kinks
	}
	fittest.CheckGradients(t, task, append(chain(nil, layers), newTemperature()), func() {})
}

func TestStructuredGradients(t *testing.T) {
	const order, units = 8, 6
	for rank := range 3 {
		task := fittest.Task(7, 5, 3)
		first, err := newStructured(task.Normal(max(rank, 1)*order, 0.5), task.Normal(rank*order, 0.5), task.Normal(units, 0.3), order)
		if err != nil {
			t.Fatal(err)
		}
		fittest.CheckGradients(t, task, chain(first, newDense(task, []int{units, 3}, false)), func() {})
	}
}

// Rounding has no useful derivative, so a ternary layer takes the gradient of the real layer that it stands for.
func TestTernaryGradientPassesThroughRounding(t *testing.T) {
	task := fittest.Task(7, 4, 3)
	ternary, plain := newDense(task, []int{4, 3}, true)[0], newDense(task, []int{4, 3}, false)[0]
	for i, shadow := range ternary.weights.Value {
		plain.weights.Value[i] = ternary.gain * math.Round(shadow)
	}
	got, want := fit.Loss([]fit.Layer{ternary}, task.X, task.Labels), fit.Loss([]fit.Layer{plain}, task.X, task.Labels)
	if got != want || !floats.Equal(ternary.weights.Grad, plain.weights.Grad) {
		t.Errorf("loss %v and gradient %v, want %v and %v", got, ternary.weights.Grad, want, plain.weights.Grad)
	}
}
