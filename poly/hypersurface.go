package poly

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// A Hypersurface is the set where a function bends, as a weighted polyhedral complex in the function's own
// coordinates. Each cell is the convex hull of some vertices, plus the cone of some rays, plus the lineality
// space. If that space is not zero, vertices and rays stand for their classes modulo it.
// Coordinates and weights are worked out when they are asked for. As with a slice, an index must be in range.
type Hypersurface struct {
	dual           *Subdivision
	vertices, rays []int // the facets of the lifted hull that they are dual to
	edges          []dualEdge
	members        []int     // of each maximal cell in turn: its vertices, then its rays
	weights        []rat.Rat // nil if they are the edges' lengths
	numbers        []int     // of each facet among the vertices or rays, if it is one
}

// A dualEdge gives a maximal cell. Its members begin where the previous cell's end.
type dualEdge struct {
	terms               [2]int
	verticesEnd, rayEnd int
}

// A Cell is a polyhedron of a [Hypersurface].
type Cell struct {
	Dim      int     // modulo the lineality space
	Vertices []int   // indices for [Hypersurface.Vertex]
	Rays     []int   // indices for [Hypersurface.Ray]
	Dual     []int   // the cell of the subdivision: the essential terms that tie here
	Weight   rat.Rat // of a maximal cell, and otherwise 0
}

// Hypersurface returns the set where two or more terms of f tie for the best. A maximal cell's weight is the
// lattice length of its dual edge: the multiple of a primitive integer vector that the edge spans.
func (f Poly) Hypersurface(ctx context.Context) (*Hypersurface, error) {
	s, err := f.DualSubdivision(ctx)
	if err != nil {
		return nil, err
	}
	return s.Hypersurface(ctx)
}

// Hypersurface returns the hypersurface that s is dual to. Its vertex i is dual to maximal cell i.
func (s *Subdivision) Hypersurface(ctx context.Context) (*Hypersurface, error) {
	return s.dualComplex(ctx, nil)
}

// dualComplex keeps the cells dual to the edges that have a weight other than 0. A nil weigh keeps all.
func (s *Subdivision) dualComplex(ctx context.Context, weigh func(u, v int) rat.Rat) (*Hypersurface, error) {
	h := &Hypersurface{dual: s, numbers: make([]int, len(s.hull.Facets))}
	h.edges = make([]dualEdge, 0, len(s.Vertices())+s.hull.Upper) // enough for a plane curve
	h.members = make([]int, 0, len(s.hull.Facets)*s.Dim()*(s.Dim()+1)/2)
	if weigh != nil {
		h.weights = []rat.Rat{}
	}
	if err := s.edges(ctx, func(u, v int, facets []int) {
		if weigh != nil {
			weight := weigh(u, v)
			if weight.IsZero() {
				return
			}
			h.weights = append(h.weights, weight)
		}
		h.edges = append(h.edges, dualEdge{[2]int{u, v}, len(h.members) + h.countVertices(facets), len(h.members) + len(facets)})
		h.members = append(h.members, facets...)
	}); err != nil {
		return nil, err
	}
	for _, facet := range h.members {
		h.numbers[facet] = 1
	}
	h.vertices = make([]int, 0, s.hull.Upper)
	for facet, used := range h.numbers {
		switch {
		case used == 0:
		case facet < s.hull.Upper:
			h.numbers[facet], h.vertices = len(h.vertices), append(h.vertices, facet)
		default:
			h.numbers[facet], h.rays = len(h.rays), append(h.rays, facet)
		}
	}
	for at, facet := range h.members {
		h.members[at] = h.numbers[facet]
	}
	return h, nil
}

// countVertices returns how many of the facets are upper ones. Those come first.
func (h *Hypersurface) countVertices(facets []int) int {
	count := len(facets)
	for facets[count-1] >= h.dual.hull.Upper {
		count--
	}
	return count
}

// Dual returns the subdivision whose cells the Dual of each [Cell] names.
func (h *Hypersurface) Dual() *Subdivision { return h.dual }

// LinealityDim returns the dimension of the lineality space.
func (h *Hypersurface) LinealityDim() int { return len(h.dual.poly.vars) - h.dual.Dim() }

// LinealitySpace returns primitive integer vectors that span the directions in which every cell is a line.
func (h *Hypersurface) LinealitySpace() [][]rat.Rat {
	return h.dual.hull.Span.Complement(len(h.dual.poly.vars))
}

// NumVertices returns the number of vertices.
func (h *Hypersurface) NumVertices() int { return len(h.vertices) }

// Vertex returns vertex i.
func (h *Hypersurface) Vertex(i int) Point { return h.AppendVertex(nil, i) }

// AppendVertex appends the coordinates of vertex i to dst.
func (h *Hypersurface) AppendVertex(dst []rat.Rat, i int) []rat.Rat {
	start, n := len(dst), len(h.dual.poly.vars)
	dst = slices.Grow(dst, n+1)[:start+n+1]
	x, height := h.normal(dst[start:], h.vertices[i])
	if !height.Equal(rat.Int(1)) {
		for j := range x {
			x[j] = x[j].Quo(height)
		}
	}
	return dst[:start+n]
}

// VertexDual returns the maximal cell of the subdivision that vertex i is dual to.
func (h *Hypersurface) VertexDual(i int) []int { return h.dual.hull.Facets[h.vertices[i]] }

// NumRays returns the number of rays. Parallel cells share theirs.
func (h *Hypersurface) NumRays() int { return len(h.rays) }

