package maxplus

import (
	"context"
	"errors"
	"math"
	"sync/atomic"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/split"
)

// Exact pruning. Keep the best few entries in each row i of a, so that the rest are no better than αᵢ, and
// the best few in each column j of b, with βⱼ for the rest. Two sparse products then cover every k at which
// either entry was kept. No other k can beat αᵢ + βⱼ, because rounded addition is monotone. So an entry of the
// result that reaches αᵢ + βⱼ is final, and the others are recomputed in full.
//
// With independent entries, keeping a small multiple of √k leaves almost nothing to recompute. With structured
// ones, such as distances, it leaves nearly everything, so a sample decides first.

const (
	leastPruned = 1024 // in each dimension: below it, the passes over the matrices cost more than is saved
	probeSide   = 32   // the sample is a square of this many rows and columns
)

// probe returns how many entries of each row and column to keep, or 0 if pruning would not pay.
func (p product[T]) probe() (keep int) {
	m, k, n := p.a.Rows, p.a.Cols, p.b.Cols
	if min(m, k, n) < leastPruned {
		return 0
	}
	const neighbours = 4 // columns that share a cache line
	s, scratch := kernels[T](p.conv), kernel.Borrow[T](probeSide*k)
	defer scratch.Release()
	rows, columns := p.a, kernel.Dense(scratch.Data, probeSide, k)
	rows.Rows, rows.Stride = probeSide, ((m/probeSide-1)|1)*rows.Stride
	for j := 0; j < probeSide; j += neighbours {
		s.Transpose(columns.Sub(j, 0, neighbours, k), p.b.Sub(0, j*(n/probeSide), k, neighbours))
	}
	for _, factor := range []float64{1.3, 1.75, 2.3} {
		keep = int(factor * math.Sqrt(float64(k)))
		switch failed := failures(s, rows, columns, keep); {
		case failed <= probeSide*probeSide/100:
			return keep
		case failed > probeSide*probeSide/3:
			return 0
		}
	}
	return 0
}

// failures counts the pairs of a row and a column that pruning would have to recompute.
func failures[T Element](s kernel.Set[T], rows, columns kernel.View[T], keep int) (count int) {
	var best [2][probeSide][probeSide]T
	var bounds [2][probeSide]T
	sides := [2]kernel.View[T]{rows, columns}
	for side, own := range sides {
		chooser, other := newChooser(s, keep), sides[1-side]
		for i := range probeSide {
			var kept []int32
			row := own.Row(i)
			kept, bounds[side][i] = chooser.choose(row)
			for j := range probeSide {
				top, column := s.Zero(), other.Row(j)
				for _, l := range kept {
					if sum := row[l] + column[l]; s.Better(sum, top) {
						top = sum
					}
				}
				best[side][i][j] = top
			}
		}
	}
	for i := range probeSide {
		for j := range probeSide {
			if s.Better(bounds[0][i]+bounds[1][j], s.Best(best[0][i][j], best[1][j][i])) {
				count++
			}
		}
	}
	return count
}

var errUnlucky = errors.New("too much to recompute")

