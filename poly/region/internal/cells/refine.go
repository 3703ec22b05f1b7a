package cells

import (
	"math"
	"math/big"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/poly/region/internal/forms"
	"github.com/tropic/tropic/rat"
)

// A solver holds the scratch for solving a vertex from its walls.
type solver struct {
	walls             []*wall
	work              []float64
	y, residual, next []float64
}

// refine solves p again from its walls, and reports whether that made its radius smaller.
//
// With a largest coordinate fixed at ±1, the vertex solves a square system. For an approximate inverse R of
// the exact matrix A, and any y with exact residual ρ, the solution is within ‖ |R||ρ| ‖ / (1 − ‖I − RA‖) of y.
// Each row of A is within its wall's slack of the floats, roundings included.
func (s *vertexShape) refine(p *forms.Probe) bool {
	pt, sv, n := s.point(p.Point), &s.solver, s.w.dim-1
	grain := &s.points[p.Point-1]
	if *grain < 0 || pt.radius() == 0 {
		return false // rounded from the exact vertex
	}
	fixed := 0
	if !s.w.domain.cube {
		fixed = largest(pt.coords())
	}
	sv.y = append(sv.y[:0], pt.coords()...)
	for c := range sv.y {
		sv.y[c] /= math.Abs(pt.coords()[fixed])
	}
	sv.walls = sv.walls[:0]
	for wall := range s.wallsAt(2, p, 0).all {
		sv.walls = append(sv.walls, &s.w.walls[wall])
	}
	if !sv.invert(n, fixed) {
		return false
	}
	walls, inverse := sv.walls[:n], func(i int) []float64 { return sv.work[i*2*n+n:][:n] }
	column := func(i int) int { return i + min(1, max(0, i-fixed+1)) }
	sv.residual = sv.residual[:0]
	for _, wl := range walls {
		sv.residual = append(sv.residual, dot(wl.form, sv.y))
	}
	for i := range n {
		sv.y[column(i)] -= dot(inverse(i), sv.residual)
	}

	height := 4.0
	for k, wl := range walls {
		sv.residual[k] = math.Abs(dot(wl.form, sv.y)) + forms.Tolerance(wl.slack, 0, 0)
		height *= wl.length
	}
	var defect, radius float64
	for i := range n {
		sv.next = append(sv.next[:0], make([]float64, n+1)...)
		sv.next[column(i)] = -1
		var rowDefect, rowRadius float64
		for k, r := range inverse(i) {
			for c, x := range walls[k].form {
				sv.next[c] += r * x
			}
			rowDefect, rowRadius = rowDefect+math.Abs(r)*2*walls[k].slack, rowRadius+math.Abs(r)*sv.residual[k]
		}
		sv.next[fixed] = 0
		for _, x := range sv.next {
			rowDefect += math.Abs(x)
		}
		defect, radius = max(defect, rowDefect), max(radius, rowRadius)
	}
	radius *= 1.25 * math.Sqrt(float64(n)) * s.w.bounds.solve // 1/(1 − defect) with a margin, and into the 2-norm
	if defect < 0.125 && radius < pt.radius() && math.Abs(sv.y[largest(sv.y)]) <= 1.125 {
		pt[0] = radius
		copy(pt.coords(), sv.y)
		if s.w.integral {
			*grain = max(*grain, 1/height)
		}
		return true
	}
	return false
}

func largest(y []float64) (index int) {
	for c, x := range y {
		if math.Abs(x) > math.Abs(y[index]) {
			index = c
		}
	}
	return index
}

// invert moves n well-conditioned walls to the front, and leaves an approximate inverse of their matrix,
// less the fixed column, in the right halves of the first n rows of work.
func (sv *solver) invert(n, fixed int) bool {
	width := 2 * n
	sv.work = append(sv.work[:0], make([]float64, len(sv.walls)*width)...)
	row := func(k int) []float64 { return sv.work[k*width:][:width] }
	for k, wl := range sv.walls {
		copy(row(k), wl.form[:fixed])
		copy(row(k)[fixed:], wl.form[fixed+1:])
	}
	for i := range n {
		pivot, best := -1, 0.0
		for k := i; k < len(sv.walls); k++ {
			if size := math.Abs(row(k)[i]) / sv.walls[k].slack; size > best {
				pivot, best = k, size
			}
		}
		if pivot < 0 {
			return false
		}
		sv.walls[i], sv.walls[pivot] = sv.walls[pivot], sv.walls[i]
		top, other := row(i), row(pivot)
		for c := range top {
			top[c], other[c] = other[c], top[c]
		}
		top[n+i] = 1
		scale := 1 / top[i]
		for c := range top {
			top[c] *= scale
		}
		for k := range sv.walls {
			if target := row(k); k != i {
				factor := target[i]
				for c := i; c <= n+i; c++ {
					target[c] -= factor * top[c]
				}
			}
		}
	}
	return true
}

// exactAt returns p in integers, solving it from its walls the first time.
func (s *vertexShape) exactAt(p *forms.Probe) []rat.Rat {
	if s.points[p.Point-1] < 0 {
		return s.exact[int(p.Point)/s.stride]
	}
	var walls [][]rat.Rat
	for wall := range s.wallsAt(2, p, 0).all {
		walls = append(walls, s.w.exactWall(wall))
	}
	y, near := linalg.Orthogonal(walls, s.w.dim), s.point(p.Point).coords()
	// The radius is far below the largest coordinate, whose sign is therefore right.
	if c := largest(near); (y[c].Sign() < 0) != (near[c] < 0) {
		y = linalg.Neg(y)
	}
	if s.w.integral { // for a coarser grain; otherwise the numbers are long, and seldom have much in common
		linalg.MakePrimitive(y)
	}
	return s.setExact(p.Point, y)
}

func (s *vertexShape) interpolateExactly(at int32, p, q *forms.Probe, wall int) {
	from, end, form := s.exactAt(p), s.exactAt(q), s.w.exactWall(wall)
	y := linalg.AddScaled(make([]rat.Rat, len(form)), rat.Dot(form, from), end)
	y = linalg.AddScaled(y, rat.Dot(form, end).Neg(), from)
	linalg.MakePrimitive(y)
	s.setExact(at, y)
}

// setExact records the integer coordinates of a point, and rounds them into its floats.
func (s *vertexShape) setExact(at int32, y []rat.Rat) []rat.Rat {
	pt, size := s.point(at), y[0]
	for _, x := range y {
		size = rat.Max(size, x.Abs())
	}
	clear(s.points[at:][:s.stride-1])
	for c, x := range y {
		pt.coords()[c] = ratio(x, size)
	}
	pt[0] = 4 * roundoff * math.Sqrt(float64(len(y)))
	// The sign marks the point as exact even if the grain underflows, when no tolerance is below it.
	s.points[at-1] = -max(ratio(rat.Int(1), size)/2, math.SmallestNonzeroFloat64)
	index := int(at) / s.stride
	s.exact = slices.Grow(s.exact, max(0, index+1-len(s.exact)))[:max(len(s.exact), index+1)]
	s.exact[index] = y
	return y
}

// ratio divides integers of any size, with at most three roundings and no common factor to find.
func ratio(num, den rat.Rat) float64 {
	if n, d := near(num), near(den); !math.IsInf(d, 0) {
		return n / d
	}
	var n, d big.Float
	quotient, _ := n.Quo(n.SetRat(num.Big()), d.SetRat(den.Big())).Float64()
	return quotient
}
