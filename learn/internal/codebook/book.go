// Package codebook finds the units of a map that are nearest to a row.
//
// For units that stand still, [Nearest] evaluates their tropical polynomial. Online learning moves them after
// every row, so a [Book] makes the move and the next search in one pass over memory.
package codebook

import (
	"math"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/simd"
	"github.com/tropic/tropic/internal/split"
)

// Units lie in panels, with a row of panelUnits numbers for each coordinate. Coordinates, which are scaled to lie
// from 0 to 1, are stored with origin added, so that none decays into the subnormal numbers, which are slow.
const (
	panelUnits = 32
	origin     = 1
)

// A Book is a set of moving units, in float32.
type Book struct {
	level            simd.Level
	units            int
	weights          []float32
	rates, distances []float32
	target, probe    []float32 // the last two rows shown
}

// New returns a book of units that have yet to be set.
func New(units, dim int) *Book {
	padded := split.Ceil(units, panelUnits) * panelUnits
	return &Book{
		level: simd.Active(), units: units, weights: kernel.Aligned[float32](padded * dim),
		rates: kernel.Aligned[float32](padded), distances: kernel.Aligned[float32](padded),
		target: make([]float32, dim), probe: make([]float32, dim),
	}
}

// Show returns the squared distance from x to each unit. The caller may then fill rates, which starts as zeros,
// with the fraction of the way to x that each unit is to move. Both slices last until the next call on b.
func (b *Book) Show(x []float64) (distances, rates []float32) {
	b.target, b.probe = b.probe, b.target
	for j := range b.probe {
		b.probe[j] = float32(x[j] + origin)
	}
	b.sweep()
	clear(b.rates)
	return b.distances[:b.units], b.rates[:b.units]
}

// Settle makes the moves that are pending. It must come between Show and either of Unit and Set.
func (b *Book) Settle() { b.Show(make([]float64, len(b.probe))) }

func (b *Book) at(unit, j int) *float32 {
	return &b.weights[(unit/panelUnits*len(b.probe)+j)*panelUnits+unit%panelUnits]
}

// Unit returns where a unit is.
func (b *Book) Unit(unit int) []float64 {
	x := make([]float64, len(b.probe))
	for j := range x {
		x[j] = float64(*b.at(unit, j)) - origin
	}
	return x
}

// Set puts a unit at x.
func (b *Book) Set(unit int, x []float64) {
	for j, v := range x {
		*b.at(unit, j) = float32(v + origin)
	}
}

// sweepPortable moves each unit towards the target, and measures its distance from the probe.
func (b *Book) sweepPortable() {
	clear(b.distances)
	weights := b.weights
	for first := 0; first < len(b.rates); first += panelUnits {
		rates, sums := (*[panelUnits]float32)(b.rates[first:]), (*[panelUnits]float32)(b.distances[first:])
		for j, target := range b.target {
			row, probe := (*[panelUnits]float32)(weights), b.probe[j]
			for i, w := range row {
				w += float32(rates[i] * (target - w)) // the conversions forbid fusing, so all platforms agree
				row[i] = w
				sums[i] += float32((probe - w) * (probe - w))
			}
			weights = weights[panelUnits:]
		}
	}
}

// Least returns the indices of the two least distances. Both are 0 if there is only one.
func Least(distances []float32) (first, second int) {
	best, next := float32(math.Inf(1)), float32(math.Inf(1))
	for i, d := range distances {
		if d < next {
			if d < best {
				first, second, best, next = i, first, d, best
			} else {
				second, next = i, d
			}
		}
	}
	return first, second
}
