package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// An evaluation is a function at many points.
type evaluation struct {
	name           string
	points, values *mat.Dense
	forms          []mat.Matrix // the terms, or each layer: a row holds weights and then a constant
	evaluator      *poly.Evaluator
}

func newEvaluation(name string, c *poly.Circuit, points int, forms ...mat.Matrix) evaluation {
	x := gaussian(scaled(points), len(c.Vars()), 1)
	name = fmt.Sprintf("%s, %d points", name, scaled(points))
	return evaluation{name, x, new(mat.Dense), forms, must(poly.NewEvaluator(c, maxplus.CPU))}
}

func (e evaluation) run() {
	check(e.evaluator.EvalBatch(context.Background(), poly.Batch{Points: e.points, Values: e.values}))
}

func gaussian(rows, cols int, deviation float64) *mat.Dense {
	r, m := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return deviation * r.NormFloat64() }, m)
	return m
}

func exactForms(m *mat.Dense) []poly.Affine {
	rows, cols := m.Dims()
	forms := make([]poly.Affine, rows)
	for i := range forms {
		forms[i].Bias, _ = rat.FromFloat(m.At(i, cols-1))
		for j, w := range m.RawRowView(i)[:cols-1] {
			value, _ := rat.FromFloat(w)
			forms[i].Weights = append(forms[i].Weights, poly.Weight{Node: poly.Node(j), Value: value})
		}
	}
	return forms
}

// newPolynomial gives the term with exponents a the coefficient −|a|²/2. It wins at x = a, so all are essential.
func newPolynomial(dim, terms, points int) evaluation {
	terms = scaled(terms)
	m := gaussian(terms, dim+1, 1)
	for i := range terms {
		a := m.RawRowView(i)[:dim]
		m.Set(i, dim, -floats.Dot(a, a)/2)
	}
	b := poly.NewBuilder(poly.Max, poly.IndexedVars("x", dim))
	b.Output("", b.Max(exactForms(m)...))
	return newEvaluation(fmt.Sprintf("%d variables, %d terms", dim, terms), must(b.Circuit()), points, m)
}

func newNetwork(points int, widths ...int) evaluation {
	network := netcompile.Network{Inputs: widths[0]}
	var layers []mat.Matrix
	for i, width := range widths[1:] {
		m := gaussian(width, widths[i]+1, math.Sqrt(2/float64(widths[i])))
		layer := netcompile.Layer{Rows: exactForms(m), Thresholds: make([]rat.Rat, width)}
		for j := 0; j < width && i == len(widths)-2; j++ {
			layer.Thresholds[j] = rat.Inf(-1)
		}
		network.Layers, layers = append(network.Layers, layer), append(layers, m)
	}
	return newEvaluation(fmt.Sprint("widths ", widths), must(network.Circuit()), points, layers...)
}

func polynomials() {
	compare("polynomials", "NumPy", "Polynomials in float64, every term essential, ms",
		newPolynomial(2, 1e3, 1e6), newPolynomial(8, 1e4, 1e5), newPolynomial(64, 1e4, 1e4), newPolynomial(784, 1e3, 1e4))
}

func forward() {
	compare("forward", "onnxruntime", "Forward passes of ReLU networks in float64, ms",
		newNetwork(1e5, 5, 50, 50, 50, 50, 50, 50, 5), newNetwork(1e4, 784, 256, 256, 10), newNetwork(4e3, 64, 1024, 1024, 10))
}

func compare(work, peer, title string, evaluations ...evaluation) {
	peers, ours := newContest(), make([]float64, len(evaluations))
	for i, e := range evaluations {
		ours[i] = best(e.run)[0]
		peers.add(table.Float64, append(append([]mat.Matrix{e.points}, e.forms...), e.values)...)
	}
	r := newReport(title, "Work", "tropic", peer, "Lead")
	defer r.end()
	for i, theirs := range peers.run(work) {
		r.row(evaluations[i].name, milliseconds(ours[i]), milliseconds(theirs[peer]), ratio(theirs[peer], ours[i]))
	}
}

func threads() {
	r := newReport("One thread and two, ms", "Work", "One", "Two", "Gain")
	defer r.end()
	defer runtime.GOMAXPROCS(1)
	row := func(name string, job func()) {
		runtime.GOMAXPROCS(1)
		one := best(job)[0]
		runtime.GOMAXPROCS(2)
		two := best(job)[0]
		r.row(name, figure("%.2f", 1e3*one), figure("%.2f", 1e3*two), ratio(one, two))
	}
	for _, n := range productSizes {
		row(fmt.Sprintf("float32 product, n = %d", scaled(n)), newFactors[float32](n, distances).mul)
	}
	row(fmt.Sprintf("float64 product, n = %d", scaled(2048)), newFactors[float64](2048, distances).mul)
	row(fmt.Sprintf("int16 product, n = %d", scaled(2048)), newFactors[int16](2048, distances).mul)
	row(fmt.Sprintf("pruned float32 product, n = %d", scaled(2048)), newFactors[float32](2048, uniform).mul)
	for _, e := range []evaluation{
		newPolynomial(2, 1e3, 1e6), newPolynomial(8, 1e4, 1e5), newPolynomial(784, 1e3, 1e4), newNetwork(1e4, 784, 256, 256, 10),
	} {
		row(e.name, e.run)
	}
}
