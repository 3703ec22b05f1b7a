package poly

import (
	"fmt"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// A Curve holds the invariants of a tropical plane curve.
type Curve struct {
	// Degree is the least d such that the Newton polygon fits in a translate of the triangle (0,0), (d,0), (0,d).
	Degree rat.Rat
	// Genus is the number of independent cycles in the curve.
	Genus int
	// Smooth says whether the dual subdivision is unimodular.
	Smooth bool
}

// Curve returns the invariants of the hypersurface of a polynomial in two variables with integer exponents.
func (h *Hypersurface) Curve() (Curve, error) {
	f := h.dual.poly
	if len(f.vars) != 2 || h.weights != nil {
		return Curve{}, fmt.Errorf("%w: a plane curve is given by a polynomial in two variables", ErrUndefined)
	}
	smooth, err := h.dual.IsUnimodular()
	if err != nil {
		return Curve{}, err
	}
	left, bottom, top := rat.Inf(1), rat.Inf(1), rat.Inf(-1)
	for _, i := range h.dual.Vertices() {
		e := f.terms[i].Exponents
		left, bottom, top = rat.Min(left, e[0]), rat.Min(bottom, e[1]), rat.Max(top, e[0].Add(e[1]))
	}
	c := Curve{Degree: top.Sub(left).Sub(bottom), Smooth: smooth}
	if h.LinealityDim() == 0 { // the curve is connected; otherwise it is a set of parallel lines
		c.Genus = 1 - h.NumVertices()
		for _, e := range h.edges {
			if e.verticesEnd == e.rayEnd {
				c.Genus++
			}
		}
	}
	return c, nil
}

// Direction returns the primitive integer direction of maximal cell i of a plane curve: from its first vertex to
// its second, or along its ray or line. It reports false unless there are two variables and such a cell.
func (h *Hypersurface) Direction(i int) (direction [2]rat.Rat, ok bool) {
	f := &h.dual.poly
	switch {
	case len(f.vars) != 2 || i < 0 || i >= len(h.edges):
		return direction, false
	case h.LinealityDim() > 0:
		return [2]rat.Rat(h.LinealitySpace()[0]), true
	}
	edge := h.cell(i)
	// The edge is at right angles to its dual, and leaves the vertex on the side away from that vertex's other terms.
	u, v := f.terms[edge.Dual[0]].Exponents, f.terms[edge.Dual[1]].Exponents
	direction = [2]rat.Rat{u[1].Sub(v[1]), v[0].Sub(u[0])}
	linalg.MakePrimitive(direction[:])
	around := h.VertexDual(edge.Vertices[0])
	other := f.terms[around[slices.IndexFunc(around, func(i int) bool { return i != edge.Dual[0] && i != edge.Dual[1] })]].Exponents
	if f.conv.compare(direction[0].Mul(other[0].Sub(u[0])), direction[1].Mul(u[1].Sub(other[1]))) > 0 {
		return [2]rat.Rat{direction[0].Neg(), direction[1].Neg()}, true
	}
	return direction, true
}
