package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

type boundaryOptions struct {
	threshold, probability string
	bounds, hypersurface   bool
}

func (a *app) boundaryCommand() *cobra.Command {
	var opts boundaryOptions
	cmd := &cobra.Command{
		Use:   "boundary INPUT",
		Short: "Find a classifier's exact decision boundary",
		Long: `Boundary gives the pieces of the set where one output equals a threshold, or where the greatest of several
outputs tie, and counts the connected regions on each side. Classes count from 0.`,
		Example: `  tropic boundary "relu(x) + relu(y) - 1"
  tropic boundary model.onnx --probability 0.9 --box=-1:1 --summary`,
		Args: wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.reportSlices(args[0], func(r *report, in *input) error {
				if len(in.circuit.Outputs()) == 1 {
					return a.reportLevelSet(cmd.Context(), r, in, opts)
				} else if opts != (boundaryOptions{}) {
					return fmt.Errorf("--threshold, --probability, --bounds and --hypersurface need one output, and there are %d", len(in.circuit.Outputs()))
				}
				b, err := region.ClassBoundary(cmd.Context(), in.circuit, a.domain())
				a.box.report(r)
				r.counts("class_regions", b.Regions)
				r.pieces(b.Pieces, true)
				return err
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.threshold, "threshold", "", "the output's value `C` on the boundary (default 0)")
	flags.StringVar(&opts.probability, "probability", "", "the threshold as a probability `P`, for a model that ends in a sigmoid")
	flags.BoolVar(&opts.bounds, "bounds", false, "also give the essential terms of f and g, which bound the two counts")
	flags.BoolVar(&opts.hypersurface, "hypersurface", false, "also give the hypersurface of f ⊕ κ⊙g, which holds the boundary's edge")
	cmd.MarkFlagsMutuallyExclusive("threshold", "probability")
	a.inputFlags(cmd)
	a.regionFlags(cmd)
	return cmd
}

// level returns the threshold on the input's one output.
func (o boundaryOptions) level(in *input) (rat.Rat, error) {
	if o.probability == "" {
		level, err := rat.Parse(cmp.Or(o.threshold, "0"))
		if err != nil {
			return level, fmt.Errorf("--threshold: %w", err)
		}
		return level, nil
	}
	if in.model == nil || in.model.Head != model.Sigmoid {
		return rat.Rat{}, errors.New("--probability needs a model that ends in a sigmoid: give --threshold instead")
	}
	p, err := rat.Parse(o.probability)
	if err == nil && p.Sign() > 0 && p.Cmp(rat.Int(1)) < 0 {
		odds, _ := p.Quo(rat.Int(1).Sub(p)).Float64()
		if level, ok := rat.FromFloat(math.Log(odds)); ok {
			return level, nil
		}
	}
	return rat.Rat{}, fmt.Errorf("--probability %s: give a number strictly between 0 and 1", o.probability)
}

func (a *app) reportLevelSet(ctx context.Context, r *report, in *input, opts boundaryOptions) error {
	level, err := opts.level(in)
	if err != nil {
		return err
	}
	b, err := region.LevelBoundary(ctx, in.circuit, level, a.domain())
	if err != nil {
		return err
	}
	a.box.report(r)
	if r.exact("threshold", level); opts.probability != "" && !level.IsZero() {
		r.text("note", "the threshold is the probability's logit, rounded to a float64")
	}
	r.count("positive_regions", b.Regions[region.Positive])
	r.count("negative_regions", b.Regions[region.Negative])
	r.pieces(b.Pieces, false)
	if !opts.bounds && !opts.hypersurface {
		return nil
	}
	m, err := region.Compile(ctx, in.circuit, a.domain())
	if err != nil {
		return err
	}
	if opts.bounds {
		r.count("positive_bound", len(m[0].Num().Terms()))
		r.count("negative_bound", len(m[0].Denom().Terms()))
	}
	if !opts.hypersurface {
		return nil
	}
	h, err := m[0].Level(level)
	if err == nil {
		h, err = h.Prune(ctx)
	}
	if err != nil {
		return err
	}
	r.object("hypersurface", func() {
		r.formula("polynomial", h.Circuit(), a.notation)
		err = r.hypersurface(ctx, h.Rational(), false)
	})
	return err
}

func (r *report) pieces(pieces []region.Piece, withClasses bool) {
	r.list("pieces", len(pieces), func(i int) {
		r.object("", func() {
			if withClasses {
				r.indices("classes", pieces[i].Classes[:])
			}
			r.count("dim", pieces[i].Dim)
			r.polyhedron(pieces[i].Polyhedron)
		})
	})
}
