package hull

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// Minkowski sums are read off the Cayley configuration, which puts each summand at its own corner of a
// simplex in extra coordinates. Its faces that meet every summand are those of the sum.

// A Summand is a set of distinct points, with or without heights.
type Summand struct {
	Points  [][]rat.Rat
	Heights []rat.Rat
}

func cayley(summands []Summand) (points [][]rat.Rat, heights []rat.Rat) {
	for i, s := range summands {
		d := len(s.Points[0])
		block := linalg.Matrix(len(s.Points), d+len(summands)-1)
		for k, row := range block {
			if copy(row, s.Points[k]); i > 0 {
				row[d+i-1] = rat.Int(1)
			}
		}
		points, heights = append(points, block...), append(heights, s.Heights...)
	}
	return points, heights
}

// SumVertices returns, for each vertex of the Minkowski sum of a and b, the two points that add up to it.
func SumVertices(ctx context.Context, a, b Summand) ([][2]int, error) {
	if len(a.Points)+len(b.Points) == 2 {
		return [][2]int{{0, 0}}, nil
	}
	points, heights := cayley([]Summand{a, b})
	h, err := New(ctx, points, heights)
	if err != nil {
		return nil, err
	}
	var pairs [][2]int
	err = h.Faces(ctx, 1, func(f Face) bool {
		if v := f.Vertices; f.Dim == 1 && v[0] < len(a.Points) && v[1] >= len(a.Points) {
			pairs = append(pairs, [2]int{v[0], v[1] - len(a.Points)})
		}
		return true
	})
	return pairs, err
}

// A MixedCell is a cell of a mixed subdivision whose summands have a positive mixed volume.
type MixedCell struct {
	Normal []rat.Rat // of its upper facet, scaled to end with the height 1, which is left out
	Points [][]int   // of each summand
	Volume rat.Rat
}

// MixedCells subdivides the sum of n lifted summands in n dimensions, for n ≥ 1.
func MixedCells(ctx context.Context, summands []Summand) ([]MixedCell, error) {
	n := len(summands)
	points, heights := cayley(summands)
	h, err := New(ctx, points, heights)
	if err != nil || h.Span.Dim() < 2*n-1 {
		return nil, err
	}
	var cells []MixedCell
	for f, vertices := range h.Facets[:h.Upper] {
		parts := split(vertices, summands)
		if parts == nil {
			continue
		}
		sets := make([][][]rat.Rat, n)
		for i, part := range parts {
			for _, k := range part {
				sets[i] = append(sets[i], summands[i].Points[k])
			}
		}
		volume, err := MixedVolume(ctx, sets)
		if err != nil {
			return nil, err
		}
		if !volume.IsZero() {
			normal := make([]rat.Rat, 2*n)
			h.Normal(normal, f)
			for j := range n {
				normal[j] = normal[j].Quo(normal[2*n-1])
			}
			cells = append(cells, MixedCell{normal[:n:n], parts, volume})
		}
	}
	return cells, nil
}

// split sorts Cayley points by summand. It returns nil if one summand has a single point.
func split(vertices []int, summands []Summand) (parts [][]int) {
	first := 0
	for _, s := range summands {
		count, _ := slices.BinarySearch(vertices, first+len(s.Points))
		if count < 2 {
			return nil
		}
		part := slices.Clone(vertices[:count])
		for k := range part {
			part[k] -= first
		}
		parts, vertices, first = append(parts, part), vertices[count:], first+len(s.Points)
	}
	return parts
}

// MixedVolume returns the mixed volume of n sets of distinct points in n dimensions, which is |det| for
// segments. Any lifting gives the same sum over its mixed cells; a random one makes nearly all of them segments.
func MixedVolume(ctx context.Context, sets [][][]rat.Rat) (volume rat.Rat, err error) {
	if !slices.ContainsFunc(sets, func(set [][]rat.Rat) bool { return len(set) != 2 }) {
		edges := make([][]rat.Rat, len(sets))
		for i, set := range sets {
			edges[i] = linalg.Sub(set[1], set[0])
		}
		return linalg.Det(edges).Abs(), nil
	}
	summands := make([]Summand, len(sets))
	for i, set := range sets {
		summands[i].Points = set
		for range set {
			summands[i].Heights = append(summands[i].Heights, rat.Int(rand.Int64N(1<<20)))
		}
	}
	cells, err := MixedCells(ctx, summands)
	for _, c := range cells {
		volume = volume.Add(c.Volume)
	}
	return volume, err
}
