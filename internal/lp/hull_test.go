package lp_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/lp"
	"github.com/tropic/tropic/rat"
)

func TestUpperVerticesMatchHull(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 140 {
		dim := 1 + random.IntN(8)
		nudge := rat.MustParse([]string{"0", "1", "1e-9", "1e-14", "1e-30"}[round%5])
		points, heights := lp.Mixtures(random, dim, 1+random.IntN(dim+4), 20, nudge, round%3 == 0)
		if round%7 == 0 {
			for i := range heights {
				heights[i] = heights[i].Mul(rat.MustParse([]string{"1e400", "1e-400"}[round%2]))
			}
		}
		h, err := hull.New(t.Context(), points, heights)
		if err != nil {
			t.Fatal(err)
		}
		want := h.Vertices
		if got, err := lp.UpperVertices(t.Context(), points, heights); err != nil || !slices.Equal(got, want) {
			t.Fatalf("points %v, heights %v: got %v (%v), want %v", points, heights, got, err, want)
		}
	}
}
