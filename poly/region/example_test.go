package region_test

import (
	"context"
	"fmt"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

func ExampleCount() {
	c := parser.MustParse("relu(min(x, y))") // zero on three quadrants, which make one linear region
	counts, _ := region.Count(context.Background(), c, region.Options{})
	fmt.Printf("%+v\n", counts)
	// Output: {Activation:4 Linear:3 BoundedLinear:0}
}

func ExampleList() {
	unit := region.Options{Box: region.Box{{Lo: rat.Int(0), Hi: rat.Int(1)}}}
	for r, err := range region.List(context.Background(), parser.MustParse("relu(x + y - 1/2)"), unit) {
		fmt.Println(r.Volume, r.Vertices, err)
	}
	// Output:
	// 1/8 [[0 0] [0 1/2] [1/2 0]] <nil>
	// 7/8 [[0 1/2] [0 1] [1/2 0] [1 0] [1 1]] <nil>
}

func ExampleEqual() {
	ctx, square := context.Background(), parser.MustParse("x^2 ⊕ 0")
	fmt.Println(region.Equal(ctx, square, parser.MustParse("(x ⊕ 0)^2"), region.Options{}))
	witness, _ := region.Equal(ctx, square, parser.MustParse("x^2 ⊕ 0.001x ⊕ 0"), region.Options{})
	fmt.Println(witness.Point, witness.A, witness.B)
	// Output:
	// <nil> <nil>
	// [0] [0] [1/1000]
}

func ExampleLevelBoundary() {
	b, _ := region.LevelBoundary(context.Background(), parser.MustParse("abs(x)"), rat.Int(1), region.Options{})
	fmt.Println(b.Regions[region.Positive], b.Regions[region.Negative], b.Pieces[0].Vertices, b.Pieces[1].Vertices)
	// Output: 2 1 [[-1]] [[1]]
}

func ExampleRanges() {
	ranges, _ := region.Ranges(context.Background(), parser.MustParse("min(x, 1 - 2x)"), region.Options{})
	fmt.Println(ranges[0].Min.Value, ranges[0].Max.Value, ranges[0].Max.Point)
	// Output: -inf 1/3 [1/3]
}
