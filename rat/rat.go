// Package rat implements an immutable rational number, extended with ±∞ for the tropical zeros.
//
// A [Rat] is two machine words until it overflows, and is always in lowest terms. Its zero value is 0.
// Like integer division by zero, an undefined operation (∞ − ∞, 0 · ∞, x / 0) panics; the other packages
// of this module check their input first and return errors.
package rat

import (
	"math"
	"math/big"
	"math/bits"
)

// A Rat is an exact rational number, +∞ or −∞. Compare with [Rat.Equal] or [Rat.Cmp].
type Rat struct {
	_        [0]func() // == would compare pointers
	num      int64     // never math.MinInt64, so that negation is safe
	denLess1 int64     // the zero value is 0/1; −1 marks ±1/0, an infinity
	wide     *wide     // set only when the number does not fit the fields above
}

// wide is a fraction in lowest terms with den > 0. It is never changed once stored in a Rat.
type wide struct{ num, den big.Int }

// Int returns the integer n.
func Int(n int64) Rat {
	if n == math.MinInt64 {
		return FromBigInt(big.NewInt(n))
	}
	return Rat{num: n}
}

// New returns num/den. It panics if den is 0.
func New(num, den int64) Rat {
	if den == 0 || num == math.MinInt64 || den == math.MinInt64 {
		return FromFrac(big.NewInt(num), big.NewInt(den))
	}
	if den < 0 {
		num, den = -num, -den
	}
	g := gcd64(num, den)
	return Rat{num: num / g, denLess1: den/g - 1}
}

// Inf returns +∞ if sign ≥ 0, and −∞ otherwise.
func Inf(sign int) Rat {
	if sign < 0 {
		return Rat{num: -1, denLess1: -1}
	}
	return Rat{num: 1, denLess1: -1}
}

// FromBigInt returns the integer n.
func FromBigInt(n *big.Int) Rat {
	if fits(n) {
		return Rat{num: n.Int64()}
	}
	return FromFrac(n, big.NewInt(1))
}

// FromBig returns the value of x.
func FromBig(x *big.Rat) Rat {
	w := new(wide)
	w.num.Set(x.Num())
	w.den.Set(x.Denom())
	return w.shrink()
}

// FromFrac returns num/den. It panics if den is 0.
func FromFrac(num, den *big.Int) Rat {
	w := new(wide)
	w.num.Set(num)
	w.den.Set(den)
	return w.reduce()
}

// FromFloat returns the exact binary value of f, which may be infinite. It reports false for NaN.
func FromFloat(f float64) (Rat, bool) {
	switch {
	case math.IsNaN(f):
		return Rat{}, false
	case math.IsInf(f, 0):
		return Inf(int(math.Copysign(1, f))), true
	case f == 0:
		return Rat{}, true
	}
	frac, exp := math.Frexp(f)
	mantissa := int64(frac * (1 << 53))
	zeros := bits.TrailingZeros64(uint64(mantissa))
	switch shift := exp - 53 + zeros; {
	case shift >= 0 && exp < 63:
		return Rat{num: int64(f)}, true
	case shift < 0 && shift > -63:
		return Rat{num: mantissa >> zeros, denLess1: 1<<-shift - 1}, true
	}
	return FromBig(new(big.Rat).SetFloat64(f)), true
}

// Sign returns −1, 0 or +1.
func (x Rat) Sign() int {
	if x.wide != nil {
		return x.wide.num.Sign()
	}
	return int(x.num>>63) | int(uint64(-x.num)>>63)
}

// IsZero reports whether x is the ordinary number 0.
func (x Rat) IsZero() bool { return x.num == 0 && x.wide == nil }

// IsInf reports whether x is +∞ or −∞.
func (x Rat) IsInf() bool { return x.denLess1 < 0 }

// IsInt reports whether x is an integer.
func (x Rat) IsInt() bool {
	if x.wide != nil {
		return x.wide.den.BitLen() == 1
	}
	return x.denLess1 == 0
}

