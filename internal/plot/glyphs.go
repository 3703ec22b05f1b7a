package plot

import (
	"slices"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationserifitalic"
	"codeberg.org/go-fonts/liberation/liberationserifregular"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// circled are the operators that the typeface lacks.
const circled = "⊕⊙⊘⊗"

// typefaces holds the upright face and the italic one. They are parsed on first use, to keep start-up short.
var typefaces = sync.OnceValue(func() (faces [2]*sfnt.Font) {
	for i, data := range [][]byte{liberationserifregular.TTF, liberationserifitalic.TTF} {
		var err error
		if faces[i], err = sfnt.Parse(data); err != nil {
			panic(err) // the data is compiled in
		}
	}
	return faces
})

// em is the size at which glyphs are measured.
const em = fixed.Int26_6(2048)

const circledWidth = 0.76

func (r run) face() *sfnt.Font {
	if r.italic {
		return typefaces()[1]
	}
	return typefaces()[0]
}

func (r run) isCircled() bool { return strings.ContainsAny(r.text, circled) }

// setting returns the size of r and the height of its baseline, in a label of size 1.
func (r run) setting() (scale, rise float64) {
	switch r.level {
	case 1:
		return 0.72, 0.38
	case -1:
		return 0.72, -0.17
	}
	return 1, 0
}

// glyph returns the index of a character, which is that of a box if the face lacks it, and its width at size 1.
func (r run) glyph(char rune) (sfnt.GlyphIndex, float64) {
	index, _ := r.face().GlyphIndex(nil, char)
	advance, _ := r.face().GlyphAdvance(nil, index, em, xfont.HintingNone)
	return index, float64(advance) / float64(em)
}

func (r run) width(size float64) (width float64) {
	scale, _ := r.setting()
	if r.isCircled() {
		return circledWidth * scale * size
	}
	for _, char := range r.text {
		_, advance := r.glyph(char)
		width += advance
	}
	if r.italic {
		width += 0.04 // for the overhang
	}
	return width * scale * size
}

func (l label) width(size float64) (width float64) {
	for _, r := range l {
		width += r.width(size)
	}
	return width
}

// runs yields each run of t with the start of its baseline and its own size.
func (t text) runs(yield func(r run, at vec, size float64)) {
	at := t.origin()
	for _, r := range t.label {
		scale, rise := r.setting()
		yield(r, at.add(vec{0, rise * t.size}), scale*t.size)
		at.x += r.width(t.size)
	}
}

// outline returns t as shapes, which need no font to show.
func (t text) outline() path {
	p := path{style: style{fill: t.colour}}
	t.runs(func(r run, at vec, size float64) { p.parts = append(p.parts, r.outline(at, size)...) })
	return p
}

func (r run) outline(at vec, size float64) (contours [][]vec) {
	if r.isCircled() {
		return circledOutline(r.text, at.add(vec{circledWidth / 2, 0.27}.times(size)), 0.3*size)
	}
	for _, char := range r.text {
		index, advance := r.glyph(char)
		place := func(p fixed.Point26_6) vec { return at.add(vec{float64(p.X), -float64(p.Y)}.times(size / float64(em))) }
		segments, _ := r.face().LoadGlyph(nil, index, em, nil)
		for _, s := range segments {
			if s.Op == sfnt.SegmentOpMoveTo {
				contours = append(contours, nil)
			}
			contour := &contours[len(contours)-1]
			if s.Op != sfnt.SegmentOpQuadTo {
				*contour = append(*contour, place(s.Args[0]))
				continue
			}
			from, control, to := (*contour)[len(*contour)-1], place(s.Args[0]), place(s.Args[1])
			for _, t := range [...]float64{0.25, 0.5, 0.75, 1} {
				*contour = append(*contour, from.mix(control, t).mix(control.mix(to, t), t))
			}
		}
		at.x += advance * size
	}
	return contours
}

func circledOutline(operator string, centre vec, radius float64) [][]vec {
	const sides = 24
	weight := 0.14 * radius
	hole := ring(centre, radius-weight, sides)
	slices.Reverse(hole)
	bar := func(turns float64) []vec {
		reach := heading(turns).times(radius - weight/2)
		return thickened(centre.sub(reach), centre.add(reach), weight)
	}
	contours := [][]vec{ring(centre, radius, sides), hole}
	switch operator {
	case "⊕":
		return append(contours, bar(0), bar(0.25))
	case "⊗":
		return append(contours, bar(0.125), bar(0.375))
	case "⊘":
		return append(contours, bar(0.125))
	}
	return append(contours, ring(centre, 0.22*radius, sides/2))
}

// thickened returns the rectangle that a segment of some width covers, anticlockwise.
func thickened(a, b vec, width float64) []vec {
	side := b.sub(a).left().scaledTo(width / 2)
	return []vec{a.sub(side), b.sub(side), b.add(side), a.add(side)}
}
