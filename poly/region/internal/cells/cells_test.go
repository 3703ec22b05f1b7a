package cells

import (
	"context"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/drawn"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/plain"
	"github.com/tropic/tropic/rat"
)

func TestMain(m *testing.M) { drawn.Main(m) }

// A trial is a circuit on the cube of some radius about a point off the origin, or everywhere for the radius 0.
type trial struct {
	circuit *poly.Circuit
	radius  rat.Rat
}

func (tr trial) plan(t rapid.TB) *Plan { return tr.planWithSimplexFrom(t, simplexDim) }

func (tr trial) planWithSimplexFrom(t rapid.TB, dim int) *Plan {
	t.Helper()
	spec := Spec{Limit: 1e6}
	if !tr.radius.IsZero() {
		spec.Box = []Interval{{tr.radius.Neg(), tr.radius.Add(tr.radius)}}
	}
	p, err := newPlan(tr.circuit, spec, dim)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// oracle returns the first output on each cell, sorted.
func (tr trial) oracle() (maps []plain.Form) {
	var box [][2]rat.Rat
	if !tr.radius.IsZero() {
		box = slices.Repeat([][2]rat.Rat{{tr.radius.Neg(), tr.radius.Add(tr.radius)}}, len(tr.circuit.Vars()))
	}
	for _, c := range plain.Cells(tr.circuit, box) {
		maps = append(maps, c.Outputs[0])
	}
	slices.SortFunc(maps, linalg.Compare)
	return maps
}

// A tour is what one goroutine saw of a plan.
type tour struct {
	maps           []plain.Form
	folded         bool
	walls          int
	counted, found int64
}

// walkAll runs on the calling goroutine, so that a test may recover from what a false bound leads to.
func walkAll(p *Plan) (tr tour) {
	for _, visit := range []func(*Cell) error{nil, func(c *Cell) error {
		out := c.Output(0)
		tr.maps = append(tr.maps, append(plain.Form{out.Coeff}, out.Exponents...))
		tr.folded, tr.walls = tr.folded || c.w.level != c.w.top, max(tr.walls, c.w.shape.wallCount(c.cell))
		return nil
	}} {
		r := &run{job: Job{Needs: Outputs}}
		r.ctx, r.fail = context.WithCancelCause(context.Background())
		w := newWalker(p, r, Visitor{Visit: visit})
		w.walk(0, w.shape.root())
		w.report(0)
		tr.counted, tr.found = tr.found, r.cells
	}
	slices.SortFunc(tr.maps, linalg.Compare)
	return tr
}

func (tr tour) matches(want []plain.Form) bool {
	return tr.counted == tr.found && slices.EqualFunc(tr.maps, want, plain.Same)
}

func withoutFolds(p *Plan) *Plan {
	for i := range p.program.steps {
		p.program.steps[i].mayFold = false
	}
	return p
}

// withEagerFolds folds even where the program is too small for that to pay.
func withEagerFolds(p *Plan) *Plan {
	p.markFolds(1)
	p.bounds.gamma = max(p.bounds.gamma, float64(p.dim+maxUndecided+6)*roundoff)
	return p
}

var flavours = []drawn.Flavour{drawn.Central, drawn.Ternary, drawn.Small, drawn.Thirds, drawn.Nudged, drawn.Extreme, drawn.Generic}

func TestFoldingMatchesTheOracle(t *testing.T) {
	folded := 0
	for seed := range 70 {
		s := drawn.Seeded(uint64(seed), flavours[seed%len(flavours)])
		tr := trial{s.Network(s.Between(1, 2), 3, 4, 3, 3, 1), rat.Int(int64(s.IntN(3)))}
		got := walkAll(withEagerFolds(tr.plan(t)))
		if !got.matches(tr.oracle()) {
			t.Errorf("seed %d: %d cells differ from the oracle's", seed, got.found)
		} else if got.folded {
			folded++
		}
	}
	if folded < 20 {
		t.Errorf("only %d trials were folded", folded)
	}
}

func TestAVastBoxIsZoomed(t *testing.T) {
	zoomed := 0
	for seed := range 42 {
		s := drawn.Seeded(uint64(seed), flavours[seed%len(flavours)])
		tr := trial{s.Network(s.Between(1, 2), 3, 4, 3, 1), rat.MustParse([]string{"1e6", "1e15", "1e320"}[seed%3])}
		p := withEagerFolds(tr.plan(t))
		if got := walkAll(p); !got.matches(tr.oracle()) {
			t.Errorf("seed %d: %d cells differ from the oracle's", seed, got.found)
		} else if !p.domain.cube {
			zoomed++
		}
	}
	if zoomed < 20 {
		t.Errorf("only %d boxes were zoomed", zoomed)
	}
}

func TestFoldingLeavesWideNetworksAlone(t *testing.T) {
	for seed, flavour := range []drawn.Flavour{drawn.Ternary, drawn.Generic, drawn.Generic} {
		tr := trial{drawn.Seeded(uint64(seed), flavour).Network(2, 12, 70, 70, 70, 1), rat.New(1, 8)}
		if got := walkAll(tr.plan(t)); !got.folded || !got.matches(walkAll(withoutFolds(tr.plan(t))).maps) {
			t.Errorf("flavour %d: folded is %v, with %d cells", flavour, got.folded, got.found)
		}
	}
}

// A sliver is found in integers, so the simplex knows no point of it when the next unit comes.
func TestSimplexSignsAUnitOnASliver(t *testing.T) {
	tr := trial{parser.MustParse("max(0, 9 + x3 - max(0, 1e-30x2 - x1 - 1)) + x4 + x5 + x6 + x7 + x8"), rat.Int(1)}
	if got := walkAll(tr.plan(t)); !got.matches(tr.oracle()) {
		t.Errorf("the maps are %v, want %v", got.maps, tr.oracle())
	}
}

// With few inputs the oracle is quick, so the simplex meets far more circuits than it would in its own dimensions.
func TestSimplexMatchesTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawn.NewSource(t)
		for range 4 {
			tr := trial{s.Circuit(s.Between(1, 3), 1), rat.Int(1)}
			if p := tr.planWithSimplexFrom(t, 1); !p.simplex || !walkAll(p).matches(tr.oracle()) {
				t.Fatalf("wrong cells for %s", parser.Format(tr.circuit, parser.Classical))
			}
		}
	})
}

