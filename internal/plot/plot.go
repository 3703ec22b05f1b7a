// Package plot draws functions, polytopes and trained maps, and writes the pictures as SVG, PNG, PDF, TikZ or glTF.
//
// A picture is worked out exactly, cut to its window, and only then rounded to the page. It is laid out once, as a
// [Figure], so every format shows the same thing, and the same input always gives the same SVG.
package plot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

// A Kind is a kind of picture.
type Kind uint8

// The kinds. Natural is a graph for one variable, a curve beside its subdivision or a surface for a polynomial,
// and otherwise the linear regions with the decision boundary.
const (
	Natural      Kind = iota
	Hypersurface      // of a polynomial, alone
	Subdivision       // of a polynomial, alone
	Newton            // the Newton polytope, or the Minkowski sum of several
	Lifted            // the lifted polytope above the subdivision
	Regions           // linear regions, without classes
	Boundary          // classes, without linear regions
)

// Options adjust a picture. The zero value gives the natural one.
type Options struct {
	Kind Kind
	// Region.Box is the window. A side with equal ends fixes its variable. Without a box, every vertex is shown.
	Region    region.Options
	Threshold rat.Rat  // the boundary of a function with one output
	ByLayer   bool     // colour walls by the layer that made them
	Points    *Points  // drawn on top
	Axes      []string // if there is one for each variable, the names to show for them
	Classes   []string // likewise for the outputs of a classifier
	View      *View
	Title     *string // replaces the formula
	Size      float64 // of a panel, in points; 0 for the default
}

// axes returns the labels of the variables.
func (o Options) axes(vars []string) []label {
	if len(o.Axes) == len(vars) {
		vars = o.Axes
	}
	return mapped(vars, variable)
}

func (o Options) size(standard float64) float64 { return cmp.Or(o.Size, standard) }

// Sizes of panels, in points.
const (
	smallPanel = 200
	largePanel = 320
)

// maxExpansion is the most terms that a formula is multiplied out to in order to see if it is a polynomial.
const maxExpansion = 1 << 17

// Draw returns a picture of one function, or of several on the same axes. Variables are matched by name.
func Draw(ctx context.Context, functions []*poly.Circuit, opts Options) (*Figure, error) {
	functions, box, err := onCommonAxes(functions, opts.Region.Box)
	if err != nil {
		return nil, err
	}
	opts.Region.Box = box
	vars := functions[0].Vars()
	if len(vars) == 0 {
		return nil, errors.New("a constant has no picture: give it a variable with --vars x")
	}
	if len(vars) > 3 {
		return nil, errTooManyVariables(vars)
	}
	switch opts.Kind {
	case Natural, Regions, Boundary:
		if len(vars) == 1 {
			return drawGraphs(ctx, functions, opts)
		}
		if opts.Kind == Natural && !opts.ByLayer && opts.Threshold.IsZero() && len(functions[0].Layers()) == 0 {
			if polys, err := polynomials(ctx, functions, opts); err == nil {
				return drawPolynomials(ctx, polys, opts)
			} else if !errors.Is(err, errNotPolynomial) {
				return nil, err
			}
		}
		if len(vars) > 2 {
			return nil, errTooManyVariables(vars)
		}
		if len(functions) > 1 {
			return nil, errors.New("only polynomials, or functions of one variable, can share a picture: draw these one at a time")
		}
		return drawRegions(ctx, functions[0], opts)
	case Hypersurface, Subdivision, Newton, Lifted:
		if opts.Kind == Newton && len(functions) == 1 {
			if z, err := functions[0].NewtonZonotope(); err == nil && len(z.Generators()) > 1 {
				if z, err = forwards(z); err != nil {
					return nil, err
				}
				return drawZonotope(ctx, z, vars, caption(functions[0], 60), opts)
			}
		}
		polys, err := polynomials(ctx, functions, opts)
		if err != nil {
			return nil, err
		}
		return drawPolynomials(ctx, polys, opts)
	}
	return nil, fmt.Errorf("unknown kind of picture %d", opts.Kind)
}

func errTooManyVariables(vars []string) error {
	names := strings.Join(vars[:min(len(vars), 4)], ", ")
	if len(vars) > 4 {
		names += ", …"
	}
	return fmt.Errorf("%d variables (%s) are too many to draw: choose a plane through three points with --slice, "+
		"or fix all but two with --box", len(vars), names)
}

// Vars returns the variables of the functions in the order of the axes. The function that has the most leads,
// so that y ⊕ 0 does not turn another curve on its side.
func Vars(functions []*poly.Circuit) (vars []string) {
	for _, c := range slices.SortedStableFunc(slices.Values(functions), func(a, b *poly.Circuit) int { return len(b.Vars()) - len(a.Vars()) }) {
		vars = poly.UnionVars(vars, c.Vars())
	}
	return vars
}

