package enm

import (
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/tropic/tropic/learn/internal/fit/fittest"
)

func TestFieldGradient(t *testing.T) {
	for _, published := range []bool{false, true} {
		task := fittest.Task(20, 3, 2)
		m, err := Train(t.Context(), task, Options{Particles: 12, Rate: 0.05, Published: published})
		if err != nil {
			t.Fatal(err)
		}
		for i := range task.Labels {
			x, z := task.X.RawRowView(i), randomPoint(task.Rand)
			want := fd.Gradient(nil, func(z []float64) float64 {
				loss, _ := m.loss(x, [2]float64(z))
				return loss
			}, z[:], &fd.Settings{Formula: fd.Central, Step: 1e-6})
			before, got := m.loss(x, z)
			if !floats.EqualApprox(got[:], want, 1e-7) {
				t.Errorf("published %v: gradient %v, but finite differences give %v", published, got, want)
			}
			if _, after := m.descend(x, z); !(after < before) {
				t.Errorf("published %v: descent took the loss from %v to %v", published, before, after)
			}
		}
	}
}
