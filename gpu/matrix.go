package gpu

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
)

// An Element is a type of matrix entry.
type Element interface {
	float32 | float64 | int32 | int16
}

// The greatest magnitude of a finite integer entry in a factor of a product. The card's fused add-max
// wraps round, so the type's range has to hold the finite sums and, below them, those with the tropical zero.
const (
	MaxInt16 = 1<<13 - 1
	MaxInt32 = 1<<29 - 1
)

// maxSide is the most rows or columns of an operand. The kernels count them, rounded up, in 32 bits.
const maxSide = math.MaxInt32 - 2*tileCols

// checkShape reports whether a slice of the given length holds a rows × cols matrix.
func checkShape(name string, length, rows, cols int) error {
	if rows < 0 || cols < 0 || rows > maxSide || cols > maxSide {
		return fmt.Errorf("%s is %d × %d, but each side must be from 0 to %d", name, rows, cols, maxSide)
	}
	if int64(length) != int64(rows)*int64(cols) {
		return fmt.Errorf("%s has %d entries, but should be %d × %d", name, length, rows, cols)
	}
	return nil
}

// checkIndices is checkShape for an argmax, which is nil if it is not wanted.
func checkIndices(name string, arg []int32, rows, cols int) error {
	if arg == nil {
		return nil
	}
	return checkShape(name, len(arg), rows, cols)
}

// Mul sets c, which is m × n, to the tropical product of a (m × k) and b (k × n). Unless arg is nil, it is
// m × n too and receives the argmax. The card must have room for b twice over; a and c may be of any size.
func Mul[T Element](ctx context.Context, card *Card, conv Convention, c []T, arg []int32, a, b []T, m, k, n int) error {
	right, err := Upload(ctx, card, b, k, n)
	if err != nil {
		return err
	}
	return errors.Join(right.MulRows(ctx, conv, c, arg, a, m), right.Close())
}

// A Matrix is an immutable matrix in a card's memory.
type Matrix[T Element] struct {
	mem        *resident
	rows, cols int
}

// Upload copies a rows × cols matrix to the card.
func Upload[T Element](ctx context.Context, card *Card, data []T, rows, cols int) (*Matrix[T], error) {
	if err := checkShape("the matrix", len(data), rows, cols); err != nil {
		return nil, err
	}
	mem, err := card.upload(ctx, bytesOf(data))
	if err != nil {
		return nil, err
	}
	return closeWith(&Matrix[T]{mem, rows, cols}, mem), nil
}

// Dims returns the numbers of rows and columns.
func (m *Matrix[T]) Dims() (rows, cols int) { return m.rows, m.cols }

// Close frees the matrix, once the calls that are using it have returned. Closing again does nothing.
func (m *Matrix[T]) Close() error { return m.mem.close() }

// Download copies the matrix into dst.
func (m *Matrix[T]) Download(ctx context.Context, dst []T) error {
	defer runtime.KeepAlive(m)
	if err := checkShape("the destination", len(dst), m.rows, m.cols); err != nil {
		return err
	}
	card, data := m.mem.card, bytesOf(dst)
	return card.using(func() error {
		return card.stream(ctx, batch{rows: len(data), moved: 1}, func(l *lane, lo, hi int) {
			l.receive(data[lo:hi], m.mem.addr+address(lo))
		})
	}, m.mem)
}

// Mul returns the tropical product m ⊙ b, which stays on the card, as in a chain of products or a power.
func (m *Matrix[T]) Mul(ctx context.Context, conv Convention, b *Matrix[T]) (*Matrix[T], error) {
	defer runtime.KeepAlive(m)
	defer runtime.KeepAlive(b)
	if m.cols != b.rows {
		return nil, fmt.Errorf("cannot multiply %d × %d by %d × %d", m.rows, m.cols, b.rows, b.cols)
	}
	card := m.mem.card
	if int64(m.rows)*int64(b.cols) > card.info.Memory/int64(sizeOf[T]()) {
		return nil, fmt.Errorf("a product of %d × %d: %w", m.rows, b.cols, ErrMemory)
	}
	p := newProduct[T](card.info, conv, false, b.rows, b.cols)
	mem, err := card.newResident(m.rows*b.cols*sizeOf[T](), func(c address) error {
		job := func(l *lane) {
			left, right := l.scratch(p.packedSize(m.rows)), l.scratch(p.packedSize(b.cols))
			p.packLeft(l, left, m.mem.addr, m.rows)
			p.packRight(l, right, b.mem.addr)
			p.multiply(l, c, 0, left, right, m.rows)
		}
		return card.using(func() error {
			return card.retry(func() error { return card.lanes.run(ctx, job) })
		}, m.mem, b.mem)
	})
	if err != nil {
		return nil, err
	}
	return closeWith(&Matrix[T]{mem, m.rows, b.cols}, mem), nil
}

// MulRows sets c to the tropical product a ⊙ m, where a has the given number of rows and is streamed
// through the card. Unless arg is nil, it has the shape of c and receives the argmax.
func (m *Matrix[T]) MulRows(ctx context.Context, conv Convention, c []T, arg []int32, a []T, rows int) error {
	defer runtime.KeepAlive(m)
	k, n := m.rows, m.cols
	if err := errors.Join(
		checkShape("the left factor", len(a), rows, k),
		checkShape("the product", len(c), rows, n),
		checkIndices("the argmax", arg, rows, n),
	); err != nil {
		return err
	}
	card := m.mem.card
	p := newProduct[T](card.info, conv, arg != nil, k, n)
	work := batch{rows: rows, moved: (k + n) * sizeOf[T](), scratch: p.depth * p.wordSize}
	if arg != nil {
		work.moved += n * sizeOf[int32]()
	}
	return card.using(func() error {
		right, err := card.newResident(p.packedSize(n), func(dst address) error {
			return card.retry(func() error {
				return card.lanes.run(ctx, func(l *lane) { p.packRight(l, dst, m.mem.addr) })
			})
		})
		if err != nil {
			return err
		}
		err = card.stream(ctx, work, func(l *lane, lo, hi int) {
			values, indices := rowsOf(c, n, lo, hi), rowsOf(arg, n, lo, hi)
			left := l.scratch(p.packedSize(hi - lo))
			p.packLeft(l, left, l.send(rowsOf(a, k, lo, hi)), hi-lo)
			valuesAt, indicesAt := l.scratch(len(values)), l.scratch(len(indices))
			p.multiply(l, valuesAt, indicesAt, left, right.addr, hi-lo)
			l.receive(values, valuesAt)
			l.receive(indices, indicesAt)
		})
		return errors.Join(err, right.close())
	}, m.mem)
}
