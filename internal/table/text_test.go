package table_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/rat"
)

var xy = table.Options{
	Columns:   []string{"x", "y"},
	Canonical: func(name string) (string, error) { return strings.Trim(name, "$"), nil },
}

// readBothWays returns the exact rows as text, having checked that the floats are their roundings.
func readBothWays(t *testing.T, open func() io.Reader, opts table.Options) (string, error) {
	t.Helper()
	r, err := table.NewReader(open(), opts)
	if err != nil {
		return "", err
	}
	defer r.Close()
	rows, err := r.AllExact()
	again, _ := table.NewReader(open(), opts)
	defer again.Close()
	floats, _, floatErr := again.AllFloats()
	if err != nil || floatErr != nil {
		if err != nil && fmt.Sprint(floatErr) != err.Error() {
			t.Errorf("exactly: %v\nas floats: %v", err, floatErr)
		}
		return "", floatErr
	}
	if !slices.EqualFunc(slices.Concat(rows...), floats, func(x rat.Rat, f float64) bool { nearest, _ := x.Float64(); return nearest == f }) {
		t.Errorf("the floats of %v are %v", rows, floats)
	}
	return fmt.Sprint(rows), nil
}

func readText(t *testing.T, text string, opts table.Options) (string, error) {
	t.Helper()
	return readBothWays(t, func() io.Reader { return iotest.OneByteReader(strings.NewReader(text)) }, opts)
}

