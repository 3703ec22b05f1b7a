package polytope

import (
	"context"
	"fmt"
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

// maxPlanes limits the planes that a count of lattice points goes through.
const maxPlanes = 1 << 24

// NumLatticePoints counts the integer points of p, a whole plane of the last two coordinates at a time.
func (p *Polytope) NumLatticePoints(ctx context.Context) (count rat.Rat, err error) {
	walls, err := p.shadowWalls(ctx)
	if err != nil || len(walls) == 0 {
		return rat.Int(1), err
	}
	low, high := walls.bounds(nil)
	width, planes := high.Sub(low).Add(rat.Int(1)), 0
	if len(walls) == 1 {
		return width, nil
	}
	tooWide := len(walls) > 2 && width.Cmp(rat.Int(maxPlanes)) > 0
	walls[:len(walls)-2].extend(ctx, make([]rat.Rat, 0, len(walls)), func(x []rat.Rat, fault error) bool {
		if planes++; tooWide || planes > maxPlanes {
			fault = fmt.Errorf("%w: the lattice points lie in more than %d planes of the last two coordinates", ErrTooLarge, maxPlanes)
		}
		if err = fault; err == nil {
			count = count.Add(walls.countPlane(x))
		}
		return err == nil
	})
	return count, err
}

// A line is t ↦ slope·t + offset.
type line struct{ slope, offset rat.Rat }

func (l line) at(t rat.Rat) rat.Rat { return l.slope.Mul(t).Add(l.offset) }

// countPlane counts the points that begin with x, which lacks two coordinates t and y.
func (walls shadowWalls) countPlane(x []rat.Rat) rat.Rat {
	var above, below []line // bounds on y and on −y
	for _, h := range walls[len(x)+1] {
		y := h.Normal[len(x)+1]
		bound := line{h.Normal[len(x)].Neg().Quo(y.Abs()), h.Offset.Sub(rat.Dot(x, h.Normal)).Quo(y.Abs())}
		if y.Sign() > 0 {
			above = append(above, bound)
		} else {
			below = append(below, bound)
		}
	}
	low, high := walls.bounds(x)
	return sumUnder(above, low, high).Add(sumUnder(below, low, high)).Add(high.Sub(low)).Add(rat.Int(1))
}

// sumUnder adds up the floor of the least line over the integers from t to high.
func sumUnder(lines []line, t, high rat.Rat) (sum rat.Rat) {
	for t.Cmp(high) <= 0 {
		least, value, last := line{}, rat.Inf(1), high
		for _, l := range lines {
			if y := l.at(t); y.Cmp(value) < 0 {
				least, value = l, y
			}
		}
		for _, l := range lines {
			if l.slope.Cmp(least.slope) < 0 {
				last = rat.Min(last, l.offset.Sub(least.offset).Quo(least.slope.Sub(l.slope)).Floor())
			}
		}
		next := last.Add(rat.Int(1))
		sum, t = sum.Add(floorSum(line{least.slope, value}, next.Sub(t))), next
	}
	return sum
}

// floorSum returns ⌊l(0)⌋ + … + ⌊l(n − 1)⌋. As in Euclid's algorithm, it takes out the whole parts,
// and then counts the points under what is left of the line by rows instead of columns.
func floorSum(l line, n rat.Rat) (sum rat.Rat) {
	for {
		whole := line{l.slope.Floor(), l.offset.Floor()}
		sum = sum.Add(n.Mul(whole.at(n.Sub(rat.Int(1)).Quo(rat.Int(2)))))
		l = line{l.slope.Sub(whole.slope), l.offset.Sub(whole.offset)}
		top := l.at(n)
		if n = top.Floor(); n.IsZero() {
			return sum
		}
		l = line{l.slope.Inv(), top.Sub(n).Quo(l.slope)}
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
