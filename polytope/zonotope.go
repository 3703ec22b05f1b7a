package polytope

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// A Zonotope is the Minkowski sum of an origin and a segment [0, g] for each generator g. It holds only
// those, so it may have far too many vertices to list. Its methods take no hull.
type Zonotope struct {
	origin     []rat.Rat
	generators [][]rat.Rat
	reduced    func() *segments
}

// NewZonotope returns the zonotope with the given origin and generators, which may be zero or parallel.
func NewZonotope(origin []rat.Rat, generators [][]rat.Rat) (*Zonotope, error) {
	if err := checkVectors("origin", [][]rat.Rat{origin}, len(origin)); err != nil {
		return nil, err
	}
	if err := checkVectors("generator", generators, len(origin)); err != nil {
		return nil, err
	}
	return &Zonotope{origin, generators, sync.OnceValue(func() *segments { return newSegments(origin, generators) })}, nil
}

// Origin returns the origin that z was made with.
func (z *Zonotope) Origin() []rat.Rat { return z.origin }

// Generators returns the generators that z was made with.
func (z *Zonotope) Generators() [][]rat.Rat { return z.generators }

// AmbientDim returns the number of coordinates of a point.
func (z *Zonotope) AmbientDim() int { return len(z.origin) }

// Dim returns the dimension of z.
func (z *Zonotope) Dim() int { return z.reduced().dim() }

// Equations returns independent hyperplanes that meet in the affine hull of z.
func (z *Zonotope) Equations() []Hyperplane { return equations(z.reduced().span(), z.origin) }

// segments is a zonotope with no zero or parallel generators.
type segments struct {
	origin  []rat.Rat
	vectors [][]rat.Rat
	scale   rat.Rat     // the common denominator of the vectors
	scaled  [][]rat.Rat // the vectors times scale

	residues [][]uint64 // of scaled
	span     func() *linalg.Span
	dim      func() int
}

func newSegments(origin []rat.Rat, generators [][]rat.Rat) *segments {
	s, zero := &segments{origin: origin}, make([]rat.Rat, len(origin))
	places := make(map[string]int)
	for _, g := range generators {
		order := linalg.Compare(g, zero)
		if order == 0 {
			continue
		}
		if order < 0 {
			s.origin, g = linalg.AddScaled(s.origin, rat.Int(1), g), linalg.Neg(g)
		}
		direction, _ := linalg.Primitive(g)
		key := fmt.Sprint(direction)
		if i, ok := places[key]; ok {
			s.vectors[i] = linalg.AddScaled(s.vectors[i], rat.Int(1), g)
			continue
		}
		places[key], s.vectors = len(s.vectors), append(s.vectors, g)
	}
	s.scale = linalg.Denominator(slices.Concat(s.vectors...))
	for _, v := range s.vectors {
		s.scaled = append(s.scaled, linalg.AddScaled(zero, s.scale, v))
	}
	s.residues, s.span, s.dim = residues(s.scaled), sync.OnceValue(s.findSpan), sync.OnceValue(s.findDim)
	return s
}

func (s *segments) findSpan() *linalg.Span {
	span := new(linalg.Span)
	for i := 0; i < len(s.scaled) && span.Dim() < len(s.origin); i++ {
		span.Add(s.scaled[i])
	}
	return span
}

// maxListed is the most vertices or facets that a zonotope in the given ambient dimension lists.
func maxListed(dim int) int { return hull.MaxEntries / (dim + 4) }

func errTooMany(noun string, dim int) error {
	return fmt.Errorf("%w: the zonotope has more than %d %s, the limit in %d coordinates", ErrTooLarge, maxListed(dim), noun, dim)
}

// Facets returns the halfspaces of z's facets, in opposite pairs, with primitive integer normals.
func (z *Zonotope) Facets(ctx context.Context) ([]Halfspace, error) {
	s := z.reduced()
	var facets []Halfspace
	err := s.facetPairs(ctx, func(values, normal []rat.Rat) error {
		var high, low rat.Rat
		for _, value := range values {
			if value.Sign() > 0 {
				high = high.Add(value)
			} else {
				low = low.Add(value)
			}
		}
		unit := linalg.MakePrimitive(normal).Mul(s.scale)
		base := rat.Dot(normal, s.origin)
		facets = append(facets, Halfspace{normal, base.Add(high.Quo(unit))}, Halfspace{linalg.Neg(normal), base.Add(low.Quo(unit)).Neg()})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return facets, nil
}

// facetPairs visits each pair of opposite facets, with a new normal of one and its value at each scaled vector.
func (s *segments) facetPairs(ctx context.Context, visit func(values, normal []rat.Rat) error) error {
	if s.hasFarTooManyFacets() {
		return errTooMany("facets", len(s.origin))
	}
	axes, facets := s.span().Axes(), 0
	return hyperplanes(ctx, s.scaled, axes, func(values, form []rat.Rat) error {
		if facets += 2; facets > maxListed(len(s.origin)) {
			return errTooMany("facets", len(s.origin))
		}
		normal := make([]rat.Rat, len(s.origin))
		for j, axis := range axes {
			normal[axis] = form[j]
		}
		return visit(values, normal)
	})
}

// Vertices returns the vertices of z in lexicographic order.
func (z *Zonotope) Vertices(ctx context.Context) ([][]rat.Rat, error) {
	s := z.reduced()
	if len(s.vectors) == 0 {
		return [][]rat.Rat{s.origin}, nil
	}
	vertices, err := s.vertexPairs(ctx, newSignSearch(s.scaled))
	slices.SortFunc(vertices, linalg.Compare)
	return vertices, err
}

// vertexPairs returns the sum over each of the search's subsets, followed by its mirror image in the centre.
func (s *segments) vertexPairs(ctx context.Context, search *signSearch) ([][]rat.Rat, error) {
	if s.hasFarTooManyVertices() {
		return nil, errTooMany("vertices", len(s.origin))
	}
	subsets, err := search.vertices(ctx, search.all)
	if err != nil {
		return nil, err
	}
	twiceCentre := linalg.AddScaled(s.origin, rat.Int(1), s.origin)
	for _, v := range s.vectors {
		twiceCentre = linalg.AddScaled(twiceCentre, rat.Int(1), v)
	}
	vertices := linalg.Matrix(2*len(subsets), len(s.origin))
	for k, chosen := range subsets {
		vertex, mirrored := vertices[2*k], vertices[2*k+1]
		copy(vertex, s.origin)
		for i, v := range s.vectors {
			if chosen.has(i) {
				for j, x := range v {
					vertex[j] = vertex[j].Add(x)
				}
			}
		}
		for j, x := range vertex {
			mirrored[j] = twiceCentre[j].Sub(x)
		}
	}
	return vertices, nil
}

// Volume returns the Euclidean volume of z in its ambient space: the sum of |det| over the bases among
// its generators, and so 0 unless z is full-dimensional.
func (z *Zonotope) Volume(ctx context.Context) (rat.Rat, error) {
	s := z.reduced()
	if s.dim() < len(s.origin) {
		return rat.Rat{}, nil
	}
	volume, err := sumOfMinors(ctx, s.scaled, s.span().Axes())
	for range s.origin {
		volume = volume.Quo(s.scale)
	}
	return volume, err
}

// LatticeVolume returns n! times [Zonotope.Volume] in n dimensions.
func (z *Zonotope) LatticeVolume(ctx context.Context) (rat.Rat, error) {
	volume, err := z.Volume(ctx)
	return volume.Mul(factorial(z.Dim())), err
}
