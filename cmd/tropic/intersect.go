package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func (a *app) intersectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "intersect A B ...",
		Short: "Intersect n hypersurfaces in n variables, stably",
		Long: `Intersect gives the points of the stable intersection and their multiplicities, which add up to the mixed
volume of the Newton polytopes. Each output of each input is one polynomial; variables are matched by name.`,
		Example: `  tropic intersect "x ⊕ y ⊕ 0" "x^2 ⊕ 1y ⊕ 3"
  tropic intersect system.trop --json`,
		Args: wantArgs(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			inputs := make([]*input, len(args))
			for i, arg := range args {
				var err error
				if inputs[i], err = a.load(arg); err != nil {
					return err
				}
			}
			if hasExtension(a.outputPath, ".csv", ".tsv") && !a.summary {
				return a.output(func(file *os.File) error { return a.tabulateIntersection(cmd.Context(), file, inputs) })
			}
			return a.report(func(r *report) error {
				meet, err := a.intersect(cmd.Context(), inputs)
				if err == nil {
					r.intersection(meet)
				}
				return err
			}, inputs...)
		},
	}
	a.inputFlags(cmd)
	a.limitOnlyFlag(cmd)
	return cmd
}

func (a *app) intersect(ctx context.Context, inputs []*input) (meet poly.Intersection, err error) {
	var polys []poly.Poly
	for _, in := range inputs {
		parts, err := (&partPicker{app: a}).functions(ctx, in.circuit)
		if err != nil {
			return meet, err
		}
		for _, p := range parts {
			f, ok := p.value.Poly()
			if !ok {
				return meet, fmt.Errorf("function %d is a quotient, but intersect takes polynomials", len(polys)+1)
			}
			polys = append(polys, f)
		}
	}
	return poly.StableIntersection(ctx, polys...)
}

func (a *app) tabulateIntersection(ctx context.Context, file *os.File, inputs []*input) error {
	meet, err := a.intersect(ctx, inputs)
	if err != nil {
		return err
	}
	for _, in := range inputs {
		a.noteReading(in)
	}
	var values []rat.Rat
	for _, p := range meet.Points {
		values = append(append(values, p.Point...), p.Multiplicity)
	}
	names := append(slices.Clip(meet.Vars), "multiplicity")
	return a.writeRows(file, table.Shape{Width: len(names), Names: names}, values)
}

func (r *report) intersection(meet poly.Intersection) {
	r.words("variables", meet.Vars)
	r.list("points", len(meet.Points), func(i int) {
		r.object("", func() {
			r.point("point", meet.Points[i].Point)
			r.exact("multiplicity", meet.Points[i].Multiplicity)
		})
	})
	r.exact("mixed_volume", meet.MixedVolume())
}
