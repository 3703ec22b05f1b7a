package polytope_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

func ExampleHull() {
	points := [][]rat.Rat{rat.Ints(0, 0), rat.Ints(1, 0), rat.Ints(2, 0), rat.Ints(0, 1)}
	p, err := polytope.Hull(context.Background(), points)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Vertices())
	for _, f := range p.Facets() {
		fmt.Println(f.Normal, "· x ≤", f.Offset)
	}
	// Output:
	// [[0 0] [2 0] [0 1]]
	// [0 -1] · x ≤ 0
	// [-1 0] · x ≤ 0
	// [1 2] · x ≤ 2
}

func ExampleZonotope() {
	z, err := polytope.NewZonotope(rat.Ints(0, 0), [][]rat.Rat{rat.Ints(1, 0), rat.Ints(0, 1), rat.Ints(1, 1)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(z.Vertices(context.Background()))
	fmt.Println(z.Volume(context.Background()))
	// Output:
	// [[0 0] [0 1] [1 0] [1 2] [2 1] [2 2]] <nil>
	// 3 <nil>
}

func ExampleMinkowskiSum() {
	ctx := context.Background()
	triangle, _ := polytope.Hull(ctx, [][]rat.Rat{rat.Ints(0, 0), rat.Ints(1, 0), rat.Ints(0, 1)})
	segment, _ := polytope.Hull(ctx, [][]rat.Rat{rat.Ints(0, 0), rat.Ints(2, 0)})
	sum, err := polytope.MinkowskiSum(ctx, triangle, segment)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum.Vertices())
	fmt.Println(sum.NumLatticePoints(ctx))
	// Output:
	// [[0 0] [0 1] [2 1] [3 0]]
	// 7 <nil>
}

func ExampleMixedVolume() {
	ctx := context.Background()
	line, _ := polytope.Hull(ctx, [][]rat.Rat{rat.Ints(0, 0), rat.Ints(1, 0), rat.Ints(0, 1)})
	cubic, _ := polytope.Hull(ctx, [][]rat.Rat{rat.Ints(0, 0), rat.Ints(3, 0), rat.Ints(0, 3)})
	fmt.Println(polytope.MixedVolume(ctx, line, cubic)) // Bézout's number
	// Output: 3 <nil>
}
