package table

import (
	"bufio"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tropic/tropic/rat"
)

// A Format is a kind of table file.
type Format uint8

// The formats that can be written.
const (
	CSV Format = iota
	TSV
	NPY
)

// FormatOf returns the format that the extension of a file's name stands for, if any.
func FormatOf(path string) (Format, bool) {
	at := slices.Index([]string{CSV: ".csv", TSV: ".tsv", NPY: ".npy"}, strings.ToLower(filepath.Ext(path)))
	return Format(max(at, 0)), at >= 0
}

// A Shape describes the table to write.
type Shape struct {
	Width int
	Names []string // the header of a text table, if not nil
	Type  Type     // of an array's elements. In text, Float32 gives the shortest digits of a float32
}

// A Writer streams a table. It remembers its first error, which every later call returns.
type Writer struct {
	format    Format
	shape     Shape
	separator byte
	file      io.WriteSeeker // of an array
	start     int64          // where in file the header is
	out       *bufio.Writer
	text      *csv.Writer // shares the buffer of out
	parts     [][]byte    // one for each thread
	rows      int64
	err       error
}

// NewWriter starts a table. An array needs an [io.WriteSeeker], since its header counts the rows.
func NewWriter(w io.Writer, format Format, shape Shape) (*Writer, error) {
	if shape.Width < 1 || shape.Names != nil && len(shape.Names) != shape.Width {
		return nil, fmt.Errorf("cannot write %s with %s", count(shape.Width, "column"), count(len(shape.Names), "name"))
	}
	t := &Writer{format: format, shape: shape, separator: ',', out: bufio.NewWriterSize(w, bufferBytes)}
	if format == NPY {
		var ok bool
		if t.file, ok = w.(io.WriteSeeker); ok {
			t.start, t.err = t.file.Seek(0, io.SeekCurrent)
		}
		if !ok || t.err != nil {
			return nil, errors.New("a .npy array can be written only to a file, not to a pipe")
		}
		t.write(appendNPYHeader(nil, shape.Type, 0, shape.Width))
		return t, t.err
	}
	if format == TSV {
		t.separator = '\t'
	}
	t.text = csv.NewWriter(t.out)
	if t.text.Comma = rune(t.separator); shape.Names != nil {
		return t, t.WriteText(shape.Names)
	}
	return t, nil
}

func (t *Writer) write(b []byte) {
	if t.err == nil {
		_, t.err = t.out.Write(b)
	}
}

// WriteFloats writes whole rows, given one after another. Text has the fewest digits that read back the same.
// A value that an array's type cannot hold, rounding to float32 aside, is an error.
func (t *Writer) WriteFloats(values []float64) error {
	if t.format == NPY {
		return t.writeRows(len(values), func(buf []byte, from, to int) ([]byte, error) { return t.appendElements(buf, values[from:to], from) })
	}
	disguise := t.rows == 0 && looksLikeColumnNumbers(values, t.shape.Width)
	return t.writeCells(len(values), func(buf []byte, i int) []byte {
		if i == 0 && disguise {
			return append(buf, "0.0"...)
		}
		return appendFloat(buf, values[i], t.shape.Type)
	})
}

// looksLikeColumnNumbers reports whether a reader might take the first row for the header that pandas writes.
func looksLikeColumnNumbers(values []float64, width int) bool {
	for i, x := range values[:min(len(values), width*fewestSampled)] {
		if i < width && x != float64(i) || i >= width && x == math.Trunc(x) && math.Abs(x) < largestPlain {
			return false
		}
	}
	return len(values) >= width+fewestAsDecimals
}

// WriteExact writes whole rows: as 7/2 or -inf in text, and as [Writer.WriteFloats] does in an array.
func (t *Writer) WriteExact(values []rat.Rat) error {
	if t.format != NPY {
		return t.writeCells(len(values), func(buf []byte, i int) []byte { return values[i].Append(buf) })
	}
	floats := make([]float64, len(values))
	for i, x := range values {
		var exact bool
		if floats[i], exact = x.Float64(); !exact && (math.IsInf(floats[i], 0) || t.shape.Type.IsInteger()) && t.err == nil {
			t.err = t.unfit(i, fmt.Sprintf("%.40s", x))
		}
	}
	return t.WriteFloats(floats)
}

// WriteText writes one row of a text table. A cell that a spreadsheet would run as a formula gets a leading '.
func (t *Writer) WriteText(cells []string) error {
	switch {
	case t.err != nil:
	case t.format == NPY:
		t.err = errors.New("a .npy array cannot hold text: write CSV or TSV")
	case len(cells) != t.shape.Width:
		t.err = fmt.Errorf("a row of %d in a table of %s", len(cells), count(t.shape.Width, "column"))
	default:
		cells = slices.Clone(cells)
		for i, cell := range cells {
			cells[i] = guarded(cell)
		}
		t.rows++
		t.err = t.text.Write(cells)
	}
	return t.err
}

