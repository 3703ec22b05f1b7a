package cells

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tropic/tropic/poly/region/internal/forms"
)

// In a wide network most later units keep their sign on a cell. Folding proves that by bounds at the
// vertices, and multiplies those units out of the program for the whole subtree.
//
// Each undecided ReLU z gets a column of its own. If z is mostly negative the column stands for relu(z);
// otherwise relu(z) = z − min(z, 0), and it stands for min(z, 0). Both are small. At a vertex a column is given
// a range; since relu is convex, the mix of the vertices' ranges holds at any point of the cell.
const (
	maxUndecided = 120  // beyond this the folded program is no cheaper
	minFoldCost  = 1200 // of the stages that remain; below this the bookkeeping costs more than it saves
	foldRetry    = 32   // a stage where folding did not pay is tried again this seldom
)

// markFolds marks the stages from which the rest of the program may be folded, and reports whether there are any.
func (p *Plan) markFolds(minCost int) (marked bool) {
	steps, cost := p.program.steps, 0
	for i := p.program.lastCut; i >= 0; i-- {
		if steps[i].endRow > 0 && steps[i].firstRow != p.program.outputs {
			break // later rows read this choice, and have no range for it
		}
		cost += steps[i].cost
		steps[i].mayFold = steps[i].cost > 0 && cost >= minCost
		marked = marked || steps[i].mayFold
	}
	return marked
}

type folder struct {
	level   *level
	entered int // the step at which walkFoldable has just decided not to fold
	work    int // what the stages run so far would have cost unfolded
	records []foldRecord

	scales    []float64 // for each column, a bound on the 1-norm of the form it stands for
	columnRow []int     // the folded program's row for each column
	points    []float64 // for each vertex: 1, its coordinates, and the middle of each column's range
	radii     []float64 // laid out alike: its radius for each coordinate, and half of each range
	stride    int
	kept      []int // the undecided rows of the current stage
	row       []float64
}

// A foldRecord tells whether folding at one step has paid so far.
type foldRecord struct{ visits, work, folds, foldWork int }

// prepare returns the number of extra columns that folding needs.
func (f *folder) prepare(p *Plan) int {
	f.entered = -1
	if !slices.ContainsFunc(p.program.steps, func(s step) bool { return s.mayFold }) {
		return 0
	}
	f.records, f.stride = make([]foldRecord, len(p.program.steps)), 1+p.dim+maxUndecided
	rows := 2*(p.dim+maxUndecided+forms.GroupRows*len(p.stages)) + len(p.outputs().args) + 2*forms.WordRows
	f.level = newLevel(&program{flipped: newBitset(rows)}, rows, p.dim, p.dim, p.bounds.gamma)
	f.row = make([]float64, f.stride)
	return maxUndecided
}

// walkFoldable goes on from step i, folded if that has been cheaper there. The cells are the same either way.
func (w *walker) walkFoldable(i int, c cell) {
	f := &w.folder
	r, before := &f.records[i], f.work
	folded := false
	if r.visits%foldRetry == 0 || r.work/r.visits > r.foldWork/(r.folds+1) {
		var cost int
		folded, cost = w.fold(i, c)
		r.foldWork += cost
	}
	if folded {
		r.folds++
		w.level = f.level
		w.walk(0, c)
		w.level = w.top
	} else {
		f.entered = i
		w.walk(i, c)
		f.entered = -1
	}
	r.visits++
	r.work += f.work - before
}

// fold builds the folded program for steps from i on, in c. It uses the top level's later rows as scratch,
// and leaves the decided ones in its active set.
func (w *walker) fold(i int, c cell) (ok bool, cost int) {
	f, top, pr := &w.folder, w.top, w.folder.level.program
	w.beginFold(c)
	size := 0
	for i < len(top.steps) {
		s, cols := &top.steps[i], len(f.scales)
		size, cost = size+s.cost, cost+s.cost*(1+cols/w.dim)
		top.table.Product(&top.matrix, top.active, s.firstGroup, s.endGroup, cols)
		top.table.Measure(f.scales, w.bounds.gamma, s.firstGroup, s.endGroup)

		end := i + 1
		for end < len(top.steps) && top.steps[end].endGroup == 0 {
			end++
		}
		if end == len(top.steps) {
			w.foldOutputs(size)
			break
		}
		w.findUndecided(top.steps[i:end])
		if cols+len(f.kept) > w.dim+maxUndecided {
			return false, cost
		}
		if len(f.kept) > 0 {
			first := pr.beginStage(len(f.kept))
			w.copyKept(cols)
			pr.endStage(first, size)
			for k, row := range f.kept {
				if !w.addColumn(row, first+k, cols, s.endGroup*forms.GroupRows) {
					return false, cost
				}
			}
		}
		i = end
	}
	pr.finish()
	return true, cost
}

