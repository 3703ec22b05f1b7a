package region_test

import (
	"bytes"
	"context"
	"errors"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/drawn"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/poly/region/internal/plain"
	"github.com/tropic/tropic/rat"
)

func TestMain(m *testing.M) { drawn.Main(m) }

var background = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A problem is a circuit on a domain, with the oracle's cells.
type problem struct {
	drawn.Source
	circuit *poly.Circuit
	opts    region.Options
	cells   []plain.Cell
}

func drawProblem(t *rapid.T, maxOutputs int) problem {
	s := drawn.NewSource(t)
	c := s.Circuit(s.Between(1, 3), s.Between(1, maxOutputs))
	p := newProblem(s, c, s.IntN(2) == 0)
	t.Logf("%s\nbox %v", parser.Format(c, parser.Classical), p.opts.Box)
	return p
}

func newProblem(s drawn.Source, c *poly.Circuit, boxed bool) problem {
	p := problem{Source: s, circuit: c}
	var box [][2]rat.Rat
	margins := []string{"0"}
	if len(c.Vars()) <= 5 && s.IntN(3) == 0 { // a box far larger than the circuit's scale has coordinates of its own
		margins = []string{"0", "1e6", "1e6", "1e17", "1e40", "1e400"}
	}
	margin := func() rat.Rat { return rat.MustParse(margins[s.IntN(len(margins))]) }
	for j := 0; boxed && j < len(c.Vars()); j++ {
		lo := rat.New(int64(s.Between(-6, 1)), int64(s.Between(1, 3)))
		lo, hi := lo.Sub(margin()), lo.Add(rat.Int(int64(s.Between(0, 7)))).Add(margin())
		box, p.opts.Box = append(box, [2]rat.Rat{lo, hi}), append(p.opts.Box, region.Interval{Lo: lo, Hi: hi})
	}
	p.cells = plain.Cells(c, box)
	return p
}

func (p problem) counts() region.Counts {
	labels := plain.LinearRegions(p.cells)
	var unbounded []int
	for i, c := range p.cells {
		if len(p.opts.Box) == 0 && !c.Bounded() {
			unbounded = append(unbounded, labels[i])
		}
	}
	linear := plain.Distinct(labels)
	return region.Counts{Activation: int64(len(p.cells)), Linear: int64(linear), BoundedLinear: int64(linear - plain.Distinct(unbounded))}
}

func (p problem) checkCounts(t rapid.TB) {
	want := p.counts()
	if got := must(region.Count(background, p.circuit, p.opts)); got != want {
		t.Fatalf("counts are %+v, want %+v", got, want)
	}
	if got := must(region.CountActivation(background, p.circuit, p.opts)); got != want.Activation {
		t.Fatalf("%d activation regions, want %d", got, want.Activation)
	}
	if bound := region.UpperBound(p.circuit, p.opts.Box); bound.Cmp(big.NewInt(want.Activation)) < 0 {
		t.Fatalf("%d regions exceed the bound %v", want.Activation, bound)
	}
}

func TestCountsMatchTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { drawProblem(t, 2).checkCounts(t) })
}

// Many inputs bring in the simplex dictionaries for a box, and the removal of ignored directions without one.
func TestCountsWithManyInputs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawn.NewSource(t)
		inputs := s.Between(4, 11)
		c := s.Network(inputs, s.Between(1, 3), s.Between(1, 2), 1)
		if s.Flavour == drawn.Extreme || s.IntN(4) == 0 {
			c = s.Formula(inputs, 2, 1)
		}
		newProblem(s, c, s.IntN(3) > 0).checkCounts(t)
	})
}

// A long polynomial is counted by a hull. A second output sends the same function through the walk.
func TestLongPolynomials(t *testing.T) {
	for vars := 1; vars <= 3; vars++ {
		s := drawn.Seeded(uint64(vars), drawn.Small)
		b, u := poly.NewBuilder(poly.Max, poly.IndexedVars("x", vars)), poly.Unit{Op: poly.Convention(vars % 2)}
		for range 600 {
			x := s.Point(vars)
			u.Args = append(u.Args, b.Combine(x, b.Inputs(), s.Number().Sub(rat.Dot(x, x).Mul(rat.Int(int64(u.Op.Sign()))))))
		}
		b.Output("", b.Unit(u))
		got := must(region.Count(background, must(b.Circuit()), region.Options{}))
		b.Output("", poly.Affine{})
		if want := must(region.Count(background, must(b.Circuit()), region.Options{})); got != want || got.BoundedLinear == 0 {
			t.Errorf("%d variables: got %+v, want %+v", vars, got, want)
		}
	}
}

