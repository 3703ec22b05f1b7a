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

func ExampleNew() {
	f, _ := poly.New(poly.Min, []string{"x", "y"}, []poly.Term{
		{Coeff: rat.Int(3), Exponents: rat.Ints(2, 0)},
		{Coeff: rat.New(1, 2), Exponents: rat.Ints(0, 1)},
	})
	fmt.Println(parser.FormatPoly(f, parser.Classical))
	// Output: min(2x + 3, y + 1/2)
}

func ExampleCircuit_Expand() {
	m, _ := parser.MustParse("min(x, y)").WithConvention(poly.Max).Expand(100)
	fmt.Println(parser.FormatRational(m[0], parser.Unicode))
	// Output: 0 ⊘ (y^-1 ⊕ x^-1)
}
