package region_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/drawn"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/poly/region/internal/plain"
	"github.com/tropic/tropic/rat"
)

// inDomain returns a point that is often on a wall.
func (p problem) inDomain() poly.Point {
	x := p.Point(len(p.circuit.Vars()))
	for j, side := range p.opts.Box {
		x[j] = rat.Max(side.Lo, rat.Min(side.Hi, x[j]))
	}
	return x
}

func TestCompiledMapIsTheCircuit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 2)
		m := must(region.Compile(background, p.circuit, p.opts))
		for range 10 {
			x := p.inDomain()
			if got, want := must(m.Eval(x)), must(p.circuit.Eval(x)); !plain.Same(got, want) {
				t.Fatalf("F − G is %v at %v, want %v", got, x, want)
			}
		}
		for _, r := range m {
			for _, f := range []poly.Poly{r.Num(), r.Denom()} {
				if !must(f.Prune(background)).Equal(f) {
					t.Fatalf("%v has a term that is not essential", f.Terms())
				}
			}
		}
		if w := must(region.Equal(background, p.circuit, must(m.Circuit()), p.opts)); w != nil {
			t.Fatalf("the circuit differs from its map: %+v", w)
		}
	})
}

// plus returns c with a bump added to its first output: a pyramid of the given height about a point.
func plus(c *poly.Circuit, centre poly.Point, height rat.Rat) *poly.Circuit {
	b := poly.NewBuilder(c.Convention(), c.Vars())
	var sides []poly.Affine
	for j, x := range b.Inputs() {
		offset := b.Sum(x, poly.Constant(centre[j].Neg()))
		sides = append(sides, b.Sum(poly.Constant(height), offset), b.Sum(poly.Constant(height), b.Scale(offset, rat.Int(-1))))
	}
	outputs := b.Apply(c, b.Inputs())
	outputs[0] = b.Sum(outputs[0], b.Max(b.Min(sides...), poly.Affine{}))
	for _, out := range outputs {
		b.Output("", out)
	}
	return must(b.Circuit())
}

func TestEqualFindsATinyBump(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 2)
		centre, height := p.inDomain(), rat.MustParse("1e-25")
		if w := must(region.Equal(background, p.circuit, plus(must(p.circuit.Factor()), centre, height.Neg()), p.opts)); w != nil {
			t.Fatalf("a sunken bump makes a difference: %+v", w)
		}
		bumped := plus(p.circuit, centre, height)
		w := must(region.Equal(background, p.circuit, bumped, p.opts))
		if w == nil || plain.Same(w.A, w.B) || !plain.Same(w.A, must(p.circuit.Eval(w.Point))) || !plain.Same(w.B, must(bumped.Eval(w.Point))) {
			t.Fatalf("the witness is %+v", w)
		}
		largest, output, err := region.LargestDifference(background, p.circuit, bumped, p.opts)
		if err != nil || output != 0 || !largest.Value.Equal(height) || !plain.Same(largest.Point, centre) {
			t.Fatalf("the largest difference is %+v in output %d (%v)", largest, output, err)
		}
	})
}

func TestEqualSkipsWhatIsShared(t *testing.T) {
	c := drawn.Seeded(1, drawn.Generic).Network(50, 40, 20, 3) // with far too many regions to walk
	if w, err := region.Equal(background, c, must(c.Factor()), region.Options{}); w != nil || err != nil {
		t.Errorf("got %+v, %v", w, err)
	}
}

func TestClassBoundaryMatchesTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 3)
		b := must(region.ClassBoundary(background, p.circuit, p.opts))
		for class, got := range b.Regions {
			if want := plain.ClassRegions(p.cells, class); got != want {
				t.Fatalf("class %d has %d regions, want %d", class, got, want)
			}
		}
		ties := func(x poly.Point, classes [2]int) bool {
			y := must(p.circuit.Eval(x))
			return y[classes[0]].Equal(y[classes[1]]) && y[classes[0]].Equal(slices.MaxFunc(y, rat.Rat.Cmp))
		}
		for _, piece := range b.Pieces {
			x := piece.Vertices[0]
			for _, v := range piece.Vertices {
				x = linalg.AddScaled(x, rat.New(1, 2), linalg.Sub(v, x))
			}
			for _, direction := range slices.Concat(piece.Rays, piece.Lines) {
				x = linalg.AddScaled(x, rat.Int(7), direction)
			}
			if !ties(x, piece.Classes) {
				t.Fatalf("no tie at %v in %+v", x, piece)
			}
		}
		for range 20 {
			x := p.inDomain()
			covers := func(piece region.Piece) bool { return piece.Classes == [2]int{0, 1} && contains(piece.Polyhedron, x) }
			if len(b.Regions) > 1 && ties(x, [2]int{0, 1}) && !slices.ContainsFunc(b.Pieces, covers) {
				t.Fatalf("the tie at %v is in none of %+v", x, b.Pieces)
			}
		}
	})
}

