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
			walls.extend(ctx, make([]rat.Rat, 0, len(walls)), yield)
		}
	}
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
	j := len(x)
	if j == len(walls) {
		return yield(slices.Clone(x), nil)
	}
	low, high := rat.Inf(-1), rat.Inf(1)
	for _, h := range walls[j] {
		if bound := h.Offset.Sub(rat.Dot(x, h.Normal)).Quo(h.Normal[j]); h.Normal[j].Sign() > 0 {
			high = rat.Min(high, bound)
		} else {
			low = rat.Max(low, bound)
		}
	}
	for t := low.Ceil(); t.Cmp(high) <= 0; t = t.Add(rat.Int(1)) {
		if !walls.extend(ctx, append(x, t), yield) {
			return false
		}
	}
	return true
}