func TestOrdinaryFiles(t *testing.T) {
	const want = "[[3/2 -2] [1/10 4000] [7 -inf]]"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("x\ty\r\n1.5\t-2\r\n0.1\t4000\r\n7\t-inf\r\n")
	for name, text := range map[string]string{
		"bare":              "1.5,-2\n0.1,4000\n7,-inf",
		"header":            "x,y\n1.5,-2\n0.1,4e3\n7,-Inf\n",
		"fractions":         "3/2, −2\n1/10, +4000\n7.0, -∞\n",
		"Windows":           "\ufeffX,Y \r\n1.5,-2\r\n\r\n0.1,4000\r\n7,-inf\r\n,\r\n",
		"old Mac":           "x,y\r1.5,-2\r0.1,4000\n7,-inf\r",
		"Unicode text":      utf16,
		"semicolons":        "sep=;\nx;y;\n1,5;-2;\n0,1;4000;\n7;-inf;\n",
		"bare semicolons":   "Results, 2024\n1,5;-2,0\n0,1;4000,0\n7,0;-inf\n",
		"quoted commas":     "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"0,1\",\"4000\"\n\"7\",\"-inf\"\n",
		"commas and tabs":   "1.5,\t-2\n0.1,\t4000\n7,\t-inf\n",
		"savetxt":           "# made by hand\n1.500000000000000000e+00 -2.0e+00\n  1e-1   4000 \n# more\n7\t-inf\n",
		"pandas":            ",x,y\n0,1.5,-2\n5,0.1,4000\n2,7,-inf\n",
		"pandas twice":      ",Unnamed: 0,a,b\n0,0,1.5,-2\n1,1,0.1,4000\n2,2,7,-inf\n",
		"pandas, no names":  "\t0\t1\n0\t1.5\t-2\n1\t0.1\t4000\n2\t7\t-inf\n",
		"pandas, printed":   "     a     b\n0  1.5    -2\n1  0.1  4000\n2    7  -inf\n",
		"write.csv":         "\"\",\"V1\",\"V2\"\n\"1\",1.5,-2\n\"2\",0.1,4000\n\"3\",7,-Inf\n",
		"write.table":       "\"x\" \"y\"\n\"4\" 1.5 -2\n\"2\" 0.1 4000\n\"9\" 7 -Inf\n",
		"row names":         "first,1.5,-2\nsecond,0.1,4000\nthird,7,-inf\n",
		"numbered":          "#,x,y\n1,1.5,-2\n2,0.1,4000\n3,7,-inf\n",
		"title":             "The 5\" disc,\n\n1.5,-2\n0.1,4000\n7,-inf\n",
		"title and spaces":  "Values of x in run 5\n1.5 -2\n0.1 4000\n7 -inf\n",
		"details":           "Exported,2024-01-05\nRows,3\n2024-01-05\nfirst,second\n1.5,-2\n0.1,4000\n7,-inf\n",
		"remarks":           "a,b,Remarks\n1.5,-2,checked\n0.1,4000,\n7,-inf,see above\n",
		"code fence":        "```csv\nx,y\n1.5,-2\n0.1,4000\n7,-inf\n```\n",
		"quote in a remark": "# a \"remark\n1.5,-2\n0.1,4000\n7,-inf\n",
	} {
		for _, opts := range []table.Options{xy, {}} {
			if got, err := readText(t, text, opts); got != want {
				t.Errorf("%s, columns %v: got %s, %v", name, opts.Columns, got, err)
			}
		}
	}
	for name, text := range map[string]string{
		"reversed":       "$y$,x\n-2,1.5\n4000,0.1\n-inf,7\n",
		"other columns":  "X,note,y,x,when\n1,\"a, \"\"b\"\"\nc\",-2,1.5,\n2,,4000,0.1,\n3,item 5,-inf,7,today\n",
		"words and tabs": "name\tx\ty\nitem 1\t1.5\t-2\nitem 2\t0.1\t4000\nitem 3\t7\t-inf\n",
		"savetxt header": "# y x\n-2,1.5\n4000,0.1\n-inf,7\n",
		"numbers, label": ",0,1,label\n0,1.5,-2,4\n1,0.1,4000,5\n2,7,-inf,6\n",
		"bare index":     "0,1.5,-2\n1,0.1,4000\n2,7,-inf\n",
		"labels":         "p0,p1,label\n1.5,-2,cat\n0.1,4000,dog\n7,-inf,cat\n",
	} {
		if got, err := readText(t, text, xy); got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestRowsThatOnlyLookSpecial(t *testing.T) {
	for text, want := range map[string]string{
		"0,1\n1,0\n":                       "[[0 1] [1 0]]",
		"1,5\n2,5\n3,5\n":                  "[[1 5] [2 5] [3 5]]",
		"My points\n1 2 3\n2 5 6\n3 1 1\n": "[[1 2 3] [2 5 6] [3 1 1]]",
		"inf,-inf\n1,2\n":                  "[[inf -inf] [1 2]]",
		"e1,e2\n1,2\n":                     "[[1 2]]",
		"1.234,2\n":                        "[[617/500 2]]",
		"1,234;2\n":                        "[[617/500 2]]",
		"1.234;0.5\n":                      "[[617/500 1/2]]",
		"1.234\n":                          "[[617/500]]",
	} {
		if got, err := readText(t, text, table.Options{}); got != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "empty",
		"x,y\n":                          "no row of numbers",
		"x,y\n1,2\n\n3,NaN\n":            `line 4, column 2 ("y"): "NaN" stands for a missing value`,
		"NA,NA\n1,2\n":                   `line 1, column 1: "NA"`,
		"about 5,2\n1,2\n":               `line 1, column 1: "about 5" is not a number`,
		"1.2.3,2\n1,2\n":                 `line 1, column 1: "1.2.3"`,
		"1;2\n1,2\n3,4\n":                "line 1 has 1 column",
		"5\n1,2\n3,4\n":                  "line 1 has 1 column",
		",2\n1,2\n":                      "line 1, column 1: the value is missing",
		"1,2\n#N/A,3\n":                  `line 2, column 1: "#N/A"`,
		"1,2\n#DIV/0!,3\n":               `line 2, column 1: "#DIV/0!"`,
		"1,2\n####,3\n":                  `line 2, column 1: "####"`,
		"1,2\n3,4\nTotal 5\n":            "line 3 has 1 column",
		"x,y\nm,s\n1,2\n":                `line 2, column 1 ("x"): "m" is not a number`,
		"x,y\n1,5,2\n2,5,3\n3,5,4\n":     "line 2 has 3 columns, and line 1 has 2: a decimal or thousands comma",
		"x,y\n\"1,234.5\",2\n":           "thousands separators",
		"x\ty\n1,234\t2\n":               "either a decimal or a number of thousands: write 1,2340 for the decimal, or 1234",
		"x;y\n1.234;2,5\n":               "either a decimal or a number of thousands",
		"x;y\n1.234;2\n":                 "either a decimal or a number of thousands",
		"0,1\n0.5,1.5\n2.5,3.0\n":        "column numbers that pandas writes",
		"x,z\n1,2\n":                     `no column named "y"`,
		"x,y,x\n1,2,3\n":                 `several columns named "x"`,
		"1,2,3\n4,5,6\n":                 "3 columns of values for 2 variables (x, y)",
		"0x10,2\n3,4\n":                  `"0x10" is not a number`,
		"1,2\n1_000,2\n":                 `"1_000" is not a number`,
		"1,2\n1e999999999,2\n":           "too long",
		"1,2\n1e400,2\n":                 "beyond the range",
		"1,2\n3,4\n\"5,6\n7,8\n":         "line 3: the quotation marks",
		"x,y,n\n1,2,\"a\nb\"\n3,four,\n": "line 4, column 2",
		"PK\x03\x04":                     "zip archive",
		"1\x002\x00":                     "not text",
	} {
		if got, err := readText(t, text, xy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestLongLines(t *testing.T) {
	const width = 100_000
	line := strings.Repeat("1.5,", width-1) + "2"
	r, err := table.NewReader(iotest.HalfReader(strings.NewReader(line+"\r\n"+line)), table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if values, _, err := r.AllFloats(); err != nil || len(values) != 2*width || values[2*width-1] != 2 {
		t.Errorf("got %d values, %v", len(values), err)
	}
	for cells, want := range map[int]string{1<<25 + 1: "longer than 64 MiB", 1 << 22: "more than 4194304 columns"} {
		if _, err := table.NewReader(strings.NewReader(strings.Repeat("1,", cells)), xy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a line of %d cells: %v", cells, err)
		}
	}
}

func TestHugeNumbersAreLimited(t *testing.T) {
	r, err := table.NewReader(strings.NewReader(strings.Repeat("1e-9999,1e9999\n", 10_000)), xy)
	if err == nil {
		_, err = r.AllExact()
	}
	if err == nil || !strings.Contains(err.Error(), "which is the limit") {
		t.Error(err)
	}
}

func TestLabelsNamesAndNotes(t *testing.T) {
	r, err := table.NewReader(strings.NewReader("Pets\n,Label,a,b\n0,cat,1,2\n1,'=dog,3,0.1\n"), table.Options{Label: "label"})
	if err != nil {
		t.Fatal(err)
	}
	rows, err := r.ReadFloats(make([]float64, 100))
	exact, _ := r.Exact(1)
	got := fmt.Sprintln(rows, err, r.Names(), r.Label(0), r.Label(1), exact, r.Place(1), len(r.Notes()))
	if want := "2 <nil> [a b] cat =dog [3 1/10] line 4 2\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestFloatsAreNearest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[-+]?[0-9]{1,10}(\.[0-9]{1,12})?(e-?[0-9]{1,2})?`).Draw(t, "cell")
		want, _ := strconv.ParseFloat(cell, 64)
		for _, text := range []string{cell + ",0.5", strings.ReplaceAll(cell, ".", ",") + ";0,5"} {
			r, err := table.NewReader(strings.NewReader(text), table.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got, _, err := r.AllFloats(); err != nil || got[0] != want {
				t.Fatalf("%s is %v, %v", text, got, err)
			}
		}
	})
}

func points(rows int, separator string) string {
	var text strings.Builder
	for i := range rows {
		fmt.Fprint(&text, math.Sin(float64(i)), separator, float64(i)/8, "\n")
	}
	return text.String()
}

func TestEarliestFaultOnAnyNumberOfThreads(t *testing.T) {
	text := points(9000, ",") + "1,first\n" + points(9000, ",") + "second,1\n"
	for _, threads := range []int{1, 5} {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		r, _ := table.NewReader(strings.NewReader(text), xy)
		if _, err := r.ReadFloats(make([]float64, 40000)); !strings.HasPrefix(fmt.Sprint(err), "line 9001, column 2") {
			t.Errorf("%d threads: %v", threads, err)
		}
	}
}

func TestRowsCostNoAllocation(t *testing.T) {
	for _, text := range []string{points(20000, ","), points(20000, " "), strings.ReplaceAll(points(20000, ";"), ".", ",")} {
		r, _ := table.NewReader(strings.NewReader(text), xy)
		batch := make([]float64, 2000)
		if n := testing.AllocsPerRun(10, func() {
			if _, err := r.ReadFloats(batch); err != nil {
				t.Fatal(err)
			}
		}); n > 3 {
			t.Errorf("%v allocations for 1000 rows like %.30q", n, text)
		}
	}
}

func BenchmarkReadFloats(b *testing.B) {
	text, batch := points(200_000, ","), make([]float64, 1<<16)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		r, err := table.NewReader(strings.NewReader(text), xy)
		for err == nil {
			_, err = r.ReadFloats(batch)
		}
		if !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add("Title\n,x,y\n0,1.5,\"2\"\n")
	f.Add("# x y\n1,5 2\r")
	f.Add(string(array("<f4", false, "2, 1", make([]byte, 8))))
	f.Add(string(array(">i2", true, "2, 2", make([]byte, 8))))
	f.Fuzz(func(t *testing.T, text string) {
		for _, opts := range []table.Options{xy, {Label: "label"}} {
			r, err := table.NewReader(strings.NewReader(text), opts)
			if err != nil {
				continue
			}
			values, _, err := r.AllFloats()
			if err == nil && (len(values) == 0 || slices.ContainsFunc(values, math.IsNaN)) {
				t.Errorf("read %v", values)
			}
		}
	})
}
