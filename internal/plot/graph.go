package plot

import (
	"context"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

// A graph is one output of a function of one variable.
type graph struct {
	name   label
	conv   poly.Convention
	pieces []poly.Term // from left to right
	breaks []rat.Rat   // between them
}

// graphsOf returns the graph of each output.
func graphsOf(ctx context.Context, c *poly.Circuit, opts region.Options) ([]graph, error) {
	piecesOf := piecesOfRegions
	if c.IsExpanded() && len(c.Layers()) == 0 {
		piecesOf = piecesOfRoots
	}
	pieces, err := piecesOf(ctx, c, opts)
	if err != nil {
		return nil, err
	}
	graphs := make([]graph, len(pieces))
	for i, out := range c.Outputs() {
		g := graph{name: outputName(c, i), conv: c.Convention(), pieces: []poly.Term{pieces[i][0]}}
		if len(graphs) == 1 && out.Name == "" {
			g.name = nil
		}
		for _, right := range pieces[i][1:] {
			left := g.pieces[len(g.pieces)-1]
			if bend := right.Exponents[0].Sub(left.Exponents[0]); !bend.IsZero() {
				g.pieces, g.breaks = append(g.pieces, right), append(g.breaks, left.Coeff.Sub(right.Coeff).Quo(bend))
			}
		}
		graphs[i] = g
	}
	return graphs, nil
}

// piecesOfRegions returns each output's map on each activation region in the box, from left to right.
func piecesOfRegions(ctx context.Context, c *poly.Circuit, opts region.Options) ([][]poly.Term, error) {
	var regions []region.Region
	for r, err := range region.List(ctx, c, opts) {
		if err != nil {
			return nil, err
		}
		regions = append(regions, region.Region{Interior: r.Interior, Map: r.Map})
	}
	slices.SortFunc(regions, func(a, b region.Region) int { return a.Interior[0].Cmp(b.Interior[0]) })
	pieces := make([][]poly.Term, len(c.Outputs()))
	for i := range pieces {
		pieces[i] = mapped(regions, func(r region.Region) poly.Term { return r.Map[i] })
	}
	return pieces, nil
}

// piecesOfRoots is like piecesOfRegions for sums of monomials, whose regions would cost the square of their length.
func piecesOfRoots(ctx context.Context, c *poly.Circuit, opts region.Options) ([][]poly.Term, error) {
	m, err := c.Expand(poly.MaxEntries)
	if err != nil {
		return nil, err
	}
	side := window{{Lo: rat.Inf(-1), Hi: rat.Inf(1)}}.or(opts.Box)[0]
	pieces := make([][]poly.Term, len(m))
	for i, r := range m {
		factors, err := r.Factorise(ctx)
		if err != nil {
			return nil, err
		}
		coeff, slope := factors.Coeff, factors.Power
		for _, root := range factors.Roots { // far to the left, x ⊕ root is the root under max and x under min
			if c.Convention() == poly.Max {
				coeff = coeff.Add(root.Multiplicity.Mul(root.Value))
			} else {
				slope = slope.Add(root.Multiplicity)
			}
		}
		for _, root := range factors.Roots {
			if root.Value.Cmp(side.Hi) >= 0 {
				break
			}
			if root.Value.Cmp(side.Lo) > 0 {
				pieces[i] = append(pieces[i], poly.Term{Coeff: coeff, Exponents: []rat.Rat{slope}})
			}
			bend := root.Multiplicity.Mul(rat.Int(int64(c.Convention().Sign())))
			coeff, slope = coeff.Sub(bend.Mul(root.Value)), slope.Add(bend)
		}
		pieces[i] = append(pieces[i], poly.Term{Coeff: coeff, Exponents: []rat.Rat{slope}})
	}
	return pieces, nil
}

func outputName(c *poly.Circuit, i int) label {
	if name := c.Outputs()[i].Name; name != "" {
		return variable(name)
	}
	return words("output %d", i)
}

// corners returns the ends of the pieces over a side that holds all the breaks.
func (g graph) corners(side region.Interval) []poly.Point {
	var corners []poly.Point
	for i, x := range slices.Concat([]rat.Rat{side.Lo}, g.breaks, []rat.Rat{side.Hi}) {
		piece := g.pieces[max(0, i-1)]
		corners = append(corners, poly.Point{x, piece.Coeff.Add(piece.Exponents[0].Mul(x))})
	}
	return corners
}

// multiplicity is that of break i, and is negative at a pole.
func (g graph) multiplicity(i int) rat.Rat {
	return g.pieces[i+1].Exponents[0].Sub(g.pieces[i].Exponents[0]).Mul(rat.Int(int64(g.conv.Sign())))
}

func drawGraphs(ctx context.Context, functions []*poly.Circuit, opts Options) (*Figure, error) {
	data, err := opts.Points.places()
	if err != nil {
		return nil, err
	}
	var graphs []graph
	var marked []poly.Point
	for _, c := range functions {
		more, err := graphsOf(ctx, c, opts.Region)
		if err != nil {
			return nil, err
		}
		if more[0].name == nil {
			more[0].name = keyName(c, len(graphs))
		}
		graphs = append(graphs, more...)
	}
	for _, g := range graphs {
		marked = append(marked, mapped(g.breaks, func(x rat.Rat) poly.Point { return poly.Point{x} })...)
	}
	f := newFigure("%s with %s", count(len(graphs), "graph", "graphs"), count(len(marked), "breakpoint", "breakpoints"))
	side := enclosing(1, append(marked, mapped(data, func(p poly.Point) poly.Point { return p[:1] })...)).padded(35).or(opts.Region.Box)[0]
	heights := slices.Clone(data)
	for _, g := range graphs {
		heights = append(heights, g.corners(side)...)
	}
	size := opts.size(largePanel)
	p := f.newFrame(window{side, enclosing(2, heights).padded(14)[1]}, vec{size, 0.62 * size})
	vars := functions[0].Vars()
	p.axes(append(opts.axes(vars), nil))

	var keys []key
	var written poly.Poly
	if c := functions[0]; len(graphs) == 1 && c.IsExpanded() {
		if polys, err := polynomials(ctx, functions, Options{}); err == nil {
			written = polys[0]
		}
	}
	if terms := written.Terms(); len(terms) > 1 && len(terms) <= maxTermLines {
		for _, t := range terms {
			if a, b, ok := p.window.cut(poly.Point{{}, t.Coeff}, poly.Point{rat.Int(1), t.Exponents[0]}, rat.Inf(-1), rat.Inf(1)); ok {
				p.draw(pen(faint, 0.5), p.at(a), p.at(b))
			}
		}
		keys = append(keys, key{label: words("terms"), style: pen(faint, 0.5)})
	}
	for i, g := range graphs {
		if len(graphs) == 1 && len(g.breaks) <= maxTermLines {
			p.dropLines(g)
		}
		corners := p.polygon(g.corners(side))
		if p.draw(pen(hue(i), 1.6), corners...); len(corners) < maxLabels {
			for k, to := range corners[1:] {
				p.lines = append(p.lines, [2]vec{corners[k], to})
			}
		}
		if len(graphs) > 1 {
			keys = append(keys, key{label: g.name, style: pen(hue(i), 1.6)})
		}
	}
	keys = append(keys, p.scatter(data, opts.Points, classList{})...)
	badges := false
	for i, g := range graphs {
		badges = p.markBreaks(g, hue(i)) || badges
	}
	if badges {
		keys = append(keys, key{label: words("breakpoint, with multiplicity"), marker: &dots{style: style{fill: white, stroke: hue(0), width: 0.8}, radius: 4}})
	}
	var title label
	if len(graphs) == 1 {
		if title = caption(functions[0], 64); title != nil {
			p.labelPieces(graphs[0], vars)
		}
	}
	f.legend(keys, p.frame.lo.x, p.frame.hi.x)
	return f.title(title, opts), nil
}

// maxTermLines is the most terms or breakpoints that get a guide line each.
const maxTermLines = 16

// dropLines joins each breakpoint to its place on the axis, and writes that there.
func (p panel) dropLines(g graph) {
	corners := g.corners(p.window[0])
	for _, corner := range corners[1 : len(corners)-1] {
		foot := vec{p.at(corner).x, p.frame.lo.y}
		p.line(style{stroke: grey, width: 0.5, dashed: true}, foot, p.at(corner))
	}
	for _, x := range g.breaks {
		p.labelNear(formula(short(x)), p.frame.at(p.window.fraction(0, x), 0), vec{1, 1}, p.frame, grey)
	}
}

// markBreaks marks each breakpoint, with its multiplicity if there is room for them all. It reports whether there was.
func (p panel) markBreaks(g graph, c colour) (badges bool) {
	places := p.polygon(g.corners(p.window[0]))[1 : 1+len(g.breaks)]
	if len(places) > maxLabels {
		return false
	}
	names := make([]label, len(places))
	badges = len(places) > 0
	for i, at := range places {
		names[i] = formula(short(g.multiplicity(i)))
		badges = badges && (i == 0 || at.sub(places[i-1]).length() > 9+(names[i].width(smallSize)+names[i-1].width(smallSize))/2)
	}
	for i, at := range places {
		if !badges || !p.badge(names[i], c, at) {
			p.dot(style{fill: c}, at, 1.8)
		}
	}
	return badges
}

// labelPieces names each piece as a monomial, on the side to which the graph bends.
func (p panel) labelPieces(g graph, vars []string) {
	corners := p.polygon(g.corners(p.window[0]))
	for i, piece := range g.pieces[:min(len(g.pieces), maxLabels)] {
		name, run := monomial(vars, piece), corners[i+1].sub(corners[i])
		if run.length() > name.width(smallSize) {
			p.labelNear(name, corners[i].mix(corners[i+1], 0.5), run.left().times(float64(g.conv.Sign())), p.frame, ink)
		}
	}
}