// Pooling hides most units from the outputs, so most regions are joined.
func TestCountsWithPooling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawn.NewSource(t)
		hidden, b := s.Network(2, 4, 5), poly.NewBuilder(poly.Max, []string{"x", "y"})
		values := b.Apply(hidden, b.Inputs())
		for i, value := range values {
			values[i] = b.Max(value, poly.Affine{})
		}
		b.Output("", b.Sum(b.Max(values[:3]...), b.Scale(b.Max(values[2:]...), s.Number())))
		newProblem(s, must(b.Circuit()), true).checkCounts(t)
	})
}

func form(t poly.Term) plain.Form { return append(plain.Form{t.Coeff}, t.Exponents...) }

func valueAt(f plain.Form, x poly.Point) rat.Rat { return f[0].Add(rat.Dot(f[1:], x)) }

// cellAt returns the oracle's cell that has x inside.
func (p problem) cellAt(x poly.Point) int {
	return slices.IndexFunc(p.cells, func(c plain.Cell) bool {
		return !slices.ContainsFunc(c.Walls, func(w plain.Form) bool { return valueAt(w, x).Sign() <= 0 })
	})
}

func TestListDescribesTheOraclesCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 2)
		var regions []region.Region
		var cells []int
		var volume rat.Rat
		for r, err := range region.List(background, p.circuit, p.opts) {
			r = must(r, err)
			i := p.cellAt(r.Interior)
			if i < 0 || slices.Contains(cells, i) || r.ID != len(cells) {
				t.Fatalf("region %d at %v is not a new cell", r.ID, r.Interior)
			}
			checkRegion(t, r, p.cells[i])
			regions, cells, volume = append(regions, r), append(cells, i), volume.Add(r.Volume)
		}
		if len(cells) != len(p.cells) {
			t.Fatalf("%d regions, want %d", len(cells), len(p.cells))
		}
		labels := plain.LinearRegions(p.cells)
		for i, a := range regions {
			for k, b := range regions[:i] {
				if (a.Linear == b.Linear) != (labels[cells[i]] == labels[cells[k]]) {
					t.Fatalf("regions %d and %d are in linear regions %d and %d", i, k, a.Linear, b.Linear)
				}
				if touch := plain.SharedFacet(p.cells[cells[i]], p.cells[cells[k]]) != nil; touch != slices.Contains(a.Neighbours, k) || touch != slices.Contains(b.Neighbours, i) {
					t.Fatalf("regions %d and %d have neighbours %v and %v", i, k, a.Neighbours, b.Neighbours)
				}
			}
		}
		want := rat.Inf(1)
		for j, side := range p.opts.Box {
			if j == 0 {
				want = rat.Int(1)
			}
			if !side.Lo.Equal(side.Hi) {
				want = want.Mul(side.Hi.Sub(side.Lo))
			}
		}
		if !volume.Equal(want) {
			t.Fatalf("the volumes add up to %v, want %v", volume, want)
		}
	})
}

func checkRegion(t *rapid.T, r region.Region, want plain.Cell) {
	for i, out := range want.Outputs {
		if !plain.Same(form(r.Map[i]), out) {
			t.Fatalf("output %d is %v, want %v", i, r.Map[i], out)
		}
	}
	var walls []plain.Form
	for _, inequality := range r.Inequalities {
		walls = append(walls, form(inequality))
	}
	implies := func(walls []plain.Form, w plain.Form) bool { return plain.Maximum(linalg.Neg(w), walls).Sign() <= 0 }
	for i, w := range walls {
		if !implies(want.Walls, w) || implies(slices.Concat(walls[:i], walls[i+1:]), w) {
			t.Fatalf("%v is no facet of %v", w, want.Walls)
		}
	}
	for _, w := range want.Walls {
		least := rat.Inf(1)
		for _, v := range r.Vertices {
			least = rat.Min(least, valueAt(w, v))
		}
		for _, ray := range r.Rays {
			if rat.Dot(w[1:], ray).Sign() < 0 {
				least = rat.Inf(-1)
			}
		}
		if !implies(walls, w) || !least.Equal(plain.Maximum(linalg.Neg(w), want.Walls).Neg()) {
			t.Fatalf("%+v does not have the wall %v", r, w)
		}
	}
}

