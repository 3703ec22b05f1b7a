package cells

import (
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// Volume returns the Euclidean volume of a bounded cell, over the inputs that are free. It needs [Vertices].
// The cell knows which vertices are on which facets, so it can be cut into simplices with no geometric test.
func (c *Cell) Volume() rat.Rat {
	s, probes := c.w.points, c.w.points.probesOf(c.cell)
	v, all := volumeSum{common: rat.Int(1)}, newBitset(len(probes))
	for i := range probes {
		v.vertices = append(v.vertices, s.exactAt(&probes[i]))
		v.common = v.common.Mul(v.vertices[i][0])
		all.add(i)
	}
	walls := newBitset(s.wallCount(c.cell))
	s.facets(c.cell, walls)
	for wall := range walls.all {
		facet := newBitset(len(probes))
		for i := range probes {
			if s.liesOn(&probes[i], wall) {
				facet.add(i)
			}
		}
		v.facets = append(v.facets, facet)
	}
	v.addCones(all, nil, rat.Int(1))
	for i, a := range c.w.domain.coords {
		v.common = v.common.Mul(a.Weights[0].Value).Mul(rat.Int(int64(i + 1)))
	}
	return v.total.Quo(v.common)
}

// A volumeSum adds up simplices over one denominator, since reducing each would cost more than all the rest.
type volumeSum struct {
	vertices      [][]rat.Rat // homogeneous
	facets        []bitset
	total, common rat.Rat
}

// addCones adds the join of some apexes, whose constant coordinates have the given product, with a face.
// The face is the union of the cones from its first vertex over the facets that miss it.
func (v *volumeSum) addCones(face bitset, apexes [][]rat.Rat, product rat.Rat) {
	apex := face.next(0)
	apexes, product = append(apexes, v.vertices[apex]), product.Mul(v.vertices[apex][0])
	if face.count() == 1 {
		v.total = v.total.Add(linalg.Cross(linalg.Det(apexes).Abs(), v.common, rat.Rat{}, rat.Rat{}, product))
		return
	}
	var parts []bitset
	for _, facet := range v.facets {
		part := slices.Clone(face)
		if part.intersect(facet); part.count() > 0 && !slices.Equal(part, face) {
			parts = append(parts, part)
		}
	}
	slices.SortFunc(parts, func(a, b bitset) int { return b.count() - a.count() })
	for i, part := range parts {
		if !part.has(apex) && !slices.ContainsFunc(parts[:i], part.isWithin) {
			v.addCones(part, apexes, product)
		}
	}
}
