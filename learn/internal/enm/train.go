package enm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/netcompile/model"
)

// Attraction much stronger or wider than repulsion collapses the particles, so the two share a step and a width.
const (
	width                 = 0.15 // also of a particle's part in the field
	moveStep              = 0.002
	firstReach, lastReach = 0.5, 0.05 // the width within which features learn
)

// Options choose the form of a map.
type Options struct {
	Particles int
	Rate      float64 // at which features learn
	GoodStart bool    // particles start at rows, and each class has its own place in the plane
	Published bool
}

// Train returns a map of the task's rows.
func Train(ctx context.Context, task *fit.Task, opts Options) (*Map, error) {
	field := &model.Field{Published: opts.Published}
	start := randomStart
	if opts.GoodStart {
		start = goodStart
	}
	var features [][]float64
	features, field.Positions = start(task, opts.Particles)
	for range features {
		field.Widths = append(field.Widths, fit.Round(width*(0.9+0.2*task.Rand.Float64()), 1))
	}
	m, moves := New(field, features), make([][2]float64, opts.Particles)
	err := task.Each(ctx, func(row int, passed float64) {
		x := task.X.RawRowView(row)
		var z [2]float64
		if m.Published {
			z, _ = m.descend(x, randomPoint(task.Rand))
		} else {
			z = m.nearestPosition(x)
		}
		reach := fit.Decay(firstReach, lastReach, passed)
		for n, position := range m.Positions {
			pull := opts.Rate * bell(position, z, reach)
			floats.Scale(1-pull, m.Features[n])
			floats.AddScaled(m.Features[n], pull, x)
		}
		m.move(z, moves)
	})
	for n, position := range m.Positions {
		m.Positions[n] = [2]float64{fit.Round(position[0], 1), fit.Round(position[1], 1)}
	}
	return m, err
}

func bell(a, b [2]float64, width float64) float64 {
	exponent := squaredDistance(a, b) / (2 * width * width)
	if exponent > 20 {
		return 0
	}
	return math.Exp(-exponent)
}

// move draws the particles towards z, and pushes them away from each other.
func (m *Map) move(z [2]float64, moves [][2]float64) {
	for n, p := range m.Positions {
		pull := bell(p, z, width)
		moves[n] = [2]float64{pull * (z[0] - p[0]), pull * (z[1] - p[1])}
		for i, q := range m.Positions[:n] {
			push := bell(p, q, width)
			for k := range p {
				moves[n][k] += push * (p[k] - q[k])
				moves[i][k] -= push * (p[k] - q[k])
			}
		}
	}
	for n, move := range moves {
		m.Positions[n][0] += moveStep * move[0]
		m.Positions[n][1] += moveStep * move[1]
	}
}

// randomStart scatters the features in the data's bounding box, and the positions in the unit square.
func randomStart(task *fit.Task, particles int) (features [][]float64, positions [][2]float64) {
	features = make([][]float64, particles)
	for j := range task.X.RawMatrix().Cols {
		lo, hi := mat.Min(task.X.ColView(j)), mat.Max(task.X.ColView(j))
		for n := range features {
			features[n] = append(features[n], lo+(hi-lo)*task.Rand.Float64())
		}
	}
	for range particles {
		positions = append(positions, randomPoint(task.Rand))
	}
	return features, positions
}

// goodStart gives each class its share of the particles, round a point of its own on the unit circle.
func goodStart(task *fit.Task, particles int) (features [][]float64, positions [][2]float64) {
	order := slices.DeleteFunc(task.Rand.Perm(len(task.Labels)), func(row int) bool { return task.Labels[row] == model.NoClass })
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(task.Labels[i], task.Labels[j]) })
	for n := range particles {
		row := order[(2*n+1)*len(order)/(2*particles)]
		sin, cos := math.Sincos(2 * math.Pi * float64(task.Labels[row]) / float64(max(task.Classes, 4)))
		jitter := task.Normal(2, 0.1)
		features, positions = append(features, slices.Clone(task.X.RawRowView(row))), append(positions, [2]float64{cos + jitter[0], sin + jitter[1]})
	}
	return features, positions
}
