// Package polytope implements exact convex polytopes in any dimension: hulls, faces, volumes, Minkowski sums
// and zonotopes.
//
// Points may repeat, tie on a facet or lie in a flat of lower dimension. Facets are never split into simplices,
// and no result depends on a tolerance. Values are immutable and safe for concurrent use: slices that are
// passed in or returned are shared, and must not be changed.
package polytope

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// Errors that callers may test for with [errors.Is].
var (
	ErrEmpty     = errors.New("a polytope needs at least one point")
	ErrDimension = errors.New("dimensions differ")
	ErrTooLarge  = hull.ErrTooLarge
)

// A Halfspace is the set of x with Normal·x ≤ Offset.
type Halfspace struct {
	Normal []rat.Rat `json:"normal"`
	Offset rat.Rat   `json:"offset"`
}

// A Hyperplane is the set of x with Normal·x = Offset.
type Hyperplane Halfspace

// A Facet is a face of one dimension less than its polytope. Its Normal is a primitive integer vector.
type Facet struct {
	Halfspace
	Vertices []int `json:"vertices"` // increasing indices into [Polytope.Vertices]
}

// A Face is given by its vertices, in increasing order.
type Face struct {
	Dim      int   `json:"dim"`
	Vertices []int `json:"vertices"`
}

// A Polytope is the convex hull of finitely many points. Make one with [Hull].
type Polytope struct {
	points    [][]rat.Rat
	hull      *hull.Hull
	vertices  [][]rat.Rat
	numbers   []int // of each point among the vertices, if it is one
	facets    func() []Facet
	equations func() []Hyperplane
	zonotope  *Zonotope // that p was made from, if any
}

// Hull returns the convex hull of the points.
func Hull(ctx context.Context, points [][]rat.Rat) (*Polytope, error) {
	if err := checkPoints(points, width(points)); err != nil {
		return nil, err
	}
	h, err := hull.New(ctx, points, nil)
	if err != nil {
		return nil, err
	}
	return fromHull(points, h), nil
}

func fromHull(points [][]rat.Rat, h *hull.Hull) *Polytope {
	p := &Polytope{points: points, hull: h, vertices: make([][]rat.Rat, len(h.Vertices)), numbers: make([]int, len(points))}
	for number, i := range h.Vertices {
		p.vertices[number], p.numbers[i] = points[i], number
	}
	p.facets = sync.OnceValue(p.listFacets)
	p.equations = sync.OnceValue(func() []Hyperplane { return equations(&h.Span, points[0]) })
	return p
}

// Vertices returns the vertices of the hull of the points, in the order in which they were given.
// In high dimensions it forms no facets, and so reaches far beyond [Hull].
func Vertices(ctx context.Context, points [][]rat.Rat) ([][]rat.Rat, error) {
	if err := checkPoints(points, width(points)); err != nil {
		return nil, err
	}
	indices, err := hull.Vertices(ctx, points, nil)
	vertices := make([][]rat.Rat, len(indices))
	for k, i := range indices {
		vertices[k] = points[i]
	}
	return vertices, err
}

func width(points [][]rat.Rat) int {
	if len(points) == 0 {
		return 0
	}
	return len(points[0])
}

func checkPoints(points [][]rat.Rat, dim int) error {
	if len(points) == 0 {
		return ErrEmpty
	}
	return checkVectors("point", points, dim)
}

func checkVectors(noun string, vectors [][]rat.Rat, dim int) error {
	for i, v := range vectors {
		if len(v) != dim {
			return fmt.Errorf("%w: %s %d has %d coordinates, not %d", ErrDimension, noun, i+1, len(v), dim)
		}
		if slices.ContainsFunc(v, rat.Rat.IsInf) {
			return fmt.Errorf("%s %d has an infinite coordinate, but a polytope is bounded", noun, i+1)
		}
	}
	return nil
}

// equations describes the flat through a point along a span.
func equations(span *linalg.Span, point []rat.Rat) (planes []Hyperplane) {
	for _, normal := range span.Complement(len(point)) {
		planes = append(planes, Hyperplane{normal, rat.Dot(normal, point)})
	}
	return planes
}

// AmbientDim returns the number of coordinates of a point.
func (p *Polytope) AmbientDim() int { return len(p.points[0]) }

// Dim returns the dimension of p.
func (p *Polytope) Dim() int { return p.hull.Span.Dim() }

// Vertices returns the vertices of p, in the order in which they were given.
func (p *Polytope) Vertices() [][]rat.Rat { return p.vertices }

// Facets returns the facets of p. With [Polytope.Equations] they define it. A point has none.
func (p *Polytope) Facets() []Facet { return p.facets() }

