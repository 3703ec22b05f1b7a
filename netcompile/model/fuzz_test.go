package model_test

import (
	"os"
	"testing"

	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/poly"
)

// fuzz checks that any file gives an error or a model that can be evaluated.
func fuzz(f *testing.F, extension string, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := model.ReadAs(extension, data, relu)
		if err != nil {
			return
		}
		if _, err := m.Circuit.Eval(make(poly.Point, len(m.Circuit.Vars()))); err != nil {
			t.Error(err)
		}
	})
}

func FuzzJSON(f *testing.F) {
	fuzz(f, ".json", []byte(`{"inputs": 2, "layers": [{"weights": [[1, "1/3"], {"1": 2e1}], "bias": [0, 1], "threshold": [-Infinity, 0]},
		{"weights": [[1, -0.5]], "activation": "linear", "name": "\"["}]}`))
}

func FuzzNNet(f *testing.F) { fuzz(f, ".nnet", []byte(nnetFile)) }

func FuzzSafetensors(f *testing.F) {
	fuzz(f, ".safetensors", safetensors(digitLayers("fc1", "fc2")...), safetensors(named("W", "1,2", 1, 2), named("b", "2", 3, 4)))
}

// FuzzNPZ varies what an archive holds, since a changed byte of the archive itself only fails its checksum.
func FuzzNPZ(f *testing.F) {
	f.Add("arr_0", "1,2", "arr_1", "2")
	f.Add("fc.weight", "2,1", "fc.bias", "2")
	f.Fuzz(func(t *testing.T, name1, shape1, name2, shape2 string) {
		m, err := model.ReadAs(".npz", npz(named(name1, shape1, 1, 2), named(name2, shape2, 3, 4)), relu)
		if err == nil && m.Network == nil {
			t.Error("a ReLU perceptron is not a chain of layers")
		}
	})
}

func FuzzTorch(f *testing.F) {
	seed, err := os.ReadFile("testdata/torch/legacy.pt") // its pickles have no checksum
	if err != nil {
		f.Fatal(err)
	}
	fuzz(f, ".pt", seed)
}
