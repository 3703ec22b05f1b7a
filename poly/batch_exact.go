package poly

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/split"
	"github.com/tropic/tropic/rat"
)

// EvalExact returns what [Circuit.Eval] does at each point, using all cores. In an expanded circuit, floats rule out
// the terms that cannot win, so that only the others need rationals.
func (e *Evaluator) EvalExact(ctx context.Context, points []Point) ([][]rat.Rat, error) {
	if len(points) == 0 {
		return nil, nil
	}
	near := mat.NewDense(len(points), len(e.circuit.vars), nil)
	for i, x := range points {
		if err := checkPoint(x, e.circuit.vars); err != nil {
			return nil, &PointError{i, err}
		}
		for k, coordinate := range x {
			near.Set(i, k, nearest(coordinate))
		}
	}
	b := batch{points: near, circuit: e.circuit, results: make([][]rat.Rat, len(points))}
	b.Exact = func(row int) (Point, error) { return points[row], nil }
	var err error
	if e.sums != nil {
		rows := make([]int, len(points))
		for i := range rows {
			rows[i] = i
		}
		err = e.sums.redoAll(ctx, b, rows)
	} else {
		err = split.Run(ctx, len(points), 1, func(row, _ int) error { return b.redo(ctx, row, b.trace) })
	}
	if err != nil {
		return nil, err
	}
	return b.results, nil
}
