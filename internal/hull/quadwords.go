package hull

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/tropic/tropic/rat"
)

// quadWords is [words] for minors that fit 256 bits.
type quadWords struct {
	vectors[int256]
	lifted bool
	spare  uint // bits that no minor needs
	detour detour
}

func (w *quadWords) set(dst []int256, v []rat.Rat) {
	for j, x := range v {
		dst[j] = w.detour.fromRat(x)
	}
}

func (w *quadWords) setPoint(p int32, v []rat.Rat)  { w.set(w.point(p), v) }
func (w *quadWords) setNormal(f int32, v []rat.Rat) { w.set(w.normal(f), v) }

func (w *quadWords) entry(f int32, j int) rat.Rat {
	return rat.FromBigInt(w.load(new(big.Int), f, j))
}

func (w *quadWords) load(z *big.Int, f int32, j int) *big.Int { return w.at(f, j).big(z) }
func (w *quadWords) store(f int32, j int, x *big.Int)         { *w.at(f, j) = fromBig(x) }

func (w *quadWords) dot(f, p int32) (sum int256) {
	point, normal := w.point(p), w.normal(f)
	for j := range normal {
		sum.addProduct(&normal[j], &point[j])
	}
	return sum
}

func (w *quadWords) side(f, p int32) int8 {
	value := w.dot(f, p)
	if *w.value(f) = value; value == (int256{}) {
		return 0
	}
	return int8(value.signs()) | 1
}

func (w *quadWords) depth(f int32) int256 {
	if w.lifted {
		return w.normal(f)[w.rank-1]
	}
	return w.dot(f, 0).neg()
}

func (w *quadWords) nearer(f, g int32) bool {
	// A product meets 15 roundings of relative size 2⁻⁵³, and is far from overflow.
	depthF, depthG := w.depth(f), w.depth(g)
	left, right := w.value(g).float()*depthF.float(), w.value(f).float()*depthG.float()
	if math.Abs(left-right) > 0x1p-47*(math.Abs(left)+math.Abs(right)) {
		return left < right
	}
	d := &w.detour
	d.left.Mul(w.value(g).big(&d.a), depthF.big(&d.b))
	return d.left.Cmp(d.right.Mul(w.value(f).big(&d.a), depthG.big(&d.b))) < 0
}

func (w *quadWords) rotate(dst, f, g, apex int32) {
	// Dividing by the odd part is a product modulo 2²⁵⁶. The power of two must fit in the spare bits.
	divisor := w.dot(g, apex).neg()
	shift := uint(bits.TrailingZeros64(divisor.w0))
	if shift > min(w.spare, 63) {
		w.detour.combine(w, w.rank, f, g)
		divisor.big(&w.detour.divisor)
		w.detour.divide(w, dst)
		return
	}
	inverse := divisor.shiftRight(shift).inverse()
	a, b := w.value(f).abs().mul(inverse), w.value(g).abs().mul(inverse)
	normal, first, second := w.normal(dst), w.normal(f), w.normal(g)
	for j := range normal {
		var sum int256
		sum.addProduct(&a, &second[j])
		sum.addProduct(&b, &first[j])
		normal[j] = sum.shiftRight(shift)
	}
}

func (w *quadWords) rotateTied(dst, f, g int32) { w.detour.rotateTied(w, w.rank, dst, f, g) }

// An int256 is a two's complement integer, whose least significant word is w0. Its operations wrap.
type int256 struct{ w0, w1, w2, w3 uint64 }

func (x int256) big(z *big.Int) *big.Int { return toBig(z, x.w0, x.w1, x.w2, x.w3) }

// signs returns all ones if x is negative, and otherwise 0.
func (x int256) signs() uint64 { return uint64(int64(x.w3) >> 63) }

func (x int256) neg() (z int256) {
	var borrow uint64
	z.w0, borrow = bits.Sub64(0, x.w0, 0)
	z.w1, borrow = bits.Sub64(0, x.w1, borrow)
	z.w2, borrow = bits.Sub64(0, x.w2, borrow)
	z.w3 = -x.w3 - borrow
	return z
}

func (x int256) abs() int256 {
	if x.signs() != 0 {
		return x.neg()
	}
	return x
}

// float rounds seven times at most.
func (x int256) float() float64 {
	size := x.abs()
	return math.Copysign(float64(size.w3)*0x1p192+float64(size.w2)*0x1p128+float64(size.w1)*0x1p64+float64(size.w0), float64(int64(x.w3)))
}

// shiftRight keeps the sign, for a shift below 64.
func (x int256) shiftRight(shift uint) int256 {
	shift &= 63
	rest := 63 - shift
	return int256{x.w0>>shift | x.w1<<1<<rest, x.w1>>shift | x.w2<<1<<rest, x.w2>>shift | x.w3<<1<<rest, uint64(int64(x.w3) >> shift)}
}

func (x int256) mul(y int256) (z int256) {
	z.addProduct(&x, &y)
	return z
}

// inverse inverts an odd number. Each step, y·(2 − x·y), doubles the number of right bits.
func (x int256) inverse() int256 {
	y := int256{w0: inverse64(x.w0)}
	for range 2 {
		factor, minus := int256{w0: 2}, y.neg()
		factor.addProduct(&x, &minus)
		y = y.mul(factor)
	}
	return y
}

// addProduct adds a·b to x, one diagonal of partial products at a time.
func (x *int256) addProduct(a, b *int256) {
	var carry uint64
	high, low := bits.Mul64(a.w0, b.w0)
	top, middle := bits.Mul64(a.w1, b.w1)
	x.w0, carry = bits.Add64(x.w0, low, 0)
	w1, carry := bits.Add64(x.w1, high, carry)
	w2, carry := bits.Add64(x.w2, middle, carry)
	w3 := x.w3 + top + carry + a.w0*b.w3 + a.w1*b.w2 + a.w2*b.w1 + a.w3*b.w0

	high, low = bits.Mul64(a.w0, b.w1)
	w1, carry = bits.Add64(w1, low, 0)
	w2, carry = bits.Add64(w2, high, carry)
	w3 += carry
	high, low = bits.Mul64(a.w1, b.w0)
	w1, carry = bits.Add64(w1, low, 0)
	w2, carry = bits.Add64(w2, high, carry)
	w3 += carry

	high, low = bits.Mul64(a.w0, b.w2)
	w2, carry = bits.Add64(w2, low, 0)
	w3 += high + carry
	high, low = bits.Mul64(a.w2, b.w0)
	w2, carry = bits.Add64(w2, low, 0)
	x.w1, x.w2, x.w3 = w1, w2, w3+high+carry
}
