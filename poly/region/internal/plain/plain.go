// Package plain finds regions the slow, obvious way, as the tests' oracle: it tries every argument of every unit
// in every cell, and asks a rational linear program whether anything is left. It shares no code with the walk.
package plain

import (
	"context"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/internal/lp"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A Form (c, a₁, …, a_d) is the function c + a·x.
type Form = []rat.Rat

// A Cell is where all its walls are positive. The walls are primitive and distinct.
type Cell struct {
	Walls   []Form
	Outputs []Form
}

// Cells returns the activation regions of c within a box of {lo, hi} pairs, or everywhere.
// An input that the box fixes stays a free coordinate that nothing reads.
func Cells(c *poly.Circuit, box [][2]rat.Rat) []Cell {
	d := len(c.Vars())
	inputs := linalg.Matrix(d, d+1)
	var walls []Form
	for j, x := range inputs {
		if x[1+j] = rat.Int(1); box == nil {
			continue
		} else if box[j][0].Equal(box[j][1]) {
			x[0], x[1+j] = box[j][0], rat.Rat{}
			continue
		}
		above, below := slices.Clone(x), linalg.Neg(x)
		above[0], below[0] = box[j][0].Neg(), box[j][1]
		walls = with(with(walls, above), below)
	}
	var cells []Cell
	var walk func(nodes, walls []Form)
	walk = func(nodes, walls []Form) {
		formOf := func(a poly.Affine) Form {
			f := make(Form, d+1)
			f[0] = a.Bias
			for _, w := range a.Weights {
				f = linalg.AddScaled(f, w.Value, nodes[w.Node])
			}
			return f
		}
		if len(nodes) == d+len(c.Units()) {
			cell := Cell{Walls: walls}
			for _, out := range c.Outputs() {
				cell.Outputs = append(cell.Outputs, formOf(out.Value))
			}
			cells = append(cells, cell)
			return
		}
		u := c.Units()[len(nodes)-d]
		var args []Form
		for _, arg := range u.Args {
			args = append(args, formOf(arg))
		}
		for winner, part := range Winners(walls, args, u.Op) {
			walk(append(slices.Clip(nodes), args[winner]), part)
		}
	}
	walk(inputs, walls)
	return cells
}

// Winners yields each form that is best on an open part of a cell, the first of identical ones, with that part.
func Winners(walls, forms []Form, op poly.Convention) func(func(int, []Form) bool) {
	return func(yield func(int, []Form) bool) {
		var winners []int
		var parts [][]Form
		for i, f := range forms {
			part := walls
			for k, rival := range forms {
				if margin := linalg.Sub(f, rival); k < i || !linalg.IsZero(margin) {
					part = with(part, linalg.AddScaled(make(Form, len(f)), rat.Int(int64(op.Sign())), margin))
				}
			}
			if isOpen(part, nil, len(f)) {
				winners, parts = append(winners, i), append(parts, part)
			}
		}
		for k, winner := range winners {
			if len(winners) == 1 {
				parts[k] = walls
			}
			if !yield(winner, parts[k]) {
				return
			}
		}
	}
}

func with(walls []Form, wall Form) []Form {
	if wall, _ = linalg.Primitive(wall); slices.ContainsFunc(walls, func(w Form) bool { return Same(w, wall) }) {
		return walls
	}
	return append(slices.Clip(walls), wall)
}

// Same reports whether two forms are equal.
func Same(a, b Form) bool { return linalg.Compare(a, b) == 0 }

// Maximum maximises a form where all the walls are at least 0. It is +∞ if unbounded, and −∞ if there is no such point.
func Maximum(f Form, walls []Form) rat.Rat {
	var rows [][]rat.Rat
	var limits []rat.Rat
	for _, w := range walls {
		rows, limits = append(rows, linalg.Neg(w[1:])), append(limits, w[0])
	}
	solution, _ := lp.Maximise(context.Background(), f[1:], rows, limits) // only a context can fail it
	switch solution.Status {
	case lp.Unbounded:
		return rat.Inf(1)
	case lp.Infeasible:
		return rat.Inf(-1)
	default:
		return solution.Value.Add(f[0])
	}
}

// isOpen reports whether all the walls are positive at some point, on the plane where a form is 0 if one is given.
func isOpen(walls []Form, plane Form, size int) bool {
	var lifted []Form
	for _, w := range walls {
		lifted = append(lifted, append(slices.Clip(w), rat.Int(-1)))
	}
	if plane != nil {
		plane = append(slices.Clip(plane), rat.Rat{})
		lifted = append(lifted, plane, linalg.Neg(plane))
	}
	return Maximum(append(make(Form, size), rat.Int(1)), lifted).Sign() > 0
}

// SharedFacet returns the wall of a on which it shares a facet with b, or nil.
func SharedFacet(a, b Cell) Form {
	for _, w := range a.Walls {
		isPlane := func(v Form) bool { return Same(v, w) || Same(v, linalg.Neg(w)) }
		if slices.ContainsFunc(b.Walls, func(v Form) bool { return Same(v, linalg.Neg(w)) }) &&
			isOpen(slices.DeleteFunc(slices.Concat(a.Walls, b.Walls), isPlane), w, len(w)) {
			return w
		}
	}
	return nil
}

// Components labels each cell with the first of those that it reaches through pairs that join.
func Components(cells []Cell, joins func(a, b Cell) bool) []int {
	labels := slices.Repeat([]int{-1}, len(cells))
	var spread func(i, label int)
	spread = func(i, label int) {
		labels[i] = label
		for k := range cells {
			if labels[k] < 0 && joins(cells[i], cells[k]) {
				spread(k, label)
			}
		}
	}
	for i := range cells {
		if labels[i] < 0 {
			spread(i, i)
		}
	}
	return labels
}

// LinearRegions labels each cell with the first of its linear region.
func LinearRegions(cells []Cell) []int {
	return Components(cells, func(a, b Cell) bool {
		return slices.EqualFunc(a.Outputs, b.Outputs, Same) && SharedFacet(a, b) != nil
	})
}

// Distinct counts the labels.
func Distinct(labels []int) int { return len(slices.Compact(slices.Sorted(slices.Values(labels)))) }

// Bounded reports whether c is bounded.
func (c Cell) Bounded() bool {
	for j := 1; j < len(c.Outputs[0]); j++ {
		axis := make(Form, len(c.Outputs[0]))
		if axis[j] = rat.Int(1); Maximum(axis, c.Walls).IsInf() || Maximum(linalg.Neg(axis), c.Walls).IsInf() {
			return false
		}
	}
	return true
}

// ClassRegions counts the connected parts of the set where one output alone is greatest.
func ClassRegions(cells []Cell, class int) int {
	var parts []Cell
	for _, c := range cells {
		part := c
		for k, rival := range c.Outputs {
			if k != class {
				part.Walls = with(part.Walls, linalg.Sub(c.Outputs[class], rival))
			}
		}
		if isOpen(part.Walls, nil, len(c.Outputs[0])) {
			parts = append(parts, part)
		}
	}
	return Distinct(Components(parts, func(a, b Cell) bool {
		plane := SharedFacet(a, b)
		for k, rival := range a.Outputs {
			if margin, _ := linalg.Primitive(linalg.Sub(a.Outputs[class], rival)); plane == nil || k != class && Same(margin, plane) {
				return false
			}
		}
		return true
	}))
}
