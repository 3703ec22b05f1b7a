package poly

import (
	"fmt"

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

// Direction returns the primitive integer direction of an edge of a plane curve: from its first vertex to its
// second, or along its ray or line. It returns nil for any other cell.
func (h *Hypersurface) Direction(edge Cell) []rat.Rat {
	terms := h.dual.poly.terms
	switch {
	case len(h.dual.poly.vars) != 2 || len(edge.Dual) != 2:
		return nil
	case len(edge.Rays) > 0:
		return h.Ray(edge.Rays[0])
	case len(edge.Vertices) == 1:
		return h.LinealitySpace()[0]
	}
	// The edge is at right angles to its dual, and leaves the vertex on the side away from that vertex's other terms.
	base := terms[edge.Dual[0]].Exponents
	along := linalg.Sub(terms[edge.Dual[1]].Exponents, base)
	along[0], along[1] = along[1].Neg(), along[0]
	linalg.MakePrimitive(along)
	for _, i := range h.VertexDual(edge.Vertices[0]) {
		if h.dual.poly.conv.compare(rat.Dot(along, terms[i].Exponents), rat.Dot(along, base)) > 0 {
			along[0], along[1] = along[0].Neg(), along[1].Neg()
			break
		}
	}
	return along
}
