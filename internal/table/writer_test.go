package table_test

import (
	"cmp"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/rat"
)

func TestWriteText(t *testing.T) {
	var text strings.Builder
	w, err := table.NewWriter(&text, table.CSV, table.Shape{Width: 3, Names: []string{"=f", "a,b", "g"}, Type: table.Float32})
	if err != nil {
		t.Fatal(err)
	}
	if err := cmp.Or(
		w.WriteFloats([]float64{1e6, float64(float32(0.1)), math.Inf(-1), 1e-7, 0.1, 1e21}),
		w.WriteText([]string{"-1", "-1+cmd", "a;@b"}),
		w.WriteExact([]rat.Rat{rat.New(-7, 2), rat.Inf(1), {}}),
		w.Close(),
	); err != nil {
		t.Fatal(err)
	}
	if want := "'=f,\"a,b\",g\n1000000,0.1,-inf\n1e-07,0.1,1e+21\n-1,'-1+cmd,a;'@b\n-7/2,inf,0\n"; text.String() != want {
		t.Errorf("got\n%swant\n%s", &text, want)
	}
}

func TestTextReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, rows := rapid.IntRange(1, 4).Draw(t, "width"), rapid.IntRange(1, 6).Draw(t, "rows")
		numbers := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, 2, 1.234, 0.5, math.Inf(-1)}))
		values := rapid.SliceOfN(numbers, width*rows, width*rows).Draw(t, "values")
		if rapid.Bool().Draw(t, "column numbers") {
			copy(values, []float64{0, 1, 2, 3}[:width])
		}
		var text strings.Builder
		w, _ := table.NewWriter(&text, rapid.SampledFrom([]table.Format{table.CSV, table.TSV}).Draw(t, "format"), table.Shape{Width: width})
		if err := cmp.Or(w.WriteFloats(values), w.Close()); err != nil {
			t.Fatal(err)
		}
		r, err := table.NewReader(strings.NewReader(text.String()), table.Options{})
		if err != nil {
			t.Fatal(&text, err)
		}
		if got, _, err := r.AllFloats(); !slices.Equal(got, values) || r.Width() != width {
			t.Fatal(&text, got, err)
		}
	})
}

func createArray(t *testing.T, typ table.Type) (*table.Writer, *os.File) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "a.npy"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	w, err := table.NewWriter(file, table.NPY, table.Shape{Width: 2, Type: typ})
	if err != nil {
		t.Fatal(err)
	}
	return w, file
}

func TestArraysReadBack(t *testing.T) {
	values := make([]float64, 20_000)
	for i := range values {
		values[i] = float64(i - 100)
	}
	for _, typ := range []table.Type{table.Float64, table.Float32, table.Int64, table.Int32, table.Int16} {
		w, file := createArray(t, typ)
		if err := cmp.Or(w.WriteExact(rat.Ints(-100, -99)), w.WriteFloats(values[2:]), w.Close()); err != nil {
			t.Fatal(err)
		}
		r, err := table.NewReader(io.NewSectionReader(file, 0, 128+int64(len(values)*[]int{8, 4, 8, 4, 2}[typ])), xy)
		if err != nil {
			t.Fatal(err)
		}
		if got, _, err := r.AllFloats(); !slices.Equal(got, values) || r.Type() != typ {
			t.Errorf("%v reads back as %v: %v", typ, r.Type(), err)
		}
		if typ == table.Float64 {
			var m mat.Dense
			if err := npy.Read(io.NewSectionReader(file, 0, math.MaxInt32), &m); err != nil || !mat.Equal(&m, mat.NewDense(10_000, 2, values)) {
				t.Errorf("npyio reads another matrix: %v", err)
			}
		}
	}
}

func TestArraysRefuseWhatTheyCannotHold(t *testing.T) {
	for typ, x := range map[table.Type]float64{table.Float32: 1e39, table.Int64: 1e19, table.Int32: math.Inf(-1), table.Int16: 32768} {
		w, _ := createArray(t, typ)
		if err := w.WriteFloats([]float64{1, 2, 3, x}); err == nil || !strings.HasPrefix(err.Error(), "row 2, column 2: "+typ.String()) {
			t.Errorf("%v in %v: %v", x, typ, err)
		}
	}
	if _, err := table.NewWriter(io.Discard, table.NPY, table.Shape{Width: 1}); err == nil {
		t.Error("an array was started on a writer that cannot seek")
	}
}

func BenchmarkWriteFloats(b *testing.B) {
	values := make([]float64, 200_000)
	for i := range values {
		values[i] = math.Sin(float64(i))
	}
	w, _ := table.NewWriter(io.Discard, table.CSV, table.Shape{Width: 1})
	for b.Loop() {
		if err := w.WriteFloats(values); err != nil {
			b.Fatal(err)
		}
	}
}
