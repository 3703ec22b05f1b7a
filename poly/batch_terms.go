package poly

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/split"
	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/rat"
)

// termSums is an expanded circuit: each output is a constant plus multiples of polynomials, its parts.
type termSums struct {
	parts   []part
	outputs []sumOfParts

	polynomial bool // there is one output, in which at most one part has several terms
	choice     int  // that part, or −1
}

// A part is a unit that reads only variables, or the linear part of an output.
type part struct {
	Unit
	floats *maxplus.Polynomial // nil if it is too large to write out densely
}

// A sumOfParts is an output. The nodes of its form are indices of parts.
type sumOfParts struct {
	Affine
	bias    float64
	weights []float64
}

func newTermSums(c *Circuit, device maxplus.Device) (*termSums, error) {
	s, d := &termSums{polynomial: len(c.outputs) == 1, choice: -1}, len(c.vars)
	places := map[Node]Node{}
	for _, out := range c.outputs {
		form, weights := Constant(out.Value.Bias), out.Value.Weights
		linear := 0
		for linear < len(weights) && int(weights[linear].Node) < d {
			linear++
		}
		if linear > 0 || len(weights) == 0 && len(s.parts) == 0 { // some part must look at the points, to find NaN
			form.Weights = append(form.Weights, Weight{Node(len(s.parts)), rat.Int(1)})
			s.parts = append(s.parts, part{Unit: Unit{Args: []Affine{{Weights: weights[:linear]}}}})
		}
		for _, w := range weights[linear:] {
			if _, ok := places[w.Node]; !ok {
				places[w.Node] = Node(len(s.parts))
				s.parts = append(s.parts, part{Unit: c.units[int(w.Node)-d]})
			}
			form.Weights = append(form.Weights, Weight{places[w.Node], w.Value})
		}
		sum := sumOfParts{Affine: form, bias: nearest(form.Bias)}
		for _, w := range form.Weights {
			sum.weights = append(sum.weights, nearest(w.Value))
		}
		s.outputs = append(s.outputs, sum)
	}

	budget := MaxEntries
	for i := range s.parts {
		p := &s.parts[i]
		if len(p.Args) > 1 {
			s.polynomial, s.choice = s.polynomial && s.choice < 0, i
		}
		if size := max(len(p.Args), kernel.BlockForms) * (d + 1); size <= budget {
			if err := p.round(d, device); err != nil {
				return nil, err
			}
			budget -= size
		}
	}
	return s, nil
}

func (p *part) round(dim int, device maxplus.Device) (err error) {
	coeffs, exponents := make([]float64, len(p.Args)), mat.NewDense(len(p.Args), dim, nil)
	for i, arg := range p.Args {
		coeffs[i] = nearest(arg.Bias)
		row := exponents.RawRowView(i)
		for _, w := range arg.Weights {
			row[w.Node] = nearest(w.Value)
		}
	}
	p.floats, err = maxplus.NewPolynomial(p.Op.inFloats(), coeffs, exponents, device)
	return err
}

// estimate evaluates the part in floating point.
func (p *part) estimate(ctx context.Context, dst maxplus.Estimates, points mat.Matrix) error {
	if p.floats != nil {
		return p.floats.Eval(ctx, dst, points)
	}
	kernel.Fill(dst.Errors, math.Inf(1))
	kernel.Fill(dst.Winners, -1)
	return nil
}

// slab returns how many of n points to take at a time, so that the estimates of the parts take bounded memory.
func (s *termSums) slab(n int) int { return min(n, max(256, (1<<19)/len(s.parts))) }

// estimatesIn gives each part room for n values and their errors.
func (s *termSums) estimatesIn(room []float64, n int) []maxplus.Estimates {
	estimates := make([]maxplus.Estimates, len(s.parts))
	for i := range estimates {
		estimates[i] = maxplus.Estimates{Values: room[2*i*n:][:n], Errors: room[(2*i+1)*n:][:n]}
	}
	return estimates
}

