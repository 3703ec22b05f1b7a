package plot

import "fmt"

// A Figure is a finished picture, which can be written in any format.
type Figure struct {
	Subject string   // what it shows, in a few words
	Notes   []string // what was left out, and how to see it

	marks  []mark // from back to front
	bounds rect
	scene  *scene // of a picture in three dimensions

	taken []rect   // by labels and dots
	lines [][2]vec // that labels keep off
}

// A mark is a [path], [dots], [text] or [mesh].
type mark interface{ extent() rect }

type style struct {
	fill, stroke colour
	width        float64
	dashed       bool
	closed       bool // even without a fill
}

func pen(c colour, width float64) style { return style{stroke: c, width: width} }

func (s style) isClosed() bool { return s.closed || s.fill != 0 }

// A path is some polygons or some polylines.
type path struct {
	style
	parts [][]vec
}

// dots are markers of one size and shape.
type dots struct {
	style
	centres []vec
	radius  float64
	sides   int // 0 for discs
}

// A mesh is opaque convex polygons and lines, so many that they are painted as pixels.
type mesh struct {
	frame rect
	paths []path
}

// maxVectorParts is the most polygons and lines that stay a vector drawing: about 10,000 regions with their walls.
const maxVectorParts = 30_000

func (p path) extent() rect {
	r := nowhere()
	for _, part := range p.parts {
		for _, v := range part {
			r = r.with(v)
		}
	}
	return r
}

func (d dots) extent() rect { return path{parts: [][]vec{d.centres}}.extent().grown(d.radius) }
func (m mesh) extent() rect { return m.frame }

func newFigure(subject string, args ...any) *Figure {
	return &Figure{Subject: fmt.Sprintf(subject, args...), bounds: nowhere()}
}

func (f *Figure) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

func (f *Figure) add(m mark) {
	f.marks, f.bounds = append(f.marks, m), f.bounds.union(m.extent())
}

func (f *Figure) draw(s style, points ...vec) { f.add(path{s, [][]vec{points}}) }

// line draws a segment that labels keep off.
func (f *Figure) line(s style, a, b vec) {
	f.draw(s, a, b)
	f.lines = append(f.lines, [2]vec{a, b})
}

// dot draws a disc that labels keep off.
func (f *Figure) dot(s style, centre vec, radius float64) {
	f.add(dots{style: s, centres: []vec{centre}, radius: radius})
	f.taken = append(f.taken, rectAround(centre, vec{radius, radius}))
}

func (f *Figure) arrow(c colour, width float64, from, to vec) {
	back := from.sub(to).scaledTo(min(3+2*width, from.sub(to).length()))
	base, wing := to.add(back), back.left().times(0.36)
	f.draw(pen(c, width), from, base)
	f.draw(style{fill: c}, to, base.add(wing), base.sub(wing))
	f.lines = append(f.lines, [2]vec{from, to})
}

// A batch gathers polygons and lines by style. Polygons that share a path show no seams between them.
type batch struct {
	paths []path
	index map[style]int
	parts int
}

func (b *batch) add(s style, points ...vec) {
	i, ok := b.index[s]
	if !ok {
		if b.index == nil {
			b.index = map[style]int{}
		}
		i = len(b.paths)
		b.index[s], b.paths = i, append(b.paths, path{style: s})
	}
	b.paths[i].parts = append(b.paths[i].parts, points)
	b.parts++
}

// addBatches draws batches that lie within a frame, in order.
func (f *Figure) addBatches(frame rect, batches ...batch) {
	var paths []path
	parts := 0
	for _, b := range batches {
		paths, parts = append(paths, b.paths...), parts+b.parts
	}
	if parts > maxVectorParts {
		f.add(mesh{frame, paths})
		return
	}
	for _, p := range paths {
		f.add(p)
	}
}
