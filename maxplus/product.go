package maxplus

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/tropic/tropic/gpu"
	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/split"
)

// Mul returns the tropical product a ⊙ b, whose entry (i, j) is the best of aᵢₖ + bₖⱼ over all k.
// In floats, that is the exact result, rounded once.
func Mul[T Element](ctx context.Context, device Device, a, b *Matrix[T]) (*Matrix[T], error) {
	if err := checkFactors(a, b); err != nil {
		return nil, err
	}
	c := blank[T](a.conv, a.rows, b.cols)
	if err := MulTo(ctx, device, c, a, b); err != nil {
		return nil, err
	}
	return c, nil
}

// MulTo is like [Mul], but sets dst, which must have the product's shape and convention, and may be one of
// its factors. After an error, dst holds nothing of use.
func MulTo[T Element](ctx context.Context, device Device, dst, a, b *Matrix[T]) error {
	if err := cmp.Or(checkFactors(a, b), checkMade(dst)); err != nil {
		return err
	}
	if dst.conv != a.conv {
		return ErrConvention
	}
	if dst.rows != a.rows || dst.cols != b.cols {
		return fmt.Errorf("%w: the product is %d×%d, not %d×%d", ErrShape, a.rows, b.cols, dst.rows, dst.cols)
	}
	p := product[T]{conv: a.conv, device: device, c: dst.data, a: a.view(), b: b.view()}
	if kernel.Overlaps(dst.data, a.data) || kernel.Overlaps(dst.data, b.data) {
		result := kernel.Borrow[T](len(dst.data))
		defer result.Release()
		defer copy(dst.data, result.Data)
		p.c = result.Data
	}
	if p.isNarrow() && device != GPU && p.runInSlabs(ctx) == nil {
		return nil
	}
	return p.run(ctx)
}

// MulArg is like [Mul], and also returns, row by row, the least k at which the sum as computed attains each entry.
// It is −1 where the entry is the tropical zero.
func MulArg[T Element](ctx context.Context, device Device, a, b *Matrix[T]) (c *Matrix[T], args []int32, err error) {
	if err := checkFactors(a, b); err != nil {
		return nil, nil, err
	}
	c, args = blank[T](a.conv, a.rows, b.cols), make([]int32, a.rows*b.cols)
	if err := (product[T]{a.conv, device, c.data, args, a.view(), b.view()}).run(ctx); err != nil {
		return nil, nil, err
	}
	return c, args, nil
}

// MulVec returns the product of a and the column vector x.
func MulVec[T Element](ctx context.Context, device Device, a *Matrix[T], x []T) ([]T, error) {
	if err := checkMade(a); err != nil {
		return nil, err
	}
	y, err := Mul(ctx, device, a, &Matrix[T]{a.conv, len(x), 1, x})
	if err != nil {
		return nil, err
	}
	return y.data, nil
}

func checkFactors[T Element](a, b *Matrix[T]) error {
	if err := checkMade(a, b); err != nil {
		return err
	}
	if a.conv != b.conv {
		return ErrConvention
	}
	if a.cols != b.rows {
		return fmt.Errorf("%w: cannot multiply %d×%d by %d×%d: the first needs a column for each row of the second",
			ErrShape, a.rows, a.cols, b.rows, b.cols)
	}
	return checkSize(a.rows, b.cols)
}

// A product is the job of setting c, and args unless that is nil, from a and b.
type product[T Element] struct {
	conv   Convention
	device Device
	c      []T
	args   []int32
	a, b   kernel.View[T]
}

func (p product[T]) result() kernel.View[T] { return kernel.Dense(p.c, p.a.Rows, p.b.Cols) }

