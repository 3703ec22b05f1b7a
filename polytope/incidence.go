package polytope

import (
	"context"
	"fmt"
	"slices"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// maxIncidences limits the vertices of all a zonotope's facets together, to 2 GB.
const maxIncidences = 1 << 28

// Polytope returns z as a general polytope, with its faces. Its vertices are in lexicographic order.
func (z *Zonotope) Polytope(ctx context.Context) (*Polytope, error) {
	s := z.reduced()
	if len(s.vectors) == 0 {
		return Hull(ctx, [][]rat.Rat{s.origin})
	}
	search := newSignSearch(s.scaled)
	pairs, err := s.vertexPairs(ctx, search)
	if err != nil {
		return nil, err
	}
	order := indices(len(pairs))
	slices.SortFunc(order, func(i, k int) int { return linalg.Compare(pairs[i], pairs[k]) })
	vertices, numbers := make([][]rat.Rat, len(pairs)), make(map[subset]int, len(pairs))
	for number, i := range order {
		chosen := []byte(search.known[search.all][i/2])
		if i%2 == 1 {
			for k := range chosen {
				chosen[k] ^= search.all[k]
			}
		}
		vertices[number], numbers[subset(chosen)] = pairs[i], number
	}
	var facets []hull.Facet
	members, incidences := indices(len(s.vectors)), 0
	if err := s.facetPairs(ctx, func(values, normal []rat.Rat) error {
		var on []int
		err := search.facetVertices(ctx, members, values, s.dim(), func(chosen []byte) { on = append(on, numbers[subset(chosen)]) })
		if incidences += 2 * len(on); incidences > maxIncidences {
			return fmt.Errorf("%w: the zonotope's facets have more than %d vertices between them", ErrTooLarge, maxIncidences)
		}
		slices.Sort(on)
		opposite := make([]int, len(on)) // mirroring reverses the order
		for k, number := range on {
			opposite[len(on)-1-k] = len(vertices) - 1 - number
		}
		facets = append(facets, hull.Facet{Vertices: on, Normal: normal}, hull.Facet{Vertices: opposite, Normal: linalg.Neg(normal)})
		return err
	}); err != nil {
		return nil, err
	}
	p := fromHull(vertices, hull.FromFacets(vertices, nil, facets))
	p.zonotope = z
	return p, nil
}

// indices returns 0 … n − 1.
func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
