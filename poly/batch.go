package poly

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/split"
	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/rat"
)

// An Evaluator evaluates a circuit at many points in floating point, on all cores or on a GPU.
// It is safe for concurrent use, and its memory does not grow with the number of points.
//
// If the circuit [Circuit.IsExpanded], as polynomials and their quotients are, each value is within
// 10⁻⁹·max(1, |v|) of the exact value v. The points at which float64 cannot promise that are found by
// a proven bound and computed again exactly. Any other circuit gets an ordinary forward pass in float64,
// after [Circuit.Cancel], so that a network's factored F ⊘ G is as accurate as the network.
//
// In both cases, a point that has an infinite coordinate, or at which float64 might overflow on the way,
// gets the result of [Circuit.Eval]. A NaN, or a value too large for float64, is a [PointError].
type Evaluator struct {
	circuit *Circuit
	sums    *termSums        // for an expanded circuit
	network *maxplus.Network // for any other; with neither, every point is computed exactly
}

// NewEvaluator prepares c, which must have a variable, for evaluation on a device.
func NewEvaluator(c *Circuit, device maxplus.Device) (*Evaluator, error) {
	if len(c.vars) == 0 {
		return nil, errors.New("a constant has no variables to evaluate at points")
	}
	e := &Evaluator{circuit: c}
	var err error
	if c.IsExpanded() {
		e.sums, err = newTermSums(c, device)
	} else if e.network, err = newNetwork(c.Cancel(), device); errors.Is(err, maxplus.ErrEntry) {
		err = nil // a weight is beyond float64
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// A Batch is some points, with room for their results.
type Batch struct {
	// Points has a row for each point, and a column for each variable.
	Points mat.Matrix

	// Exact may be nil. If Points holds the nearest float64s to other numbers, such as decimals, Exact returns
	// those numbers for a row, and the promise of accuracy refers to them. It is called concurrently,
	// and only for the rows that need it.
	Exact func(row int) (Point, error)

	// Values receives a row for each point, and a column for each output. If it is empty, it is resized.
	Values *mat.Dense

	// Winners may be nil, and must be unless the circuit is a polynomial. It receives for each point the first term
	// that attains the exact value, or −1 if there are no terms. For f.Circuit(), that is an index into f.Terms().
	Winners []int32
}

// A PointError reports a point at which a batch could not be evaluated.
type PointError struct {
	Row int // from 0
	Err error
}

func (e *PointError) Error() string { return fmt.Sprintf("point %d: %v", e.Row+1, e.Err) }

// Unwrap returns the cause.
func (e *PointError) Unwrap() error { return e.Err }

// Eval returns the outputs at each row of points.
func (e *Evaluator) Eval(ctx context.Context, points mat.Matrix) (*mat.Dense, error) {
	values := new(mat.Dense)
	if err := e.EvalBatch(ctx, Batch{Points: points, Values: values}); err != nil {
		return nil, err
	}
	return values, nil
}

// EvalBatch fills in the results of b. They must not overlap its points.
func (e *Evaluator) EvalBatch(ctx context.Context, b Batch) error {
	n, dim := b.Points.Dims()
	if n == 0 {
		return nil
	}
	if err := e.prepare(b, n, dim); err != nil {
		return err
	}
	points, ok := b.Points.(*mat.Dense)
	if !ok {
		points = mat.DenseCopyOf(b.Points)
	}
	job := batch{Batch: b, points: points, circuit: e.circuit}
	if e.sums != nil {
		return e.sums.eval(ctx, job)
	}
	if e.network != nil {
		if err := e.network.Eval(ctx, b.Values, points); err != nil {
			return err
		}
	}
	return split.Run(ctx, n, 1<<14, func(lo, hi int) error {
		for row := lo; row < hi; row++ {
			if e.network != nil && !math.IsNaN(b.Values.RawRowView(row)[0]) {
				continue
			}
			if err := job.redo(ctx, row, job.trace); err != nil {
				return err
			}
		}
		return nil
	})
}

// prepare checks the shapes in b, and resizes its values if they are empty.
func (e *Evaluator) prepare(b Batch, n, dim int) error {
	if err := checkPoint(make(Point, dim), e.circuit.vars); err != nil {
		return fmt.Errorf("%w: %w", maxplus.ErrShape, err)
	}
	if b.Values == nil {
		return errors.New("a batch needs a matrix for its values")
	}
	outputs := len(e.circuit.outputs)
	if b.Values.IsEmpty() {
		b.Values.ReuseAs(n, outputs)
	}
	if rows, cols := b.Values.Dims(); rows != n || cols != outputs {
		return fmt.Errorf("%w: %d×%d values for %d points and %d outputs", maxplus.ErrShape, rows, cols, n, outputs)
	}
	switch {
	case b.Winners == nil:
	case e.sums == nil || !e.sums.polynomial:
		return errors.New("only a polynomial has winning terms")
	case len(b.Winners) != n:
		return fmt.Errorf("%w: %d winners for %d points", maxplus.ErrShape, len(b.Winners), n)
	}
	return nil
}

// A batch is a Batch whose shapes have been checked.
type batch struct {
	Batch
	points  *mat.Dense
	circuit *Circuit

	results [][]rat.Rat // if not nil, it receives the exact values, and Values nothing
}

// redo replaces the values of a row by the exact ones, which eval computes.
func (b batch) redo(ctx context.Context, row int, eval func(row int, x Point) ([]rat.Rat, error)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	x, err := b.exact(row)
	if err != nil {
		return &PointError{row, err}
	}
	values, err := eval(row, x)
	if err != nil {
		return &PointError{row, err}
	}
	if b.results != nil {
		b.results[row] = values
		return nil
	}
	for j, value := range values {
		f := nearest(value)
		if math.IsInf(f, 0) && !value.IsInf() {
			return &PointError{row, fmt.Errorf("%w: the value does not fit in a float64", ErrTooLarge)}
		}
		b.Values.RawRowView(row)[j] = f
	}
	return nil
}

func (b batch) exact(row int) (Point, error) {
	near := b.points.RawRowView(row)
	if k := slices.IndexFunc(near, math.IsNaN); k >= 0 {
		return nil, fmt.Errorf("%w: %s is NaN", ErrUndefined, b.circuit.vars[k])
	}
	if b.Exact != nil {
		x, err := b.Exact(row)
		if err != nil {
			return nil, err
		}
		return x, checkPoint(x, b.circuit.vars)
	}
	x := make(Point, len(near))
	for k, f := range near {
		x[k], _ = rat.FromFloat(f)
	}
	return x, nil
}

func (b batch) trace(_ int, x Point) ([]rat.Rat, error) { return b.circuit.Eval(x) }

func nearest(x rat.Rat) float64 {
	f, _ := x.Float64()
	return f
}

func (c Convention) inFloats() maxplus.Convention {
	if c == Min {
		return maxplus.Min
	}
	return maxplus.Max
}
