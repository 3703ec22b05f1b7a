package learn

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/split"
	"github.com/tropic/tropic/learn/internal/codebook"
	"github.com/tropic/tropic/learn/internal/enm"
	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/learn/internal/gng"
	"github.com/tropic/tropic/learn/internal/som"
	"github.com/tropic/tropic/netcompile/model"
)

// A placement has some rows and a map's units in the space where they are matched:
// that of the scaled columns, or an enm's plane.
type placement struct {
	rows    *mat.Dense
	units   [][]float64
	nearest []int     // for each row
	misfits []float64 // how far each row is from what stands for it
}

func place(ctx context.Context, m *model.Trained, x *mat.Dense) (p placement, err error) {
	features, n := scaledUnits(m.Scaling, m.Map.Units), x.RawMatrix().Rows
	p = placement{rows: x, units: features, misfits: make([]float64, n)}
	field := m.Map.Field
	if field != nil {
		p.rows, p.units = mat.NewDense(n, 2, nil), nil
		for _, position := range field.Positions {
			p.units = append(p.units, position[:])
		}
		err = split.Run(ctx, n, 256, func(lo, hi int) error {
			for i, mapper := lo, enm.New(field, features); i < hi; i++ {
				z, misfit := mapper.Activate(x.RawRowView(i))
				p.rows.SetRow(i, z[:])
				p.misfits[i] = misfit
			}
			return nil
		})
	}
	if err == nil {
		p.nearest, err = codebook.Nearest(ctx, p.units, p.rows)
	}
	if field == nil {
		for i, v := range p.nearest {
			p.misfits[i] = math.Sqrt(fit.SquaredDistance(x.RawRowView(i), features[v]))
		}
	}
	return p, err
}

// labelUnits gives each unit the commonest class among its rows, and records where some of them land in an enm.
func labelUnits(ctx context.Context, m *model.Trained, task *fit.Task) error {
	p, err := place(ctx, m, task.X)
	if err != nil {
		return err
	}
	votes := make([][]float64, len(p.units))
	for row, v := range p.nearest {
		if label := task.Labels[row]; label != model.NoClass {
			if votes[v] == nil {
				votes[v] = make([]float64, task.Classes)
			}
			votes[v][label]++
		}
	}
	m.Map.Labels = make([]int, len(votes))
	for v, counts := range votes {
		if m.Map.Labels[v] = model.NoClass; counts != nil {
			m.Map.Labels[v] = floats.MaxIdx(counts)
		}
	}
	if field := m.Map.Field; field != nil {
		const mostDrawn = 2000
		for _, row := range task.Rand.Perm(len(p.nearest))[:min(mostDrawn, len(p.nearest))] {
			field.Activations = append(field.Activations, [2]float64{fit.RoundTo(p.rows.At(row, 0), 4), fit.RoundTo(p.rows.At(row, 1), 4)})
			field.ActivationLabels = append(field.ActivationLabels, task.Labels[row])
		}
	}
	return nil
}

func (result *Prediction) fromMap(ctx context.Context, m *model.Trained, data *Data) error {
	rows := result.Score.Rows
	x, err := data.scaled(m.Scaling, 0, rows)
	if err != nil {
		return err
	}
	p, err := place(ctx, m, x)
	if err != nil {
		return err
	}
	result.Units, result.Score.QuantisationError = p.nearest, floats.Sum(p.misfits)/float64(rows)
	switch m.Kind {
	case model.SOM:
		result.Score.TopographicError = float64(som.Torn(*m.Map.Grid, p.units, x)) / float64(rows)
	case model.GNG:
		result.Score.Components = gng.Components(len(p.units), m.Map.Edges)
	default:
		for i := range rows {
			result.Activations = append(result.Activations, [2]float64(p.rows.RawRowView(i)))
		}
	}
	var labelled [][]float64
	var labels []int
	for v, label := range m.Map.Labels {
		if label != model.NoClass {
			labelled, labels = append(labelled, p.units[v]), append(labels, label)
		}
	}
	if labelled == nil {
		return nil
	}
	result.Classes, err = codebook.Nearest(ctx, labelled, p.rows)
	for i, v := range result.Classes {
		result.Classes[i] = labels[v]
	}
	return err
}
