package cells

import (
	"math"
	"math/bits"

	"github.com/tropic/tropic/poly/region/internal/forms"
	"github.com/tropic/tropic/rat"
)

// sign sets the exact signs of the rows at each probe.
func (s *vertexShape) sign(probes []forms.Probe, t *tests, rows uint64) {
	_, _, certain := t.table.Signs(t.word, rows, s.w.dim, s.points, probes)
	if certain == rows {
		return
	}
	var doubtful uint64
	var slack, norm float64
	for rest := rows &^ certain; rest != 0; rest &= rest - 1 {
		if row := t.row(bits.TrailingZeros64(rest)); t.table.Slacks()[row] != 0 {
			doubtful |= rest & -rest
			slack, norm = max(slack, t.table.Slacks()[row]), max(norm, t.table.Norms()[row])
		}
	}
	for i := range probes {
		p := &probes[i]
		if unsure := doubtful &^ (p.Pos | p.Neg); unsure != 0 && !s.provesZero(p, slack, norm) {
			s.resolve(p, t, unsure, slack, norm)
		}
	}
}

// provesZero reports whether a form with at most this slack and norm is 0 at p if its sign is in doubt.
// Its exact value is then within twice the tolerance of 0, and it is a whole number of grains.
func (s *vertexShape) provesZero(p *forms.Probe, slack, norm float64) bool {
	return s.w.integral && 2*forms.Tolerance(slack, norm, s.points[p.Point])*s.w.bounds.grain < s.grain(p)
}

// grain returns a lower bound on the nonzero values of integer forms at p. The vertex is a multiple of the
// vector of minors of dim−1 of its walls, whose entries are at most the product of their lengths (Hadamard),
// and its largest coordinate is above 1/4. The stored grain is 0 if unknown, and negated once p is known exactly.
func (s *vertexShape) grain(p *forms.Probe) float64 {
	stored := &s.points[p.Point-1]
	if *stored == 0 {
		height := 4.0
		for wall := range s.wallsAt(2, p, 0).all {
			height *= s.w.walls[wall].length
		}
		*stored = 1 / height
	}
	return math.Abs(*stored)
}

// withoutPlainZeros drops the rows that are 0 at p because all that they read is. Without a box that is common
// whatever the weights: along a ray on the walls of all of a layer's active units, nothing later changes.
func (s *vertexShape) withoutPlainZeros(p *forms.Probe, t *tests, rows uint64) uint64 {
	w := s.w
	if t.winner != noRival {
		return rows
	}
	pattern, isRay := w.pattern(), s.atInfinity(p)
	s.zeros = s.zeros[:0].grown(len(w.gates))
	for wall := range s.wallsAt(2, p, 0).all {
		if test := w.walls[wall].test; wall >= w.domainWalls && test.rival == noRival {
			s.zeros.add(int(w.rowGate[test.row]))
		}
	}
	var isZero func(i int) bool
	isZero = func(i int) bool {
		g := &w.gates[i]
		if g.kind == choice || !isRay && !g.args[0].Bias.IsZero() {
			return false
		}
		for _, weight := range g.args[0].Weights {
			j := w.gateOf(weight.Node)
			if j < 0 || !s.zeros.has(j) && (w.gates[j].kind != relu || pattern.has(w.gates[j].row)) && !isZero(j) {
				return false
			}
		}
		s.zeros.add(i)
		return true
	}
	for rest := rows; rest != 0; rest &= rest - 1 {
		if isZero(int(w.rowGate[t.origin[bits.TrailingZeros64(rest)]])) {
			rows &^= rest & -rest
		}
	}
	return rows
}

// resolve settles doubtful signs at p: by the circuit's shape, by solving the vertex again, and last in integers.
func (s *vertexShape) resolve(p *forms.Probe, t *tests, unsure uint64, slack, norm float64) {
	if unsure = s.withoutPlainZeros(p, t, unsure); unsure == 0 {
		return
	}
	if s.refine(p) {
		pos, neg, _ := t.table.Signs(t.word, unsure, s.w.dim, s.points, []forms.Probe{{Point: p.Point}})
		p.Pos, p.Neg, unsure = p.Pos|pos, p.Neg|neg, unsure&^(pos|neg)
		if unsure == 0 || s.provesZero(p, slack, norm) {
			return
		}
	}
	x := s.exactAt(p)
	for ; unsure != 0; unsure &= unsure - 1 {
		switch rat.Dot(s.w.exactRow(t, bits.TrailingZeros64(unsure)), x).Sign() {
		case 1:
			p.Pos |= unsure & -unsure
		case -1:
			p.Neg |= unsure & -unsure
		}
	}
}
