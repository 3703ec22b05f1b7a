package cells

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tropic/tropic/poly/region/internal/forms"
)

func (s *vertexShape) split(c cell, t *tests, bit int, rest uint64) (negative, positive cell) {
	parent := s.section(c, t, bit, rest)
	negative, positive = s.push(parent, s.below), s.push(parent, s.above)
	top := s.top()
	s.cells[negative].top, s.cells[positive].top = top, top
	return negative, positive
}

// push adds the cell whose vertices are those of the latest section and the given ones.
func (s *vertexShape) push(like vertexCell, others []forms.Probe) cell {
	like.first = len(s.probes)
	s.probes = append(append(s.probes, s.on...), others...)
	like.end = len(s.probes)
	s.cells = append(s.cells, like)
	return cell(len(s.cells) - 1)
}

// chambers counts the parts into which the rows cut c, without building them. Adding a hyperplane to an
// arrangement adds one chamber for each chamber of its section, and sections have fewer vertices than parts.
func (s *vertexShape) chambers(c cell, t *tests, rows uint64) int64 {
	count := int64(1)
	for rows != 0 && !s.w.stopped.Load() {
		bit := bits.TrailingZeros64(rows)
		if rows &= rows - 1; rows == 0 {
			return count + 1
		}
		like := s.section(c, t, bit, rows)
		var pos, neg uint64
		for i := range s.on {
			pos, neg = pos|s.on[i].Pos, neg|s.on[i].Neg
		}
		switch open := rows & pos & neg; {
		case rows&^(pos|neg) != 0: // a later row is the same hyperplane, and is counted in its turn
		case open&(open-1) == 0:
			count += int64(1 + bits.OnesCount64(open))
		default:
			section := s.push(like, nil)
			s.cells[section].top = s.top()
			count += s.chambers(section, t, open)
		}
	}
	return count
}

// section makes a crossing row the next wall. It sorts the vertices of c into above and below, and puts those of
// the cut, with the signs of the remaining rows, into on. It returns the counts of lines and walls after the cut.
func (s *vertexShape) section(c cell, t *tests, bit int, rest uint64) vertexCell {
	parent := s.cells[c]
	s.cells, s.probes = s.cells[:parent.top.cells], s.probes[:parent.top.probes]
	s.points, s.more = s.points[:parent.top.points], s.more[:parent.top.more]
	wl, probes := s.w.setWall(parent.walls, c, t, bit), s.probes[parent.first:parent.end]

	above, below := slices.Grow(s.above[:0], len(probes))[:len(probes)], slices.Grow(s.below[:0], len(probes))[:len(probes)]
	var aboves, belows uint64
	for i := range probes { // without branches, since the signs cannot be predicted
		p := &probes[i]
		above[aboves], below[belows] = *p, *p
		aboves, belows = aboves+p.Pos>>(bit&63)&1, belows+p.Neg>>(bit&63)&1
	}
	s.above, s.below, s.on = above[:aboves], below[:belows], s.on[:0]

	if parent.lines > 0 && slices.ContainsFunc(probes[:2*parent.lines], func(p forms.Probe) bool { return p.Pos>>bit&1 != 0 }) {
		s.cutLine(parent, wl, bit)
		s.sign(s.on, t, rest)
		return vertexCell{lines: parent.lines - 1, walls: parent.walls + 1}
	}
	for i := 0; len(s.on)+int(aboves+belows) < len(probes); i++ {
		if p := probes[i]; (p.Pos|p.Neg)>>bit&1 == 0 {
			on := s.wallsAt(0, &p, parent.walls+1)
			on.add(parent.walls)
			moved := s.newProbe(p.Point, on)
			moved.Pos, moved.Neg = p.Pos, p.Neg
			s.on = append(s.on, moved)
		}
	}
	old := len(s.on)
	if parent.walls < 64 {
		s.cutEdges(probes, wl, 1<<parent.walls)
	} else {
		s.cutEdgesOfDeepCell(probes, wl, parent.walls)
	}
	s.sign(s.on[old:], t, rest)
	return vertexCell{lines: parent.lines, walls: parent.walls + 1}
}

// cutEdges adds a vertex on each edge from above to below. Two vertices span an edge if they share dim−2
// independent walls. Walls are independent if either vertex is simple, or if there are only two; otherwise
// the pair is an edge exactly when no third vertex lies on all the shared walls.
func (s *vertexShape) cutEdges(probes []forms.Probe, wl *wall, wallBit uint64) {
	shared := s.w.dim - 2
	for i := range s.above {
		p := &s.above[i]
		easy := shared <= 2 || bits.OnesCount64(p.Tag) == shared+1
		for j := range s.below {
			q := &s.below[j]
			common := p.Tag & q.Tag
			if bits.OnesCount64(common) >= shared && (easy || bits.OnesCount64(q.Tag) == shared+1 || containing(probes, common) == 2) {
				s.on = append(s.on, forms.Probe{Tag: common | wallBit, Point: s.between(p, q, wl)})
			}
		}
	}
}

func containing(probes []forms.Probe, walls uint64) (n int) {
	for i := range probes {
		if walls&^probes[i].Tag == 0 {
			n++
		}
	}
	return n
}

