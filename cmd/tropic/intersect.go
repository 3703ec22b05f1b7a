package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/poly"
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
			return a.report(func(r *report) error { return a.intersect(cmd.Context(), r, inputs) }, inputs...)
		},
	}
	a.inputFlags(cmd)
	a.limitOnlyFlag(cmd)
	return cmd
}

func (a *app) intersect(ctx context.Context, r *report, inputs []*input) error {
	var polys []poly.Poly
	for _, in := range inputs {
		parts, err := (&partPicker{app: a}).functions(ctx, in.circuit)
		if err != nil {
			return err
		}
		for _, p := range parts {
			f, ok := p.value.Poly()
			if !ok {
				return fmt.Errorf("function %d is a quotient, but intersect takes polynomials", len(polys)+1)
			}
			polys = append(polys, f)
		}
	}
	meet, err := poly.StableIntersection(ctx, polys...)
	if err != nil {
		return err
	}
	r.words("variables", meet.Vars)
	r.list("points", len(meet.Points), func(i int) {
		r.object("", func() {
			r.point("point", meet.Points[i].Point)
			r.exact("multiplicity", meet.Points[i].Multiplicity)
		})
	})
	r.exact("mixed_volume", meet.MixedVolume())
	return nil
}
