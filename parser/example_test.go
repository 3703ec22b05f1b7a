package parser_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func ExampleParse() {
	result, err := parser.Parse("x^2 ⊕ 3x ⊕ y", parser.Options{Convention: poly.Min})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(parser.Format(result.Circuit, parser.Classical))
	fmt.Println(result.Circuit.Eval(rat.Ints(5, 11)))
	// Output:
	// min(2x, x + 3, y)
	// [8] <nil>
}

func ExampleError() {
	_, err := parser.Parse("x^1/2 ⊕ 0", parser.Options{})
	fmt.Println(err)
	// Output:
	// line 1, column 3: this is either a fractional exponent or a power and then a quotient
	//   x^1/2 ⊕ 0
	//     ^
	// write x^(1/2) or (x^1) ⊘ 2
}

func ExampleFormatPoly() {
	f := parser.MustParsePoly("(x ⊕ 1)(y ⊕ -1/2)")
	fmt.Println(parser.FormatPoly(f, parser.Unicode))
	fmt.Println(parser.FormatPoly(f, parser.ASCII))
	// Output:
	// xy ⊕ (-1/2)x ⊕ 1y ⊕ 1/2
	// x*y + (-1/2)*x + 1*y + 1/2
}

func ExampleFormatRational() {
	r, err := parser.MustParsePoly("x ⊕ y").Quo(parser.MustParsePoly("2x"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(parser.FormatRational(r, parser.Unicode))
	// Output: (x ⊕ y) ⊘ (2x)
}

func ExampleWrite() {
	c := parser.MustParse("let h = relu(x - 1)\nf(x, y) = 2h - min(h, 3)")
	if err := parser.Write(os.Stdout, c, parser.Unicode); err != nil {
		log.Fatal(err)
	}
	// Output:
	// convention: max
	// let h = (-1)x ⊕ 0
	// f(x, y) = h^2 (0 ⊘ h ⊕ (-3))
}

func ExampleCanonicalVar() {
	fmt.Println(parser.CanonicalVar("x₁₂"))
	// Output: x12 <nil>
}
