package poly_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/internal/lp"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

// sure returns the value of a call that cannot fail on a test's input.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func drawShape(t *rapid.T, maxVars int) (poly.Convention, int) {
	return rapid.SampledFrom([]poly.Convention{poly.Max, poly.Min}).Draw(t, "convention"), rapid.IntRange(1, maxVars).Draw(t, "vars")
}

// drawTied draws a polynomial whose exponents and coefficients are so small that many terms tie.
func drawTied(t *rapid.T, conv poly.Convention, vars, most int) poly.Poly {
	terms := make([]poly.Term, rapid.IntRange(1, most).Draw(t, "terms"))
	bend := rat.Int(-int64(conv.Sign()) * rapid.Int64Range(0, 1).Draw(t, "bend"))
	unit := rat.New(1, rapid.Int64Range(1, 2).Draw(t, "denominator"))
	for i := range terms {
		e := make([]rat.Rat, vars)
		for j := range e {
			e[j] = rat.Int(rapid.Int64Range(-1, 2).Draw(t, "exponent")).Mul(unit)
		}
		terms[i] = poly.Term{Coeff: rat.Dot(e, e).Mul(bend).Add(rat.Int(rapid.Int64Range(0, 1).Draw(t, "noise"))), Exponents: e}
	}
	return sure(poly.New(conv, poly.IndexedVars("x", vars), terms))
}

// winsAlone is the definition of an essential term, as a linear program for its margin.
func winsAlone(t *rapid.T, f poly.Poly, i int) bool {
	d, sign := len(f.Vars()), rat.Int(int64(f.Convention().Sign()))
	margin := append(make([]rat.Rat, d), rat.Int(1))
	a, b := [][]rat.Rat{margin}, rat.Ints(1)
	for k, other := range f.Terms() {
		if k != i {
			a = append(a, append(linalg.Sub(other.Exponents, f.Terms()[i].Exponents), rat.Int(1)))
			b = append(b, f.Terms()[i].Coeff.Sub(other.Coeff).Mul(sign))
		}
	}
	return sure(lp.Maximise(t.Context(), margin, a, b)).Value.Sign() > 0
}

func TestRegionsAreVerticesOfSubdivision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, vars := drawShape(t, 6)
		f := drawTied(t, conv, vars, 20)
		var want []int
		for i := range f.Terms() {
			if winsAlone(t, f, i) {
				want = append(want, i)
			}
		}
		essential, vertices := sure(f.Essential(t.Context())), sure(f.DualSubdivision(t.Context())).Vertices()
		if !slices.Equal(essential, want) || !slices.Equal(vertices, want) {
			t.Fatalf("essential terms %v and vertices %v, want %v", essential, vertices, want)
		}
	})
}

func TestRegionsHoldTheWinners(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, vars := drawShape(t, 3)
		f := drawTied(t, conv, vars, 15)
		x := drawTied(t, conv, vars, 1).Terms()[0].Exponents
		_, winners, _ := f.Eval(x)
		for r, err := range sure(f.DualSubdivision(t.Context())).Regions(t.Context()) {
			outside := slices.ContainsFunc(sure(r, err).Walls, func(h polytope.Halfspace) bool { return rat.Dot(h.Normal, x).Cmp(h.Offset) > 0 })
			if outside == slices.Contains(winners, r.Term) {
				t.Fatalf("at %v the winners are %v, but term %d has the walls %v", x, winners, r.Term, r.Walls)
			}
		}
	})
}

// insideCell returns a point in the relative interior of c.
func insideCell(h *poly.Hypersurface, c poly.Cell) poly.Point {
	x := make(poly.Point, len(h.Dual().Poly().Vars()))
	for _, v := range c.Vertices {
		x = linalg.AddScaled(x, rat.New(1, int64(len(c.Vertices))), h.Vertex(v))
	}
	for _, r := range c.Rays {
		x = linalg.AddScaled(x, rat.Int(1), h.Ray(r))
	}
	for _, line := range h.LinealitySpace() {
		x = linalg.AddScaled(x, rat.Int(-7), line)
	}
	return x
}

func TestDualTermsTieOnEachCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, vars := drawShape(t, 4)
		f := sure(drawTied(t, conv, vars, 20).Prune(t.Context()))
		h := sure(f.Hypersurface(t.Context()))
		var maximal []poly.Cell
		for c, err := range h.Cells(t.Context()) {
			x := insideCell(h, sure(c, err))
			if _, winners, _ := f.Eval(x); !slices.Equal(winners, c.Dual) {
				t.Fatalf("at %v in %+v the winners are %v", x, c, winners)
			}
			if c.Dim == h.Dual().Dim()-1 {
				maximal = append(maximal, c)
			}
		}
		if got := slices.Collect(h.MaximalCells()); fmt.Sprint(got) != fmt.Sprint(maximal) {
			t.Fatalf("maximal cells %v, want %v", got, maximal)
		}
	})
}

