package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/table"
)

// NumPy's default integers have 64 bits.
func TestMatrixOfWideIntegers(t *testing.T) {
	read := func(entries ...int64) (mat.Matrix, error) {
		header := fmt.Sprintf("{'descr': '<i8', 'fortran_order': False, 'shape': (1, %d), }\n", len(entries))
		file := append([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, byte(len(header)), 0}, header...)
		for _, n := range entries {
			file = binary.LittleEndian.AppendUint64(file, uint64(n))
		}
		reader, err := table.NewReader(bytes.NewReader(file), table.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return (&matrixJob{app: &app{}}).read(reader)
	}
	if m, err := read(math.MinInt64, -1<<52, 7); err != nil || !mat.Equal(m, mat.NewDense(1, 3, []float64{math.Inf(-1), -1 << 52, 7})) {
		t.Errorf("got %v, %v", m, err)
	}
	if _, err := read(0, 1<<53+1); err == nil || !strings.Contains(err.Error(), "row 1, column 2") {
		t.Errorf("an entry that float64 rounds gave the error %v", err)
	}
}
