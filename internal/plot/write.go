package plot

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Format is a kind of picture file, named by its extension.
type Format string

// The formats.
const (
	SVG  Format = ".svg"
	PNG  Format = ".png"
	PDF  Format = ".pdf"
	TeX  Format = ".tex"  // a LaTeX document that holds a TikZ picture
	TikZ Format = ".tikz" // the picture alone
	GLTF Format = ".gltf"
	GLB  Format = ".glb"
)

// FormatOf returns the format that the extension of a file's name stands for.
func FormatOf(name string) (Format, error) {
	format := Format(strings.ToLower(filepath.Ext(name)))
	if !slices.Contains([]Format{SVG, PNG, PDF, TeX, TikZ, GLTF, GLB}, format) {
		return "", fmt.Errorf("%q is not the name of a picture: end it in .svg, .png, .pdf, .tex, .tikz, .gltf or .glb", name)
	}
	return format, nil
}

// IsModel reports whether the format holds a model in three dimensions instead of a page.
func (f Format) IsModel() bool { return f == GLTF || f == GLB }

// DefaultDPI suits print.
const DefaultDPI = 300

const (
	pageMargin = 6
	maxPixels  = 100_000_000
)

// page returns the part of the plane that is written, which has whole numbers of points.
func (f *Figure) page() rect {
	r := f.bounds.grown(pageMargin)
	return rect{vec{math.Floor(r.lo.x), math.Floor(r.lo.y)}, vec{math.Ceil(r.hi.x), math.Ceil(r.hi.y)}}
}

// Write writes f in a format. The dots per inch apply to a PNG, and to very many regions in an SVG or a PDF.
func (f *Figure) Write(w io.Writer, format Format, dpi int) error {
	page := f.page()
	p := painter{origin: page.lo, scale: float64(dpi) / 72}
	if pixels := page.size().times(p.scale); dpi < 10 || pixels.x*pixels.y > maxPixels {
		return fmt.Errorf("%d dots per inch is out of range: give --dpi from 10 to %d for this picture",
			dpi, int(72*math.Sqrt(maxPixels/(page.size().x*page.size().y))))
	}
	width, height := vg.Length(page.size().x), vg.Length(page.size().y)
	switch format {
	case SVG:
		p.CanvasWriterTo = svgCanvas{vgsvg.New(width, height)}
	case PNG:
		p.CanvasWriterTo = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dpi))}
	case PDF:
		p.CanvasWriterTo = vgpdf.New(width, height)
	case TeX, TikZ:
		return f.writeTikZ(w, format == TeX)
	case GLTF, GLB:
		if f.scene == nil {
			return errors.New("this picture is flat, and glTF is for three dimensions: write .svg, .png, .pdf or .tex")
		}
		return f.scene.writeGLTF(w, format == GLB)
	default:
		return fmt.Errorf("unknown format %q", format)
	}
	p.path(path{style{fill: white}, [][]vec{page.corners()}})
	for _, m := range f.marks {
		switch m := m.(type) {
		case path:
			p.path(m)
		case dots:
			p.dots(m)
		case text:
			p.text(m)
		case mesh:
			p.mesh(m)
		}
	}
	_, err := p.WriteTo(w)
	return err
}

// An svgCanvas mends two things in gonum's SVG: it names no font to fall back on, and it calls a PNG a JPEG.
type svgCanvas struct{ *vgsvg.Canvas }

func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var svg strings.Builder
	if _, err := c.Canvas.WriteTo(&svg); err != nil {
		return 0, err
	}
	n, err := strings.NewReplacer( // each begins with a quotation mark, which text cannot hold
		`"font-family:Liberation Serif;font-variant:normal;font-weight:normal;`, `"font-family:Liberation Serif,Times New Roman,Times,serif;`,
		`"data:image/jpg;`, `"data:image/png;`,
	).WriteString(w, svg.String())
	return int64(n), err
}

// A painter puts marks on one of gonum's canvases.
type painter struct {
	vg.CanvasWriterTo
	origin vec
	scale  float64 // pixels to a point
}

// hundredths rounds a length. That is finer than any printer, and keeps the files short.
func hundredths(x float64) float64 { return math.Round(x*100) / 100 }

func (p painter) point(v vec) vg.Point {
	return vg.Point{X: vg.Length(hundredths(v.x - p.origin.x)), Y: vg.Length(hundredths(v.y - p.origin.y))}
}