// Equations returns independent hyperplanes that meet in the affine hull of p.
func (p *Polytope) Equations() []Hyperplane { return p.equations() }

func (p *Polytope) listFacets() []Facet {
	facets := make([]Facet, len(p.hull.Facets))
	for i, normal := range linalg.Matrix(len(facets), p.AmbientDim()) {
		p.hull.Normal(normal, i)
		linalg.MakePrimitive(normal)
		on := p.hull.Facets[i]
		facets[i] = Facet{Halfspace{normal, rat.Dot(normal, p.points[on[0]])}, p.renumbered(on)}
	}
	return facets
}

func (p *Polytope) renumbered(points []int) []int {
	vertices := make([]int, len(points))
	for k, i := range points {
		vertices[k] = p.numbers[i]
	}
	return vertices
}

// Faces yields each face of p but the empty one and p itself. An error ends the sequence.
func (p *Polytope) Faces(ctx context.Context) iter.Seq2[Face, error] {
	return func(yield func(Face, error) bool) { yieldFaces(ctx, p.hull, p.renumbered, yield) }
}

// UpperFaces yields the faces of p that maximise a linear form whose last coefficient is positive.
func (p *Polytope) UpperFaces(ctx context.Context) iter.Seq2[Face, error] {
	return p.facesTowards(ctx, rat.Int(1))
}

// LowerFaces is like [Polytope.UpperFaces], for a negative last coefficient.
func (p *Polytope) LowerFaces(ctx context.Context) iter.Seq2[Face, error] {
	return p.facesTowards(ctx, rat.Int(-1))
}

func (p *Polytope) facesTowards(ctx context.Context, up rat.Rat) iter.Seq2[Face, error] {
	return func(yield func(Face, error) bool) {
		last := p.AmbientDim() - 1
		if last < 0 {
			yield(Face{}, fmt.Errorf("%w: a polytope with no coordinates has no height", ErrDimension))
			return
		}
		points, heights := make([][]rat.Rat, len(p.vertices)), make([]rat.Rat, len(p.vertices))
		for i, v := range p.vertices {
			points[i], heights[i] = v[:last], v[last].Mul(up)
		}
		if h, err := hull.New(ctx, points, heights); err != nil {
			yield(Face{}, err)
		} else {
			yieldFaces(ctx, h, slices.Clone, yield)
		}
	}
}

func yieldFaces(ctx context.Context, h *hull.Hull, name func([]int) []int, yield func(Face, error) bool) {
	if err := h.Faces(ctx, h.Span.Dim(), func(f hull.Face) bool {
		vertices := name(f.Vertices)
		slices.Sort(vertices)
		return yield(Face{f.Dim, vertices}, nil)
	}); err != nil {
		yield(Face{}, err)
	}
}

// FVector returns the number of faces of each dimension from 0 to Dim − 1.
func (p *Polytope) FVector(ctx context.Context) ([]int, error) { return p.hull.FVector(ctx) }

// Contains reports whether x is in p, boundary included.
func (p *Polytope) Contains(x []rat.Rat) (bool, error) {
	if len(x) != p.AmbientDim() {
		return false, fmt.Errorf("%w: the point has %d coordinates, and the polytope %d", ErrDimension, len(x), p.AmbientDim())
	}
	outside := slices.ContainsFunc(x, rat.Rat.IsInf) ||
		slices.ContainsFunc(p.Equations(), func(h Hyperplane) bool { return !rat.Dot(h.Normal, x).Equal(h.Offset) }) ||
		slices.ContainsFunc(p.Facets(), func(f Facet) bool { return rat.Dot(f.Normal, x).Cmp(f.Offset) > 0 })
	return !outside, nil
}

// A Fan is a set of cones that meet in faces. Each is the sum of the lineality space and some rays.
type Fan struct {
	Rays           [][]rat.Rat `json:"rays"`
	LinealitySpace [][]rat.Rat `json:"lineality"`
	MaximalCones   [][]int     `json:"maximal_cones"` // indices into Rays
}

// NormalFan returns the outer normal fan of p. Ray i is the normal of facet i,
// and cone i holds the linear forms that vertex i maximises.
func (p *Polytope) NormalFan() Fan {
	fan := Fan{MaximalCones: make([][]int, len(p.vertices))}
	for i, f := range p.Facets() {
		fan.Rays = append(fan.Rays, f.Normal)
		for _, v := range f.Vertices {
			fan.MaximalCones[v] = append(fan.MaximalCones[v], i)
		}
	}
	for _, h := range p.Equations() {
		fan.LinealitySpace = append(fan.LinealitySpace, h.Normal)
	}
	return fan
}