// Ray returns the direction of ray i, as a primitive integer vector.
func (h *Hypersurface) Ray(i int) []rat.Rat {
	direction, _ := h.normal(make([]rat.Rat, len(h.dual.poly.vars)+1), h.rays[i])
	linalg.MakePrimitive(direction)
	return direction
}

// normal uses storage for one more number than there are variables.
func (h *Hypersurface) normal(storage []rat.Rat, facet int) (direction []rat.Rat, height rat.Rat) {
	n := len(storage) - 1
	h.dual.hull.Normal(storage, facet)
	for j, x := range storage[:n] {
		storage[j] = h.dual.poly.conv.orient(x)
	}
	return storage[:n:n], storage[n]
}

// NumMaximalCells returns the number of maximal cells.
func (h *Hypersurface) NumMaximalCells() int { return len(h.edges) }

// MaximalCell returns cell i of codimension 1. They are in the lexicographic order of their dual edges.
func (h *Hypersurface) MaximalCell(i int) Cell {
	c := h.cell(i)
	c.Weight = h.weight(i)
	return c
}

// cell returns a maximal cell without its weight.
func (h *Hypersurface) cell(i int) Cell {
	start, e := 0, &h.edges[i]
	if i > 0 {
		start = h.edges[i-1].rayEnd
	}
	vertices, rays := slices.Clip(h.members[start:e.verticesEnd]), slices.Clip(h.members[e.verticesEnd:e.rayEnd])
	return Cell{Dim: h.dual.Dim() - 1, Vertices: vertices, Rays: rays, Dual: e.terms[:]}
}

// MaximalCells yields each [Hypersurface.MaximalCell] in turn.
func (h *Hypersurface) MaximalCells() iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		for i := range h.edges {
			if !yield(h.MaximalCell(i)) {
				return
			}
		}
	}
}

func (h *Hypersurface) weight(cell int) rat.Rat {
	if h.weights != nil {
		return h.weights[cell]
	}
	return h.dual.poly.edgeLength(h.edges[cell].terms[0], h.edges[cell].terms[1])
}

// edgeLength returns the lattice length between the exponents of two terms.
func (f Poly) edgeLength(u, v int) rat.Rat {
	edge := make([]rat.Rat, 0, 8) // on the stack, for up to 8 variables
	for j, e := range f.terms[u].Exponents {
		edge = append(edge, e.Sub(f.terms[v].Exponents[j]))
	}
	return rat.GCD(edge...)
}

// A WeightCount says how many maximal cells have one weight.
type WeightCount struct {
	Weight rat.Rat
	Cells  int
}

// Weights counts the maximal cells by weight, in increasing order.
func (h *Hypersurface) Weights() []WeightCount {
	var counts []WeightCount
	var others []rat.Rat
	ones := 0 // nearly all, so they are kept out of the sort
	for i := range h.edges {
		weight := h.weight(i)
		if weight.Equal(rat.Int(1)) {
			if ones++; ones > 1 {
				continue
			}
		}
		others = append(others, weight)
	}
	slices.SortFunc(others, rat.Rat.Cmp)
	for _, w := range others {
		switch last := len(counts) - 1; {
		case last >= 0 && counts[last].Weight.Equal(w):
			counts[last].Cells++
		case w.Equal(rat.Int(1)):
			counts = append(counts, WeightCount{w, ones})
		default:
			counts = append(counts, WeightCount{w, 1})
		}
	}
	return counts
}

// Cells yields the cells of every dimension. An error ends the sequence.
func (h *Hypersurface) Cells(ctx context.Context) iter.Seq2[Cell, error] {
	return func(yield func(Cell, error) bool) {
		maximal := 0
		if err := h.dualFaces(ctx, func(f hull.Face) bool {
			members, split := make([]int, len(f.Facets)), h.countVertices(f.Facets)
			for at, facet := range f.Facets {
				members[at] = h.numbers[facet]
			}
			c := Cell{Dim: h.dual.Dim() - f.Dim, Vertices: members[:split:split], Rays: members[split:], Dual: sortedCopy(f.Vertices)}
			if f.Dim == 1 {
				c.Weight = h.weight(maximal)
				maximal++
			}
			return yield(c, nil)
		}); err != nil {
			yield(Cell{}, err)
		}
	}
}

// FVector counts all the cells, and the bounded ones, by their dimension modulo the lineality space.
// A cell counts as bounded if it has no rays.
func (h *Hypersurface) FVector(ctx context.Context) (all, bounded []int, err error) {
	dim := h.dual.Dim()
	all, bounded = make([]int, dim), make([]int, dim)
	if err := h.dualFaces(ctx, func(f hull.Face) bool {
		if all[dim-f.Dim]++; h.countVertices(f.Facets) == len(f.Facets) {
			bounded[dim-f.Dim]++
		}
		return true
	}); err != nil {
		return nil, nil, err
	}
	return all, bounded, nil
}

// dualFaces visits the cells of the subdivision that hold one of h's edges.
func (h *Hypersurface) dualFaces(ctx context.Context, visit func(hull.Face) bool) error {
	return h.dual.hull.Faces(ctx, h.dual.Dim(), func(f hull.Face) bool {
		return f.Dim == 0 || h.weights != nil && !h.hasEdgeAmong(f.Vertices) || visit(f)
	})
}

func (h *Hypersurface) hasEdgeAmong(terms []int) bool {
	for _, u := range terms {
		at, _ := slices.BinarySearchFunc(h.edges, u, func(e dualEdge, u int) int { return cmp.Compare(e.terms[0], u) })
		for ; at < len(h.edges) && h.edges[at].terms[0] == u; at++ {
			if slices.Contains(terms, h.edges[at].terms[1]) {
				return true
			}
		}
	}
	return false
}