// checkBalanced checks that, around each cell of codimension 2, the weighted normals of the maximal cells
// add up to zero when all are turned the same way.
func checkBalanced(t *rapid.T, h *poly.Hypersurface) {
	terms := h.Dual().Poly().Terms()
	for ridge, err := range h.Cells(t.Context()) {
		if sure(ridge, err).Dim != h.Dual().Dim()-2 {
			continue
		}
		corner := func(k int) []rat.Rat { return terms[ridge.Dual[k]].Exponents }
		axes := linalg.Pivots([][]rat.Rat{linalg.Sub(corner(1), corner(0)), linalg.Sub(corner(2), corner(0))})
		sum := make([]rat.Rat, len(corner(0)))
		for c := range h.MaximalCells() {
			if !slices.Contains(ridge.Dual, c.Dual[0]) || !slices.Contains(ridge.Dual, c.Dual[1]) {
				continue
			}
			base := terms[c.Dual[0]].Exponents
			normal, _ := linalg.Primitive(linalg.Sub(terms[c.Dual[1]].Exponents, base))
			inward := linalg.Sub(corner(slices.IndexFunc(ridge.Dual, func(i int) bool { return !slices.Contains(c.Dual, i) })), base)
			turn := normal[axes[0]].Mul(inward[axes[1]]).Cmp(normal[axes[1]].Mul(inward[axes[0]]))
			sum = linalg.AddScaled(sum, c.Weight.Mul(rat.Int(int64(turn))), normal)
		}
		if !linalg.IsZero(sum) {
			t.Fatalf("around %+v the sum is %v", ridge, sum)
		}
	}
}

func TestBalancing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, vars := drawShape(t, 4)
		checkBalanced(t, sure(drawTied(t, conv, vars, 15).Hypersurface(t.Context())))
	})
}

func TestCurveEdgesPointTheRightWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, _ := drawShape(t, 1)
		h := sure(drawTied(t, conv, 2, 15).Hypersurface(t.Context()))
		for i := range h.NumMaximalCells() {
			c := h.MaximalCell(i)
			var want []rat.Rat
			switch {
			case len(c.Vertices) == 2:
				want, _ = linalg.Primitive(linalg.Sub(h.Vertex(c.Vertices[1]), h.Vertex(c.Vertices[0])))
			case len(c.Rays) == 1:
				want = h.Ray(c.Rays[0])
			default:
				want = h.LinealitySpace()[0]
			}
			if got, ok := h.Direction(i); !ok || linalg.Compare(got[:], want) != 0 {
				t.Fatalf("direction %v, want %v", got, want)
			}
		}
	})
}

// winningVertices returns the vertices of a lifted polytope on the side that the convention sees.
func winningVertices(ctx context.Context, conv poly.Convention, p *polytope.Polytope) string {
	faces := p.UpperFaces
	if conv == poly.Min {
		faces = p.LowerFaces
	}
	var points [][]rat.Rat
	for face, err := range faces(ctx) {
		if sure(face, err).Dim == 0 {
			points = append(points, p.Vertices()[face.Vertices[0]])
		}
	}
	slices.SortFunc(points, linalg.Compare)
	return fmt.Sprint(points)
}

func TestPolytopeIdentities(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx := t.Context()
		conv, vars := drawShape(t, 3)
		f, g := drawTied(t, conv, vars, 7), drawTied(t, conv, vars, 7)
		p, q := sure(f.LiftedPolytope(ctx)), sure(g.LiftedPolytope(ctx))
		for name, c := range map[string]struct {
			poly poly.Poly
			want *polytope.Polytope
		}{
			"power":   {sure(sure(f.Mul(f)).Mul(f)), sure(polytope.WeightedSum(ctx, rat.Ints(3), []*polytope.Polytope{p}))},
			"product": {sure(f.Mul(g)), sure(polytope.MinkowskiSum(ctx, p, q))},
			"sum":     {sure(f.Add(g)), sure(polytope.Union(ctx, p, q))},
		} {
			if got, want := winningVertices(ctx, conv, sure(c.poly.LiftedPolytope(ctx))), winningVertices(ctx, conv, c.want); got != want {
				t.Fatalf("%s: vertices %s, want %s", name, got, want)
			}
		}
	})
}

