// Package enm implements Dominijanni's Euclidean neural map: particles that each have a place among the data and
// a position in a plane. They make a field φ from the plane to the data, and a row lands where φ is nearest to it.
//
// The published map does not separate nested clusters. The repaired one normalises the field, starts each descent
// at the particle nearest to the row, and in training takes that particle's position without descending.
package enm

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/netcompile/model"
)

// A Map is a field with its particles' scaled features. It is not safe for concurrent use.
type Map struct {
	*model.Field
	Features [][]float64

	shares, phi, residual []float64
}

// New returns the map of a field and its features, which it keeps.
func New(field *model.Field, features [][]float64) *Map {
	dim := len(features[0])
	return &Map{field, features, make([]float64, len(features)), make([]float64, dim), make([]float64, dim)}
}

func squaredDistance(a, b [2]float64) float64 { return fit.SquaredDistance(a[:], b[:]) }

// loss returns |φ(z) − x|² and its gradient at z.
func (m *Map) loss(x []float64, z [2]float64) (loss float64, gradient [2]float64) {
	for n, position := range m.Positions {
		m.shares[n] = -squaredDistance(position, z) / (2 * m.Widths[n] * m.Widths[n])
	}
	total := 0.0
	if !m.Published {
		total = floats.LogSumExp(m.shares)
	}
	clear(m.phi)
	for n, q := range m.Features {
		m.shares[n] = fit.Exp(m.shares[n] - total)
		floats.AddScaled(m.phi, m.shares[n], q)
	}
	floats.SubTo(m.residual, m.phi, x)
	lost := 0.0 // what a particle gains in a normalised field, the rest lose
	if !m.Published {
		lost = floats.Dot(m.residual, m.phi)
	}
	for n, q := range m.Features {
		pull := 2 * m.shares[n] * (floats.Dot(m.residual, q) - lost) / (m.Widths[n] * m.Widths[n])
		gradient[0] += pull * (m.Positions[n][0] - z[0])
		gradient[1] += pull * (m.Positions[n][1] - z[1])
	}
	return floats.Dot(m.residual, m.residual), gradient
}

// descend takes steps of a fixed length down the loss from z, and halves the length when one fails.
func (m *Map) descend(x []float64, z [2]float64) (end [2]float64, loss float64) {
	const trials = 20
	length := 0.05
	loss, gradient := m.loss(x, z)
	for range trials {
		step := length / math.Hypot(gradient[0], gradient[1])
		if math.IsInf(step, 0) {
			break
		}
		next := [2]float64{z[0] - step*gradient[0], z[1] - step*gradient[1]}
		if nextLoss, nextGradient := m.loss(x, next); nextLoss < loss {
			z, loss, gradient = next, nextLoss, nextGradient
		} else {
			length /= 2
		}
	}
	return z, loss
}

// Activate returns where the scaled row x lands, and how far the field is from x there.
func (m *Map) Activate(x []float64) (z [2]float64, distance float64) {
	if m.Published { // the row seeds its own random start, so that it always lands in the same place
		var seed uint64
		for _, v := range x {
			seed = rand.NewPCG(seed, math.Float64bits(v)).Uint64()
		}
		z = randomPoint(rand.New(rand.NewPCG(seed, 0)))
	} else {
		z = m.nearestPosition(x)
	}
	z, loss := m.descend(x, z)
	return z, math.Sqrt(loss)
}

func randomPoint(r *rand.Rand) [2]float64 { return [2]float64{r.Float64(), r.Float64()} }

// nearestPosition returns the position of the particle whose features are nearest to x.
func (m *Map) nearestPosition(x []float64) [2]float64 {
	for n, q := range m.Features {
		m.shares[n] = fit.SquaredDistance(x, q)
	}
	return m.Positions[floats.MinIdx(m.shares)]
}
