package table_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tropic/tropic/internal/table"
)

func array(descr string, fortran bool, shape string, data []byte) []byte {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s)}\n", descr, order, shape)
	return append(append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...), data...)
}

func encode[T any](order binary.ByteOrder, values ...T) []byte {
	data, _ := binary.Append(nil, order, values)
	return data
}

// readArray reads a file both as one that can seek and through a pipe.
func readArray(t *testing.T, file []byte, opts table.Options) (string, error) {
	t.Helper()
	got, err := readBothWays(t, func() io.Reader { return bytes.NewReader(file) }, opts)
	piped, pipeErr := readBothWays(t, func() io.Reader { return iotest.HalfReader(bytes.NewReader(file)) }, opts)
	if got != piped || fmt.Sprint(err) != fmt.Sprint(pipeErr) {
		t.Errorf("from a file: %.80s, %v\nfrom a pipe: %.80s, %v", got, err, piped, pipeErr)
	}
	return got, err
}

func TestArrays(t *testing.T) {
	little, big := binary.LittleEndian, binary.BigEndian
	for _, c := range []struct {
		file []byte
		opts table.Options
		typ  table.Type
		want string
	}{
		{array("<f8", false, "2, 2", encode(little, 1, 0.5, math.Inf(-1), 4)), xy, table.Float64, "[[1 1/2] [-inf 4]]"},
		{array(">f4", true, "3, 2", encode[float32](big, 1, 2, 3, 4, 5, 0.1)), xy, table.Float32, "[[1 4] [2 5] [3 13421773/134217728]]"},
		{array("<f2", false, "2,", encode[uint16](little, 0x3e00, 0xc000)), xy, table.Float32, "[[3/2 -2]]"},
		{array(">i2", false, "2,", encode[int16](big, -300, 7)), table.Options{}, table.Int16, "[[-300] [7]]"},
		{array("<i4", false, "1, 1, 2", encode[int32](little, -70000, 7)), xy, table.Int32, "[[-70000 7]]"},
		{array("<i8", false, "", encode[int64](little, -1<<53-1)), table.Options{}, table.Int64, "[[-9007199254740993]]"},
		{array("<u8", false, "1,", encode[uint64](little, math.MaxUint64)), table.Options{}, table.Int64, "[[18446744073709551615]]"},
		{array("<u2", false, "1,", encode[uint16](little, 65535)), table.Options{}, table.Int32, "[[65535]]"},
		{array("|i1", false, "1, 2", []byte{255, 1}), xy, table.Int16, "[[-1 1]]"},
		{array("|b1", false, "1, 2", []byte{0, 1}), xy, table.Int16, "[[0 1]]"},
	} {
		if got, err := readArray(t, c.file, c.opts); got != c.want {
			t.Errorf("got %s, %v; want %s", got, err, c.want)
		} else if r, _ := table.NewReader(bytes.NewReader(c.file), c.opts); r.Type() != c.typ {
			t.Errorf("%s has the type %v, want %v", c.want, r.Type(), c.typ)
		}
	}
}

func TestFortranOrderAcrossBlocks(t *testing.T) {
	const rows = 600_000
	columns := make([]float64, 2*rows)
	for i := range columns {
		columns[i] = float64(i)
	}
	r, err := table.NewReader(bytes.NewReader(array("<f8", true, "600000, 2", encode(binary.LittleEndian, columns...))), xy)
	if err != nil {
		t.Fatal(err)
	}
	values, _, err := r.AllFloats()
	if err != nil || len(values) != len(columns) {
		t.Fatal(len(values), err)
	}
	for i, x := range values {
		if x != columns[i%2*rows+i/2] {
			t.Fatalf("value %d is %v", i, x)
		}
	}
}

func TestBadArrays(t *testing.T) {
	for _, c := range []struct {
		file []byte
		want string
	}{
		{array("<f8", false, "1000000000000, 2", make([]byte, 16)), "cut short, with 16 of"},
		{array("<f8", true, "2, 2", make([]byte, 31)), "cut short, with 31 of"},
		{array("<f8", false, "1, 2", make([]byte, 17)), "goes on after"},
		{array("<f8", false, "9223372036854775807, 2", nil), "too large"},
		{array("<f8", false, "1, 4294967296, 4294967296", nil), "too large"},
		{array("<f8", false, "-1, 2", nil), "damaged"},
		{array("<f8", false, "0, 2", nil), "empty"},
		{array("<f8", false, "2, 3", make([]byte, 48)), "shape [2 3], for 2 variables"},
		{array("<c16", false, "1, 2", make([]byte, 32)), `"<c16"`},
		{array("|O", false, "1, 2", nil), "astype(float)"},
		{array("<f8", false, "2, 2", encode(binary.LittleEndian, 1, 2, math.NaN(), 4)), `row 2, column 1: "NaN"`},
		{[]byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"), "damaged"},
		{[]byte("\x93NUMPY\x01"), "damaged"},
	} {
		if got, err := readArray(t, c.file, xy); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %s, %v; want %s", got, err, c.want)
		}
	}
}
