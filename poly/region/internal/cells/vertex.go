package cells

import (
	"math"
	"slices"

	"github.com/tropic/tropic/poly/region/internal/forms"
	"github.com/tropic/tropic/rat"
)

// A vertexShape keeps a cell as the generators of its cone in homogeneous coordinates, so rays are ordinary
// vertices. A line counts as two opposite vertices, which come first. Each vertex is a probe whose Tag and More
// hold the walls that it lies on; they always include dim−1 independent ones.
type vertexShape struct {
	w        *walker
	stride   int
	rounding float64 // a bound on the 2-norm of an interpolation's roundings
	cells    []vertexCell
	probes   []forms.Probe
	points   []float64
	more     []uint64    // for walls past the first 64: a count of words, then the words
	exact    [][]rat.Rat // by point

	// Scratch for a split.
	above, below, on []forms.Probe
	edges            []forms.Edge
	ends             [][2]int32 // of each edge, in above and below
	tags, masks      []uint64
	others           [forms.WordRows]uint64
	sets             [3]bitset
	solver           solver
	zeros            bitset // gates known to be 0 at a vertex
}

type vertexCell struct {
	first, end   int // probes
	lines, walls int
	top          stackTop
}

// A stackTop is the length of each of a shape's stacks.
type stackTop struct{ cells, probes, points, more int }

// A point is a radius r, then coordinates y with 1/2 ≤ ‖y‖∞ ≤ 5/4. Some positive multiple of the exact vertex
// is within r of y in the 2-norm, and r ≤ maxRadius. In a cube, y₀ is 1 for both.
// In the stack a point comes after its grain (see [vertexShape.grain]), and is padded with zeros.
type point []float64

const maxRadius = 0x1p-16

func (p point) radius() float64   { return p[0] }
func (p point) coords() []float64 { return p[1:] }

// maxBoxDim is the largest dimension in which a box is kept as its vertices.
const maxBoxDim = 16

func newVertexShape(w *walker) *vertexShape {
	s := &vertexShape{w: w, stride: 2 + forms.Padded(w.dim), rounding: 8 * roundoff * math.Sqrt(float64(w.dim)), more: []uint64{0}}
	on, d := newBitset(w.domainWalls+1), w.dim-1
	add := func(y []float64) {
		at := s.newPoints(1)
		copy(s.point(at).coords(), y)
		s.probes = append(s.probes, s.newProbe(at, on))
	}
	y, lines := make([]float64, w.dim), 0
	if w.domain.boxed {
		for corner := range 1 << d {
			clear(on)
			y[0] = 1
			for j := range d {
				y[1+j] = float64(corner>>j&1*2 - 1)
				on.add(2*j + corner>>j&1)
			}
			if add(y); !w.domain.cube {
				s.setExact(s.probes[corner].Point, w.domain.corner(corner))
			}
		}
	} else {
		for wall := range w.dim {
			on.add(wall)
		}
		lines = d
		for i := range 2*d + 1 {
			axis := (1 + i/2) % w.dim
			y[axis] = float64(1 - i%2*2)
			on.remove(axis)
			add(y)
			on.add(axis)
			y[axis] = 0
		}
	}
	s.cells = []vertexCell{{end: len(s.probes), lines: lines, walls: w.domainWalls}}
	s.cells[0].top = s.top()
	return s
}

func (s *vertexShape) top() stackTop {
	return stackTop{len(s.cells), len(s.probes), len(s.points), len(s.more)}
}

func (s *vertexShape) root() cell           { return 0 }
func (s *vertexShape) wallCount(c cell) int { return s.cells[c].walls }
func (s *vertexShape) point(at int32) point { return s.points[at:][:1+s.w.dim] }

func (s *vertexShape) probesOf(c cell) []forms.Probe {
	return s.probes[s.cells[c].first:s.cells[c].end]
}

// newPoints returns the first of n new points. Whatever sets one must also set its grain.
func (s *vertexShape) newPoints(n int) int32 {
	at := len(s.points)
	s.points = slices.Grow(s.points, n*s.stride)[:at+n*s.stride]
	return int32(at + 1)
}

