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
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

type combiner struct {
	shapeWriter
	weights            []string
	union, mixedVolume bool
}

// An operand is a file of points, or a polynomial that stands for its Newton polytope.
type operand struct {
	points  [][]rat.Rat
	circuit *poly.Circuit
	names   []string // of the columns or the variables, if there are any
}

func (a *app) polytopeCommand() *cobra.Command {
	c := &combiner{shapeWriter: shapeWriter{app: a}}
	cmd := &cobra.Command{
		Use:   "polytope POINTS.csv ...",
		Short: "Take hulls, weighted Minkowski sums and mixed volumes of sets of points",
		Long: `Polytope gives the convex hull of a table of points or a cdd .ext file, or the Minkowski sum of several.
A polynomial stands for its Newton polytope. The volume is Euclidean.`,
		Example: `  tropic polytope points.csv --faces --contains 1,1/2
  tropic polytope a.csv b.csv --weights 2,1/2 -o sum.ine
  tropic polytope a.csv "x ⊕ y ⊕ 0" --mixed-volume`,
		Args: wantArgs(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	cmd.Flags().StringSliceVar(&c.weights, "weights", nil, "scale the summands by these `NUMBERS`, one for each")
	cmd.Flags().BoolVar(&c.union, "union", false, "take the hull of the union instead of the sum")
	cmd.Flags().BoolVar(&c.mixedVolume, "mixed-volume", false, "give just the mixed volume of n polytopes in n dimensions")
	c.flags(cmd)
	a.inputFlags(cmd)
	for _, other := range []string{"weights", "union", "faces", "fan", "lattice-points", "contains", "format"} {
		cmd.MarkFlagsMutuallyExclusive("mixed-volume", other)
	}
	cmd.MarkFlagsMutuallyExclusive("weights", "union")
	return cmd
}

func isPointFile(arg string) bool {
	return arg == "-" || looksLikeFile(arg) && hasExtension(arg, ".csv", ".tsv", ".npy", ".txt", ".dat", ".ext", ".ine", "")
}

// readPoints returns one or more points, and the names of their coordinates if the file has them.
func (a *app) readPoints(path string) (points [][]rat.Rat, names []string, err error) {
	if !hasExtension(path, ".ext", ".ine") {
		err = a.withTable(path, table.Options{}, func(t *table.Reader) error {
			names = t.Names()
			points, err = t.AllExact()
			return err
		})
		if err != nil && path == "-" {
			err = fmt.Errorf("%w\nHere - is a table; give a function as an argument or a .trop file", err)
		}
		return points, names, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if points, err = polytope.ReadVertices(file); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return points, nil, nil
}

func (c *combiner) run(ctx context.Context, args []string) (err error) {
	var inputs []*input
	operands := make([]operand, len(args))
	for i, arg := range args {
		o := &operands[i]
		if isPointFile(arg) {
			if o.points, o.names, err = c.readPoints(arg); err != nil {
				return err
			}
			continue
		}
		in, err := c.load(arg)
		if err != nil {
			return err
		}
		o.circuit, o.names, inputs = in.circuit, in.circuit.Vars(), append(inputs, in)
	}
	names := coordinates(c.vars, operands)
	for i, o := range operands {
		if len(c.vars) > 0 && o.circuit == nil && len(o.points[0]) != len(names) {
			return fmt.Errorf("%s has %s, but --vars names %d", args[i], plural(len(o.points[0]), "column"), len(names))
		}
	}
	if slices.ContainsFunc(operands, func(o operand) bool { return o.names != nil && !slices.Equal(o.names, names) }) {
		c.note("the coordinates are %s", strings.Join(names, ", "))
	}
	sets := make([][][]rat.Rat, len(operands))
	for i, o := range operands {
		if o.circuit == nil && o.names != nil && o.columns(names) == nil {
			c.note("%s: its columns have other names, and are taken in order", args[i])
		}
		if sets[i], err = o.pointsIn(ctx, names); err != nil {
			return fmt.Errorf("%.60s: %w", args[i], err)
		}
	}
	if c.mixedVolume {
		return c.report(func(r *report) error { return r.mixedVolume(ctx, sets) }, inputs...)
	}
	sum := shape{hull: func(ctx context.Context) (*polytope.Polytope, error) { return c.combine(ctx, sets) }, vars: names}
	return c.write(ctx, func() ([]part[shape], error) { return []part[shape]{{"", sum}}, nil }, inputs...)
}

// coordinates names the axes of the operands' common space: the declared variables, or those of the polynomials,
// or the columns of a table that has more besides.
func coordinates(declared []string, operands []operand) (names []string) {
	for _, name := range declared {
		names = append(names, canonical(name))
	}
	if len(declared) > 0 {
		return names
	}
	for _, o := range operands {
		if o.circuit != nil {
			names = poly.UnionVars(names, o.names)
		}
	}
	for _, o := range operands {
		if header := o.canonicalNames(); len(header) > len(names) && len(poly.UnionVars(header, names)) == len(header) {
			if names == nil {
				return o.names
			}
			return header
		}
	}
	return names
}

func (o operand) canonicalNames() []string {
	names := make([]string, len(o.names))
	for i, name := range o.names {
		names[i] = canonical(name)
	}
	return names
}

// canonical leaves a name that is no variable as it is.
func canonical(name string) string {
	variable, _ := parser.CanonicalVar(name)
	return cmp.Or(variable, name)
}

// columns returns the column of each name, or nil unless the table has just those.
func (o operand) columns(names []string) (columns []int) {
	header := o.canonicalNames()
	for _, name := range names {
		column := slices.Index(header, canonical(name))
		if column < 0 || len(names) != len(header) {
			return nil
		}
		columns, header[column] = append(columns, column), "\x00" // a repeated name takes the next column
	}
	return columns
}

func (o operand) pointsIn(ctx context.Context, vars []string) ([][]rat.Rat, error) {
	if o.circuit == nil {
		columns := o.columns(vars)
		var row []rat.Rat
		for _, point := range o.points {
			row = append(row[:0], point...)
			for j, column := range columns {
				point[j] = row[column]
			}
		}
		return o.points, nil
	}
	c, err := o.circuit.WithVars(vars)
	if err != nil {
		return nil, err
	}
	p, err := c.NewtonPolytope(ctx)
	if err != nil {
		return nil, err
	}
	return p.Vertices(), nil
}

func hulls(ctx context.Context, sets [][][]rat.Rat) (polytopes []*polytope.Polytope, err error) {
	polytopes = make([]*polytope.Polytope, len(sets))
	for i := 0; i < len(sets) && err == nil; i++ {
		polytopes[i], err = polytope.Hull(ctx, sets[i])
	}
	return polytopes, err
}

func (r *report) mixedVolume(ctx context.Context, sets [][][]rat.Rat) error {
	polytopes, err := hulls(ctx, sets)
	if err != nil {
		return err
	}
	volume, err := polytope.MixedVolume(ctx, polytopes...)
	r.exact("mixed_volume", volume)
	return err
}

func (c *combiner) combine(ctx context.Context, sets [][][]rat.Rat) (*polytope.Polytope, error) {
	weights := make([]rat.Rat, len(c.weights))
	for i, text := range c.weights {
		var err error
		if weights[i], err = rat.Parse(strings.TrimSpace(text)); err != nil {
			return nil, errors.Join(errors.New("--weights takes numbers, as in 2,1/2"), err)
		}
	}
	polytopes, err := hulls(ctx, sets)
	switch {
	case err != nil:
		return nil, err
	case c.union:
		return polytope.Union(ctx, polytopes...)
	case len(weights) > 0:
		return polytope.WeightedSum(ctx, weights, polytopes)
	case len(polytopes) > 1:
		return polytope.MinkowskiSum(ctx, polytopes...)
	}
	return polytopes[0], nil
}
