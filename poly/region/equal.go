package region

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/cells"
	"github.com/tropic/tropic/rat"
)

// A Witness is a point where two functions differ, with the outputs of each there.
type Witness struct {
	Vars  []string
	Point poly.Point
	A, B  []rat.Rat
}

// Equal decides whether a and b are one function, everywhere or on the box. It returns nil if they are.
// Variables are matched by name; a box gives those of a, and then the others of b.
func Equal(ctx context.Context, a, b *poly.Circuit, opts Options) (*Witness, error) {
	a, b, err := aligned(a, b)
	if err != nil {
		return nil, err
	}
	difference, err := subtracted(a, b)
	if err != nil {
		return nil, err
	}
	if len(opts.Box) > 1 && len(opts.Box) != len(a.Vars()) || slices.ContainsFunc(opts.Box, Interval.isBad) {
		_, err := newWalk(difference, opts, cells.Spec{}) // explains what is wrong with the box
		return nil, err
	}
	if w, err := probe(a, b, opts.Box); w != nil || err != nil {
		return w, err
	}
	if a.IsExpanded() || b.IsExpanded() {
		if same, err := haveSameTerms(ctx, a, b, opts); same || err != nil {
			return nil, err
		}
	}
	x, err := nonzeroPoint(ctx, difference, opts)
	if x == nil || err != nil {
		return nil, err
	}
	return witnessAt(a, b, x)
}

func (side Interval) isBad() bool {
	return side.Lo.IsInf() || side.Hi.IsInf() || side.Lo.Cmp(side.Hi) > 0
}

// aligned returns a and b cancelled and flattened, over the same variables.
func aligned(a, b *poly.Circuit) (_, _ *poly.Circuit, err error) {
	if len(a.Outputs()) != len(b.Outputs()) {
		return nil, nil, fmt.Errorf("the first function has %d outputs and the second has %d", len(a.Outputs()), len(b.Outputs()))
	}
	vars, pair := poly.UnionVars(a.Vars(), b.Vars()), []*poly.Circuit{a.Cancel(), b.Cancel()}
	isFactored := []bool{pair[0] != a, pair[1] != b}
	for i, c := range pair {
		// A network that takes the same route as its factored form ends with the very same units.
		if isFactored[1-i] && !isFactored[i] && len(c.Layers()) > 0 {
			if c, err = c.Factor(); err != nil {
				return nil, nil, err
			}
			c = c.Cancel()
		}
		if pair[i], err = c.WithVars(vars); err != nil {
			return nil, nil, err
		}
		// Flattening an ordinary network gains nothing, and would change its F ⊘ G.
		if flat, err := pair[i].Flatten(); err == nil && nonlinearUnits(flat) < nonlinearUnits(pair[i]) {
			pair[i] = flat
		}
	}
	return pair[0], pair[1], nil
}

// subtracted returns a − b. Where either output is infinite the difference is 0: it is so at every point,
// and [probe] compares those.
func subtracted(a, b *poly.Circuit) (*poly.Circuit, error) {
	builder := poly.NewBuilder(a.Convention(), a.Vars())
	left, right := builder.Apply(a, builder.Inputs()), builder.Apply(b, builder.Inputs())
	for i := range left {
		if left[i].Bias.IsInf() || right[i].Bias.IsInf() {
			left[i], right[i] = poly.Affine{}, poly.Affine{}
		}
		builder.Output(a.Outputs()[i].Name, builder.Sum(left[i], builder.Scale(right[i], rat.Int(-1))))
	}
	return builder.Circuit()
}

func witnessAt(a, b *poly.Circuit, x poly.Point) (*Witness, error) {
	left, errLeft := a.Eval(x)
	right, errRight := b.Eval(x)
	if err := cmp.Or(errLeft, errRight); err != nil || slices.EqualFunc(left, right, rat.Rat.Equal) {
		return nil, err
	}
	return &Witness{a.Vars(), x, left, right}, nil
}

// probe tries a few simple points. Most functions that differ do so nearly everywhere.
func probe(a, b *poly.Circuit, box Box) (*Witness, error) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, reach := range []int64{0, 1, 2, 10, 1000} {
		x := make(poly.Point, len(a.Vars()))
		for j := range x {
			if x[j] = rat.Int(random.Int64N(2*reach+1) - reach); len(box) > 0 {
				side, fraction := box.side(j), x[j].Quo(rat.Int(max(2*reach, 1))).Add(rat.New(1, 2))
				x[j] = side.Lo.Add(side.Hi.Sub(side.Lo).Mul(fraction))
			}
		}
		if w, err := witnessAt(a, b, x); w != nil || err != nil {
			return w, err
		}
	}
	return nil, nil
}

