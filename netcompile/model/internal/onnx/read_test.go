package onnx

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A graphCase is a line of the file that testdata/generate.py writes.
type graphCase struct {
	Name            string
	Model           []byte
	Points, Outputs [][]float64
	Refusal         string
}

func graphCases(t testing.TB) (cases []graphCase) {
	t.Helper()
	data, err := os.ReadFile("testdata/graphs.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c graphCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func evalAt(t *testing.T, c *poly.Circuit, x ...float64) []float64 {
	t.Helper()
	point := make(poly.Point, len(x))
	for i := range x {
		point[i], _ = rat.FromFloat(x[i])
	}
	values, err := c.Eval(point)
	if err != nil {
		t.Fatal(err)
	}
	floats := make([]float64, len(values))
	for i, value := range values {
		floats[i] = nearest(value)
	}
	return floats
}

func TestOperatorsAgreeWithONNXRuntime(t *testing.T) {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-5*(1+math.Abs(b)) }
	for _, c := range graphCases(t) {
		result, err := Read(c.Model, "")
		if c.Refusal != "" || err != nil {
			if c.Refusal == "" || err == nil || !strings.Contains(err.Error(), c.Refusal) {
				t.Errorf("%s: got the error %v, want %q", c.Name, err, c.Refusal)
			}
			continue
		}
		for i, x := range c.Points {
			if got := evalAt(t, result.Circuit, x...); !slices.EqualFunc(got, c.Outputs[i], near) {
				t.Errorf("%s:\ngot  %v\nwant %v", c.Name, got, c.Outputs[i])
			}
		}
	}
}

// graphOf starts a float32 graph whose input x has the given shape.
func graphOf(shape ...int) *writer {
	var dims message
	for _, n := range shape {
		dims = dims.bytes(shapeDim, message{}.int(dimValue, n))
	}
	tensorType := message{}.int(typeElement, int(numeric.Float32)).bytes(typeShape, dims)
	input := message{}.text(valueName, "x").bytes(valueType, message{}.bytes(typeTensor, tensorType))
	return &writer{graph: message{}.bytes(graphInput, input), element: numeric.Float32}
}

// file ends the graph with the given output.
func (w *writer) file(opset int, output string) []byte {
	graph := w.graph.bytes(graphOutput, message{}.text(valueName, output))
	return message{}.bytes(modelGraph, graph).bytes(modelOpset, message{}.int(opsetVersion, opset))
}

