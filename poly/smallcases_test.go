package poly_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/polytope"
)

// describeCells writes each maximal cell as its vertices, then its rays after arrows, then its weight.
func describeCells(h *poly.Hypersurface) string {
	var cells []string
	for c := range h.MaximalCells() {
		var text strings.Builder
		for _, v := range c.Vertices {
			fmt.Fprint(&text, h.Vertex(v))
		}
		for _, r := range c.Rays {
			fmt.Fprint(&text, "→", h.Ray(r))
		}
		cells = append(cells, fmt.Sprint(&text, "×", c.Weight))
	}
	slices.Sort(cells)
	return fmt.Sprintf("%s; lineality %d", strings.Join(cells, " "), h.LinealityDim())
}

func TestSmallHypersurfaces(t *testing.T) {
	for text, want := range map[string]string{
		"x ⊕ y ⊕ 0":                      "[0 0]→[-1 0]×1 [0 0]→[0 -1]×1 [0 0]→[1 1]×1; lineality 0",
		"convention: min\nx ⊕ y ⊕ 0":     "[0 0]→[-1 -1]×1 [0 0]→[0 1]×1 [0 0]→[1 0]×1; lineality 0",
		"xy ⊕ 1x ⊕ 1y ⊕ 0":               "[-1 -1]→[-1 0]×1 [-1 -1]→[0 -1]×1 [1 1][-1 -1]×1 [1 1]→[0 1]×1 [1 1]→[1 0]×1; lineality 0",
		"x^2 ⊕ 3x ⊕ y":                   "[3 6]→[-1 -1]×1 [3 6]→[0 -1]×1 [3 6]→[1 2]×1; lineality 0",
		"f(x,y,z) = x ⊕ 1y":              "[1 0 0]×1; lineality 2",
		"x^(1/2) ⊕ 1":                    "[2]×1/2; lineality 0",
		"3x^2y":                          "; lineality 2",
		"7":                              "; lineality 0",
		"max(0, 1e-12x, 2e-12x - 1e-24)": "[0]×1/1000000000000 [1/1000000000000]×1/1000000000000; lineality 0",
		"x ⊕ 1y ⊕ 2z ⊕ 5": "[5 4 3]→[0 -1 0]→[-1 0 0]×1 [5 4 3]→[0 0 -1]→[-1 0 0]×1 [5 4 3]→[0 0 -1]→[0 -1 0]×1 " +
			"[5 4 3]→[1 1 1]→[-1 0 0]×1 [5 4 3]→[1 1 1]→[0 -1 0]×1 [5 4 3]→[1 1 1]→[0 0 -1]×1; lineality 0",
	} {
		f := parser.MustParsePoly(text)
		h := sure(f.Hypersurface(t.Context()))
		if got := describeCells(h); got != want {
			t.Errorf("%q:\ngot  %s\nwant %s", text, got, want)
		}
		for c := range h.MaximalCells() {
			if _, winners, _ := f.Eval(insideCell(h, c)); len(winners) != 2 {
				t.Errorf("%q: the terms %v win inside %+v", text, winners, c)
			}
		}
	}
}

func TestSmallRoots(t *testing.T) {
	for text, want := range map[string]string{"x^3 ⊕ 2": "[{2/3 3}]", "5x^2": "[]", "7": "[]", "x^2 ⊕ 3x ⊕ 4": "[{1 1} {3 1}]"} {
		if got := fmt.Sprint(sure(parser.MustParsePoly(text).Factorise(t.Context())).Roots); got != want {
			t.Errorf("%s: roots %s, want %s", text, got, want)
		}
	}
}

func TestLineMeetsItselfOnce(t *testing.T) {
	line := parser.MustParsePoly("x ⊕ y ⊕ 0")
	if got := fmt.Sprint(sure(poly.StableIntersection(t.Context(), line, line)).Points); got != "[{[0 0] 1}]" {
		t.Errorf("points %s", got)
	}
}

