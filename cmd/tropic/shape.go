package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

// A shape is a polytope that is yet to be worked out. If it is known to be a zonotope, most questions take no hull.
type shape struct {
	zonotope *polytope.Zonotope
	hull     func(context.Context) (*polytope.Polytope, error)
	vars     []string // the names of its coordinates, if it has any
}

func zonotopeShape(z *polytope.Zonotope, vars []string) shape { return shape{z, z.Polytope, vars} }

type cddFormat uint8

const (
	noCDD cddFormat = iota
	cddVertices
	cddInequalities
)

// A shapeWriter holds what newton, zonotope and polytope may be asked about their result.
type shapeWriter struct {
	*app
	latticeVolume             bool
	faces, fan, latticePoints bool
	contains                  []string
	format                    cddFormat
}

func (w *shapeWriter) flags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&w.faces, "faces", false, "also give the faces of every dimension, and their f-vector")
	flags.BoolVar(&w.fan, "fan", false, "also give the outer normal fan")
	flags.BoolVar(&w.latticePoints, "lattice-points", false, "also give the points with integer coordinates")
	flags.StringArrayVar(&w.contains, "contains", nil, "say whether the polytope holds a `POINT`, such as 1,1/2; may be repeated")
	addChoice(cmd, &w.format, "format", "write a report, or vertices or inequalities for cdd and lrs", "report", "ext", "ine")
}

func (w *shapeWriter) needsHull() bool {
	return w.faces || w.fan || w.latticePoints || len(w.contains) > 0
}

// write writes the shapes that find returns: as a report, or one of them for cdd or as a table of its vertices.
func (w *shapeWriter) write(ctx context.Context, find func() ([]part[shape], error), inputs ...*input) error {
	ext, err := w.outputFormat(".txt", ".json", ".ext", ".ine", ".csv", ".tsv")
	if err != nil {
		return err
	}
	implied := map[string]cddFormat{".ext": cddVertices, ".ine": cddInequalities}[ext]
	if w.format != noCDD && w.format != implied && ext != "" && ext != ".txt" {
		return fmt.Errorf("--format does not suit a %s file: leave it out, or change the extension", ext)
	}
	w.format = cmp.Or(implied, w.format)
	if _, isTable := table.FormatOf(w.outputPath); w.format == noCDD && (!isTable || w.summary) {
		return w.report(func(r *report) error {
			parts, err := find()
			if err != nil {
				return err
			}
			return reportParts(r, parts, func(s shape) error { return w.describe(ctx, r, s, len(parts) > 1) })
		}, inputs...)
	}
	if w.needsHull() || w.json || w.summary {
		return errors.New("this format holds only the polytope: ask for --faces, --fan, --lattice-points, --contains, --json or --summary in another run")
	}
	return w.output(func(file *os.File) error {
		parts, err := find()
		if err != nil {
			return err
		}
		if len(parts) > 1 {
			return fmt.Errorf("this format holds one polytope, but there are %d: choose one, as in --part %s", len(parts), parts[0].name)
		}
		for _, in := range inputs {
			w.noteReading(in)
		}
		return w.export(ctx, file, parts[0].value)
	})
}

func (w *shapeWriter) export(ctx context.Context, file *os.File, s shape) error {
	p, err := s.hull(ctx)
	switch {
	case err != nil:
		return err
	case w.format == cddVertices:
		return p.WriteVertices(file)
	case w.format == cddInequalities:
		return p.WriteInequalities(file)
	}
	return w.writeRows(file, table.Shape{Width: p.AmbientDim(), Names: s.vars}, slices.Concat(p.Vertices()...))
}

// writeRows writes exact numbers, row after row, as the table that -o names.
func (a *app) writeRows(file *os.File, shape table.Shape, values []rat.Rat) error {
	format, _ := table.FormatOf(a.outputPath)
	t, err := table.NewWriter(file, format, shape)
	if err != nil {
		return err
	}
	return cmp.Or(t.WriteExact(values), t.Close())
}

// describe only notes that a shape is too large to list, if there is something else to show.
func (w *shapeWriter) describe(ctx context.Context, r *report, s shape, hasSiblings bool) error {
	var err error
	if z := s.zonotope; z != nil {
		r.count("dim", z.Dim())
		r.point("origin", z.Origin())
		r.points("generators", z.Generators())
	}
	if s.zonotope != nil && !w.needsHull() {
		err = w.describeZonotope(ctx, r, s.zonotope)
	} else {
		err = w.describeHull(ctx, r, s)
	}
	if errors.Is(err, polytope.ErrTooLarge) && (hasSiblings || s.zonotope != nil && !w.needsHull()) {
		r.text("not_listed", err.Error())
		return nil
	}
	return err
}

