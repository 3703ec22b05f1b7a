package poly

import (
	"context"
	"fmt"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

// IsPolynomial reports whether c has one output, and divides by nothing but monomials.
func (c *Circuit) IsPolynomial() bool {
	const ( // of a node, in the sense of c's convention
		convex = 1 << iota
		concave
	)
	bends := make([]uint8, len(c.vars)+len(c.units))
	bendsOf := func(a Affine) (set uint8) {
		for _, w := range a.Weights {
			if b := bends[w.Node]; w.Value.Sign() > 0 {
				set |= b
			} else {
				set |= b&convex<<1 | b>>1
			}
		}
		return set
	}
	for i, u := range c.units {
		set := &bends[len(c.vars)+i]
		for _, arg := range u.Args {
			*set |= bendsOf(arg)
		}
		if len(u.Args) > 1 && u.Op == c.conv {
			*set |= convex
		} else if len(u.Args) > 1 {
			*set |= concave
		}
	}
	return len(c.outputs) == 1 && bendsOf(c.outputs[0].Value)&concave == 0
}

// NewtonPolytope returns the Newton polytope of a circuit that [Circuit.IsPolynomial], without multiplying
// it out: a product is a Minkowski sum, and a sum is the hull of a union.
func (c *Circuit) NewtonPolytope(ctx context.Context) (*polytope.Polytope, error) {
	if !c.IsPolynomial() {
		return nil, fmt.Errorf("%w: a Newton polytope takes one output that divides only by monomials", ErrNotPolynomial)
	}
	if c.IsExpanded() {
		m, err := c.Expand(MaxEntries)
		if err != nil {
			return nil, err
		}
		f, _ := m[0].Poly()
		return f.NewtonPolytope(ctx)
	}
	n := newtonSums{c, make([][][]rat.Rat, len(c.units))}
	vertices, err := n.form(ctx, c.outputs[0].Value)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(vertices, func(a, b []rat.Rat) int { return linalg.Compare(b, a) }) // as terms are
	return polytope.Hull(ctx, vertices)
}

// newtonSums finds the vertices of the gradients' hull for each part of a circuit. That is the Newton polytope
// of a convex part, and the mirror image of the inverse's for a concave one, so signs need no special care.
type newtonSums struct {
	circuit *Circuit
	units   [][][]rat.Rat // nil until needed
}

func (n newtonSums) form(ctx context.Context, a Affine) ([][]rat.Rat, error) {
	d := len(n.circuit.vars)
	shift := make([]rat.Rat, d)
	weights, sets := rat.Ints(1), [][][]rat.Rat{{shift}}
	for _, w := range a.Weights {
		if int(w.Node) < d {
			shift[w.Node] = w.Value
			continue
		}
		vertices, err := n.unit(ctx, int(w.Node)-d)
		if err != nil {
			return nil, err
		}
		weights, sets = append(weights, w.Value), append(sets, vertices)
	}
	if len(sets) == 1 {
		return sets[0], nil
	}
	return polytope.SumVertices(ctx, weights, sets)
}

func (n newtonSums) unit(ctx context.Context, i int) (_ [][]rat.Rat, err error) {
	if n.units[i] != nil {
		return n.units[i], nil
	}
	var points [][]rat.Rat
	args := n.circuit.units[i].Args
	for _, arg := range args {
		vertices, err := n.form(ctx, arg)
		if err != nil {
			return nil, err
		}
		points = append(points, vertices...)
	}
	if len(args) > 1 {
		points, err = polytope.Vertices(ctx, points)
	}
	n.units[i] = points
	return points, err
}