func TestCurveInvariants(t *testing.T) {
	for text, want := range map[string]string{ // degree, genus, smoothness
		"x ⊕ y ⊕ 0":                       "{1 0 true}",
		"x^5y^-2 ⊙ (x ⊕ y ⊕ 0)":           "{1 0 true}",
		"x^2 ⊕ 1x ⊕ 0 ⊕ (-inf)y":          "{2 0 true}",
		"x^2 ⊕ y^2":                       "{2 0 false}",
		"1x^2 ⊕ 1y^2 ⊕ 2xy ⊕ 2x ⊕ 2y ⊕ 2": "{2 0 false}",
		"x^3 ⊕ y^3 ⊕ 0 ⊕ 1xy":             "{3 1 false}",
		"x^3 ⊕ y^3 ⊕ 0 ⊕ xy":              "{3 0 false}",
		"x^3 ⊕ y^3 ⊕ 0 ⊕ 2x ⊕ 2y ⊕ 2x^2 ⊕ 2y^2 ⊕ 2x^2y ⊕ 2xy^2 ⊕ 3xy": "{3 1 true}",
	} {
		if got := fmt.Sprint(sure(sure(parser.MustParsePoly(text).Hypersurface(t.Context())).Curve())); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestUnimodular(t *testing.T) {
	for text, want := range map[string]bool{
		"0 ⊕ x ⊕ y ⊕ xyz":   true,
		"0 ⊕ x ⊕ y ⊕ xyz^2": false, // no other lattice points, but volume 2
		"x^2 ⊕ y^3":         true,
		"xy ⊕ yz ⊕ xz":      true,
		"0 ⊕ xy ⊕ xy^-1z":   true,
		"0 ⊕ xyz ⊕ xy^-1z":  false,
	} {
		if got := sure(sure(parser.MustParsePoly(text).DualSubdivision(t.Context())).IsUnimodular()); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
	if _, err := sure(parser.MustParsePoly("x^(1/2) ⊕ 0").DualSubdivision(t.Context())).IsUnimodular(); !errors.Is(err, poly.ErrNotLattice) {
		t.Errorf("a fractional exponent gave the error %v", err)
	}
}

func TestZonotopeOfBinomials(t *testing.T) {
	vertices := func(p *polytope.Polytope) string {
		return fmt.Sprint(sure(polytope.MinkowskiSum(t.Context(), p)).Vertices())
	}
	for _, text := range []string{
		"2y ⊙ (x ⊕ 0)^2 ⊙ (y ⊕ 1x) ⊙ (xy ⊕ 3)",
		"convention: min\n(x ⊕ 1) ⊙ (x ⊕ y^-1)",
		"let m = 2xy\nlet b = m ⊕ x\nlet c = b ⊙ (y ⊕ 0)\nf = c^2 ⊙ b",
	} {
		c, f := parser.MustParse(text), parser.MustParsePoly(text)
		if got, want := fmt.Sprint(sure(sure(c.NewtonZonotope()).Vertices(t.Context()))), vertices(sure(f.NewtonPolytope(t.Context()))); got != want {
			t.Errorf("%q: vertices %s, want %s", text, got, want)
		}
		lifted := sure(sure(c.LiftedZonotope()).Polytope(t.Context()))
		if got, want := winningVertices(t.Context(), f.Convention(), lifted), winningVertices(t.Context(), f.Convention(), sure(f.LiftedPolytope(t.Context()))); got != want {
			t.Errorf("%q: lifted vertices %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"x ⊕ y ⊕ 0", "x ⊘ (y ⊕ 0)", "(x ⊕ 0)(y ⊕ 0) ⊕ 1"} {
		if _, err := parser.MustParse(text).NewtonZonotope(); !errors.Is(err, poly.ErrNotBinomials) {
			t.Errorf("%s gave the error %v", text, err)
		}
	}
}
