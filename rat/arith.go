package rat

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// Add returns x + y.
func (x Rat) Add(y Rat) Rat {
	if x.wide == nil && y.wide == nil && x.denLess1|y.denLess1 == 0 {
		if sum, ok := add64(x.num, y.num); ok {
			return Rat{num: sum}
		}
	}
	return x.addFractions(y)
}

func (x Rat) addFractions(y Rat) Rat {
	switch {
	case x.IsInf() && y.IsInf() && x.num != y.num:
		panic("rat: ∞ − ∞")
	case x.IsInf() || y.IsZero():
		return x
	case y.IsInf() || x.IsZero():
		return y
	case x.wide == nil && y.wide == nil:
		xDen, yDen := x.denLess1+1, y.denLess1+1
		g := gcd64(xDen, yDen)
		left, ok1 := mul64(x.num, yDen/g)
		right, ok2 := mul64(y.num, xDen/g)
		num, ok3 := add64(left, right)
		den, ok4 := mul64(xDen, yDen/g)
		if ok1 && ok2 && ok3 && ok4 {
			return New(num, den)
		}
	}
	a, b, z := x.toWide(), y.toWide(), new(wide)
	aTwos, aDyadic := a.twos()
	bTwos, bDyadic := b.twos()
	if aDyadic && bDyadic {
		if aTwos < bTwos {
			a, b, aTwos, bTwos = b, a, bTwos, aTwos
		}
		z.num.Add(&a.num, z.num.Lsh(&b.num, aTwos-bTwos))
		z.den.Set(&a.den)
	} else {
		z.num.Add(z.num.Mul(&a.num, &b.den), z.den.Mul(&b.num, &a.den))
		z.den.Mul(&a.den, &b.den)
	}
	return z.reduce()
}

// Sub returns x − y.
func (x Rat) Sub(y Rat) Rat { return x.Add(y.Neg()) }

// Mul returns x · y.
func (x Rat) Mul(y Rat) Rat {
	if x.IsInf() || y.IsInf() {
		if x.IsZero() || y.IsZero() {
			panic("rat: 0 · ∞")
		}
		return Inf(x.Sign() * y.Sign())
	}
	if x.wide == nil && y.wide == nil {
		xNum, xDen, yNum, yDen := x.num, x.denLess1+1, y.num, y.denLess1+1
		if x.denLess1|y.denLess1 != 0 {
			g, h := gcd64(xNum, yDen), gcd64(yNum, xDen)
			xNum, yDen, yNum, xDen = xNum/g, yDen/g, yNum/h, xDen/h
		}
		num, ok1 := mul64(xNum, yNum)
		den, ok2 := mul64(xDen, yDen)
		if ok1 && ok2 {
			return Rat{num: num, denLess1: den - 1}
		}
	}
	a, b, z := x.toWide(), y.toWide(), new(wide)
	z.num.Mul(&a.num, &b.num)
	z.den.Mul(&a.den, &b.den)
	return z.reduce()
}

// Quo returns x / y.
func (x Rat) Quo(y Rat) Rat {
	if x.wide == nil && y.wide == nil && x.denLess1|y.denLess1 == 0 {
		return New(x.num, y.num)
	}
	return x.Mul(y.Inv())
}

// Inv returns 1 / x.
func (x Rat) Inv() Rat {
	switch {
	case x.IsZero():
		panic("rat: division by zero")
	case x.wide != nil:
		return FromFrac(&x.wide.den, &x.wide.num)
	}
	return Rat{num: int64(x.Sign()) * (x.denLess1 + 1), denLess1: abs64(x.num) - 1}
}

// Neg returns −x.
func (x Rat) Neg() Rat {
	if x.wide == nil {
		return Rat{num: -x.num, denLess1: x.denLess1}
	}
	z := new(wide)
	z.num.Neg(&x.wide.num)
	z.den.Set(&x.wide.den)
	return Rat{wide: z}
}

// Abs returns |x|.
func (x Rat) Abs() Rat {
	if x.Sign() < 0 {
		return x.Neg()
	}
	return x
}

