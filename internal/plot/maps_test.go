package plot

import (
	"math"
	"testing"

	"github.com/tropic/tropic/netcompile/model"
)

// The units lie in a tilted plane, so their principal components keep all distances between them.
func TestUnitsOfAGasKeepTheirDistancesAndClasses(t *testing.T) {
	units := []vec3{{0, 0, 0}, {2, 0, 2}, {0, 3, 0}, {1, 1, 1}}
	gas := &model.Trained{
		Kind: model.GNG, Inputs: 3, Classes: []string{"a", "b"},
		Scaling: model.Scaling{Offset: []float64{0, 0, 0}, Scale: []float64{1, 1, 1}},
		Map:     &model.Map{Units: mapped(units, func(v vec3) []float64 { return v[:] }), Labels: []int{1, 0, model.NoClass, 1}, Edges: [][2]int{{0, 1}}},
	}
	f, err := Map(gas, Options{})
	if err != nil {
		t.Fatal(err)
	}
	marks := marksOf[dots](f)[:len(units)]
	scale := marks[2].centres[0].sub(marks[0].centres[0]).length() / 3
	for i, a := range marks {
		if want := [...]colour{hue(1), hue(0), white, hue(1)}[i]; a.fill != want {
			t.Errorf("unit %d has the colour %x, want %x", i, a.fill, want)
		}
		for j, b := range marks[:i] {
			d := units[i].sub(units[j])
			if got := a.centres[0].sub(b.centres[0]).length() / scale; math.Abs(got*got-d.dot(d)) > 1e-9 {
				t.Errorf("units %d and %d are drawn %g apart, want %g", i, j, got, math.Sqrt(d.dot(d)))
			}
		}
	}
	if edge := marksOf[path](f)[0].parts[0]; edge[0] != marks[0].centres[0] || edge[1] != marks[1].centres[0] {
		t.Errorf("the edge runs along %v", edge)
	}
}