// onCommonAxes gives the functions the same variables, less those that the box fixes, and returns the rest of the box.
func onCommonAxes(functions []*poly.Circuit, box region.Box) ([]*poly.Circuit, region.Box, error) {
	if len(functions) == 0 {
		return nil, nil, errors.New("there is nothing to draw")
	}
	vars, free := Vars(functions), []string(nil)
	for _, c := range functions {
		if slices.ContainsFunc(c.Outputs(), func(out poly.Output) bool { return out.Value.Bias.IsInf() }) {
			return nil, nil, errors.New("a function that is infinite everywhere has no picture")
		}
	}
	if len(box) == 1 {
		box = slices.Repeat(box, len(vars))
	}
	if len(box) > 0 && len(box) != len(vars) {
		return nil, nil, fmt.Errorf("the box has %d sides for %s: give one side for each, or one for all", len(box), count(len(vars), "variable", "variables"))
	}
	var rest region.Box
	for j, side := range box {
		switch order := side.Lo.Cmp(side.Hi); {
		case order > 0 || side.Lo.IsInf() || side.Hi.IsInf():
			return nil, nil, fmt.Errorf("the box's side for %s is %v:%v, but needs finite ends, the lower one first", vars[j], side.Lo, side.Hi)
		case order < 0:
			free, rest = append(free, vars[j]), append(rest, side)
		}
	}
	if len(box) > 0 && len(free) == 0 {
		return nil, nil, errors.New("the box fixes every variable, which leaves nothing to draw")
	}
	common := make([]*poly.Circuit, len(functions))
	for i, c := range functions {
		var err error
		if common[i], err = c.WithVars(vars); err == nil && len(rest) < len(box) {
			common[i], err = restricted(common[i], box, free)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return common, rest, nil
}

// restricted returns c as a function of the variables that a box leaves free.
func restricted(c *poly.Circuit, box region.Box, free []string) (*poly.Circuit, error) {
	b := poly.NewBuilder(c.Convention(), free)
	inputs := b.Inputs()
	for _, side := range box {
		if side.Lo.Equal(side.Hi) {
			b.Output("", poly.Constant(side.Lo))
		} else {
			b.Output("", inputs[0])
			inputs = inputs[1:]
		}
	}
	inner, err := b.Circuit()
	if err != nil {
		return nil, err
	}
	return c.Compose(inner)
}

var errNotPolynomial = errors.New("this kind of picture needs a polynomial")

// polynomials returns every output as a polynomial. Unless the kind calls for one, it does not try hard.
func polynomials(ctx context.Context, functions []*poly.Circuit, opts Options) (polys []poly.Poly, err error) {
	notOne := fmt.Errorf("%w, and the input is not one: leave out --kind to see its regions", errNotPolynomial)
	for _, c := range functions {
		var outputs poly.Map
		if opts.Kind != Natural || c.IsExpanded() {
			outputs, err = region.Expand(ctx, c, region.Options{Limit: opts.Region.Limit, Progress: opts.Region.Progress})
		} else if outputs, err = c.Expand(maxExpansion); errors.Is(err, poly.ErrTooLarge) {
			err = notOne
		}
		if err != nil {
			return nil, err
		}
		for _, output := range outputs {
			f, ok := output.Poly()
			if !ok {
				return nil, notOne
			}
			polys = append(polys, f)
		}
	}
	return polys, nil
}

func drawPolynomials(ctx context.Context, polys []poly.Poly, opts Options) (*Figure, error) {
	dim := len(polys[0].Vars())
	switch {
	case opts.Kind == Newton:
		return drawNewton(ctx, polys, opts)
	case dim == 2 && opts.Kind != Lifted:
		return drawCurves(ctx, polys, opts)
	case dim == 1 && opts.Kind == Hypersurface:
		return drawGraphs(ctx, mapped(polys, poly.Poly.Circuit), opts)
	case len(polys) > 1:
		return nil, errors.New("this kind of picture takes one polynomial: draw these one at a time")
	case dim == 1:
		return drawLiftedPolygon(ctx, polys[0], opts)
	case dim == 2:
		return drawLifted(ctx, polys[0], opts)
	case opts.Kind == Lifted:
		return nil, errTooManyVariables(polys[0].Vars())
	case opts.Kind == Subdivision:
		return drawSolidSubdivision(ctx, polys[0], opts)
	}
	return drawSurface(ctx, polys[0], opts)
}
