package hull

import (
	"math/big"

	"github.com/tropic/tropic/rat"
)

// bigInts is the arithmetic for numbers of any size. A reused facet keeps its storage.
type bigInts struct {
	vectors[big.Int]
	lifted                        bool
	left, right, product, divisor big.Int // scratch
}

func (w *bigInts) set(dst []big.Int, v []rat.Rat) {
	for j, x := range v {
		x.Frac(&dst[j], &w.divisor)
	}
}

func (w *bigInts) setPoint(p int32, v []rat.Rat)  { w.set(w.point(p), v) }
func (w *bigInts) setNormal(f int32, v []rat.Rat) { w.set(w.normal(f), v) }
func (w *bigInts) entry(f int32, j int) rat.Rat   { return rat.FromBigInt(&w.normal(f)[j]) }

func (w *bigInts) dot(sum *big.Int, f, p int32) *big.Int {
	normal, point := w.normal(f), w.point(p)
	sum.SetInt64(0)
	for j := range normal {
		sum.Add(sum, w.product.Mul(&normal[j], &point[j]))
	}
	return sum
}

func (w *bigInts) side(f, p int32) int8 { return int8(w.dot(w.value(f), f, p).Sign()) }

// depth may use the divisor for its result.
func (w *bigInts) depth(f int32) *big.Int {
	if w.lifted {
		return &w.normal(f)[w.rank-1]
	}
	return w.divisor.Neg(w.dot(&w.divisor, f, 0))
}

func (w *bigInts) nearer(f, g int32) bool {
	return w.left.Mul(w.value(g), w.depth(f)).Cmp(w.right.Mul(w.value(f), w.depth(g))) < 0
}

// combination returns entry j of f's value times g's normal minus the reverse.
func (w *bigInts) combination(f, g int32, j int) *big.Int {
	return w.left.Sub(w.left.Mul(w.value(f), &w.normal(g)[j]), w.right.Mul(w.value(g), &w.normal(f)[j]))
}

func (w *bigInts) rotate(dst, f, g, apex int32) {
	if w.dot(&w.divisor, g, apex); w.value(f).Sign() > 0 {
		w.divisor.Neg(&w.divisor)
	}
	normal := w.normal(dst)
	for j := range normal {
		normal[j].QuoRem(w.combination(f, g, j), &w.divisor, &w.right)
	}
}

func (w *bigInts) rotateTied(dst, f, g int32) {
	normal := w.normal(dst)
	w.divisor.SetInt64(0)
	for j := range normal {
		if normal[j].Set(w.combination(f, g, j)); w.divisor.BitLen() != 1 {
			w.divisor.GCD(nil, nil, &w.divisor, &normal[j])
		}
	}
	for j := range normal {
		normal[j].QuoRem(w.left.Set(&normal[j]), &w.divisor, &w.right)
	}
}