func (s *vertexShape) newProbe(at int32, on bitset) forms.Probe {
	p := forms.Probe{Point: at, Tag: on[0]}
	if len(on) > 1 {
		p.More = int32(len(s.more))
		s.more = append(append(s.more, uint64(len(on)-1)), on[1:]...)
	}
	return p
}

// wallsAt returns the walls that p lies on, in scratch set i, with room for the given number.
func (s *vertexShape) wallsAt(i int, p *forms.Probe, room int) bitset {
	s.sets[i] = append(append(s.sets[i][:0], p.Tag), s.more[p.More+1:][:s.more[p.More]]...)
	s.sets[i] = s.sets[i].grown(room)
	return s.sets[i]
}

func (s *vertexShape) liesOn(p *forms.Probe, wall int) bool {
	if wall < 64 {
		return p.Tag>>wall&1 != 0
	}
	return wall/64 <= int(s.more[p.More]) && s.more[int(p.More)+wall/64]>>(wall%64)&1 != 0
}

func (s *vertexShape) look(c cell, t *tests, rows uint64) { s.sign(s.probesOf(c), t, rows) }

func (s *vertexShape) settle(c cell, _ *tests, rows uint64) verdict {
	var pos, neg uint64
	signed, probes := rows, s.probesOf(c)
	for i := range probes {
		p := &probes[i]
		pos, neg, signed = pos|p.Pos, neg|p.Neg, signed&(p.Pos|p.Neg)
	}
	return verdict{positive: rows & pos &^ neg, negative: rows & neg &^ pos, open: rows & pos & neg, touching: rows &^ signed}
}

// soleWall returns the one wall through all of the chosen vertices of c, or −1. For the vertices of
// a face there is just one exactly when the face is a facet, since the walls are distinct.
func (s *vertexShape) soleWall(c cell, chosen func(*forms.Probe) bool) int {
	var common bitset
	probes, walls := s.probesOf(c), s.cells[c].walls
	for i := range probes {
		switch p := &probes[i]; {
		case !chosen(p):
		case common == nil:
			common = s.wallsAt(0, p, walls)
		case walls <= 64:
			common[0] &= p.Tag
		default:
			common.intersect(s.wallsAt(1, p, len(common)*64))
		}
	}
	if common.count() != 1 {
		return -1
	}
	return common.next(0)
}

func (s *vertexShape) facetOf(c cell, _ *tests, bit int) int {
	return s.soleWall(c, func(p *forms.Probe) bool { return (p.Pos|p.Neg)>>bit&1 == 0 })
}

func (s *vertexShape) isFacet(cell, int) bool { return true }

func (s *vertexShape) facets(c cell, facets bitset) {
	probes, doubtful := s.probesOf(c), newBitset(0)
	for i := range probes[2*s.cells[c].lines:] {
		// All the walls through a simple vertex carry facets, if no line is left.
		on := s.wallsAt(0, &probes[2*s.cells[c].lines+i], len(facets)*64)[:len(facets)]
		into := facets
		if on.count() != s.w.dim-1 || s.cells[c].lines > 0 {
			doubtful = doubtful.grown(len(facets) * 64)
			into = doubtful
		}
		for j, word := range on {
			into[j] |= word
		}
	}
	for wall := range doubtful.all {
		isAxis := !s.w.domain.boxed && wall > 0 && wall < s.w.domainWalls
		if !isAxis && !facets.has(wall) && s.soleWall(c, func(p *forms.Probe) bool { return s.liesOn(p, wall) }) == wall {
			facets.add(wall)
		}
	}
}

// atInfinity reports whether p is a ray.
func (s *vertexShape) atInfinity(p *forms.Probe) bool { return !s.w.domain.boxed && p.Tag&1 != 0 }

func (s *vertexShape) reaches(c cell) (negative, positive uint64) {
	if s.w.domain.boxed {
		return 0, 0
	}
	for _, p := range s.probesOf(c) {
		ray := -(p.Tag & 1)
		negative, positive = negative|ray&^p.Pos, positive|ray&^p.Neg
	}
	return negative, positive
}

func (s *vertexShape) centre(c cell, y []float64) {
	clear(y)
	probes := s.probesOf(c)[2*s.cells[c].lines:]
	for i := range probes {
		for col, x := range s.point(probes[i].Point).coords() {
			y[col] += x / float64(len(probes))
		}
	}
}
