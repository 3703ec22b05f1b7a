package poly_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func TestRandomEssentialTermsEachWinAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := poly.RandomShape{
			Convention:   rapid.SampledFrom([]poly.Convention{poly.Max, poly.Min}).Draw(t, "convention"),
			Vars:         poly.IndexedVars("x", rapid.IntRange(1, 4).Draw(t, "vars")),
			Terms:        rapid.IntRange(2, 30).Draw(t, "terms"),
			Coefficients: rapid.SampledFrom([]poly.Distribution{poly.Integers, poly.Ternary, poly.Reals}).Draw(t, "coefficients"),
			Essential:    true,
		}
		f, err := poly.Random(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), shape)
		if err != nil || len(f.Terms()) != shape.Terms {
			t.Fatalf("got %d terms, %v", len(f.Terms()), err)
		}
		for i, term := range f.Terms() {
			x := make(poly.Point, len(shape.Vars))
			for j, a := range term.Exponents {
				x[j] = a.Mul(rat.Int(int64(38 * shape.Convention.Sign()))) // where the paraboloid has this term's slope
			}
			if _, winners, err := f.Circuit().Trace(x); err != nil || !slices.Equal(winners[0], []int{i}) {
				t.Fatalf("term %d: the winners at %v are %v, %v", i, x, winners, err)
			}
		}
	})
}

func TestRandomShapes(t *testing.T) {
	const refused = 0
	for _, c := range []struct{ vars, terms, degree, want int }{
		{2, 0, 3, 10}, {3, 5, 100, 5}, {2, 10, 3, 10},
		{2, 11, 3, refused}, {2, 0, 0, refused}, {0, 1, 1, refused}, {50, 0, 50, refused}, {2, 1 << 30, 0, refused},
	} {
		f, err := poly.Random(rand.New(rand.NewPCG(1, 0)), poly.RandomShape{Vars: poly.IndexedVars("x", c.vars), Terms: c.terms, Degree: c.degree})
		if len(f.Terms()) != c.want || (err != nil) != (c.want == refused) {
			t.Errorf("%+v: got %d terms, %v", c, len(f.Terms()), err)
		}
	}
}
