package polytope_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

func TestZonotopeIsHullOfSubsetSums(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx, dim := t.Context(), rapid.IntRange(1, 4).Draw(t, "dim")
		points := drawPoints(t, dim, 9)
		z, sums := must(polytope.NewZonotope(points[0], points[1:])), points[:1:1]
		for _, g := range z.Generators() {
			for _, sum := range sums {
				sums = append(sums, linalg.AddScaled(sum, rat.Int(1), g))
			}
		}
		p := must(polytope.Hull(ctx, sums))
		var gotFacets, wantFacets [][]rat.Rat
		for _, f := range must(z.Facets(ctx)) {
			gotFacets = append(gotFacets, slices.Concat(f.Normal, []rat.Rat{f.Offset}))
		}
		for _, f := range p.Facets() {
			wantFacets = append(wantFacets, slices.Concat(f.Normal, []rat.Rat{f.Offset}))
		}
		got := fmt.Sprintln(z.Dim(), must(z.Vertices(ctx)), sorted(gotFacets), z.Equations(), must(z.Volume(ctx)))
		if want := fmt.Sprintln(p.Dim(), sorted(p.Vertices()), sorted(wantFacets), p.Equations(), must(p.Volume(ctx))); got != want {
			t.Fatalf("got  %swant %s", got, want)
		}
	})
}

func TestPermutohedron(t *testing.T) {
	const n = 7
	var roots [][]rat.Rat
	for i := range n {
		for j := range i {
			root := make([]rat.Rat, n)
			root[i], root[j] = rat.Int(1), rat.Int(-1)
			roots = append(roots, root[1:])
		}
	}
	z := must(polytope.NewZonotope(make([]rat.Rat, n-1), roots))
	got := fmt.Sprint(len(must(z.Vertices(t.Context()))), len(must(z.Facets(t.Context()))), must(z.Volume(t.Context())))
	if want := "5040 126 16807"; got != want { // n!, 2ⁿ − 2 and the number of spanning trees
		t.Errorf("vertices, facets and volume are %s, want %s", got, want)
	}
}

func TestZonotopeTooLargeToList(t *testing.T) {
	const n = 40
	units := linalg.Matrix(n, n)
	for i := range units {
		units[i][i] = rat.Int(1)
	}
	z := must(polytope.NewZonotope(make([]rat.Rat, n), units))
	if got := fmt.Sprint(z.Dim(), len(must(z.Facets(t.Context()))), must(z.Volume(t.Context()))); got != "40 80 1" {
		t.Errorf("dimension, facets and volume are %s", got)
	}
	if _, err := z.Vertices(t.Context()); !errors.Is(err, polytope.ErrTooLarge) {
		t.Errorf("listing 2⁴⁰ vertices gave the error %v", err)
	}
}

func TestGenericZonotopeIsRefusedAtOnce(t *testing.T) {
	generators := make([][]rat.Rat, 80)
	for i := range generators { // on the moment curve, in general position
		for power := rat.Int(1); len(generators[i]) < 10; power = power.Mul(rat.Int(int64(i))) {
			generators[i] = append(generators[i], power)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context()) // so that a search would give another error
	cancel()
	z := must(polytope.NewZonotope(make([]rat.Rat, 10), generators))
	_, errVertices := z.Vertices(cancelled)
	if _, errFacets := z.Facets(cancelled); !errors.Is(errVertices, polytope.ErrTooLarge) || !errors.Is(errFacets, polytope.ErrTooLarge) {
		t.Errorf("errors %v and %v", errVertices, errFacets)
	}
}

func TestDimensionBeyondTheResidues(t *testing.T) {
	if z := must(polytope.NewZonotope(rat.Ints(0, 0), matrix("1 0; 1 2147483647"))); z.Dim() != 2 {
		t.Errorf("dimension %d", z.Dim())
	}
}
