package model_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/poly"
)

type array struct {
	name, shape string
	values      []float64
}

func named(name, shape string, values ...float64) array { return array{name, shape, values} }

func (a array) bytes() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, a.values)
	return data
}

func safetensors(arrays ...array) []byte {
	var entries []string
	var body []byte
	for _, a := range arrays {
		start := len(body)
		body = append(body, a.bytes()...)
		entries = append(entries, fmt.Sprintf(`%q: {"dtype": "F64", "shape": [%s], "data_offsets": [%d, %d]}`, a.name, a.shape, start, len(body)))
	}
	header := "{" + strings.Join(entries, ", ") + "}"
	return append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), body...)
}

func npz(arrays ...array) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file) // writing to memory cannot fail
	for _, a := range arrays {
		header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%s,), }\n", a.shape)
		member, _ := w.CreateHeader(&zip.FileHeader{Name: a.name + ".npy"})
		_, _ = member.Write(append(append([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, byte(len(header)), 0}, header...), a.bytes()...))
	}
	_ = w.Close()
	return file.Bytes()
}

// digitLayers returns layers x ↦ 10x + d, so that a model's value at 0 spells the order in which they were chained.
func digitLayers(names ...string) (arrays []array) {
	for i, name := range names {
		arrays = append(arrays, named(name+".bias", "1", float64(i+1)), named(name+".weight", "1,1", 10))
	}
	return arrays
}

func TestOrderOfLayers(t *testing.T) {
	const unsettled = "does not settle the order"
	for _, c := range []struct{ names, order, fromSafetensors, fromNPZ string }{
		{"10 2 4", "", "[231]", "[231]"},
		{"net.fc3 net.fc10 net.fc1", "", "[312]", "[312]"},
		{"dense_1 dense dense_2", "", "[213]", "[213]"},
		{"stem mix head", "", unsettled, "[123]"},
		{"head mix stem", "", unsettled, unsettled},
		{"module.head module.mix module.stem", "stem head mix", "[312]", "[312]"},
		{"head mix", "stem", "does not name one layer", "does not name one layer"},
		{"0 1 3", "", "no room for an activation", "no room for an activation"},
	} {
		arrays, opts := digitLayers(strings.Fields(c.names)...), model.Options{Activation: "relu", Order: strings.Fields(c.order)}
		m, err := open(t, ".safetensors", safetensors(arrays...), opts)
		expect(t, c.names+" in safetensors", outcome(m, err, 0), c.fromSafetensors)
		m, err = open(t, ".npz", npz(arrays...), opts)
		expect(t, c.names+" in npz", outcome(m, err, 0), c.fromNPZ)
	}
}

func TestLayoutsAndStrayTensors(t *testing.T) {
	square := func(name string) array { return named(name, "2,2", 1, 2, 3, 4) }
	for _, c := range []struct {
		arrays []array
		want   string
	}{
		{[]array{square("fc.weight")}, "[1 3]"},
		{[]array{square("dense/kernel:0")}, "[1 2]"},
		{[]array{square("W1")}, "whether a matrix has a row or a column for each unit"},
		{[]array{named("W1", "2,3", 1, 2, 3, 4, 5, 6), named("b1", "3", 0, 0, 1)}, "[1 2 4]"},
		{[]array{square("fc.weight"), named("scale", "1", 2)}, "does not say what is done with them: scale"},
		{[]array{square("fc.weight"), named("conv.weight", "1,1,1,1", 2)}, "does not say what is done with them: conv.weight"},
		{[]array{square("fc.weight"), named("fc.bias", "3", 1, 2, 3)}, "do not fit into one chain"},
		{[]array{named("fc.weight", "1,2", 1, math.NaN())}, "NaN"},
		{[]array{named("fc.weight", "1,2", 1, math.Inf(1))}, "infinite"},
		{[]array{named("fc.weight", "3000,3000", 1)}, "calls for more than the 8 bytes stored"},
		{[]array{named("fc.weight", "4000000000,4000000000", 1)}, "which is the limit"},
	} {
		m, err := open(t, ".npz", npz(c.arrays...), relu)
		expect(t, fmt.Sprint(c.arrays), outcome(m, err, 1, 0), c.want)
	}
}

func TestActivations(t *testing.T) {
	file := safetensors(named("0.weight", "2,1", -8, 8), named("2.weight", "2,2", 1, 0, 0, 1))
	for name, want := range map[string]string{
		"ReLU": "[0 8]", "relu6": "[0 6]", "hardtanh": "[-1 1]", "abs": "[8 8]", "linear": "[-8 8]",
		"leaky_relu": "[-2/25 8]", "leaky-relu:1/4": "[-2 8]", "leaky_relu:2": "[-16 8]",
		"": "give it with --activation", "tanh": "unknown activation", "relu:2": "unknown activation", "leaky_relu:inf": "not a finite number",
	} {
		m, err := open(t, ".safetensors", file, model.Options{Activation: name})
		expect(t, name, outcome(m, err, 1), want)
	}
}

func TestTorchFilesAreReadButNeverRun(t *testing.T) {
	dir, err := filepath.Abs("testdata/torch")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for _, name := range []string{"legacy.pt", "views.pt", "parameters.pt", "trap.ckpt"} {
		m, err := model.Open(filepath.Join(dir, name), relu)
		expect(t, name, outcome(m, err, 1, 3), "[11/2]")
	}
	if made, err := os.ReadDir("."); err != nil || len(made) > 0 {
		t.Errorf("reading left %v, %v", made, err)
	}
}

func TestArchivesCannotExpandWithoutLimit(t *testing.T) {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "arr_0.npy", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	for _, extension := range []string{".npz", ".pt"} {
		if _, err := open(t, extension, file.Bytes(), relu); !errors.Is(err, poly.ErrTooLarge) {
			t.Errorf("%s: %v", extension, err)
		}
	}
}
