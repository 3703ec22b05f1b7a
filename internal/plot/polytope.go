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

// A summand is one of the polytopes in a Minkowski sum.
type summand struct {
	name     label
	vertices []poly.Point
}

// A sum is a polytope, with the summands that give its edges their colours.
type sum struct {
	*polytope.Polytope
	parts []summand
	axes  []label
}

// widened returns a point with at least two coordinates, so that a segment on a line has a picture.
func widened(p poly.Point) poly.Point {
	if len(p) == 1 {
		return poly.Point{p[0], {}}
	}
	return p
}

func (s sum) subject(what string) *Figure {
	return newFigure("%s with %s", what, count(len(s.Vertices()), "vertex", "vertices"))
}

// drawNewton draws the Newton polytope of one polynomial, or those of several beside their Minkowski sum.
func drawNewton(ctx context.Context, polys []poly.Poly, opts Options) (*Figure, error) {
	if opts.Points != nil {
		return nil, errNoPlaceForPoints
	}
	var s sum
	var polytopes []*polytope.Polytope
	for i, f := range polys {
		p, err := polytope.Hull(ctx, mapped(exponentsOf(f), widened))
		if err != nil {
			return nil, err
		}
		polytopes, s.parts = append(polytopes, p), append(s.parts, summand{keyName(f.Circuit(), i), p.Vertices()})
	}
	var err error
	if s.Polytope, err = polytope.MinkowskiSum(ctx, polytopes...); err != nil {
		return nil, err
	}
	f := polys[0]
	if s.axes = append(mapped(f.Vars(), exponentOf), nil); len(f.Vars()) == 3 {
		s.axes = mapped(f.Vars(), variable)
	}
	if len(polys) > 1 {
		return s.drawMinkowski(polytopes, opts)
	}
	figure, exponents := s.subject("a Newton polytope"), mapped(exponentsOf(f), widened)
	isVertex := func(term int) bool {
		_, found := slices.BinarySearchFunc(s.Vertices(), exponents[term], linalg.Compare)
		return found
	}
	if s.AmbientDim() == 3 {
		scene := solidScene(exponents, s.axes)
		if err := scene.addSolid(s.Polytope, hue(4), nil); err != nil {
			return nil, err
		}
		scene.addTerms(f, exponents, inkIf(isVertex))
		figure.project(scene, opts.size(smallPanel), scene.viewpoint(opts))
		return figure.title(caption(f.Circuit(), 56), opts), nil
	}
	p := figure.newLattice(exponents, opts.size(1.2*smallPanel), s.axes[0], s.axes[1])
	p.sumPolygon(s)
	places := p.polygon(exponents)
	for term, at := range places {
		if isVertex(term) {
			p.dot(style{fill: ink}, at, 1+lineWidth(len(s.Vertices())))
		} else if len(places) <= maxTintedTerms {
			p.dot(style{fill: hue(0)}, at, 0.4+lineWidth(len(places)))
		}
	}
	p.labelTerms(f, places, p.frame.grown(8))
	return figure.title(caption(f.Circuit(), 48), opts), nil
}

func (s sum) drawMinkowski(polytopes []*polytope.Polytope, opts Options) (*Figure, error) {
	if len(s.parts) > maxCurves {
		return nil, fmt.Errorf("%d summands are too many to tell apart: draw at most %d together", len(s.parts), maxCurves)
	}
	f := s.subject("a Minkowski sum")
	all, size := slices.Clone(s.Vertices()), opts.size(smallPanel)*min(1, 2.4/float64(len(s.parts)+1))
	var keys []key
	for i, part := range s.parts {
		all, keys = append(all, part.vertices...), append(keys, key{label: part.name, style: pen(hue(i), 1.6)})
	}
	var view View
	if s.AmbientDim() == 3 {
		whole := solidScene(all, s.axes)
		if err := whole.addSolid(s.Polytope, grey, nil); err != nil {
			return nil, err
		}
		view = whole.viewpoint(opts)
	}
	for i, p := range append(polytopes, s.Polytope) {
		if i > 0 {
			f.write(text{words("%c", "+="[i/len(polytopes)]), vec{f.bounds.hi.x + 12, 0}, 0.5, 16, ink})
			f.bounds.hi.x -= 10 // the sign takes up part of the gap between panels
		}
		fill, edgeColour := grey.tint(0.6), s.edgeColour
		if i < len(polytopes) {
			fill, edgeColour = hue(i), func(_, _, _ poly.Point) colour { return hue(i) }
		}
		switch {
		case s.AmbientDim() == 3:
			scene := solidScene(all, s.axes)
			if i > 0 {
				scene.axes = [3]label{}
			}
			if err := scene.addSolid(p, fill, edgeColour); err != nil {
				return nil, err
			}
			f.project(scene, size, view)
		case i < len(polytopes):
			panel := f.newLattice(all, size, nil, nil)
			panel.outline(p.Vertices(), fill, func(a, b vec, _ poly.Point) { panel.line(pen(fill, 1.6), a, b) })
		default:
			f.newLattice(all, size, nil, nil).sumPolygon(s)
		}
	}
	f.legend(keys, f.bounds.lo.x, f.bounds.hi.x)
	return f.title(nil, opts), nil
}

