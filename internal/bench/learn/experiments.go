package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/tropic/tropic/learn"
	"github.com/tropic/tropic/netcompile/model"
)

const seeds = 3

// A series is one measure, with a value for each seed.
type series []float64

func (s series) mean() float64 { return stat.Mean(s, nil) }

func (s series) percentages() string {
	each := make([]string, len(s))
	for i, x := range s {
		each[i] = fmt.Sprintf("%.1f", 100*x)
	}
	return fmt.Sprintf("%s | %.1f", strings.Join(each, ", "), 100*s.mean())
}

func accuracy(m *model.Trained, data *learn.Data, opts learn.Inference) float64 {
	return must(learn.Predict(context.Background(), m, data, opts)).Score.Accuracy
}

func classifiers() {
	train, test := read("digits-train"), read("digits-test")
	heading("Classifiers: per cent of the test digits", "train", "Parameters", "Seeds 1, 2, 3", "Mean")
	for _, v := range []variant{
		{kind: model.Tropical},
		{model.Tropical, "--hbar 0", func(s *learn.Settings) { s.HBar = 0 }},
		{kind: model.ReLU},
		{model.ReLU, "--ternary", func(s *learn.Settings) { s.Ternary = true }},
		{kind: model.LDR},
		{model.LDR, "--rank 1", func(s *learn.Settings) { s.Rank = 1 }},
		{model.LDR, "--circulant", func(s *learn.Settings) { s.Circulant = true }},
	} {
		var floats, integers series
		var m *model.Trained
		for seed := range seeds {
			m = v.train(train, seed+1).Model
			if floats = append(floats, accuracy(m, test, learn.Inference{})); v.kind == model.Tropical && v.flags == "" {
				integers = append(integers, accuracy(m, test, learn.Inference{Int16: true}))
			}
		}
		if fmt.Printf("| %v | %d | %s |\n", v, learn.Parameters(m), floats.percentages()); integers != nil {
			fmt.Printf("| the same, with `predict --int16` | %d | %s |\n", learn.Parameters(m), integers.percentages())
		}
	}
}

func tropicalize() {
	train, test, hbars := read("digits-train"), read("digits-test"), []float64{1, 0.9, 0.75, 0.5, 0.35, 0.25, 0.1, 0}
	heading("Tropicalising: mean per cent of the test digits at each ħ", append([]string{"ħ"}, strings.Fields(strings.Trim(fmt.Sprint(hbars), "[]"))...)...)
	for _, v := range []variant{{kind: model.ReLU}, {model.ReLU, "--hidden 64,64", func(s *learn.Settings) { s.Hidden = []int{64, 64} }}} {
		signed, ratio := make([]series, len(hbars)), make([]series, len(hbars))
		for seed := range seeds {
			m := v.train(train, seed+1).Model
			for k, stage := range must(learn.Tropicalize(context.Background(), must(m.Open()).Network, m.Classes, test, hbars)) {
				signed[k], ratio[k] = append(signed[k], stage.Accuracy), append(ratio[k], stage.RatioAccuracy)
			}
		}
		for i, row := range [][]series{signed, ratio} {
			fmt.Printf("| %v, greatest %s |", v, []string{"output", "ratio"}[i])
			for _, s := range row {
				fmt.Printf(" %.1f |", 100*s.mean())
			}
			fmt.Println()
		}
	}
}

func equation14() {
	train, test, rates := read("digits-train"), read("digits-test"), []float64{0.001, 0.02, 1}
	heading("Equation 14, for five epochs: mean per cent of the test digits", "Reading", "ε = 0.001", "ε = 0.02", "ε = 1")
	for reading := 1; reading <= 3; reading++ {
		fmt.Printf("| %d |", reading)
		for _, rate := range rates {
			v := variant{kind: model.Tropical, change: func(s *learn.Settings) { s.Published, s.Reading, s.Rate, s.Epochs = true, reading, rate, 5 }}
			var s series
			for seed := range seeds {
				s = append(s, accuracy(v.train(train, seed+1).Model, test, learn.Inference{}))
			}
			fmt.Printf(" %.1f |", 100*s.mean())
		}
		fmt.Println()
	}
}

func maps() {
	train, test := read("digits-train"), read("digits-test")
	heading("Maps: mean errors on the training digits, and per cent of the test digits", "train", "Quantisation", "Topographic", "Seeds 1, 2, 3", "Mean")
	for _, v := range []variant{
		{kind: model.SOM},
		{model.SOM, "--batch", func(s *learn.Settings) { s.Batch = true }},
		{model.SOM, "--torus", func(s *learn.Settings) { s.Grid.Torus = true }},
		{kind: model.GNG},
		{kind: model.ENM},
	} {
		var quantisation, topographic, right series
		for seed := range seeds {
			r := v.train(train, seed+1)
			quantisation, topographic = append(quantisation, r.Training.QuantisationError), append(topographic, r.Training.TopographicError)
			right = append(right, accuracy(r.Model, test, learn.Inference{}))
		}
		torn := ""
		if v.kind == model.SOM {
			torn = fmt.Sprintf("%.3f", topographic.mean())
		}
		fmt.Printf("| %v | %.3f | %s | %s |\n", v, quantisation.mean(), torn, right.percentages())
	}
}

func clusters() {
	const runs = 10
	sets := []*learn.Data{read("two-spheres"), read("sphere-in-torus")}
	heading("Clusters, over ten seeds: an enm's mean purity, and its least", "train", "Two-Spheres", "Sphere-in-Torus")
	for _, v := range []variant{
		{kind: model.GNG},
		{kind: model.ENM},
		{model.ENM, "--good-start", func(s *learn.Settings) { s.GoodStart = true }},
		{model.ENM, "--units 20", func(s *learn.Settings) { s.Units = 20 }},
		{model.ENM, "--published", func(s *learn.Settings) { s.Published = true }},
		{model.ENM, "--published --good-start", func(s *learn.Settings) { s.Published, s.GoodStart = true, true }},
	} {
		fmt.Printf("| %v |", v)
		for _, data := range sets {
			var purity series
			split := 0
			for seed := range runs {
				score := v.train(data, seed+1).Training
				if purity = append(purity, score.Purity); score.Components == 2 {
					split++
				}
			}
			if v.kind == model.GNG {
				fmt.Printf(" two components in %d |", split)
			} else {
				fmt.Printf(" %.3f, %.3f |", purity.mean(), slices.Min(purity))
			}
		}
		fmt.Println()
	}
}
