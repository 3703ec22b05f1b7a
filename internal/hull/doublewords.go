package hull

import (
	"math/big"
	"math/bits"

	"github.com/tropic/tropic/rat"
)

// doubleWords is [words] for minors that fit 128 bits.
type doubleWords struct {
	vectors[int128]
	lifted bool
	detour detour
}

func (w *doubleWords) set(dst []int128, v []rat.Rat) {
	for j, x := range v {
		wide := w.detour.fromRat(x)
		dst[j] = int128{wide.w1, wide.w0}
	}
}

func (w *doubleWords) setPoint(p int32, v []rat.Rat)  { w.set(w.point(p), v) }
func (w *doubleWords) setNormal(f int32, v []rat.Rat) { w.set(w.normal(f), v) }

func (w *doubleWords) entry(f int32, j int) rat.Rat {
	if x := w.at(f, j); int64(x.high) == int64(x.low)>>63 {
		return rat.Int(int64(x.low))
	}
	return rat.FromBigInt(w.load(new(big.Int), f, j))
}

func (w *doubleWords) load(z *big.Int, f int32, j int) *big.Int {
	return toBig(z, w.at(f, j).low, w.at(f, j).high)
}

func (w *doubleWords) store(f int32, j int, x *big.Int) {
	wide := fromBig(x)
	*w.at(f, j) = int128{wide.w1, wide.w0}
}

func (w *doubleWords) dot(f, p int32) (sum int128) {
	point := w.point(p)
	for j, x := range w.normal(f) {
		sum = sum.add(x.mul(point[j]))
	}
	return sum
}

func (w *doubleWords) side(f, p int32) int8 {
	value := w.dot(f, p)
	if *w.value(f) = value; value == (int128{}) {
		return 0
	}
	return int8(value.signs()) | 1
}

func (w *doubleWords) depth(f int32) int128 {
	if w.lifted {
		return w.normal(f)[w.rank-1]
	}
	return w.dot(f, 0).neg()
}

func (w *doubleWords) nearer(f, g int32) bool {
	high, _ := minor256(*w.value(g), w.depth(f), *w.value(f), w.depth(g))
	return high.signs() != 0
}

func (w *doubleWords) rotate(dst, f, g, apex int32) {
	divisor := w.dot(g, apex).neg()
	shift := uint(bits.TrailingZeros64(divisor.low))
	if divisor.low == 0 {
		shift += uint(bits.TrailingZeros64(divisor.high))
	}
	odd := shiftRight(int128{}, divisor, shift)
	inverse := int128{low: inverse64(odd.low)}
	inverse = inverse.mul(int128{low: 2}.add(odd.mul(inverse).neg()))
	a, b := *w.value(f), *w.value(g)
	if a.signs() != 0 {
		a, b = a.neg(), b.neg()
	}
	normal, first, second := w.normal(dst), w.normal(f), w.normal(g)
	for j := range normal {
		high, low := minor256(a, second[j], b, first[j])
		normal[j] = shiftRight(high, low, shift).mul(inverse)
	}
}

func (w *doubleWords) rotateTied(dst, f, g int32) { w.detour.rotateTied(w, w.rank, dst, f, g) }

// An int128 is a two's complement integer. Its operations wrap.
type int128 struct{ high, low uint64 }

// signs returns all ones if x is negative, and otherwise 0.
func (x int128) signs() uint64 { return uint64(int64(x.high) >> 63) }

func (x int128) add(y int128) int128 {
	low, carry := bits.Add64(x.low, y.low, 0)
	return int128{x.high + y.high + carry, low}
}

func (x int128) neg() int128 {
	low, borrow := bits.Sub64(0, x.low, 0)
	return int128{-x.high - borrow, low}
}

func (x int128) mul(y int128) int128 {
	high, low := bits.Mul64(x.low, y.low)
	return int128{high + x.high*y.low + x.low*y.high, low}
}

// product256 returns all of x·y.
func product256(x, y int128) (high, low int128) {
	low.high, low.low = bits.Mul64(x.low, y.low)
	high.high, high.low = bits.Mul64(x.high, y.high)
	leftHigh, leftLow := bits.Mul64(x.high, y.low)
	rightHigh, rightLow := bits.Mul64(x.low, y.high)
	var carry uint64
	low.high, carry = bits.Add64(low.high, leftLow, 0)
	high.low, carry = bits.Add64(high.low, leftHigh, carry)
	high.high += carry
	low.high, carry = bits.Add64(low.high, rightLow, 0)
	high.low, carry = bits.Add64(high.low, rightHigh, carry)
	high.high += carry
	// Read as unsigned, a negative factor is 2¹²⁸ too large, which adds the other factor to the high half.
	excess := int128{y.high & x.signs(), y.low & x.signs()}.add(int128{x.high & y.signs(), x.low & y.signs()})
	return high.add(excess.neg()), low
}

// minor256 returns all of a·b − c·d.
func minor256(a, b, c, d int128) (high, low int128) {
	high, low = product256(a, b)
	rightHigh, rightLow := product256(c, d)
	var borrow uint64
	low.low, borrow = bits.Sub64(low.low, rightLow.low, 0)
	low.high, borrow = bits.Sub64(low.high, rightLow.high, borrow)
	high.low, borrow = bits.Sub64(high.low, rightHigh.low, borrow)
	high.high -= rightHigh.high + borrow
	return high, low
}

// shiftRight returns the low half of a 256-bit number after a shift below 128.
func shiftRight(high, low int128, shift uint) int128 {
	if shift >= 64 {
		high.low, low = high.high, int128{high.low, low.high}
	}
	shift &= 63
	return int128{low.high>>shift | high.low<<1<<(63-shift), low.low>>shift | low.high<<1<<(63-shift)}
}
