package polytope

import (
	"context"
	"fmt"
	"slices"

	"github.com/tropic/tropic/internal/hull"
	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

func checkAmbient(polytopes []*Polytope) error {
	if len(polytopes) == 0 {
		return ErrEmpty
	}
	for i, p := range polytopes {
		if p == nil || len(p.vertices) == 0 {
			return fmt.Errorf("polytope %d: %w", i+1, ErrEmpty)
		}
		if want := polytopes[0].AmbientDim(); p.AmbientDim() != want {
			return fmt.Errorf("%w: polytope %d is in dimension %d, and the first is in %d", ErrDimension, i+1, p.AmbientDim(), want)
		}
	}
	return nil
}

// Union returns the convex hull of the union of the polytopes.
func Union(ctx context.Context, polytopes ...*Polytope) (*Polytope, error) {
	if err := checkAmbient(polytopes); err != nil {
		return nil, err
	}
	var points [][]rat.Rat
	for _, p := range polytopes {
		points = append(points, p.vertices...)
	}
	return Hull(ctx, points)
}

// MinkowskiSum returns the set of sums of one point from each polytope. Its vertices are in lexicographic order.
func MinkowskiSum(ctx context.Context, polytopes ...*Polytope) (*Polytope, error) {
	return WeightedSum(ctx, slices.Repeat(rat.Ints(1), len(polytopes)), polytopes)
}

// WeightedSum is like [MinkowskiSum], for Σ weights[i]·polytopes[i]. A negative weight reflects its polytope.
func WeightedSum(ctx context.Context, weights []rat.Rat, polytopes []*Polytope) (*Polytope, error) {
	if err := checkAmbient(polytopes); err != nil {
		return nil, err
	}
	sets := make([][][]rat.Rat, len(polytopes))
	for i, p := range polytopes {
		sets[i] = p.vertices
	}
	vertices, err := SumVertices(ctx, weights, sets)
	if err != nil {
		return nil, err
	}
	return Hull(ctx, vertices)
}

// SumVertices returns the vertices of Σ weights[i]·conv(sets[i]), in lexicographic order. It is [WeightedSum]
// for a caller that needs no facets. Segments are added as a [Zonotope], which takes no hull.
func SumVertices(ctx context.Context, weights []rat.Rat, sets [][][]rat.Rat) ([][]rat.Rat, error) {
	if len(weights) != len(sets) || slices.ContainsFunc(weights, rat.Rat.IsInf) {
		return nil, fmt.Errorf("a sum takes one finite weight for each polytope, which makes %d, not %v", len(sets), weights)
	}
	if len(sets) == 0 {
		return nil, ErrEmpty
	}
	zero := make([]rat.Rat, width(sets[0]))
	origin := zero
	var generators [][]rat.Rat
	var summands [][][]rat.Rat
	for i, set := range sets {
		if err := checkPoints(set, len(zero)); err != nil {
			return nil, fmt.Errorf("polytope %d: %w", i+1, err)
		}
		if len(set) <= 2 || weights[i].IsZero() {
			origin = linalg.AddScaled(origin, weights[i], set[0])
			generators = append(generators, linalg.AddScaled(zero, weights[i], linalg.Sub(set[len(set)-1], set[0])))
			continue
		}
		vertices, err := Vertices(ctx, set)
		if err != nil {
			return nil, err
		}
		for k, v := range vertices {
			vertices[k] = linalg.AddScaled(zero, weights[i], v)
		}
		summands = append(summands, vertices)
	}
	z, err := NewZonotope(origin, generators)
	if err != nil {
		return nil, err
	}
	vertices, err := z.Vertices(ctx)
	if err == nil {
		vertices, err = addByHalves(ctx, append(summands, vertices))
	}
	slices.SortFunc(vertices, linalg.Compare)
	return vertices, err
}

// addByHalves keeps the partial sums small.
func addByHalves(ctx context.Context, summands [][][]rat.Rat) (sum [][]rat.Rat, err error) {
	if len(summands) == 1 {
		return summands[0], nil
	}
	half := len(summands) / 2
	left, err := addByHalves(ctx, summands[:half])
	if err != nil {
		return nil, err
	}
	right, err := addByHalves(ctx, summands[half:])
	if err != nil {
		return nil, err
	}
	if len(left) == 1 {
		left, right = right, left
	}
	if len(right) == 1 {
		for _, v := range left {
			sum = append(sum, linalg.AddScaled(v, rat.Int(1), right[0]))
		}
		return sum, nil
	}
	pairs, err := hull.SumVertices(ctx, hull.Summand{Points: left}, hull.Summand{Points: right})
	for _, pair := range pairs {
		sum = append(sum, linalg.AddScaled(left[pair[0]], rat.Int(1), right[pair[1]]))
	}
	return sum, err
}
