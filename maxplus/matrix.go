package maxplus

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/split"
)

// An Element is a type of matrix entry.
type Element interface {
	float32 | float64 | int32 | int16
}

// Zero returns the tropical zero of a convention, as a T.
func Zero[T Element](conv Convention) T { return kernel.Zero[T](kernel.Op(conv)) }

// A Matrix is a dense tropical matrix with at least one entry. It is also a gonum [mat.Matrix].
// Operations check its entries as they read them, and do not change their operands.
type Matrix[T Element] struct {
	conv       Convention
	rows, cols int
	data       []T
}

// New returns a matrix whose entries are data, row by row. It shares that slice.
// If data is nil, every entry is the tropical zero.
func New[T Element](conv Convention, rows, cols int, data []T) (*Matrix[T], error) {
	if conv > Min {
		return nil, fmt.Errorf("unknown convention %d", conv)
	}
	if err := checkSize(rows, cols); err != nil {
		return nil, err
	}
	if data == nil {
		data = kernel.Aligned[T](rows * cols)
		kernel.Fill(data, Zero[T](conv))
	} else if len(data) != rows*cols {
		return nil, fmt.Errorf("%w: %d entries for a %d×%d matrix", ErrShape, len(data), rows, cols)
	}
	return &Matrix[T]{conv, rows, cols, data}, nil
}

// MaxEntries is the most entries that a matrix may have.
const MaxEntries = math.MaxInt32

func checkSize(rows, cols int) error {
	if rows < 1 || cols < 1 || rows > MaxEntries/cols {
		return fmt.Errorf("%w: a matrix has from 1 to %d entries, not %d×%d", ErrShape, MaxEntries, rows, cols)
	}
	return nil
}

// checkMade refuses a matrix that is nil, or the zero value.
func checkMade[T Element](matrices ...*Matrix[T]) error {
	for _, m := range matrices {
		if m == nil || len(m.data) == 0 {
			return fmt.Errorf("%w: a matrix has no entries", ErrShape)
		}
	}
	return nil
}

// blank returns a matrix of a valid size whose entries are yet to be set.
func blank[T Element](conv Convention, rows, cols int) *Matrix[T] {
	return &Matrix[T]{conv, rows, cols, kernel.Aligned[T](rows * cols)}
}

// Identity returns the n×n matrix with 0 on its diagonal and the tropical zero elsewhere.
func Identity[T Element](conv Convention, n int) (*Matrix[T], error) {
	m, err := New[T](conv, n, n, nil)
	if err != nil {
		return nil, err
	}
	for i := range n {
		m.data[i*n+i] = 0
	}
	return m, nil
}

// From returns a copy of a gonum matrix, in which an infinity stands for the tropical zero. Entries are rounded
// to float32; one that an integer type cannot hold is an error. To go the other way, use [mat.DenseCopyOf].
func From[T Element](conv Convention, src mat.Matrix) (*Matrix[T], error) {
	rows, cols := src.Dims()
	if err := checkSize(rows, cols); err != nil {
		return nil, err
	}
	floats, err := New(conv, rows, cols, packed(viewOf(src)))
	if err != nil {
		return nil, err
	}
	if _, err := extentOf(context.Background(), conv, floats.view(), "the matrix"); err != nil {
		return nil, err
	}
	return converted[T](floats)
}

// Convention returns the convention of m.
func (m *Matrix[T]) Convention() Convention { return m.conv }

// Dims returns the numbers of rows and columns.
func (m *Matrix[T]) Dims() (rows, cols int) { return m.rows, m.cols }

// Data returns the entries, row by row. Changing them changes m.
func (m *Matrix[T]) Data() []T { return m.data }

// At returns an entry, with an infinity for the tropical zero. It panics if there is no such entry.
func (m *Matrix[T]) At(i, j int) float64 {
	x := m.view().Row(i)[:m.cols:m.cols][j]
	if x == Zero[T](m.conv) {
		return Zero[float64](m.conv)
	}
	return float64(x)
}

// T returns gonum's view of the transpose of m.
func (m *Matrix[T]) T() mat.Matrix { return mat.Transpose{Matrix: m} }

func (m *Matrix[T]) view() kernel.View[T] { return kernel.Dense(m.data, m.rows, m.cols) }