func (w *walker) beginFold(c cell) {
	f, probes := &w.folder, w.points.probesOf(c)
	f.level.reset(w.dim)
	f.scales, f.columnRow = append(f.scales[:0], w.ones...), f.columnRow[:0]
	for col := range w.dim {
		f.columnRow = append(f.columnRow, col)
	}
	f.points = slices.Grow(f.points[:0], len(probes)*f.stride)[:len(probes)*f.stride]
	f.radii = slices.Grow(f.radii[:0], len(f.points))[:len(f.points)]
	for v, probe := range probes {
		point := w.points.point(probe.Point)
		f.points[v*f.stride] = 1
		for col, y := range point.coords() {
			f.points[v*f.stride+1+col], f.radii[v*f.stride+1+col] = y, point.radius()
		}
	}
}

// findUndecided decides the ReLUs of one stage that have one strict sign at all vertices, and keeps the others.
// With the radii as its scales, a row's "norm" is how far the ranges can move its value.
func (w *walker) findUndecided(steps []step) {
	f, top, cols := &w.folder, w.top, len(w.folder.scales)
	f.kept = f.kept[:0]
	for _, s := range steps {
		positive, negative := s.relus, s.relus
		first := (s.word*forms.WordRows + bits.TrailingZeros64(s.relus)) / forms.GroupRows
		end := (s.word*forms.WordRows + bits.Len64(s.relus) + forms.GroupRows - 1) / forms.GroupRows
		for at := 0; at < len(f.points) && positive|negative != 0; at += f.stride {
			top.table.Measure(f.radii[at+1:][:cols], 0, first, end)
			pos, neg, _ := top.table.Signs(s.word, positive|negative, cols, f.points, []forms.Probe{{Point: int32(at)}})
			positive, negative = positive&pos, negative&neg
		}
		top.decide(s.word, s.relus, ^negative)
		for rest := s.relus &^ (positive | negative); rest != 0; rest &= rest - 1 {
			f.kept = append(f.kept, s.word*forms.WordRows+bits.TrailingZeros64(rest))
		}
	}
}

// copyKept adds the kept rows to the folded program. Their weights count as exact there, and their
// slack, in which each column is scaled by a bound on its form, as the error that they start with.
func (w *walker) copyKept(cols int) {
	f, table, pr := &w.folder, w.top.table, w.folder.level.program
	for rows := range slices.Chunk(f.kept, forms.GroupRows) {
		for len(pr.origin) < pr.rows() {
			pr.origin = append(pr.origin, -1)
		}
		var lanes forms.Lanes
		for k, row := range rows {
			lanes[k] = table.Slacks()[row]
			pr.origin = append(pr.origin, int32(row))
		}
		pr.matrix.AddGroup(lanes)
		for col := range cols {
			column := table.Column(col)
			for k, row := range rows {
				lanes[k] = column[row]
			}
			pr.matrix.AddInput(f.columnRow[col], &lanes)
		}
	}
}

func (w *walker) foldOutputs(size int) {
	f, pr, outputs := &w.folder, w.folder.level.program, w.outputs()
	f.kept = f.kept[:0]
	for k := range outputs.args {
		f.kept = append(f.kept, outputs.row+k)
	}
	pr.outputs = pr.beginStage(0)
	if w.copyKept(len(f.scales)); outputs.kind == choice {
		pr.addChoice(pr.outputs, pr.outputs+len(f.kept))
	} else {
		clearOrigin := pr.origin[pr.outputs:] // plain outputs are never decided
		for k := range clearOrigin {
			clearOrigin[k] = -1
		}
	}
	pr.endStage(pr.outputs, size)
}

// addColumn gives an undecided row a column, and rewrites the row as its ReLU for later stages to read.
func (w *walker) addColumn(row, foldedRow, cols, endRow int) bool {
	f, table, col := &w.folder, w.top.table, len(w.folder.scales)
	form, slack := f.row[:cols], table.Slacks()[row]
	table.Row(form, row)
	scale := slack
	for c, x := range form {
		scale += math.Abs(x) * f.scales[c]
	}
	if !(scale < 1/forms.Tiny) { //nolint:staticcheck // NaN must fail too
		return false
	}

	var total float64
	for at := 0; at < len(f.points); at += f.stride {
		middle, spread := dot(form, f.points[at+1:]), 0.0
		for c, r := range f.radii[at+1:][:cols] {
			spread += math.Abs(form[c]) * r
		}
		f.points[at+1+col], f.radii[at+1+col] = middle, forms.Tolerance(slack, spread, 1)
		total += middle
	}
	sign := 1.0
	if total > 0 {
		sign = -1
		f.level.flipped.add(foldedRow)
	} else {
		for c := range form {
			table.Column(c)[row] = 0
		}
		slack = 0
	}
	// The margin covers the roundings in the range, and in the sums that read it.
	const margin = 1 + 0x1p-30
	for at := 0; at < len(f.points); at += f.stride {
		half := max(0, sign*f.points[at+1+col]+f.radii[at+1+col]) / 2
		f.points[at+1+col], f.radii[at+1+col] = sign*half, half*margin*w.bounds.fold
	}
	clear(table.Column(col)[:endRow])
	table.Column(col)[row], table.Slacks()[row] = sign, slack+w.bounds.gamma*scale+forms.Tiny
	f.scales, f.columnRow = append(f.scales, scale), append(f.columnRow, foldedRow)
	return true
}
