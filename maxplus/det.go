package maxplus

import (
	"context"
	"math"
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
	w, size := asMaximum(a), magnitude(a.conv, e)
	scale := 1.0
	if size > 0x1p900 {
		scale = 0x1p-100 // keeps the potentials finite
	}
	if permutation, err = assign(ctx, w, scale); err != nil || permutation == nil {
		return exactly(Zero[float64](a.conv)), nil, err
	}
	if exact := 8*float64(a.rows)*size < exactLimit[float64]() && a.isIntegral(); !exact {
		if err := perfect(ctx, w, permutation); err != nil {
			return det, nil, err
		}
	}
	for i, j := range permutation {
		det = det.Add(exactly(a.At(i, j)))
	}
	return det, permutation, nil
}

// assign maximises the sum by the Hungarian method, adding one row at a time along a shortest augmenting path.
// It returns nil if no permutation has a finite sum.
func assign(ctx context.Context, w kernel.View[float64], scale float64) (columnOf []int, err error) {
	n := w.Rows
	columnOf, rowOf := make([]int, n), slices.Repeat([]int{-1}, n)
	price, distance := make([]float64, n), make([]float64, n) // of each column
	from, order := make([]int, n), make([]int, n)             // the row that a column is reached from; the settled columns come first
	for start := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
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
				return nil, nil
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
	return columnOf, nil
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
