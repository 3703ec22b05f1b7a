package model_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func TestJSONSpellings(t *testing.T) {
	const plain = `{"layers": [{"weights": [[0.1, 0], [-1, 2]], "bias": [0, -9], "threshold": ["-inf", 0]}]}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for _, text := range []string{
		plain, utf16, "\uFEFF" + strings.ReplaceAll(plain, " ", "\r\n\t"),
		strings.Replace(plain, `"-inf"`, "-Infinity", 1),
		strings.Replace(plain, "0.1", `"1\/10"`, 1),
		strings.Replace(plain, "0.1", "1E-1", 1),
		`{"layers": [{"name": "a]", "weights": [{"0": "0.1"}, {"1": 2, "0": -1}], "bias": [0, -9], "threshold": ["-inf", 0]}], "inputs": 2, "loss": {}}`,
		`{"layers": [{"weights": [[0.1, 0], [0, 0]], "bias": null, "activation": "ReLU"}]}`,
	} {
		m, err := model.ReadJSON(strings.NewReader(text))
		expect(t, text, outcome(m, err, 3, 4), "[3/10 0]")
	}
}

func TestJSONRefusals(t *testing.T) {
	layer := func(fields string) string { return `{"layers": [{` + fields + `}]}` }
	weight := func(text string) string { return layer(`"weights": [[` + text + `]], "activation": "relu"`) }
	for _, c := range [][2]string{
		{`[1]`, `a list of one or more "layers"`},
		{"{\"layers\":\n [1/2]}", "line 2, column 4: not valid JSON"},
		{`{"format": "tropic-network", "version": 2}`, "upgrade tropic"},
		{`{"activation": "relu", "layers": []}`, "no effect outside a layer"},
		{layer(`"weights": [[1]]`), "layer 1 has no activation"},
		{layer(`"weights": [[1]], "activation": "tanh"`), `unknown activation "tanh"`},
		{layer(`"weights": [[1]], "activation": "relu", "threshold": [0]`), "has both"},
		{layer(`"weights": [[1]], "activation": "relu", "biases": [0]`), `unknown key "biases"`},
		{layer(`"weights": [[1]], "weights": [[2]], "activation": "relu"`), "given twice"},
		{layer(`"weights": [[1]], "bias": [1, 2], "activation": "relu"`), `"bias" has length 2`},
		{layer(`"weights": [[1], [1, 2]], "activation": "relu"`), "layer 1, unit 2: the row has length 2, not 1"},
		{layer(`"weights": [[1]], "threshold": ["inf"]`), "it is +inf"},
		{layer(`"weights": [{"0": 1}], "activation": "relu"`), `add "inputs"`},
		{`{"inputs": 2, "layers": [{"weights": [{"2": 1}], "activation": "relu"}]}`, "a position from 0 to 1"},
		{`{"inputs": 2000000000, "layers": [{"weights": [{}], "activation": "relu"}]}`, "the limit is"},
		{weight(`"-inf"`), "must be finite"},
		{weight("NaN"), "may have diverged"},
		{weight("1,"), "remove the comma"},
		{weight("1 // one"), "remove the comment"},
		{`{'layers': []}`, "double quotation marks"},
		{`{"layers": [`, "cut short"},
		{weight(`"1/0"`), "not a number"},
		{weight(`1e999999999`), "the limit on a power of ten"},
		{weight(strings.Repeat("7", rat.MaxDigits+1)), "the limit is"},
		{weight(strings.Repeat("1e-9999,", 9999) + "1"), "too many digits"},
		{weight(strings.Repeat("[", 100_000)), "exceeded max depth"},
	} {
		m, err := model.ReadJSON(strings.NewReader(c[0]))
		expect(t, fmt.Sprintf("%.100s", c[0]), outcome(m, err), c[1])
	}
}

// networks draws networks with dense and sparse layers and every kind of threshold, whose numbers are from the list.
func networks(numbers ...string) *rapid.Generator[*netcompile.Network] {
	number := rapid.Map(rapid.SampledFrom(numbers), rat.MustParse)
	return rapid.Custom(func(t *rapid.T) *netcompile.Network {
		n := &netcompile.Network{Inputs: rapid.SampledFrom([]int{1, 3, 40, 9000}).Draw(t, "inputs")}
		width := n.Inputs
		for range rapid.IntRange(1, 3).Draw(t, "layers") {
			var layer netcompile.Layer
			thresholds := rapid.SampledFrom([][]string{{"0"}, {"-inf"}, {"0", "-inf", "-2.5"}}).Draw(t, "thresholds")
			for range rapid.IntRange(1, 5).Draw(t, "units") {
				row := poly.Constant(number.Draw(t, "bias"))
				for range rapid.IntRange(0, 6).Draw(t, "weights") {
					node := poly.Node(rapid.IntRange(0, width-1).Draw(t, "node"))
					row.Weights = append(row.Weights, poly.Weight{Node: node, Value: number.Draw(t, "weight")})
				}
				layer.Rows = append(layer.Rows, row)
				layer.Thresholds = append(layer.Thresholds, rat.MustParse(rapid.SampledFrom(thresholds).Draw(t, "threshold")))
			}
			n.Layers, width = append(n.Layers, layer), len(layer.Rows)
		}
		return n
	})
}

func TestJSONReadsBackUnitForUnit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := networks("0", "-1", "0.1", "1/3", "1e30", "-1e-30", "0.1234567890123456").Draw(t, "network")
		var file bytes.Buffer
		if err := model.WriteJSON(&file, n); err != nil {
			t.Fatal(err)
		}
		m, err := model.ReadJSON(&file)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := n.Circuit()
		if diff := cmp.Diff(want.Units(), m.Circuit.Units(), cmpopts.EquateEmpty()); diff != "" || m.Network.Inputs != n.Inputs {
			t.Fatalf("%d inputs\n%s", m.Network.Inputs, diff)
		}
	})
}

func TestONNXReadsBackAsTheSameFunction(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		n := networks("0", "-1", "0.375", "7", "16777217").Draw(r, "network")
		var file bytes.Buffer
		if _, err := model.WriteONNX(&file, n); err != nil {
			r.Fatal(err)
		}
		x, source := make([]int64, n.Inputs), rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "point"), 0))
		for i := range x {
			x[i] = source.Int64N(19) - 9
		}
		c, err := n.Circuit()
		want := outcome(&model.Model{Circuit: c}, err, x...)
		if m, err := open(t, ".onnx", file.Bytes(), model.Options{}); outcome(m, err, x...) != want {
			r.Fatalf("got %s, want %s", outcome(m, err, x...), want)
		}
	})
}

func TestONNXSaysWhatItCannotHold(t *testing.T) {
	for weight, want := range map[string]string{
		"0.5": "[] <nil>", "16777217": "takes and gives float64", "1/3": "rounded 1, first 1/3 in layer 1, unit 1", "1e400": "write JSON instead",
	} {
		n := &netcompile.Network{Layers: []netcompile.Layer{{Rows: []poly.Affine{poly.Constant(rat.MustParse(weight))}, Thresholds: rat.Ints(0)}}}
		expect(t, weight, fmt.Sprint(model.WriteONNX(io.Discard, n)), want)
	}
}

func BenchmarkOpen(b *testing.B) {
	n, err := netcompile.Random(rand.New(rand.NewPCG(1, 2)), []int{784, 128, 128, 10}, poly.Reals)
	if err != nil {
		b.Fatal(err)
	}
	var onnx, fractions, decimals bytes.Buffer
	if _, err := model.WriteONNX(&onnx, n); err != nil {
		b.Fatal(err)
	}
	if err := model.WriteJSON(&fractions, n); err != nil {
		b.Fatal(err)
	}
	for i, text := range strings.Split(fractions.String(), `"`) { // as Python prints a tensor's list
		if x, err := rat.Parse(text); err == nil && i%2 == 1 {
			f, _ := x.Float64()
			fmt.Fprint(&decimals, f)
		} else if i%2 == 1 {
			fmt.Fprintf(&decimals, "%q", text)
		} else {
			decimals.WriteString(text)
		}
	}
	for name, file := range map[string]*bytes.Buffer{"net.onnx": &onnx, "fractions.json": &fractions, "decimals.json": &decimals} {
		path := filepath.Join(b.TempDir(), name)
		if err := os.WriteFile(path, file.Bytes(), 0o644); err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := model.Open(path, model.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Every later release must read version 1 of the format.
func TestJSONOfVersion1(t *testing.T) {
	m, err := model.Open("testdata/network-v1.json", model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := m.Circuit.Eval(rat.Ints(3, 1)); err != nil || fmt.Sprint(got) != "[85/7 -1]" {
		t.Errorf("values %v, error %v", got, err)
	}
}

func TestUnreadableNetworksAreNotWritten(t *testing.T) {
	layer := netcompile.Layer{Rows: []poly.Affine{poly.Node(0).Affine()}, Thresholds: rat.Ints(0)}
	n := &netcompile.Network{Inputs: 1<<18 + 1, Layers: []netcompile.Layer{layer}}
	var file bytes.Buffer
	_, errONNX := model.WriteONNX(&file, n)
	for _, err := range []error{model.WriteJSON(&file, n), errONNX} {
		if !errors.Is(err, poly.ErrTooLarge) || file.Len() > 0 {
			t.Errorf("wrote %d bytes, with the error %v", file.Len(), err)
		}
	}
}
