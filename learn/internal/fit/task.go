// Package fit holds what the trainers share: the walk through the data, the optimiser and the dense product.
package fit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Task is some scaled rows to learn from.
type Task struct {
	X        *mat.Dense
	Labels   []int // each row's class, or −1 if it has none
	Classes  int
	Epochs   int
	Rand     *rand.Rand
	Progress func(rows int) // is told how many more rows have been seen
}

// Batches goes through the rows once for each epoch, in a new order each time, and hands them to visit size at a time.
func (t *Task) Batches(ctx context.Context, size int, visit func(epoch int, rows []int) error) error {
	order := t.Rand.Perm(len(t.Labels))
	for epoch := range t.Epochs {
		t.Rand.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for rows := range slices.Chunk(order, size) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := visit(epoch, rows); err != nil {
				return err
			}
			t.Progress(len(rows))
		}
	}
	return nil
}

// Each is like Batches, one row at a time. It also tells visit what fraction of the run has passed.
func (t *Task) Each(ctx context.Context, visit func(row int, passed float64)) error {
	step, steps := 0, float64(t.Epochs)*float64(len(t.Labels))
	return t.Batches(ctx, 64, func(_ int, rows []int) error {
		for _, row := range rows {
			visit(row, float64(step)/steps)
			step++
		}
		return nil
	})
}

// RandomRow returns one of the rows, which must not be changed.
func (t *Task) RandomRow() []float64 { return t.X.RawRowView(t.Rand.IntN(len(t.Labels))) }

// Normal returns n draws from the normal distribution with mean 0.
func (t *Task) Normal(n int, deviation float64) []float64 {
	draws := make([]float64, n)
	for i := range draws {
		draws[i] = deviation * t.Rand.NormFloat64()
	}
	return draws
}

// classGap estimates the median distance from a row to the nearest row of another class.
func (t *Task) classGap() float64 {
	const probes, candidates = 101, 2000
	order := t.Rand.Perm(len(t.Labels))
	var gaps []float64
	for _, i := range order[:min(probes, len(order))] {
		gap := math.Inf(1)
		for _, j := range order[:min(candidates, len(order))] {
			if t.Labels[i] != t.Labels[j] {
				gap = min(gap, SquaredDistance(t.X.RawRowView(i), t.X.RawRowView(j)))
			}
		}
		if gaps = append(gaps, math.Sqrt(gap)); math.IsInf(gap, 1) {
			return 0
		}
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// SquaredDistance returns |x − y|².
func SquaredDistance(x, y []float64) (sum float64) {
	for j, v := range y[:len(x)] {
		sum += (x[j] - v) * (x[j] - v)
	}
	return sum
}

// Decay returns the value that a geometric schedule from first to last has when a fraction of it has passed.
func Decay(first, last, passed float64) float64 { return first * math.Exp(passed*math.Log(last/first)) }

// Round keeps six decimal places of x, counted from the leading digit of unit.
// Short decimals keep the exact geometry of a saved model cheap.
func Round(x, unit float64) float64 { return RoundTo(x, 6-Exponent(unit)) }

// Exponent returns the power of ten of the leading digit of x, which is positive.
func Exponent(x float64) int { return int(math.Floor(math.Log10(x) + 1e-9)) }

// RoundTo rounds x to a number of decimal places, which may be negative.
func RoundTo(x float64, places int) float64 {
	if places < 0 {
		return math.Round(x/math.Pow10(-places))*math.Pow10(-places) + 0
	}
	return math.Round(x*math.Pow10(places))/math.Pow10(places) + 0
}

// RoundedRows cuts values into rows of the given width, rounded as numbers near 1 are.
func RoundedRows(values []float64, width int) [][]float64 {
	rounded := make([]float64, len(values))
	for i, x := range values {
		rounded[i] = Round(x, 1)
	}
	return slices.Collect(slices.Chunk(rounded, width))
}
