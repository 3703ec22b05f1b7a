package hull

import (
	"cmp"
	"slices"

	"github.com/tropic/tropic/rat"
)

// A Facet is given as [Hull.Facets] and [Hull.Normal] give it, but without the downward ray.
type Facet struct {
	Vertices []int
	Normal   []rat.Rat
}

// FromFacets is like [New] for a caller that already knows the facets, in any order, and gives only the vertices.
// It keeps the facets' slices.
func FromFacets(vertices [][]rat.Rat, heights []rat.Rat, facets []Facet) *Hull {
	h := &Hull{Span: leadWithSimplex(vertices, identity(len(vertices))), Vertices: make([]int, len(vertices))}
	h.frame = newFrame(vertices, heights, h.Span.Axes())
	for i := range h.Vertices {
		h.Vertices[i] = i
	}
	rays := func(f Facet) int {
		if heights != nil && f.Normal[len(f.Normal)-1].IsZero() {
			return 1
		}
		return 0
	}
	for i, f := range facets {
		if rays(f) > 0 {
			facets[i].Vertices = append(slices.Clip(f.Vertices), len(vertices))
		} else {
			h.Upper++
		}
	}
	slices.SortFunc(facets, func(a, b Facet) int { return cmp.Or(rays(a)-rays(b), slices.Compare(a.Vertices, b.Vertices)) })
	for _, f := range facets {
		h.Facets, h.normals = append(h.Facets, f.Vertices), append(h.normals, f.Normal)
	}
	return h
}
