package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/poly"
)

type subdivider struct {
	partPicker
	faces, regions bool
}

func (a *app) subdivisionCommand() *cobra.Command {
	s := &subdivider{partPicker: partPicker{app: a}}
	cmd := &cobra.Command{
		Use:   "subdivision INPUT",
		Short: "Subdivide a Newton polytope by the coefficients",
		Long: `Subdivision gives the regular subdivision that is dual to a polynomial's hypersurface.
Its vertices are the essential terms, and a cell lists them by their numbers. Tied cells are kept whole.`,
		Example: `  tropic subdivision "xy ⊕ 1x ⊕ 1y ⊕ 0" --regions
  tropic subdivision f.trop --faces --summary`,
		Args: wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := s.open(args[0])
			if err != nil {
				return err
			}
			return a.report(func(r *report) error {
				parts, err := s.polynomials(cmd.Context(), in.circuit)
				if err != nil {
					return err
				}
				return reportParts(r, parts, func(f poly.Poly) error { return s.describe(cmd.Context(), r, f) })
			}, in)
		},
	}
	cmd.Flags().BoolVar(&s.faces, "faces", false, "also give the cells of every dimension, and their f-vector")
	cmd.Flags().BoolVar(&s.regions, "regions", false, "also give the inequalities of the region where each essential term wins")
	s.flags(cmd)
	a.unitFlags(cmd)
	return cmd
}

func (s *subdivider) describe(ctx context.Context, r *report, f poly.Poly) error {
	sub, err := f.DualSubdivision(ctx)
	if err != nil {
		return err
	}
	r.count("dim", sub.Dim())
	r.boolean("triangulation", sub.IsTriangulation())
	if err := r.unimodular(sub); err != nil {
		return err
	}
	r.terms("terms", f)
	if r.showsItems() {
		r.indices("vertices", sub.Vertices())
	} else {
		r.count("vertices", len(sub.Vertices()))
	}
	cells := sub.MaximalCells()
	r.list("maximal_cells", len(cells), func(i int) { r.indices("", cells[i]) })
	if s.faces {
		fVector, err := sub.FVector(ctx)
		if err == nil {
			err = r.faces(fVector, sub.Cells(ctx))
		}
		if err != nil {
			return err
		}
	}
	if !s.regions {
		return nil
	}
	return stream(r, "regions", len(sub.Vertices()), sub.Regions(ctx), func(region poly.Region) {
		r.object("", func() {
			r.count("term", region.Term)
			r.halfspaces("inequalities", region.Walls)
			r.counts("neighbours", region.Neighbours)
		})
	})
}

// unimodular writes nothing if an exponent is a fraction.
func (r *report) unimodular(sub *poly.Subdivision) error {
	unimodular, err := sub.IsUnimodular()
	if err == nil {
		r.boolean("unimodular", unimodular)
	} else if !errors.Is(err, poly.ErrNotLattice) {
		return err
	}
	return nil
}
