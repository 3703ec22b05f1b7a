package plot

import (
	"math"

	"github.com/tropic/tropic/rat"
)

// A vec is a place on the page, in points, with y upwards.
type vec struct{ x, y float64 }

func (a vec) add(b vec) vec             { return vec{a.x + b.x, a.y + b.y} }
func (a vec) sub(b vec) vec             { return vec{a.x - b.x, a.y - b.y} }
func (a vec) times(s float64) vec       { return vec{a.x * s, a.y * s} }
func (a vec) cross(b vec) float64       { return a.x*b.y - a.y*b.x }
func (a vec) length() float64           { return math.Sqrt(a.x*a.x + a.y*a.y) }
func (a vec) left() vec                 { return vec{-a.y, a.x} }
func (a vec) mix(b vec, t float64) vec  { return a.add(b.sub(a).times(t)) }
func (a vec) scaledTo(size float64) vec { return a.times(size / max(a.length(), 1e-12)) }

// heading returns the unit vector that is a fraction of a turn from the x axis.
func heading(turns float64) vec {
	sin, cos := math.Sincos(2 * math.Pi * turns)
	return vec{cos, sin}
}

// ring returns the corners of a regular polygon that stands on a side, anticlockwise.
func ring(centre vec, radius float64, sides int) []vec {
	corners := make([]vec, sides)
	for i := range corners {
		corners[i] = centre.add(heading((float64(i)+0.5)/float64(sides) - 0.25).times(radius))
	}
	return corners
}

// centroid returns the centre of mass of a convex polygon.
func centroid(polygon []vec) vec {
	var sum vec
	var area float64
	for i := 2; i < len(polygon); i++ {
		a, b := polygon[i-1].sub(polygon[0]), polygon[i].sub(polygon[0])
		sum, area = sum.add(a.add(b).times(a.cross(b))), area+a.cross(b)
	}
	if area == 0 {
		return polygon[0].mix(polygon[len(polygon)-1], 0.5)
	}
	return polygon[0].add(sum.times(1 / (3 * area)))
}

type rect struct{ lo, hi vec }

func rectAround(centre, half vec) rect { return rect{centre.sub(half), centre.add(half)} }

// nowhere is the rectangle that a union starts from.
func nowhere() rect { return rect{vec{math.Inf(1), math.Inf(1)}, vec{math.Inf(-1), math.Inf(-1)}} }

func (r rect) size() vec             { return r.hi.sub(r.lo) }
func (r rect) centre() vec           { return r.lo.mix(r.hi, 0.5) }
func (r rect) corners() []vec        { return []vec{r.lo, {r.hi.x, r.lo.y}, r.hi, {r.lo.x, r.hi.y}} }
func (r rect) grown(by float64) rect { return rect{r.lo.sub(vec{by, by}), r.hi.add(vec{by, by})} }
func (r rect) with(p vec) rect       { return r.union(rect{p, p}) }

// at returns the place that is the given fractions across and up r.
func (r rect) at(u, v float64) vec {
	return vec{r.lo.x + u*(r.hi.x-r.lo.x), r.lo.y + v*(r.hi.y-r.lo.y)}
}

func (r rect) union(s rect) rect {
	return rect{vec{min(r.lo.x, s.lo.x), min(r.lo.y, s.lo.y)}, vec{max(r.hi.x, s.hi.x), max(r.hi.y, s.hi.y)}}
}

func (r rect) overlaps(s rect) bool {
	return r.lo.x < s.hi.x && s.lo.x < r.hi.x && r.lo.y < s.hi.y && s.lo.y < r.hi.y
}

// meets reports whether the segment from a to b passes through r.
func (r rect) meets(a, b vec) bool {
	d, half := b.sub(a), r.size().times(0.5)
	return r.overlaps(rect{a, a}.with(b)) && math.Abs(d.cross(r.centre().sub(a))) <= math.Abs(d.x)*half.y+math.Abs(d.y)*half.x
}

// within reports whether r lies in an anticlockwise convex polygon.
func (r rect) within(polygon []vec) bool {
	for i, a := range polygon {
		side := polygon[(i+1)%len(polygon)].sub(a)
		for _, c := range r.corners() {
			if side.cross(c.sub(a)) < 0 {
				return false
			}
		}
	}
	return true
}

// A vec3 is a place in a scene, with z upwards.
type vec3 [3]float64

func (a vec3) add(b vec3) vec3      { return vec3{a[0] + b[0], a[1] + b[1], a[2] + b[2]} }
func (a vec3) sub(b vec3) vec3      { return a.add(b.times(-1)) }
func (a vec3) times(s float64) vec3 { return vec3{a[0] * s, a[1] * s, a[2] * s} }
func (a vec3) dot(b vec3) float64   { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func (a vec3) cross(b vec3) vec3 {
	return vec3{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

// normal returns the unit normal of a flat convex polygon, or 0 if it has no area.
func normal(polygon []vec3) vec3 {
	var n vec3
	for i := 2; i < len(polygon); i++ {
		n = n.add(polygon[i-1].sub(polygon[0]).cross(polygon[i].sub(polygon[0])))
	}
	if size := math.Sqrt(n.dot(n)); size > 0 {
		return n.times(1 / size)
	}
	return vec3{}
}

func near(x rat.Rat) float64 {
	f, _ := x.Float64()
	return f
}