// Floor returns the largest integer that is at most x. An infinity is returned unchanged.
func (x Rat) Floor() Rat {
	switch {
	case x.IsInf() || x.IsInt():
		return x
	case x.wide != nil:
		return FromBigInt(new(big.Int).Div(&x.wide.num, &x.wide.den))
	}
	return Rat{num: x.num/(x.denLess1+1) + x.num>>63}
}

// Ceil returns the smallest integer that is at least x. An infinity is returned unchanged.
func (x Rat) Ceil() Rat { return x.Neg().Floor().Neg() }

// Cmp returns −1, 0 or +1 as x is less than, equal to or greater than y.
func (x Rat) Cmp(y Rat) int {
	small := x.wide == nil && y.wide == nil
	if small && x.denLess1 == y.denLess1 {
		return cmp.Compare(x.num, y.num)
	}
	sign := x.Sign()
	switch {
	case sign != y.Sign():
		return cmp.Compare(sign, y.Sign())
	case x.IsInf():
		return sign
	case y.IsInf():
		return -sign
	case small:
		xHigh, xLow := bits.Mul64(uint64(abs64(x.num)), uint64(y.denLess1+1))
		yHigh, yLow := bits.Mul64(uint64(abs64(y.num)), uint64(x.denLess1+1))
		return sign * cmp.Or(cmp.Compare(xHigh, yHigh), cmp.Compare(xLow, yLow))
	}
	a, b := x.toWide(), y.toWide()
	if a.den.Cmp(&b.den) == 0 {
		return a.num.Cmp(&b.num)
	}
	return new(big.Int).Mul(&a.num, &b.den).Cmp(new(big.Int).Mul(&b.num, &a.den))
}

// Equal reports whether x and y are the same number.
func (x Rat) Equal(y Rat) bool {
	if x.wide == nil || y.wide == nil {
		return x.wide == y.wide && x.num == y.num && x.denLess1 == y.denLess1
	}
	return x.wide.num.Cmp(&y.wide.num) == 0 && x.wide.den.Cmp(&y.wide.den) == 0
}

// Max returns the greater of x and y.
func Max(x, y Rat) Rat {
	if x.Cmp(y) < 0 {
		return y
	}
	return x
}

// Min returns the lesser of x and y.
func Min(x, y Rat) Rat {
	if x.Cmp(y) > 0 {
		return y
	}
	return x
}

// GCD returns the largest rational of which every one of the finite xs is an integer multiple, or 0 if all are 0.
// Dividing a vector by its GCD gives the primitive integer vector in the same direction.
func GCD(xs ...Rat) Rat {
	var g Rat
	for _, x := range xs {
		switch {
		case x.IsZero():
		case g.IsZero():
			g = x.Abs()
		case x.wide == nil && g.wide == nil && x.denLess1|g.denLess1 == 0:
			g.num = gcd64(x.num, g.num)
		default:
			g = g.Quo(x.Quo(g).Denom())
		}
	}
	return g
}

// Dot returns Σ xs[i]·ys[i] for finite vectors of one length.
func Dot(xs, ys []Rat) Rat {
	var sum Rat
	for i, x := range xs {
		if !x.IsZero() && !ys[i].IsZero() {
			sum = sum.Add(x.Mul(ys[i]))
		}
	}
	return sum
}

// Ints returns a vector of integers.
func Ints(ns ...int64) []Rat {
	xs := make([]Rat, len(ns))
	for i, n := range ns {
		xs[i] = Int(n)
	}
	return xs
}

func add64(a, b int64) (sum int64, ok bool) {
	sum = a + b
	return sum, (sum^a)&(sum^b) >= 0 && sum != math.MinInt64
}

func mul64(a, b int64) (product int64, ok bool) {
	high, low := bits.Mul64(uint64(abs64(a)), uint64(abs64(b)))
	return a * b, high == 0 && low <= math.MaxInt64
}

func abs64(a int64) int64 { return max(a, -a) }

// gcd64 is the binary algorithm, for b > 0.
func gcd64(a, b int64) int64 {
	if a == 0 || b == 1 {
		return b
	}
	u, v := uint64(abs64(a)), uint64(b)
	twos := bits.TrailingZeros64(u | v)
	v >>= bits.TrailingZeros64(v)
	for u != 0 && v != 1 {
		u >>= bits.TrailingZeros64(u)
		u, v = max(u, v)-min(u, v), min(u, v)
	}
	return int64(v << twos)
}
