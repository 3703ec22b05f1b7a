package cells

import (
	"encoding/binary"

	"github.com/tropic/tropic/poly"
)

// A Facet is one facet of a cell, valid until the next is yielded.
type Facet struct {
	c    *Cell
	wall int
	tied bitset // the rows that are positive, win or tie on the facet

	confirmed bool
}

// Facets yields the facets of c, other than the one at infinity. Those on the box are left out unless the job
// also needs [Vertices]. It needs [Facets].
func (c *Cell) Facets(yield func(*Facet) bool) {
	c.LikelyFacets(func(f *Facet) bool { return !f.Confirm() || yield(f) })
}

// Confirm reports whether a likely facet is one.
func (f *Facet) Confirm() bool { return f.confirmed || f.c.w.shape.isFacet(f.c.cell, f.wall) }

// LikelyFacets is like [Cell.Facets], but may also yield walls that only [Facet.Confirm] would rule out.
// If one has the key of another cell's true facet, then it is that facet: no other row ties on it, so the closure of
// its cell holds every point with that key.
func (c *Cell) LikelyFacets(yield func(*Facet) bool) {
	w := c.w
	c.facets = c.facets[:0].grown(w.shape.wallCount(c.cell))
	w.shape.facets(c.cell, c.facets)
	if !w.domain.boxed || w.job.Needs&Vertices == 0 {
		c.facets.removeRange(0, w.domainWalls)
	}
	c.findTied()
	f := &c.facet
	f.c = c
	for f.wall = range c.facets.all {
		f.tied = append(f.tied[:0], c.tied...)
		if t := w.walls[f.wall].test; f.Inner() {
			f.tied.add(int(t.row))
			f.tied.add(int(max(t.rival, 0)))
		}
		f.confirmed = false
		for _, t := range w.ties {
			if int(t.wall) == f.wall {
				f.tied.add(int(t.row))
				f.confirmed = true
			}
		}
		if (!f.confirmed || w.shape.isFacet(c.cell, f.wall)) && !yield(f) {
			return
		}
	}
}

func (c *Cell) findTied() {
	c.tied = append(c.tied[:0], c.w.pattern()...)
	for _, t := range c.w.ties {
		if t.wall == wholeCell {
			c.tied.add(int(t.row))
		}
	}
}

// Leaders appends the outputs that are greatest throughout c. It needs a contest, and [Facets].
func (c *Cell) Leaders(outputs []int) []int {
	c.findTied()
	return c.w.appendLeaders(outputs, c.tied)
}

// Leaders appends the outputs that are greatest on an inner facet. It needs a contest.
func (f *Facet) Leaders(outputs []int) []int { return f.c.w.appendLeaders(outputs, f.tied) }

func (p *Plan) appendLeaders(outputs []int, tied bitset) []int {
	for k := range p.outputs().args {
		if tied.has(p.outputs().row + k) {
			outputs = append(outputs, k)
		}
	}
	return outputs
}

// Inner reports whether another cell lies across f.
func (f *Facet) Inner() bool { return f.wall >= f.c.w.domainWalls }

// WithinTask reports whether the cell across an inner facet belongs to the same task.
func (f *Facet) WithinTask() bool { return f.c.w.walls[f.wall].depth >= f.c.w.job.TaskDepth }

// AppendKey appends bytes that are the same for the two cells that share an inner facet, and for no other facet.
//
// The cells form a polyhedral complex, so both see the same rows as positive, winning or tied there, and both
// owe the wall to the same gate. The points with those rows non-negative and the others not positive are a
// convex set on which every row is affine, so it has only one such face.
func (f *Facet) AppendKey(key []byte) []byte {
	w := f.c.w
	key = binary.AppendUvarint(key, uint64(w.rowGate[w.walls[f.wall].test.row]))
	end := len(key) + (len(w.rowGate)+7)/8
	return f.tied.appendTo(key)[:end]
}

// Inequality returns a function that is 0 on f and positive inside the cell.
func (f *Facet) Inequality() poly.Term { return f.c.w.domain.term(f.c.w.inward(f.wall)) }

// Has reports whether v lies on f.
func (f *Facet) Has(v Vertex) bool { return v.w.points.liesOn(v.probe, f.wall) }
