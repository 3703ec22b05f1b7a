package cells

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/poly/region/internal/forms"
	"github.com/tropic/tropic/rat"
)

// simplexDim is the least dimension in which a box's cells have too many vertices to keep.
const simplexDim = 8

func (p *Plan) usesSimplex(needs Needs) bool { return p.simplex && needs&Vertices == 0 }

// A simplexShape keeps a cell of a box as the solved linear program for its deepest point. A new wall is one
// more constraint, so a few dual pivots from the parent's dictionary solve a part. The floats only propose:
// a part exists if its point is checked to be inside, and is empty if its multipliers are checked to show so.
type simplexShape struct {
	w       *walker
	cells   []*simplexCell
	parts   [2]cell // those that settle found for the first open row, or −1
	sum     []float64
	support []int // the walls with multipliers
}

type simplexCell struct {
	dictionary
	centre  []float64
	inside  bool // the centre is checked to be
	walls   int
	sibling cell // the later of this cell and its sibling
}

func newSimplexShape(w *walker) *simplexShape {
	s := &simplexShape{w: w, sum: make([]float64, w.dim)}
	root := s.slot(0)
	root.start(w.dim - 1)
	root.kernels = w.kernels
	root.walls, root.inside, root.centre[0] = w.domainWalls, true, 1
	return s
}

func (s *simplexShape) slot(c cell) *simplexCell {
	for int(c) >= len(s.cells) {
		s.cells = append(s.cells, &simplexCell{centre: make([]float64, s.w.dim)})
	}
	return s.cells[c]
}

func (s *simplexShape) root() cell                               { return 0 }
func (s *simplexShape) wallCount(c cell) int                     { return s.cells[c].walls }
func (s *simplexShape) look(cell, *tests, uint64)                {}
func (s *simplexShape) reaches(cell) (negative, positive uint64) { return 0, 0 }

func (s *simplexShape) centre(c cell, y []float64) {
	shrink := 1 - min(s.cells[c].depth(), 1)/2 // off the box's boundary, by less than the depth
	for j, x := range s.cells[c].centre {
		y[j] = x * shrink
	}
	y[0] = 1
}

func (s *simplexShape) settle(c cell, t *tests, rows uint64) (v verdict) {
	parent := s.cells[c]
	for ; rows != 0; rows &= rows - 1 {
		row := rows & -rows
		wl := s.w.setWall(parent.walls, c, t, bits.TrailingZeros64(rows))
		if wl.slack == 0 {
			continue
		}
		var exists [2]bool
		s.parts = [2]cell{-1, -1}
		constant, tolerance := math.Abs(wl.form[0]), forms.Tolerance(wl.slack, wl.norm, 0)
		if constant-(wl.norm-constant) > tolerance { // the constant outweighs the rest on the whole box
			exists = [2]bool{wl.form[0] < 0, wl.form[0] > 0}
		} else {
			value := dot(wl.form, parent.centre)
			for side := range 2 {
				if exists[side] = parent.inside && float64(2*side-1)*value > tolerance; exists[side] {
					continue
				}
				outcome := s.part(c, side)
				if exists[side] = outcome == nonEmpty; outcome == touches {
					v.touching |= row
				}
			}
		}
		switch {
		case exists[0] && exists[1]:
			v.open = rows
			return v
		case exists[0]:
			v.negative |= row
		case exists[1]:
			v.positive |= row
		}
	}
	return v
}

func (s *simplexShape) split(c cell, _ *tests, _ int, _ uint64) (negative, positive cell) {
	for side, part := range s.parts {
		if part < 0 {
			s.solvePart(c, side)
		}
	}
	return s.parts[0], s.parts[1]
}

type outcome uint8

const (
	nonEmpty outcome = iota
	empty
	touches // empty, but its closure may not be
	unknown
)

// solvePart solves, in floats, the part of c on one side of its next wall.
func (s *simplexShape) solvePart(c cell, side int) outcome {
	parent := s.cells[c]
	s.parts[side] = parent.sibling + 1 + cell(side)
	part := s.slot(s.parts[side])
	part.sibling = parent.sibling + 2
	s.w.walls[parent.walls].side = float64(2*side - 1)
	return s.solve(part, parent, parent.walls+1)
}

func (s *simplexShape) part(c cell, side int) outcome {
	if o := s.solvePart(c, side); o != unknown {
		return o
	}
	return s.solveExactly(s.cells[c].walls + 1)
}

// solve sets part to from, with more of the walker's walls.
func (s *simplexShape) solve(part, from *simplexCell, walls int) outcome {
	part.copyFrom(&from.dictionary)
	for i := from.walls; i < walls; i++ {
		wl := &s.w.walls[i]
		part.constrain(i, wl.form, wl.side/wl.norm)
	}
	part.walls, part.inside = walls, false
	if part.optimise(); part.depth() > 0 {
		part.point(part.centre)
		if part.inside = s.w.isSurelyInside(part.centre, walls); part.inside {
			return nonEmpty
		}
	}
	return s.checkEmpty(part)
}

