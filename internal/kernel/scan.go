package kernel

import (
	"math/bits"
	"slices"
)

// The assembly for scans takes whole steps of 128 bytes. The portable loop that follows does the rest, or all.
const stepBytes = 128

// steps returns the whole steps in x, and the number of elements in them.
func steps[T Element](x []T, available bool) (n, done int) {
	if !available {
		return 0, 0
	}
	n = len(x) * SizeOf[T]() / stepBytes
	return n, n * stepBytes / SizeOf[T]()
}

// A Scanner runs scans for one thread. It holds the few numbers that they pass to the assembly,
// which would otherwise be allocated for each call.
type Scanner[T Element] struct {
	Set[T]
	slots  [stepBytes / 2]T
	offset [1]T
	bits   []uint64
}

// Scanner returns a new scanner.
func (s Set[T]) Scanner() *Scanner[T] { return &Scanner[T]{Set: s} }

// Dot returns the tropical sum of the a[i] + b[i].
func (s *Scanner[T]) Dot(a, b []T) T {
	best := s.zero
	n, done := steps(a, s.asm.dot != nil)
	if n > 0 {
		s.slots[0] = best
		s.asm.dot(n, raw(a, done), raw(b, done), raw(s.slots[:], 1))
		best = s.slots[0]
	}
	for i := done; i < len(a); i++ {
		best = s.Best(best, a[i]+b[i])
	}
	return unsignedZero(best)
}

// An Extent describes the range of some numbers.
type Extent[T Element] struct {
	Best    T    // the tropical zero if there is nothing else
	Worst   T    // apart from the tropical zero; the other end of the type if there is nothing else
	HasZero bool // the tropical zero, that is
	HasNaN  bool // in which case the rest means nothing
}

// Extent returns the extent of x.
func (s *Scanner[T]) Extent(x []T) Extent[T] {
	top := Zero[T](Max + Min - s.op)
	e := Extent[T]{Best: s.zero, Worst: top}
	n, done := steps(x, s.asm.extent != nil)
	if n > 0 {
		copy(s.slots[:], []T{s.zero, top, top, 0})
		s.asm.extent(n, raw(x, done), raw(s.slots[:], 4))
		if isNaN(s.slots[3]) {
			done = 0 // the sum of the entries is also NaN after overflowing both ways, so look at each
		} else {
			e = Extent[T]{Best: s.slots[0], Worst: s.slots[2], HasZero: s.slots[1] == s.zero}
		}
	}
	for _, value := range x[done:] {
		switch {
		case isNaN(value):
			e.HasNaN = true
		case value == s.zero:
			e.HasZero = true
		default:
			e.Best, e.Worst = s.Best(e.Best, value), s.Worst(e.Worst, value)
		}
	}
	return e
}

func isNaN[T Element](x T) bool { return x != x } //nolint:gocritic // math.IsNaN is not generic

// Union returns the extent of two sets of numbers together.
func (s Set[T]) Union(e, f Extent[T]) Extent[T] {
	return Extent[T]{s.Best(e.Best, f.Best), s.Worst(e.Worst, f.Worst), e.HasZero || f.HasZero, e.HasNaN || f.HasNaN}
}

// Beating appends to found each i for which x[i] + offset beats y[i].
func (s *Scanner[T]) Beating(found []int32, x []T, offset T, y []T) []int32 {
	done := s.compare(x, offset, y, stepBytes)
	found = s.appendMarked(found)
	for i := done; i < len(x); i++ {
		if s.Better(x[i]+offset, y[i]) {
			found = append(found, int32(i))
		}
	}
	return found
}