// haveSameTerms reports whether a and b, of which one is written out in monomials, have the same F and G.
// That is the usual way to be equal, and costs far less than the common regions of large sums.
// The written one may have been compiled for the box, or for all of space.
func haveSameTerms(ctx context.Context, a, b *poly.Circuit, opts Options) (bool, error) {
	if !a.IsExpanded() {
		a, b = b, a
	}
	written, err := a.Expand(poly.MaxEntries)
	if err != nil {
		return false, nil //nolint:nilerr // the general route may yet succeed, and reports its own errors
	}
	everywhere := Options{Limit: 1000}
	for _, r := range written {
		everywhere.Limit += 100 * int64(len(r.Num().Terms())+len(r.Denom().Terms()))
	}
	for _, opts := range []Options{opts, everywhere}[:1+min(len(opts.Box), 1)] {
		var m poly.Map
		if b.IsExpanded() {
			m, err = b.Expand(poly.MaxEntries)
		} else {
			m, err = Compile(ctx, b, opts)
		}
		same := err == nil
		for i := 0; same && i < len(m); i++ {
			if same, err = isSameQuotient(ctx, written[i], m[i]); err != nil {
				return false, ctx.Err()
			}
		}
		if same {
			return true, nil
		}
	}
	return false, ctx.Err()
}

// isSameQuotient reports whether r and s have the same essential terms, up to a common monomial.
func isSameQuotient(ctx context.Context, r, s poly.RationalFunc) (bool, error) {
	parts := []poly.Poly{r.Num(), s.Num(), r.Denom(), s.Denom()}
	if parts[0].Convention() != parts[1].Convention() {
		return false, nil
	}
	var leads [2]poly.Poly // the first term is always essential
	for i, denom := range parts[2:] {
		var err error
		if leads[i], err = poly.New(denom.Convention(), denom.Vars(), denom.Terms()[:1]); err != nil {
			return false, err
		}
	}
	for pair := range slices.Chunk(parts, 2) {
		f, errF := pair[0].Mul(leads[1])
		g, errG := pair[1].Mul(leads[0])
		if errF == nil && errG == nil && !f.Equal(g) {
			f, errF = f.Prune(ctx)
			g, errG = g.Prune(ctx)
		}
		if err := cmp.Or(errF, errG); err != nil || !f.Equal(g) {
			return false, err
		}
	}
	return true, nil
}

// nonzeroPoint returns a point of the first region where c is not 0, or nil.
func nonzeroPoint(ctx context.Context, c *poly.Circuit, opts Options) (poly.Point, error) {
	w, err := newWalk(c, opts, cells.Spec{SkipUnread: true}) // what the two functions share is then never walked
	if err != nil {
		return nil, err
	}
	var mutex sync.Mutex
	var best poly.Point
	bestTask := -1
	_, err = w.run(ctx, cells.Outputs|cells.Interior, func() cells.Visitor {
		var task int
		var found bool
		return cells.Visitor{
			Begin: func(t int) bool {
				mutex.Lock()
				defer mutex.Unlock()
				task = t
				return bestTask < 0 || t < bestTask
			},
			Descend: func(int, int) bool { return !found },
			Visit: func(cell *cells.Cell) error {
				for i := 0; i < len(c.Outputs()) && !found; i++ {
					if t := cell.Output(i); !isZero(t) {
						x := cell.InteriorOff(t)
						mutex.Lock()
						if found = true; bestTask < 0 || task < bestTask {
							best, bestTask = x, task
						}
						mutex.Unlock()
					}
				}
				return nil
			},
		}
	})
	if best != nil && errors.Is(err, ErrLimit) {
		err = nil
	}
	return best, err
}

// LargestDifference returns the greatest |a − b| of any output, and which output that is, from 0.
// The variables are those of [Equal].
func LargestDifference(ctx context.Context, a, b *poly.Circuit, opts Options) (largest Extreme, output int, err error) {
	if a, b, err = aligned(a, b); err != nil {
		return Extreme{}, 0, err
	}
	difference, err := subtracted(a, b)
	if err != nil {
		return Extreme{}, 0, err
	}
	ranges, err := Ranges(ctx, difference, opts)
	for i, r := range ranges {
		left, right := a.Outputs()[i].Value.Bias, b.Outputs()[i].Value.Bias
		if r.Min.Value = r.Min.Value.Neg(); (left.IsInf() || right.IsInf()) && !left.Equal(right) {
			r.Max.Value = rat.Inf(1)
		}
		for _, e := range []Extreme{r.Max, r.Min} {
			if largest.Point == nil || e.Value.Cmp(largest.Value) > 0 {
				largest, output = e, i
			}
		}
	}
	return largest, output, err
}
