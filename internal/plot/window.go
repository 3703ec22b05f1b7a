package plot

import (
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

// A window is the box that a picture shows. Everything is cut to it and measured against it exactly,
// and only then rounded, so that a small detail far from the origin is drawn as well as any other.
type window region.Box

// enclosing returns the smallest window that holds the points, or the origin if there are none.
func enclosing(dim int, points []poly.Point) window {
	w := make(window, dim)
	for i, p := range points {
		for j, x := range p {
			if i == 0 {
				w[j] = region.Interval{Lo: x, Hi: x}
			}
			w[j] = region.Interval{Lo: rat.Min(w[j].Lo, x), Hi: rat.Max(w[j].Hi, x)}
		}
	}
	return w
}

func (w window) span(j int) rat.Rat { return w[j].Hi.Sub(w[j].Lo) }

func (w window) longest() (span rat.Rat) {
	for j := range w {
		span = rat.Max(span, w.span(j))
	}
	return span
}

func (w window) grown(margin func(side int) rat.Rat) window {
	grown := make(window, len(w))
	for j, side := range w {
		by := margin(j)
		grown[j] = region.Interval{Lo: side.Lo.Sub(by), Hi: side.Hi.Add(by)}
	}
	return grown
}

// padded returns w with a margin of so many per cent of each side, or of 2 where a side has no length.
func (w window) padded(percent int64) window {
	return w.grown(func(j int) rat.Rat {
		if w.span(j).IsZero() {
			return rat.Int(2)
		}
		return w.span(j).Mul(rat.New(percent, 100))
	})
}

// squared returns the smallest cube around w that has the same centre.
func (w window) squared() window {
	return w.grown(func(j int) rat.Rat { return w.longest().Sub(w.span(j)).Mul(rat.New(1, 2)) })
}

// or returns the user's box if there is one, and otherwise w.
func (w window) or(box region.Box) window {
	if len(box) > 0 {
		return window(box)
	}
	return w
}

// fraction returns how far along side j a coordinate is.
func (w window) fraction(j int, x rat.Rat) float64 { return near(x.Sub(w[j].Lo).Quo(w.span(j))) }

// proportions returns the lengths at which to draw the sides, the longest being 1.
// They are true to scale unless that would leave a sliver.
func (w window) proportions() []float64 {
	lengths := make([]float64, len(w))
	for j := range w {
		lengths[j] = near(w.span(j).Quo(w.longest()))
	}
	if slices.Min(lengths) < 0.3 {
		return slices.Repeat([]float64{1}, len(w))
	}
	return lengths
}

func (w window) contains(p poly.Point) bool {
	for j, x := range p {
		if x.Cmp(w[j].Lo) < 0 || x.Cmp(w[j].Hi) > 0 {
			return false
		}
	}
	return true
}

// rectangle returns the corners of a window of two sides, anticlockwise.
func (w window) rectangle() []poly.Point {
	return []poly.Point{{w[0].Lo, w[1].Lo}, {w[0].Hi, w[1].Lo}, {w[0].Hi, w[1].Hi}, {w[0].Lo, w[1].Hi}}
}

// segment returns the segment from a to b as [window.cut] takes it.
func segment(a, b poly.Point) (p, d poly.Point, from, to rat.Rat) {
	return a, linalg.Sub(b, a), rat.Rat{}, rat.Int(1)
}

// cut returns the ends of the part of p + t·d in w, for t between two limits that may be infinite.
func (w window) cut(p, d poly.Point, from, to rat.Rat) (a, b poly.Point, ok bool) {
	for j, side := range w {
		lo, hi := side.Lo.Sub(p[j]), side.Hi.Sub(p[j])
		if d[j].IsZero() {
			if lo.Sign() > 0 || hi.Sign() < 0 {
				return nil, nil, false
			}
			continue
		}
		lo, hi = lo.Quo(d[j]), hi.Quo(d[j])
		from, to = rat.Max(from, rat.Min(lo, hi)), rat.Min(to, rat.Max(lo, hi))
	}
	if from.Cmp(to) >= 0 {
		return nil, nil, false
	}
	return linalg.AddScaled(p, from, d), linalg.AddScaled(p, to, d), true
}

// clip returns the part of a convex polygon that is in all the halfspaces, or nil if that has no area.
func clip(polygon []poly.Point, walls ...polytope.Halfspace) []poly.Point {
	for _, wall := range walls {
		excess := make([]rat.Rat, len(polygon))
		for i, p := range polygon {
			excess[i] = rat.Dot(wall.Normal, p).Sub(wall.Offset)
		}
		var kept []poly.Point
		for i, p := range polygon {
			next := (i + 1) % len(polygon)
			if excess[i].Sign() <= 0 {
				kept = append(kept, p)
			}
			if excess[i].Sign()*excess[next].Sign() < 0 {
				kept = append(kept, linalg.AddScaled(p, excess[i].Quo(excess[i].Sub(excess[next])), linalg.Sub(polygon[next], p)))
			}
		}
		if polygon = kept; len(polygon) < 3 {
			return nil
		}
	}
	return polygon
}

// anticlockwise puts the vertices of a convex polygon in order, as seen along all but two of its coordinates.
func anticlockwise(vertices []poly.Point, x, y int) []poly.Point {
	first := slices.MinFunc(vertices, func(a, b poly.Point) int {
		if c := a[x].Cmp(b[x]); c != 0 {
			return c
		}
		return a[y].Cmp(b[y])
	})
	rest := slices.DeleteFunc(slices.Clone(vertices), func(p poly.Point) bool { return slices.EqualFunc(p, first, rat.Rat.Equal) })
	slices.SortFunc(rest, func(a, b poly.Point) int {
		a, b = linalg.Sub(a, first), linalg.Sub(b, first)
		return a[y].Mul(b[x]).Cmp(a[x].Mul(b[y]))
	})
	return append([]poly.Point{first}, rest...)
}

// mapped returns the image of each item.
func mapped[T, U any](items []T, image func(T) U) []U {
	images := make([]U, len(items))
	for i, item := range items {
		images[i] = image(item)
	}
	return images
}
