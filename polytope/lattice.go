package polytope

import (
	"context"
	"iter"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// LatticePoints yields the integer points of p in lexicographic order. An error ends the sequence.
func (p *Polytope) LatticePoints(ctx context.Context) iter.Seq2[[]rat.Rat, error] {
	return func(yield func([]rat.Rat, error) bool) {
		if walls, err := p.shadowWalls(ctx); err != nil {
			yield(nil, err)
		} else {
			walls.extend(ctx, make([]rat.Rat, 0, len(walls)), func(x []rat.Rat, err error) bool {
				return yield(slices.Clone(x), err)
			})
		}
	}
}

// NumLatticePoints counts the integer points of p, a whole row at a time.
func (p *Polytope) NumLatticePoints(ctx context.Context) (count rat.Rat, err error) {
	walls, err := p.shadowWalls(ctx)
	if err != nil || len(walls) == 0 {
		return rat.Int(1), err
	}
	walls[:len(walls)-1].extend(ctx, make([]rat.Rat, 0, len(walls)), func(x []rat.Rat, fault error) bool {
		if err = fault; err == nil {
			low, high := walls.bounds(x)
			count = count.Add(high.Sub(low).Add(rat.Int(1)))
		}
		return err == nil
	})
	return count, err
}

// shadowWalls[j] bounds coordinate j, given the earlier ones: they are the walls of the polytope's
// projection onto coordinates 0 … j that involve coordinate j.
type shadowWalls [][]Halfspace

func (p *Polytope) shadowWalls(ctx context.Context) (walls shadowWalls, err error) {
	walls = make(shadowWalls, p.AmbientDim())
	for j := range slices.Backward(walls) {
		for _, f := range p.Facets() {
			walls[j] = append(walls[j], f.Halfspace)
		}
		for _, h := range p.Equations() {
			walls[j] = append(walls[j], Halfspace(h), Halfspace{linalg.Neg(h.Normal), h.Offset.Neg()})
		}
		walls[j] = slices.DeleteFunc(walls[j], func(h Halfspace) bool { return h.Normal[j].IsZero() })
		shadow := make([][]rat.Rat, len(p.vertices))
		for i, v := range p.vertices {
			shadow[i] = v[:j]
		}
		if p, err = Hull(ctx, shadow); err != nil {
			return nil, err
		}
	}
	return walls, nil
}

// extend yields the points that begin with x, and reports whether to go on.
func (walls shadowWalls) extend(ctx context.Context, x []rat.Rat, yield func([]rat.Rat, error) bool) bool {
	if err := ctx.Err(); err != nil {
		yield(nil, err)
		return false
	}
	if len(x) == len(walls) {
		return yield(x, nil)
	}
	for t, high := walls.bounds(x); t.Cmp(high) <= 0; t = t.Add(rat.Int(1)) {
		if !walls.extend(ctx, append(x, t), yield) {
			return false
		}
	}
	return true
}

// bounds returns the least and the greatest integer that may follow x. If there is none, low is high + 1.
func (walls shadowWalls) bounds(x []rat.Rat) (low, high rat.Rat) {
	j := len(x)
	low, high = rat.Inf(-1), rat.Inf(1)
	for _, h := range walls[j] {
		if bound := h.Offset.Sub(rat.Dot(x, h.Normal)).Quo(h.Normal[j]); h.Normal[j].Sign() > 0 {
			high = rat.Min(high, bound)
		} else {
			low = rat.Max(low, bound)
		}
	}
	return low.Ceil(), high.Floor()
}
