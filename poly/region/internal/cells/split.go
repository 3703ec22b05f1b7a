package cells

import (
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
	if s.ends = s.ends[:0]; parent.walls < 63 {
		s.findEdges(probes, 1<<parent.walls)
	} else {
		s.findEdgesOfDeepCell(probes, parent.walls)
	}
	s.cutEdges(s.on[old:], parent.walls)
	s.sign(s.on[old:], t, rest)
	return vertexCell{lines: parent.lines, walls: parent.walls + 1}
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
			at = s.newPoints(1)
			s.between(at, p, &down, parent.walls)
		} else if p.Neg>>bit&1 != 0 {
			at = s.newPoints(1)
			s.between(at, &up, p, parent.walls)
		}
		on := s.wallsAt(0, p, parent.walls+1)
		on.remove(axis)
		on.add(parent.walls)
		s.on = append(s.on, s.newProbe(at, on))
	}
	s.above, s.below = append(s.above[:0], up), append(s.below[:0], down)
}
