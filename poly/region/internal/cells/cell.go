package cells

import (
	"encoding/binary"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tropic/tropic/internal/lp"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/forms"
	"github.com/tropic/tropic/rat"
)

// A Cell is one activation region, valid while it is being visited. Each method names what it [Needs].
type Cell struct {
	w    *walker
	cell cell

	skipped, unbounded bool // the last split's parts were not built, and whether this one is unbounded

	exact         []rat.Rat // the output last asked for, or nil
	exactIndex    int
	form          []float64
	facets, tied  bitset
	reached, live bitset // nodes and rows
	facet         Facet
}

// Fork returns the depth at which the paths to this cell and to the visitor's previous one part.
func (c *Cell) Fork() int { return c.w.fork }

// Depth returns the depth of c in the tree of splits.
func (c *Cell) Depth() int { return c.w.depth }

// Bounded reports whether c is bounded.
func (c *Cell) Bounded() bool {
	switch w := c.w; {
	case w.domain.boxed:
		return true
	case len(w.domain.ignored) > 0:
		return false
	case c.skipped:
		return !c.unbounded
	default:
		return !slices.ContainsFunc(w.points.probesOf(c.cell), func(p forms.Probe) bool { return p.Tag&1 != 0 })
	}
}

// NearOutput returns output i in floats, as a form in the plan's coordinates times a scale that is the
// same for all cells, and a bound on the 1-norm of its error. It needs [Outputs].
func (c *Cell) NearOutput(i int) (form []float64, slack float64) {
	if c.form == nil {
		c.form = make([]float64, c.w.dim)
	}
	lv := c.w.level
	lv.table.Row(c.form, lv.outputs+i)
	return c.form, lv.table.Slacks()[lv.outputs+i]
}

// exactOutput returns output i as an integer form in the plan's coordinates, and the multiple that this is.
func (c *Cell) exactOutput(i int) (form []rat.Rat, scale rat.Rat) {
	w := c.w
	near, slack := c.NearOutput(i)
	if form, ok := rounded(near, slack, w.integral); ok {
		return form, w.scale
	}
	if c.exact == nil || c.exactIndex != i {
		c.exact, c.exactIndex = w.backward.form(w.Plan, w.pattern(), test{int32(w.outputs().row + i), noRival}), i
	}
	return slices.Clone(c.exact), w.exact().scale
}

// AppendOutput appends bytes that are the same for two cells exactly when output i is one affine function
// on both. It needs [Outputs].
func (c *Cell) AppendOutput(key []byte, i int) []byte {
	const wide = math.MinInt64 // no small integer has this value
	if near, slack := c.NearOutput(i); isRoundable(slack, c.w.integral) {
		for _, x := range near {
			key = binary.AppendVarint(key, int64(math.Round(x)))
		}
		return key
	}
	form, _ := c.exactOutput(i)
	for _, x := range form {
		if n, ok := x.Int64(); ok {
			key = binary.AppendVarint(key, n)
		} else {
			n := x.Big().Num()
			digits := n.Bytes()
			key = append(binary.AppendVarint(binary.AppendVarint(key, wide), int64(n.Sign()*len(digits))), digits...)
		}
	}
	return key
}

// AppendMap is [Cell.AppendOutput] for all the outputs.
func (c *Cell) AppendMap(key []byte) []byte {
	for i := range c.w.outputs().args {
		key = c.AppendOutput(key, i)
	}
	return key
}

// AppendLiveRows appends the active rows that the outputs reach through active rows. Cells that agree on them
// have one map, though others may too. It needs [Outputs].
func (c *Cell) AppendLiveRows(key []byte) []byte {
	w, pattern := c.w, c.w.pattern()
	c.reached, c.live = c.reached[:0].grown(w.dim-1+len(w.gates)), c.live[:0].grown(len(w.rowGate))
	reach := func(a poly.Affine) {
		for i := range a.Weights {
			c.reached.add(int(a.Weights[i].Node))
		}
	}
	for _, a := range w.outputs().args {
		reach(a)
	}
	for i := len(w.gates) - 2; i >= 0; i-- {
		if g := &w.gates[i]; c.reached.has(w.dim - 1 + i) {
			if row := g.activeRow(pattern); row >= 0 {
				c.live.add(row)
				reach(g.args[row-g.row])
			}
		}
	}
	return c.live.appendTo(key)
}

