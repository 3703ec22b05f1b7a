package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// The header is read here and not by npyio, which trusts its stated length, and panics or misreads the shape
// when the dictionary is not spaced exactly as NumPy spaces it.

const (
	npyMagic       = "\x93NUMPY"
	maxHeaderBytes = 1 << 16
)

var errDamagedHeader = errors.New("the .npy header is damaged: save the array again with numpy.save")

type npyHeader struct {
	element
	fortran bool
	shape   []int64
	size    int64 // of the header itself
}

// An element is a NumPy number type.
type element struct {
	kind      byte // f, i, u or b
	bytes     int
	bigEndian bool
}

func readNPYHeader(r io.Reader) (h npyHeader, err error) {
	prefix := make([]byte, len(npyMagic)+2+4) // the version, then the length
	if _, err := io.ReadFull(r, prefix[:10]); err != nil {
		return h, errDamagedHeader
	}
	if h.size = 10; prefix[len(npyMagic)] > 1 {
		if _, err := io.ReadFull(r, prefix[10:]); err != nil {
			return h, errDamagedHeader
		}
		h.size = 12
	}
	length := binary.LittleEndian.Uint32(prefix[8:])
	if length > maxHeaderBytes {
		return h, errDamagedHeader
	}
	dictionary := make([]byte, length)
	if _, err := io.ReadFull(r, dictionary); err != nil {
		return h, errDamagedHeader
	}
	h.size += int64(length)
	return h, h.parse(strings.NewReplacer(" ", "", `"`, "'").Replace(string(dictionary)))
}

func (h *npyHeader) parse(dictionary string) (err error) {
	between := func(before, after string) (string, bool) {
		_, rest, _ := strings.Cut(dictionary, before)
		value, _, ok := strings.Cut(rest, after)
		return value, ok
	}
	if strings.Contains(dictionary, "'descr':[") {
		return errors.New("the array has named fields: save a plain one, as from DataFrame.to_numpy, or use CSV")
	}
	descr, hasDescr := between("'descr':'", "'")
	shape, hasShape := between("'shape':(", ")")
	h.fortran = strings.Contains(dictionary, "'fortran_order':True")
	if !hasDescr || !hasShape || !h.fortran && !strings.Contains(dictionary, "'fortran_order':False") {
		return errDamagedHeader
	}
	for side := range strings.FieldsFuncSeq(shape, func(r rune) bool { return r == ',' }) {
		n, err := strconv.ParseInt(strings.TrimSuffix(side, "L"), 10, 64)
		if err != nil || n < 0 {
			return errDamagedHeader
		}
		h.shape = append(h.shape, n)
	}
	switch code := strings.TrimLeft(descr, "<>|="); code {
	case "f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1":
		h.element = element{code[0], int(code[1] - '0'), descr[0] == '>'}
		return nil
	}
	return fmt.Errorf("the array has elements of type %s: convert them to real numbers with astype(float)", quote(descr))
}

// table returns the array's rows and columns. A vector is a column, unless it is exactly one wanted row.
// Further axes are flattened, as for a stack of images, only if a number of columns is wanted.
func (h *npyHeader) table(wanted []string) (rows int64, columns int, err error) {
	rows, width := int64(1), int64(1)
	switch {
	case len(h.shape) == 1 && h.shape[0] == int64(len(wanted)):
		width = h.shape[0]
	case len(h.shape) > 2 && (wanted == nil || h.fortran):
		return 0, 0, fmt.Errorf("the array has %d axes: save it with two, as in a.reshape(len(a), -1)", len(h.shape))
	case len(h.shape) > 0:
		rows = h.shape[0]
		for _, side := range h.shape[1:] {
			width = min(width*min(side, maxColumns+1), maxColumns+1)
		}
	}
	switch {
	case rows == 0 || width == 0:
		return 0, 0, fmt.Errorf("the array is empty: its shape is %v", h.shape)
	case width > maxColumns || rows > math.MaxInt64/2/(width*int64(h.bytes)):
		return 0, 0, fmt.Errorf("the array's shape, %v, is too large: the limit is %d columns", h.shape, maxColumns)
	}
	return rows, int(width), nil
}

// npyHeaderBytes is the size of a written header, which is the same for any number of rows.
const npyHeaderBytes = 128

func appendNPYHeader(buf []byte, t Type, rows int64, columns int) []byte {
	const length = npyHeaderBytes - len(npyMagic) - 4
	descr := [...]string{Float64: "<f8", Float32: "<f4", Int64: "<i8", Int32: "<i4", Int16: "<i2"}[t]
	dictionary := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }", descr, rows, columns)
	buf = binary.LittleEndian.AppendUint16(append(buf, npyMagic+"\x01\x00"...), uint16(length))
	return fmt.Appendf(buf, "%-*s\n", length-1, dictionary)
}
