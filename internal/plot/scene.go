package plot

import (
	"cmp"
	"math"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A View is the direction from which a scene is seen, in degrees: anticlockwise from the first axis, and up.
type View struct{ Azimuth, Elevation float64 }

// A scene is a picture in three dimensions. Its window is drawn as a box about the origin, with sides of at most 1.
type scene struct {
	window window
	sides  vec3
	axes   [3]label
	view   View // about where it looks best

	faces []face
	rods  []rod // in front of the faces
	beads []bead
	boxed bool // draw the whole window, where it cuts something off
}

// A face is a flat convex polygon, or a bare edge.
type face struct {
	corners []vec3
	fill    colour
	edges   []style // from each corner to the next
	// Along any line of sight, faces that are nearer the eye have a greater product of rank with the direction
	// to the eye. For a convex solid it is the outer normal. So no face ever has to be split to be painted.
	rank vec3
}

type rod struct {
	style
	ends  [2]vec3
	arrow bool
}

type bead struct {
	style
	at     vec3
	radius float64
	name   label
}

func newScene(w window, axes []label) *scene {
	return &scene{window: w, sides: vec3(w.proportions()), axes: [3]label(axes), view: View{28, 20}}
}

func (s *scene) at(p poly.Point) (v vec3) {
	for j := range v {
		v[j] = (s.window.fraction(j, p[j]) - 0.5) * s.sides[j]
	}
	return v
}

func (s *scene) addFace(corners []poly.Point, fill colour, edge style, rank vec3) *face {
	s.faces = append(s.faces, face{mapped(corners, s.at), fill, slices.Repeat([]style{edge}, len(corners)), rank})
	return &s.faces[len(s.faces)-1]
}

// A camera projects a scene along parallel lines.
type camera struct {
	right, up, eye vec3
	centre         vec
	scale          float64
}

func newCamera(v View) camera {
	round, tilt := heading(v.Azimuth/360), heading(v.Elevation/360)
	c := camera{right: vec3{-round.y, round.x, 0}, eye: vec3{round.x * tilt.x, round.y * tilt.x, tilt.y}, scale: 1}
	c.up = c.eye.cross(c.right)
	return c
}

func (c camera) at(v vec3) vec { return c.centre.add(vec{v.dot(c.right), v.dot(c.up)}.times(c.scale)) }

// shade darkens a face as it turns from a light above the viewer's left shoulder.
func (c camera) shade(f face) colour {
	light := c.eye.times(0.7).add(c.up.times(0.6)).sub(c.right.times(0.39))
	black := f.fill & 0xff000000
	return f.fill.mix(black, 0.16*(1-math.Abs(normal(f.corners).dot(light))))
}

// boxEdge returns the edge of the window along axis j, at the given ends (±1) of the next two axes.
func (s *scene) boxEdge(j int, next, last float64) (ends [2]vec3) {
	for i, end := range [...]float64{-1, 1} {
		for k, sign := range [...]float64{end, next, last} {
			ends[i][(j+k)%3] = sign * s.sides[(j+k)%3] / 2
		}
	}
	return ends
}

func (s *scene) boxEdges() (edges [][2]vec3) {
	for j := range 3 {
		edges = append(edges, s.boxEdge(j, -1, -1), s.boxEdge(j, -1, 1), s.boxEdge(j, 1, -1), s.boxEdge(j, 1, 1))
	}
	return edges
}

// viewpoint returns the user's view, or else one near the scene's own from which few faces are seen edge on.
func (s *scene) viewpoint(opts Options) View {
	if opts.View != nil {
		return *opts.View
	}
	normals := mapped(s.faces, func(f face) vec3 { return normal(f.corners) })
	best, bestScore := s.view, 0.0
	for _, turn := range [...]float64{0, -5, 5, -10, 10, -15, 15, -20, 20} {
		for _, tilt := range [...]float64{0, 4, -4, 8, 12} {
			v := View{s.view.Azimuth + turn, s.view.Elevation + tilt}
			eye, score := newCamera(v).eye, 0.0
			for _, n := range normals {
				score += math.Sqrt(min(math.Abs(n.dot(eye)), 0.3))
			}
			if score > 1.002*bestScore {
				best, bestScore = v, score
			}
		}
	}
	return best
}

// project draws a scene to the right of everything so far. The last one drawn is the figure's model.
func (f *Figure) project(s *scene, size float64, view View) {
	c := newCamera(view)
	if c.scale = size; len(f.marks) > 0 {
		left := math.Inf(1)
		for _, face := range s.faces {
			left = min(left, path{parts: [][]vec{mapped(face.corners, c.at)}}.extent().lo.x)
		}
		c.centre.x = f.bounds.hi.x + 30 - left
	}
	f.scene = s
	if s.boxed {
		for _, e := range s.boxEdges() {
			f.draw(pen(faint, 0.5), c.at(e[0]), c.at(e[1]))
		}
	}
	faces := slices.Clone(s.faces)
	slices.SortStableFunc(faces, func(a, b face) int { return cmp.Compare(a.rank.dot(c.eye), b.rank.dot(c.eye)) })
	for _, face := range faces {
		corners := mapped(face.corners, c.at)
		if face.fill != 0 && len(corners) > 2 {
			f.draw(style{fill: c.shade(face)}, corners...)
		}
		var edges batch
		for i, edge := range face.edges {
			if ends := [2]vec{corners[i], corners[(i+1)%len(corners)]}; edge != (style{}) {
				edges.add(edge, ends[:]...)
				f.lines = append(f.lines, ends)
			}
		}
		f.addBatches(f.bounds, edges)
	}
	for _, r := range s.rods {
		if r.arrow {
			f.arrow(r.stroke, r.width, c.at(r.ends[0]), c.at(r.ends[1]))
		} else {
			f.line(r.style, c.at(r.ends[0]), c.at(r.ends[1]))
		}
	}
	for _, b := range s.beads {
		f.dot(b.style, c.at(b.at), b.radius)
	}
	if s.boxed {
		f.scales(s, c)
	}
	for _, b := range s.beads {
		if b.name != nil {
			f.labelNear(b.name, c.at(b.at), c.at(b.at).sub(c.centre), f.bounds.grown(40), ink)
		}
	}
	if !s.boxed {
		f.compass(s, c)
	}
}

// scales puts ticks and a name on one edge of the window for each axis: the lowest, or the leftmost upright.
func (f *Figure) scales(s *scene, c camera) {
	for j, name := range s.axes {
		height := func(e [2]vec3) float64 {
			middle := c.at(e[0]).mix(c.at(e[1]), 0.5)
			return [...]float64{middle.y, middle.y, middle.x}[j]
		}
		edge := slices.MinFunc(s.boxEdges()[4*j:4*j+4], func(a, b [2]vec3) int { return cmp.Compare(height(a), height(b)) })
		from, to := c.at(edge[0]), c.at(edge[1])
		if to.sub(from).length() < 20 { // seen end on
			continue
		}
		out := to.sub(from).left().scaledTo(1)
		if to.sub(from).cross(c.centre.sub(from)) > 0 {
			out = out.times(-1)
		}
		f.draw(pen(grey, 0.6), from, to)
		for _, value := range roundNumbers(s.window[j], max(2, int64(to.sub(from).length()/28)), rat.Rat{}) {
			at := from.mix(to, s.window.fraction(j, value))
			f.draw(pen(grey, 0.5), at, at.add(out.times(3)))
			if t := beside(tickLabel(value), at, out, 4, ink); f.isFree(t.extent().grown(1)) {
				f.write(t)
			}
		}
		t := beside(name, from.mix(to, 0.5), out, 19, ink)
		for t.size = labelSize + 1; !f.isFree(t.extent().grown(1)); {
			t.at = t.at.add(out.times(2))
		}
		f.write(t)
	}
}

// compass draws the directions of the axes, in the lower left corner.
func (f *Figure) compass(s *scene, c camera) {
	const length = 20
	c.centre, c.scale = f.bounds.lo.add(vec{length, length / 2}), length
	for !f.isClear(rectAround(c.centre.add(vec{0, length / 2}), vec{length + 12, length + 6})) {
		c.centre.x -= 4
	}
	tips := mapped([]vec3{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, c.at)
	for j, tip := range tips {
		if s.axes[j] != nil && tip.sub(c.centre).length() > length/4 {
			f.arrow(grey, 0.5, c.centre, tip)
		}
	}
	for j, tip := range tips {
		if s.axes[j] != nil && tip.sub(c.centre).length() > length/4 {
			f.labelNear(s.axes[j], tip, tip.sub(c.centre), f.bounds.grown(80), grey)
		}
	}
}
