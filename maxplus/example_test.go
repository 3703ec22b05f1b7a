package maxplus_test

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/maxplus"
)

func ExampleMul() {
	a, _ := maxplus.From[float32](maxplus.Max, mat.NewDense(2, 2, []float64{1, 3, math.Inf(-1), 0}))
	square, _ := maxplus.Mul(context.Background(), maxplus.Auto, a, a)
	fmt.Println(mat.Formatted(square))
	// Output:
	// ⎡   2     4⎤
	// ⎣-Inf     0⎦
}

func ExampleMulArg() {
	row, _ := maxplus.New(maxplus.Min, 1, 3, []int32{4, 1, 2})
	column, _ := maxplus.New(maxplus.Min, 3, 1, []int32{0, 2, 1})
	product, args, _ := maxplus.MulArg(context.Background(), maxplus.Auto, row, column)
	fmt.Println(product.Data(), args) // of the two that tie, the first
	// Output: [3] [1]
}

// Shortest paths are the star under Min.
func ExampleStar() {
	none := maxplus.Zero[int16](maxplus.Min)
	roads, _ := maxplus.New(maxplus.Min, 3, 3, []int16{
		none, 4, 9,
		none, none, 2,
		1, none, none,
	})
	distances, _ := maxplus.Star(context.Background(), maxplus.Auto, roads)
	fmt.Println(distances.Data())

	roads.Data()[6] = -7
	_, err := maxplus.Star(context.Background(), maxplus.Auto, roads)
	fmt.Println(err)
	// Output:
	// [0 4 6 3 0 2 1 5 0]
	// the star diverges: the cycle through rows 1 → 2 → 3 → 1 (counted from 1) has weight -1
}

func ExampleEigen() {
	a, _ := maxplus.New(maxplus.Max, 2, 2, []float64{2, 5, 2, 3})
	pair, _ := maxplus.Eigen(context.Background(), a)
	fmt.Println(pair.Value, pair.Vector, pair.Cycle)
	// Output: 7/2 [0 -3/2] [0 1]
}

func ExampleDet() {
	costs, _ := maxplus.New(maxplus.Min, 3, 3, []int32{4, 1, 3, 2, 0, 5, 3, 2, 2})
	total, columns, _ := maxplus.Det(context.Background(), costs)
	fmt.Println(total, columns)
	// Output: 5 [1 0 2]
}

func ExampleClearDecimals() {
	a, _ := maxplus.New(maxplus.Max, 1, 1, []float64{0.1})
	b, _ := maxplus.New(maxplus.Max, 1, 1, []float64{0.2})
	scale := maxplus.ClearDecimals(a, b)
	product, _ := maxplus.Mul(context.Background(), maxplus.Auto, a, b)
	fmt.Println(product.At(0, 0) / scale)
	// Output: 0.3
}

func ExamplePow() {
	a, _ := maxplus.New(maxplus.Max, 2, 2, []int32{2, 5, 2, 3})
	cube, _ := maxplus.Pow(context.Background(), maxplus.Auto, a, 3)
	fmt.Println(cube.Data())
	// Output: [10 12 9 10]
}

func ExamplePolynomial() {
	f, _ := maxplus.NewPolynomial(maxplus.Max, []float64{0, 3}, mat.NewDense(2, 1, []float64{2, 1}), maxplus.Auto) // max(2x, x + 3)
	at := maxplus.Estimates{Values: make([]float64, 2), Errors: make([]float64, 2), Winners: make([]int32, 2)}
	_ = f.Eval(context.Background(), at, mat.NewDense(2, 1, []float64{1, 5}))
	fmt.Println(at.Values, at.Winners)
	fmt.Println(f.Contenders([]float64{3}), f.Contenders(nil))
	// Output:
	// [4 10] [1 0]
	// [0 1] []
}

func ExampleNetwork() {
	difference := maxplus.Form{Nodes: []int{0, 1}, Weights: []float64{1, -1}}
	relu := maxplus.Unit{Op: maxplus.Max, Args: []maxplus.Form{difference, {}}}
	output := maxplus.Form{Nodes: []int{2}, Weights: []float64{2}, Bias: 1}
	n, _ := maxplus.NewNetwork(2, []maxplus.Unit{relu}, []maxplus.Form{output}, maxplus.Auto) // 2·relu(x − y) + 1
	values := mat.NewDense(2, 1, nil)
	_ = n.Eval(context.Background(), values, mat.NewDense(2, 2, []float64{3, 1, 1, 3}))
	fmt.Println(values.RawMatrix().Data)
	// Output: [5 1]
}
