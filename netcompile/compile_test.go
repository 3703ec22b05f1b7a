package netcompile_test

import (
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/drawn"
	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

func TestMain(m *testing.M) { drawn.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func drawNetwork(t *rapid.T) (drawn.Source, *poly.Circuit) {
	s := drawn.NewSource(t)
	return s, s.Network(s.Between(1, 3), s.Between(1, 4), s.Between(1, 3), s.Between(1, 2))
}

func isIntegral(rows ...poly.Affine) bool {
	return !slices.ContainsFunc(rows, func(a poly.Affine) bool {
		return slices.ContainsFunc(a.Weights, func(w poly.Weight) bool { return !w.Value.IsInt() })
	})
}

func TestNetworkIsFMinusG(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, c := drawNetwork(t)
		opts := netcompile.Options{Factored: s.IntN(2) == 0, Integer: s.IntN(2) == 0}
		compiled := must(netcompile.Compile(t.Context(), c, opts))
		for range 5 {
			x := s.Point(len(c.Vars()))
			for i, got := range must(compiled.Circuit.Eval(x)) {
				if want := must(c.Eval(x))[i].Mul(compiled.Scale); !got.Equal(want) {
					t.Fatalf("output %d is %v at %v, want %v", i, got, x, want)
				}
			}
		}
		for _, u := range compiled.Circuit.Units() {
			if (opts.Integer || s.Flavour <= drawn.Small) && !isIntegral(u.Args...) {
				t.Fatalf("%+v has an exponent that is no integer", u)
			}
		}
	})
}

// Multiplying the recursion out, and pruning by hulls, is a second route to the same terms.
func TestTermsAreThoseOfMultiplyingOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, c := drawNetwork(t)
		got := must(netcompile.Compile(t.Context(), c, netcompile.Options{})).Map[0]
		unit := must(must(netcompile.Unit(c, 3, 1)).Expand(poly.MaxEntries))
		for i, f := range []poly.Poly{got.Num(), got.Denom()} {
			if want := must(unit[i].Num().Prune(t.Context())); !f.Equal(want) {
				t.Fatalf("the terms are %v, want %v", f.Terms(), want.Terms())
			}
		}
	})
}

// f = h ⊕ t⊙g at each unit, and the Newton polytopes of the second layer's g and h are zonotopes.
func TestPolynomialsOfUnits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawn.NewSource(t)
		s.Flavour = drawn.Generic // all thresholds are 0
		c := s.Network(2, s.Between(1, 5), 3, 1)
		layer := s.Between(1, 2)
		unit := must(netcompile.Unit(c, layer, 1))
		x := s.Point(2)
		fgh, want := must(unit.Eval(x)), must(must(c.Select(poly.Output{Value: c.Layers()[layer-1][0]})).Eval(x))[0]
		if !fgh[0].Equal(rat.Max(fgh[1], fgh[2])) || !fgh[0].Sub(fgh[1]).Equal(want) {
			t.Fatalf("f, g and h are %v where the unit is %v", fgh, want)
		}
		for _, r := range must(unit.Expand(poly.MaxEntries))[1:] {
			vertices := must(r.Num().NewtonPolytope(t.Context())).Vertices()
			for i, v := range vertices { // sorted, so opposite vertices are at opposite ends
				for j := range v {
					if last := len(vertices) - 1; layer == 1 && last > 0 || !v[j].Add(vertices[last-i][j]).Equal(vertices[0][j].Add(vertices[last][j])) {
						t.Fatalf("%v in layer %d is not symmetric about a centre", vertices, layer)
					}
				}
			}
		}
	})
}

func TestScaleIsTheRunningProduct(t *testing.T) {
	compiled := must(netcompile.Compile(t.Context(), parser.MustParse("relu(x/2)/2 - 1"), netcompile.Options{Integer: true}))
	if got := parser.Format(compiled.Circuit, parser.Classical); got != "max(x - 4, -4)" || !compiled.Scale.Equal(rat.Int(4)) {
		t.Errorf("got %s with the scale %v", got, compiled.Scale)
	}
}

func TestBadArgumentsAreErrors(t *testing.T) {
	second := func(_ any, err error) error { return err }
	stray := netcompile.Layer{Rows: []poly.Affine{poly.Node(5).Affine()}, Thresholds: rat.Ints(0)}
	for i, err := range []error{
		second(netcompile.Compile(t.Context(), nil, netcompile.Options{})),
		second(netcompile.Compile(t.Context(), new(poly.Circuit), netcompile.Options{})),
		second(netcompile.Unit(nil, 1, 1)),
		second(netcompile.Decompile(nil)),
		second(netcompile.Decompile(make(poly.Map, 1))),
		second(netcompile.Random(nil, []int{1, 1}, poly.Reals)),
		second((*netcompile.Network)(nil).Circuit()),
		second((&netcompile.Network{Inputs: 1, Layers: []netcompile.Layer{stray}}).Circuit()),
	} {
		if err == nil {
			t.Errorf("call %d gave no error", i+1)
		}
	}
}

func TestLargeNetworksStayFactored(t *testing.T) {
	c := drawn.Seeded(1, drawn.Generic).Network(100, 64, 1)
	if compiled := must(netcompile.Compile(t.Context(), c, netcompile.Options{})); compiled.Map != nil || len(compiled.Circuit.Units()) > 4*65 {
		t.Errorf("got %d outputs multiplied out, and %d units", len(compiled.Map), len(compiled.Circuit.Units()))
	}
}

func TestDecompileIsShallowAndEqual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawn.NewSource(t)
		conv, vars, terms := poly.Convention(s.IntN(2)), s.Between(1, 3), 1
		m := make(poly.Map, s.Between(1, 2))
		for i := range m {
			m[i] = must(s.Poly(conv, vars, 9).Quo(s.Poly(conv, vars, 5)))
			terms = max(terms, len(m[i].Num().Terms()), len(m[i].Denom().Terms()))
		}
		n := must(netcompile.Decompile(m))
		if want := bits.Len(uint(terms-1)) + 1; len(n.Layers) != want {
			t.Fatalf("%d layers for %d terms, want %d", len(n.Layers), terms, want)
		}
		if slices.ContainsFunc(n.Layers, func(l netcompile.Layer) bool { return !isIntegral(l.Rows...) }) {
			t.Fatalf("a weight is no integer: %+v", n)
		}
		c, x := must(n.Circuit()), s.Point(vars)
		if got, want := must(c.Eval(x)), must(m.Eval(x)); !slices.EqualFunc(got, want, rat.Rat.Equal) {
			t.Fatalf("the network is %v at %v, want %v", got, x, want)
		}
		if w := must(region.Equal(t.Context(), c, must(m.Circuit()), region.Options{})); w != nil {
			t.Fatalf("the network differs: %+v", w)
		}
	})
}
