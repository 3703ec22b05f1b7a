package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

func (a *app) zonotopeCommand() *cobra.Command {
	picker, writer := &shapePicker{partPicker: partPicker{app: a}}, &shapeWriter{app: a}
	cmd := &cobra.Command{
		Use:   "zonotope GENERATORS.csv|INPUT",
		Short: "Add up segments: a table of generators, a product of binomials, or a unit of a network",
		Long: `Zonotope gives the sum of the segments [0, g] for the rows g of a table, or the Newton polytope of a product
of binomials. The volume is Euclidean. One that is too large to list is given by its generators alone.`,
		Example: `  tropic zonotope generators.csv --summary
  tropic zonotope "(x ⊕ 0)(y ⊕ 0)(xy ⊕ 1)" --lifted
  tropic zonotope net.json --layer 2 --unit 1`,
		Args: wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if isPointFile(args[0]) {
				return writer.write(cmd.Context(), func() ([]part[shape], error) { return picker.fromGenerators(args[0]) })
			}
			in, err := picker.open(args[0])
			if err != nil {
				return err
			}
			return writer.write(cmd.Context(), func() ([]part[shape], error) { return picker.zonotopes(cmd.Context(), in) }, in)
		},
	}
	writer.flags(cmd)
	picker.flags(cmd)
	return cmd
}

func (p *shapePicker) fromGenerators(path string) ([]part[shape], error) {
	if p.lifted || p.hasUnit() || p.only != "" || len(p.slices) > 0 {
		return nil, errors.New("--lifted, --layer, --unit, --part and --slice are for a function, not a table of generators")
	}
	z, names, err := p.readZonotope(path)
	if err != nil {
		return nil, err
	}
	return []part[shape]{{"", zonotopeShape(z, names)}}, nil
}

// readZonotope reads a table of generators, and the names of their coordinates if it has them.
func (a *app) readZonotope(path string) (*polytope.Zonotope, []string, error) {
	generators, names, err := a.readPoints(path)
	if err != nil {
		return nil, nil, err
	}
	z, err := polytope.NewZonotope(make([]rat.Rat, len(generators[0])), generators)
	return z, names, err
}

// zonotopes leaves out the parts that are not products of binomials, if others are.
func (p *shapePicker) zonotopes(ctx context.Context, in *input) ([]part[shape], error) {
	all, err := p.shapes(ctx, in.circuit)
	if err != nil {
		return nil, err
	}
	parts := slices.DeleteFunc(slices.Clone(all), func(s part[shape]) bool { return s.value.zonotope == nil })
	if len(parts) == 0 {
		return nil, errors.New(`this is not written as a product of binomials: "tropic newton" takes any polynomial`)
	}
	for _, s := range all {
		if s.value.zonotope == nil {
			p.note(`%s is not a product of binomials: "tropic newton" gives its polytope`, s.name)
		}
	}
	return parts, nil
}
