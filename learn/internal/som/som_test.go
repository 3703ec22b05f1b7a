package som

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/learn/internal/fit/fittest"
	"github.com/tropic/tropic/netcompile/model"
)

var schedules = []Schedule{{model.Grid{Rows: 4, Cols: 7}, 0.8, 0.5}, {model.Grid{Rows: 6, Cols: 5, Torus: true}, 0.8, 0.5}}

// A plainMap follows the definitions, with no care for speed.
type plainMap struct {
	Schedule
	units [][]float64
}

func newPlainMap(task *fit.Task, s Schedule) plainMap {
	m := plainMap{Schedule: s}
	for range s.Rows * s.Cols {
		m.units = append(m.units, slices.Clone(task.RandomRow()))
	}
	return m
}

// pulls returns how strongly x draws each unit.
func (m plainMap) pulls(x []float64, sigma float64) []float64 {
	pulls := make([]float64, len(m.units))
	for v, unit := range m.units {
		pulls[v] = floats.Distance(x, unit, 2)
	}
	u := floats.MinIdx(pulls)
	for v := range pulls {
		down, across := math.Abs(float64(u/m.Cols-v/m.Cols)), math.Abs(float64(u%m.Cols-v%m.Cols))
		if m.Torus {
			down, across = min(down, float64(m.Rows)-down), min(across, float64(m.Cols)-across)
		}
		pulls[v] = math.Exp(-(down*down + across*across) / (2 * sigma * sigma))
	}
	return pulls
}

func stack(units [][]float64) *mat.Dense { return mat.NewDense(len(units), 3, slices.Concat(units...)) }

func TestOnlineFollowsItsDefinition(t *testing.T) {
	for _, s := range schedules {
		task := fittest.Task(200, 3, 1)
		want := newPlainMap(task, s)
		_ = task.Each(t.Context(), func(row int, passed float64) {
			x := task.X.RawRowView(row)
			for v, pull := range want.pulls(x, s.radius(passed)) {
				floats.AddScaled(want.units[v], pull*s.Rate*math.Pow(finalRate, passed), floats.SubTo(make([]float64, 3), x, want.units[v]))
			}
		})
		if got, err := Online(t.Context(), fittest.Task(200, 3, 1), s); err != nil || !mat.EqualApprox(stack(got), stack(want.units), 1e-5) {
			t.Errorf("%+v: units %.4f, want %.4f (error %v)", s, got, want.units, err)
		}
	}
}

func TestBatchFollowsItsDefinition(t *testing.T) {
	for _, s := range schedules {
		task := fittest.Task(200, 3, 1)
		start, want, totals := newPlainMap(task, s), mat.NewDense(s.Rows*s.Cols, 3, nil), make([]float64, s.Rows*s.Cols)
		for row := range task.Labels {
			for v, pull := range start.pulls(task.X.RawRowView(row), s.Radius) {
				floats.AddScaled(want.RawRowView(v), pull, task.X.RawRowView(row))
				totals[v] += pull
			}
		}
		want.Apply(func(v, _ int, sum float64) float64 { return sum / totals[v] }, want)
		if got, err := Batch(t.Context(), fittest.Task(200, 3, 1), s); err != nil || !mat.EqualApprox(stack(got), want, 1e-10) {
			t.Errorf("%+v: units %.4f (error %v)", s, got, err)
		}
	}
}

func TestGrids(t *testing.T) {
	for grid, edges := range map[model.Grid]int{{Rows: 3, Cols: 4}: 17, {Rows: 3, Cols: 4, Torus: true}: 24, {Rows: 1, Cols: 2, Torus: true}: 1} {
		if got := len(Edges(grid)); got != edges {
			t.Errorf("%+v has %d edges, want %d", grid, got, edges)
		}
	}
	folded, x := [][]float64{{0}, {0.5}, {0.6}, {0.1}}, mat.NewDense(2, 1, []float64{0.04, 0.54})
	if line, ring := Torn(model.Grid{Rows: 1, Cols: 4}, folded, x), Torn(model.Grid{Rows: 1, Cols: 4, Torus: true}, folded, x); line != 1 || ring != 0 {
		t.Errorf("%d rows are torn on a line and %d on a ring, want 1 and 0", line, ring)
	}
}
