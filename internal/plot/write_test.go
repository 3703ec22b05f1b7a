package plot

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestSameInputGivesTheSameSVGOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	points := &Points{mat.NewDense(3, 2, []float64{-3, -3, 3, 3, 0, 1}), []string{"b", "a", "c"}}
	for formula, opts := range map[string]Options{conic: {}, "x ⊕ y ⊕ z ⊕ 1xyz": {}, checkerboard(12): {Points: points}} {
		var first []byte
		for _, threads := range []int{1, 4, 3} {
			runtime.GOMAXPROCS(threads)
			svg := written(t, figureOf(t, opts, formula), SVG)
			if first != nil && !bytes.Equal(svg, first) {
				t.Errorf("%.40s differs on %d threads", formula, threads)
			}
			first = svg
		}
	}
}

// checkerboard returns a function whose regions are the unit squares from 0 to n, and whose sign is that of x − y.
func checkerboard(n int) string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = fmt.Sprintf("relu(x - %d) - relu(y - %[1]d)", i)
	}
	return strings.Join(terms, " + ")
}

func TestUsersTextStaysText(t *testing.T) {
	title := `</text><a>&amp; \input{x} $%#_^~ "]]>` + "\x00\n."
	points := &Points{mat.NewDense(1, 2, []float64{0, 0}), []string{`\end{document}<b/>`}}
	f := figureOf(t, Options{Title: &title, Points: points, Axes: []string{"a}b", "c&d"}}, "abs(x) - abs(y)")
	var texts []string
	for _, e := range readSVG(t, f) {
		if texts = append(texts, e.Text); e.XMLName.Local != "path" && e.XMLName.Local != "text" {
			t.Errorf("the SVG has an element %s", e.XMLName.Local)
		}
	}
	for _, want := range []string{strings.NewReplacer("\x00", " ", "\n", " ").Replace(title), points.Labels[0], "a}b", "c&d"} {
		if !slices.Contains(texts, want) {
			t.Errorf("the SVG lacks the text %q", want)
		}
	}
	ours := regexp.MustCompile(`\\(begin|end)\{tikzpicture\}|\\(path|node|fontsize|selectfont|text(it|tt|subscript|superscript)|char\d+)\b|` +
		`\$(\\(backslash|oplus|oslash|[{}])|[-<>])\$|\\[#%&_]`)
	rest := ours.ReplaceAllString(string(written(t, f, TikZ)), "")
	if strings.ContainsAny(rest, "\\$%#&_^~\x00") || strings.Count(rest, "{") != strings.Count(rest, "}") {
		t.Errorf("the TikZ has a command that is not ours:\n%s", rest)
	}
}

func TestOperatorsAndScriptsAreSet(t *testing.T) {
	l := formula("-2x1^2 ⊕ 3⊙y^(1/2) ⊘ max")
	const want = `$-$2\textit{x}\textsubscript{1}\textsuperscript{2} $\oplus$ 3$\odot$\textit{y}\textsuperscript{1/2} $\oslash$ max`
	if got, ok := l.tex(); !ok || got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, r := range append(l, formula("α≈×…")...) {
		for _, char := range r.text {
			if index, _ := r.glyph(char); index == 0 && !r.isCircled() || char != ' ' && len(r.outline(vec{}, 10)) == 0 {
				t.Errorf("%c has no shape", char)
			}
		}
	}
	if _, ok := formula("α").tex(); ok {
		t.Error("pdflatex cannot set α as text, so it must be drawn")
	}
}

func TestEveryPolygonOfAMeshLeavesItsColour(t *testing.T) {
	const n = 50 // squares to a side, one to a pixel
	m := mesh{paths: []path{{style: style{fill: hue(0)}}, {style: style{fill: hue(1)}}}}
	for i := range n * n {
		square, p := rectAround(vec{float64(i%n) + 0.5, float64(i/n) + 0.5}, vec{0.5, 0.5}).corners(), &m.paths[i%n*(i/n)%2]
		p.parts = append(p.parts, square[:3], []vec{square[0], square[2], square[3]})
	}
	speck := vec{7.001, 9.001} // far smaller than a sample
	m.paths = append(m.paths, path{pen(ink, 0.01), [][]vec{{speck, speck.add(vec{1e-6, 0})}}})
	picture := m.rasterise(vec{}, image.Pt(n, n), 1)
	for i := range n * n {
		x, y := i%n, i/n
		got, want := picture.RGBAAt(x, n-1-y), hue(x*y%2).nrgba()
		if same := got.R == want.R && got.G == want.G && got.B == want.B; same == (x == 7 && y == 9) {
			t.Fatalf("pixel %d,%d is %v on %v", x, y, got, want)
		}
	}
}

func TestManyRegionsBecomePixelsInPlace(t *testing.T) {
	const n = 104
	f := figureOf(t, Options{Region: box(0, n)}, checkerboard(n))
	if len(marksOf[mesh](f)) != 1 {
		t.Fatal("the regions are not a mesh")
	}
	picture, err := png.Decode(bytes.NewReader(written(t, f, PNG)))
	if err != nil {
		t.Fatal(err)
	}
	for i := range n * n {
		x, y := float64(i%n), float64(i/n)
		at := frames(f)[0].at((x+0.5)/n, (y+0.5)/n).sub(f.page().lo).times(100.0 / 72)
		red, _, blue, _ := picture.At(int(at.x), picture.Bounds().Dy()-1-int(at.y)).RGBA()
		if math.Abs(x-y) > 1 && (red == blue || (red > blue) != (x > y)) {
			t.Fatalf("the square at %v,%v has the wrong class's colour", x, y)
		}
	}
	if !bytes.Contains(written(t, f, SVG), []byte("data:image/png;")) || !bytes.Contains(written(t, f, PDF), []byte("/Image")) {
		t.Error("the SVG or the PDF lacks the image")
	}
	if err := f.Write(io.Discard, TeX, DefaultDPI); err == nil || !strings.Contains(err.Error(), ".pdf") {
		t.Errorf("TeX gave %v, want advice to write a PDF", err)
	}
}