// Output returns output i on c, exactly. An input that the box fixes has the slope 0. It needs [Outputs].
func (c *Cell) Output(i int) poly.Term {
	form, scale := c.exactOutput(i)
	for j := range form {
		form[j] = form[j].Quo(scale)
	}
	t := c.w.domain.term(form)
	if constant := c.w.circuit.Outputs()[i].Value.Bias; constant.IsInf() {
		t.Coeff = constant
	}
	return t
}

// Interior returns a point inside c, with few digits if it can. It needs [Interior].
func (c *Cell) Interior() poly.Point {
	w, walls := c.w, c.w.shape.wallCount(c.cell)
	centre := make([]float64, w.dim)
	if w.points != nil { // rounded from the exact vertices, the floats do not depend on the walker's history
		for v := range c.Vertices {
			w.points.exactAt(v.probe)
		}
	}
	w.shape.centre(c.cell, centre)
	x := make(poly.Point, len(w.domain.inputs))
	const maxDigits = 18
	for digits, unit := 0, int64(1); digits <= maxDigits; digits, unit = digits+1, unit*10 {
		for j, a := range w.domain.inputs {
			if x[j] = a.Bias; !a.IsConstant() {
				value := near(a.Bias) + near(a.Weights[0].Value)*centre[1+a.Weights[0].Node]/centre[0]
				if whole, ok := rat.FromFloat(math.Round(value * float64(unit))); ok && !whole.IsInf() {
					x[j] = whole.Quo(rat.Int(unit))
				}
			}
		}
		if w.hasInside(x, walls) {
			return x
		}
	}
	deepest, _ := w.deepestPoint(walls)
	return w.domain.point(deepest)
}

// hasInside reports whether the first walls are all positive at x.
func (w *walker) hasInside(x poly.Point, walls int) bool {
	exact, y := make([]rat.Rat, w.dim), make([]float64, w.dim)
	exact[0], y[0] = rat.Int(1), 1
	for i, a := range w.domain.coords {
		exact[1+i] = at(a, rat.Int(1), x)
		y[1+i] = near(exact[1+i])
	}
	floats.Scale(1/math.Abs(y[largest(y)]), y)
	for i := range walls {
		if i < w.domainWalls && !w.domain.boxed {
			continue
		}
		wl := &w.walls[i]
		value, tolerance := wl.side*dot(wl.form, y), forms.Tolerance(wl.slack, wl.norm, 4*roundoff)
		if value < -tolerance || !(value > tolerance) && rat.Dot(w.inward(i), exact).Sign() <= 0 { //nolint:staticcheck // NaN decides nothing
			return false
		}
	}
	return true
}

// InteriorOff returns a point inside c where t, which is not 0 on all of c, is not 0. It needs [Interior].
func (c *Cell) InteriorOff(t poly.Term) poly.Point {
	w, x := c.w, c.Interior()
	if !rat.Dot(t.Exponents, x).Add(t.Coeff).IsZero() {
		return x
	}
	j := slices.IndexFunc(t.Exponents, func(slope rat.Rat) bool { return !slope.IsZero() })
	for from, step := x[j], rat.Int(1); ; step = step.Mul(rat.New(1, 10)) {
		x[j] = from.Add(step)
		if w.hasInside(x, w.shape.wallCount(c.cell)) || w.stopped.Load() {
			return x
		}
	}
}

// deepestPoint finds, exactly, a point strictly inside the first walls, if there is one.
func (w *walker) deepestPoint(walls int) (y []rat.Rat, ok bool) {
	// Maximise s ≤ 1 with each wall at least s. The variable s takes the place of the constant coordinate.
	objective := make([]rat.Rat, w.dim)
	objective[0] = rat.Int(1)
	rows, limits := [][]rat.Rat{objective}, []rat.Rat{rat.Int(1)}
	for i := range walls {
		if i < w.domainWalls && !w.domain.boxed {
			continue
		}
		row := w.inward(i)
		limits, row[0] = append(limits, row[0]), rat.Int(-1)
		for c := range row {
			row[c] = row[c].Neg()
		}
		rows = append(rows, row)
	}
	solution, err := lp.Maximise(w.ctx, objective, rows, limits)
	if err != nil {
		w.stop(err)
		return objective, false
	}
	ok = solution.Value.Sign() > 0
	solution.Point[0] = rat.Int(1)
	return solution.Point, ok
}
