package plot

import (
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// newLattice adds a panel for polygons with the given points. It has scales but no frame.
func (f *Figure) newLattice(points []poly.Point, size float64, x, y label) panel {
	w := enclosing(2, points)
	if sliver := w.span(0).Mul(w.span(1)).Mul(rat.Int(10)).Cmp(w.longest().Mul(w.longest())) < 0; !sliver {
		w = w.squared()
	}
	p := f.newFrame(w.padded(15), vec{size, size})
	p.openAxes(points, x, y)
	return p
}

// openAxes draws scales along the bottom and the left, in whole numbers if the points are.
func (p panel) openAxes(points []poly.Point, x, y label) {
	step := rat.Int(1)
	for _, point := range points {
		if !point[0].IsInt() || !point[1].IsInt() {
			step = rat.Rat{}
		}
	}
	p.draw(pen(grey, 0.5), p.frame.at(0, 1), p.frame.lo, p.frame.at(1, 0))
	p.ticks(step, x, y)
}

// maxLatticeSide is the most lattice points along a side that are marked.
const maxLatticeSide = 40

// latticePoints marks the integer points of the window, unless they would crowd it.
func (p panel) latticePoints() {
	one, marks := rat.Int(1), dots{style: style{fill: faint.mix(grey, 0.3)}, radius: 0.9}
	if p.window.longest().Cmp(rat.Int(maxLatticeSide)) > 0 {
		return
	}
	for x := p.window[0].Lo.Floor().Add(one); x.Cmp(p.window[0].Hi) < 0; x = x.Add(one) {
		for y := p.window[1].Lo.Floor().Add(one); y.Cmp(p.window[1].Hi) < 0; y = y.Add(one) {
			marks.centres = append(marks.centres, p.at(poly.Point{x, y}))
		}
	}
	p.add(marks)
}

func exponentsOf(f poly.Poly) []poly.Point {
	return mapped(f.Terms(), func(t poly.Term) poly.Point { return t.Exponents })
}

func exponentOf(name string) label { return append(words("exponent of "), variable(name)...) }

func pick[T any](items []T, indices []int) []T {
	return mapped(indices, func(i int) T { return items[i] })
}

// hollow is the style of a term that is not essential.
var hollow = style{fill: white, stroke: ink, width: 0.7}

// dual adds a panel with the subdivision that is dual to a curve. It returns the keys that its terms need.
func (f *Figure) dual(c *curve, size float64, showTerms bool) []key {
	exponents, vars := exponentsOf(c.poly), c.poly.Vars()
	p := f.newLattice(exponents, size, exponentOf(vars[0]), exponentOf(vars[1]))
	places, width := p.polygon(exponents), lineWidth(len(c.edges))
	var cells, edges batch
	for i := 0; i < len(c.vertices) && c.LinealityDim() == 0; i++ {
		cells.add(style{fill: c.vertexColours[i].tint(cellTint)}, p.polygon(anticlockwise(pick(exponents, c.VertexDual(i)), 0, 1))...)
	}
	for i, e := range c.edges {
		edges.add(pen(c.edgeColours[i], width), pick(places, e.Dual)...)
		p.lines = append(p.lines, [2]vec(pick(places, e.Dual)))
	}
	p.addBatches(p.frame, cells, edges)
	if p.latticePoints(); len(places) > maxTintedTerms {
		return nil
	}
	var keys []key
	radius := min(2*width, 1.6+width)
	for term, at := range places {
		switch colour := c.termColours[term]; {
		case colour != 0 && showTerms:
			p.dot(style{fill: colour, stroke: ink, width: radius / 5}, at, radius)
		case colour != 0:
			p.dot(style{fill: colour}, at, 0.6*radius)
		case showTerms:
			p.dot(style{fill: white, stroke: ink, width: radius / 4.5}, at, 0.85*radius)
			keys = termKeys()
		}
	}
	if showTerms {
		p.labelTerms(c.poly, places, p.frame.grown(8))
	}
	return keys
}

func termKeys() []key {
	return []key{
		{label: words("essential term"), marker: &dots{style: style{fill: grey, stroke: ink, width: 0.6}, radius: 3}},
		{label: words("term that never wins alone"), marker: &dots{style: hollow}},
	}
}

// maxNamedTerms is the most terms whose points are named.
const maxNamedTerms = 40

// labelTerms names each term at its place, on the side away from the others if there is room.
func (f *Figure) labelTerms(of poly.Poly, places []vec, limits rect) {
	if len(places) > maxNamedTerms {
		return
	}
	var middle vec
	for _, at := range places {
		middle = middle.add(at.times(1 / float64(len(places))))
	}
	for term, at := range places {
		f.labelNear(monomial(of.Vars(), of.Terms()[term]), at, at.sub(middle), limits, ink)
	}
}
