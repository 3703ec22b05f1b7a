package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A pointStream evaluates a function at the rows of a table, a batch at a time.
type pointStream struct {
	*app
	path  string
	exact bool

	evaluator    *poly.Evaluator
	vars         []string
	outputs      int
	done         int64
	showProgress func(count int64, done float64)
}

func (p *pointStream) flags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.path, "points", "", "evaluate at each row of `FILE`: CSV, TSV, .npy, or - for standard input")
	cmd.Flags().BoolVar(&p.exact, "exact", false, "with --points, give exact values instead of floats")
}

// A valueSink takes whole rows of results. A [table.Writer] is one.
type valueSink interface {
	WriteFloats([]float64) error
	WriteExact([]rat.Rat) error
}

func (p *pointStream) run(ctx context.Context, arg string) error {
	if arg == "-" && p.path == "-" {
		return errors.New("the function and the points cannot both come from standard input")
	}
	if p.exact && hasExtension(p.outputPath, ".npy") {
		return errors.New("a .npy array cannot hold exact values: write .csv or .json, or leave out --exact")
	}
	in, err := p.load(arg)
	if err != nil {
		return err
	}
	if p.evaluator, err = poly.NewEvaluator(in.circuit, p.device); err != nil {
		return err
	}
	p.vars, p.outputs, p.showProgress = in.circuit.Vars(), len(in.circuit.Outputs()), p.progress("points")
	return p.writeValues(table.Shape{Width: p.outputs}, nil, func(sink valueSink) error {
		return p.withTable(p.path, p.pointColumns(in), func(t *table.Reader) error {
			if p.exact {
				return p.streamExact(ctx, t, sink)
			}
			return p.streamFloats(ctx, t, sink)
		})
	}, in)
}

// batchRows returns how many points take about so many numbers. Wide points get more, to fill the vector kernels.
func (p *pointStream) batchRows(numbers int) int {
	width := len(p.vars) + p.outputs
	return max(numbers/width, min(192, 32*numbers/width), 1)
}

func (p *pointStream) streamFloats(ctx context.Context, t *table.Reader, sink valueSink) error {
	most, dim := p.batchRows(1<<19), len(p.vars)
	points, values := make([]float64, most*dim), make([]float64, most*p.outputs)
	return p.eachBatch(t, func() (int, error) { return t.ReadFloats(points) }, func(rows int) error {
		results := values[:rows*p.outputs]
		batch := poly.Batch{Points: mat.NewDense(rows, dim, points[:rows*dim]), Exact: t.Exact, Values: mat.NewDense(rows, p.outputs, results)}
		if err := p.evaluator.EvalBatch(ctx, batch); err != nil {
			return err
		}
		return sink.WriteFloats(results)
	})
}

func (p *pointStream) streamExact(ctx context.Context, t *table.Reader, sink valueSink) error {
	dim := len(p.vars)
	points := make([]rat.Rat, p.batchRows(1<<14)*dim)
	return p.eachBatch(t, func() (int, error) { return t.ReadExact(points) }, func(rows int) error {
		values, err := p.evaluator.EvalExact(ctx, slices.Collect(slices.Chunk(points[:rows*dim], dim)))
		if err != nil {
			return err
		}
		return sink.WriteExact(slices.Concat(values...))
	})
}

// eachBatch reads and evaluates until the table ends. An error at a point names its place in the file.
func (p *pointStream) eachBatch(t *table.Reader, read func() (rows int, err error), evaluate func(rows int) error) error {
	for {
		rows, err := read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = evaluate(rows)
		}
		if at, ok := errors.AsType[*poly.PointError](err); ok {
			return fmt.Errorf("%s: %w", t.Place(at.Row), at.Err)
		} else if err != nil {
			return err
		}
		p.done += int64(rows)
		p.showProgress(p.done, 0)
	}
}

// writeValues streams rows of numbers: as a bare table, or as the "values" of a JSON report after any other fields.
func (a *app) writeValues(shape table.Shape, fields func(*report), produce func(valueSink) error, inputs ...*input) error {
	ext, err := a.outputFormat(".csv", ".tsv", ".npy", ".json", ".txt")
	if err != nil {
		return err
	}
	format, isTable := table.FormatOf(a.outputPath)
	if !isTable && (a.json || ext == ".json") {
		return a.report(func(r *report) (err error) {
			if fields != nil {
				fields(r)
			}
			r.array("values", 1, func(int) { err = produce(jsonRows{r, shape.Width}) })
			return err
		}, inputs...)
	}
	for _, in := range inputs {
		a.noteReading(in)
	}
	return a.output(func(file *os.File) error {
		var out io.Writer = file
		if file == a.stdout {
			out = barClearing{&a.bar, file}
		}
		w, err := table.NewWriter(out, format, shape)
		if err == nil {
			err = produce(w)
		}
		if err != nil {
			return err
		}
		return w.Close()
	})
}

type jsonRows struct {
	*report
	width int
}

func (j jsonRows) WriteFloats(values []float64) error {
	for row := range slices.Chunk(values, j.width) {
		j.floats("", row)
	}
	return j.err
}

func (j jsonRows) WriteExact(values []rat.Rat) error {
	for row := range slices.Chunk(values, j.width) {
		j.point("", row)
	}
	return j.err
}
