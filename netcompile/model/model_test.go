package model_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

var relu = model.Options{Activation: "relu"}

// open reads data as the contents of a file with the given extension.
func open(t testing.TB, extension string, data []byte, opts model.Options) (*model.Model, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "net"+extension)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return model.Open(path, opts)
}

// outcome returns the values of a model at the point x, or else the error of reading it.
func outcome(m *model.Model, err error, x ...int64) string {
	if err != nil {
		return err.Error()
	}
	values, err := m.Circuit.Eval(rat.Ints(x...))
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(values)
}

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s:\ngot  %s\nwant %s", what, got, want)
	}
}

// The exports come from PyTorch, scikit-learn and NumPy, and their expected outputs from onnxruntime or PyTorch.
func TestExportedModels(t *testing.T) {
	var cases map[string]struct {
		Points, Outputs [][]float64
		Tolerance       float64
		NamesOneOf      []string `json:"names_one_of"`
	}
	data, err := os.ReadFile("testdata/exports/expected.json")
	if err = errors.Join(err, json.Unmarshal(data, &cases)); err != nil {
		t.Fatal(err)
	}
	for name, c := range cases {
		m, err := model.Open(filepath.Join("testdata/exports", name), relu)
		if err != nil || c.NamesOneOf != nil {
			_, cause, _ := strings.Cut(strings.ToLower(fmt.Sprint(err)), name)
			if !slices.ContainsFunc(c.NamesOneOf, func(word string) bool { return strings.Contains(cause, strings.ToLower(word)) }) {
				t.Errorf("%s: got the error %v, want one of %q", name, err, c.NamesOneOf)
			}
			continue
		}
		near := func(got rat.Rat, want float64) bool {
			f, _ := got.Float64()
			return math.Abs(f-want) <= c.Tolerance
		}
		for i, floats := range c.Points {
			x := make(poly.Point, len(floats))
			for j, f := range floats {
				x[j], _ = rat.FromFloat(f)
			}
			if got, err := m.Circuit.Eval(x); err != nil || !slices.EqualFunc(got, c.Outputs[i], near) {
				t.Errorf("%s at %v: got %v, %v, want %v", name, floats, got, err, c.Outputs[i])
			}
		}
	}
}

func TestModelsSayHowTheyWereRead(t *testing.T) {
	for _, c := range []struct {
		name, note string
		head       model.Head
		chain      bool
	}{
		{"legacy_sigmoid_tail.onnx", "logits", model.Sigmoid, true},
		{"legacy_flatten_softmax.onnx", "logits", model.Softmax, true},
		{"dynamo_dynamic_batch.onnx", "logits", model.Softmax, true},
		{"sklearn_binary_scaler.onnx", "logits", model.Sigmoid, true},
		{"legacy_batchnorm.onnx", "rounded", model.NoHead, true},
		{"legacy_batch4.onnx", "batch", model.NoHead, true},
		{"legacy_residual_concat.onnx", "[]", model.NoHead, false},
		{"named_layers.safetensors", "input, hidden, output, with relu", model.NoHead, true},
	} {
		m, err := model.Open(filepath.Join("testdata/exports", c.name), relu)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, c.name, fmt.Sprint(m.Notes), c.note)
		if m.Head != c.head || c.chain != (m.Network != nil) {
			t.Errorf("%s has the head %v and the network %v", c.name, m.Head, m.Network)
		}
	}
}

func TestFilesThatHoldNoModel(t *testing.T) {
	for _, c := range [][3]string{
		{".onnx", "", "the file is empty"},
		{".ONNX", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		{".onnx", "<!DOCTYPE html>", "not an ONNX file"},
		{".safetensors", "<!DOCTYPE html>", "not a safetensors file"},
		{".pt", "<!DOCTYPE html>", "not a PyTorch file"},
		{".npz", "PK\x03\x04", "damaged or cut short"},
		{".h5", "\x89HDF", "convert the model to ONNX"},
		{".txt", "1", "a model file's name ends in"},
	} {
		m, err := open(t, c[0], []byte(c[1]), relu)
		expect(t, c[0]+" "+c[1], outcome(m, err), c[2])
	}
}

func TestFilesCutShortAreRefused(t *testing.T) {
	for _, name := range []string{"exports/legacy_batch1.onnx", "exports/state_dict.safetensors", "exports/keras_layout.npz", "torch/views.pt", "torch/legacy.pt"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		for length := 1; length < len(data); length += 29 {
			if _, err := open(t, filepath.Ext(name), data[:length], relu); err == nil {
				t.Errorf("the first %d bytes of %s were read", length, name)
			}
		}
	}
}
