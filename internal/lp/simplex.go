// Package lp solves linear programs exactly, and finds the extreme points of a finite set.
package lp

import (
	"context"
	"math/big"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// A Status says how a linear program ended.
type Status uint8

// The outcomes of a linear program.
const (
	Optimal Status = iota
	Infeasible
	Unbounded
)

// A Solution is the outcome of [Maximise].
type Solution struct {
	Status Status
	Point  []rat.Rat // optimal, or merely feasible if the program is unbounded
	Value  rat.Rat   // of the objective at Point
	Ray    []rat.Rat // if unbounded, a direction from Point that stays feasible and raises the objective
}

// Maximise maximises c·x over the x with a·x ≤ b. The variables are free. It fails only if ctx ends.
func Maximise(ctx context.Context, c []rat.Rat, a [][]rat.Rat, b []rat.Rat) (Solution, error) {
	d := newDictionary(c, a, b)
	d.enterFreeVariables()
	if feasible, err := d.findFeasible(ctx); !feasible {
		return Solution{Status: Infeasible}, err
	}
	col, err := d.optimise(ctx)
	if err != nil {
		return Solution{}, err
	}
	s := Solution{Point: d.column(0)}
	s.Value = rat.Dot(c, s.Point)
	if col > 0 {
		s.Status, s.Ray = Unbounded, d.column(col)
		if v := d.nonbasic[col]; d.isFree(v) {
			s.Ray[v] = rat.Int(1)
		}
		if d.objective()[col].Sign() < 0 {
			s.Ray = linalg.Neg(s.Ray)
		}
	}
	return s, nil
}

// A dictionary writes each basic variable, and last the objective, as (row[0] + Σ row[j]·nonbasic[j]) / scale.
// Variables below free are the x; the others are slacks, which must not be negative.
type dictionary struct {
	rows            [][]big.Int
	scale           big.Int // positive
	basic, nonbasic []int
	free            int
	left, right     big.Int // scratch
}

func newDictionary(c []rat.Rat, a [][]rat.Rat, b []rat.Rat) *dictionary {
	n := len(c)
	d := &dictionary{free: n, nonbasic: make([]int, n+1)}
	d.scale.SetInt64(1)
	for j := range d.nonbasic {
		d.nonbasic[j] = j - 1
	}
	entries, values := make([]big.Int, (len(a)+1)*(n+1)), make([]rat.Rat, n+1)
	addRow := func() {
		linalg.Integers(entries, values)
		d.rows, entries = append(d.rows, entries[:n+1]), entries[n+1:]
	}
	for i, row := range a {
		values[0] = b[i]
		for j, x := range row {
			values[j+1] = x.Neg()
		}
		addRow()
		d.basic = append(d.basic, n+i)
	}
	values[0] = rat.Rat{}
	copy(values[1:], c)
	addRow()
	return d
}

func (d *dictionary) isFree(variable int) bool { return variable < d.free }

func (d *dictionary) objective() []big.Int { return d.rows[len(d.basic)] }

// column returns the entries of a column that belong to the x.
func (d *dictionary) column(col int) []rat.Rat {
	x := make([]rat.Rat, d.free)
	for i, v := range d.basic {
		if d.isFree(v) {
			x[v] = rat.FromFrac(&d.rows[i][col], &d.scale)
		}
	}
	return x
}

// enterFreeVariables makes basic every x that some slack depends on. They never leave again.
func (d *dictionary) enterFreeVariables() {
	for col := 1; col <= d.free; col++ {
		for i, v := range d.basic {
			if !d.isFree(v) && d.rows[i][col].Sign() != 0 {
				d.pivot(i, col)
				break
			}
		}
	}
}

// findFeasible is the dual simplex method for a zero objective. It repairs the most negative slack at
// first, and then the one of least index, which cannot cycle (Bland's rule).
func (d *dictionary) findFeasible(ctx context.Context) (bool, error) {
	for step := 0; ctx.Err() == nil; step++ {
		row, greedy := -1, step < len(d.rows)
		for i, v := range d.basic {
			if value := &d.rows[i][0]; !d.isFree(v) && value.Sign() < 0 &&
				(row < 0 || greedy && value.Cmp(&d.rows[row][0]) < 0 || !greedy && v < d.basic[row]) {
				row = i
			}
		}
		if row < 0 {
			return true, nil
		}
		col := d.entering(d.rows[row], greedy)
		if col == 0 {
			return false, nil
		}
		d.pivot(row, col)
	}
	return false, ctx.Err()
}

// optimise is the primal simplex method. It returns the column of an unbounded direction, or 0 at an optimum.
func (d *dictionary) optimise(ctx context.Context) (int, error) {
	for col := 1; col <= d.free; col++ {
		if d.isFree(d.nonbasic[col]) && d.objective()[col].Sign() != 0 {
			return col, nil
		}
	}
	for stalled := 0; ctx.Err() == nil; {
		col := d.entering(d.objective(), stalled <= d.free) // Bland's rule ends a long stall
		if col == 0 {
			return 0, nil
		}
		row := d.leaving(col)
		if row < 0 {
			return col, nil
		}
		if stalled++; d.rows[row][0].Sign() != 0 {
			stalled = 0
		}
		d.pivot(row, col)
	}
	return 0, ctx.Err()
}

// entering returns a column that raises row, or 0: the steepest if greedy, else that of the least variable.
func (d *dictionary) entering(row []big.Int, greedy bool) (col int) {
	for j := 1; j < len(row); j++ {
		if row[j].Sign() > 0 && (col == 0 || greedy && row[j].Cmp(&row[col]) > 0 || !greedy && d.nonbasic[j] < d.nonbasic[col]) {
			col = j
		}
	}
	return col
}

// leaving returns the row of the slack that first reaches 0 as the column's variable grows, or −1.
func (d *dictionary) leaving(col int) int {
	best := -1
	for i, v := range d.basic {
		if d.isFree(v) || d.rows[i][col].Sign() >= 0 {
			continue
		}
		if best >= 0 {
			d.left.Mul(&d.rows[i][0], &d.rows[best][col])
			d.right.Mul(&d.rows[best][0], &d.rows[i][col])
			if order := d.left.Cmp(&d.right); order < 0 || order == 0 && v > d.basic[best] {
				continue
			}
		}
		best = i
	}
	return best
}

// pivot exchanges a basic variable for a nonbasic one. Every entry stays a minor of the input.
func (d *dictionary) pivot(row, col int) {
	pivotRow := d.rows[row]
	pivot := new(big.Int).Set(&pivotRow[col])
	pivotRow[col].Neg(&d.scale)
	for j := range pivotRow {
		if pivot.Sign() > 0 {
			pivotRow[j].Neg(&pivotRow[j])
		}
	}
	pivot.Abs(pivot)
	var factor big.Int
	for _, other := range slices.Concat(d.rows[:row], d.rows[row+1:]) {
		factor.Set(&other[col])
		other[col].SetInt64(0)
		for j := range other {
			d.left.Add(d.left.Mul(&other[j], pivot), d.right.Mul(&factor, &pivotRow[j]))
			other[j].QuoRem(&d.left, &d.scale, &d.right)
		}
	}
	d.scale.Set(pivot)
	d.basic[row], d.nonbasic[col] = d.nonbasic[col], d.basic[row]
}
