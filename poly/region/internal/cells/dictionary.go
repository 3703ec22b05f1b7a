package cells

import (
	"math"
	"slices"

	"github.com/tropic/tropic/poly/region/internal/forms"
)

// A dictionary is a basis of the program: maximise the depth s ≤ 1, over y in [−1, 1]ᵈ, with each wall,
// scaled to norm 1, at least s. Every variable is at least 0, and is 0 while it names a column.
// Row 0 is s and column 0 holds the constants. Nothing here is trusted without a check.
type dictionary struct {
	kernels forms.Kernels
	width   int // padded
	entries []float64
	rows    []variable
	columns []variable
	spare   []float64
}

// A variable is the excess of a wall over s, or 1 + side·y[index], which is at most 2.
type variable struct {
	index int32
	side  int32 // 0 for a wall
}

// ceiling is the variable 1 − s.
var ceiling = variable{index: -1}

func (d *dictionary) row(i int) []float64 { return d.entries[i*d.width:][:d.width] }
func (d *dictionary) depth() float64      { return d.entries[0] }

func (d *dictionary) start(inputs int) {
	d.width = forms.Padded(inputs + 2)
	d.entries, d.rows, d.columns = make([]float64, d.width), []variable{ceiling}, []variable{ceiling, ceiling}
	d.entries[0], d.entries[1] = 1, -1
	for j := range inputs {
		d.columns = append(d.columns, variable{int32(1 + j), 1})
	}
}

func (d *dictionary) copyFrom(from *dictionary) {
	d.kernels, d.width, d.entries = from.kernels, from.width, append(d.entries[:0], from.entries...)
	d.rows, d.columns = append(d.rows[:0], from.rows...), append(d.columns[:0], from.columns...)
}

// constrain adds a row for scale·form − s.
func (d *dictionary) constrain(wall int, form []float64, scale float64) {
	d.entries = slices.Grow(d.entries, d.width)[:len(d.entries)+d.width]
	added := d.row(len(d.rows))
	for c, x := range d.row(0) {
		added[c] = -x
	}
	constant := scale * form[0]
	for c, v := range d.columns {
		if v.side != 0 {
			weight := scale * float64(v.side) * form[v.index]
			added[c] += weight
			constant -= weight
		}
	}
	for i, v := range d.rows {
		if v.side != 0 {
			weight := scale * float64(v.side) * form[v.index]
			addScaled(added, weight, d.row(i))
			constant -= weight
		}
	}
	added[0] += constant
	d.rows = append(d.rows, variable{index: int32(wall)})
}

func addScaled(sum []float64, weight float64, row []float64) {
	sum = sum[:len(row)]
	for c, x := range row {
		sum[c] += weight * x
	}
}

// optimise runs the dual simplex method until the point is feasible, or the depth is clearly negative.
// Its thresholds steer the search only.
func (d *dictionary) optimise() {
	const negligible, smallPivot, clearlyEmpty = 1e-14, 1e-11, -1e-9
	for range 8 * (d.width + len(d.rows)) {
		// Each search is for an extreme key, a float's bits with an index in the lowest, which needs no branches.
		worst := key(negligible, 0)
		for i := 1; i < len(d.rows); i++ {
			value, side := d.entries[i*d.width], d.rows[i].side
			worst = max(worst, key(-value, i), key(value-2, i)*int64(side*side))
		}
		leaving := int(worst & indexMask)
		if leaving == 0 || d.depth() < clearlyEmpty {
			return
		}
		row, objective := d.row(leaving), d.row(0)
		if row[0] > 0 { // above 2, so measure from the other end
			for c := range row {
				row[c] = -row[c]
			}
			row[0] += 2
			d.rows[leaving].side *= -1
		}
		var best int64
		for c := 1; c < len(d.columns); c++ {
			best = max(best, key((row[c]-smallPivot)/(math.Abs(objective[c])+negligible), c))
		}
		if best&indexMask == 0 {
			return
		}
		d.pivot(leaving, int(best&indexMask))
	}
}

const indexMask = 1<<20 - 1

// key orders positive floats by their leading bits, and puts all the others below them.
func key(x float64, index int) int64 { return int64(math.Float64bits(x))&^indexMask | int64(index) }

func (d *dictionary) pivot(leaving, entering int) {
	row := d.row(leaving)
	d.spare = append(d.spare[:0], row...)
	scale := -1 / row[entering]
	for c := range d.spare {
		d.spare[c] *= scale
	}
	d.spare[entering] = -scale - 1 // so that the kernel also takes out the entry that it reads
	d.kernels.Eliminate(d.entries, d.spare, entering)
	copy(row, d.spare)
	row[entering] = -scale
	d.rows[leaving], d.columns[entering] = d.columns[entering], d.rows[leaving]
}

// point sets y to the basis's point, pulled into the box.
func (d *dictionary) point(y []float64) {
	y[0] = 1
	for _, v := range d.columns {
		if v.side != 0 {
			y[v.index] = -float64(v.side)
		}
	}
	for i, v := range d.rows {
		if v.side != 0 {
			y[v.index] = float64(v.side) * max(-1, min(1, d.entries[i*d.width]-1))
		}
	}
}

// multipliers yields the walls that hold the depth down, each with its positive dual value.
func (d *dictionary) multipliers(yield func(wall int, multiplier float64) bool) {
	const negligible = 1e-13 // the multipliers add up to 1, and any of them may be left out
	for c, v := range d.columns {
		if v.side == 0 && v != ceiling && -d.entries[c] > negligible && !yield(int(v.index), -d.entries[c]) {
			return
		}
	}
}
