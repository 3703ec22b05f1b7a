package hull

import (
	"math"
	"math/big"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// leadWithSimplex moves a largest affinely independent set of points to the front of order,
// and returns the span of their differences.
func leadWithSimplex(points [][]rat.Rat, order []int32) (span linalg.Span) {
	origin := points[order[0]]
	difference := make([]rat.Rat, len(origin))
	for at := 1; at < len(order) && span.Dim() < len(origin); at++ {
		i := order[at]
		for j, x := range points[i] {
			difference[j] = x.Sub(origin[j])
		}
		if span.Add(difference) {
			copy(order[span.Dim()+1:], order[span.Dim():at])
			order[span.Dim()] = i
		}
	}
	return span
}

// A frame turns points into short homogeneous integer vectors that span their whole space:
// it keeps only the axes and the height, clears their denominators and centres them.
type frame struct {
	points  [][]rat.Rat
	heights []rat.Rat
	axes    []int
	columns []column
	bits    float64 // no minor of the vectors exceeds 2^bits in magnitude
}

// A column maps one coordinate x to scale·x − centre.
type column struct {
	index         int // the height follows the other coordinates
	scale, centre rat.Rat
}

// maxScaleBits stops one column's common denominator from growing with the number of points.
// Beyond it, each point clears its own denominators.
const maxScaleBits = 256

func newFrame(points [][]rat.Rat, heights []rat.Rat, axes []int) *frame {
	f := &frame{points: points, heights: heights, axes: axes, columns: make([]column, 0, len(axes)+1)}
	for _, axis := range axes {
		f.addColumn(axis)
	}
	if heights != nil {
		f.addColumn(len(points[0]))
	}
	// Hadamard: a minor is at most the product of its columns' lengths, each √rank times its largest entry.
	rank := float64(f.rank())
	f.bits += rank / 2 * math.Log2(rank)
	return f
}

// rank is the length of the vectors.
func (f *frame) rank() int { return len(f.columns) + 1 }

func (f *frame) lifted() bool { return f.heights != nil }

func (f *frame) at(i, index int) rat.Rat {
	if p := f.points[i]; index < len(p) {
		return p[index]
	}
	return f.heights[i]
}

func (f *frame) addColumn(index int) {
	low, high, scale := f.at(0, index), f.at(0, index), rat.Int(1)
	for i := range f.points {
		x := f.at(i, index)
		low, high = rat.Min(low, x), rat.Max(high, x)
		if x.IsInt() {
			continue
		}
		if factor := scale.Quo(x.Denom()); !factor.IsInt() {
			if scale = scale.Mul(factor.Denom()); log2(scale) > maxScaleBits {
				f.columns, f.bits = append(f.columns, column{index: index, scale: rat.Int(1)}), math.Inf(1)
				return
			}
		}
	}
	centre := low.Add(high).Mul(scale).Quo(rat.Int(2)).Floor()
	f.columns = append(f.columns, column{index, scale, centre})
	f.bits += log2(rat.Max(high.Mul(scale).Sub(centre), rat.Int(1)))
}

// log2 returns the logarithm of a positive integer, rounded up to a whole number if that is beyond a word.
func log2(x rat.Rat) float64 {
	if n, ok := x.Int64(); ok {
		return math.Log2(float64(n))
	}
	var num, den big.Int
	x.Frac(&num, &den)
	return float64(num.BitLen())
}

// vector sets v to the vector of point i. The index after the last point is the downward ray.
func (f *frame) vector(v []rat.Rat, i int) {
	if i == len(f.points) {
		clear(v)
		v[len(v)-1] = rat.Int(-1)
		return
	}
	one := rat.Int(1)
	v[0] = one
	for j := range f.columns {
		c := &f.columns[j]
		x := f.at(i, c.index)
		if !c.scale.Equal(one) {
			x = x.Mul(c.scale)
		}
		v[j+1] = x.Sub(c.centre)
	}
	if math.IsInf(f.bits, 1) {
		denominator := linalg.Denominator(v)
		for j, x := range v {
			v[j] = x.Mul(denominator)
		}
	}
}
