package poly

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

// A Subdivision is the regular subdivision of a Newton polytope that the coefficients induce. A cell is the
// hull of the exponents of the terms that tie at some point, and is given by its vertices, as indices of
// terms in increasing order. Cells are not split into simplices.
type Subdivision struct {
	poly Poly
	hull *hull.Hull
}

// DualSubdivision returns the subdivision of f's Newton polytope that is dual to its hypersurface.
func (f Poly) DualSubdivision(ctx context.Context) (*Subdivision, error) {
	if f.IsZero() {
		return nil, errZero("subdivision or hypersurface")
	}
	h, err := f.upperHull(ctx)
	if err != nil {
		return nil, err
	}
	return &Subdivision{f, h}, nil
}

func (f Poly) upperHull(ctx context.Context) (*hull.Hull, error) {
	points, heights := f.lift()
	if f.binomials == nil {
		return hull.New(ctx, points, heights)
	}
	facets, err := f.binomials.facets(ctx)
	if err != nil {
		return nil, err
	}
	return hull.FromFacets(points, heights, facets), nil
}

// Poly returns the polynomial whose terms the cells name.
func (s *Subdivision) Poly() Poly { return s.poly }

// Dim returns the dimension of the Newton polytope, and so of each maximal cell.
func (s *Subdivision) Dim() int { return s.hull.Span.Dim() }

// Vertices returns the terms that are vertices of s, which are the essential ones.
func (s *Subdivision) Vertices() []int { return s.hull.Vertices }

// MaximalCells returns the cells of the highest dimension, in lexicographic order.
func (s *Subdivision) MaximalCells() [][]int { return s.hull.Facets[:s.hull.Upper:s.hull.Upper] }

// Cells yields the cells of every dimension. An error ends the sequence.
func (s *Subdivision) Cells(ctx context.Context) iter.Seq2[polytope.Face, error] {
	return func(yield func(polytope.Face, error) bool) {
		if err := s.hull.Faces(ctx, s.Dim(), func(f hull.Face) bool {
			return yield(polytope.Face{Dim: f.Dim, Vertices: sortedCopy(f.Vertices)}, nil)
		}); err != nil {
			yield(polytope.Face{}, err)
		}
	}
}

func sortedCopy(indices []int) []int {
	indices = slices.Clone(indices)
	slices.Sort(indices)
	return indices
}

// FVector returns the number of cells of each dimension from 0 to Dim.
func (s *Subdivision) FVector(ctx context.Context) ([]int, error) { return s.hull.FVector(ctx) }

// IsTriangulation reports whether every cell is a simplex.
func (s *Subdivision) IsTriangulation() bool {
	return !slices.ContainsFunc(s.MaximalCells(), func(cell []int) bool { return len(cell) > s.Dim()+1 })
}

// IsUnimodular reports whether every cell is a simplex whose edges generate the lattice of its affine hull.
// The hypersurface is then smooth. The essential terms need integer exponents.
func (s *Subdivision) IsUnimodular() (bool, error) {
	if err := s.checkLattice(); err != nil || !s.IsTriangulation() {
		return false, err
	}
	points := s.poly.exponents()
	for i, cell := range s.MaximalCells() {
		index, known := s.hull.Shadow(i)
		if !known || s.Dim() < len(s.poly.vars) {
			index = linalg.LatticeIndex(linalg.Differences(points, cell))
		}
		if !index.Equal(rat.Int(1)) {
			return false, nil
		}
	}
	return true, nil
}

func (s *Subdivision) checkLattice() error {
	for _, i := range s.Vertices() {
		for j, e := range s.poly.terms[i].Exponents {
			if !e.IsInt() {
				return fmt.Errorf("%w: %s has the exponent %v", ErrNotLattice, s.poly.vars[j], e)
			}
		}
	}
	return nil
}

// A Region is the polyhedron on which one essential term wins.
type Region struct {
	Term       int
	Walls      []polytope.Halfspace // none is redundant; the normals are primitive integer vectors
	Neighbours []int                // the term that wins beyond each wall
}

// Regions yields the region of each essential term, in order. An error ends the sequence.
func (s *Subdivision) Regions(ctx context.Context) iter.Seq2[Region, error] {
	return func(yield func(Region, error) bool) {
		neighbours := make([][]int, len(s.poly.terms))
		if err := s.edges(ctx, func(u, v int, _ []int) {
			neighbours[u], neighbours[v] = append(neighbours[u], v), append(neighbours[v], u)
		}); err != nil {
			yield(Region{}, err)
			return
		}
		for _, i := range s.Vertices() {
			r := Region{Term: i, Neighbours: neighbours[i]}
			for _, k := range r.Neighbours {
				r.Walls = append(r.Walls, s.poly.beats(i, k))
			}
			if !yield(r, nil) {
				return
			}
		}
	}
}

// edges visits the edges of s in lexicographic order, with the facets of the lifted hull that hold them.
func (s *Subdivision) edges(ctx context.Context, visit func(u, v int, facets []int)) error {
	return s.hull.Faces(ctx, 1, func(f hull.Face) bool {
		if f.Dim == 1 {
			visit(f.Vertices[0], f.Vertices[1], f.Facets)
		}
		return true
	})
}

// beats returns the halfspace where term i is at least as good as term k.
func (f Poly) beats(i, k int) polytope.Halfspace {
	if f.conv == Min {
		i, k = k, i
	}
	normal := linalg.Sub(f.terms[k].Exponents, f.terms[i].Exponents)
	length := linalg.MakePrimitive(normal)
	return polytope.Halfspace{Normal: normal, Offset: f.terms[i].Coeff.Sub(f.terms[k].Coeff).Quo(length)}
}
