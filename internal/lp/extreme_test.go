package lp

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// mixtures returns distinct points: some corners, and averages of a few or many of them whose heights are
// moved by −nudge, 0 or nudge. If flat, the points lie in a hyperplane.
func mixtures(random *rand.Rand, dim, corners, n int, nudge rat.Rat, flat bool) (points [][]rat.Rat, heights []rat.Rat) {
	var lifted [][]rat.Rat
	for i := range n {
		p := make([]rat.Rat, dim+1)
		if i < corners {
			for j := range p {
				p[j] = rat.Int(random.Int64N(7) - 3)
			}
			if flat {
				p[0] = p[dim-1]
			}
		} else {
			parts := 2 + random.IntN(2*corners)
			for range parts {
				p = linalg.AddScaled(p, rat.New(1, int64(parts)), lifted[random.IntN(corners)])
			}
			p[dim] = p[dim].Add(nudge.Mul(rat.Int(random.Int64N(3) - 1)))
		}
		lifted = append(lifted, p)
	}
	slices.SortFunc(lifted, linalg.Compare)
	for _, p := range slices.CompactFunc(lifted, func(p, q []rat.Rat) bool { return linalg.Compare(p[:dim], q[:dim]) == 0 }) {
		points, heights = append(points, p[:dim]), append(heights, p[dim])
	}
	return points, heights
}

func TestUpperVerticesMatchHull(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 400 {
		dim := 1 + random.IntN(9)
		nudge := rat.MustParse([]string{"0", "1", "1e-9", "1e-14", "1e-30"}[round%5])
		points, heights := mixtures(random, dim, 1+random.IntN(dim+4), 20, nudge, round%3 == 0)
		if round%7 == 0 {
			for i := range heights {
				heights[i] = heights[i].Mul(rat.MustParse([]string{"1e400", "1e-400"}[round%2]))
			}
		}
		want, _ := hull.Vertices(t.Context(), points, heights)
		if got, err := UpperVertices(t.Context(), points, heights); err != nil || !slices.Equal(got, want) {
			t.Fatalf("points %v, heights %v: got %v (%v), want %v", points, heights, got, err, want)
		}
	}
}

// The float certificate must settle nearly every point that is well inside, and agree with the exact one.
func TestFloatCertificate(t *testing.T) {
	for _, flat := range []bool{false, true} {
		points, heights := mixtures(rand.New(rand.NewPCG(2, 2)), 10, 60, 160, rat.Rat{}, flat)
		s := newSearch(points, heights)
		vertices, _ := UpperVertices(t.Context(), points, heights)
		inside, sure := 0, 0
		for p := range points {
			if s.fit.reset(s.near[p]); slices.Contains(vertices, p) || !s.fit.improve(append(vertices, len(points))) {
				continue
			}
			if inside++; s.isSurelyInside() {
				if sure++; !s.isExactlyInside(p) {
					t.Errorf("the certificates disagree on point %d", p)
				}
			}
		}
		if inside < 90 || sure < inside*9/10 {
			t.Errorf("flat %v: floats settled %d of %d points", flat, sure, inside)
		}
	}
}
