package tropical

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/learn/internal/fit/fittest"
	"github.com/tropic/tropic/learn/maslov"
	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/netcompile/model"
)

const inputs, width, classes, each = 3, 7, 3, 4

func randomSums(task *fit.Task, hbar, dropout float64) *sums {
	return &sums{
		weights: fit.NewParam(task.Normal(classes*each*width, 0.4)), bias: fit.NewParam(task.Normal(classes, 0.4)),
		hbar: hbar, dropout: dropout, rand: task.Rand,
	}
}

func TestGradients(t *testing.T) {
	for _, hbar := range []float64{1, 0.2, 0.02, 0} {
		for _, dropout := range []float64{0, 0.3} {
			task := fittest.Task(5, inputs, classes)
			l := randomSums(task, hbar, dropout)
			fittest.CheckGradients(t, task, []fit.Layer{l}, func() { l.rand = rand.New(rand.NewPCG(3, 4)) })
		}
	}
}

func TestForwardIsTheSemiringSum(t *testing.T) {
	for _, hbar := range []float64{1, 0.02, 0} {
		task := fittest.Task(5, inputs, classes)
		l, u := randomSums(task, hbar, 0), make([]float64, width)
		for i := range task.Labels {
			want := slices.Clone(l.bias.Value)
			for k := range classes * each {
				lift(u, task.X.RawRowView(i))
				floats.Add(u, l.weights.Value[k*width:][:width])
				want[k/each] -= maslov.Semiring(hbar).Add(u...)
			}
			if got := l.Forward(task.X).RawRowView(i); !floats.EqualApprox(got, want, 1e-12) {
				t.Errorf("ħ = %v: scores %v, want %v", hbar, got, want)
			}
		}
	}
}

func TestInferenceAgreesWithTraining(t *testing.T) {
	task := fittest.Task(50, inputs, classes)
	l := randomSums(task, 0, 0)
	s, want := &model.TropicalSums{Weights: slices.Collect(slices.Chunk(l.weights.Value, width)), Bias: l.bias.Value}, l.Forward(task.X)
	if got, err := Floats(s, maxplus.CPU).Scores(t.Context(), task.X); err != nil || !mat.EqualApprox(got, want, 1e-12) {
		t.Errorf("float64 scores differ (error %v)", err)
	}
	integers := Integers(s, maxplus.CPU)
	if got, err := integers.Scores(t.Context(), task.X); err != nil || !mat.EqualApprox(got, want, each/integers.steps) {
		t.Errorf("int16 scores differ by more than their rounding (error %v)", err)
	}
	task.X.Set(0, 0, -200)
	if _, err := integers.Scores(t.Context(), task.X); err == nil {
		t.Error("an input beyond int16 was accepted")
	}
}

func TestEquation14(t *testing.T) {
	for reading, want := range map[Reading][]float64{WholeRow: {1, 1, 5}, OuterProduct: {0.5, -0.5, 5}, Logarithmic: {-1 - math.Ln2, 1 - math.Ln2, 5}} {
		weights := []float64{-9, -9, 5}
		for range 2 { // a second correction does nothing
			if reading.raise(weights, []float64{1, 3, 0}, -2, 0.5); !floats.EqualApprox(weights, want, 1e-12) {
				t.Errorf("reading %d gives %v, want %v", reading, weights, want)
			}
		}
	}
}
