package learn_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/learn"
	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/poly"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(name string) *learn.Data {
	return must(learn.ReadData(bytes.NewReader(must(os.ReadFile("../testdata/"+name+".csv"))), "label", nil))
}

func settings(kind model.Kind, change func(*learn.Settings)) learn.Settings {
	s := learn.Defaults(kind)
	if s.Holdout = 0; change != nil {
		change(&s)
	}
	return s
}

// variants has each kind and each form of it, made small.
func variants() map[string]learn.Settings {
	all := map[string]learn.Settings{
		"tropical":  settings(model.Tropical, func(s *learn.Settings) { s.Units = 8 }),
		"relu":      settings(model.ReLU, func(s *learn.Settings) { s.Hidden = []int{12, 8} }),
		"ternary":   settings(model.ReLU, func(s *learn.Settings) { s.Hidden, s.Ternary = []int{12, 8}, true }),
		"ldr":       settings(model.LDR, func(s *learn.Settings) { s.Hidden = []int{12, 8} }),
		"circulant": settings(model.LDR, func(s *learn.Settings) { s.Hidden, s.Circulant = []int{12}, true }),
		"som":       settings(model.SOM, func(s *learn.Settings) { s.Grid = model.Grid{Rows: 4, Cols: 5, Torus: true} }),
		"batch":     settings(model.SOM, func(s *learn.Settings) { s.Grid, s.Batch = model.Grid{Rows: 4, Cols: 5}, true }),
		"gng":       settings(model.GNG, func(s *learn.Settings) { s.Units = 12 }),
		"enm":       settings(model.ENM, func(s *learn.Settings) { s.Units = 15 }),
	}
	for name, s := range all {
		s.Epochs, s.Holdout = 40, 0.2
		all[name] = s
	}
	return all
}

// blobs returns three classes, in columns with the given units. The first column lies far from 0, and the last is constant.
func blobs(units [2]float64) *learn.Data {
	r, d := rand.New(rand.NewPCG(1, 1)), &learn.Data{X: mat.NewDense(150, 3, nil)}
	for i := range 150 {
		x, y := float64(i%3%2)+0.1*r.NormFloat64(), float64(i%3/2)+0.1*r.NormFloat64()
		d.X.SetRow(i, []float64{(x + 500) * units[0], y * units[1], 7})
		d.Labels = append(d.Labels, []string{"10", "b", "9"}[i%3])
	}
	return d
}

func TestEveryKindLearnsRawColumnsAndSurvivesItsFile(t *testing.T) {
	for name, s := range variants() {
		for _, units := range [][2]float64{{1, 1}, {1e6, 1e-5}} {
			if s.Ternary && units[0] != units[1] {
				continue
			}
			data, done := blobs(units), 0.0
			s.Progress = func(_ int64, share float64) { done = share }
			result := must(learn.Train(t.Context(), data, s))
			if held := result.HeldOut; held.Rows != 30 || held.Accuracy < 0.95 || result.Training.Accuracy < 0.95 || done != 1 {
				t.Errorf("%s in units %v: held out %+v, training %+v, progress %v", name, units, held, result.Training, done)
			}
			var file bytes.Buffer
			if err := result.Model.Write(&file); err != nil {
				t.Fatal(err)
			}
			back := must(model.ReadTrained(&file))
			if diff := cmp.Diff(result.Model, back, cmpopts.EquateEmpty()); diff != "" || !slices.Equal(back.Classes, []string{"9", "10", "b"}) {
				t.Errorf("%s came back with the classes %v and these changes:\n%s", name, back.Classes, diff)
			}
			if s.Kind != model.ENM {
				checkCircuit(t, name, back, data)
			}
		}
	}
}

// checkCircuit compares predictions with the model's exact circuit, at points strewn over and between the classes.
func checkCircuit(t *testing.T, name string, m *model.Trained, data *learn.Data) {
	t.Helper()
	r, probes := rand.New(rand.NewPCG(2, 2)), mat.NewDense(300, m.Inputs, nil)
	probes.Apply(func(_, j int, _ float64) float64 {
		lo, hi := mat.Min(data.X.ColView(j)), mat.Max(data.X.ColView(j))
		return lo + (hi-lo)*r.Float64()
	}, probes)
	p := must(learn.Predict(t.Context(), m, &learn.Data{X: probes}, learn.Inference{}))
	batch := poly.Batch{Points: probes, Values: new(mat.Dense)}
	if m.Kind.IsMap() {
		batch.Winners = make([]int32, len(p.Units))
	}
	if err := must(poly.NewEvaluator(must(m.Open()).Circuit, maxplus.CPU)).EvalBatch(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
	for i, class := range p.Classes {
		if m.Kind.IsMap() && int(batch.Winners[i]) != p.Units[i] || !m.Kind.IsMap() && floats.MaxIdx(batch.Values.RawRowView(i)) != class {
			t.Fatalf("%s: the circuit and the prediction differ at %v", name, probes.RawRowView(i))
		}
	}
}

func TestTrainingDependsOnTheSeedAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	data := read("digits-test")
	for name, s := range variants() {
		s.Epochs, s.Holdout = 1, 0
		if s.Kind == model.Tropical {
			s.Units = 32 // enough work to be shared out
		}
		train := func(threads int, seed uint64) string {
			runtime.GOMAXPROCS(threads)
			s.Seed = seed
			var file strings.Builder
			if err := must(learn.Train(t.Context(), data, s)).Model.Write(&file); err != nil {
				t.Fatal(err)
			}
			return file.String()
		}
		if first := train(1, 1); first != train(3, 1) || first == train(1, 2) {
			t.Errorf("%s depends on the threads, or not on the seed", name)
		}
	}
}