func mustRead(t *testing.T, data []byte) *Result {
	t.Helper()
	result, err := Read(data, "")
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// No runtime in use runs these opsets, so the values are worked out from the specification.
func TestOpsetsBefore7AlignByAxis(t *testing.T) {
	w := graphOf(1, 2, 2)
	sums := w.node("Add", "sums", []string{"x", w.floats("b", []float64{1, 10}, 2)}, intAttribute("broadcast", 1), intAttribute("axis", 1))
	result := mustRead(t, w.file(6, w.node("PRelu", "y", []string{sums, w.floats("slopes", []float64{2, 0.5}, 2)})))
	if got, want := evalAt(t, result.Circuit, 1, -3, 1, -12), []float64{2, -4, 11, -1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFirstAxisIsABatchOnlyIfSamplesStayApart(t *testing.T) {
	for axis, wantInputs := range []int{6, 2} {
		w := graphOf(3, 2)
		result := mustRead(t, w.file(18, w.node("ReduceMax", "y", []string{"x", w.ints("axes", []int{axis}, 1)})))
		if got := len(result.Circuit.Vars()); got != wantInputs || len(result.Notes) != axis {
			t.Errorf("a maximum along axis %d has %d inputs and the notes %q", axis, got, result.Notes)
		}
	}
}

func TestConvolutionsStaySparse(t *testing.T) {
	w := graphOf(1, 1, 28, 28)
	sums := w.node("Conv", "sums", []string{"x", w.floats("kernel", slices.Repeat([]float64{1}, 9), 1, 1, 3, 3)})
	units := mustRead(t, w.file(13, w.node("Relu", "y", []string{sums}))).Circuit.Units()
	if len(units) != 26*26 || slices.ContainsFunc(units, func(u poly.Unit) bool { return len(u.Args[0].Weights) != 9 }) {
		t.Errorf("got %d units, the first with %d weights", len(units), len(units[0].Args[0].Weights))
	}
}

func TestBatchNormalisationSaysWhenItRounds(t *testing.T) {
	for variance, wantNotes := range map[float64]int{4: 0, 2: 1} {
		w := graphOf(1, 1)
		one, epsilon := w.floats("one", []float64{1}, 1), message{}.text(attrName, "epsilon")
		y := w.node("BatchNormalization", "y", []string{"x", one, one, one, w.floats("variance", []float64{variance}, 1)}, epsilon)
		if notes := mustRead(t, w.file(15, y)).Notes; len(notes) != wantNotes {
			t.Errorf("the variance %v gives the notes %q", variance, notes)
		}
	}
}

func TestShapeMustFitTheStoredBytes(t *testing.T) {
	for _, shape := range [][]int{{2}, {4000, 4000}, {1 << 40, 1 << 40}, {-1}, {0, 1 << 40}} {
		w := graphOf(1, 1)
		_, err := Read(w.file(13, w.node("Add", "y", []string{"x", w.floats("b", []float64{1}, shape...)})), "")
		if err == nil || !strings.Contains(err.Error(), `tensor "b"`) {
			t.Errorf("one number under the shape %v: %v", shape, err)
		}
	}
}

func TestExternalDataStaysInTheFolder(t *testing.T) {
	outside := t.TempDir()
	dir, stranger := filepath.Join(outside, "model"), filepath.Join(outside, "stranger.data")
	two := []byte{0, 0, 0, 0, 0, 0, 0, 0x40} // 0 and 2, as float32
	err := errors.Join(os.MkdirAll(filepath.Join(dir, "sub"), 0o755),
		os.WriteFile(filepath.Join(dir, "sub", "w.data"), two, 0o644), os.WriteFile(stranger, two, 0o644))
	if err != nil {
		t.Fatal(err)
	}
	read := func(location, offset string) (*Result, error) {
		w := graphOf(1, 1)
		entry := func(key, value string) message { return message{}.text(entryKey, key).text(entryValue, value) }
		w.graph = w.graph.bytes(graphInitializer, message{}.text(tensorName, "w").int(tensorElement, int(numeric.Float32)).
			int(tensorLocation, 1).bytes(tensorExternal, entry("location", location)).bytes(tensorExternal, entry("offset", offset)))
		return Read(w.file(13, w.node("Mul", "y", []string{"x", "w"})), dir)
	}
	if result, err := read("sub/w.data", "4"); err != nil || evalAt(t, result.Circuit, 3)[0] != 6 {
		t.Errorf("data in a subfolder: %v", err)
	}
	refusals := [][3]string{
		{"../stranger.data", "4", "within the model's folder"},
		{"sub/../../stranger.data", "4", "within the model's folder"},
		{stranger, "4", "within the model's folder"},
		{"absent.data", "0", `"absent.data", which is missing`},
		{"sub", "0", "not a regular file"},
		{"sub/w.data", "5", "too short"},
		{"sub/w.data", "-4", "damaged"},
	}
	if os.Symlink(stranger, filepath.Join(dir, "link.data")) == nil {
		refusals = append(refusals, [3]string{"link.data", "4", "within the model's folder"})
	}
	for _, c := range refusals {
		if _, err := read(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s at %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestDocsListEveryOperator(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/models.md")
	if err != nil {
		t.Fatal(err)
	}
	operatorsOnce.Do(fillOperators)
	for name := range operators {
		if name = strings.TrimPrefix(name, mlDomain+"."); !bytes.Contains(page, []byte("`"+name+"`")) {
			t.Errorf("docs/models.md lacks %s", name)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range graphCases(f) {
		f.Add(c.Model)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		if result, err := Read(data, dir); err == nil {
			evalAt(t, result.Circuit, make([]float64, len(result.Circuit.Vars()))...)
		}
	})
}