// Add returns the tropical sum a ⊕ b.
func Add[T Element](a, b *Matrix[T]) (*Matrix[T], error) {
	if err := checkMade(a, b); err != nil {
		return nil, err
	}
	if a.conv != b.conv {
		return nil, ErrConvention
	}
	if a.rows != b.rows || a.cols != b.cols {
		return nil, fmt.Errorf("%w: cannot add %d×%d and %d×%d matrices", ErrShape, a.rows, a.cols, b.rows, b.cols)
	}
	if _, _, err := extentsOf(context.Background(), a.conv, a.view(), b.view()); err != nil {
		return nil, err
	}
	sum := &Matrix[T]{a.conv, a.rows, a.cols, slices.Clone(a.data)}
	addTo(a.conv, sum.view(), b.view())
	return sum, nil
}

func addTo[T Element](conv Convention, dst, src kernel.View[T]) {
	s := kernels[T](conv)
	for i := range dst.Rows {
		row := dst.Row(i)
		for j, x := range src.Row(i) {
			row[j] = s.Best(row[j], x)
		}
	}
}

// checkSquare returns the extent of m, if m is square and its entries are valid.
func (m *Matrix[T]) checkSquare(ctx context.Context) (kernel.Extent[T], error) {
	if err := checkMade(m); err != nil {
		return kernel.Extent[T]{}, err
	}
	if m.rows != m.cols {
		return kernel.Extent[T]{}, fmt.Errorf("%w: the matrix must be square, not %d×%d", ErrShape, m.rows, m.cols)
	}
	return extentOf(ctx, m.conv, m.view(), "the matrix")
}

func extentsOf[T Element](ctx context.Context, conv Convention, a, b kernel.View[T]) (ea, eb kernel.Extent[T], err error) {
	if ea, err = extentOf(ctx, conv, a, "the first matrix"); err == nil {
		eb, err = extentOf(ctx, conv, b, "the second matrix")
	}
	return ea, eb, err
}

// extentOf returns the range of the entries of v, or an error that names the first invalid one.
func extentOf[T Element](ctx context.Context, conv Convention, v kernel.View[T], name string) (kernel.Extent[T], error) {
	var mu sync.Mutex
	s, infinity := kernels[T](conv), -Zero[float64](conv)
	all := s.Scanner().Extent(nil)
	err := split.Run(ctx, v.Rows, scanLength/v.Cols, func(lo, hi int) error {
		scanner := s.Scanner()
		e := scanner.Extent(nil)
		for _, run := range v.Sub(lo, 0, hi-lo, v.Cols).Runs() {
			e = s.Union(e, scanner.Extent(run))
		}
		for i := lo; i < hi && (e.HasNaN || float64(e.Best) == infinity); i++ {
			for j, x := range v.Row(i) {
				if f := float64(x); math.IsNaN(f) || f == infinity {
					return fmt.Errorf("%w: row %d, column %d of %s is %v, and the %v-plus zero is %v", ErrEntry, i+1, j+1, name, f, conv, -infinity)
				}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		all = s.Union(all, e)
		return nil
	})
	return all, err
}

// magnitude returns the greatest absolute value of a finite entry, or 0 if there is none.
func magnitude[T Element](conv Convention, e kernel.Extent[T]) float64 {
	if e.Best == Zero[T](conv) {
		return 0
	}
	return max(math.Abs(float64(e.Best)), math.Abs(float64(e.Worst)))
}

// converted returns m in another type.
func converted[To, From Element](m *Matrix[From]) (*Matrix[To], error) {
	result := blank[To](m.conv, m.rows, m.cols)
	if err := convert(m.conv, result.data, m.view()); err != nil {
		return nil, err
	}
	return result, nil
}

// convert copies valid entries to another type, and reports the first that does not fit it.
func convert[To, From Element](conv Convention, dst []To, src kernel.View[From]) error {
	oldZero, newZero, rounds := Zero[From](conv), Zero[To](conv), kernel.IsFloat[To]()
	for i := range src.Rows {
		for j, x := range src.Row(i) {
			y := To(x)
			if x == oldZero {
				y = newZero
			} else if y == newZero || math.IsInf(float64(y), 0) || !rounds && float64(y) != float64(x) {
				return fmt.Errorf("%w: row %d, column %d is %v, which is not a finite %T", ErrOverflow, i+1, j+1, x, y)
			}
			dst[i*src.Cols+j] = y
		}
	}
	return nil
}