// checkEmpty tries the dictionary's multipliers λ ≥ 0 as a proof. On the box, Σλᵢ·wallᵢ is at most its constant
// plus the magnitudes of its slopes, give or take Σλᵢ·slackᵢ; inside a cell it would be positive.
//
// In an integral plan a small bound will do. If the walls with multipliers leave the box an inside, then each
// is at least 1/H at some vertex of what is left, with H the product of their lengths (Cramer and Hadamard).
func (s *simplexShape) checkEmpty(part *simplexCell) outcome {
	clear(s.sum)
	s.support = s.support[:0]
	slack, heaviest, height := 0.0, 0.0, 1.0
	for wall, multiplier := range part.multipliers {
		wl := &s.w.walls[wall]
		multiplier /= wl.norm
		addScaled(s.sum, multiplier*wl.side, wl.form)
		slack, heaviest, height = slack+multiplier*wl.slack, max(heaviest, multiplier), height*max(1, wl.length)
		s.support = append(s.support, wall)
	}
	bound := s.sum[0]
	for _, x := range s.sum[1:] {
		bound += math.Abs(x)
	}
	// Twice the usual tolerance, since each term goes through two sums.
	switch bound += 2 * forms.Tolerance(slack, 0, 0); {
	case bound < 0:
		return empty
	case s.w.integral && 2*bound*height*s.w.bounds.grain < heaviest, s.hasExactProof(slack):
		return touches
	default:
		return unknown
	}
}

// hasExactProof looks for integer multipliers on the same walls, whose sum is 0 where the floats' sum is greatest,
// and has no slope where that has next to none. It reports whether they show that the box has nothing left.
func (s *simplexShape) hasExactProof(slack float64) bool {
	const flat = 1e4 // slacks; a wrong guess only fails the proof
	walls, conditions := make([][]rat.Rat, len(s.support)), linalg.Matrix(s.w.dim, len(s.support))
	for k, wall := range s.support {
		walls[k] = s.w.inward(wall)
		for c, x := range walls[k] {
			switch {
			case c > 0 && math.Abs(s.sum[c]) < flat*slack:
				conditions[c][k] = x
			case c > 0 && s.sum[c] < 0:
				conditions[0][k] = conditions[0][k].Sub(x)
			default:
				conditions[0][k] = conditions[0][k].Add(x)
			}
		}
	}
	sum, positive := make([]rat.Rat, s.w.dim), false
	for k, multiplier := range linalg.Orthogonal(conditions, len(walls)) {
		sum, positive = linalg.AddScaled(sum, multiplier.Abs(), walls[k]), positive || !multiplier.IsZero()
	}
	bound := sum[0]
	for _, x := range sum[1:] {
		bound = bound.Add(x.Abs())
	}
	return positive && bound.Sign() <= 0
}

func (s *simplexShape) solveExactly(walls int) outcome {
	if _, ok := s.w.deepestPoint(walls); ok {
		return nonEmpty
	}
	return touches
}

func (s *simplexShape) facetOf(c cell, t *tests, bit int) int {
	walls := s.cells[c].walls
	saved, savedForm := s.w.walls[walls], slices.Clone(s.w.walls[walls].form) // settle may have left an open row there
	defer func() { s.w.walls[walls] = saved; copy(saved.form, savedForm) }()
	s.w.setWall(walls, c, t, bit)
	form := s.w.exactWall(walls)
	for i := s.w.domainWalls; i < walls; i++ {
		if areParallel(form, s.w.exactWall(i)) {
			return i
		}
	}
	return -1
}

func areParallel(a, b []rat.Rat) bool {
	lead := slices.IndexFunc(b, func(x rat.Rat) bool { return !x.IsZero() })
	for c := range a {
		if !linalg.Cross(a[c], b[lead], a[lead], b[c], rat.Int(1)).IsZero() {
			return false
		}
	}
	return true
}

// facets leaves out the walls of the box.
func (s *simplexShape) facets(c cell, facets bitset) {
	for i := s.w.domainWalls; i < s.cells[c].walls; i++ {
		facets.add(i)
	}
}

// isFacet reports whether a wall has room on its other side.
func (s *simplexShape) isFacet(c cell, wall int) bool {
	walls, trial, wl := s.cells[c].walls, s.slot(s.cells[c].sibling+1), &s.w.walls[wall]
	wl.side = -wl.side
	o := s.solve(trial, s.cells[wl.parent], walls)
	if o == unknown {
		o = s.solveExactly(walls)
	}
	wl.side = -wl.side
	return o == nonEmpty
}
