package poly_test

import (
	"os"
	"testing"

	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func TestGPUKeepsThePromiseOfAccuracy(t *testing.T) {
	if err := maxplus.GPU.Check(); err != nil && os.Getenv("TROPIC_NEED_GPU") == "" {
		t.Skip(err)
	}
	for _, dim := range []int{2, 20} {
		for _, scale := range []string{"0", "1e9", "1e17", "1e300", "1e400"} {
			m := newBatchMaker(dim)
			common := m.Scale(m.form(m.Inputs()), rat.MustParse(scale))
			f, g := m.Max(m.terms(40, common)...), m.Max(m.terms(9, common)...)
			c := m.finish(t, m.Sum(f, m.Scale(g, rat.Int(-1))))
			if n := checkBatchOn(t, maxplus.GPU, c, m.points(4), false); n > 0 && scale == "0" {
				t.Errorf("%d variables: %d points were computed exactly", dim, n)
			}
		}
	}

	m := newBatchMaker(2)
	extremes := []poly.Point{{rat.Inf(-1), rat.Int(1)}, {rat.MustParse("1e300"), rat.MustParse("-1e-400")}}
	first, second := m.Max(m.form(m.Inputs()), poly.Affine{}), m.Min(m.form(m.Inputs()), poly.Constant(m.number()))
	deep := m.Max(m.form([]poly.Affine{first, second}), poly.Constant(m.number()))
	withSkips := m.finish(t, m.form([]poly.Affine{deep, first, m.Inputs()[1]}), second)
	if n := checkBatchOn(t, maxplus.GPU, withSkips, append(m.points(150), extremes[1]), false); n != 1 {
		t.Errorf("%d points of a network were computed exactly, want only the huge one", n)
	}
	m = newBatchMaker(2)
	checkBatchOn(t, maxplus.GPU, m.finish(t, m.Max(m.terms(30, poly.Affine{})...)), extremes, false)
}
