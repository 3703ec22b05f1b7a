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
		if want := polytopes[0].AmbientDim(); p.AmbientDim() != want {
			return fmt.Errorf("%w: polytope %d has %d coordinates, and the first has %d", ErrDimension, i+1, p.AmbientDim(), want)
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
	if len(weights) != len(polytopes) || slices.ContainsFunc(weights, rat.Rat.IsInf) {
		return nil, fmt.Errorf("a sum of %d polytopes takes %[1]d finite weights, not %v", len(polytopes), weights)
	}
	points, err := sumVertices(ctx, weights, polytopes)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(points, linalg.Compare)
	return Hull(ctx, points)
}

// sumVertices adds by halves, which keeps the partial sums small.
func sumVertices(ctx context.Context, weights []rat.Rat, polytopes []*Polytope) (sum [][]rat.Rat, err error) {
	if len(polytopes) == 1 {
		origin := make([]rat.Rat, polytopes[0].AmbientDim())
		if weights[0].IsZero() {
			return [][]rat.Rat{origin}, nil
		}
		for _, v := range polytopes[0].vertices {
			sum = append(sum, linalg.AddScaled(origin, weights[0], v))
		}
		return sum, nil
	}
	half := len(polytopes) / 2
	left, err := sumVertices(ctx, weights[:half], polytopes[:half])
	if err != nil {
		return nil, err
	}
	right, err := sumVertices(ctx, weights[half:], polytopes[half:])
	if err != nil {
		return nil, err
	}
	pairs, err := hull.SumVertices(ctx, hull.Summand{Points: left}, hull.Summand{Points: right})
	for _, pair := range pairs {
		sum = append(sum, linalg.AddScaled(left[pair[0]], rat.Int(1), right[pair[1]]))
	}
	return sum, err
}
