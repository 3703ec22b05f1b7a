package maxplus

import (
	"context"

	"github.com/tropic/tropic/gpu"
	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/split"
)

// inIntegers multiplies factors that each have a finite entry. The kernels' addition wraps round, and knows
// no tropical zero; a saturating one would run at half the speed. So factors with zeros are recoded:
// a zero becomes a number so far below the finite entries that any sum with it is below all finite sums.
// If T has no room for that, or a sum might not fit it, the product is done in a wider type.
func (p product[T]) inIntegers(ctx context.Context, ea, eb kernel.Extent[T]) error {
	// All numbers here are multiplied by sign, so that the best is the greatest.
	sign := int64(p.conv.sign())
	zero, top := sign*int64(Zero[T](p.conv)), sign*int64(Zero[T](Max+Min-p.conv))
	leastA, leastB := sign*int64(ea.Worst), sign*int64(eb.Worst)
	spanA, spanB := sign*int64(ea.Best)-leastA, sign*int64(eb.Best)-leastB
	var gapA, gapB int64 // between the code of the zero and that of the least finite entry
	if ea.HasZero {
		gapA = spanB + 1
	}
	if eb.HasZero {
		gapB = spanA + 1
	}
	fits := leastA+leastB > zero && leastA+spanA+leastB+spanB <= top
	if fits && gapA+gapB == 0 {
		return p.onCPU(ctx)
	}
	if !fits || gapA+spanA+gapB+spanB > top-zero-6 { // centring each factor's codes on 0 costs a few
		return p.widened(ctx)
	}

	zeroA, zeroB := -(gapA+spanA)/2, -(gapB+spanB)/2
	a, b := kernel.Borrow[T](p.a.Rows*p.a.Cols), kernel.Borrow[T](p.b.Rows*p.b.Cols)
	defer a.Release()
	defer b.Release()
	shift := func(dst []T, src kernel.View[T], limit, offset, fill int64) error {
		return split.Run(ctx, src.Rows, scanLength/src.Cols, func(lo, hi int) error {
			scanner := kernels[T](p.conv).Scanner()
			for first, run := range src.Sub(lo, 0, hi-lo, src.Cols).Runs() {
				scanner.Shift(dst[lo*src.Cols+first:], run, T(sign*limit), T(sign*offset), T(sign*fill))
			}
			return nil
		})
	}
	if err := shift(a.Data, p.a, zero, zeroA+gapA-leastA, zeroA); err != nil {
		return err
	}
	if err := shift(b.Data, p.b, zero, zeroB+gapB-leastB, zeroB); err != nil {
		return err
	}
	p.a, p.b = kernel.Dense(a.Data, p.a.Rows, p.a.Cols), kernel.Dense(b.Data, p.b.Rows, p.b.Cols)
	if err := p.onCPU(ctx); err != nil {
		return err
	}
	leastSum := zeroA + gapA + zeroB + gapB
	for i := range p.args {
		if sign*int64(p.c[i]) < leastSum {
			p.args[i] = -1
		}
	}
	return shift(p.c, p.result(), leastSum-1, leastA+leastB-leastSum, zero)
}

// widened does a product of integers in a type that holds every sum, and checks that the result fits T.
func (p product[T]) widened(ctx context.Context) error {
	if kernel.SizeOf[T]() == 2 {
		return runAs[int32](ctx, p)
	}
	return runAs[float64](ctx, p)
}

func runAs[Wide, T Element](ctx context.Context, p product[T]) error {
	widen := func(v kernel.View[T]) kernel.View[Wide] {
		wide := kernel.Dense(kernel.Aligned[Wide](v.Rows*v.Cols), v.Rows, v.Cols)
		_ = convert(p.conv, wide.Data, v) // everything fits
		return wide
	}
	wide := product[Wide]{p.conv, p.device, kernel.Aligned[Wide](len(p.c)), p.args, widen(p.a), widen(p.b)}
	if err := wide.run(ctx); err != nil {
		return err
	}
	return convert(p.conv, p.c, wide.result())
}

// cardLimit returns the greatest magnitude that a GPU takes in an integer type.
func cardLimit[T Element]() float64 {
	if kernel.SizeOf[T]() == 2 {
		return gpu.MaxInt16
	}
	return gpu.MaxInt32
}
