package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/split"
	"github.com/tropic/tropic/learn/internal/relu"
	"github.com/tropic/tropic/learn/internal/tropical"
	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/poly"
)

// Inference says how to run a model.
type Inference struct {
	Device maxplus.Device // for a tropical or relu model. The others run on the CPU
	Int16  bool           // round a tropical model's weights and inputs to 16-bit integers
}

// A Prediction is what a model makes of each row.
type Prediction struct {
	Classes     []int        // indices into the model's classes; nil if it has none
	Units       []int        // of a map: the best-matching unit, or the particle nearest to the activation
	Activations [][2]float64 // of an enm
	Score       Score
}

// A Score sums up a prediction. Its shares run from 0 to 1, and its distances are between scaled rows.
type Score struct {
	Rows     int
	Labelled int // how many rows have a label to compare with. If none, the next three fields are 0
	Unknown  int // how many of those labels are not classes of the model, and so count as wrong
	Accuracy float64
	Purity   float64 // the mean of the accuracies within each class

	QuantisationError float64 // of a map: the mean distance from a row to its unit, or to an enm's field at its activation
	TopographicError  float64 // of a som: the share of rows whose two nearest units do not touch on the grid
	Components        int     // of a gng: the connected parts of its graph
}

// Predict runs a model on data, whose columns must be in the model's order.
// A map gives a row the class of the nearest unit that has one.
func Predict(ctx context.Context, m *model.Trained, data *Data, opts Inference) (*Prediction, error) {
	if err := cmp.Or(m.Check(), data.check()); err != nil {
		return nil, err
	}
	rows, cols := data.X.Dims()
	switch {
	case cols != m.Inputs:
		return nil, fmt.Errorf("the model has %d inputs, but the data has %d columns", m.Inputs, cols)
	case opts.Int16 && m.Kind != model.Tropical:
		return nil, errors.New("only a tropical model runs in int16")
	case opts.Device == maxplus.GPU && m.Kind != model.Tropical && m.Kind != model.ReLU:
		return nil, fmt.Errorf("a model of kind %s runs only on the CPU", m.Kind)
	}
	p := &Prediction{Score: Score{Rows: rows}}
	var err error
	if m.Kind.IsMap() {
		err = p.fromMap(ctx, m, data)
	} else {
		p.Classes, err = classify(ctx, m, data, opts)
	}
	if err != nil {
		return nil, err
	}
	p.Score.compare(p.Classes, data.truth(m.Classes), len(m.Classes))
	return p, nil
}

// classify works through the rows in runs, so that a hidden layer's values stay in the cache, or repay a GPU's trip.
func classify(ctx context.Context, m *model.Trained, data *Data, opts Inference) ([]int, error) {
	scores, err := newScorer(m, opts)
	if err != nil {
		return nil, err
	}
	length := 1 << 10
	if opts.Device == maxplus.GPU {
		length = 1 << 14
	}
	classes := make([]int, data.X.RawMatrix().Rows)
	return classes, split.Run(ctx, len(classes), length, func(lo, hi int) error {
		x, err := data.X.Slice(lo, hi, 0, m.Inputs).(*mat.Dense), error(nil)
		if m.Kind != model.ReLU { // whose layers include the scaling
			x, err = data.scaled(m.Scaling, lo, hi)
		}
		if err != nil {
			return err
		}
		values, err := scores(ctx, x)
		for i := lo; i < hi && err == nil; i++ {
			classes[i] = floats.MaxIdx(values.RawRowView(i - lo))
		}
		return err
	})
}

// newScorer returns a function, safe for concurrent use, that gives the score of each class at each row.
func newScorer(m *model.Trained, opts Inference) (func(context.Context, *mat.Dense) (*mat.Dense, error), error) {
	switch {
	case m.Kind == model.LDR:
		return func(_ context.Context, x *mat.Dense) (*mat.Dense, error) { return relu.StructuredScores(m.LDR, x) }, nil
	case m.Kind == model.Tropical && opts.Int16:
		return tropical.Integers(m.Tropical, opts.Device).Scores, nil
	case m.Kind == model.Tropical:
		return tropical.Floats(m.Tropical, opts.Device).Scores, nil
	}
	opened, err := m.Open()
	if err != nil {
		return nil, err
	}
	network, err := poly.NewEvaluator(opened.Circuit, opts.Device)
	return func(ctx context.Context, x *mat.Dense) (*mat.Dense, error) { return network.Eval(ctx, x) }, err
}

// compare sets the fields that depend on labels.
func (s *Score) compare(predicted, truth []int, classes int) {
	right, all := make([]float64, classes+1), make([]float64, classes+1)
	for i, class := range predicted {
		if truth[i] != model.NoClass {
			if all[truth[i]]++; class == truth[i] {
				right[class]++
			}
		}
	}
	if s.Labelled, s.Unknown = int(floats.Sum(all)), int(all[classes]); s.Labelled == 0 {
		return
	}
	s.Accuracy = floats.Sum(right) / float64(s.Labelled)
	for c, n := range all {
		s.Purity += right[c] / max(n, 1)
	}
	s.Purity /= float64(len(slices.DeleteFunc(all, func(n float64) bool { return n == 0 })))
}