// pruned does the product by pruning, unless it finds that the sample misled it.
func (p product[T]) pruned(ctx context.Context, keep int) (done bool, err error) {
	m, k, n := p.a.Rows, p.a.Cols, p.b.Cols
	s, c := kernels[T](p.conv), p.result()
	forColumns, forFlipped := kernel.Borrow[T](n*k), kernel.Borrow[T](n*m)
	defer forColumns.Release()
	defer forFlipped.Release()
	columns, flipped := kernel.Dense(forColumns.Data, n, k), kernel.Dense(forFlipped.Data, n, m)
	bestOfA, bestOfB := kernel.NewSparse[T](m, k, room(keep)), kernel.NewSparse[T](n, k, room(keep))
	alpha, beta := make([]T, m), make([]T, n)
	sift := func(best *kernel.Sparse[T], bounds []T, v kernel.View[T], lo, hi int) {
		chooser := newChooser(s, keep)
		for i := lo; i < hi; i++ {
			var kept []int32
			kept, bounds[i] = chooser.choose(v.Row(i))
			best.SetRow(i, v.Row(i), kept)
		}
	}
	const band = 64 // rows at a time, which stay in the cache between being written and being read

	if err := split.Run(ctx, n, band, func(lo, hi int) error {
		s.Transpose(columns.Sub(lo, 0, hi-lo, k), p.b.Sub(0, lo, k, hi-lo))
		sift(bestOfB, beta, columns, lo, hi)
		kernel.Fill(flipped.Data[lo*m:hi*m], s.Zero())
		return nil
	}); err != nil {
		return false, err
	}
	if err := s.MulAddSparse(ctx, flipped, bestOfB, kernel.Operand[T]{View: p.a, Transposed: true}); err != nil {
		return false, err
	}
	if err := split.Run(ctx, m, band, func(lo, hi int) error {
		s.Transpose(c.Sub(lo, 0, hi-lo, n), flipped.Sub(0, lo, n, hi-lo))
		sift(bestOfA, alpha, p.a, lo, hi)
		return nil
	}); err != nil {
		return false, err
	}
	if err := s.MulAddSparse(ctx, c, bestOfA, kernel.Operand[T]{View: p.b}); err != nil {
		return false, err
	}

	var redone atomic.Int64
	err = split.Run(ctx, m, band, func(lo, hi int) error {
		scanner := s.Scanner()
		var failed []int32
		for i := lo; i < hi; i++ {
			failed = scanner.Beating(failed[:0], beta, alpha[i], c.Row(i))
			if redone.Add(int64(len(failed))) > int64(m*n/16) {
				return errUnlucky
			}
			for _, j := range failed {
				c.Row(i)[j] = scanner.Dot(p.a.Row(i), columns.Row(int(j)))
			}
		}
		return nil
	})
	if errors.Is(err, errUnlucky) {
		return false, nil
	}
	return err == nil, err
}

// room is the most entries that a chooser keeps, when asked for keep.
func room(keep int) int { return keep * 4 / 3 }

// A chooser picks about keep of the best entries from each of a series of rows.
type chooser[T Element] struct {
	*kernel.Scanner[T]
	keep   int
	hint   T // the last threshold that worked, which usually works again
	picked []int32
}

func newChooser[T Element](s kernel.Set[T], keep int) *chooser[T] {
	return &chooser[T]{Scanner: s.Scanner(), keep: keep}
}

// try picks the entries that beat a threshold, and says whether they are too few (−1) or too many (+1).
func (c *chooser[T]) try(row []T, threshold T) (excess int) {
	var count int
	switch count, c.picked = c.Above(c.picked[:0], row, threshold, room(c.keep)); {
	case count > room(c.keep):
		return +1
	case count < c.keep*3/4:
		return -1
	}
	c.hint = threshold
	return 0
}

// choose returns the places of the entries to keep, in order, and a bound that none of the others beats.
// The bound lies within the range of the row, so adding two bounds cannot wrap round.
func (c *chooser[T]) choose(row []T) (kept []int32, bound T) {
	if c.try(row, c.hint) == 0 {
		return c.picked, c.hint
	}
	e := c.Extent(row)
	if e.HasZero && c.try(row, c.Zero()) <= 0 {
		return c.picked, c.Zero()
	}
	low, many, few := e.Worst, c.Zero(), e.Best // too many entries beat many, and too few beat few
	for range 14 {
		middle := T(float64(low)/2 + float64(few)/2)
		switch c.try(row, middle) {
		case 0:
			return c.picked, middle
		case +1:
			low, many = middle, middle
		default:
			few = middle
		}
		if !kernel.IsFloat[T]() && math.Abs(float64(few)-float64(low)) <= 1 {
			break
		}
	}

	// Many entries tie, or nearly. Keep all that are better, and make up the number with the best of them.
	better, _ := c.Above(nil, row, few, -1)
	_, c.picked = c.Above(c.picked[:0], row, many, len(row))
	bound = many
	for _, l := range c.picked {
		if !c.Better(row[l], few) {
			bound = c.Best(bound, row[l])
		}
	}
	kept, spare := c.picked[:0], c.keep-better
	for _, l := range c.picked {
		if row[l] == bound && spare > 0 {
			kept, spare = append(kept, l), spare-1
		} else if c.Better(row[l], bound) {
			kept = append(kept, l)
		}
	}
	return kept, bound
}