func (w *shapeWriter) describeZonotope(ctx context.Context, r *report, z *polytope.Zonotope) error {
	vertices, err := z.Vertices(ctx)
	if err != nil {
		return err
	}
	r.points("vertices", vertices)
	facets, err := z.Facets(ctx)
	if err != nil {
		return err
	}
	r.halfspaces("facets", facets)
	return w.describeExtent(ctx, r, z)
}

// A body is a polytope or a zonotope.
type body interface {
	Equations() []polytope.Hyperplane
	Volume(context.Context) (rat.Rat, error)
	LatticeVolume(context.Context) (rat.Rat, error)
}

func (w *shapeWriter) describeExtent(ctx context.Context, r *report, b body) error {
	if planes := b.Equations(); r.json || len(planes) > 0 {
		r.list("equations", len(planes), func(i int) { r.relation(polytope.Halfspace(planes[i]), " = ") })
	}
	measure, label := b.Volume, "volume_(Euclidean)"
	if w.latticeVolume {
		measure, label = b.LatticeVolume, "volume_(lattice)"
	}
	if !r.isText() {
		label = "volume"
	}
	volume, err := measure(ctx)
	r.exact(label, volume)
	return err
}

func (w *shapeWriter) describeHull(ctx context.Context, r *report, s shape) error {
	p, err := s.hull(ctx)
	if err != nil {
		return err
	}
	if s.zonotope == nil {
		r.count("dim", p.Dim())
	}
	r.points("vertices", p.Vertices())
	facets := p.Facets()
	r.list("facets", len(facets), func(i int) { r.relation(facets[i].Halfspace, " ≤ ") })
	if err := w.describeExtent(ctx, r, p); err != nil {
		return err
	}
	if w.faces {
		fVector, err := p.FVector(ctx)
		if err == nil {
			err = r.faces(fVector, p.Faces(ctx))
		}
		if err != nil {
			return err
		}
	}
	if w.fan {
		r.fan(p.NormalFan())
	}
	if w.latticePoints {
		if err := r.latticePoints(ctx, p); err != nil {
			return err
		}
	}
	return w.describeMembers(r, p, s.vars)
}

func (r *report) fan(fan polytope.Fan) {
	r.object("normal_fan", func() {
		r.points("rays", fan.Rays)
		r.points("lineality", fan.LinealitySpace)
		r.list("maximal_cones", len(fan.MaximalCones), func(i int) { r.indices("", fan.MaximalCones[i]) })
	})
}

func (r *report) latticePoints(ctx context.Context, p *polytope.Polytope) error {
	count, err := p.NumLatticePoints(ctx)
	if err != nil {
		return err
	}
	if !r.showsItems() {
		r.begin("lattice_points") // a count, though it may be beyond an int
		r.buf = count.Append(r.buf)
		r.end("lattice_points")
		return nil
	}
	const most = 1 << 30
	n, ok := count.Int64()
	if !ok || n > most {
		return fmt.Errorf("there are %v lattice points, and the limit for a list is %d: count them with --summary", count, most)
	}
	return stream(r, "lattice_points", int(n), p.LatticePoints(ctx), func(x []rat.Rat) { r.point("", x) })
}

func (w *shapeWriter) describeMembers(r *report, p *polytope.Polytope, vars []string) error {
	if len(w.contains) == 0 {
		return nil
	}
	if vars == nil {
		vars = poly.IndexedVars("x", p.AmbientDim())
	}
	inside := make([]bool, len(w.contains))
	for i, text := range w.contains {
		x, err := parsePoint(text, vars)
		if err == nil {
			inside[i], err = p.Contains(x)
		}
		if err != nil {
			return fmt.Errorf("--contains %s: %w", text, err)
		}
	}
	if r.json {
		r.array("contains", len(inside), func(i int) { r.boolean("", inside[i]) })
		return nil
	}
	for i, text := range w.contains {
		r.boolean("contains_("+strings.Trim(text, "()[] ")+")", inside[i])
	}
	return nil
}
