package netcompile_test

import (
	"context"
	"fmt"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func ExampleCompile() {
	network := parser.MustParse("relu(x - y + 1) + 2relu(-x + 2y - 1) - relu(x + y - 2) - 1")
	compiled, _ := netcompile.Compile(context.Background(), network, netcompile.Options{})
	fmt.Println(parser.FormatPoly(compiled.Map[0].Num(), parser.Classical))
	fmt.Println(parser.FormatPoly(compiled.Map[0].Denom(), parser.Classical))
	// Output:
	// max(3x, 2x + y - 1, x + 4y - 2, 5y - 3)
	// max(3x + 2y - 2, 2x + y)
}

func ExampleDecompile() {
	network, _ := netcompile.Decompile(poly.Map{parser.MustParsePoly("x^2 ⊕ 3x ⊕ y ⊕ 0").Rational()})
	for _, layer := range network.Layers {
		fmt.Println(layer.Thresholds)
	}
	// Output:
	// [0 -inf 0 -inf]
	// [0 -inf]
	// [-inf]
}

func ExampleUnit() {
	layer := netcompile.Layer{ // relu(x1 − x2 + 1)
		Rows:       []poly.Affine{{Weights: []poly.Weight{{Node: 0, Value: rat.Int(1)}, {Node: 1, Value: rat.Int(-1)}}, Bias: rat.Int(1)}},
		Thresholds: rat.Ints(0),
	}
	network, _ := (&netcompile.Network{Inputs: 2, Layers: []netcompile.Layer{layer}}).Circuit()
	fgh, _ := netcompile.Unit(network, 1, 1)
	fmt.Println(parser.Summary(fgh, parser.Classical, 80))
	// Output: max(x1 + 1, x2); x2; x1 + 1
}
