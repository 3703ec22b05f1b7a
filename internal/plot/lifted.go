package plot

import (
	"context"
	"fmt"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

// liftedPoints returns each term's exponents, followed by its coefficient.
func liftedPoints(f poly.Poly) []poly.Point {
	return mapped(f.Terms(), func(t poly.Term) poly.Point { return append(slices.Clip(t.Exponents), t.Coeff) })
}

// drawLifted draws the lifted polytope of a polynomial in two variables, above the subdivision that it casts.
func drawLifted(ctx context.Context, f poly.Poly, opts Options) (*Figure, error) {
	if opts.Points != nil {
		return nil, errNoPlaceForPoints
	}
	c, err := newCurve(ctx, f)
	if err != nil {
		return nil, err
	}
	solid, err := f.LiftedPolytope(ctx)
	if err != nil {
		return nil, err
	}
	facets, err := facetsOf(solid)
	if err != nil {
		return nil, err
	}
	points := liftedPoints(f)
	heights := enclosing(3, points)[2:].padded(0)
	floor := heights[0].Lo.Sub(heights.span(0).Mul(rat.New(3, 2)))
	onFloor := func(p poly.Point) poly.Point { return poly.Point{p[0], p[1], floor} }
	w := append(enclosing(2, exponentsOf(f)).squared().padded(0), region.Interval{Lo: floor, Hi: heights[0].Hi})
	s := newScene(w, []label{variable(f.Vars()[0]), variable(f.Vars()[1]), words("coefficient")})
	s.sides, s.view = vec3{1, 1, 0.85}, View{-112, 28} // heights have a scale of their own

	width := 0.6 * lineWidth(len(c.edges))
	beneath := vec3{0, 0, -1e6} // first when seen from above, and last from below
	cellColours := map[string]colour{}
	name := func(cell []poly.Point) string { return fmt.Sprint(anticlockwise(cell, 0, 1)) }
	for i := 0; i < len(c.vertices) && c.LinealityDim() == 0; i++ {
		cell := pick(points, c.VertexDual(i))
		cellColours[name(cell)] = c.vertexColours[i]
		s.addFace(anticlockwise(mapped(cell, onFloor), 0, 1), c.vertexColours[i].tint(0.35), pen(ink, width), beneath)
	}
	for i := 0; i < len(c.edges) && c.LinealityDim() > 0; i++ {
		s.addFace(mapped(pick(points, c.edges[i].Dual), onFloor), 0, pen(ink, width), beneath)
	}
	if essential := c.Dual().Vertices(); len(essential) <= maxNamedTerms {
		for _, p := range pick(points, essential) {
			s.addFace([]poly.Point{onFloor(p), p}, 0, style{stroke: grey, width: 0.4, dashed: true}, beneath.times(0.5)).edges[1] = style{}
		}
	}
	for _, facet := range facets {
		if colour, ok := cellColours[name(facet.corners)]; ok && (facet.outward == nil || facet.outward[2].Sign() == f.Convention().Sign()) {
			s.addFacet(facet, colour.tint(0.6).withOpacity(0.85), pen(ink, width))
		} else {
			s.addFacet(facet, white.withOpacity(0.3), pen(grey, 0.6*width))
		}
	}
	s.addTerms(f, points, inkIf(func(term int) bool { return c.termColours[term] != 0 }))
	for term := range len(s.beads) {
		shadow := s.beads[term]
		shadow.at, shadow.radius, shadow.name = s.at(onFloor(points[term])), 0.6*shadow.radius, nil
		s.beads = append(s.beads, shadow)
	}
	figure := newFigure("a lifted polytope above %s", count(len(c.Dual().MaximalCells()), "cell", "cells"))
	figure.project(s, opts.size(1.1*smallPanel), s.viewpoint(opts))
	return figure.title(caption(f.Circuit(), 56), opts), nil
}

// drawLiftedPolygon draws the lifted polygon of a polynomial in one variable, with the sides that subdivide in bold.
func drawLiftedPolygon(ctx context.Context, f poly.Poly, opts Options) (*Figure, error) {
	if opts.Points != nil {
		return nil, errNoPlaceForPoints
	}
	polygon, err := f.LiftedPolytope(ctx)
	if err != nil {
		return nil, err
	}
	essential, err := f.Essential(ctx)
	if err != nil {
		return nil, err
	}
	figure, points, size := newFigure("a lifted polygon above %s", count(len(essential)-1, "cell", "cells")), liftedPoints(f), opts.size(largePanel)
	p := figure.newFrame(enclosing(2, points).padded(18), vec{size, 0.62 * size})
	p.openAxes(points, exponentOf(f.Vars()[0]), words("coefficient"))
	p.draw(style{fill: hue(0).tint(regionTint)}, p.polygon(anticlockwise(polygon.Vertices(), 0, 1))...)
	places := p.polygon(points)
	for i, term := range essential {
		if len(essential) <= maxNamedTerms {
			p.line(style{stroke: grey, width: 0.5, dashed: true}, vec{places[term].x, p.frame.lo.y}, places[term])
		}
		if i > 0 {
			p.line(pen(hue(0), 1.6), places[essential[i-1]], places[term])
		}
	}
	var keys []key
	for term, at := range places[:min(len(places), maxTintedTerms)] {
		s := hollow
		if _, ok := slices.BinarySearch(essential, term); ok {
			s.fill = grey
		} else {
			keys = termKeys()
		}
		p.dot(s, at, 1+lineWidth(len(places)))
	}
	p.labelTerms(f, places, p.frame)
	p.legend(keys, p.frame.lo.x, p.frame.hi.x)
	return figure.title(caption(f.Circuit(), 64), opts), nil
}
