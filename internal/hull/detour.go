package hull

import (
	"encoding/binary"
	"math/big"

	"github.com/tropic/tropic/rat"
)

// A detour takes the rare step that overflows a fixed width through big integers, whose storage it keeps.
type detour struct {
	normal                        []big.Int
	a, b, left, right, x, divisor big.Int
}

// A fixedWidth arithmetic lends its entries to a detour. Entry number rank of a facet is its value.
type fixedWidth interface {
	load(z *big.Int, f int32, j int) *big.Int
	store(f int32, j int, x *big.Int)
}

// combine sets d.normal to f's value times g's normal minus the reverse, with the sign that points outwards.
func (d *detour) combine(w fixedWidth, rank int, f, g int32) {
	if d.normal == nil {
		d.normal = make([]big.Int, rank)
	}
	w.load(&d.a, f, rank).Abs(&d.a)
	w.load(&d.b, g, rank).Abs(&d.b)
	for j := range d.normal {
		d.normal[j].Add(d.left.Mul(&d.a, w.load(&d.x, g, j)), d.right.Mul(&d.b, w.load(&d.x, f, j)))
	}
}

// divide gives dst the quotient of d.normal by d.divisor.
func (d *detour) divide(w fixedWidth, dst int32) {
	for j := range d.normal {
		d.x.QuoRem(&d.normal[j], &d.divisor, &d.right)
		w.store(dst, j, &d.x)
	}
}

// rotateTied is [arithmetic.rotateTied]. It starts from the height, which is usually the shortest entry.
func (d *detour) rotateTied(w fixedWidth, rank int, dst, f, g int32) {
	d.combine(w, rank, f, g)
	d.divisor.SetInt64(0)
	for j := rank - 1; j >= 0 && d.divisor.BitLen() != 1; j-- {
		if d.divisor.Sign() == 0 {
			d.divisor.Abs(&d.normal[j])
		} else if d.x.QuoRem(&d.normal[j], &d.divisor, &d.right); d.right.Sign() != 0 {
			d.divisor.GCD(nil, nil, &d.divisor, &d.right)
		}
	}
	d.divide(w, dst)
}

// fromRat returns an integer that fits 256 bits.
func (d *detour) fromRat(x rat.Rat) int256 {
	if n, ok := x.Int64(); ok {
		return int256{uint64(n), uint64(n >> 63), uint64(n >> 63), uint64(n >> 63)}
	}
	x.Frac(&d.x, &d.divisor)
	return fromBig(&d.x)
}

// toBig sets z to a two's complement number of up to four words, the least significant first.
func toBig(z *big.Int, words ...uint64) *big.Int {
	var bytes [32]byte
	signs := uint64(int64(words[len(words)-1]) >> 63)
	for i, word := range words {
		binary.BigEndian.PutUint64(bytes[24-8*i:], word^signs)
	}
	if z.SetBytes(bytes[32-8*len(words):]); signs != 0 {
		z.Not(z)
	}
	return z
}

// fromBig returns a number that fits 256 bits, in two's complement.
func fromBig(x *big.Int) int256 {
	var bytes [32]byte
	x.FillBytes(bytes[:])
	word := func(i int) uint64 { return binary.BigEndian.Uint64(bytes[24-8*i:]) }
	z := int256{word(0), word(1), word(2), word(3)}
	if x.Sign() < 0 {
		return z.neg()
	}
	return z
}
