// Package table reads and writes every table of numbers: points, generators, matrices and training data,
// as delimited text or NumPy's .npy. Both directions stream, in batches of rows stored one after another.
//
// Text is read as spreadsheets, pandas, NumPy and R save it. Whatever could be read in two ways is an error
// that names the place and the fix. docs/tables.md has the rules.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tropic/tropic/rat"
)

// A Type is the narrowest of the element types in use that suits a table. Text is Float64.
type Type uint8

// The element types. Narrower .npy types are reported as the next one up, and uint64 as Int64.
const (
	Float64 Type = iota
	Float32
	Int64
	Int32
	Int16
)

// String returns NumPy's name for t.
func (t Type) String() string { return [...]string{"float64", "float32", "int64", "int32", "int16"}[t] }

// IsInteger reports whether t holds only whole numbers.
func (t Type) IsInteger() bool { return t >= Int64 }

const (
	maxColumns  = 1 << 22
	bufferBytes = 1 << 16

	hugeBits    = 1 << 12 // more than any float64 has
	maxHugeBits = 1 << 27 // in all such numbers together: the seven bytes of 1e10000 become 4 kB
)

// Options say which columns to read.
type Options struct {
	// Columns names the numbers wanted from each row, in order. They are found by name if the table has a header
	// with those names, and otherwise by position. If it is nil, all columns are read, apart from an index.
	Columns []string
	// Label names a column to read as text, through [Reader.Label]. The table need not have it.
	Label string
	// Canonical, if set, maps the spellings of one name to the same string, as parser.CanonicalVar does.
	Canonical func(name string) (string, error)
}

// A Reader reads a table in batches. It has at least one row.
type Reader struct {
	source source
	layout
	typ  Type
	rows int // in the current batch
	read int // in all batches
	err  error
}

// A source holds one batch of rows as they are in the file, and converts them on request.
type source interface {
	// load replaces the batch by the next n rows, or by fewer at the end.
	load(n int) (rows int, err error)
	floats(dst []float64) error
	exact(row int, dst []rat.Rat) error
	label(row int) string
	place(row int) string
	close() error
}

// NewReader reads the start of r, and tells .npy from text by its content. If r is a regular file, the
// header of an array is checked against its size at once. [Reader.Close] does not close r.
func NewReader(r io.Reader, opts Options) (*Reader, error) {
	file := regularFile(r)
	buffered := bufio.NewReaderSize(r, bufferBytes)
	start, err := buffered.Peek(len(npyMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case string(start) == npyMagic:
		return newArrayReader(buffered, file, opts)
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return nil, errors.New("this is a zip archive, such as .xlsx or .npz: save the table as CSV, TSV or .npy")
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return nil, errors.New("this file is compressed: unpack it with gunzip first")
	}
	return newTextReader(buffered, opts)
}

// Width returns how many numbers are read from each row.
func (r *Reader) Width() int { return len(r.columns) }

// Names returns the header's name for each number read, or nil if there is no header.
func (r *Reader) Names() []string { return r.names }

// Type returns the element type of the file.
func (r *Reader) Type() Type { return r.typ }

// IsText reports whether the file is text, whose numbers are decimals, and not an array.
func (r *Reader) IsText() bool {
	_, ok := r.source.(*textSource)
	return ok
}

// Notes says what was passed over or assumed, such as a title or an index column, for showing to the user.
func (r *Reader) Notes() []string { return r.notes }

// HasLabel reports whether the table has the column that [Options] names as its Label.
func (r *Reader) HasLabel() bool { return r.labelColumn >= 0 }

// Close removes the temporary file that an array in Fortran order needs when it comes through a pipe.
func (r *Reader) Close() error { return r.source.close() }

// nextBatch loads as many rows as fit in size numbers.
func (r *Reader) nextBatch(size int) {
	if r.rows = 0; r.err == nil && size < max(r.Width(), 1) {
		r.err = io.ErrShortBuffer
	}
	if r.err != nil {
		return
	}
	if r.rows, r.err = r.source.load(size / max(r.Width(), 1)); r.err == nil && r.rows == 0 {
		r.err = io.EOF
	}
	r.read += r.rows
}

func (r *Reader) result() (rows int, err error) {
	if r.err != nil {
		r.rows = 0
	}
	return r.rows, r.err
}

// ReadFloats fills dst with the next rows, each number rounded to the nearest float64, and returns how many
// rows that is: fewer than fit only at the end, after which it returns 0 and [io.EOF]. It never yields NaN.
func (r *Reader) ReadFloats(dst []float64) (rows int, err error) {
	if r.nextBatch(len(dst)); r.err == nil {
		r.err = r.source.floats(dst[:r.rows*r.Width()])
	}
	return r.result()
}

// ReadExact is like [Reader.ReadFloats] without rounding: 0.1 in text is 1/10, and a float is its binary value.
func (r *Reader) ReadExact(dst []rat.Rat) (rows int, err error) {
	r.nextBatch(len(dst))
	for row := 0; row < r.rows && r.err == nil; row++ {
		r.err = r.source.exact(row, dst[row*r.Width():][:r.Width()])
	}
	return r.result()
}

// Exact returns the exact values of a row of the current batch, counted from 0.
// It may be called from several goroutines at once.
func (r *Reader) Exact(row int) ([]rat.Rat, error) {
	if row < 0 || row >= r.rows {
		return nil, fmt.Errorf("row %d is not in the batch of %d", row, r.rows)
	}
	values := make([]rat.Rat, r.Width())
	return values, r.source.exact(row, values)
}

// Label returns the label of a row of the current batch, or "" if the table has no labels.
func (r *Reader) Label(row int) string {
	if !r.HasLabel() {
		return ""
	}
	return r.source.label(row)
}

// Place says where in the file a row of the current batch is, as "line 7" or "row 6".
func (r *Reader) Place(row int) string { return r.source.place(row) }

// AllFloats returns the remaining rows, one after another, and their labels if the table has them.
func (r *Reader) AllFloats() (values []float64, labels []string, err error) {
	return readAll(r, r.ReadFloats)
}

// AllExact returns the remaining rows exactly.
func (r *Reader) AllExact() ([][]rat.Rat, error) {
	before := r.read
	values, _, err := readAll(r, r.ReadExact)
	if err != nil {
		return nil, err
	}
	rows := make([][]rat.Rat, r.read-before)
	for i := range rows {
		rows[i] = slices.Clip(values[i*r.Width() : (i+1)*r.Width()])
	}
	return rows, nil
}

func readAll[T any](r *Reader, read func([]T) (int, error)) (values []T, labels []string, err error) {
	const smallestBatch, largestBatch = 1 << 8, 1 << 18
	for {
		batch := max(r.Width(), min(max(len(values), smallestBatch), largestBatch))
		if cap(values)-len(values) < batch {
			values = slices.Grow(values, max(batch, len(values)))
		}
		rows, err := read(values[len(values) : len(values)+batch])
		if errors.Is(err, io.EOF) {
			return values, labels, nil
		} else if err != nil {
			return nil, nil, err
		}
		values = values[:len(values)+rows*r.Width()]
		for row := 0; row < rows && r.HasLabel(); row++ {
			labels = append(labels, r.Label(row))
		}
	}
}
