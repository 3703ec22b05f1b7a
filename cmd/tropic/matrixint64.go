package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/maxplus"
)

// There are no kernels for int64, NumPy's default integer, so it is computed in float64 wherever that is exact.
const (
	int64End   = 1 << 63 // the size of either end of int64, as a float
	wholeFloat = 1 << 53 // float64 holds every whole number up to this
)

func endsToInfinities(entries []float64) {
	for i, x := range entries {
		if math.Abs(x) == int64End {
			entries[i] = x * math.Inf(1)
		}
	}
}

// checkInt64 refuses fractions, and entries so large that a sum of two might round.
func checkInt64(m *maxplus.Matrix[float64]) error {
	_, cols := m.Dims()
	for i, x := range m.Data() {
		if !math.IsInf(x, 0) && (x != math.Trunc(x) || math.Abs(x) > wholeFloat/2) {
			return fmt.Errorf("row %d, column %d is %g, but int64 entries must be whole and within ±2^52: "+
				"give --type float64 to round", i/cols+1, i%cols+1, x)
		}
	}
	return nil
}

// writePaths is like write, for sums of up to so many entries of the operand. A sum that rounded on the way
// reached 2^53, and only entries of the other sign can have brought it back.
func (o operands[T]) writePaths(paths *maxplus.Matrix[T], steps int) error {
	if o.element == table.Int64 {
		below, above := reach(o.matrices[0])
		lowest, highest := reach(paths)
		if float64(steps)*min(below, above)+max(lowest, highest) >= wholeFloat {
			return errors.New("sums of int64 entries must stay within ±2^53, and these may not: give --type float64 to round")
		}
	}
	return o.write(paths, nil)
}

// reach returns how far the finite entries go below 0 and above it.
func reach[T maxplus.Element](m *maxplus.Matrix[T]) (below, above float64) {
	for _, entry := range m.Data() {
		if x := float64(entry); !math.IsInf(x, 0) {
			below, above = max(below, -x), max(above, x)
		}
	}
	return below, above
}
