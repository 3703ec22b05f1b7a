package cells

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/poly/region/internal/forms"
	"github.com/tropic/tropic/rat"
)

// tests names one word of a table's rows.
type tests struct {
	table  *forms.Table
	word   int
	origin []int32 // the plan's row for each bit
	winner int32   // in a choice, the row from which those are subtracted; otherwise noRival
	known  uint64  // the bits whose integer forms are in exact
	exact  *[forms.WordRows][]rat.Rat
}

func (t *tests) reset(table *forms.Table, word int, origin []int32, winner int32) {
	t.table, t.word, t.origin, t.winner, t.known = table, word, origin, winner, 0
}

// exactRow returns the integer form of one of the tests. It holds for the whole subtree that they decide.
func (w *walker) exactRow(t *tests, bit int) []rat.Rat {
	if t.exact == nil {
		t.exact = new([forms.WordRows][]rat.Rat)
	}
	if t.known>>bit&1 == 0 {
		form := make([]float64, w.dim)
		t.table.Row(form, t.row(bit))
		t.exact[bit], t.known = w.exactForm(form, t.table.Slacks()[t.row(bit)], t.test(bit)), t.known|1<<bit
	}
	return t.exact[bit]
}

func (w *walker) exactForm(near []float64, slack float64, t test) []rat.Rat {
	if form, ok := rounded(near, slack, w.integral); ok {
		return form
	}
	return w.backward.form(w.Plan, w.pattern(), t)
}

func (t *tests) row(bit int) int { return t.word*forms.WordRows + bit }

func (t *tests) test(bit int) test {
	if t.winner == noRival {
		return test{t.origin[bit], noRival}
	}
	return test{t.winner, t.origin[bit]}
}

// A wall is a hyperplane on the path to the current cell. The first ones belong to the domain. Any other
// crossed the inside of the cell that it split, so no two are the same hyperplane.
type wall struct {
	form        []float64
	slack, norm float64
	length      float64 // at least the 2-norm of the exact form, in an integral plan
	side        float64 // ±1: the sign of the form inside the current cell
	test        test
	depth       int       // of the cell that it split
	parent      cell      // that cell
	exact       []rat.Rat // nil until needed
}

// addDomainWalls adds the lower and upper end of each side of a box. All of space has y₀ ≥ 0 instead, and then
// yⱼ = 0 for each j, which is no wall but pins down the vertices until some unit cuts the line along that axis.
func (w *walker) addDomainWalls() {
	add := func(constant rat.Rat, axis int, slope int64) {
		ends := []rat.Rat{constant, rat.Int(slope)}
		linalg.MakePrimitive(ends)
		size := rat.Max(ends[0].Abs(), ends[1].Abs())
		wl := wall{form: make([]float64, w.dim), exact: make([]rat.Rat, w.dim), side: 1}
		for i, col := range []int{0, axis} {
			wl.exact[col], wl.form[col] = ends[i], ratio(ends[i], size)
		}
		wl.norm = floats.Norm(wl.form, 1)
		wl.slack, wl.length = w.bounds.gamma*wl.norm, math.Sqrt(wl.norm)*near(size)*(1+8*roundoff)
		w.walls = append(w.walls, wl)
	}
	for axis := range w.dim {
		switch {
		case !w.domain.boxed:
			add(rat.Rat{}, axis, 1)
		case axis > 0:
			add(w.domain.sides[axis-1].Lo.Neg(), axis, 1)
			add(w.domain.sides[axis-1].Hi, axis, -1)
		}
	}
	w.domainWalls = len(w.walls)
}

// setWall makes a test wall number i, which splits the cell parent.
func (w *walker) setWall(i int, parent cell, t *tests, bit int) *wall {
	if i == len(w.walls) {
		w.walls = append(w.walls, wall{form: make([]float64, w.dim, forms.Padded(w.dim))})
	}
	wl, row := &w.walls[i], t.row(bit)
	t.table.Row(wl.form, row)
	wl.slack, wl.norm = t.table.Slacks()[row], t.table.Norms()[row]
	wl.test, wl.depth, wl.parent = t.test(bit), w.depth, parent
	if wl.exact != nil {
		wl.exact = nil
	}
	if w.integral {
		wl.length = math.Sqrt(dot(wl.form, wl.form)) + 2*wl.slack
	}
	return wl
}

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// exactWall returns the integer form of wall i, before its side is applied.
func (w *walker) exactWall(i int) []rat.Rat {
	wl := &w.walls[i]
	if wl.exact == nil {
		wl.exact = w.exactForm(wl.form, wl.slack, wl.test)
	}
	return wl.exact
}

// inward returns the integer form of wall i that is positive inside the current cell.
func (w *walker) inward(i int) []rat.Rat {
	form := make([]rat.Rat, w.dim)
	for c, x := range w.exactWall(i) {
		form[c] = x.Mul(rat.Int(int64(w.walls[i].side)))
	}
	return form
}

// isRoundable reports whether a form is known to be integral, with floats near enough to tell which it is.
// The slack is at least u times the norm, so such a form also fits an int64.
func isRoundable(slack float64, integral bool) bool { return integral && slack < 0.25 }

func rounded(form []float64, slack float64, integral bool) ([]rat.Rat, bool) {
	if isRoundable(slack, integral) {
		exact := make([]rat.Rat, len(form))
		for c, x := range form {
			exact[c] = rat.Int(int64(math.Round(x)))
		}
		return exact, true
	}
	return nil, false
}

// isSurelyInside reports whether floats show the first walls, other than the domain's, to be positive at y.
func (w *walker) isSurelyInside(y []float64, walls int) bool {
	for i := w.domainWalls; i < walls; i++ {
		if wl := &w.walls[i]; wl.side*dot(wl.form, y) > forms.Tolerance(wl.slack, wl.norm, 0) {
			continue
		}
		return false
	}
	return true
}
