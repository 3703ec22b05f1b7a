package lp

import (
	"context"
	"math"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// UpperVertices returns, in order, the indices of the distinct points whose lifts are vertices of the upper hull.
//
// It is Clarkson's algorithm, and never forms a facet. Each point is tested against only the vertices found so
// far: either they bury it, or a direction separates it, and the farthest point that way is a new vertex.
// Floats propose each verdict. It is then proved, by an error bound or in exact arithmetic.
func UpperVertices(ctx context.Context, points [][]rat.Rat, heights []rat.Rat) ([]int, error) {
	if len(points) == 0 {
		return nil, nil
	}
	s := newSearch(points, heights)
	for p := range points {
		s.fit.reset(s.near[p])
		for s.verdicts[p] == undecided {
			if err := s.step(ctx, p); err != nil {
				return nil, err
			}
		}
	}
	vertices := s.known[1:]
	slices.Sort(vertices)
	return vertices, nil
}

type verdict uint8

const (
	undecided verdict = iota
	vertex
	buried
)

// A search holds each lifted point as the vector (1, point, height), shifted and scaled so that no entry
// exceeds 1 in magnitude. After them comes the downward ray.
type search struct {
	points   [][]rat.Rat
	heights  []rat.Rat
	scales   []rat.Rat   // what each coordinate, and the height, was multiplied by
	near     [][]float64 // each entry is within 4·unit of the true one
	verdicts []verdict
	known    []int // the ray, then the vertices found so far
	fit      *coneFit
	rank     int // of the vectors, or 0 until it is needed
	values   []float64
}

// unit is the relative error of one rounding to float64.
const unit = 0x1p-53

func newSearch(points [][]rat.Rat, heights []rat.Rat) *search {
	n, width := len(points), len(points[0])+2
	s := &search{points: points, heights: heights, verdicts: make([]verdict, n), known: []int{n}, values: make([]float64, n)}
	entries := make([]float64, (n+1)*width)
	s.near = slices.Collect(slices.Chunk(entries, width))
	for i := range n {
		s.near[i][0] = 1
	}
	s.near[n][width-1] = -1
	for j := range width - 1 {
		s.loadColumn(j)
	}
	s.fit = newConeFit(s.near)
	return s
}

func (s *search) at(i, j int) rat.Rat {
	if j < len(s.points[i]) {
		return s.points[i][j]
	}
	return s.heights[i]
}

// loadColumn rounds three times at most: the offset, the radius and their quotient.
func (s *search) loadColumn(j int) {
	low, high := s.at(0, j), s.at(0, j)
	for i := range s.points {
		low, high = rat.Min(low, s.at(i, j)), rat.Max(high, s.at(i, j))
	}
	centre := low.Add(high).Quo(rat.Int(2))
	if whole := centre.Floor(); whole.Cmp(low) >= 0 {
		centre = whole // integers stay integers
	}
	radius := high.Sub(centre)
	if radius.IsZero() {
		radius = rat.Int(1)
	}
	s.scales = append(s.scales, radius.Inv())
	divisor, _ := radius.Float64()
	for i := range s.points {
		offset := s.at(i, j).Sub(centre)
		if divisor > 0x1p-900 && divisor < 0x1p900 {
			x, _ := offset.Float64()
			s.near[i][j+1] = x / divisor
		} else {
			s.near[i][j+1], _ = offset.Quo(radius).Float64()
		}
	}
}

// step buries p, or finds one more vertex.
func (s *search) step(ctx context.Context, p int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.fit.improve(s.known) {
		if s.isSurelyInside() || s.isExactlyInside(p) {
			s.verdicts[p] = buried
			return nil
		}
	} else if s.addFarthest(s.fit.residual) {
		return nil
	}
	return s.stepExactly(ctx, p)
}

// addFarthest finds the farthest vertex in a direction, and reports whether it is new.
func (s *search) addFarthest(direction []float64) bool {
	var size float64
	for _, x := range direction {
		size += math.Abs(x)
	}
	if !(size > 0x1p-900 && size < 0x1p900) {
		return false
	}
	direction = slices.Clone(direction)
	direction[len(direction)-1] = max(direction[len(direction)-1], 0)
	best := math.Inf(-1)
	for i, v := range s.verdicts {
		if s.values[i] = math.Inf(-1); v != buried {
			s.values[i] = dot(direction, s.near[i])
			best = max(best, s.values[i])
		}
	}
	// A product meets the entry's error of 4·unit and at most len(direction) roundings, so a value is within
	// (len + 4)·unit·size of the truth. Two values may err in opposite ways; a further 2 covers the rest.
	cutoff := best - 4*float64(len(direction)+4)*unit*size
	var rivals []int
	for i, value := range s.values {
		if value >= cutoff {
			rivals = append(rivals, i)
		}
	}
	if len(rivals) == 1 {
		return s.addVertex(rivals[0])
	}
	exact := make([]rat.Rat, len(s.scales))
	for j, scale := range s.scales {
		x, _ := rat.FromFloat(direction[j+1])
		exact[j] = x.Mul(scale)
	}
	return s.addVertex(s.farthest(exact, rivals))
}

// farthest breaks ties lexicographically, which picks a vertex of the farthest face.
// The direction ends with a height that is not negative.
func (s *search) farthest(direction []rat.Rat, among []int) (best int) {
	d, top := len(direction)-1, rat.Inf(-1)
	for _, i := range among {
		value := rat.Dot(direction[:d], s.points[i]).Add(direction[d].Mul(s.heights[i]))
		if order := value.Cmp(top); order > 0 || order == 0 && linalg.Compare(s.points[i], s.points[best]) > 0 {
			best, top = i, value
		}
	}
	return best
}

func (s *search) addVertex(i int) (isNew bool) {
	if isNew = s.verdicts[i] == undecided; isNew {
		s.verdicts[i], s.known = vertex, append(s.known, i)
	}
	return isNew
}

// stepExactly is step without floats. It maximises the margin, up to 1, by which p beats the known vertices.
func (s *search) stepExactly(ctx context.Context, p int) error {
	d := len(s.points[p])
	a, b := linalg.Matrix(len(s.known), d+1), make([]rat.Rat, len(s.known))
	a[0][d], b[0] = rat.Int(1), rat.Int(1)
	for row := 1; row < len(a); row++ {
		i := s.known[row]
		copy(a[row], linalg.Sub(s.points[i], s.points[p]))
		a[row][d], b[row] = rat.Int(1), s.heights[p].Sub(s.heights[i])
	}
	solution, err := Maximise(ctx, a[0], a, b)
	if err != nil {
		return err
	}
	if solution.Value.Sign() <= 0 {
		s.verdicts[p] = buried
		return nil
	}
	var open []int
	for i, v := range s.verdicts {
		if v == undecided {
			open = append(open, i)
		}
	}
	s.addVertex(s.farthest(append(solution.Point[:d], rat.Int(1)), open))
	return nil
}
