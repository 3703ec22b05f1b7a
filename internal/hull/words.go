package hull

import (
	"math/big"
	"math/bits"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// words is the arithmetic for minors that fit an int64. Sums may wrap on the way to a result that fits.
type words struct {
	vectors[int64]
	lifted bool
	spare  uint // bits that no minor needs
	detour detour
}

func setWords(dst []int64, v []rat.Rat) {
	for j, x := range v {
		dst[j], _ = x.Int64()
	}
}

func (w *words) setPoint(p int32, v []rat.Rat)  { setWords(w.point(p), v) }
func (w *words) setNormal(f int32, v []rat.Rat) { setWords(w.normal(f), v) }
func (w *words) entry(f int32, j int) rat.Rat   { return rat.Int(w.normal(f)[j]) }

func (w *words) load(z *big.Int, f int32, j int) *big.Int { return z.SetInt64(*w.at(f, j)) }
func (w *words) store(f int32, j int, x *big.Int)         { *w.at(f, j) = x.Int64() }

func (w *words) dot(f, p int32) (sum int64) {
	point := w.point(p)
	for j, x := range w.normal(f) {
		sum += x * point[j]
	}
	return sum
}

func (w *words) side(f, p int32) int8 {
	value := w.dot(f, p)
	*w.value(f) = value
	return int8(value>>63) | int8(uint64(-value)>>63)
}

// depth is how far the centre lies beneath f.
func (w *words) depth(f int32) int64 {
	if w.lifted {
		return w.normal(f)[w.rank-1]
	}
	return -w.dot(f, 0)
}

func (w *words) nearer(f, g int32) bool {
	high, _ := linalg.Minor128(*w.value(g), w.depth(f), *w.value(f), w.depth(g))
	return high < 0
}

func (w *words) rotate(dst, f, g, apex int32) {
	// An exact quotient that fits a word is a shift, and a product with an inverse modulo 2⁶⁴.
	divisor := uint64(-w.dot(g, apex))
	shift := uint(bits.TrailingZeros64(divisor)) & 63
	inverse := inverse64(divisor >> shift)
	a, b := *w.value(f), *w.value(g)
	if a < 0 {
		a, b = -a, -b
	}
	normal, first, second := w.normal(dst), w.normal(f), w.normal(g)
	if shift <= w.spare { // then the low word is enough
		a, b = a*int64(inverse), b*int64(inverse)
		for j := range normal {
			normal[j] = (a*second[j] - b*first[j]) >> shift
		}
		return
	}
	for j := range normal {
		high, low := linalg.Minor128(a, second[j], b, first[j])
		normal[j] = int64((low>>shift | uint64(high)<<1<<(63-shift)) * inverse)
	}
}

// inverse64 inverts an odd number modulo 2⁶⁴. The first guess has five right bits, and each step doubles them.
func inverse64(odd uint64) uint64 {
	x := 3*odd ^ 2
	y := 1 - odd*x
	x, y = x*(1+y), y*y
	x, y = x*(1+y), y*y
	x, y = x*(1+y), y*y
	return x * (1 + y)
}

func (w *words) rotateTied(dst, f, g int32) {
	a, b := *w.value(f), *w.value(g)
	common := gcd(a, b)
	a, b, common = a/common, b/common, 0
	normal, first, second := w.normal(dst), w.normal(f), w.normal(g)
	for j := range normal {
		high, low := linalg.Minor128(a, second[j], b, first[j])
		if normal[j] = int64(low); high != normal[j]>>63 || low == 1<<63 {
			w.detour.rotateTied(w, w.rank, dst, f, g)
			return
		}
		if common != 1 {
			common = gcd(normal[j], common)
		}
	}
	if common != 1 {
		for j := range normal {
			normal[j] /= common
		}
	}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}