const formulaGuard = "'"

func mayBeFormula(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n\"")
	return text != "" && strings.IndexByte("=+-@", text[0]) >= 0 && !isNumber(text)
}

// guarded also guards what follows a semicolon or a tab, where a spreadsheet may split in spite of the format.
func guarded(cell string) string {
	if mayBeFormula(cell) {
		cell = formulaGuard + cell
	}
	var text strings.Builder
	for {
		at := strings.IndexAny(cell, ";\t\r\n,")
		if at < 0 {
			return text.String() + cell
		}
		text.WriteString(cell[:at+1])
		if cell = cell[at+1:]; cell != "" && cell[0] > ' ' && mayBeFormula(cell) {
			text.WriteString(formulaGuard)
		}
	}
}

func (t *Writer) writeCells(n int, appendCell func(buf []byte, i int) []byte) error {
	return t.writeRows(n, func(buf []byte, from, to int) ([]byte, error) {
		for row := from; row < to; row += t.shape.Width {
			for i := row; i < row+t.shape.Width; i++ {
				buf = append(appendCell(buf, i), t.separator)
			}
			buf[len(buf)-1] = '\n'
		}
		return buf, nil
	})
}

// writeRows encodes n values on all threads, a bounded number at a time.
func (t *Writer) writeRows(n int, encode func(buf []byte, from, to int) ([]byte, error)) error {
	const valuesAtOnce = 1 << 18
	width := t.shape.Width
	if t.err == nil && n%width != 0 {
		t.err = fmt.Errorf("%s do not fill rows of %d", count(n, "value"), width)
	}
	for start, step := 0, max(1, valuesAtOnce/width)*width; start < n && t.err == nil; start += step {
		size := min(step, n-start)
		parts := partsFor(size)
		t.parts = append(t.parts, make([][]byte, max(0, parts-len(t.parts)))...)
		t.err = inParts(size/width, parts, func(part, from, to int) (err error) {
			t.parts[part], err = encode(t.parts[part][:0], start+from*width, start+to*width)
			return err
		})
		for _, part := range t.parts[:parts] {
			t.write(part)
		}
	}
	t.rows += int64(n / width)
	return t.err
}

// Numbers between these are written without a power of ten.
const smallestPlain, largestPlain = 1e-5, 1e21

func appendFloat(buf []byte, x float64, t Type) []byte {
	bits := 64
	if t == Float32 && float64(float32(x)) == x {
		bits = 32
	}
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return append(buf, "inf"...)
	case math.IsInf(x, -1):
		return append(buf, "-inf"...)
	case size < 1<<53 && x == math.Trunc(x):
		return strconv.AppendInt(buf, int64(x), 10)
	case size >= smallestPlain && size < largestPlain:
		return strconv.AppendFloat(buf, x, 'f', -1, bits)
	}
	return strconv.AppendFloat(buf, x, 'e', -1, bits)
}

// appendElements encodes values, the first of which has the given index in its batch.
func (t *Writer) appendElements(buf []byte, values []float64, first int) ([]byte, error) {
	for i, x := range values {
		fits := true
		switch t.shape.Type {
		case Float64:
			buf = binary.LittleEndian.AppendUint64(buf, math.Float64bits(x))
		case Float32:
			buf, fits = binary.LittleEndian.AppendUint32(buf, math.Float32bits(float32(x))), math.IsInf(float64(float32(x)), 0) == math.IsInf(x, 0)
		case Int64:
			n := int64(x)
			if x == 1<<63 { // the float that stands for the greatest int64
				n = math.MaxInt64
			}
			buf, fits = binary.LittleEndian.AppendUint64(buf, uint64(n)), float64(n) == x
		case Int32:
			buf, fits = binary.LittleEndian.AppendUint32(buf, uint32(int32(x))), float64(int32(x)) == x
		case Int16:
			buf, fits = binary.LittleEndian.AppendUint16(buf, uint16(int16(x))), float64(int16(x)) == x
		}
		if !fits {
			return buf, t.unfit(first+i, string(appendFloat(nil, x, Float64)))
		}
	}
	return buf, nil
}

func (t *Writer) unfit(i int, value string) error {
	return fmt.Errorf("row %d, column %d: %v cannot hold %s: use a wider type, or write CSV",
		t.rows+int64(i/t.shape.Width)+1, i%t.shape.Width+1, t.shape.Type, value)
}

// Close finishes the table. It does not close the underlying writer.
func (t *Writer) Close() error {
	if t.err == nil {
		t.err = t.out.Flush()
	}
	if t.err != nil || t.file == nil {
		return t.err
	}
	if _, t.err = t.file.Seek(t.start, io.SeekStart); t.err != nil {
		return t.err
	}
	if _, t.err = t.file.Write(appendNPYHeader(nil, t.shape.Type, t.rows, t.shape.Width)); t.err == nil {
		_, t.err = t.file.Seek(0, io.SeekEnd)
	}
	return t.err
}
