package gpu_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tropic/tropic/gpu"
)

// These examples need a card, so they are compiled but not run.

func ExampleMul() {
	card, err := gpu.Open(0)
	if err != nil {
		log.Fatal(err)
	}
	a, b := []float32{0, 3, 2, 1}, []float32{4, 0, 0, 5}
	c, arg := make([]float32, 4), make([]int32, 4)
	if err := gpu.Mul(context.Background(), card, gpu.Max, c, arg, a, b, 2, 2, 2); err != nil {
		log.Print(err)
	}
	fmt.Println(c, arg, card.Close()) // [4 8 6 6] [0 1 0 1] <nil>
}

func ExamplePoly_Eval() {
	ctx := context.Background()
	card, err := gpu.Open(0)
	if err != nil {
		log.Fatal(err)
	}
	f := gpu.Terms{Coeffs: []float64{0, 1}, Exponents: []float64{0, 2}} // max(0, 1 + 2x)
	p, err := gpu.NewPoly(ctx, card, gpu.Max, 1, f, gpu.Terms{})
	if err != nil {
		log.Fatal(err)
	}
	values, terms := make([]float64, 2), make([]int32, 2)
	if err := p.Eval(ctx, values, terms, nil, []float64{-3, 3}); err != nil {
		log.Print(err)
	}
	fmt.Println(values, terms, card.Close()) // [0 7] [0 1] <nil>
}
