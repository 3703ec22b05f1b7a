package maxplus

import (
	"fmt"
	"math"
	"runtime"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/split"
)

// viewOf returns the entries of m, which it copies unless they are already in rows.
func viewOf(m mat.Matrix) kernel.View[float64] {
	dense, ok := m.(mat.RawMatrixer)
	if !ok {
		dense = mat.DenseCopyOf(m)
	}
	raw := dense.RawMatrix()
	return kernel.View[float64]{Data: raw.Data, Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride}
}

func pointsOf(points mat.Matrix, dim int) (kernel.View[float64], error) {
	if rows, cols := points.Dims(); cols != dim {
		return kernel.View[float64]{}, fmt.Errorf("%w: %d points of %d coordinates, for %d variables", ErrShape, rows, cols, dim)
	}
	return viewOf(points), nil
}

// packed returns the entries of v with no gaps between rows.
func packed[T Element](v kernel.View[T]) []T {
	if v.Stride == v.Cols {
		return v.Data[:v.Rows*v.Cols]
	}
	dense := kernel.Dense(make([]T, v.Rows*v.Cols), v.Rows, v.Cols)
	dense.CopyFrom(v)
	return dense.Data
}

// panelsAtOnce returns how many panels of points should share one pass over weights of the given size.
// One is best while the weights stay in the last cache, as it then has the L2 cache to itself.
func panelsAtOnce(weightBytes int) int {
	if weightBytes <= 8<<20 {
		return 1
	}
	return 4
}

// runLength returns how many of n points a thread should take at a time, as a multiple of unit: about 2²⁴
// multiplications' worth, or less if that leaves threads idle, but never too few to repay waking one.
func runLength(n, unit, costOfPoint int) int {
	cost := costOfPoint + 256
	even := max(split.Ceil(n, 4*runtime.GOMAXPROCS(0)), (1<<21)/cost)
	return split.Ceil(max(1, min(even, (1<<24)/cost)), unit) * unit
}

// weightedNorm returns the sum of weights[k]·|x[k]|.
func weightedNorm(weights, x []float64) (sum float64) {
	for k, w := range weights {
		sum += w * math.Abs(x[k])
	}
	return sum
}
