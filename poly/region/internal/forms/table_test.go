package forms

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tropic/tropic/internal/simd"
)

// On small integers every sum is exact, so all the kernels must agree bit for bit, fused or not.
func TestKernelsMatchThePortableOnes(t *testing.T) {
	for seed := range uint64(60) {
		wantData, wantProbes := exercise(seed, simd.Portable)
		for _, level := range simd.Supported()[1:] {
			if data, probes := exercise(seed, level); !slices.Equal(data, wantData) || !slices.Equal(probes, wantProbes) {
				t.Errorf("seed %d: %v differs from the portable kernels", seed, level)
			}
		}
		if !slices.ContainsFunc(wantProbes, func(p Probe) bool { return p.Pos|p.Neg != 0 }) {
			t.Errorf("seed %d decides no sign", seed)
		}
	}
}

func exercise(seed uint64, level simd.Level) (data []float64, probes []Probe) {
	r := rand.New(rand.NewPCG(seed, 0))
	small := func() float64 { return float64(r.IntN(7) - 3) }
	const inputs, inputGroups = 2 * WordRows, 2 * WordRows / GroupRows
	cols, groups := 1+int(seed)%17, 1+r.IntN(8)
	table := NewTable(inputs+WordRows, cols)
	table.level = level
	var m Matrix
	for row := range inputs {
		for c := range cols {
			table.Column(c)[row] = small()
		}
		if table.Slacks()[row] = 0x1p-12; row%GroupRows == 0 {
			m.AddGroup(Lanes{})
		}
	}
	for range groups {
		m.AddGroup(Lanes{0x1p-10})
		for row := r.IntN(5); row < inputs; row += 1 + r.IntN(9) {
			m.AddInput(row, &Lanes{small(), small(), small(), small(), small(), small(), 0, small()})
		}
	}
	table.Product(&m, []uint64{r.Uint64(), r.Uint64(), 0}, inputGroups, inputGroups+groups, cols)
	table.Measure(slices.Repeat([]float64{2}, cols), 0x1p-20, inputGroups, inputGroups+groups)

	var points []float64
	for range 1 + r.IntN(9) {
		probes, points = append(probes, Probe{Point: int32(len(points)), Tag: 7, More: 9}), append(points, 0x1p-6)
		for range cols {
			points = append(points, float64(2*r.IntN(2)-1))
		}
	}
	pos, neg, certain := table.Signs(inputs/WordRows, (r.Uint64()|3)>>(WordRows-groups*GroupRows)|3, cols, points, probes)
	return table.data, append(probes, Probe{Pos: pos, Neg: neg, Tag: certain})
}
