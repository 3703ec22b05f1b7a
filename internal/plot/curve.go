package plot

import (
	"context"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A curve is a tropical plane curve, laid out for drawing. Each piece has the colour of its dual.
type curve struct {
	*poly.Hypersurface
	poly     poly.Poly
	vertices []poly.Point // or, if the curve is parallel lines, a point on each
	edges    []poly.Cell

	termColours, edgeColours, vertexColours []colour // the first is 0 for a term that is not essential
}

// maxColouredEdges is the most edges at which an eye can still pair colours across two panels.
const maxColouredEdges = 200

func newCurve(ctx context.Context, f poly.Poly) (*curve, error) {
	h, err := f.Hypersurface(ctx)
	if err != nil {
		return nil, err
	}
	c := &curve{Hypersurface: h, poly: f, edges: slices.Collect(h.MaximalCells()), termColours: make([]colour, len(f.Terms()))}
	for i := range h.NumVertices() {
		c.vertices = append(c.vertices, h.Vertex(i))
	}
	terms, vertices, edges := make([][]int, len(f.Terms())), make([][]int, len(c.vertices)), make([][]int, len(c.edges))
	link := func(neighbours [][]int, a, b int) {
		neighbours[a], neighbours[b] = append(neighbours[a], b), append(neighbours[b], a)
	}
	for i, e := range c.edges {
		if link(terms, e.Dual[0], e.Dual[1]); len(e.Vertices) == 2 {
			link(vertices, e.Vertices[0], e.Vertices[1])
		}
		for j := 0; j < i && len(c.edges) <= maxColouredEdges; j++ {
			if slices.Contains(c.edges[j].Dual, e.Dual[0]) || slices.Contains(c.edges[j].Dual, e.Dual[1]) {
				link(edges, i, j)
			}
		}
	}
	const tints = 6 // the later hues are muddy when pale
	hues := spread(terms, tints)
	for _, term := range h.Dual().Vertices() {
		c.termColours[term] = hue(hues[term])
	}
	c.vertexColours, c.edgeColours = mapped(spread(vertices, tints), hue), mapped(spread(edges, len(palette)-1), hue)
	if len(c.edges) > maxColouredEdges {
		c.edgeColours = slices.Repeat([]colour{ink}, len(c.edges))
	}
	return c, nil
}

// span returns an edge as from + t·direction, for t between two limits.
func (c *curve) span(e poly.Cell) (from, direction poly.Point, lo, hi rat.Rat) {
	switch from = c.vertices[e.Vertices[0]]; {
	case len(e.Vertices) == 2:
		return segment(from, c.vertices[e.Vertices[1]])
	case len(e.Rays) == 1:
		return from, c.Ray(e.Rays[0]), rat.Rat{}, rat.Inf(1)
	}
	return from, c.LinealitySpace()[0], rat.Inf(-1), rat.Inf(1)
}

// lineWidth thins the lines of a drawing as they grow in number.
func lineWidth(lines int) float64 {
	width := 1.6
	for crowd := 40; crowd < lines && width > 0.15; crowd *= 3 {
		width *= 0.7
	}
	return width
}

func drawCurves(ctx context.Context, polys []poly.Poly, opts Options) (*Figure, error) {
	data, err := opts.Points.places()
	if err != nil {
		return nil, err
	}
	if opts.Kind == Subdivision && data != nil {
		return nil, errNoPlaceForPoints
	}
	curves := make([]*curve, len(polys))
	for i, f := range polys {
		if curves[i], err = newCurve(ctx, f); err != nil {
			return nil, err
		}
	}
	if len(curves) > 1 {
		return drawIntersection(ctx, curves, data, opts)
	}
	c := curves[0]
	vertices := len(c.vertices)
	if c.LinealityDim() > 0 {
		vertices = 0
	}
	f := newFigure("a curve with %s and %s", count(vertices, "vertex", "vertices"), count(len(c.edges), "edge", "edges"))
	size, keys := opts.size(smallPanel), []key(nil)
	if len(c.edges) > maxColouredEdges || opts.Kind != Natural {
		size = opts.size(1.3 * smallPanel)
	}
	if opts.Kind != Subdivision {
		p := f.newPanel(curveWindow(slices.Concat(c.vertices, data), opts), size)
		regions, err := p.tintRegions(ctx, c)
		if err != nil {
			return nil, err
		}
		segments := p.edges(c, lineWidth(len(c.edges)), func(edge int) colour { return c.edgeColours[edge] })
		p.axes(opts.axes(c.poly.Vars()))
		keys = p.scatter(data, opts.Points, classList{})
		for i, v := range c.vertices[:vertices] {
			if p.window.contains(v) && len(c.edges) <= maxColouredEdges {
				p.dot(style{fill: c.vertexColours[i].tint(0.55), stroke: ink, width: 0.7}, p.at(v), 1+lineWidth(len(c.edges)))
			}
		}
		p.weights(c, segments, func(edge int) colour { return c.edgeColours[edge] })
		for term, polygon := range regions {
			if polygon != nil && len(regions) <= maxLabels {
				p.labelInside(monomial(c.poly.Vars(), c.poly.Terms()[term]), polygon)
			}
		}
	}
	if opts.Kind != Hypersurface {
		keys = append(keys, f.dual(c, size, true)...)
	}
	f.legend(keys, f.bounds.lo.x, f.bounds.hi.x)
	return f.title(caption(c.poly.Circuit(), int(f.bounds.size().x/5.5)), opts), nil
}

// curveWindow shows the points with room for rays, at one scale so that edges are at right angles to their duals.
func curveWindow(points []poly.Point, opts Options) window {
	percent := int64(45)
	for crowd := 8; crowd < len(points) && percent > 10; crowd *= 3 {
		percent = percent * 6 / 10
	}
	return enclosing(2, points).squared().padded(percent).or(opts.Region.Box)
}

// How strongly a region of the plane is tinted, and a cell of the subdivision.
const (
	regionTint = 0.16
	cellTint   = 0.22
)

// maxTintedTerms is the most terms whose regions are tinted.
const maxTintedTerms = 3000

// tintRegions fills the region of each term, and returns them by term.
func (p panel) tintRegions(ctx context.Context, c *curve) ([][]vec, error) {
	if len(c.Dual().Vertices()) > maxTintedTerms {
		return nil, nil
	}
	polygons := make([][]vec, len(c.poly.Terms()))
	var fills batch
	for r, err := range c.Dual().Regions(ctx) {
		if err != nil {
			return nil, err
		}
		if corners := clip(p.window.rectangle(), r.Walls...); corners != nil {
			polygons[r.Term] = p.polygon(corners)
			fills.add(style{fill: c.termColours[r.Term].tint(regionTint)}, polygons[r.Term]...)
		}
	}
	p.addBatches(p.frame, fills)
	return polygons, nil
}

// edges draws a curve's edges as far as the frame, and returns their ends. An edge out of sight has none.
func (p panel) edges(c *curve, width float64, colourOf func(edge int) colour) [][]vec {
	segments := make([][]vec, len(c.edges))
	var lines batch
	for i, e := range c.edges {
		if a, b, ok := p.window.cut(c.span(e)); ok {
			segments[i] = []vec{p.at(a), p.at(b)}
			s := pen(colourOf(i), width)
			if e.Weight.Cmp(rat.Int(1)) > 0 && len(c.edges) <= maxColouredEdges {
				s.width *= 1.5
			}
			lines.add(s, segments[i]...)
			p.lines = append(p.lines, [2]vec(segments[i]))
		}
	}
	p.addBatches(p.frame, lines)
	return segments
}

// weights writes each weight above 1 on its edge, where the edge is long enough to show beside it.
func (p panel) weights(c *curve, segments [][]vec, colourOf func(edge int) colour) {
	for i, ends := range segments {
		if ends == nil || c.edges[i].Weight.Cmp(rat.Int(1)) <= 0 || len(segments) > 3*maxLabels {
			continue
		}
		if name := formula(short(c.edges[i].Weight)); ends[1].sub(ends[0]).length() > 12+name.width(smallSize) {
			p.badge(name, colourOf(i), ends[0].mix(ends[1], 0.5), ends[0].mix(ends[1], 0.7), ends[0].mix(ends[1], 0.3))
		}
	}
}
