package poly_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func TestDenseProductIsExpand(t *testing.T) {
	dense := 0
	rapid.Check(t, func(t *rapid.T) {
		conv, vars := drawShape(t, 3)
		b := poly.NewBuilder(conv, poly.IndexedVars("x", vars))
		factors := []poly.Affine{b.Scale(b.Inputs()[0], rat.New(-1, 3))}
		for range rapid.IntRange(2, 8).Draw(t, "factors") {
			args := []poly.Affine{poly.Constant(rat.New(rapid.Int64Range(-9, 9).Draw(t, "constant"), 6))}
			for _, x := range b.Inputs() {
				args = append(args, b.Sum(x, poly.Constant(rat.Int(rapid.Int64Range(-2, 2).Draw(t, "coefficient")))))
			}
			power := rat.MustParse(rapid.SampledFrom([]string{"1", "1", "1", "2", "-1", "1/2"}).Draw(t, "power"))
			factors = append(factors, b.Scale(b.Unit(poly.Unit{Op: conv, Args: args}), power))
		}
		b.Output("", b.Sum(factors...))
		c := sure(b.Circuit())
		if got, ok := c.ExpandProduct(t.Context(), poly.MaxEntries); ok {
			dense++
			if want := sure(c.Expand(poly.MaxEntries))[0]; !got[0].Num().Equal(want.Num()) || !got[0].Denom().Equal(want.Denom()) {
				t.Fatalf("got %s, want %s", parser.FormatRational(got[0], parser.Unicode), parser.FormatRational(want, parser.Unicode))
			}
		}
	})
	if dense < 10 {
		t.Errorf("only %d products were dense", dense)
	}
}

func TestShallowNetworksAreProductsOfBinomials(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 2))
		b := poly.NewBuilder(poly.Convention(seed%2), poly.IndexedVars("x", 4))
		var units []poly.Affine
		for i := range 11 {
			weights := []rat.Rat{poly.Ternary.Draw(random), poly.Ternary.Draw(random), poly.Integers.Draw(random), rat.Int(1)}
			unit := b.Max(b.Combine(weights, b.Inputs(), poly.Ternary.Draw(random)), poly.Affine{})
			if i < int(seed/2) {
				unit = b.Scale(unit, rat.New(-3, 2))
			}
			units = append(units, unit)
		}
		b.Output("", b.Sum(units...))
		factored := sure(sure(b.Circuit()).Factor())
		m, ok := factored.ExpandProduct(t.Context(), poly.MaxEntries)
		if !ok {
			t.Fatalf("seed %d took no short cut", seed)
		}
		got, want := sure(m[0].Simplify(t.Context())), sure(sure(factored.Expand(poly.MaxEntries))[0].Simplify(t.Context()))
		if !got.Num().Equal(want.Num()) || !got.Denom().Equal(want.Denom()) {
			t.Errorf("seed %d gives another function", seed)
		}
	}
}

func BenchmarkBinomialProduct(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	builder := poly.NewBuilder(poly.Max, poly.IndexedVars("x", 6))
	factors := make([]poly.Affine, 15)
	for i := range factors {
		exponents := make([]rat.Rat, 6)
		for j := range exponents {
			exponents[j] = poly.Integers.Draw(random)
		}
		factors[i] = builder.Max(builder.Combine(exponents, builder.Inputs(), poly.Reals.Draw(random)), poly.Affine{})
	}
	builder.Output("", builder.Sum(factors...))
	c := sure(builder.Circuit())
	for b.Loop() {
		m, _ := c.ExpandProduct(b.Context(), poly.MaxEntries)
		sure(m[0].Hypersurface(b.Context()))
	}
}

func TestExpandProductDeclines(t *testing.T) {
	for _, text := range []string{"(x ⊕ 0)(x^100 ⊕ 0)", "(x ⊕ 5e18)(x ⊕ 6e18)", "(x ⊕ 0)(y ⊕ 0)(z ⊕ 0)", "(x^1e30 ⊕ 0)(x ⊕ 1)", "x ⊕ 0"} {
		if _, ok := parser.MustParse(text).ExpandProduct(t.Context(), 7); ok {
			t.Errorf("%s was multiplied out", text)
		}
	}
}

// The zonotope and the hull of the multiplied-out product are two routes to one hypersurface.
func TestBinomialProductsMatchTheirHulls(t *testing.T) {
	describe := func(f poly.Poly) string {
		h := sure(f.Hypersurface(t.Context()))
		all, bounded, err := h.FVector(t.Context())
		unimodular, _ := h.Dual().IsUnimodular()
		text := fmt.Append(nil, f.Terms(), h.Dual().MaximalCells(), slices.Collect(h.MaximalCells()), h.LinealitySpace(), all, bounded, err, unimodular)
		for i := range h.NumVertices() {
			text = fmt.Append(text, h.Vertex(i))
		}
		for i := range h.NumRays() {
			text = fmt.Append(text, h.Ray(i))
		}
		return string(text)
	}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		conv, used, spread := poly.Convention(seed%2), random.Perm(4)[:min(seed%6, 4)], 1+random.Int64N(3)
		draw := func(denominator int64) rat.Rat { return rat.New(random.Int64N(2*spread+1)-spread, denominator) }
		b := poly.NewBuilder(conv, poly.IndexedVars("x", 4))
		factors := []poly.Affine{b.Inputs()[1], b.Unit(poly.Unit{Op: conv, Args: []poly.Affine{b.Scale(b.Inputs()[0], rat.New(int64(len(used)), 7)), {}}})}
		for range 7 {
			exponents := make([]rat.Rat, 4)
			for _, j := range used {
				exponents[j] = draw(3)
			}
			factors = append(factors, b.Unit(poly.Unit{Op: conv, Args: []poly.Affine{b.Combine(exponents, b.Inputs(), draw(2)), poly.Constant(draw(1))}}))
		}
		b.Output("", b.Sum(factors...))
		c := sure(b.Circuit())
		m, ok := c.ExpandProduct(t.Context(), poly.MaxEntries)
		if !ok {
			t.Fatalf("seed %d took no short cut", seed)
		}
		want := sure(sure(c.Expand(poly.MaxEntries))[0].Num().Prune(t.Context()))
		if got := sure(m[0].Num().Prune(t.Context())); describe(got) != describe(want) {
			t.Fatalf("seed %d:\n%.600s\nwant\n%.600s", seed, describe(got), describe(want))
		}
	}
}
