package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/rat"
)

// A matrixJob holds the flags and arguments of a matrix command.
type matrixJob struct {
	*app
	forced   elementChoice
	argmax   bool
	exponent int
}

// matrixOperations are the commands, on matrices of any one element type.
type matrixOperations interface {
	mul(context.Context) error
	add(context.Context) error
	power(context.Context) error
	star(context.Context) error
	eigen(context.Context) error
	det(context.Context) error
}

func (a *app) matrixCommand() *cobra.Command {
	job := &matrixJob{app: a}
	parent := &cobra.Command{
		Use:   "matrix",
		Short: "Multiply and analyse max-plus or min-plus matrices",
		Long: `A matrix is a CSV, TSV or .npy file, or - for standard input. A result keeps the element type.
The tropical zero is -inf, or inf with --min; in an array of integers it is the least value, or the greatest.`,
		Example: "  tropic matrix mul a.npy b.npy -o c.npy\n  tropic matrix star roads.csv --min",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	add := func(use, short, example string, files int, operation func(matrixOperations, context.Context) error) *cobra.Command {
		cmd := &cobra.Command{
			Use: use, Short: short, Example: "  tropic matrix " + example, Args: wantArgs(files, files),
			RunE: func(cmd *cobra.Command, args []string) error {
				operands, err := job.open(args[:files])
				if err == nil {
					err = operation(operands, cmd.Context())
				}
				return job.explain(err)
			},
		}
		addChoice(cmd, &job.forced, "type", "compute in this element type", elementChoices...)
		parent.AddCommand(cmd)
		return cmd
	}
	mul := add("mul A B", "Multiply two matrices, or a matrix and a column", "mul a.npy b.npy -o c.npy", 2, matrixOperations.mul)
	mul.Flags().BoolVar(&job.argmax, "argmax", false, "give the first k, from 0, at which A[i,k] + B[k,j] is best, or -1")
	add("add A B", "Take the better entry of two matrices at each place", "add a.csv b.csv", 2, matrixOperations.add)
	power := add("power A N", "Find the best paths of exactly N steps", "power roads.csv 3 --min", 1, matrixOperations.power)
	power.Args, power.PreRunE = wantArgs(2, 2), func(_ *cobra.Command, args []string) (err error) {
		if job.exponent, err = strconv.Atoi(args[1]); err != nil || job.exponent < 0 {
			return fmt.Errorf("the exponent must be a whole number from 0 to 9e18, not %.40q", args[1])
		}
		return nil
	}
	add("star A", "Find the best paths of any length: the Kleene star", "star roads.csv --min", 1, matrixOperations.star)
	add("eigen A", "Find the best cycle mean, with an eigenvector", "eigen timetable.csv", 1, matrixOperations.eigen)
	add("det A", "Find the best assignment: the tropical determinant", "det costs.csv --min", 1, matrixOperations.det)
	return parent
}

// explain adds the flag that gets round a refusal.
func (j *matrixJob) explain(err error) error {
	switch {
	case errors.Is(err, maxplus.ErrEntry) && j.min:
		return fmt.Errorf("%w\nWrite inf for a missing entry, or leave out --min", err)
	case errors.Is(err, maxplus.ErrEntry):
		return fmt.Errorf("%w\nWrite -inf for a missing entry, or add --min", err)
	case errors.Is(err, maxplus.ErrOverflow):
		return fmt.Errorf("%w\nChoose a wider --type, or scale the entries", err)
	}
	return err
}

// operands are the matrices of a command.
type operands[T maxplus.Element] struct {
	*matrixJob
	element  table.Type
	matrices []*maxplus.Matrix[T]
	scale    float64 // by which the entries have been multiplied, to clear their decimals
}

func (o operands[T]) mul(ctx context.Context) error {
	if !o.argmax {
		return o.write(maxplus.Mul(ctx, o.device, o.matrices[0], o.matrices[1]))
	}
	product, args, err := maxplus.MulArg(ctx, o.device, o.matrices[0], o.matrices[1])
	if err != nil {
		return err
	}
	rows, cols := product.Dims()
	return operands[int32]{matrixJob: o.matrixJob, element: table.Int32, scale: 1}.write(maxplus.New(o.tropical(), rows, cols, args))
}

func (o operands[T]) add(context.Context) error {
	return o.write(maxplus.Add(o.matrices[0], o.matrices[1]))
}

func (o operands[T]) power(ctx context.Context) error {
	power, err := maxplus.Pow(ctx, o.device, o.matrices[0], o.exponent)
	if err != nil {
		return err
	}
	return o.writePaths(power, o.exponent)
}

func (o operands[T]) star(ctx context.Context) error {
	star, err := maxplus.Star(ctx, o.device, o.matrices[0])
	if cycle, ok := errors.AsType[*maxplus.CycleError](err); ok {
		if cycle.Weight = o.unscaled(cycle.Weight); !o.min {
			return fmt.Errorf("%w\nFor shortest paths, add --min", err)
		}
	}
	if err != nil {
		return err
	}
	rows, _ := star.Dims()
	return o.writePaths(star, 2*rows) // each step of the method joins two paths
}

func (o operands[T]) eigen(ctx context.Context) error {
	pair, err := maxplus.Eigen(ctx, o.matrices[0])
	if err != nil {
		return err
	}
	pair.Value = o.unscaled(pair.Value)
	for i, x := range pair.Vector {
		pair.Vector[i] = o.unscaled(x)
	}
	if _, isTable := table.FormatOf(o.outputPath); isTable {
		o.note("%s\n# an eigenvector for the eigenvalue %v", o.describe(o.matrices[0]), pair.Value)
		return o.writeValues(table.Shape{Width: 1}, nil, func(sink valueSink) error { return sink.WriteFloats(nearestFloats(pair.Vector)) })
	}
	return o.reportOn(func(r *report) {
		if isLong(r, append(pair.Vector, pair.Value)...) {
			r.float("eigenvalue", nearestFloats([]rat.Rat{pair.Value})[0])
			r.floats("eigenvector", nearestFloats(pair.Vector))
		} else {
			r.exact("eigenvalue", pair.Value)
			r.point("eigenvector", pair.Vector)
		}
		tuple(r, "cycle", pair.Cycle, "(", ")", (*report).appendInt)
	})
}

func (o operands[T]) det(ctx context.Context) error {
	det, permutation, err := maxplus.Det(ctx, o.matrices[0])
	if err != nil {
		return err
	}
	return o.reportOn(func(r *report) {
		if det = o.unscaled(det); isLong(r, det) {
			r.float("determinant", nearestFloats([]rat.Rat{det})[0])
		} else {
			r.exact("determinant", det)
		}
		tuple(r, "permutation", permutation, "(", ")", (*report).appendInt)
	})
}

func (o operands[T]) unscaled(x rat.Rat) rat.Rat { return x.Quo(rat.Int(int64(o.scale))) }

func (o operands[T]) reportOn(fill func(*report)) error {
	return o.report(func(r *report) error {
		r.say("# %s; indices count from 0", o.describe(o.matrices[0]))
		o.fields(r, o.matrices[0])
		fill(r)
		return nil
	})
}

// isLong reports whether some values have too many digits for a person to read, as the sums of binary floats do.
// JSON keeps them exact all the same.
func isLong(r *report, values ...rat.Rat) bool {
	return !r.json && slices.ContainsFunc(values, func(x rat.Rat) bool {
		_, denominator, small := x.Frac64()
		return !x.IsInf() && (!small || denominator >= 1<<20)
	})
}

func nearestFloats(values []rat.Rat) []float64 {
	floats := make([]float64, len(values))
	for i, x := range values {
		floats[i], _ = x.Float64()
	}
	return floats
}