// contains reports whether no form is negative at x yet at least 0 on all of p.
func contains(p region.Polyhedron, x poly.Point) bool {
	homogeneous := func(weight int64, v poly.Point) plain.Form { return append(rat.Ints(0, weight), v...) }
	var walls []plain.Form
	for _, v := range p.Vertices {
		walls = append(walls, homogeneous(1, v))
	}
	for _, ray := range slices.Concat(p.Rays, p.Lines) {
		walls = append(walls, homogeneous(0, ray))
	}
	for _, line := range p.Lines {
		walls = append(walls, homogeneous(0, linalg.Neg(line)))
	}
	return plain.Maximum(linalg.Neg(homogeneous(1, x)), walls).IsZero()
}

// There are at most 𝒩(f) positive and 𝒩(g) negative regions, and the edge of the boundary lies on 𝒯(f ⊕ κ⊙g).
func TestBoundaryTheorems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawn.NewSource(t)
		c, kappa := s.Network(s.Between(1, 3), s.Between(1, 5), s.Between(1, 3), 1), s.Number()
		b, r := must(region.LevelBoundary(background, c, kappa, region.Options{})), must(region.Compile(background, c, region.Options{}))[0]
		if b.Regions[region.Positive] > len(r.Num().Terms()) || b.Regions[region.Negative] > len(r.Denom().Terms()) {
			t.Fatalf("regions %v exceed %d and %d terms", b.Regions, len(r.Num().Terms()), len(r.Denom().Terms()))
		}
		h := must(r.Level(kappa))
		for _, piece := range b.Pieces {
			for _, v := range piece.Vertices {
				if _, winners, _ := h.Eval(v); piece.Dim < len(v) && len(winners) < 2 {
					t.Fatalf("%v is off the hypersurface of %v", v, h.Terms())
				}
			}
		}
	})
}

func TestRangesMatchTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 2)
		for i, r := range must(region.Ranges(background, p.circuit, p.opts)) {
			least, most := rat.Inf(1), rat.Inf(-1)
			for _, c := range p.cells {
				least, most = rat.Min(least, plain.Maximum(linalg.Neg(c.Outputs[i]), c.Walls).Neg()), rat.Max(most, plain.Maximum(c.Outputs[i], c.Walls))
			}
			if !r.Min.Value.Equal(least) || !r.Max.Value.Equal(most) {
				t.Fatalf("the range is %+v, want %v to %v", r, least, most)
			}
			for _, e := range []region.Extreme{r.Min, r.Max} {
				if value := must(p.circuit.Eval(e.Point))[i]; !e.Value.IsInf() && !value.Equal(e.Value) {
					t.Fatalf("%+v has the value %v", e, value)
				} else if e.Value.IsInf() && must(p.circuit.Eval(linalg.AddScaled(e.Point, rat.Int(1), e.Ray)))[i].Cmp(value) != e.Value.Sign() {
					t.Fatalf("%+v leads the wrong way", e)
				}
			}
		}
	})
}

func TestLipschitzConstantsMatchTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 2)
		for i, l := range must(region.LipschitzConstants(background, p.circuit, p.opts)) {
			var want [3]rat.Rat
			for _, c := range p.cells {
				var sum rat.Rat
				for _, slope := range c.Outputs[i][1:] {
					want[0], sum = rat.Max(want[0], slope.Abs()), sum.Add(slope.Abs())
				}
				want[1], want[2] = rat.Max(want[1], rat.Dot(c.Outputs[i][1:], c.Outputs[i][1:])), rat.Max(want[2], sum)
			}
			for k, e := range []region.Extreme{l.One, l.TwoSquared, l.Infinity} {
				if !e.Value.Equal(want[k]) || !rat.Dot(p.cells[p.cellAt(e.Point)].Outputs[i][1:], e.Ray).Equal(e.Value) {
					t.Fatalf("constant %d is %+v, want %v", k, e, want[k])
				}
			}
		}
	})
}

func TestEffectiveRadiusMatchesTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 2)
		d, distances := len(p.circuit.Vars()), map[int]rat.Rat{}
		radius := append(make(plain.Form, d+1), rat.Int(1))
		for i, label := range plain.LinearRegions(p.cells) {
			var walls []plain.Form
			for _, w := range p.cells[i].Walls {
				walls = append(walls, append(slices.Clip(w), rat.Rat{}))
			}
			for j := range d {
				x := make(plain.Form, d+2)
				if x[1+j] = rat.Int(1); len(p.opts.Box) > 0 && p.opts.Box[j].Lo.Equal(p.opts.Box[j].Hi) {
					x[0], x[1+j] = p.opts.Box[j].Lo, rat.Rat{}
				}
				walls = append(walls, linalg.Sub(radius, x), linalg.Sub(radius, linalg.Neg(x)))
			}
			if distance := plain.Maximum(linalg.Neg(radius), walls).Neg(); label == i || distance.Cmp(distances[label]) < 0 {
				distances[label] = distance
			}
		}
		var want rat.Rat
		for _, distance := range distances {
			want = rat.Max(want, distance)
		}
		if got := must(region.EffectiveRadius(background, p.circuit, p.opts)); !got.Value.Equal(want) {
			t.Fatalf("the radius is %+v, want %v", got, want)
		}
	})
}