func TestTernaryWeights(t *testing.T) {
	for _, layer := range must(learn.Train(t.Context(), blobs([2]float64{30, 30}), variants()["ternary"])).Model.Layers {
		if weights := slices.Concat(layer.Weights...); slices.ContainsFunc(weights, func(w float64) bool { return w != 0 && math.Abs(w) != 1 }) {
			t.Errorf("the weights are %v", weights)
		}
	}
}

// These runs are shorter than the defaults, and their floors lower than the figures that "make experiments" gives.
func TestDigits(t *testing.T) {
	train, test := read("digits-train"), read("digits-test")
	for _, c := range []struct {
		kind   model.Kind
		epochs int
		floor  float64
	}{{model.Tropical, 8, 0.95}, {model.ReLU, 15, 0.96}, {model.LDR, 15, 0.94}, {model.SOM, 0, 0.94}, {model.GNG, 0, 0.95}} {
		result := must(learn.Train(t.Context(), train, settings(c.kind, func(s *learn.Settings) { s.Epochs = c.epochs })))
		m, opts := result.Model, learn.Inference{Int16: c.kind == model.Tropical}
		if got := must(learn.Predict(t.Context(), m, test, opts)).Score.Accuracy; got < c.floor {
			t.Errorf("%s has the accuracy %v", c.kind, got)
		}
		switch score := result.Training; c.kind {
		case model.SOM:
			if score.QuantisationError > 1.07 || score.TopographicError > 0.03 {
				t.Errorf("the map scores %+v", score)
			}
		case model.LDR:
			if got := learn.Parameters(m); got != 970 {
				t.Errorf("the structured network has %d parameters", got)
			}
		case model.ReLU:
			stages := must(learn.Tropicalize(t.Context(), must(m.Open()).Network, m.Classes, test, []float64{1, 0}))
			if want := must(learn.Predict(t.Context(), m, test, opts)).Score.Accuracy; stages[0].Accuracy != want || stages[1].Accuracy > 0.7 {
				t.Errorf("tropicalising a network with the accuracy %v gives %+v", want, stages)
			}
		}
	}
}

func TestEquation14DoesNotLearn(t *testing.T) {
	data := read("digits-test")
	for reading := 1; reading <= 3; reading++ {
		result := must(learn.Train(t.Context(), data, settings(model.Tropical, func(s *learn.Settings) { s.Published, s.Reading, s.Epochs = true, reading, 2 })))
		if checkCircuit(t, "equation 14", result.Model, data); result.Training.Accuracy > 0.25 {
			t.Errorf("reading %d reached %v", reading, result.Training.Accuracy)
		}
	}
}

func TestClusters(t *testing.T) {
	spheres, nested := read("two-spheres"), read("sphere-in-torus")
	if got := must(learn.Train(t.Context(), &learn.Data{X: spheres.X}, settings(model.GNG, nil))).Training; got.Components != 2 || got.Labelled != 0 {
		t.Errorf("the gas scores %+v", got)
	}
	for _, good := range []bool{false, true} {
		if got := must(learn.Train(t.Context(), nested, settings(model.ENM, func(s *learn.Settings) { s.GoodStart = good }))).Training; got.Purity < 0.97 {
			t.Errorf("with good start %v, the repaired map scores %+v", good, got)
		}
	}
}

func TestScores(t *testing.T) {
	m := &model.Trained{
		Kind: model.GNG, Inputs: 1, Classes: []string{"1", "b"}, Scaling: model.Scaling{Offset: []float64{0}, Scale: []float64{0.5}},
		Map: &model.Map{Units: [][]float64{{0}, {4}, {10}}, Labels: []int{0, model.NoClass, 1}, Edges: [][2]int{{0, 1}}},
	}
	data := &learn.Data{X: mat.NewDense(5, 1, []float64{1, 6, 3, 10, 0}), Labels: []string{"1.0", "b", "b", "", "c"}}
	want := &learn.Prediction{Classes: []int{0, 1, 0, 1, 0}, Units: []int{0, 1, 1, 2, 0}, Score: learn.Score{
		Rows: 5, Labelled: 4, Unknown: 1, Accuracy: 0.5, Purity: 0.5, QuantisationError: 0.4, Components: 2,
	}}
	if diff := cmp.Diff(want, must(learn.Predict(t.Context(), m, data, learn.Inference{}))); diff != "" {
		t.Error(diff)
	}
}

func TestCancellation(t *testing.T) {
	for name, s := range variants() {
		ctx, cancel := context.WithCancel(t.Context())
		s.Epochs, s.Progress = 1<<30, func(int64, float64) { cancel() }
		if _, err := learn.Train(ctx, blobs([2]float64{1, 1}), s); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: error %v", name, err)
		}
		cancel()
	}
}

func TestMissingArgumentsAreErrors(t *testing.T) {
	_, errTrain := learn.Train(t.Context(), nil, learn.Defaults(model.ReLU))
	_, errSettings := learn.Train(t.Context(), read("two-spirals"), learn.Settings{})
	_, errPredict := learn.Predict(t.Context(), nil, nil, learn.Inference{})
	_, errTropicalize := learn.Tropicalize(t.Context(), nil, nil, read("two-spirals"), nil)
	for i, err := range []error{errTrain, errSettings, errPredict, errTropicalize} {
		if err == nil {
			t.Errorf("call %d gave no error", i+1)
		}
	}
	if n := learn.Parameters(&model.Trained{Kind: model.SOM}); n != 0 {
		t.Errorf("a map without units has %d parameters", n)
	}
}
