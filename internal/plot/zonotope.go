package plot

import (
	"context"
	"fmt"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

// Zonotope draws a zonotope of up to three dimensions beside its generators.
func Zonotope(ctx context.Context, z *polytope.Zonotope, opts Options) (*Figure, error) {
	return drawZonotope(ctx, z, poly.IndexedVars("x", z.AmbientDim()), nil, opts)
}

// forwards returns the same zonotope with each generator's first nonzero coordinate positive.
func forwards(z *polytope.Zonotope) (*polytope.Zonotope, error) {
	origin, generators := z.Origin(), slices.Clone(z.Generators())
	for i, g := range generators {
		if linalg.Compare(g, linalg.Neg(g)) < 0 {
			origin, generators[i] = linalg.AddScaled(origin, rat.Int(1), g), linalg.Neg(g)
		}
	}
	return polytope.NewZonotope(origin, generators)
}

// maxColouredGenerators is the most generators whose edges are coloured to match.
const maxColouredGenerators = 2 * len(palette)

func drawZonotope(ctx context.Context, z *polytope.Zonotope, axes []string, title label, opts Options) (*Figure, error) {
	dim, n := z.AmbientDim(), len(z.Generators())
	switch {
	case opts.Points != nil:
		return nil, errNoPlaceForPoints
	case dim < 1 || dim > 3:
		return nil, fmt.Errorf("a zonotope in %d dimensions cannot be drawn: keep two or three columns of its generators", dim)
	case dim == 3 && n*(n-1) > maxFaces:
		return nil, checkFaces(n * (n - 1))
	}
	vertices, err := z.Vertices(ctx)
	if err != nil {
		return nil, err
	}
	s := sum{axes: append(opts.axes(axes), nil)}
	if s.Polytope, err = polytope.Hull(ctx, mapped(vertices, widened)); err != nil {
		return nil, err
	}
	origin, tips := widened(make(poly.Point, dim)), mapped(z.Generators(), widened)
	colourOf := func(int) colour { return grey }
	if n <= maxColouredGenerators {
		colourOf = hue
		s.parts = mapped(tips, func(g poly.Point) summand { return summand{vertices: []poly.Point{origin, g}} })
	}
	name := func(i int) label {
		if n > maxColouredGenerators {
			return nil
		}
		return formula(fmt.Sprint("g", i+1))
	}
	f, size, width := s.subject("a zonotope"), opts.size(smallPanel), 0.8*lineWidth(n)
	star := append(slices.Clone(tips), origin)
	if dim == 3 {
		arrows, solid := solidScene(star, s.axes), solidScene(vertices, make([]label, 3))
		for i, tip := range tips {
			if !linalg.IsZero(tip) {
				arrows.rods = append(arrows.rods, rod{pen(colourOf(i), width), [2]vec3{arrows.at(origin), arrows.at(tip)}, true})
				arrows.beads = append(arrows.beads, bead{at: arrows.at(tip), name: name(i)})
			}
		}
		if err := solid.addSolid(s.Polytope, grey.tint(0.5), s.edgeColour); err != nil {
			return nil, err
		}
		view := solid.viewpoint(opts)
		// At one scale, each edge is a copy of its generator.
		f.project(arrows, size*max(0.3, near(arrows.window.longest().Quo(rat.Max(arrows.window.longest(), solid.window.longest())))), view)
		f.project(solid, size, view)
		return f.title(title, opts), nil
	}
	p := f.newLattice(star, 0.7*size, s.axes[0], s.axes[1])
	p.latticePoints()
	for i, tip := range tips {
		if !linalg.IsZero(tip) {
			p.arrow(colourOf(i), width, p.at(origin), p.at(tip))
		}
	}
	for i, tip := range tips[:min(n, maxColouredGenerators)] {
		p.labelNear(name(i), p.at(tip), p.at(tip).sub(p.at(origin)), p.frame.grown(8), ink)
	}
	f.newLattice(s.Vertices(), size, s.axes[0], s.axes[1]).sumPolygon(s)
	return f.title(title, opts), nil
}
