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

// maxFaces is the most faces or edges in a scene.
const maxFaces = 50_000

func checkFaces(n int) error {
	if n > maxFaces {
		return fmt.Errorf("%w: a picture in three dimensions may have %d faces, and this has %d", poly.ErrTooLarge, maxFaces, n)
	}
	return nil
}

// drawSurface draws the hypersurface of a polynomial in three variables, as far as a box.
func drawSurface(ctx context.Context, f poly.Poly, opts Options) (*Figure, error) {
	if opts.Points != nil {
		return nil, errNoPlaceForPoints
	}
	h, err := f.Hypersurface(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkFaces(h.NumMaximalCells()); err != nil {
		return nil, err
	}
	vertices := make([]poly.Point, h.NumVertices())
	for i := range vertices {
		vertices[i] = h.Vertex(i)
	}
	s := newScene(enclosing(3, vertices).squared().padded(30).or(opts.Region.Box), mapped(f.Vars(), variable))
	s.boxed, s.view = true, View{-112, 22}

	// Towards the eye, the winning term's slope along the line of sight only grows. So slopes rank the regions,
	// and a face lies between the two that it parts.
	exponents := exponentsOf(f)
	newton := enclosing(3, exponents).squared().padded(1)
	slope := func(term int) (v vec3) {
		for j := range v {
			v[j] = float64(f.Convention().Sign()) * newton.fraction(j, exponents[term][j]) * near(s.window.span(j).Quo(s.window.longest())) / s.sides[j]
		}
		return v
	}
	hues, edge := map[string]int{}, pen(ink, 0.45*lineWidth(h.NumMaximalCells()))
	var weighted []bead
	for r, err := range h.Dual().Regions(ctx) {
		if err != nil {
			return nil, err
		}
		for k, other := range r.Neighbours {
			if other < r.Term {
				continue
			}
			corners := clip(s.window.section(r.Walls[k]), r.Walls...)
			if corners == nil {
				continue
			}
			direction := fmt.Sprint(r.Walls[k].Normal) // parallel faces share a colour
			if _, ok := hues[direction]; !ok {
				hues[direction] = len(hues)
			}
			face := s.addFace(corners, hue(hues[direction]).tint(0.62).withOpacity(0.72), edge, slope(r.Term).add(slope(other)))
			if weight := rat.GCD(linalg.Sub(exponents[r.Term], exponents[other])...); weight.Cmp(rat.Int(1)) > 0 {
				weighted = append(weighted, bead{style{fill: ink}, middleOf(face.corners), 1, formula(short(weight))})
			}
		}
	}
	if len(weighted) <= maxNamedTerms {
		s.beads = weighted
	}
	figure := newFigure("a surface with %s", count(h.NumMaximalCells(), "face", "faces"))
	figure.project(s, opts.size(smallPanel), s.viewpoint(opts))
	return figure.title(caption(f.Circuit(), 56), opts), nil
}

func middleOf(corners []vec3) (middle vec3) {
	for _, c := range corners {
		middle = middle.add(c.times(1 / float64(len(corners))))
	}
	return middle
}

// section returns the polygon in which the plane of a wall cuts a window of three sides, or nil.
func (w window) section(wall polytope.Halfspace) []poly.Point {
	j := slices.IndexFunc(wall.Normal, func(x rat.Rat) bool { return !x.IsZero() })
	a, b := (j+1)%3, (j+2)%3
	corners := mapped(window{w[a], w[b]}.rectangle(), func(shadow poly.Point) poly.Point {
		p := make(poly.Point, 3)
		p[a], p[b] = shadow[0], shadow[1]
		p[j] = wall.Offset.Sub(rat.Dot(wall.Normal, p)).Quo(wall.Normal[j])
		return p
	})
	up, down := make(poly.Point, 3), make(poly.Point, 3)
	up[j], down[j] = rat.Int(1), rat.Int(-1)
	return clip(corners, polytope.Halfspace{Normal: up, Offset: w[j].Hi}, polytope.Halfspace{Normal: down, Offset: w[j].Lo.Neg()})
}
