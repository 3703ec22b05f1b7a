package lp

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// Mixtures returns distinct points: some corners, and averages of a few or many of them whose heights are
// moved by −nudge, 0 or nudge. If flat, the points lie in a hyperplane.
func Mixtures(random *rand.Rand, dim, corners, n int, nudge rat.Rat, flat bool) (points [][]rat.Rat, heights []rat.Rat) {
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

// The float certificate must settle nearly every point that is well inside, and agree with the exact one.
func TestFloatCertificate(t *testing.T) {
	for _, flat := range []bool{false, true} {
		points, heights := Mixtures(rand.New(rand.NewPCG(2, 2)), 10, 60, 160, rat.Rat{}, flat)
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