// cutEdgesOfDeepCell is cutEdges for cells with more than a word of walls.
func (s *vertexShape) cutEdgesOfDeepCell(probes []forms.Probe, wl *wall, index int) {
	shared := s.w.dim - 2
	for i := range s.above {
		for j := range s.below {
			p, q := &s.above[i], &s.below[j]
			common, other := s.wallsAt(0, p, index+1), s.wallsAt(1, q, index+1)
			easy := shared <= 2 || min(common.count(), other.count()) == shared+1
			if common.intersect(other); common.count() < shared {
				continue
			}
			through := 0
			for k := 0; k < len(probes) && !easy; k++ {
				other = s.wallsAt(1, &probes[k], index+1)
				if other.intersect(common); slices.Equal(other, common) {
					through++
				}
			}
			if easy || through == 2 {
				common.add(index)
				vertex := s.newProbe(0, common)
				vertex.Point = s.between(p, q, wl)
				s.on = append(s.on, vertex)
			}
		}
	}
}

// cutLine is the section by a wall that crosses a line. Every other vertex slides along the line onto the
// wall, and the line's two ends are left as the only vertices above and below.
func (s *vertexShape) cutLine(parent vertexCell, wl *wall, bit int) {
	probes := s.probes[parent.first:parent.end]
	line, steepest := -1, 0.0
	for i, p := range probes[:2*parent.lines] {
		if slope := dot(wl.form, s.point(p.Point).coords()); p.Pos>>bit&1 != 0 && (line < 0 || slope > steepest) {
			line, steepest = i, slope
		}
	}
	up, down := probes[line], probes[line^1]
	axis := 1 // the one that pinned the other vertices on this line
	for s.liesOn(&up, axis) || !s.liesOn(&probes[len(probes)-1], axis) {
		axis++
	}
	for i := range probes {
		if i|1 == line|1 {
			continue
		}
		p := &probes[i]
		at := p.Point
		if p.Pos>>bit&1 != 0 {
			at = s.between(p, &down, wl)
		} else if p.Neg>>bit&1 != 0 {
			at = s.between(&up, p, wl)
		}
		on := s.wallsAt(0, p, parent.walls+1)
		on.remove(axis)
		on.add(parent.walls)
		s.on = append(s.on, s.newProbe(at, on))
	}
	s.above, s.below = append(s.above[:0], up), append(s.below[:0], down)
}

// between returns a new point where the wall meets the segment from p, above it, to q, below it.
func (s *vertexShape) between(p, q *forms.Probe, wl *wall) int32 {
	at := s.newPoint()
	to := s.point(at)
	if s.interpolate(to, s.point(p.Point), s.point(q.Point), wl) {
		return at
	}
	s.refine(p)
	s.refine(q)
	if !s.interpolate(to, s.point(p.Point), s.point(q.Point), wl) {
		s.interpolateExactly(at, p, q, wl)
	}
	return at
}

// interpolate sets to, and reports whether its radius is small enough.
//
// Let the wall have the exact values A > 0 > B at the exact ends P and Q, and the computed values a and b,
// each within τ. The exact point is W = P + T(Q − P) with T = A/(A − B). For t = a/(a − b),
// T − t = ((1 − T)(A − a) + T(B − b))/(a − b), so |T − t| ≤ τ/(a − b) = δ. Then
//
//	‖W − (p + t(q − p))‖ ≤ (1 − T)·rₚ + T·r_q + δ‖q − p‖ ≤ rₚ + t(r_q − rₚ) + δ(|r_q − rₚ| + ‖q − p‖).
//
// The roundings in t and in each coordinate add under 16u, for points of norm at most 5/4.
func (s *vertexShape) interpolate(to, p, q point, wl *wall) bool {
	form := wl.form
	from, end, y := p[1:][:len(form)], q[1:][:len(form)], to[1:][:len(form)]
	var a, b float64
	for c, x := range form {
		a, b = a+x*from[c], b+x*end[c]
	}
	inverse := 1 / (a - b)
	t := a * inverse
	// Non-negative floats are ordered like their bits, and integer maxima need no branches.
	const magnitude = 1<<63 - 1
	var length, norm uint64
	for c := range y {
		step := end[c] - from[c]
		y[c] = from[c] + t*step
		length, norm = max(length, math.Float64bits(step)&magnitude), max(norm, math.Float64bits(y[c])&magnitude)
	}
	const margin = 1 + 0x1p-20 // for the roundings in the radius itself
	gap := q[0] - p[0]
	delta := forms.Tolerance(wl.slack, wl.norm, (p[0]+q[0]+math.Abs(gap))/2) * inverse
	radius := (p[0] + t*gap + delta*(math.Abs(gap)+math.Float64frombits(length)) + 16*roundoff) * margin
	if norm < math.Float64bits(0.5) {
		_, exponent := math.Frexp(math.Float64frombits(norm))
		scale := math.Ldexp(1, -exponent)
		for c := range y {
			y[c] *= scale
		}
		radius *= scale
	}
	to[0] = radius * s.w.bounds.interpolate
	return a > 0 && b < 0 && norm != 0 && to[0] <= maxRadius
}
