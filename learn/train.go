package learn

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tropic/tropic/learn/internal/enm"
	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/learn/internal/gng"
	"github.com/tropic/tropic/learn/internal/relu"
	"github.com/tropic/tropic/learn/internal/som"
	"github.com/tropic/tropic/learn/internal/tropical"
	"github.com/tropic/tropic/netcompile/model"
)

// A Result is a model, and how well it does.
type Result struct {
	Model    *model.Trained
	Epochs   int
	Training Score // of the model, on all the rows

	// HeldOut is the score of a first model on the rows that were kept from it. It has no rows if none could be spared.
	HeldOut Score
}

// Train returns a model of the data. Every row needs a label, unless the model is a map.
func Train(ctx context.Context, data *Data, s Settings) (*Result, error) {
	if err := data.check(); err != nil {
		return nil, err
	}
	classes, err := data.classes()
	if err != nil {
		return nil, err
	}
	rows, inputs := data.X.Dims()
	if err := checkLabels(data, s.Kind, classes); err != nil {
		return nil, err
	}
	s.settle(len(classes))
	if err := s.check(inputs, len(classes)); err != nil {
		return nil, err
	}
	t := trainer{Settings: s, classes: classes}
	// Both models get one scaling, so that their errors can be compared.
	if t.scaling, err = newScaling(data.X, t.Scale, s.centres(data.X)); err != nil {
		return nil, err
	}
	result := &Result{Epochs: s.epochs(rows)}
	t.total = int64(result.Epochs) * int64(rows)
	if kept, held := holdOut(data.truth(classes), s.Holdout, s.Seed); len(held) > 0 {
		t.total += int64(s.epochs(len(kept))) * int64(len(kept))
		first, err := t.train(ctx, data.subset(kept))
		if err != nil {
			return nil, err
		}
		p, err := Predict(ctx, first, data.subset(held), Inference{})
		if err != nil {
			return nil, err
		}
		result.HeldOut = p.Score
	}
	if result.Model, err = t.train(ctx, data); err != nil {
		return nil, err
	}
	p, err := Predict(ctx, result.Model, data, Inference{})
	if err != nil {
		return nil, err
	}
	result.Training = p.Score
	return result, nil
}

// ErrNoLabels reports data that lacks the classes that a job needs.
var ErrNoLabels = errors.New("the data has no column of classes")

func checkLabels(data *Data, kind model.Kind, classes []string) error {
	switch blank := slices.Index(data.Labels, ""); {
	case kind.IsMap():
	case data.Labels == nil:
		return ErrNoLabels
	case blank >= 0:
		return fmt.Errorf("row %d has no label; give it one or remove the row", blank+1)
	case len(classes) < 2:
		return fmt.Errorf("every row has the label %q, but a classifier needs two classes or more", classes[0])
	}
	return nil
}

// holdOut draws the same share of each class, rounded down, so that every class keeps a row.
func holdOut(labels []int, share float64, seed uint64) (kept, held []int) {
	seen := map[int]float64{}
	for _, row := range rand.New(rand.NewPCG(seed, 1)).Perm(len(labels)) {
		n := seen[labels[row]]
		if seen[labels[row]]++; int((n+1)*share) > int(n*share) {
			held = append(held, row)
		} else {
			kept = append(kept, row)
		}
	}
	return kept, held
}

type trainer struct {
	Settings
	classes     []string
	scaling     model.Scaling
	seen, total int64 // rows
}

func (t *trainer) advance(rows int) {
	if t.seen += int64(rows); t.Progress != nil {
		t.Progress(t.seen, float64(t.seen)/float64(t.total))
	}
}

func (t *trainer) train(ctx context.Context, data *Data) (*model.Trained, error) {
	rows, inputs := data.X.Dims()
	x, err := data.scaled(t.scaling, 0, rows)
	if err != nil {
		return nil, err
	}
	task := &fit.Task{
		X: x, Labels: data.truth(t.classes), Classes: len(t.classes),
		Epochs: t.epochs(rows), Rand: rand.New(rand.NewPCG(t.Seed, 2)), Progress: t.advance,
	}
	m := &model.Trained{Kind: t.Kind, Inputs: inputs, Label: data.Label, Classes: t.classes, Scaling: t.scaling}
	if names := slices.Compact(slices.Sorted(slices.Values(data.Columns))); len(names) == inputs && names[0] != "" {
		m.Columns = data.Columns // otherwise they could not be found again by name
	}
	switch descent := (fit.Descent{Rate: t.Rate, Noise: t.Noise}); {
	case t.Kind == model.Tropical && t.Published:
		m.Tropical, err = tropical.TrainPublished(ctx, task, t.Units, t.Rate, tropical.Reading(t.Reading))
	case t.Kind == model.Tropical:
		m.Tropical, err = tropical.Train(ctx, task, descent, t.Units, t.HBar)
	case t.Kind == model.ReLU:
		m.Layers, err = relu.Train(ctx, task, descent, t.Hidden, t.Ternary, t.scaling)
	case t.Kind == model.LDR && t.Circulant:
		m.LDR, err = relu.TrainStructured(ctx, task, descent, t.Hidden, 0)
	case t.Kind == model.LDR:
		m.LDR, err = relu.TrainStructured(ctx, task, descent, t.Hidden, t.Rank)
	default:
		if m.Map, err = t.trainMap(ctx, task); err == nil {
			err = labelUnits(ctx, m, task)
		}
	}
	return m, err
}

func (t *trainer) trainMap(ctx context.Context, task *fit.Task) (m *model.Map, err error) {
	m = new(model.Map)
	switch t.Kind {
	case model.SOM:
		train, grid := som.Online, t.Grid
		if t.Batch {
			train = som.Batch
		}
		m.Grid, m.Edges = &grid, som.Edges(grid)
		m.Units, err = train(ctx, task, som.Schedule{Grid: grid, Radius: t.Radius, Rate: t.Rate})
	case model.GNG:
		m.Units, m.Edges, err = gng.Train(ctx, task, t.Units, t.Rate)
	default:
		var trained *enm.Map
		trained, err = enm.Train(ctx, task, enm.Options{Particles: t.Units, Rate: t.Rate, GoodStart: t.GoodStart, Published: t.Published})
		m.Units, m.Field = trained.Features, trained.Field
	}
	m.Units = rawUnits(t.scaling, m.Units)
	return m, err
}

// Parameters counts the numbers that a model has learnt. It is 0 if the model fails its Check.
func Parameters(m *model.Trained) (count int) {
	if m.Check() != nil {
		return 0
	}
	add := func(rows ...[]float64) {
		for _, row := range rows {
			count += len(row)
		}
	}
	layers := m.Layers
	switch {
	case m.Kind == model.Tropical:
		add(m.Tropical.Weights...)
		add(m.Tropical.Bias)
	case m.Kind == model.LDR:
		add(slices.Concat(m.LDR.G, m.LDR.H)...)
		add(m.LDR.Bias)
		layers = m.LDR.Layers
	case m.Kind.IsMap():
		if add(m.Map.Units...); m.Kind == model.ENM {
			count += 2 * len(m.Map.Field.Positions)
		}
	}
	for _, layer := range layers {
		add(layer.Weights...)
		add(layer.Bias)
	}
	return count
}