// Int64 returns x if it is an integer of magnitude below 2⁶³.
func (x Rat) Int64() (n int64, ok bool) { return x.num, x.wide == nil && x.denLess1 == 0 }

// Frac64 returns x in lowest terms if it is finite and both parts are below 2⁶³ in magnitude.
func (x Rat) Frac64() (num, den int64, ok bool) {
	return x.num, x.denLess1 + 1, x.wide == nil && x.denLess1 >= 0
}

// Frac sets num and den to x in lowest terms, with den ≥ 0. An infinity is ±1/0.
func (x Rat) Frac(num, den *big.Int) {
	if x.wide != nil {
		num.Set(&x.wide.num)
		den.Set(&x.wide.den)
		return
	}
	num.SetInt64(x.num)
	den.SetInt64(x.denLess1 + 1)
}

// Num returns the numerator of x in lowest terms.
func (x Rat) Num() Rat {
	if x.wide != nil {
		return FromBigInt(&x.wide.num)
	}
	return Rat{num: x.num}
}

// Denom returns the denominator of x in lowest terms, which is positive if x is finite.
func (x Rat) Denom() Rat {
	if x.wide != nil {
		return FromBigInt(&x.wide.den)
	}
	return Rat{num: x.denLess1 + 1}
}

// Big returns x as a new [big.Rat], or nil if x is infinite.
func (x Rat) Big() *big.Rat {
	if x.IsInf() {
		return nil
	}
	z := new(big.Rat).SetInt64(1) // gives z a denominator of its own to write into
	x.Frac(z.Num(), z.Denom())
	return z
}

// Float64 returns the float64 nearest to x, and whether it equals x.
func (x Rat) Float64() (f float64, exact bool) {
	const mantissaLimit = 1 << 53
	if x.wide == nil && abs64(x.num) <= mantissaLimit {
		den := x.denLess1 + 1
		if dyadic := den&x.denLess1 == 0; dyadic || den <= mantissaLimit {
			return float64(x.num) / float64(den), dyadic
		}
	}
	return x.Big().Float64()
}

// toWide returns x as a big fraction that the caller must not change.
func (x Rat) toWide() *wide {
	if x.wide != nil {
		return x.wide
	}
	w := new(wide)
	x.Frac(&w.num, &w.den)
	return w
}

// reduce brings w to lowest terms and takes ownership of it.
func (w *wide) reduce() Rat {
	switch {
	case w.den.Sign() == 0:
		panic("rat: division by zero")
	case w.num.Sign() == 0:
		return Rat{}
	case w.den.IsUint64() && w.den.Uint64() == 1:
		return w.shrink()
	case w.den.Sign() < 0:
		w.num.Neg(&w.num)
		w.den.Neg(&w.den)
	}
	if twos, dyadic := w.twos(); dyadic { // sums of floats are dyadic, and shifts are far cheaper than a GCD
		shift := min(twos, w.num.TrailingZeroBits())
		w.num.Rsh(&w.num, shift)
		w.den.Rsh(&w.den, shift)
	} else if g := new(big.Int).GCD(nil, nil, &w.num, &w.den); g.BitLen() > 1 {
		w.num.Quo(&w.num, g)
		w.den.Quo(&w.den, g)
	}
	return w.shrink()
}

// twos returns the power of two in w's denominator, and whether that is all of it.
func (w *wide) twos() (count uint, dyadic bool) {
	count = w.den.TrailingZeroBits()
	return count, int(count)+1 == w.den.BitLen()
}

func (w *wide) shrink() Rat {
	if fits(&w.num) && fits(&w.den) {
		return Rat{num: w.num.Int64(), denLess1: w.den.Int64() - 1}
	}
	return Rat{wide: w}
}

func fits(n *big.Int) bool { return n.BitLen() < 64 }
