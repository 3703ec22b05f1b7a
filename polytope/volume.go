package polytope

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// Volume returns the Euclidean volume of p in its ambient space, which is 0 unless p is full-dimensional.
func (p *Polytope) Volume(ctx context.Context) (rat.Rat, error) {
	volume, err := p.LatticeVolume(ctx)
	return volume.Quo(factorial(p.Dim())), err
}

func factorial(n int) rat.Rat { return rat.FromBigInt(new(big.Int).MulRange(1, int64(n))) }

// LatticeVolume returns n! times [Polytope.Volume] in n dimensions, so that the standard simplex has volume 1.
func (p *Polytope) LatticeVolume(ctx context.Context) (rat.Rat, error) {
	if p.zonotope != nil {
		return p.zonotope.LatticeVolume(ctx)
	}
	if p.Dim() < p.AmbientDim() {
		return rat.Rat{}, nil
	}
	if p.Dim() == 0 {
		return rat.Int(1), nil
	}
	return volumes{}.ofHull(ctx, p.hull, p.points, indices(len(p.points)))
}

// volumes remembers the lattice volume of each face's shadow on its own axes, by the names of its vertices.
type volumes map[string]rat.Rat

// ofHull adds up the pyramids from one vertex over the facets of a full-dimensional hull.
func (known volumes) ofHull(ctx context.Context, h *hull.Hull, points [][]rat.Rat, names []int) (total rat.Rat, err error) {
	apex, dim := h.Vertices[0], h.Span.Dim()
	normal := make([]rat.Rat, dim)
	for f, base := range h.Facets {
		if err := ctx.Err(); err != nil {
			return rat.Rat{}, err
		}
		if base[0] == apex {
			continue
		}
		if len(base) == dim {
			total = total.Add(linalg.Det(linalg.Differences(points, append([]int{apex}, base...))).Abs())
			continue
		}
		h.Normal(normal, f)
		axis := dim - 1
		for normal[axis].IsZero() {
			axis--
		}
		shadow, err := known.ofShadow(ctx, points, names, base, axis)
		if err != nil {
			return rat.Rat{}, err
		}
		height := rat.Dot(normal, linalg.Sub(points[base[0]], points[apex])).Quo(normal[axis].Abs())
		total = total.Add(height.Mul(shadow))
	}
	return total, nil
}

// ofShadow measures a facet along the last axis that is not parallel to it. The axes left are then the same
// by whichever chain of facets a face is reached.
func (known volumes) ofShadow(ctx context.Context, points [][]rat.Rat, names, facet []int, axis int) (rat.Rat, error) {
	facetNames := make([]int, len(facet))
	for k, i := range facet {
		facetNames[k] = names[i]
	}
	key := fmt.Sprint(facetNames)
	if volume, ok := known[key]; ok {
		return volume, nil
	}
	shadow := make([][]rat.Rat, len(facet))
	for k, i := range facet {
		shadow[k] = slices.Concat(points[i][:axis], points[i][axis+1:])
	}
	h, err := hull.New(ctx, shadow, nil)
	if err != nil {
		return rat.Rat{}, err
	}
	known[key], err = known.ofHull(ctx, h, shadow, facetNames)
	return known[key], err
}

// MixedVolume returns the mixed volume of n polytopes in n dimensions. It is scaled to count the solutions of
// a generic system with these Newton polytopes: that of n copies of p is p's lattice volume.
func MixedVolume(ctx context.Context, polytopes ...*Polytope) (rat.Rat, error) {
	if err := checkAmbient(polytopes); err != nil {
		return rat.Rat{}, err
	}
	sets := make([][][]rat.Rat, len(polytopes))
	for i, p := range polytopes {
		if p.AmbientDim() != len(polytopes) {
			return rat.Rat{}, fmt.Errorf("%w: a mixed volume in %d dimensions takes %[2]d polytopes, not %d",
				ErrDimension, p.AmbientDim(), len(polytopes))
		}
		sets[i] = p.vertices
	}
	return hull.MixedVolume(ctx, sets)
}
