package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func (a *app) hypersurfaceCommand() *cobra.Command {
	picker, faces := &partPicker{app: a}, false
	cmd := &cobra.Command{
		Use:   "hypersurface INPUT",
		Short: "Find where a function bends: vertices, rays, cells and weights",
		Long: `Hypersurface gives the set where a function bends. A cell is the hull of its vertices, plus the cone of its
rays, plus the lineality space; its dual lists the terms that tie on it. For a quotient F ⊘ G or a network,
the weights have signs and the terms are those of F ⊙ G.`,
		Example: `  tropic hypersurface "x ⊕ y ⊕ 0"
  tropic hypersurface "(x ⊕ y ⊕ z ⊕ 0)^1000" --faces --summary
  tropic hypersurface net.json --json`,
		Args: wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := picker.open(args[0])
			if err != nil {
				return err
			}
			return a.report(func(r *report) error {
				parts, err := picker.functions(cmd.Context(), in.circuit)
				if err != nil {
					return err
				}
				return reportParts(r, parts, func(f poly.RationalFunc) error { return r.hypersurface(cmd.Context(), f, faces) })
			}, in)
		},
	}
	cmd.Flags().BoolVar(&faces, "faces", false, "also give the cells of every dimension, and their f-vectors")
	picker.flags(cmd)
	a.unitFlags(cmd)
	return cmd
}

func (r *report) hypersurface(ctx context.Context, f poly.RationalFunc, faces bool) error {
	h, err := f.Hypersurface(ctx)
	if err != nil {
		return err
	}
	if err := r.invariants(ctx, f, h); err != nil {
		return err
	}
	r.count("lineality_dim", h.LinealityDim())
	if r.json || h.LinealityDim() > 0 {
		r.points("lineality", h.LinealitySpace())
	}
	r.terms("terms", h.Dual().Poly())
	var point []rat.Rat
	r.list("vertices", h.NumVertices(), func(i int) {
		point = h.AppendVertex(point[:0], i)
		if r.point("", point); !r.json {
			r.indices("dual", h.VertexDual(i))
		}
	})
	if r.json && r.showsItems() {
		r.list("vertex_duals", h.NumVertices(), func(i int) { r.indices("", h.VertexDual(i)) })
	}
	r.list("rays", h.NumRays(), func(i int) { r.point("", h.Ray(i)) })
	r.list("maximal_cells", h.NumMaximalCells(), func(i int) {
		r.object("", func() {
			r.cell(h.MaximalCell(i))
			if direction, ok := h.Direction(i); ok {
				r.point("direction", direction[:])
			}
		})
	})
	r.weights(h.Weights())
	if !faces {
		return nil
	}
	all, bounded, err := h.FVector(ctx)
	if err != nil {
		return err
	}
	r.counts("f_vector", all)
	r.counts("bounded_f_vector", bounded)
	return stream(r, "faces", total(all), h.Cells(ctx), func(c poly.Cell) {
		r.object("", func() {
			r.count("dim", c.Dim)
			r.cell(c)
		})
	})
}

// invariants writes those that the function has.
func (r *report) invariants(ctx context.Context, f poly.RationalFunc, h *poly.Hypersurface) error {
	if hasRoots(f) {
		factors, err := f.Factorise(ctx)
		if err != nil {
			return err
		}
		r.roots(factors.Roots)
	}
	if _, ok := f.Poly(); !ok {
		r.say("# a weight is that in F minus that in G, and the terms are those of F ⊙ G")
		return nil
	}
	if curve, err := h.Curve(); err == nil {
		r.exact("degree", curve.Degree)
		r.count("genus", curve.Genus)
		r.boolean("smooth", curve.Smooth)
	}
	return r.unimodular(h.Dual())
}

func (r *report) cell(c poly.Cell) {
	r.indices("vertices", c.Vertices)
	if r.json || len(c.Rays) > 0 {
		r.indices("rays", c.Rays)
	}
	if !c.Weight.IsZero() {
		r.exact("weight", c.Weight)
	}
	r.indices("dual", c.Dual)
}

func (r *report) weights(weights []poly.WeightCount) {
	switch {
	case r.json:
		r.object("weights", func() {
			for _, w := range weights {
				r.count(w.Weight.String(), w.Cells)
			}
		})
	case len(weights) > 12:
		r.text("weights", fmt.Sprintf("%d different ones, from %v to %v", len(weights), weights[0].Weight, weights[len(weights)-1].Weight))
	case len(weights) > 0:
		words := make([]string, len(weights))
		for i, w := range weights {
			words[i] = fmt.Sprintf("%v on %s", w.Weight, plural(w.Cells, "cell"))
		}
		r.text("weights", strings.Join(words, ", "))
	}
}
