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
