package plot

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

func TestRootsAndRegionsGiveOneGraph(t *testing.T) {
	interval := func(lo, hi int64) region.Box { return region.Box{{Lo: rat.Int(lo), Hi: rat.Int(hi)}} }
	for _, text := range []string{"x", "x^4 ⊕ 2x^3 ⊕ x^2 ⊕ 3x ⊕ 1", "(x^2 ⊕ 1x ⊕ 0) ⊘ (x^(1/2) ⊕ (-1)x^-1 ⊕ 1/2)", "max(x, 1) - max(2x, 2, -x)"} {
		for _, conv := range []poly.Convention{poly.Max, poly.Min} {
			for _, box := range []region.Box{nil, interval(-1, 1), interval(0, 2), interval(7, 8)} {
				result, err := parser.Parse(text, parser.Options{Convention: conv})
				if err != nil {
					t.Fatal(err)
				}
				c, opts := result.Circuit.WithConvention(conv), region.Options{Box: box}
				got, errRoots := piecesOfRoots(t.Context(), c, opts)
				want, errRegions := piecesOfRegions(t.Context(), c, opts)
				if errRoots != nil || errRegions != nil {
					t.Fatal(errRoots, errRegions)
				}
				distinct := slices.CompactFunc(want[0], func(a, b poly.Term) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
				if fmt.Sprint(got[0]) != fmt.Sprint(distinct) {
					t.Errorf("%s under %v on %v: got %v, want %v", text, conv, box, got[0], distinct)
				}
			}
		}
	}
}

func TestAxesFollowTheFullestFunction(t *testing.T) {
	if vars := Vars([]*poly.Circuit{parser.MustParse("y ⊕ 0"), parser.MustParse("x ⊕ y")}); !slices.Equal(vars, []string{"x", "y"}) {
		t.Error(vars)
	}
}
