package linalg

import (
	"math"
	"math/big"
	"math/bits"
	"sync"

	"github.com/tropic/tropic/rat"
)

// An elimination is an integer matrix after fraction-free Gauss–Jordan elimination: the reduced row echelon
// form times one number, which stands at every pivot.
type elimination struct {
	rows, cols int
	small      []int64
	wide       []big.Int // replaces small after an overflow
	pivots     []int
	oddSwaps   bool
}

func eliminate(rows [][]rat.Rat) *elimination {
	e := &elimination{rows: len(rows)}
	if len(rows) == 0 {
		return e
	}
	e.cols = len(rows[0])
	e.pivots = make([]int, 0, min(e.rows, e.cols))
	if !e.loadSmall(rows) || !e.run() {
		e.small, e.pivots, e.oddSwaps = nil, e.pivots[:0], false
		e.wide = make([]big.Int, e.rows*e.cols)
		for i, row := range rows {
			Integers(e.wide[i*e.cols:], row)
		}
		e.run()
	}
	return e
}

func (e *elimination) loadSmall(rows [][]rat.Rat) bool {
	e.small = make([]int64, 0, e.rows*e.cols)
	for _, row := range rows {
		scale := Denominator(row)
		for _, x := range row {
			n, ok := x.Mul(scale).Int64()
			if !ok {
				return false
			}
			e.small = append(e.small, n)
		}
	}
	return true
}

// Integers sets the start of dst to v times its [Denominator].
func Integers(dst []big.Int, v []rat.Rat) {
	var scale, den, factor big.Int
	Denominator(v).Frac(&scale, &den)
	for j, x := range v {
		if x.Frac(&dst[j], &den); den.Cmp(&scale) != 0 {
			dst[j].Mul(&dst[j], factor.Quo(&scale, &den))
		}
	}
}

// run reports false if a machine word overflowed.
func (e *elimination) run() bool {
	for col := 0; col < e.cols && len(e.pivots) < e.rows; col++ {
		top := len(e.pivots)
		row := top
		for row < e.rows && e.isZero(row, col) {
			row++
		}
		if row == e.rows {
			continue
		}
		e.oddSwaps = e.oddSwaps != (row != top)
		if e.wide != nil {
			swapRows(e.wide, e.cols, row, top)
			e.pivotWide(top, col)
		} else if swapRows(e.small, e.cols, row, top); !e.pivotSmall(top, col) {
			return false
		}
		e.pivots = append(e.pivots, col)
	}
	return true
}

func swapRows[T int64 | big.Int](entries []T, cols, i, k int) {
	for j := range cols {
		entries[i*cols+j], entries[k*cols+j] = entries[k*cols+j], entries[i*cols+j]
	}
}

func (e *elimination) pivotSmall(top, col int) bool {
	pivotRow, previous := e.small[top*e.cols:][:e.cols], int64(1)
	if top > 0 {
		previous = e.small[e.pivots[0]]
	}
	for i := range e.rows {
		if i == top {
			continue
		}
		row := e.small[i*e.cols:][:e.cols]
		factor := row[col]
		for j, x := range row {
			if x|pivotRow[j] == 0 {
				continue
			}
			var ok bool
			if row[j], ok = Cross64(x, pivotRow[col], factor, pivotRow[j], previous); !ok {
				return false
			}
		}
	}
	return true
}

func (e *elimination) pivotWide(top, col int) {
	var factor, left, right big.Int
	pivotRow, previous := e.wide[top*e.cols:][:e.cols], big.NewInt(1)
	if top > 0 {
		previous.Set(&e.wide[e.pivots[0]])
	}
	for i := range e.rows {
		if i == top {
			continue
		}
		row := e.wide[i*e.cols:][:e.cols]
		factor.Set(&row[col])
		for j := range row {
			if row[j].Sign() != 0 || pivotRow[j].Sign() != 0 {
				left.Sub(left.Mul(&row[j], &pivotRow[col]), right.Mul(&factor, &pivotRow[j]))
				row[j].QuoRem(&left, previous, &right)
			}
		}
	}
}

func (e *elimination) isZero(i, j int) bool {
	if e.wide != nil {
		return e.wide[i*e.cols+j].Sign() == 0
	}
	return e.small[i*e.cols+j] == 0
}

func (e *elimination) at(i, j int) rat.Rat {
	if e.wide != nil {
		return rat.FromBigInt(&e.wide[i*e.cols+j])
	}
	return rat.Int(e.small[i*e.cols+j])
}

// ratio returns an entry of the reduced row echelon form.
func (e *elimination) ratio(i, j int) rat.Rat {
	switch {
	case e.isZero(i, j):
		return rat.Rat{}
	case e.wide != nil:
		return rat.FromFrac(&e.wide[i*e.cols+j], &e.wide[e.pivots[0]])
	}
	return rat.New(e.small[i*e.cols+j], e.small[e.pivots[0]])
}

// Cross returns (a·b − c·d) / divisor, the step of a fraction-free elimination, for integers that divide exactly.
func Cross(a, b, c, d, divisor rat.Rat) rat.Rat {
	a64, okA := a.Int64()
	b64, okB := b.Int64()
	c64, okC := c.Int64()
	d64, okD := d.Int64()
	if divisor64, ok := divisor.Int64(); ok && okA && okB && okC && okD {
		if n, ok := Cross64(a64, b64, c64, d64, divisor64); ok {
			return rat.Int(n)
		}
	}
	s := crossScratch.Get().(*[5]big.Int)
	defer crossScratch.Put(s)
	load := func(x rat.Rat, at int) *big.Int {
		x.Frac(&s[at], &s[4])
		return &s[at]
	}
	s[2].Mul(load(a, 0), load(b, 1))
	s[2].Sub(&s[2], s[3].Mul(load(c, 0), load(d, 1)))
	s[3].QuoRem(&s[2], load(divisor, 0), &s[1])
	return rat.FromBigInt(&s[3])
}

var crossScratch = sync.Pool{New: func() any { return new([5]big.Int) }}

// Cross64 is [Cross] in machine words. It reports whether the result is below 2⁶³ in magnitude.
func Cross64(a, b, c, d, divisor int64) (int64, bool) {
	high, low := Minor128(a, b, c, d)
	negative := high < 0
	if negative {
		var borrow uint64
		low, borrow = bits.Sub64(0, low, 0)
		high = -high - int64(borrow)
	}
	size := uint64(max(divisor, -divisor))
	if uint64(high) >= size {
		return 0, false
	}
	quotient, _ := bits.Div64(uint64(high), low, size)
	if negative != (divisor < 0) {
		return -int64(quotient), quotient <= math.MaxInt64
	}
	return int64(quotient), quotient <= math.MaxInt64
}

// Minor128 returns a·b − c·d as a 128-bit two's complement number.
func Minor128(a, b, c, d int64) (high int64, low uint64) {
	leftHigh, leftLow := bits.Mul64(uint64(a), uint64(b))
	rightHigh, rightLow := bits.Mul64(uint64(c), uint64(d))
	low, borrow := bits.Sub64(leftLow, rightLow, 0)
	// Read as unsigned, a negative factor is 2⁶⁴ too large, which adds the other factor to the high word.
	return int64(leftHigh-rightHigh-borrow) - a>>63&b - b>>63&a + c>>63&d + d>>63&c, low
}