func TestStableIntersection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, n := drawShape(t, 3)
		var polys, moved []poly.Poly
		var polytopes []*polytope.Polytope
		step := rat.MustParse("1e-9")
		for range n {
			f := drawTied(t, conv, n, 7)
			polys, polytopes = append(polys, f), append(polytopes, sure(f.NewtonPolytope(t.Context())))
			terms := slices.Clone(f.Terms())
			for j := range n {
				step = step.Quo(rat.Int(101))
				for i := range terms {
					terms[i].Coeff = terms[i].Coeff.Add(step.Mul(terms[i].Exponents[j]))
				}
			}
			moved = append(moved, sure(poly.New(conv, f.Vars(), terms)))
		}
		in := sure(poly.StableIntersection(t.Context(), polys...))
		if want := sure(polytope.MixedVolume(t.Context(), polytopes...)); !in.MixedVolume().Equal(want) {
			t.Fatalf("the multiplicities of %v do not add up to %v", in.Points, want)
		}
		nearby := sure(poly.StableIntersection(t.Context(), moved...))
		for _, p := range in.Points {
			for _, f := range polys {
				if _, winners, _ := f.Eval(p.Point); len(winners) < 2 {
					t.Fatalf("%v is not on every hypersurface", p.Point)
				}
			}
			var arriving rat.Rat
			for _, q := range nearby.Points {
				if gap := linalg.Sub(p.Point, q.Point); rat.Dot(gap, gap).Cmp(rat.MustParse("1e-12")) < 0 {
					arriving = arriving.Add(q.Multiplicity)
				}
			}
			if !arriving.Equal(p.Multiplicity) {
				t.Fatalf("%v is the limit of points of total multiplicity %v", p, arriving)
			}
		}
	})
}

// bendOf returns the weight of f's hypersurface at a point that is on no smaller cell.
func bendOf(f poly.Poly, x poly.Point) rat.Rat {
	_, winners, _ := f.Eval(x)
	return rat.GCD(linalg.Sub(f.Terms()[winners[0]].Exponents, f.Terms()[winners[len(winners)-1]].Exponents)...)
}

func TestSignedHypersurface(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, vars := drawShape(t, 3)
		common := drawTied(t, conv, vars, 3)
		f, g := sure(drawTied(t, conv, vars, 5).Mul(common)), sure(drawTied(t, conv, vars, 5).Mul(common))
		var want, got []string
		product := sure(sure(f.Mul(g)).Hypersurface(t.Context()))
		for c := range product.MaximalCells() {
			x := insideCell(product, c)
			if weight := bendOf(f, x).Sub(bendOf(g, x)); !weight.IsZero() {
				want = append(want, fmt.Sprint(x, weight))
			}
		}
		h := sure(sure(f.Quo(g)).Hypersurface(t.Context()))
		for c := range h.MaximalCells() {
			got = append(got, fmt.Sprint(insideCell(h, c), c.Weight))
		}
		if checkBalanced(t, h); !slices.Equal(got, want) {
			t.Fatalf("cells %v, want %v", got, want)
		}
	})
}

func TestSimplifyKeepsTheFunction(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx := t.Context()
		conv, vars := drawShape(t, 2)
		common := drawTied(t, conv, vars, 3)
		f, g := sure(drawTied(t, conv, vars, 6).Mul(common)), sure(drawTied(t, conv, vars, 6).Mul(common))
		r := sure(sure(f.Quo(g)).Simplify(ctx))
		if !sure(sure(f.Mul(r.Denom())).Prune(ctx)).Equal(sure(sure(g.Mul(r.Num())).Prune(ctx))) {
			t.Fatalf("%v is another function", r)
		}
		if !sure(r.Num().Prune(ctx)).Equal(r.Num()) || !sure(r.Denom().Prune(ctx)).Equal(r.Denom()) {
			t.Fatalf("%v has a term that is not essential", r)
		}
		if terms := len(r.Num().Terms()) + len(r.Denom().Terms()); vars == 1 && terms != sure(r.Hypersurface(ctx)).NumVertices()+2 {
			t.Fatalf("%v has more terms than its bends need", r)
		}
	})
}

func TestFactorisationIsTheFunction(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, _ := drawShape(t, 1)
		f := drawTied(t, conv, 1, 8)
		factors := sure(f.Factorise(t.Context()))
		product := sure(poly.New(conv, f.Vars(), []poly.Term{{Coeff: factors.Coeff, Exponents: []rat.Rat{factors.Power}}}))
		for _, root := range factors.Roots {
			linear := sure(poly.New(conv, f.Vars(), []poly.Term{{Exponents: rat.Ints(1)}, {Coeff: root.Value, Exponents: rat.Ints(0)}}))
			product = sure(product.Mul(sure(linear.Pow(root.Multiplicity))))
		}
		if !sure(product.Prune(t.Context())).Equal(sure(f.Prune(t.Context()))) ||
			!slices.IsSortedFunc(factors.Roots, func(a, b poly.Root) int { return a.Value.Cmp(b.Value) }) {
			t.Fatalf("wrong factors %v", factors)
		}
	})
}
