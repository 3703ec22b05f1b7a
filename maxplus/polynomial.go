package maxplus

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/gpu"
	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/simd"
	"github.com/tropic/tropic/internal/split"
)

// A Polynomial is the function x ↦ max(cᵢ + aᵢ·x), or the minimum, ready to be evaluated at many points
// in float64. It is safe for concurrent use.
//
// Its error bounds are proven, and allow for the coefficients, exponents and coordinates having been rounded
// to float64 from the numbers really meant.
type Polynomial struct {
	conv       Convention
	device     Device
	terms, dim int
	fine       *screen[float64]
	coarse     *screen[float32] // nil unless screening in float32 pays

	plain  gpu.Terms
	onCard resident[gpu.Poly]
}

// NewPolynomial returns the polynomial whose term i is coeffs[i] + (row i of exponents)·x.
// It keeps both arguments, which must not change afterwards. If a number in them is not finite,
// or is close to overflowing, every error bound is +∞.
func NewPolynomial(conv Convention, coeffs []float64, exponents mat.Matrix, device Device) (*Polynomial, error) {
	terms, dim := exponents.Dims()
	if terms != len(coeffs) || terms == 0 || terms > math.MaxInt32 {
		return nil, fmt.Errorf("%w: %d coefficients for %d rows of exponents", ErrShape, len(coeffs), terms)
	}
	if err := device.Check(); err != nil {
		return nil, err
	}
	a := viewOf(exponents)
	p := &Polynomial{conv: conv, device: device, terms: terms, dim: dim, plain: gpu.Terms{Coeffs: coeffs, Exponents: packed(a)}}

	// Larger groups cost less to rank and more to finish. This size about minimises the sum.
	perGroup := max(1, int(math.Round(math.Sqrt(float64(terms)/float64(64*(dim+1))))))
	p.fine = newScreen(newRoundoff[float64](coeffs, a), coeffs, a, conv, perGroup)
	if simd.Active() != simd.Portable && terms >= 96 && terms*(dim+1) >= 1024 {
		if r := newRoundoff[float32](coeffs, a); r.holds() {
			p.coarse = newScreen(r, coeffs, a, conv, perGroup)
		}
	}
	return p, nil
}

// Estimates receives the results of an evaluation. Each slice has an element for each point.
type Estimates struct {
	Values []float64

	// Errors bounds the distance of each value from the exact one. At a point that is not finite, or so large
	// that a term might overflow, it is +∞ and the value means nothing.
	Errors []float64

	// Winners may be nil. It receives the one term that attains the exact value, or −1 where
	// float64 cannot tell: see [Polynomial.Contenders]. Winners are found on the CPU.
	Winners []int32
}

// Eval evaluates p at each row of points.
func (p *Polynomial) Eval(ctx context.Context, dst Estimates, points mat.Matrix) error {
	x, err := pointsOf(points, p.dim)
	if err != nil {
		return err
	}
	if n := x.Rows; len(dst.Values) != n || len(dst.Errors) != n || dst.Winners != nil && len(dst.Winners) != n {
		return fmt.Errorf("%w: each slice of results must have an element for each of the %d points", ErrShape, n)
	}
	if !p.fine.holds() {
		clear(dst.Values)
		kernel.Fill(dst.Errors, math.Inf(1))
		kernel.Fill(dst.Winners, -1)
		return nil
	}
	if dst.Winners == nil {
		n := float64(x.Rows)
		size := job{work: 4 * n * float64(p.terms*(p.dim+1)), traffic: 8 * n * float64(p.dim+1)}
		done, err := p.device.offload(ctx, size, func(card *gpu.Card) error { return p.evalOnCard(ctx, card, dst, x) })
		if done || err != nil {
			return err
		}
	}
	if p.coarse == nil {
		return p.evalFine(ctx, dst, x, nil)
	}
	doubtful, err := p.evalCoarse(ctx, dst, x)
	if err != nil || len(doubtful) == 0 {
		return err
	}
	return p.evalFine(ctx, dst, x, doubtful)
}

