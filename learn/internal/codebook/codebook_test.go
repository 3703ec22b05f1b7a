package codebook

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/simd"
	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/learn/internal/fit/fittest"
)

func TestBookFollowsThePlainRuleAlikeAtEveryLevel(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {31, 2}, {32, 7}, {70, 33}} {
		var portable []float32
		for _, level := range simd.Supported() {
			task, book := fittest.Task(20, size[1], 1), New(size[0], size[1])
			book.level = level
			units := make([][]float64, size[0])
			for v := range units {
				units[v] = slices.Clone(task.RandomRow())
				book.Set(v, units[v])
			}
			var all []float32
			for i := range task.Labels {
				x := task.X.RawRowView(i)
				distances, rates := book.Show(x)
				all = append(all, distances...)
				for v, unit := range units {
					if want := fit.SquaredDistance(x, unit); math.Abs(float64(distances[v])-want) > 1e-4 {
						t.Fatalf("%v, %v: distance %v, want %v", level, size, distances[v], want)
					}
					rates[v] = task.Rand.Float32()
					floats.Scale(1-float64(rates[v]), unit)
					floats.AddScaled(unit, float64(rates[v]), x)
				}
			}
			if book.Settle(); !floats.EqualApprox(book.Unit(0), units[0], 1e-5) {
				t.Errorf("%v, %v: a unit settled at %v, want %v", level, size, book.Unit(0), units[0])
			}
			if level == simd.Portable {
				portable = all
			} else if !slices.Equal(all, portable) {
				t.Errorf("%v, %v: the distances differ from the portable ones", level, size)
			}
		}
	}
}

func TestLeast(t *testing.T) {
	if first, second := Least([]float32{3, 2, 5, 1, 2}); first != 3 || second != 1 {
		t.Errorf("Least = %d, %d, want 3, 1", first, second)
	}
}

func TestNearestAgreesWithDistances(t *testing.T) {
	task := fittest.Task(300, 12, 1)
	units := make([][]float64, 150)
	for v := range units {
		units[v] = mat.Row(nil, v%120, task.X) // some are repeated, and tie
	}
	nearest, err := Nearest(t.Context(), units, task.X)
	if err != nil {
		t.Fatal(err)
	}
	distances := make([]float64, len(units))
	for i, got := range nearest {
		for v, unit := range units {
			distances[v] = fit.SquaredDistance(unit, task.X.RawRowView(i))
		}
		if want := floats.MinIdx(distances); got != want {
			t.Errorf("row %d: unit %d, want %d", i, got, want)
		}
	}
}