func (p painter) setColour(c colour) {
	if _, ok := p.CanvasWriterTo.(*vgpdf.Canvas); ok { // it takes premultiplied channels for plain ones
		p.SetColor(color.RGBA(c.nrgba()))
		return
	}
	p.SetColor(c.nrgba())
}

func (p painter) paint(s style, shape vg.Path) {
	if s.fill != 0 {
		p.setColour(s.fill)
		p.Fill(shape)
	}
	if s.stroke != 0 {
		var dashes []vg.Length
		if s.dashed {
			dashes = []vg.Length{2, 2}
		}
		p.setColour(s.stroke)
		p.SetLineWidth(vg.Length(s.width))
		p.SetLineDash(dashes, 0)
		p.Stroke(shape)
	}
}

// strokesAtOnce bounds the lines in one path, since a rasteriser's time grows faster than their number.
const strokesAtOnce = 200

func (p painter) path(m path) {
	chunk := strokesAtOnce
	if m.fill != 0 {
		chunk = max(1, len(m.parts))
	}
	for parts := range slices.Chunk(m.parts, chunk) {
		var shape vg.Path
		for _, part := range parts {
			shape.Move(p.point(part[0]))
			for _, v := range part[1:] {
				shape.Line(p.point(v))
			}
			if m.isClosed() {
				shape.Close()
			}
		}
		p.paint(m.style, shape)
	}
}

func (p painter) dots(m dots) {
	for _, centre := range m.centres {
		if m.sides > 0 {
			p.path(m.polygon(centre))
			continue
		}
		var shape vg.Path
		at, radius := p.point(centre), vg.Length(hundredths(m.radius))
		shape.Move(vg.Point{X: at.X + radius, Y: at.Y})
		shape.Arc(at, radius, 0, 2*math.Pi)
		shape.Close()
		p.paint(m.style, shape)
	}
}

// polygon returns one marker that is not a disc, at about the area of the disc.
func (m dots) polygon(centre vec) path {
	return path{m.style, [][]vec{ring(centre, m.radius*(1+3.5/float64(m.sides*m.sides)), m.sides)}}
}

// text is set as text in an SVG, where it can be searched and edited. The others get outlines:
// gonum's PDF fonts have no minus sign or Greek.
func (p painter) text(t text) {
	if _, ok := p.CanvasWriterTo.(svgCanvas); !ok {
		p.path(t.outline())
		return
	}
	t.runs(func(r run, at vec, size float64) {
		if r.isCircled() {
			p.path(path{style{fill: t.colour}, r.outline(at, size)})
			return
		}
		face := font.Face{Face: r.face(), Font: font.Font{Typeface: "Liberation", Variant: "Serif", Size: vg.Length(hundredths(size))}}
		if r.italic {
			face.Font.Style = xfont.StyleItalic
		}
		trimmed := strings.TrimLeft(r.text, " ") // SVG drops leading spaces
		_, space := r.glyph(' ')
		at.x += float64(len(r.text)-len(trimmed)) * space * size
		if trimmed != "" {
			p.setColour(t.colour)
			p.FillString(face, p.point(at), trimmed)
		}
	})
}

func (p painter) mesh(m mesh) {
	lo, hi := m.frame.lo.sub(p.origin).times(p.scale), m.frame.hi.sub(p.origin).times(p.scale)
	pixels := image.Rect(int(lo.x), int(lo.y), int(hi.x)+1, int(hi.y)+1) // with y upwards
	corner := func(at image.Point) vec { return p.origin.add(vec{float64(at.X), float64(at.Y)}.times(1 / p.scale)) }
	picture := m.rasterise(corner(pixels.Min), pixels.Size(), p.scale)
	if canvas, ok := p.CanvasWriterTo.(vgimg.PngCanvas); ok { // pixel for pixel, without resampling
		page := canvas.Image()
		draw.Draw(page, picture.Rect.Add(image.Pt(pixels.Min.X, page.Bounds().Dy()-pixels.Max.Y)), picture, image.Point{}, draw.Src)
		return
	}
	if _, ok := p.CanvasWriterTo.(*vgpdf.Canvas); ok { // it draws the first row at the bottom
		rows := slices.Collect(slices.Chunk(picture.Pix, picture.Stride))
		slices.Reverse(rows)
		picture.Pix = slices.Concat(rows...)
	}
	p.DrawImage(vg.Rectangle{Min: p.point(corner(pixels.Min)), Max: p.point(corner(pixels.Max))}, picture)
}