// Above counts the x[i] that beat limit. If there are at most room, it also appends their indices to found.
func (s *Scanner[T]) Above(found []int32, x []T, limit T, room int) (count int, _ []int32) {
	limits := s.slots[:stepBytes/SizeOf[T]()]
	Fill(limits, limit)
	done := s.compare(x, 0, limits, 0)
	for _, word := range s.bits {
		count += bits.OnesCount64(word)
	}
	count /= SizeOf[T]()
	for _, value := range x[done:] {
		if s.Better(value, limit) {
			count++
		}
	}
	if count > room {
		return count, found
	}
	found = s.appendMarked(found)
	for i := done; i < len(x); i++ {
		if s.Better(x[i], limit) {
			found = append(found, int32(i))
		}
	}
	return count, found
}

// compare sets a bit for each byte of each x[i] that beats y[i] when offset, in the whole steps of x.
// With ystep zero, the first step of y serves for all.
func (s *Scanner[T]) compare(x []T, offset T, y []T, ystep int) (done int) {
	n, done := steps(x, s.asm.beats != nil)
	words := n * stepBytes / 64
	s.bits = slices.Grow(s.bits[:0], words)[:words]
	if n > 0 {
		s.offset[0] = offset
		ylen := ((n-1)*ystep + stepBytes) / SizeOf[T]()
		s.asm.beats(n, ystep, raw(x, done), raw(y, ylen), raw(s.offset[:], 1), raw(s.bits, words))
	}
	return done
}

func (s *Scanner[T]) appendMarked(found []int32) []int32 {
	size := uint(SizeOf[T]())
	firstBytes := ^uint64(0) / (1<<size - 1)
	for i, word := range s.bits {
		for word &= firstBytes; word != 0; word &= word - 1 {
			found = append(found, int32(uint(64*i+bits.TrailingZeros64(word))/size))
		}
	}
	return found
}

// Shift sets dst[i] to src[i] + offset where src[i] beats limit, and to fill elsewhere.
func (s *Scanner[T]) Shift(dst, src []T, limit, offset, fill T) {
	n, done := steps(src, s.asm.shift != nil)
	if n > 0 {
		copy(s.slots[:], []T{limit, offset, fill})
		s.asm.shift(n, raw(dst, done), raw(src, done), raw(s.slots[:], 3))
	}
	for i := done; i < len(src); i++ {
		if s.Better(src[i], limit) {
			dst[i] = src[i] + offset
		} else {
			dst[i] = fill
		}
	}
}

// double copies src to dst with each element twice, as the 16-bit tiles want their left operand.
func (s Set[T]) double(dst, src []T) {
	n, done := steps(src, true)
	s.asm.double(n, raw(dst, 2*done), raw(src, done))
	for i := done; i < len(src); i++ {
		dst[2*i], dst[2*i+1] = src[i], src[i]
	}
}

// Transpose sets dst to the transpose of src.
func (s Set[T]) Transpose(dst, src View[T]) { transpose(dst, src, s.asm.transpose) }

// transpose copies in strips of as many rows as fill a cache line of dst. The last strip, and the last
// step of each, overlap those before them.
func transpose[To, From Element](dst View[To], src View[From], asm func(steps, lddst, ldsrc int, dst, src *byte)) {
	strip, step := lineBytes/SizeOf[To](), 16/SizeOf[From]()
	if asm == nil || src.Rows < strip || src.Cols < step {
		for top := 0; top < src.Rows; top += strip {
			for j := range src.Cols {
				column := dst.Data[j*dst.Stride+top:][:min(strip, src.Rows-top)]
				for i := range column {
					column[i] = To(src.Data[(top+i)*src.Stride+j])
				}
			}
		}
		return
	}
	run := func(i, j, cols int) {
		to, lddst := dst.Sub(j, i, cols, strip).raw()
		from, ldsrc := src.Sub(i, j, strip, cols).raw()
		asm(cols/step, lddst, ldsrc, to, from)
	}
	for i := 0; i < src.Rows; i += strip {
		top := min(i, src.Rows-strip)
		run(top, 0, src.Cols/step*step)
		if src.Cols%step != 0 {
			run(top, src.Cols-step, step)
		}
	}
}