// run checks the factors, multiplies them, and checks that the result fits.
func (p product[T]) run(ctx context.Context) error {
	ea, eb, err := extentsOf(ctx, p.conv, p.a, p.b)
	if err != nil {
		return err
	}
	m, k, n, size := float64(p.a.Rows), float64(p.a.Cols), float64(p.b.Cols), float64(kernel.SizeOf[T]())
	done, err := p.device.offload(ctx, job{work: m * k * n * size, traffic: (m*k + k*n + m*n) * size}, func(card *gpu.Card) error {
		if !kernel.IsFloat[T]() && max(magnitude(p.conv, ea), magnitude(p.conv, eb)) > cardLimit[T]() {
			p := p
			p.device = GPU
			return p.widened(ctx)
		}
		return gpu.Mul(ctx, card, p.conv.onCard(), p.c, p.args, packed(p.a), packed(p.b), p.a.Rows, p.a.Cols, p.b.Cols)
	})
	switch zero := Zero[T](p.conv); {
	case done || err != nil:
	case ea.Best == zero || eb.Best == zero:
		kernel.Fill(p.c, zero)
		kernel.Fill(p.args, -1)
	case kernel.IsFloat[T]():
		err = p.onCPU(ctx)
	default:
		err = p.inIntegers(ctx, ea, eb)
	}
	if err == nil && kernel.IsFloat[T]() && math.IsInf(float64(T(magnitude(p.conv, ea))+T(magnitude(p.conv, eb))), 0) {
		err = p.checkOverflow(ctx)
	}
	return err
}

// checkOverflow looks for an infinite entry that some finite pair contributes to.
func (p product[T]) checkOverflow(ctx context.Context) error {
	zero := Zero[T](p.conv)
	pattern := func(v kernel.View[T]) kernel.View[T] {
		marks := kernel.Dense(make([]T, v.Rows*v.Cols), v.Rows, v.Cols)
		for first, run := range v.Runs() {
			for i, x := range run {
				if x == zero {
					marks.Data[first+i] = zero
				}
			}
		}
		return marks
	}
	finite := product[T]{conv: p.conv, c: make([]T, len(p.c)), a: pattern(p.a), b: pattern(p.b)}
	if err := finite.onCPU(ctx); err != nil {
		return err
	}
	for i, x := range p.c {
		if math.IsInf(float64(x), 0) && finite.c[i] == 0 {
			return fmt.Errorf("%w: row %d, column %d overflows %T", ErrOverflow, i/p.b.Cols+1, i%p.b.Cols+1, x)
		}
	}
	return nil
}

// onCPU multiplies factors whose sums cannot wrap round.
func (p product[T]) onCPU(ctx context.Context) error {
	s := kernels[T](p.conv)
	switch {
	case p.args != nil:
		return s.MulArg(ctx, p.result(), p.args, p.a, p.b)
	case p.isNarrow():
		return p.byDots(ctx)
	}
	if keep := p.probe(); keep > 0 {
		if done, err := p.pruned(ctx, keep); done || err != nil {
			return err
		}
	}
	return s.Mul(ctx, p.result(), p.a, p.b)
}

// isNarrow reports whether b has too few columns to be worth a tile, as a vector has.
func (p product[T]) isNarrow() bool {
	return p.b.Cols*kernel.SizeOf[T]() <= 32 && p.a.Cols*kernel.SizeOf[T]() >= 256
}

func (p product[T]) byDots(ctx context.Context) error {
	s, scratch := kernels[T](p.conv), kernel.Borrow[T](p.b.Rows*p.b.Cols)
	defer scratch.Release()
	columns := kernel.Dense(scratch.Data, p.b.Cols, p.b.Rows)
	s.Transpose(columns, p.b)
	return split.Run(ctx, p.a.Rows, scanLength/p.a.Cols, func(lo, hi int) error {
		scanner := s.Scanner()
		for i := lo; i < hi; i++ {
			for j := range columns.Rows {
				p.c[i*columns.Rows+j] = scanner.Dot(p.a.Row(i), columns.Row(j))
			}
		}
		return nil
	})
}

// runInSlabs runs a narrow product a few rows at a time, so that checking a and multiplying by it
// take one trip to memory between them. The rows that its errors name are those of a slab.
func (p product[T]) runInSlabs(ctx context.Context) error {
	return split.Run(ctx, p.a.Rows, max(32, (1<<19)/kernel.SizeOf[T]()/p.a.Cols), func(lo, hi int) error {
		n := p.b.Cols
		return product[T]{p.conv, CPU, p.c[lo*n : hi*n], nil, p.a.Sub(lo, 0, hi-lo, p.a.Cols), p.b}.run(ctx)
	})
}
