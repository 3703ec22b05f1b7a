package poly_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
)

func ExamplePoly_Prune() {
	f, err := parser.MustParsePoly("x^2 ⊕ x ⊕ 0").Prune(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(parser.FormatPoly(f, parser.Classical)) // x ties at 0, but never wins alone
	// Output: max(2x, 0)
}

func ExamplePoly_Hypersurface() {
	h, err := parser.MustParsePoly("x^2 ⊕ 3x ⊕ y").Hypersurface(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for edge := range h.MaximalCells() {
		fmt.Println("terms", edge.Dual, "tie from", h.Vertex(edge.Vertices[0]), "towards", h.Ray(edge.Rays[0]))
	}
	// Output:
	// terms [0 1] tie from [3 6] towards [0 -1]
	// terms [0 2] tie from [3 6] towards [1 2]
	// terms [1 2] tie from [3 6] towards [-1 -1]
}

func ExampleStableIntersection() {
	line, conic := parser.MustParsePoly("x ⊕ y ⊕ 0"), parser.MustParsePoly("x^2 ⊕ y^2 ⊕ 2")
	in, err := poly.StableIntersection(context.Background(), line, conic)
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range in.Points {
		fmt.Println(p.Point, "with multiplicity", p.Multiplicity)
	}
	// Output: [1 1] with multiplicity 2
}

func ExamplePoly_Factorise() {
	factors, err := parser.MustParsePoly("x^3 ⊕ 2").Factorise(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", factors.Roots)
	// Output: [{Value:2/3 Multiplicity:3}]
}

func ExampleCircuit_NewtonPolytope() {
	p, err := parser.MustParse("(x ⊕ y ⊕ 0)^1000 (xy ⊕ 1)").NewtonPolytope(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Vertices())
	// Output: [[1001 1] [1000 0] [1 1001] [0 1000] [0 0]]
}

func ExamplePoly_DualSubdivision() {
	s, err := parser.MustParsePoly("xy ⊕ 1x ⊕ 1y ⊕ 0").DualSubdivision(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.MaximalCells()) // two triangles, by the indices of their terms
	// Output: [[0 1 2] [1 2 3]]
}

func ExampleRationalFunc_Simplify() {
	m, err := parser.MustParse("(x^2 ⊕ 0) ⊘ (x ⊕ 0)").Expand(100)
	if err != nil {
		log.Fatal(err)
	}
	r, err := m[0].Simplify(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(parser.FormatRational(r, parser.Unicode))
	// Output: x ⊕ 0
}
