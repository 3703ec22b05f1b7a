package table

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"os"
	"slices"

	"github.com/x448/float16"

	"github.com/tropic/tropic/rat"
)

// An arraySource reads a .npy file.
type arraySource struct {
	element
	data        io.Reader // row by row
	rows, width int64
	spool       *os.File

	before int64  // rows in earlier batches
	batch  []byte // little-endian
}

// regularFile returns the rest of r if that has a size and can be read at any place, and otherwise nil.
func regularFile(r io.Reader) *io.SectionReader {
	file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if f, isFile := r.(*os.File); isFile {
		info, err := f.Stat()
		ok = err == nil && info.Mode().IsRegular()
	}
	if !ok {
		return nil
	}
	start, errStart := file.Seek(0, io.SeekCurrent)
	end, errEnd := file.Seek(0, io.SeekEnd)
	if _, err := file.Seek(start, io.SeekStart); errors.Join(errStart, errEnd, err) != nil {
		return nil
	}
	return io.NewSectionReader(file, start, end-start)
}

func newArrayReader(r *bufio.Reader, file *io.SectionReader, opts Options) (*Reader, error) {
	h, err := readNPYHeader(r)
	if err != nil {
		return nil, err
	}
	rows, width, err := h.table(opts.Columns)
	if err != nil {
		return nil, err
	}
	a := &arraySource{element: h.element, data: r, rows: rows, width: int64(width)}
	if file != nil {
		if file = io.NewSectionReader(file, h.size, file.Size()-h.size); file.Size() != a.size() {
			return nil, a.sizeError(file.Size())
		}
	}
	if opts.Columns != nil && width != len(opts.Columns) {
		return nil, fmt.Errorf("the array has the shape %v, for %s (%s): give it one row for each point, and one column for each variable",
			h.shape, count(len(opts.Columns), "variable"), list(opts.Columns))
	}
	if h.fortran && rows > 1 && width > 1 {
		if file == nil {
			if file, err = a.spoolData(); err != nil {
				return nil, errors.Join(err, a.close())
			}
		}
		a.data = &transposer{file: file, rows: rows, width: width, bytes: h.bytes}
	}
	l, err := chooseColumns(nil, width, nil, Options{})
	return &Reader{source: a, layout: l, typ: h.narrowest()}, err
}

func (a *arraySource) size() int64 { return a.rows * a.width * int64(a.bytes) }

func (a *arraySource) sizeError(got int64) error {
	if got > a.size() {
		return fmt.Errorf("the file goes on after its %d × %d array: save one array to a file", a.rows, a.width)
	}
	return fmt.Errorf("the file is cut short, with %d of the %d bytes of its %d × %d array: save or copy it again", got, a.size(), a.rows, a.width)
}

// spoolData copies a pipe to a file, since no row in Fortran order is complete before the last column.
func (a *arraySource) spoolData() (_ *io.SectionReader, err error) {
	if a.spool, err = os.CreateTemp("", "tropic-*.npy"); err != nil {
		return nil, err
	}
	_ = os.Remove(a.spool.Name()) // where an open file can be removed, not even a kill leaves it behind
	n, err := io.Copy(a.spool, io.LimitReader(a.data, a.size()+1))
	if err == nil && n != a.size() {
		err = a.sizeError(n)
	}
	return io.NewSectionReader(a.spool, 0, n), err
}

func (a *arraySource) close() error {
	if a.spool == nil {
		return nil
	}
	defer os.Remove(a.spool.Name())
	return a.spool.Close()
}

func (a *arraySource) load(n int) (int, error) {
	rowBytes := a.width * int64(a.bytes)
	a.before += int64(len(a.batch)) / rowBytes
	rows := min(int64(n), a.rows-a.before)
	a.batch = slices.Grow(a.batch[:0], int(rows*rowBytes))[:rows*rowBytes]
	if got, err := io.ReadFull(a.data, a.batch); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, a.sizeError(a.before*rowBytes + int64(got))
	} else if err != nil {
		return 0, err
	}
	if a.before+rows == a.rows {
		if more, _ := io.ReadFull(a.data, make([]byte, 1)); more > 0 {
			return 0, a.sizeError(a.size() + 1)
		}
	}
	if a.bigEndian {
		for number := range slices.Chunk(a.batch, a.bytes) {
			slices.Reverse(number)
		}
	}
	return int(rows), nil
}