func TestThreadsDoNotChangeTheList(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	c := drawn.Seeded(1, drawn.Small).Network(2, 24, 12, 1)
	var lists [2][]region.Region
	for i, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		for r, err := range region.List(background, c, region.Options{}) {
			lists[i] = append(lists[i], must(r, err))
		}
	}
	if len(lists[0]) < 300 || !slices.EqualFunc(lists[0], lists[1], func(a, b region.Region) bool { return cmp.Equal(a, b) }) {
		t.Errorf("lists of %d and %d regions differ", len(lists[0]), len(lists[1]))
	}
}

func shardsOf(c *poly.Circuit, n int, activationOnly bool) (shards []*region.Shard) {
	for i := range n {
		var file bytes.Buffer
		must(0, must(region.CountShard(background, c, i, n, activationOnly, region.Options{})).Write(&file))
		shards = append(shards, must(region.ReadShard(&file)))
	}
	return shards
}

func TestShardsMergeIntoTheSameCounts(t *testing.T) {
	for seed, flavour := range []drawn.Flavour{drawn.Ternary, drawn.Small, drawn.Generic} {
		c := drawn.Seeded(uint64(seed), flavour).Network(3, 14, 8, 2, 1, 1)
		want := must(region.Count(background, c, region.Options{}))
		shards := shardsOf(c, 3, false)
		slices.Reverse(shards)
		if got := must(region.Merge(background, shards)); got != want || want.Linear == want.Activation {
			t.Errorf("merged counts are %+v, want %+v with some regions joined", got, want)
		}
		if got := must(region.Merge(background, shardsOf(c, 7, true))); got.Activation != want.Activation {
			t.Errorf("%d activation regions, want %d", got.Activation, want.Activation)
		}
	}
}

func TestBadShardsAreRefused(t *testing.T) {
	a, b := shardsOf(parser.MustParse("x ⊕ y ⊕ 0"), 2, false), shardsOf(parser.MustParse("x ⊕ y ⊕ 1"), 2, false)
	for want, shards := range map[string][]*region.Shard{"missing": a[:1], "twice": {a[0], a[1], a[0]}, "different jobs": {a[0], b[1]}} {
		if _, err := region.Merge(background, shards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	var file bytes.Buffer
	must(0, a[0].Write(&file))
	for end := range file.Len() {
		if _, err := region.ReadShard(bytes.NewReader(file.Bytes()[:end])); err == nil {
			t.Fatalf("a shard cut to %d bytes was read", end)
		}
	}
}

func TestEstimateCoversTheCount(t *testing.T) {
	c := drawn.Seeded(2, drawn.Generic).Network(3, 24, 16, 8, 1)
	want := float64(must(region.CountActivation(background, c, region.Options{})))
	mean, stdErr, err := region.Estimate(background, c, region.Options{})
	if err != nil || stdErr > want/10 || mean < want-4*stdErr || mean > want+4*stdErr {
		t.Errorf("estimated %v ± %v (%v), for %v", mean, stdErr, err, want)
	}
}

func TestHopelessJobsAreRefused(t *testing.T) {
	cube := region.Box{{Lo: rat.Int(-1), Hi: rat.Int(1)}}
	wide := drawn.Seeded(3, drawn.Generic).Network(100, 64, 16, 1)
	for _, opts := range []region.Options{{}, {Box: cube}} {
		if _, err := region.Count(background, wide, opts); !errors.Is(err, region.ErrLimit) {
			t.Errorf("box %v: got %v", opts.Box, err)
		}
	}
	if _, err := region.Count(background, parser.MustParse("x ⊕ y ⊕ 0"), region.Options{Limit: 2}); !errors.Is(err, region.ErrLimit) {
		t.Errorf("got %v past the limit", err)
	}
}

func TestCancellingStopsTheWalk(t *testing.T) {
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	c := drawn.Seeded(4, drawn.Generic).Network(4, 60, 60, 1)
	if _, err := region.CountActivation(ctx, c, region.Options{Progress: func(int64, float64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