// evalCoarse finds the winning group of terms in float32, at twice the speed of float64, and evaluates only
// that group in float64. It returns the points at which another group came too close to be sure.
func (p *Polynomial) evalCoarse(ctx context.Context, dst Estimates, x kernel.View[float64]) (doubtful []int, err error) {
	var mu sync.Mutex
	coarse, fine, sign := p.coarse, p.fine, p.conv.sign()
	err = split.Run(ctx, x.Rows, coarse.runLength(x.Rows), func(lo, hi int) error {
		var unsure []int
		group := kernel.Borrow[float64](fine.GroupSize())
		defer group.Release()
		coarse.run(x.Sub(lo, 0, hi-lo, p.dim), func(first, n int, leaders kernel.Leaders[float32], norms []float32) {
			first += lo
			values, bounds := dst.Values[first:][:n], dst.Errors[first:][:n]
			kernel.Finish(fine.Terms, values, leaders.Group(), x.Sub(first, 0, n, p.dim))
			best, second := leaders.Best()[:n], leaders.Second()[:n]
			for i, norm := range norms[:n] {
				top, m := float64(best[i]), float64(norm)+coarse.tiny // the norm may have underflowed
				if !(top-float64(second[i]) > 2*coarse.error(top, m)) {
					unsure = append(unsure, first+i)
					continue
				}
				values[i], bounds[i] = sign*values[i]+0, fine.error(values[i], m)
				if dst.Winners != nil {
					dst.Winners[first+i] = p.winnerIn(int(leaders.Group()[i]), x.Row(first+i), bounds[i], group.Data)
				}
			}
		})
		mu.Lock()
		defer mu.Unlock()
		doubtful = append(doubtful, unsure...)
		return nil
	})
	return doubtful, err
}

// evalFine evaluates every term in float64, at the given rows of x, or at all if rows is nil.
func (p *Polynomial) evalFine(ctx context.Context, dst Estimates, x kernel.View[float64], rows []int) error {
	fine, sign, n := p.fine, p.conv.sign(), x.Rows
	if rows != nil {
		n = len(rows)
	}
	return split.Run(ctx, n, fine.runLength(n), func(lo, hi int) error {
		group := kernel.Borrow[float64](fine.GroupSize())
		defer group.Release()
		points := x.Sub(lo, 0, hi-lo, p.dim)
		if rows != nil {
			gathered := kernel.Borrow[float64]((hi - lo) * p.dim)
			defer gathered.Release()
			points = kernel.Dense(gathered.Data, hi-lo, p.dim)
			for i, row := range rows[lo:hi] {
				copy(points.Row(i), x.Row(row))
			}
		}
		fine.run(points, func(first, n int, leaders kernel.Leaders[float64], norms []float64) {
			for i, top := range leaders.Best()[:n] {
				row, bound := lo+first+i, fine.error(top, norms[i])
				if rows != nil {
					row = rows[row]
				}
				dst.Values[row], dst.Errors[row] = sign*top+0, bound
				switch {
				case dst.Winners == nil:
				case top-leaders.Second()[i] > 2*bound:
					dst.Winners[row] = p.winnerIn(int(leaders.Group()[i]), x.Row(row), bound, group.Data)
				default:
					dst.Winners[row] = -1
				}
			}
		})
		return nil
	})
}

// winnerIn returns the term of a group that leads the rest by more than twice the error bound, or −1.
func (p *Polynomial) winnerIn(group int, x []float64, bound float64, values []float64) int32 {
	kernel.Values(p.fine.Terms, values, group, x)
	cut, winner, contenders := slices.Max(values)-2*bound, 0, 0
	for i, v := range values {
		if v >= cut {
			winner, contenders = i, contenders+1
		}
	}
	if contenders > 1 {
		return -1
	}
	return int32(group*len(values) + winner)
}