// length returns how far the face of a summand that a direction maximises reaches along another.
func (part summand) length(outward, along poly.Point) rat.Rat {
	top, lo, hi := rat.Inf(-1), rat.Rat{}, rat.Rat{}
	for _, v := range part.vertices {
		switch height, x := rat.Dot(outward, v), rat.Dot(along, v); height.Cmp(top) {
		case 1:
			top, lo, hi = height, x, x
		case 0:
			lo, hi = rat.Min(lo, x), rat.Max(hi, x)
		}
	}
	return hi.Sub(lo)
}

// edgeColour returns the colour of the summand that gives most of an edge of a facet with the given outer normal.
func (s sum) edgeColour(a, b, outward poly.Point) colour {
	best, longest, edge := ink, rat.Rat{}, linalg.Sub(b, a)
	for i, part := range s.parts {
		// A summand's edge counts if it is parallel to this one, and lies in the face that is parallel to the facet.
		top := slices.MaxFunc(mapped(part.vertices, func(v poly.Point) rat.Rat { return rat.Dot(outward, v) }), rat.Rat.Cmp)
		face := summand{vertices: slices.DeleteFunc(slices.Clone(part.vertices), func(v poly.Point) bool { return !rat.Dot(outward, v).Equal(top) })}
		if length := face.length(crossProduct(edge, outward), edge); length.Cmp(longest) > 0 {
			best, longest = hue(i), length
		}
	}
	return best
}

func crossProduct(a, b poly.Point) poly.Point {
	minor := func(i, j int) rat.Rat { return a[i].Mul(b[j]).Sub(a[j].Mul(b[i])) }
	return poly.Point{minor(1, 2), minor(2, 0), minor(0, 1)}
}

// addSolid adds a polytope. Its edges are black unless edgeColour is set.
func (s *scene) addSolid(p *polytope.Polytope, fill colour, edgeColour func(a, b, outward poly.Point) colour) error {
	facets, err := facetsOf(p)
	if err != nil {
		return err
	}
	width := 0.7 * lineWidth(len(facets)/2)
	for _, f := range facets {
		face := s.addFacet(f, fill.tint(0.25).withOpacity(glass), pen(ink, width))
		if len(f.corners) == 1 {
			s.beads = append(s.beads, bead{style: style{fill: fill}, at: face.corners[0], radius: 2})
		}
		if f.outward == nil && len(f.corners) > 2 {
			f.outward = crossProduct(linalg.Sub(f.corners[1], f.corners[0]), linalg.Sub(f.corners[2], f.corners[0]))
		} else if f.outward == nil {
			f.outward = make(poly.Point, 3)
		}
		for i := 0; i < len(f.corners) && edgeColour != nil; i++ {
			face.edges[i] = pen(edgeColour(f.corners[i], f.corners[(i+1)%len(f.corners)], f.outward), 1.2*width)
		}
	}
	return nil
}

// outline fills a polygon and marks the lattice and its vertices. Side is called to draw each side, with its direction.
func (p panel) outline(vertices []poly.Point, fill colour, side func(a, b vec, direction poly.Point)) {
	corners := anticlockwise(vertices, 0, 1)
	places := p.polygon(corners)
	p.draw(style{fill: fill.tint(regionTint)}, places...)
	p.latticePoints()
	for i := 0; i < len(corners) && len(corners) > 1; i++ {
		next := (i + 1) % len(corners)
		side(places[i], places[next], linalg.Sub(corners[next], corners[i]))
	}
	p.add(dots{style: style{fill: ink}, centres: places, radius: 1.2 * lineWidth(len(places))})
}

// sumPolygon draws a sum in the plane. Each side is the sides of the summands that face the same way, end to end.
func (p panel) sumPolygon(s sum) {
	fill := grey
	if len(s.parts) == 1 {
		fill = hue(0)
	}
	width := lineWidth(len(s.Vertices()))
	p.outline(s.Vertices(), fill, func(a, b vec, direction poly.Point) {
		if len(s.parts) == 0 {
			p.line(pen(ink, width), a, b)
		}
		var done rat.Rat
		for i, part := range s.parts {
			share := part.length(poly.Point{direction[1], direction[0].Neg()}, direction).Quo(rat.Dot(direction, direction))
			if share.Sign() > 0 {
				p.line(pen(hue(i), width), a.mix(b, near(done)), a.mix(b, near(done.Add(share))))
				done = done.Add(share)
			}
		}
	})
}
