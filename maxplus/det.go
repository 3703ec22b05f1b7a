package maxplus

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/rat"
)

// Det returns the tropical determinant of the square matrix a, which is the best sum of one entry from each
// row and column, and the column that it takes from each row. The result is exact. If every such sum is
// the tropical zero, so is the determinant, and the permutation is nil.
func Det[T Element](ctx context.Context, a *Matrix[T]) (det rat.Rat, permutation []int, err error) {
	e, err := a.checkSquare(ctx)
	if err != nil {
		return det, nil, err
	}
	if permutation, err = bestAssignment(ctx, asMaximum(a), magnitude(a.conv, e)); err != nil || permutation == nil {
		return exactly(Zero[float64](a.conv)), nil, err
	}
	for i, j := range permutation {
		det = det.Add(exactly(a.At(i, j)))
	}
	return det, permutation, nil
}

// bestAssignment solves the problem in floats, solves it again on what their rounding left over,
// and turns to rationals only if that too may have rounded. The finite entries of w are within ±size.
func bestAssignment(ctx context.Context, w kernel.View[float64], size float64) (columnOf []int, err error) {
	scale, grain := 1.0, grainOf(w.Data)
	if size > 0x1p900 {
		scale = 0x1p-100 // keeps the prices finite
	}
	isExact := func(size float64) bool { return scale == 1 && 8*float64(w.Rows)*size/grain < exactLimit[float64]() }
	columnOf, price, err := assign(ctx, w, scale)
	if err != nil || columnOf == nil || isExact(size) {
		return columnOf, err
	}
	if scale == 1 {
		rest, size := residuals(w, columnOf, price, grain)
		if columnOf, _, err = assign(ctx, rest, 1); err != nil || isExact(size) {
			return columnOf, err
		}
	}
	return columnOf, perfect(ctx, w, columnOf)
}

// grainOf returns the greatest power of two that divides every finite entry. It divides their rounded sums too.
func grainOf(entries []float64) float64 {
	least := 1023
	for _, x := range entries {
		if x != 0 && !math.IsInf(x, 0) {
			fraction, exponent := math.Frexp(math.Abs(x))
			least = min(least, exponent-53+bits.TrailingZeros64(uint64(fraction*0x1p53)))
		}
	}
	return math.Ldexp(1, least)
}

// residuals takes from w the price of each column, and from each row what is then left at its own column.
// That changes every permutation's sum alike, and leaves the entries that matter tiny, so that they add up exactly.
//
// If no entry is above slack, and none of the given permutation's is below −slack, then no best permutation has
// one below −2n·slack. Those are cut off at −size. The others are exact if size is below 2⁵¹ grains.
func residuals(w kernel.View[float64], columnOf []int, price []float64, grain float64) (rest kernel.View[float64], size float64) {
	n, slack := w.Rows, grain
	rest = kernel.Dense(slices.Clone(w.Data), n, n)
	for i, own := range columnOf {
		row := rest.Row(i)
		profit := row[own] - price[own]
		for j, x := range row {
			if math.IsInf(x, -1) {
				continue
			}
			net := x - price[j]
			part := net - x
			lost := (x - (net - part)) - (price[j] + part) // in rounding net, exactly
			row[j] = net - profit + lost
			slack = max(slack, row[j], math.Abs(lost))
		}
	}
	size = 2 * float64(n) * slack
	for i, x := range rest.Data {
		if x < -size && !math.IsInf(x, -1) {
			rest.Data[i] = -size
		}
	}
	return rest, size
}

// assign maximises the sum by the Hungarian method, adding one row at a time along a shortest augmenting path.
// At the prices that it returns, each row's own column is its best. It returns nil if no permutation has a finite sum.
func assign(ctx context.Context, w kernel.View[float64], scale float64) (columnOf []int, price []float64, err error) {
	n := w.Rows
	columnOf, rowOf := make([]int, n), slices.Repeat([]int{-1}, n)
	price, distance := make([]float64, n), make([]float64, n) // of each column
	from, order := make([]int, n), make([]int, n)             // the row that a column is reached from; the settled columns come first
	for start := range n {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		for j := range order {
			order[j], distance[j] = j, math.Inf(1)
		}
		row, base, settled := start, 0.0, 0
		for row >= 0 {
			nearest, least, weights := -1, math.Inf(1), w.Row(row)
			for k, j := range order[settled:] {
				if d := base + price[j] - scale*weights[j]; d < distance[j] {
					distance[j], from[j] = d, row
				}
				if d := distance[j]; d < least || d == least && rowOf[j] < 0 { // a free column ends the search
					nearest, least = settled+k, d
				}
			}
			if math.IsInf(least, 1) {
				return nil, nil, nil
			}
			column := order[nearest]
			order[nearest], order[settled] = order[settled], column
			settled++
			if row = rowOf[column]; row >= 0 {
				base = least - price[column] + scale*w.Row(row)[column]
			}
		}
		column := order[settled-1]
		for _, j := range order[:settled-1] {
			price[j] += distance[column] - distance[j]
		}
		for row != start {
			row = from[column]
			rowOf[column], columnOf[row], column = row, column, columnOf[row]
		}
	}
	return columnOf, price, nil
}

// perfect makes a nearly best permutation exactly best: while rows would gain by passing their columns
// round a cycle, they do.
func perfect(ctx context.Context, w kernel.View[float64], columnOf []int) error {
	n := w.Rows
	swaps, toll := kernel.Dense(make([]float64, n*n), n, n), make([]rat.Rat, n)
	for {
		for i := range n {
			row, swapped := w.Row(i), swaps.Row(i)
			for other, j := range columnOf {
				swapped[other] = row[j]
			}
			toll[i] = exactly(-swapped[i])
		}
		best, err := bestCycle(ctx, swaps, toll)
		if err != nil || best.Value.Sign() <= 0 {
			return err
		}
		for k, i := range best.Cycle[1:] {
			previous := best.Cycle[k]
			columnOf[previous], columnOf[i] = columnOf[i], columnOf[previous]
		}
	}
}
