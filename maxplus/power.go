package maxplus

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/rat"
)

// Pow returns the product of n copies of the square matrix a, by repeated squaring. Its entry (i, j) is the
// weight of the best path of n steps from i to j. For n = 0 it is the identity.
func Pow[T Element](ctx context.Context, device Device, a *Matrix[T], n int) (*Matrix[T], error) {
	if n < 0 {
		return nil, fmt.Errorf("a matrix has no power %d: the exponent must not be negative", n)
	}
	if _, err := a.checkSquare(ctx); err != nil {
		return nil, err
	}
	if err := device.Check(); err != nil {
		return nil, err
	}
	if n == 0 {
		return Identity[T](a.conv, a.rows)
	}
	result, err := power(ctx, device, a, n, math.Inf(1))
	if errors.Is(err, ErrOverflow) && !kernel.IsFloat[T]() { // a lower power may overflow where this one does not
		return through(a, func(a *Matrix[float64]) (*Matrix[float64], error) {
			return power(ctx, device, a, n, exactLimit[float64]())
		})
	}
	return result, err
}

// power fails if an entry on the way reaches limit in magnitude.
func power[T Element](ctx context.Context, device Device, a *Matrix[T], n int, limit float64) (*Matrix[T], error) {
	result := a.clone()
	multiply := func(by *Matrix[T]) error {
		if err := MulTo(ctx, device, result, result, by); err != nil || math.IsInf(limit, 1) {
			return err
		}
		e, err := result.checkSquare(ctx)
		if err == nil && magnitude(a.conv, e) >= limit {
			err = fmt.Errorf("%w: the powers grow too large for integers", ErrOverflow)
		}
		return err
	}
	for bit := bits.Len(uint(n)) - 2; bit >= 0; bit-- {
		err := multiply(result)
		if err == nil && n>>bit&1 == 1 {
			err = multiply(a)
		}
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (m *Matrix[T]) clone() *Matrix[T] {
	c := blank[T](m.conv, m.rows, m.cols)
	copy(c.data, m.data)
	return c
}

// through returns f(a), computed in a type that holds a exactly.
func through[Wide, T Element](a *Matrix[T], f func(*Matrix[Wide]) (*Matrix[Wide], error)) (*Matrix[T], error) {
	wide, err := converted[Wide](a)
	if err == nil {
		wide, err = f(wide)
	}
	if err != nil {
		return nil, err
	}
	return converted[T](wide)
}

// exactLimit returns the magnitude below which a floating-point type holds every integer.
func exactLimit[T Element]() float64 {
	if kernel.SizeOf[T]() == 4 {
		return 1 << 24
	}
	return 1 << 53
}

// isIntegral reports whether every finite entry is an integer.
func (m *Matrix[T]) isIntegral() bool {
	return !slices.ContainsFunc(m.data, func(x T) bool { return float64(x) != math.Trunc(float64(x)) })
}

// A CycleError reports a cycle that improves a path each time round, so that no path is best.
type CycleError struct {
	Cycle  []int   // the indices i₀, i₁, … of the entries (i₀, i₁), (i₁, i₂), …, (iₙ, i₀)
	Weight rat.Rat // the exact sum of those entries
}

// Error counts rows from 1.
func (e *CycleError) Error() string {
	const shown = 20
	var path []string
	for _, i := range e.Cycle[:min(len(e.Cycle), shown)] {
		path = append(path, strconv.Itoa(i+1))
	}
	if len(e.Cycle) > shown {
		path = append(path, fmt.Sprintf("… (%d more)", len(e.Cycle)-shown))
	}
	weight, _ := e.Weight.Float64()
	return fmt.Sprintf("the star diverges: the cycle through rows %s → %s (counted from 1) has weight %v", strings.Join(path, " → "), path[0], weight)
}

// Star returns the Kleene star I ⊕ a ⊕ a² ⊕ …, whose entry (i, j) is the weight of the best path from i to j.
// If the series diverges, the error is a [*CycleError]. That is decided exactly, even in floats.
func Star[T Element](ctx context.Context, device Device, a *Matrix[T]) (*Matrix[T], error) {
	e, err := a.checkSquare(ctx)
	if err != nil {
		return nil, err
	}
	if err := device.Check(); err != nil {
		return nil, err
	}
	gains := kernels[T](a.conv).Better(e.Best, 0)
	if gains {
		eigen, err := Eigen(ctx, a)
		if err != nil {
			return nil, err
		}
		if eigen.Value.Sign() == int(a.conv.sign()) {
			return nil, &CycleError{eigen.Cycle, eigen.Value.Mul(rat.Int(int64(len(eigen.Cycle))))}
		}
	}
	longest := 2 * float64(a.rows) * magnitude(a.conv, e) // bounds the sum of any two best paths
	switch {
	case !kernel.IsFloat[T]() && longest < exactLimit[float32]():
		return through(a, func(a *Matrix[float32]) (*Matrix[float32], error) { return starByBlocks(ctx, device, a) })
	case !kernel.IsFloat[T]():
		return through(a, func(a *Matrix[float64]) (*Matrix[float64], error) { return starByBlocks(ctx, device, a) })
	case !gains && !math.IsInf(float64(T(longest)), 0), longest < exactLimit[T]() && a.isIntegral():
		return starByBlocks(ctx, device, a)
	}
	return starBySquaring(ctx, device, a)
}

// withStay returns I ⊕ a, for an a that has no cycle better than 0.
func withStay[T Element](a *Matrix[T]) *Matrix[T] {
	star := a.clone()
	for i := range a.rows {
		star.data[i*a.rows+i] = 0
	}
	return star
}

// starBySquaring is for floats of both signs. There, rounding can make a cycle of weight 0 look profitable, and
// elimination would double that error at each of its n steps. Squaring doubles it only log₂ n times.
func starBySquaring[T Element](ctx context.Context, device Device, a *Matrix[T]) (*Matrix[T], error) {
	star := withStay(a)
	for steps := 1; steps < a.rows-1; steps *= 2 {
		next, err := Mul(ctx, device, star, star)
		if err != nil {
			return nil, err
		}
		if next = withStay(next); slices.Equal(next.data, star.data) {
			break
		}
		star = next
	}
	return star, nil
}

// starByBlocks takes about the time of one product.
func starByBlocks[T Element](ctx context.Context, device Device, a *Matrix[T]) (*Matrix[T], error) {
	star, half := withStay(a), (a.rows+1)/2
	c := closer[T]{conv: a.conv, device: device, scratch: kernel.Aligned[T](half * half)}
	if c.close(ctx, star.view()); c.err != nil {
		return nil, c.err
	}
	return star, nil
}

// A closer runs Floyd–Warshall on 2×2 blocks, recursively. It does nothing after its first error.
type closer[T Element] struct {
	conv    Convention
	device  Device
	scratch []T
	err     error
}

func (c *closer[T]) close(ctx context.Context, v kernel.View[T]) {
	if n := v.Rows; n <= 24 {
		s := kernels[T](c.conv)
		for k := range n {
			for i := range n {
				row := v.Row(i)
				for j, x := range v.Row(k) {
					row[j] = s.Best(row[j], row[k]+x)
				}
			}
		}
		return
	}
	h, rest := v.Rows/2, v.Rows-v.Rows/2
	near, out, back, far := v.Sub(0, 0, h, h), v.Sub(0, h, h, rest), v.Sub(h, 0, rest, h), v.Sub(h, h, rest, rest)
	for range 2 { // allow paths through one half, and then through the other
		c.close(ctx, near)
		c.addProduct(ctx, out, near, out)
		c.addProduct(ctx, back, back, near)
		c.addProduct(ctx, far, back, out)
		near, out, back, far = far, back, out, near
	}
}

func (c *closer[T]) addProduct(ctx context.Context, dst, a, b kernel.View[T]) {
	if c.err != nil {
		return
	}
	p := product[T]{conv: c.conv, device: c.device, c: c.scratch[:dst.Rows*dst.Cols], a: a, b: b}
	if c.err = p.run(ctx); c.err == nil {
		addTo(c.conv, dst, p.result())
	}
}