func (a *arraySource) floats(dst []float64) error {
	a.decode(dst, a.batch)
	if at := slices.IndexFunc(dst, math.IsNaN); at >= 0 {
		return a.nanError(at)
	}
	return nil
}

func (a *arraySource) nanError(at int) error {
	return fmt.Errorf("%s, column %d: %w", a.place(at/int(a.width)), at%int(a.width)+1, notANumber("NaN"))
}

func (a *arraySource) exact(row int, dst []rat.Rat) error {
	for i := range dst {
		at := row*len(dst) + i
		var ok bool
		if dst[i], ok = a.rational(a.batch[at*a.bytes:]); !ok {
			return a.nanError(at)
		}
	}
	return nil
}

func (a *arraySource) label(int) string { return "" }

func (a *arraySource) place(row int) string { return fmt.Sprintf("row %d", a.before+int64(row)+1) }

func (e element) narrowest() Type {
	bytes := e.bytes
	if e.kind == 'u' {
		bytes *= 2
	}
	switch {
	case e.kind == 'f' && bytes > 4:
		return Float64
	case e.kind == 'f':
		return Float32
	case bytes > 4:
		return Int64
	case bytes == 4:
		return Int32
	}
	return Int16
}

// bits returns the little-endian number at the start of b, extended by its sign if it has one.
func (e element) bits(b []byte) (n uint64) {
	for i, c := range b[:e.bytes] {
		n |= uint64(c) << (8 * i)
	}
	if spare := 64 - 8*e.bytes; e.kind == 'i' {
		return uint64(int64(n<<spare) >> spare)
	}
	return n
}

func (e element) decode(dst []float64, b []byte) {
	switch {
	case e.kind == 'f' && e.bytes == 8:
		for i := range dst {
			dst[i] = math.Float64frombits(binary.LittleEndian.Uint64(b[8*i:]))
		}
	case e.kind == 'f' && e.bytes == 4:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(b[4*i:])))
		}
	case e.kind == 'f':
		for i := range dst {
			dst[i] = float64(float16.Frombits(binary.LittleEndian.Uint16(b[2*i:])).Float32())
		}
	case e.kind == 'i':
		for i := range dst {
			dst[i] = float64(int64(e.bits(b[e.bytes*i:])))
		}
	default:
		for i := range dst {
			dst[i] = float64(e.bits(b[e.bytes*i:]))
		}
	}
}

// rational reports false for NaN.
func (e element) rational(b []byte) (rat.Rat, bool) {
	switch n := e.bits(b); {
	case e.kind == 'f':
		var f [1]float64
		e.decode(f[:], b)
		return rat.FromFloat(f[0])
	case e.kind == 'i' || n <= math.MaxInt64:
		return rat.Int(int64(n)), true
	default:
		return rat.FromBigInt(new(big.Int).SetUint64(n)), true
	}
}

// A transposer reads an array that is stored column by column as if it were stored row by row.
type transposer struct {
	file          *io.SectionReader
	rows          int64
	width, bytes  int
	next          int64 // the first row after the block
	block, column []byte
	unread        []byte
}

func (t *transposer) Read(p []byte) (int, error) {
	if len(t.unread) == 0 {
		if err := t.fill(); err != nil {
			return 0, err
		}
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

func (t *transposer) fill() error {
	const blockBytes = 1 << 23 // each column of a block costs a system call
	rowBytes := t.width * t.bytes
	rows := int(min(t.rows-t.next, int64(max(1, blockBytes/rowBytes))))
	if rows == 0 {
		return io.EOF
	}
	if t.block == nil {
		t.block, t.column = make([]byte, rows*rowBytes), make([]byte, rows*t.bytes)
	}
	for j := range t.width {
		if _, err := t.file.ReadAt(t.column[:rows*t.bytes], (int64(j)*t.rows+t.next)*int64(t.bytes)); err != nil {
			return err
		}
		for i := range rows {
			copy(t.block[i*rowBytes+j*t.bytes:], t.column[i*t.bytes:(i+1)*t.bytes])
		}
	}
	t.next, t.unread = t.next+int64(rows), t.block[:rows*rowBytes]
	return nil
}
