package poly_test

import (
	"fmt"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func ExamplePoly_Eval() {
	f := parser.MustParsePoly("max(2x, x + 1/3, 0)")
	value, winners, _ := f.Eval(poly.Point{rat.New(1, 3)})
	fmt.Println(value, winners) // two terms tie, so 1/3 is on the hypersurface
	// Output: 2/3 [0 1]
}

func ExamplePoly_Mul() {
	product, _ := parser.MustParsePoly("x ⊕ 1").Mul(parser.MustParsePoly("y ⊕ 2"))
	fmt.Println(parser.FormatPoly(product, parser.Unicode))
	// Output: xy ⊕ 2x ⊕ 1y ⊕ 3
}

func ExampleBuilder() {
	b := poly.NewBuilder(poly.Max, []string{"x"})
	x := b.Inputs()[0]
	b.Output("", b.Min(b.Max(x, poly.Constant(rat.Int(0))), poly.Constant(rat.Int(6))))
	relu6, _ := b.Circuit()
	fmt.Println(relu6.Eval(rat.Ints(10)))
	// Output: [6] <nil>
}
