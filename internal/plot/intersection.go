package plot

import (
	"context"
	"fmt"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// maxCurves is the most curves in one picture: one for each hue.
const maxCurves = len(palette)

// drawIntersection draws curves with the stable intersection of each pair, beside the subdivision of their product.
func drawIntersection(ctx context.Context, curves []*curve, data []poly.Point, opts Options) (*Figure, error) {
	if len(curves) > maxCurves {
		return nil, fmt.Errorf("%d curves are too many to tell apart: draw at most %d together", len(curves), maxCurves)
	}
	crossings, err := crossingsOf(ctx, curves)
	if err != nil {
		return nil, err
	}
	f := newFigure("%d curves that meet in %s", len(curves), count(len(crossings), "point", "points"))
	shown, edges, size := slices.Clone(data), 0, opts.size(1.15*smallPanel)
	for _, c := range curves {
		shown, edges = append(shown, c.vertices...), edges+len(c.edges)
	}
	for _, x := range crossings {
		shown = append(shown, x.Point)
	}
	var keys []key
	for i, c := range curves {
		keys = append(keys, key{label: keyName(c.poly.Circuit(), i), style: pen(hue(i), 1.6)})
	}
	if opts.Kind != Subdivision {
		p := f.newPanel(curveWindow(shown, opts), size)
		segments := make([][][]vec, len(curves))
		for i, c := range curves {
			// Each is thinner than the last, so that all show where they overlap.
			width := lineWidth(edges) * (1.4 - 0.75*float64(i)/float64(len(curves)-1))
			segments[i] = p.edges(c, width, func(int) colour { return hue(i) })
		}
		p.axes(opts.axes(curves[0].poly.Vars()))
		keys = append(keys, p.scatter(data, opts.Points, classList{})...)
		keys = append(keys, p.markCrossings(crossings, 1.2+lineWidth(edges))...)
		for i, c := range curves {
			p.weights(c, segments[i], func(int) colour { return hue(i) })
		}
	}
	if opts.Kind != Hypersurface {
		union, err := unionOf(ctx, curves)
		switch {
		case err != nil && opts.Kind == Subdivision:
			return nil, err
		case err != nil:
			f.note("the subdivision of the product is left out: %v", err)
		default:
			f.dual(union, size, false)
			if len(crossings) > 0 {
				keys = append(keys, key{label: words("mixed cell"), style: style{fill: grey.tint(cellTint)}})
			}
		}
	}
	f.legend(keys, f.bounds.lo.x, f.bounds.hi.x)
	return f.title(nil, opts), nil
}

// crossingsOf returns the points of the stable intersections of all pairs, adding up multiplicities where they coincide.
func crossingsOf(ctx context.Context, curves []*curve) (crossings []poly.IntersectionPoint, err error) {
	places := map[string]int{}
	for i, a := range curves {
		for _, b := range curves[:i] {
			both, err := poly.StableIntersection(ctx, b.poly, a.poly)
			if err != nil {
				return nil, err
			}
			for _, x := range both.Points {
				name := fmt.Sprint(x.Point)
				if k, ok := places[name]; ok {
					crossings[k].Multiplicity = crossings[k].Multiplicity.Add(x.Multiplicity)
				} else {
					places[name], crossings = len(crossings), append(crossings, x)
				}
			}
		}
	}
	return crossings, nil
}

func (p panel) markCrossings(crossings []poly.IntersectionPoint, radius float64) []key {
	if len(crossings) == 0 {
		return nil
	}
	mark := dots{style: style{fill: ink, stroke: white, width: 0.6}, radius: radius}
	for _, x := range crossings {
		if p.window.contains(x.Point) {
			p.dot(mark.style, p.at(x.Point), radius)
		}
	}
	for _, x := range crossings[:min(len(crossings), maxLabels)] {
		if p.window.contains(x.Point) && !x.Multiplicity.Equal(rat.Int(1)) {
			p.labelNear(formula("×"+short(x.Multiplicity)), p.at(x.Point), vec{1, -1}, p.frame, ink)
		}
	}
	return []key{{label: words("stable intersection"), marker: &mark}}
}

// unionOf returns the curve of the product. An edge has the colour of the last curve that it is part of,
// and a vertex is grey where it lies on two, so that its dual is a mixed cell.
func unionOf(ctx context.Context, curves []*curve) (*curve, error) {
	const maxPairs = 100_000
	product := curves[0].poly
	for _, c := range curves[1:] {
		if len(product.Terms())*len(c.poly.Terms()) > maxPairs {
			return nil, fmt.Errorf("%w: it takes more than %d products of terms", poly.ErrTooLarge, maxPairs)
		}
		var err error
		if product, err = product.Mul(c.poly); err != nil {
			return nil, err
		}
	}
	union, err := newCurve(ctx, product)
	if err != nil {
		return nil, err
	}
	through := func(x poly.Point) (last colour, n int) {
		for i, c := range curves {
			if _, winners, _ := c.poly.Eval(x); len(winners) > 1 { // a finite point always has a value
				last, n = hue(i), n+1
			}
		}
		return last, n
	}
	for i, e := range union.edges {
		from, direction, _, _ := union.span(e)
		union.edgeColours[i], _ = through(linalg.AddScaled(from, rat.New(1, 2), direction))
	}
	for i, v := range union.vertices {
		var n int
		if union.vertexColours[i], n = through(v); n > 1 {
			union.vertexColours[i] = grey
		}
	}
	for _, term := range union.Dual().Vertices() {
		union.termColours[term] = ink
	}
	return union, nil
}
