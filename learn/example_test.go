package learn_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/learn"
	"github.com/tropic/tropic/netcompile/model"
)

func Example() {
	ctx := context.Background()
	data, err := learn.ReadData(strings.NewReader("x,y,label\n0,0,same\n0,1,other\n1,0,other\n1,1,same\n"), "label", nil)
	if err != nil {
		log.Fatal(err)
	}
	settings := learn.Defaults(model.ReLU)
	settings.Epochs = 500
	result, err := learn.Train(ctx, data, settings)
	if err != nil {
		log.Fatal(err)
	}
	m := result.Model
	p, err := learn.Predict(ctx, m, &learn.Data{X: mat.NewDense(1, 2, []float64{0.9, 0.1})}, learn.Inference{})
	if err != nil {
		log.Fatal(err)
	}
	exact, err := m.Open() // the same function as a circuit, for the geometry
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Training.Accuracy, m.Classes[p.Classes[0]], exact.Circuit.Vars())
	// Output: 1 other [x1 x2]
}

// In the limit, 2x beats x + x + x, since a sum has become its greatest term.
func ExampleTropicalize() {
	m, err := model.ReadJSON(strings.NewReader(`{"layers": [{"weights": [[2, 0, 0], [1, 1, 1]], "activation": "linear"}]}`))
	if err != nil {
		log.Fatal(err)
	}
	data := &learn.Data{X: mat.NewDense(1, 3, []float64{1, 1, 1}), Labels: []string{"1"}}
	stages, err := learn.Tropicalize(context.Background(), m.Network, nil, data, []float64{1, 0})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stages[0].Accuracy, stages[1].Accuracy)
	// Output: 1 0
}