// Contenders returns, in order, terms that include all those that attain the exact value at x.
// It returns nil unless x has a coordinate for each variable.
func (p *Polynomial) Contenders(x []float64) []int {
	if len(x) != p.dim {
		return nil
	}
	scratch := kernel.Borrow[float64](p.fine.Groups() * p.fine.GroupSize())
	defer scratch.Release()
	kernel.Values(p.fine.Terms, scratch.Data, 0, x)
	values := scratch.Data[:p.terms]
	top := kernels[float64](Max).Scanner().Extent(values).Best
	cut := top - 2*p.fine.error(top, weightedNorm(p.fine.weights, x))
	var contenders []int
	for i, v := range values {
		if !(v < cut) {
			contenders = append(contenders, i)
		}
	}
	return contenders
}

// evalOnCard leaves the values to the card. It rounds no more than the CPU does, so the same bound holds.
func (p *Polynomial) evalOnCard(ctx context.Context, card *gpu.Card, dst Estimates, x kernel.View[float64]) error {
	f, err := p.onCard.get(func() (*gpu.Poly, error) {
		return gpu.NewPoly(ctx, card, p.conv.onCard(), p.dim, p.plain, gpu.Terms{})
	})
	if err != nil {
		return err
	}
	if err := f.Eval(ctx, dst.Values, nil, nil, packed(x)); err != nil {
		return err
	}
	return split.Run(ctx, x.Rows, scanLength/p.dim, func(lo, hi int) error {
		for i := lo; i < hi; i++ {
			dst.Errors[i] = p.fine.error(dst.Values[i], weightedNorm(p.fine.weights, x.Row(i)))
		}
		return nil
	})
}

// scanLength is the number of entries that a thread takes at a time, in work that looks at each once.
const scanLength = 1 << 18

// A screen is a polynomial's terms in one precision, as a maximum, with their error bound.
type screen[T kernel.Float] struct {
	*kernel.Terms[T]
	roundoff[T]
	panels int // that share a pass over the terms
}

func newScreen[T kernel.Float](r roundoff[T], coeffs []float64, exponents kernel.View[float64], conv Convention, perGroup int) *screen[T] {
	terms := kernel.NewTerms[T](simd.Active(), coeffs, exponents, conv.sign(), perGroup)
	return &screen[T]{terms, r, panelsAtOnce(terms.Bytes())}
}

func (s *screen[T]) runLength(n int) int {
	return runLength(n, s.panels*kernel.PanelWidth[T](), s.Bytes()/8)
}

// run ranks the groups of terms at each point, and calls visit for each panel of n points, with their weighted norms.
func (s *screen[T]) run(points kernel.View[float64], visit func(first, n int, leaders kernel.Leaders[T], norms []T)) {
	const cachedBytes = 128 << 10
	level, width, step := simd.Active(), kernel.PanelWidth[T](), s.Groups()
	if s.panels > 1 {
		step = split.Ceil(s.Groups(), split.Ceil(s.Bytes(), cachedBytes))
	}
	size := (kernel.LeaderRows + 1 + points.Cols) * width
	scratch := kernel.Borrow[T](s.panels * size)
	defer scratch.Release()
	parts := func(i int) (leaders kernel.Leaders[T], norms, panel []T) {
		all := scratch.Data[i*size:][:size]
		return all[:kernel.LeaderRows*width], all[kernel.LeaderRows*width:][:width], all[(kernel.LeaderRows+1)*width:]
	}
	for first := 0; first < points.Rows; first += s.panels * width {
		panels := min(s.panels, split.Ceil(points.Rows-first, width))
		for group := 0; group < s.Groups(); group += step {
			for i := range panels {
				leaders, norms, panel := parts(i)
				start := first + i*width
				n := min(width, points.Rows-start)
				if group == 0 {
					kernel.LoadPanel(level, panel, points.Sub(start, 0, n, points.Cols))
					kernel.Weigh(level, norms, s.weights, panel)
				}
				s.Screen(leaders, panel, group, min(group+step, s.Groups()))
				if group+step >= s.Groups() {
					visit(start, n, leaders, norms)
				}
			}
		}
	}
}
