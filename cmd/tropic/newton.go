package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/polytope"
)

// A shapePicker finds the polytopes of an input's parts.
type shapePicker struct {
	partPicker
	lifted bool
}

func (p *shapePicker) flags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&p.lifted, "lifted", false, "give each exponent its coefficient as a last coordinate")
	p.partPicker.flags(cmd)
	p.unitFlags(cmd)
}

func (a *app) newtonCommand() *cobra.Command {
	picker, writer := &shapePicker{partPicker: partPicker{app: a}}, &shapeWriter{app: a, latticeVolume: true}
	cmd := &cobra.Command{
		Use:   "newton INPUT",
		Short: "Find a polynomial's Newton polytope",
		Long: `Newton gives the convex hull of a polynomial's exponents. The volume is n! times the Euclidean one.
A product is not multiplied out. A quotient or a network has two polytopes, those of F and G.`,
		Example: `  tropic newton "x^2 ⊕ 3x ⊕ y" --lattice-points
  tropic newton f.trop -o f.ine
  tropic newton net.json --layer 2 --unit 1`,
		Args: wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := picker.open(args[0])
			if err != nil {
				return err
			}
			return writer.write(cmd.Context(), func() ([]part[shape], error) { return picker.shapes(cmd.Context(), in.circuit) }, in)
		},
	}
	writer.flags(cmd)
	picker.flags(cmd)
	return cmd
}

// polynomialCircuits multiplies out only the outputs that are quotients.
func (p *shapePicker) polynomialCircuits(ctx context.Context, c *poly.Circuit) (parts []part[*poly.Circuit], err error) {
	outputs, err := p.outputs(c)
	if err != nil {
		return nil, err
	}
	for _, out := range outputs {
		if out.value.IsPolynomial() {
			parts = append(parts, out)
			continue
		}
		halves, err := p.halves(ctx, out)
		if err != nil {
			return nil, err
		}
		for _, half := range halves {
			parts = append(parts, part[*poly.Circuit]{half.name, half.value.Circuit()})
		}
	}
	return chosen(p.only, parts)
}

func (p *shapePicker) shapes(ctx context.Context, c *poly.Circuit) ([]part[shape], error) {
	circuits, err := p.polynomialCircuits(ctx, c)
	parts := make([]part[shape], len(circuits))
	for i, c := range circuits {
		parts[i] = part[shape]{c.name, p.shapeOf(c.value)}
	}
	return parts, err
}

func (p *shapePicker) shapeOf(c *poly.Circuit) shape {
	s, zonotopeOf := shape{hull: c.NewtonPolytope, vars: c.Vars()}, c.NewtonZonotope
	if p.lifted {
		s.vars, zonotopeOf = append(slices.Clip(s.vars), "coefficient"), c.LiftedZonotope
		s.hull = func(ctx context.Context) (*polytope.Polytope, error) {
			r, err := p.multiplyOut(ctx, c)
			if err != nil {
				return nil, err
			}
			return r.Num().LiftedPolytope(ctx)
		}
	}
	if z, err := zonotopeOf(); err == nil {
		return zonotopeShape(z, s.vars)
	}
	return s
}
