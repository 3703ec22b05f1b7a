package kernel

import (
	"iter"
	"math/bits"
	"sync"
	"unsafe"
)

// A View is a row-major matrix in someone else's memory.
type View[T Element] struct {
	Data               []T
	Rows, Cols, Stride int
}

// Dense returns the view of rows that follow one another without gaps.
func Dense[T Element](data []T, rows, cols int) View[T] { return View[T]{data, rows, cols, cols} }

// Row returns row i.
func (v View[T]) Row(i int) []T { return v.Data[i*v.Stride:][:v.Cols] }

// Sub returns the part of v with the given corner and size.
func (v View[T]) Sub(i, j, rows, cols int) View[T] {
	return View[T]{v.Data[i*v.Stride+j:], rows, cols, v.Stride}
}

// Runs yields the entries of v in as few slices as possible, each with the number of entries before it.
func (v View[T]) Runs() iter.Seq2[int, []T] {
	if v.Stride == v.Cols {
		v = Dense(v.Data, 1, v.Rows*v.Cols)
	}
	return func(yield func(int, []T) bool) {
		for i := range v.Rows {
			if !yield(i*v.Cols, v.Row(i)) {
				return
			}
		}
	}
}

// Overlaps reports whether x and y, which are not empty, share memory.
func Overlaps[T any](x, y []T) bool {
	address := func(p *T) uintptr { return uintptr(unsafe.Pointer(p)) }
	return address(&x[0]) <= address(&y[len(y)-1]) && address(&y[0]) <= address(&x[len(x)-1])
}

// CopyFrom copies src into the top left of v.
func (v View[T]) CopyFrom(src View[T]) {
	for i := range src.Rows {
		copy(v.Data[i*v.Stride:][:src.Cols], src.Row(i))
	}
}

// raw returns the address of v and its stride in bytes.
func (v View[T]) raw() (first *byte, stride int) {
	return raw(v.Data, (v.Rows-1)*v.Stride+v.Cols), v.Stride * SizeOf[T]()
}

// Fill sets every element of x to value.
func Fill[T any](x []T, value T) {
	const cached = 4096
	if len(x) == 0 {
		return
	}
	x[0] = value
	for done := 1; done < len(x); {
		done += copy(x[done:], x[:min(done, cached)])
	}
}

const lineBytes, hugePageBytes = 64, 2 << 20

// Aligned returns n zeros that start at a cache line, so that no vector of them straddles two.
// Many go in huge pages, where a walk down a column misses the TLB far less.
func Aligned[T Element](n int) []T {
	size, boundary := SizeOf[T](), lineBytes
	if n*size >= hugePageBytes {
		boundary = hugePageBytes
	}
	x := make([]T, n+boundary/size)
	skip := int(-uintptr(unsafe.Pointer(&x[0]))%uintptr(boundary)) / size
	if x = x[skip : skip+n : skip+n]; boundary == hugePageBytes {
		preferHugePages(x)
	}
	return x
}

// pools holds spare memory: pools[i] has buffers of 2^i words.
var pools [bits.UintSize]sync.Pool

// A Scratch is borrowed, aligned memory with arbitrary contents.
type Scratch[T Element] struct {
	Data  []T
	words *[]float64
}

// Borrow returns room for n elements.
func Borrow[T Element](n int) Scratch[T] {
	class := bits.Len(uint(max(n*SizeOf[T]()-1, 0) / 8))
	words, ok := pools[class].Get().(*[]float64)
	if !ok {
		words = new(Aligned[float64](1 << class))
	}
	return Scratch[T]{unsafe.Slice((*T)(unsafe.Pointer(&(*words)[0])), n), words}
}

// Release gives the memory back.
func (s Scratch[T]) Release() { pools[bits.Len(uint(len(*s.words)-1))].Put(s.words) }
