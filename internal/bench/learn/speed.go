package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/simd"
	"github.com/tropic/tropic/learn"
	"github.com/tropic/tropic/learn/ldr"
	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/netcompile/model"
)

// best returns the least time, in seconds, of the runs that fit in a second, and of at least three.
func best(run func()) float64 {
	least := math.Inf(1)
	for n, begun := 0, time.Now(); n < 3 || time.Since(begun) < time.Second; n++ {
		start := time.Now()
		run()
		least = min(least, time.Since(start).Seconds())
	}
	return least
}

func random(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rand.NormFloat64()
	}
	return x
}

func timeProducts() {
	const n, batch = 4096, 32
	w, x, y, xs, ys := random(n*n), random(n), make([]float64, n), random(n*batch), make([]float64, n*batch)
	heading("Products of a 4096×4096 matrix, in float64", "Matrix", "µs a vector", "Times as fast")
	packed := kernel.NewTerms[float64](simd.Active(), make([]float64, n), kernel.Dense(w, n, n), 1, 1)
	dense := best(func() { kernel.Values(packed, y, 0, x) })
	row := func(name string, seconds float64) {
		fmt.Printf("| %s | %.0f | %.1f |\n", name, 1e6*seconds, dense/seconds)
	}
	row("dense, our kernel, one vector", dense)
	row("dense, gonum, one vector", best(func() { mat.NewVecDense(n, y).MulVec(mat.NewDense(n, n, w), mat.NewVecDense(n, x)) }))
	row("dense, our kernel, 32 vectors at once", best(func() {
		err := kernel.For[float64](simd.Active(), kernel.Sum).Mul(context.Background(), kernel.Dense(ys, n, batch), kernel.Dense(w, n, n), kernel.Dense(xs, n, batch))
		if err != nil {
			log.Fatal(err)
		}
	})/batch)
	for _, rank := range []int{1, 2, 4} {
		generators := slices.Collect(slices.Chunk(random(2*rank*n), n))
		structured := must(ldr.NewToeplitzLike(generators[:rank], generators[rank:]))
		row(fmt.Sprintf("Toeplitz-like of rank %d, one vector", rank), best(func() { structured.MulVecTo(y, false, x) }))
	}
}

//go:embed time_minisom.py
var timeMiniSom string

func timeSOM(python string) {
	data := read("digits-train")
	heading("A 20×20 map of the training digits, 20 epochs. Our times include scaling, labelling and scoring", "Trainer", "Seconds", "Quantisation", "Topographic", "Times as fast")
	var peer, quantisation, topographic float64
	output, err := exec.Command(python, "-c", timeMiniSom, dataPath("digits-train")).Output()
	if err == nil {
		_, err = fmt.Sscan(string(output), &peer, &quantisation, &topographic)
	}
	if err != nil {
		peer = math.NaN()
		fmt.Printf("| MiniSom did not run in %s (%v) | | | | |\n", python, err)
	} else {
		fmt.Printf("| MiniSom | %.3f | %.3f | %.3f | 1 |\n", peer, quantisation, topographic)
	}
	for _, v := range []variant{{kind: model.SOM}, {model.SOM, "--batch", func(s *learn.Settings) { s.Batch = true }}} {
		var score learn.Score
		seconds := best(func() { score = v.train(data, 1).Training })
		fmt.Printf("| %v | %.3f | %.3f | %.3f | %.1f |\n", v, seconds, score.QuantisationError, score.TopographicError, peer/seconds)
	}
}

func timeInference() {
	const copies = 100
	train := read("digits-train")
	rows, cols := train.X.Dims()
	many := &learn.Data{X: mat.NewDense(copies*rows, cols, slices.Repeat(train.X.RawMatrix().Data, copies))}
	heading(fmt.Sprintf("Classifying %d digits from raw columns", copies*rows), "Model", "Parameters", "Device", "Million rows a second")
	row := func(name string, m *model.Trained, opts learn.Inference) {
		seconds := best(func() { must(learn.Predict(context.Background(), m, many, opts)) })
		fmt.Printf("| %s | %d | %v | %.2f |\n", name, learn.Parameters(m), opts.Device, float64(copies*rows)/seconds/1e6)
	}
	devices := []maxplus.Device{maxplus.CPU}
	if maxplus.Devices().WhyNoGPU == "" {
		devices = append(devices, maxplus.GPU)
	}
	tropical, relu := variant{kind: model.Tropical}.train(train, 1).Model, variant{kind: model.ReLU}.train(train, 1).Model
	wide := variant{kind: model.ReLU, change: func(s *learn.Settings) { s.Hidden = []int{512} }}.train(train, 1).Model
	for _, device := range devices {
		row("tropical, float64", tropical, learn.Inference{Device: device})
		row("tropical, int16", tropical, learn.Inference{Device: device, Int16: true})
		row("relu 64-512-10", wide, learn.Inference{Device: device})
		row("relu 64-64-10", relu, learn.Inference{Device: device})
	}
}
