package cells

import (
	"math/bits"
	"slices"

	"github.com/tropic/tropic/internal/simd"
	"github.com/tropic/tropic/poly/region/internal/forms"
)

// A cell is a handle on a shape's stack. Splitting a cell frees all that was made after it and its sibling.
type cell int32

// A shape keeps the geometry of the cells on the current path.
type shape interface {
	root() cell
	// wallCount returns how many of the walker's walls bound c.
	wallCount(c cell) int
	// look starts on new tests in c, in place of the previous ones.
	look(c cell, t *tests, rows uint64)
	// settle finds the signs on c of some of the rows.
	settle(c cell, t *tests, rows uint64) verdict
	// split cuts c by the first open row, and carries the rest over to both parts.
	split(c cell, t *tests, bit int, rest uint64) (negative, positive cell)
	// facetOf returns the wall on whose facet a settled row vanishes, or −1.
	facetOf(c cell, t *tests, bit int) int
	// facets adds to s the walls that may carry a facet of c, and isFacet tells which of those do.
	facets(c cell, s bitset)
	isFacet(c cell, wall int) bool
	// reaches returns the rows whose negative part of c is unbounded, and those whose positive part is.
	reaches(c cell) (negative, positive uint64)
	// centre sets y to a point that is probably inside c.
	centre(c cell, y []float64)
}

// A verdict sorts rows. Those in none of its first three sets are 0 on the whole cell.
type verdict struct {
	positive, negative uint64 // throughout the inside of the cell
	open               uint64 // the first of these crosses the cell, and the others may
	touching           uint64 // may be 0 on the cell's boundary
}

// A tie records that a row is 0, or level with the winner of its choice, on a wall's facet.
type tie struct{ row, wall int32 }

const wholeCell = -1 // in place of a wall

// A walker visits cells for one goroutine.
type walker struct {
	*Plan
	*run
	visitor Visitor
	kernels forms.Kernels
	shape   shape
	points  *vertexShape // the shape, if it is of that kind

	top, level  *level // the plan's own program, and the one in use
	folder      folder
	chooser     chooser
	backward    backward
	ones        []float64
	walls       []wall
	domainWalls int
	ties        []tie
	scratch     bitset
	tests       []tests // by step, in each of the two programs

	depth     int // of the current cell in the tree of splits
	fork      int // the least depth since the last cell was visited
	tasks     taskCursor
	found     int64 // cells that the run has not been told of
	current   Cell
	needCells bool // the visitor looks at the last split's parts
}

func newWalker(p *Plan, r *run, v Visitor) *walker {
	w := &walker{Plan: p, run: r, visitor: v, ones: slices.Repeat([]float64{1}, p.dim), needCells: r.job.Needs&(Facets|Vertices|Interior) != 0}
	w.kernels = forms.Kernels(simd.Active())
	cols := p.dim
	if w.addDomainWalls(); p.usesSimplex(r.job.Needs) {
		w.shape = newSimplexShape(w)
	} else {
		w.points = newVertexShape(w)
		w.shape = w.points
		cols += w.folder.prepare(p)
	}
	w.top = newLevel(&p.program, p.program.rows(), cols, p.dim, p.bounds.gamma)
	w.level, w.current.w = w.top, w
	w.tests = make([]tests, 2*len(p.program.steps)+1)
	return w
}

// walk runs the program from step i on, in c.
func (w *walker) walk(i int, c cell) {
	lv := w.level
	end := len(lv.steps)
	if w.job.Needs&Outputs == 0 {
		end = lv.lastCut + 1
	}
	for ; i < end; i++ {
		s := &lv.steps[i]
		if s.mayFold && w.points != nil && w.folder.entered != i {
			w.walkFoldable(i, c)
			return
		}
		if s.endGroup > s.firstGroup {
			w.folder.work += s.cost
			lv.table.Product(&lv.matrix, lv.active, s.firstGroup, s.endGroup, w.dim)
			lv.table.Measure(w.ones, w.bounds.gamma, s.firstGroup, s.endGroup)
		}
		if s.endRow > 0 {
			w.choose(i, c)
			return
		}
		if s.relus != 0 {
			t := &w.tests[i]
			if lv != w.top {
				t = &w.tests[len(w.top.steps)+i]
			}
			t.reset(lv.table, s.word, lv.origin[s.word*forms.WordRows:], noRival)
			w.shape.look(c, t, s.relus)
			w.cut(i, c, t, s.relus)
			return
		}
	}
	w.visit(c)
}

// cut splits c by those rows of step i that cross it, and goes on in each part.
func (w *walker) cut(i int, c cell, t *tests, rows uint64) {
	lv, ties := w.level, len(w.ties)
	v := w.settle(c, t, rows)
	lv.decide(t.word, rows&^v.open, v.positive)
	if v.open == 0 {
		w.walk(i+1, c)
		w.ties = w.ties[:ties]
		return
	}
	bit, first, rest := bits.TrailingZeros64(v.open), v.open&-v.open, v.open&(v.open-1)
	last := i == lv.lastCut && !w.needCells
	if last && w.visitor.Visit == nil && w.depth >= w.tasks.steered {
		if rest == 0 {
			w.count(2)
			return
		}
		if w.points != nil {
			w.count(w.points.chambers(c, t, v.open))
			return
		}
	}
	// Most cells come from a last split, whose parts need not be built.
	skip, wall, parts := last && rest == 0, w.shape.wallCount(c), [2]cell{c, c}
	var reaches [2]uint64
	if skip {
		reaches[0], reaches[1] = w.shape.reaches(c)
	} else {
		parts[0], parts[1] = w.shape.split(c, t, bit, rest)
	}
	for side, part := range parts {
		depth := w.depth
		if !w.descend(1) {
			continue
		}
		lv.decide(t.word, first, -uint64(side))
		if skip {
			w.current.skipped, w.current.unbounded = true, reaches[side]&first != 0
			w.walk(i+1, part)
			w.current.skipped = false
		} else {
			w.walls[wall].side = float64(2*side - 1)
			w.cut(i, part, t, rest)
		}
		w.ascend(depth)
	}
	w.ties = w.ties[:ties]
}

// settle is the shape's settle, and records the ties that it finds if the visitor wants facets.
func (w *walker) settle(c cell, t *tests, rows uint64) verdict {
	if rows == 0 {
		return verdict{}
	}
	v := w.shape.settle(c, t, rows)
	if w.job.Needs&Facets == 0 {
		return v
	}
	signed := v.positive | v.negative
	for rest := rows &^ v.open & (v.touching | ^signed); rest != 0; rest &= rest - 1 {
		bit := bits.TrailingZeros64(rest)
		if signed>>bit&1 == 0 {
			w.ties = append(w.ties, tie{t.origin[bit], wholeCell})
		} else if wall := w.shape.facetOf(c, t, bit); wall >= w.domainWalls {
			w.ties = append(w.ties, tie{t.origin[bit], int32(wall)})
		}
	}
	return v
}

// pattern returns the plan's rows that are positive or win on the current cell, in a scratch set.
// Rows not yet decided have any value.
func (w *walker) pattern() bitset {
	w.scratch = append(w.scratch[:0], w.top.active...)
	if lv := w.level; lv != w.top {
		for row, origin := range lv.origin {
			if origin < 0 {
				continue
			}
			if w.scratch.remove(int(origin)); lv.active.has(row) != lv.flipped.has(row) {
				w.scratch.add(int(origin))
			}
		}
	}
	return w.scratch
}
