package model_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/rat"
)

func ExampleOpen() {
	m, err := model.Open("testdata/exports/legacy_sigmoid_tail.onnx", model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Circuit.Vars(), m.Head)
	fmt.Println(m.Notes[0])
	// Output:
	// [x1 x2] sigmoid
	// the final Sigmoid was dropped, so the outputs are logits
}

func ExampleOpen_stateDict() {
	m, err := model.Open("testdata/torch/views.pt", model.Options{Activation: "relu"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Notes[0])
	fmt.Println(m.Circuit.Eval(rat.Ints(1, 3)))
	// Output:
	// read as the layers hidden, output, with relu after each but the last
	// [11/2] <nil>
}

func ExampleWriteJSON() {
	m, err := model.ReadJSON(strings.NewReader(`{"layers": [{"weights": [["1/2", "1/3"]], "threshold": [0]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	if err := model.WriteJSON(os.Stdout, m.Network); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"format": "tropic-network", "version": 1, "inputs": 2, "layers": [
	//   {"weights": [
	//     [0.5, "1/3"]],
	//    "bias": [0],
	//    "activation": "relu"}
	// ]}
}

func ExampleWriteONNX() {
	m, err := model.ReadJSON(strings.NewReader(`{"layers": [{"weights": [["1/3"]], "activation": "relu"}]}`))
	if err != nil {
		log.Fatal(err)
	}
	notes, err := model.WriteONNX(io.Discard, m.Network)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(notes, "\n"))
	// Output:
	// the ONNX model takes and gives float64, as float32 cannot hold its weights
	// ONNX cannot hold every number exactly: it rounded 1, first 1/3 in layer 1, unit 1; JSON is exact
}
