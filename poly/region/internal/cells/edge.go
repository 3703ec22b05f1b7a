package cells

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tropic/tropic/poly/region/internal/forms"
)

// fewPairs is the most pairs of vertices for which a plain loop beats the vector kernel.
const fewPairs = 24

// findEdges lists the edges from above to below in ends, and adds a vertex without a point for each to on.
// Two vertices span an edge if they share dim−2 independent walls. Walls are independent if either vertex is
// simple, or if there are only two; otherwise the pair is an edge exactly when no third vertex lies on them all.
func (s *vertexShape) findEdges(probes []forms.Probe, wallBit uint64) {
	shared, vectors := s.w.dim-2, len(s.above)*len(s.below) > fewPairs
	s.tags = s.tags[:0]
	for i := range s.above {
		tag := s.above[i].Tag
		simple := bits.OnesCount64(tag) == shared+1
		if simple && vectors {
			s.tags = append(s.tags, tag)
			continue
		}
		s.tags = append(s.tags, ^uint64(0)) // matches nothing, since a vertex has at most 62 walls here
		for j := range s.below {
			other := s.below[j].Tag
			if common := tag & other; bits.OnesCount64(common) >= shared &&
				(simple || shared <= 2 || bits.OnesCount64(other) == shared+1 || containing(probes, common) == 2) {
				s.on, s.ends = append(s.on, forms.Probe{Tag: common | wallBit}), append(s.ends, [2]int32{int32(i), int32(j)})
			}
		}
	}
	s.masks = slices.Grow(s.masks[:0], len(s.tags))[:len(s.tags)]
	for first := 0; vectors && first < len(s.below); first += len(s.others) {
		n := min(len(s.others), len(s.below)-first)
		for j := range n {
			s.others[j] = s.below[first+j].Tag
		}
		s.w.kernels.NearSubsets(s.tags, &s.others, n, s.masks)
		on, ends := s.on, s.ends
		for i, mask := range s.masks {
			for mask &= lowBits(n); mask != 0; mask &= mask - 1 {
				j := bits.TrailingZeros64(mask) % len(s.others)
				on, ends = append(on, forms.Probe{Tag: s.tags[i]&s.others[j] | wallBit}), append(ends, [2]int32{int32(i), int32(first + j)})
			}
		}
		s.on, s.ends = on, ends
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

// findEdgesOfDeepCell is findEdges for cells with more than a word of walls.
func (s *vertexShape) findEdgesOfDeepCell(probes []forms.Probe, index int) {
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
				s.on, s.ends = append(s.on, s.newProbe(0, common)), append(s.ends, [2]int32{int32(i), int32(j)})
			}
		}
	}
}

// cutEdges gives each vertex its point, where a wall meets the edge with the same place in ends.
func (s *vertexShape) cutEdges(vertices []forms.Probe, wall int) {
	edges := slices.Grow(s.edges[:0], len(s.ends))[:len(s.ends)]
	for k, end := range s.ends {
		edges[k].From, edges[k].To = s.above[end[0]].Point, s.below[end[1]].Point
	}
	s.edges = edges
	first := s.newPoints(len(edges))
	for k := range vertices {
		vertices[k].Point = first + int32(k*s.stride)
	}
	if s.interpolate(first, edges, wall) {
		return
	}
	for k, end := range s.ends {
		if at := vertices[k].Point; s.points[at] > maxRadius {
			s.between(at, &s.above[end[0]], &s.below[end[1]], wall)
		}
	}
}

// between sets a point to where a wall meets the segment from p, above it, to q, below it.
func (s *vertexShape) between(at int32, p, q *forms.Probe, wall int) {
	edge := []forms.Edge{{From: p.Point, To: q.Point}}
	if s.interpolate(at, edge, wall) {
		return
	}
	s.refine(p)
	s.refine(q)
	if !s.interpolate(at, edge, wall) {
		s.interpolateExactly(at, p, q, wall)
	}
}

// interpolate sets a point for each edge, from at on, and reports whether their radii are all small enough.
//
// Let w be the exact wall, with slack S and 2-norm at most L, and let the exact ends be P and Q, with D = Q − P.
// The kernel has a = w·p and c = w·(p − q) to within 5S/4 and 5S/2, and takes t = a/c, so m = p + t(q − p) has
// |w·m| ≤ 4S. The exact point on the same segment is m + e, with ‖e‖ ≤ r = rₚ + t(r_q − rₚ). Sliding that along
// D onto the wall is an oblique projection, of norm ‖w‖‖D‖/|w·D|, and so it ends within
//
//	(Lr + 4S)‖D‖/|w·D| ≤ (Lr + 4S)(‖q − p‖ + rₚ + r_q)/(c − 5S/2 − L(rₚ + r_q))
//
// of m. Rounding adds under 8u to each coordinate. In a cube no error has a constant part, so L leaves that out.
// With the 2-norm a radius grows by only the secant of the angle between the edge and the wall's normal.
func (s *vertexShape) interpolate(at int32, edges []forms.Edge, wall int) (ok bool) {
	wl, points := &s.w.walls[wall], s.points
	s.w.kernels.Cut(wl.form[:cap(wl.form)], points, edges, int(at), s.stride)
	slopes := wl.form
	if s.w.domain.cube {
		slopes = slopes[1:]
	}
	const margin = 1 + 0x1p-20 // for the roundings in the radius itself
	slack, length := wl.slack, (math.Sqrt(dot(slopes, slopes))+wl.slack)*margin
	ok = true
	for k := range edges {
		e := &edges[k]
		from, to := points[e.From], points[e.To]
		fall := e.Fall - 3*slack - length*(from+to)
		radius := (length*(from*(e.Fall-e.Value)+to*e.Value)/e.Fall + 4*slack) * (math.Sqrt(e.Square) + from + to) / fall
		radius = (radius*margin + s.rounding) * s.w.bounds.interpolate
		if e.Norm < 0.5 {
			_, exponent := math.Frexp(e.Norm)
			scale := math.Ldexp(1, -exponent)
			floats.Scale(scale, s.point(at).coords())
			radius *= scale
		}
		if !(e.Value > 0 && e.Value < e.Fall && fall > e.Fall/2 && e.Norm > 0 && radius <= maxRadius) { //nolint:staticcheck // NaN must fail
			radius, ok = math.Inf(1), false
		}
		points[at-1], points[at] = 0, radius
		at += int32(s.stride)
	}
	return ok
}