// drum returns a constant against the planes tangent to a paraboloid round a ring: the constant's cell has n sides.
func drum(n, inputs int) *poly.Circuit {
	b := poly.NewBuilder(poly.Max, poly.IndexedVars("x", inputs))
	args := []poly.Affine{{}}
	for i := range n {
		t := rat.New(int64(2*i-n), 16)
		scale := t.Mul(t).Add(rat.Int(1)).Inv()
		slopes := append([]rat.Rat{t.Add(t).Mul(scale), rat.Int(1).Sub(t.Mul(t)).Mul(scale)}, slices.Repeat(rat.Ints(1), inputs-2)...)
		args = append(args, b.Combine(slopes, b.Inputs(), rat.Int(-1)))
	}
	b.Output("", b.Max(args...))
	c, _ := b.Circuit()
	return c
}

func TestCellsWithManyWalls(t *testing.T) {
	for inputs := 2; inputs <= 5; inputs++ {
		for radius := range int64(2) {
			const sides = 70
			got := walkAll(trial{drum(sides, inputs), rat.Int(3 * radius)}.plan(t))
			if got.walls <= 64 || got.found != sides+1 || got.counted != sides+1 {
				t.Errorf("%d inputs: %d cells with up to %d walls", inputs, got.found, got.walls)
			}
		}
	}
}

// Each error bound must matter: with it set to zero, some trial goes wrong that is right with it.
func TestEachBoundIsNeeded(t *testing.T) {
	for name, zero := range map[string]func(*errorBounds){
		"gamma":       func(b *errorBounds) { b.gamma = 0 },
		"interpolate": func(b *errorBounds) { b.interpolate = 0 },
		"solve":       func(b *errorBounds) { b.solve = 0 },
		"fold":        func(b *errorBounds) { b.fold = 0 },
		"grain":       func(b *errorBounds) { b.grain = 0 },
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range 200 {
				s := drawn.Seeded(uint64(seed), drawn.Nudged)
				tr := trial{s.Network(2, 4, 3, 2, 1), rat.Int(int64(seed % 2))}
				switch n := int64(s.Between(1e8, 1e9)); name {
				case "grain": // the walls just miss a common point
					tr.circuit = sumOfReLUs(rat.Int(1), rat.Ints(n, 0, -1), rat.Ints(0, n+1, -1), rat.Ints(n+1, -n-2, 0))
				case "solve": // they share (1/3, 1/7), where the nearly parallel ones meet ill-conditioned
					n /= 10_000
					rows := [][]rat.Rat{rat.Ints(3*n, 7*n, -2*n), rat.Ints(3*n+3, 7*n, -2*n-1), rat.Ints(3, -7, 0)}
					tr.circuit = sumOfReLUs(rat.New(1, 1e15+1), slices.Concat(rows[seed%3:], rows[:seed%3])...)
				}
				sound, broken := withEagerFolds(tr.plan(t)), withEagerFolds(tr.plan(t))
				zero(&broken.bounds)
				if want := walkAll(sound); goesWrong(broken, want.maps) {
					if !want.matches(tr.oracle()) {
						t.Fatalf("seed %d is wrong with the bound too", seed)
					}
					t.Logf("seed %d", seed)
					return
				}
			}
			t.Error("no trial needs the bound")
		})
	}
}

func goesWrong(p *Plan, want []plain.Form) (wrong bool) {
	defer func() { wrong = wrong || recover() != nil }()
	return !walkAll(p).matches(want)
}

// sumOfReLUs has a unit for each row (a, b, c), on scale·(ax + by + c).
func sumOfReLUs(scale rat.Rat, rows ...[]rat.Rat) *poly.Circuit {
	b := poly.NewBuilder(poly.Max, poly.IndexedVars("x", 2))
	var sum poly.Affine
	for _, row := range rows {
		sum = b.Sum(sum, b.Max(b.Scale(b.Combine(row[:2], b.Inputs(), row[2]), scale), poly.Affine{}))
	}
	b.Output("", sum)
	c, _ := b.Circuit()
	return c
}
