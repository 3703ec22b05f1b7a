package maxplus

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// BenchmarkDevices times the same calls on all cores and on a card. It shows where the card starts to pay.
func BenchmarkDevices(b *testing.B) {
	for _, n := range []int{256, 512, 1024, 2048, 4096, 8192} {
		b.Run(fmt.Sprintf("product/%d", n), func(b *testing.B) {
			a, c := planeDistances(n), blank[float32](Min, n, n)
			onEachDevice(b, func(d Device) func() error {
				return func() error { return MulTo(b.Context(), d, c, a, a) }
			})
		})
	}
	for _, s := range [][3]int{{2, 100, 1e6}, {2, 1e3, 1e6}, {8, 1e4, 1e4}, {8, 1e4, 1e6}, {64, 1e3, 1e5}, {64, 1e4, 1e5}, {784, 1e3, 1e4}} {
		dim, terms, n := s[0], s[1], s[2]
		b.Run(fmt.Sprintf("polynomial/%d,%d,%d", dim, terms, n), func(b *testing.B) {
			points, dst := gaussian(n, dim), Estimates{Values: make([]float64, n), Errors: make([]float64, n)}
			onEachDevice(b, func(d Device) func() error {
				p := must(NewPolynomial(Max, gaussian(1, terms).RawRowView(0), gaussian(terms, dim), d))
				return func() error { return p.Eval(b.Context(), dst, points) }
			})
		})
	}
	for _, widths := range [][]int{{5, 50, 50, 50, 50, 5}, {784, 256, 256, 10}, {64, 1024, 1024, 10}} {
		const n = 100_000
		b.Run(fmt.Sprintf("network/%v", widths), func(b *testing.B) {
			points, dst := gaussian(n, widths[0]), mat.NewDense(n, widths[len(widths)-1], nil)
			onEachDevice(b, func(d Device) func() error {
				net := perceptron(d, widths)
				return func() error { return net.Eval(b.Context(), dst, points) }
			})
		})
	}
}

func onEachDevice(b *testing.B, prepare func(Device) func() error) {
	for _, d := range []Device{CPU, GPU} {
		b.Run(d.String(), func(b *testing.B) {
			if err := d.Check(); err != nil {
				b.Skip(err)
			}
			run := prepare(d)
			err := run() // the first call uploads the operands that stay
			for b.Loop() && err == nil {
				err = run()
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}

func gaussian(rows, cols int) *mat.Dense {
	m, random := mat.NewDense(rows, cols, nil), rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	m.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, m)
	return m
}

// planeDistances is a matrix that the CPU cannot prune.
func planeDistances(n int) *Matrix[float32] {
	p := gaussian(n, 2)
	return filled[float32](Min, n, n, func(i, j int) float64 { return math.Hypot(p.At(i, 0)-p.At(j, 0), p.At(i, 1)-p.At(j, 1)) })
}

func perceptron(d Device, widths []int) *Network {
	var units []Unit
	var forms []Form
	first := 0
	for l, width := range widths[1:] {
		for _, f := range forms {
			units = append(units, Unit{Args: []Form{f, {}}})
		}
		nodes, weights := make([]int, widths[l]), gaussian(width, widths[l])
		for i := range nodes {
			nodes[i] = first + i
		}
		forms, first = make([]Form, width), first+widths[l]
		for i := range forms {
			forms[i] = Form{Nodes: nodes, Weights: weights.RawRowView(i)}
		}
	}
	return must(NewNetwork(widths[0], units, forms, d))
}
