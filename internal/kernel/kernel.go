// Package kernel holds the vector routines of package maxplus, and the one loop that blocks matrix products for them.
//
// Each routine is a method of [Set] that checks its bounds, then runs either assembly or the plain Go loop that
// defines it. The assembly is written by the program in gen. Data is laid out alike at every vector level.
//
// Nothing here looks after overflow or NaN: integers wrap round, and callers must see to it that they do not.
package kernel

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg kernel

import (
	"math"
	"sync"
	"unsafe"

	"github.com/tropic/tropic/internal/simd"
)

// An Element is a type of number that the routines work on.
type Element interface {
	float32 | float64 | int32 | int16
}

// An Op is the addition of a semiring.
type Op uint8

// The semirings. Sum is for floats only.
const (
	Max Op = iota // (max, +)
	Min           // (min, +)
	Sum           // (+, ×)
)

const (
	kindFloat32 = iota
	kindFloat64
	kindInt32
	kindInt16
)

// routines is the assembly for one level, type and semiring. A nil routine falls to its portable twin.
// Strides are in bytes.
type routines struct {
	tile, fusedTile func(panels, k, lda, ldsource, ldfrom, ldc int, a, source, b, from, c, zero *byte)
	argTile         func(k, lda, ldc int, a, b, c, steps, counting *byte)
	gather          func(n int, index, a, b, c, zero *byte)
	peak, fusedPeak func(n int, x *byte)

	dot                        func(steps int, a, b, acc *byte)
	extent                     func(steps int, x, acc *byte)
	beats                      func(steps, ystep int, x, y, offset, bits *byte)
	shift                      func(steps int, dst, src, limitOffsetFill *byte)
	double                     func(steps int, dst, src *byte)
	transpose, transposeNarrow func(steps, lddst, ldsrc int, dst, src *byte)

	screen                func(groups, blocks, d int, terms, panel, state *byte)
	weigh                 func(n int, weights, panel, sums, minusZero *byte)
	values                func(blocks, d int, terms, x, out *byte)
	finish                func(n, blocks, d, ldx, groupBytes int, terms, x, groups, out, lowest *byte)
	block, single, maxima func(n int, weights, links, slots *byte)
}

type table = [simd.AVX512 + 1][kindInt16 + 1][Sum + 1]routines

// A Set is the routines for one element type, vector level and semiring.
type Set[T Element] struct {
	asm   *routines
	level simd.Level
	op    Op
	zero  T
	fused bool // products add by fused multiply-adds, with the same results
}

// For returns the routines at a level, which must be supported.
func For[T Element](level simd.Level, op Op) Set[T] {
	asm := &assembly[level][kind[T]()][op]
	return Set[T]{asm, level, op, Zero[T](op), asm.fusedTile != nil && addersTakeMaxima()}
}

// addersTakeMaxima reports whether the CPU runs maxima on its floating-point adders, and so leaves its multipliers
// idle in a product. AMD's do from Zen 5 on, which is family 0x1a. No other maker's families go that high.
var addersTakeMaxima = sync.OnceValue(func() bool {
	id := signature()
	return id>>8&0xf+id>>20&0xff >= 0x1a
})

func kind[T Element]() int {
	switch any(T(0)).(type) {
	case float32:
		return kindFloat32
	case float64:
		return kindFloat64
	case int32:
		return kindInt32
	default:
		return kindInt16
	}
}

// IsFloat reports whether T is a floating-point type.
func IsFloat[T Element]() bool { return T(1)/2 != 0 }

// Zero returns the identity of op: under Max, −∞ or the least integer.
func Zero[T Element](op Op) T {
	if op == Sum {
		return 0
	}
	ends := [...][2]float64{
		kindFloat32: {math.Inf(-1), math.Inf(1)},
		kindFloat64: {math.Inf(-1), math.Inf(1)},
		kindInt32:   {math.MinInt32, math.MaxInt32},
		kindInt16:   {math.MinInt16, math.MaxInt16},
	}
	return T(ends[kind[T]()][op])
}

// Zero returns the identity of the semiring's addition.
func (s Set[T]) Zero() T { return s.zero }

// Better reports whether x strictly beats y.
func (s Set[T]) Better(x, y T) bool {
	if s.op == Min {
		return x < y
	}
	return x > y
}

// Best returns x ⊕ y.
func (s Set[T]) Best(x, y T) T {
	if s.op == Min {
		return min(x, y)
	}
	return max(x, y)
}

// Worst returns whichever of x and y is not their tropical sum.
func (s Set[T]) Worst(x, y T) T {
	if s.op == Min {
		return max(x, y)
	}
	return min(x, y)
}

// SizeOf returns the number of bytes in a T.
func SizeOf[T any]() int {
	var x T
	return int(unsafe.Sizeof(x))
}

// raw returns the address of x, having checked that n elements lie there.
func raw[T any](x []T, n int) *byte {
	return (*byte)(unsafe.Pointer(unsafe.SliceData(x[:n:len(x)])))
}