func (s *termSums) eval(ctx context.Context, b batch) error {
	n, dim := b.points.Dims()
	slab := s.slab(n)
	room := kernel.Borrow[float64](2 * slab * len(s.parts))
	defer room.Release()
	for first := 0; first < n; first += slab {
		rows := min(slab, n-first)
		estimates := s.estimatesIn(room.Data, rows)
		switch {
		case b.Winners == nil:
		case s.choice >= 0:
			estimates[s.choice].Winners = b.Winners[first:][:rows]
		case s.outputs[0].Bias.IsInf():
			kernel.Fill(b.Winners[first:][:rows], -1)
		default:
			clear(b.Winners[first:][:rows])
		}
		if err := s.estimate(ctx, estimates, b.points.Slice(first, first+rows, 0, dim)); err != nil {
			return err
		}
		doubtful, err := s.combine(ctx, b, first, estimates)
		if err == nil {
			err = s.redoAll(ctx, b, doubtful)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// redoAll computes any number of rows exactly.
func (s *termSums) redoAll(ctx context.Context, b batch, rows []int) error {
	if len(rows) == 0 {
		return nil
	}
	slab := min(s.slab(len(rows)), max(256, (1<<20)/len(b.circuit.vars)))
	room, winners := kernel.Borrow[float64](2*slab*len(s.parts)), kernel.Borrow[int32](slab*len(s.parts))
	defer room.Release()
	defer winners.Release()
	for some := range slices.Chunk(rows, slab) {
		estimates := s.estimatesIn(room.Data, len(some))
		for i := range estimates {
			estimates[i].Winners = winners.Data[i*slab:][:len(some)]
		}
		if err := s.redo(ctx, b, some, estimates); err != nil {
			return err
		}
	}
	return nil
}

func (s *termSums) estimate(ctx context.Context, estimates []maxplus.Estimates, points mat.Matrix) error {
	for i := range s.parts {
		if err := s.parts[i].estimate(ctx, estimates[i], points); err != nil {
			return err
		}
	}
	return nil
}

// tolerance is the promise of 10⁻⁹, less a hundredth. That margin covers the rounding of the bound, its being
// relative to the computed value, and underflow in a weight or a product, which is below 2⁻¹⁰⁷⁴·2⁹⁶².
const tolerance = 0.99e-9

// combine adds up the parts at the rows from first on, and returns in order those rows that need exact arithmetic.
// In a sum of n parts, each summand meets at most n+2 roundings: its weight, a product and n sums.
func (s *termSums) combine(ctx context.Context, b batch, first int, estimates []maxplus.Estimates) (doubtful []int, err error) {
	var mu sync.Mutex
	out := b.Values.RawMatrix()
	err = split.Run(ctx, len(estimates[0].Values), 1<<15, func(lo, hi int) error {
		var unsure []int
		for j, o := range s.outputs {
			gamma, infinite := float64(len(o.weights)+2)*0x1p-53, o.Bias.IsInf()
			for i := lo; i < hi; i++ {
				sum, size, bound := o.bias, math.Abs(o.bias), 0.0
				for k, w := range o.weights {
					e := &estimates[o.Weights[k].Node]
					product := w * e.Values[i]
					sum, size, bound = sum+product, size+math.Abs(product), bound+math.Abs(w)*e.Errors[i]
				}
				if !infinite {
					bound += gamma * size
				}
				out.Data[(first+i)*out.Stride+j] = sum
				accurate := bound <= tolerance || bound <= tolerance*math.Abs(sum) && bound <= math.MaxFloat64
				if !accurate || b.Winners != nil && s.choice >= 0 && b.Winners[first+i] < 0 {
					unsure = append(unsure, first+i)
				}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		doubtful = append(doubtful, unsure...)
		return nil
	})
	slices.Sort(doubtful)
	return slices.Compact(doubtful), err
}

// redo computes some rows exactly. Floats still find the terms that may win, so only those need rationals.
func (s *termSums) redo(ctx context.Context, b batch, rows []int, estimates []maxplus.Estimates) error {
	points := mat.NewDense(len(rows), len(b.circuit.vars), nil)
	for i, row := range rows {
		points.SetRow(i, b.points.RawRowView(row))
	}
	if err := s.estimate(ctx, estimates, points); err != nil {
		return err
	}
	return split.Run(ctx, len(rows), 16, func(lo, hi int) error {
		values := make([]rat.Rat, len(s.parts))
		for i := lo; i < hi; i++ {
			err := b.redo(ctx, rows[i], func(row int, x Point) ([]rat.Rat, error) {
				for k := range s.parts {
					value, winner, err := s.parts[k].exact(x, points.RawRowView(i), estimates[k].Winners[i])
					if err != nil {
						return nil, err
					}
					if values[k] = value; b.Winners != nil && k == s.choice {
						b.Winners[row] = int32(winner)
					}
				}
				if slices.ContainsFunc(x, rat.Rat.IsInf) {
					return b.circuit.Eval(x)
				}
				return s.exactOutputs(values)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// exact returns the value of p at x, and the first term that attains it.
// The point near is x in floats, and winner is the term that they have proved to win, or −1.
func (p *part) exact(x Point, near []float64, winner int32) (value rat.Rat, first int, err error) {
	if winner >= 0 {
		value, err = p.Args[winner].eval(x)
		return value, int(winner), err
	}
	n, term := len(p.Args), func(i int) int { return i }
	if p.floats != nil {
		contenders := p.floats.Contenders(near)
		n, term = len(contenders), func(i int) int { return contenders[i] }
	}
	value, winners, err := p.Op.best(n, func(i int) (rat.Rat, error) { return p.Args[term(i)].eval(x) })
	if err != nil {
		return value, 0, err
	}
	return value, term(winners[0]), nil
}

func (s *termSums) exactOutputs(parts []rat.Rat) (values []rat.Rat, err error) {
	values = make([]rat.Rat, len(s.outputs))
	for j, o := range s.outputs {
		if values[j], err = o.eval(parts); err != nil {
			return nil, err
		}
	}
	return values, nil
}
