package plot

import (
	"context"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

// A facet is a polygon on the surface of a polytope in three dimensions.
type facet struct {
	corners []poly.Point // in order
	outward poly.Point   // nil if the polytope is flat, and so is its own one facet
}

func facetsOf(p *polytope.Polytope) ([]facet, error) {
	ordered := func(corners []poly.Point, normal poly.Point) []poly.Point {
		j := slices.IndexFunc(normal, func(x rat.Rat) bool { return !x.IsZero() })
		if corners = anticlockwise(corners, (j+1)%3, (j+2)%3); normal[j].Sign() < 0 {
			slices.Reverse(corners)
		}
		return corners
	}
	switch p.Dim() {
	case 3:
		return mapped(p.Facets(), func(f polytope.Facet) facet {
			return facet{ordered(pick(p.Vertices(), f.Vertices), f.Normal), f.Normal}
		}), checkFaces(len(p.Facets()))
	case 2:
		return []facet{{corners: ordered(p.Vertices(), p.Equations()[0].Normal)}}, nil
	}
	return []facet{{corners: p.Vertices()}}, nil
}

// addFacet adds a facet of the one convex solid in the scene.
func (s *scene) addFacet(f facet, fill colour, edge style) *face {
	added := s.addFace(f.corners, fill, edge, vec3{})
	added.rank = normal(added.corners)
	return added
}

// solidScene returns an empty scene that holds the points at one scale.
func solidScene(points []poly.Point, axes []label) *scene {
	return newScene(enclosing(3, points).squared().padded(0), axes)
}

// glass is the opacity of a solid whose far edges show through.
const glass = 0.72

// addTerms marks the terms of f at their places, as solid beads if they are among the chosen and hollow if not.
func (s *scene) addTerms(f poly.Poly, places []poly.Point, chosen func(term int) colour) {
	if len(places) > maxLabels {
		return
	}
	for term, p := range places {
		b := bead{style: hollow, at: s.at(p), radius: 0.8 + lineWidth(3*len(places))}
		if c := chosen(term); c != 0 {
			b.fill = c
		}
		if len(places) <= maxNamedTerms/2 {
			b.name = monomial(f.Vars(), f.Terms()[term])
		}
		s.beads = append(s.beads, b)
	}
}

// inkIf returns a choice for [scene.addTerms].
func inkIf(chosen func(term int) bool) func(int) colour {
	return func(term int) colour {
		if chosen(term) {
			return ink
		}
		return 0
	}
}

// drawSolidSubdivision draws the edges of a subdivision of three dimensions, in its Newton polytope.
func drawSolidSubdivision(ctx context.Context, f poly.Poly, opts Options) (*Figure, error) {
	if opts.Points != nil {
		return nil, errNoPlaceForPoints
	}
	h, err := f.Hypersurface(ctx)
	if err != nil {
		return nil, err
	}
	newton, err := f.NewtonPolytope(ctx)
	if err != nil {
		return nil, err
	}
	facets, err := facetsOf(newton)
	if err != nil {
		return nil, err
	}
	if err := checkFaces(h.NumMaximalCells()); err != nil {
		return nil, err
	}
	exponents := exponentsOf(f)
	s, width := solidScene(exponents, mapped(f.Vars(), variable)), 0.6*lineWidth(h.NumMaximalCells())
	for _, facet := range facets {
		s.addFacet(facet, hue(4).tint(0.35).withOpacity(0.6), style{})
	}
	// An edge on a facet is painted just after it, and one inside between the far facets and the near ones.
	hull := slices.Clone(s.faces)
	for cell := range h.MaximalCells() {
		ends, inside := pick(exponents, cell.Dual), true
		for i, facet := range facets {
			isOn := func(p poly.Point) bool { return rat.Dot(facet.outward, linalg.Sub(p, facet.corners[0])).IsZero() }
			if facet.outward == nil || isOn(ends[0]) && isOn(ends[1]) {
				s.addFace(ends, 0, pen(ink, width), hull[i].rank).edges[1], inside = style{}, false
			}
		}
		if inside {
			s.addFace(ends, 0, pen(hue(5), 1.5*width), vec3{}).edges[1] = style{}
		}
	}
	essential := h.Dual().Vertices()
	s.addTerms(f, exponents, inkIf(func(term int) bool { return slices.Contains(essential, term) }))
	figure := newFigure("a subdivision with %s", count(len(h.Dual().MaximalCells()), "cell", "cells"))
	figure.project(s, opts.size(smallPanel), s.viewpoint(opts))
	return figure.title(caption(f.Circuit(), 56), opts), nil
}
