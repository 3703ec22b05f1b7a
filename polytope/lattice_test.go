package polytope_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

func TestLatticeCountMatchesList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		dim := 1 + random.IntN(3)
		points := make([][]rat.Rat, 1+random.IntN(7))
		for i := range points {
			for range dim {
				points[i] = append(points[i], rat.New(random.Int64N(25)-12, 1+random.Int64N(3)))
			}
		}
		p, err := polytope.Hull(t.Context(), points)
		if err != nil {
			t.Fatal(err)
		}
		var listed int64
		for range p.LatticePoints(t.Context()) {
			listed++
		}
		if count, err := p.NumLatticePoints(t.Context()); err != nil || !count.Equal(rat.Int(listed)) {
			t.Fatalf("%v: counted %v (%v), but listed %d", points, count, err, listed)
		}
	}
}

func TestHugeLatticeCounts(t *testing.T) {
	count := func(points ...[]rat.Rat) (rat.Rat, error) {
		p, err := polytope.Hull(t.Context(), points)
		if err != nil {
			t.Fatal(err)
		}
		return p.NumLatticePoints(t.Context())
	}
	const n = 1_000_000_000_000
	// The sides n and n + 1 are coprime, so the triangle has half the rectangle's points, and one more.
	want := rat.Int(n + 1).Mul(rat.Int(n/2 + 1)).Add(rat.Int(1))
	if got, err := count(rat.Ints(0, 0), rat.Ints(n, 0), rat.Ints(0, n+1)); err != nil || !got.Equal(want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
	if _, err := count(rat.Ints(0, 0, 0), rat.Ints(n, 0, 0), rat.Ints(0, n, n)); !errors.Is(err, polytope.ErrTooLarge) {
		t.Error(err)
	}
}

func TestMissingPolytopes(t *testing.T) {
	for _, p := range []*polytope.Polytope{nil, {}} {
		_, errSum := polytope.MinkowskiSum(t.Context(), p)
		_, errUnion := polytope.Union(t.Context(), p)
		_, errMixed := polytope.MixedVolume(t.Context(), p)
		for _, err := range []error{errSum, errUnion, errMixed} {
			if !errors.Is(err, polytope.ErrEmpty) {
				t.Error(err)
			}
		}
	}
}
