package poly_test

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/drawn"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func TestSemiringLaws(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawn.NewSource(t)
		conv, vars := poly.Convention(s.IntN(2)), s.Between(0, 3)
		f, g, h := s.Poly(conv, vars, 5), s.Poly(conv, vars, 5), s.Poly(conv, vars, 5)
		zero := sure(poly.New(conv, f.Vars(), nil))
		one := sure(f.Pow(rat.Rat{}))
		add := func(f, g poly.Poly) poly.Poly { return sure(f.Add(g)) }
		mul := func(f, g poly.Poly) poly.Poly { return sure(f.Mul(g)) }
		prune := func(f poly.Poly) poly.Poly { return sure(f.Prune(t.Context())) }
		for law, sides := range map[string][2]poly.Poly{
			"⊕ commutes":            {add(f, g), add(g, f)},
			"⊕ associates":          {add(add(f, g), h), add(f, add(g, h))},
			"⊕ is idempotent":       {add(f, f), f},
			"⊙ commutes":            {mul(f, g), mul(g, f)},
			"⊙ associates":          {mul(mul(f, g), h), mul(f, mul(g, h))},
			"⊙ distributes":         {mul(f, add(g, h)), add(mul(f, g), mul(f, h))},
			"zero is neutral":       {add(f, zero), f},
			"zero absorbs":          {mul(f, zero), zero},
			"one is neutral":        {mul(f, one), f},
			"a square is a product": {prune(sure(f.Pow(rat.Int(2)))), prune(mul(f, f))},
		} {
			if !sides[0].Equal(sides[1]) {
				t.Fatalf("%s fails: %v and %v", law, sides[0].Terms(), sides[1].Terms())
			}
		}
	})
}

func TestOperationsActOnValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawn.NewSource(t)
		conv, n, x := poly.Convention(s.IntN(2)), s.Number(), s.Point(2)
		draw := func() poly.RationalFunc { return sure(s.Poly(conv, 2, 4).Quo(s.Poly(conv, 2, 3))) }
		p, q, outer := draw(), draw(), draw()
		a, b := sure(p.Eval(x)), sure(q.Eval(x))
		best := rat.Max(a, b)
		if conv == poly.Min {
			best = rat.Min(a, b)
		}
		results := poly.Map{sure(p.Add(q)), sure(p.Mul(q)), sure(p.Quo(q)), sure(p.Pow(n)), sure(poly.Map{outer}.Compose(poly.Map{p, q}))[0]}
		want := []rat.Rat{best, a.Add(b), a.Sub(b), a.Mul(n), sure(outer.Eval(poly.Point{a, b}))}
		if got := sure(results.Eval(x)); !slices.EqualFunc(got, want, rat.Rat.Equal) {
			t.Fatalf("⊕, ⊙, ⊘, a power and a composition give %v, want %v", got, want)
		}
	})
}

func TestRewritesKeepTheFunction(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawn.NewSource(t)
		c := s.Circuit(s.Between(1, 3), s.Between(1, 2))
		factored := sure(c.Factor())
		rewrites := map[string]*poly.Circuit{
			"Factor": factored, "Cancel": factored.Cancel(), "Flatten": sure(c.Flatten()), "Select": sure(c.Select(c.Outputs()...)),
		}
		if m, err := c.Expand(2000); err == nil {
			rewrites["Expand"] = sure(m.Circuit())
		} else if !errors.Is(err, poly.ErrTooLarge) {
			t.Fatal(err)
		}
		for range 5 {
			x := s.Point(len(c.Vars()))
			for name, rewrite := range rewrites {
				if got, want := sure(rewrite.Eval(x)), sure(c.Eval(x)); !slices.EqualFunc(got, want, rat.Rat.Equal) {
					t.Fatalf("%s gives %v at %v, want %v", name, got, x, want)
				}
			}
		}
	})
}

func TestSliceGoesThroughItsPoints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawn.NewSource(t)
		c, points := s.Circuit(4, 2), []poly.Point{s.Point(4), s.Point(4), s.Point(4)}
		plane := sure(c.Slice(points))
		for i, at := range []poly.Point{rat.Ints(0, 0), rat.Ints(1, 0), rat.Ints(0, 1)} {
			if got, want := sure(plane.Eval(at)), sure(c.Eval(points[i])); !slices.EqualFunc(got, want, rat.Rat.Equal) {
				t.Fatalf("the slice is %v at %v, want %v", got, at, want)
			}
		}
	})
}

func TestUndefinedOperationsAreErrors(t *testing.T) {
	f, zero := parser.MustParsePoly("x ⊕ 0"), parser.MustParsePoly("-inf")
	_, errPower := f.Pow(rat.Int(-1))
	_, errQuotient := f.Quo(zero)
	_, _, errValue := parser.MustParsePoly("x y^-1").Eval(poly.Point{rat.Inf(-1), rat.Inf(-1)})
	for i, err := range []error{errPower, errQuotient, errValue} {
		if !errors.Is(err, poly.ErrUndefined) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
	if _, err := f.Add(sure(parser.ParsePoly("x", parser.Options{Convention: poly.Min}))); !errors.Is(err, poly.ErrConvention) {
		t.Errorf("mixing conventions: got %v", err)
	}
}
