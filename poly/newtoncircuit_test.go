package poly_test

import (
	"errors"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func TestNewtonPolytopeNeedsNoExpansion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, vars := drawShape(t, 5)
		b := poly.NewBuilder(conv, poly.IndexedVars("x", vars))
		draw := func() poly.Affine { return b.Apply(drawTied(t, conv, vars, 4).Circuit(), b.Inputs())[0] }
		dual := b.Unit(poly.Unit{Op: 1 - conv, Args: []poly.Affine{b.Scale(draw(), rat.Int(-1)), b.Inputs()[0]}})
		sum := b.Unit(poly.Unit{Op: conv, Args: []poly.Affine{b.Sum(draw(), draw()), draw()}})
		b.Output("", b.Sum(sum, b.Scale(dual, rat.New(-3, 2))))
		c := sure(b.Circuit())
		f, _ := sure(c.Expand(poly.MaxEntries))[0].Poly()
		got, want := sure(c.NewtonPolytope(t.Context())).Vertices(), sure(f.NewtonPolytope(t.Context())).Vertices()
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("vertices %v, want %v", got, want)
		}
	})
}

func TestQuotientHasNoNewtonPolytope(t *testing.T) {
	for _, text := range []string{"x ⊘ (y ⊕ 0)", "min(x, y)+max(x, 0)", "(x ⊕ 0)^-1 ⊕ y", "f = x\ng = y"} {
		if _, err := parser.MustParse(text).NewtonPolytope(t.Context()); !errors.Is(err, poly.ErrNotPolynomial) {
			t.Errorf("%q gave the error %v", text, err)
		}
	}
}

func TestUnimodularMeansUnitCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, vars := drawShape(t, 3)
		s := sure(drawTied(t, conv, vars, 8).DualSubdivision(t.Context()))
		got, err := s.IsUnimodular()
		if err != nil {
			return
		}
		var points [][]rat.Rat
		for _, term := range s.Poly().Terms() {
			points = append(points, term.Exponents)
		}
		want := s.IsTriangulation()
		for _, cell := range s.MaximalCells() {
			want = want && linalg.LatticeIndex(linalg.Differences(points, cell)).Equal(rat.Int(1))
		}
		if got != want {
			t.Fatalf("unimodular: %v", got)
		}
	})
}
