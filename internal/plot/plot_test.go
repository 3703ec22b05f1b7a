package plot

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

const conic = "1x^2 ⊕ 1y^2 ⊕ 2xy ⊕ 2x ⊕ 2y ⊕ 2"

var background = context.Background()

func box(lo, hi int64) region.Options {
	return region.Options{Box: region.Box{{Lo: rat.Int(lo), Hi: rat.Int(hi)}}}
}

func figureOf(t rapid.TB, opts Options, formulas ...string) *Figure {
	t.Helper()
	return drawnFrom(t, opts, mapped(formulas, parser.MustParse)...)
}

func drawnFrom(t rapid.TB, opts Options, functions ...*poly.Circuit) *Figure {
	t.Helper()
	f, err := Draw(background, functions, opts)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func written(t rapid.TB, f *Figure, format Format) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := f.Write(&file, format, 100); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// An element is a path or some text, read back from an SVG file.
type element struct {
	XMLName xml.Name
	Data    string `xml:"d,attr"`
	Style   string `xml:"style,attr"`
	Text    string `xml:",chardata"`
}

func readSVG(t rapid.TB, f *Figure) (elements []element) {
	t.Helper()
	for decoder := xml.NewDecoder(bytes.NewReader(written(t, f, SVG))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return elements
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local != "svg" && start.Name.Local != "g" {
			elements = append(elements, element{})
			err = decoder.DecodeElement(&elements[len(elements)-1], &start)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

var coordinates = regexp.MustCompile(`([\d.]+),([\d.]+)`)

// parts returns the polylines of a path that has no arcs.
func (e element) parts() (parts [][]vec) {
	for _, part := range strings.Split(e.Data, "M")[1:] {
		parts = append(parts, mapped(coordinates.FindAllStringSubmatch(part, -1), func(m []string) vec {
			x, _ := strconv.ParseFloat(m[1], 64)
			y, _ := strconv.ParseFloat(m[2], 64)
			return vec{x, y}
		}))
	}
	return parts
}

// strokes reads an SVG as its reader would: it finds the frame, takes that to span lo … hi on both axes,
// and returns the lines at least 0.65 points wide.
func strokes(t rapid.TB, f *Figure, lo, hi float64) (lines [][]vec) {
	t.Helper()
	elements, frame := readSVG(t, f), nowhere()
	for _, e := range elements {
		if strings.HasSuffix(e.Style, "stroke-width:0.6") && strings.Count(e.Data, "L") == 3 {
			frame = path{parts: e.parts()}.extent()
			break
		}
	}
	for _, e := range elements {
		_, text, _ := strings.Cut(e.Style, "stroke-width:")
		if width, _ := strconv.ParseFloat(text, 64); width < 0.65 || strings.ContainsAny(e.Data, "AZ") {
			continue
		}
		for _, part := range e.parts() {
			if (path{parts: [][]vec{part}}).extent().within(frame.grown(0.1).corners()) {
				lines = append(lines, mapped(part, func(v vec) vec {
					return vec{lo + (hi-lo)*(v.x-frame.lo.x)/frame.size().x, lo + (hi-lo)*(v.y-frame.lo.y)/frame.size().y}
				}))
			}
		}
	}
	return lines
}

func checkLines(t *testing.T, got [][]vec, want ...[]vec) {
	t.Helper()
	same := func(a, b vec) bool { return a.sub(b).length() < 1e-3 }
	for _, line := range want {
		backwards := slices.Clone(line)
		slices.Reverse(backwards)
		if !slices.ContainsFunc(got, func(g []vec) bool { return slices.EqualFunc(g, line, same) || slices.EqualFunc(g, backwards, same) }) {
			t.Errorf("%v is not drawn", line)
		}
	}
	if len(got) != len(want) {
		t.Errorf("got %d lines, want %d: %v", len(got), len(want), got)
	}
}

func (l label) String() string {
	return strings.Join(mapped(l, func(r run) string { return r.text }), "")
}

func marksOf[M mark](f *Figure) (marks []M) {
	for _, m := range f.marks {
		if m, ok := m.(M); ok {
			marks = append(marks, m)
		}
	}
	return marks
}

func frames(f *Figure) (frames []rect) {
	for _, p := range marksOf[path](f) {
		if p.style == frameStyle {
			frames = append(frames, p.extent())
		}
	}
	return frames
}

func TestConicIsDrawnWhereItIs(t *testing.T) {
	f := figureOf(t, Options{Kind: Hypersurface, Region: box(-2, 3)}, conic)
	checkLines(t, strokes(t, f, -2, 3),
		[]vec{{0, 0}, {1, 0}}, []vec{{0, 0}, {0, 1}}, []vec{{0, 0}, {-2, 0}}, []vec{{0, 0}, {0, -2}},
		[]vec{{1, 0}, {1, -2}}, []vec{{1, 0}, {3, 2}}, []vec{{0, 1}, {-2, 1}}, []vec{{0, 1}, {2, 3}})
}

func TestDetailFarFromTheOriginIsNotRoundedAway(t *testing.T) {
	far := rat.MustParse("1e30")
	opts := Options{Kind: Hypersurface, Region: region.Options{Box: region.Box{{Lo: far.Sub(rat.Int(1)), Hi: far.Add(rat.Int(2))}}}}
	checkLines(t, strokes(t, figureOf(t, opts, "max(x, y, 1e30)"), -1, 2), []vec{{0, 0}, {2, 2}}, []vec{{0, 0}, {-1, 0}}, []vec{{0, 0}, {0, -1}})
}

func TestWallsAndBoundaryAreDrawnWhereTheyAre(t *testing.T) {
	// The last two terms cancel, so y = 1 parts activation regions but not linear ones.
	f := figureOf(t, Options{Region: box(-2, 2), Threshold: rat.New(1, 2)}, "relu(x) - y + relu(y - 1) - relu(y - 1)")
	checkLines(t, strokes(t, f, -2, 2),
		[]vec{{0, -2}, {0, -0.5}}, []vec{{0, -0.5}, {0, 1}}, []vec{{0, 1}, {0, 2}},
		[]vec{{-2, -0.5}, {0, -0.5}, {1.5, 1}, {2, 1.5}})
}

func randomPolynomial(t *rapid.T, vars ...string) poly.Poly {
	terms := make([]poly.Term, rapid.IntRange(1, 9).Draw(t, "terms"))
	for i := range terms {
		terms[i].Coeff = rat.New(rapid.Int64Range(-6, 6).Draw(t, "coefficient"), 2)
		for range vars {
			terms[i].Exponents = append(terms[i].Exponents, rat.Int(rapid.Int64Range(0, 3).Draw(t, "exponent")))
		}
	}
	f, err := poly.New(poly.Convention(rapid.IntRange(0, 1).Draw(t, "convention")), vars, terms)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// ties returns the terms that are within a small margin of the best at x.
func ties(f poly.Poly, margin float64, x ...float64) (terms []int) {
	values := mapped(f.Terms(), func(t poly.Term) float64 {
		value := near(t.Coeff)
		for j, e := range t.Exponents {
			value += near(e) * x[j]
		}
		return value * float64(f.Convention().Sign())
	})
	for i, value := range values {
		if value > slices.Max(values)-margin {
			terms = append(terms, i)
		}
	}
	return terms
}

// Every drawn edge lies where two terms tie, and ends at a vertex or at the frame. None is missing.
func TestRandomCurvesLieOnTheirTies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := randomPolynomial(t, "x", "y")
		const reach = 40 // beyond any vertex
		lines := strokes(t, drawnFrom(t, Options{Kind: Hypersurface, Region: box(-reach, reach), Size: 900}, f.Circuit()), -reach, reach)
		if h, _ := f.Hypersurface(background); len(lines) != h.NumMaximalCells() {
			t.Fatalf("%d edges are drawn, of %d", len(lines), h.NumMaximalCells())
		}
		for _, line := range lines {
			for _, along := range []float64{0, 0.5, 1} {
				at, want := line[0].mix(line[1], along), 2
				if along != 0.5 && max(math.Abs(at.x), math.Abs(at.y)) < reach-0.01 {
					want = 3
				}
				if got := len(ties(f, 0.01, at.x, at.y)); got < want {
					t.Fatalf("%d terms tie at %v, want %d", got, at, want)
				}
			}
		}
	})
}

func TestDefaultPictureShowsEveryVertexAndNoLabelsCollide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := randomPolynomial(t, "x", "y")
		f := drawnFrom(t, Options{}, p.Circuit())
		inner, vertices := frames(f)[0].grown(-10).corners(), 0
		for _, d := range marksOf[dots](f) {
			if len(d.centres) == 1 && d.extent().within(inner) {
				vertices++
			}
		}
		if h, _ := p.Hypersurface(background); h.LinealityDim() == 0 && vertices != h.NumVertices() {
			t.Fatalf("%d of %d vertices are well inside the frame", vertices, h.NumVertices())
		}
		texts := marksOf[text](f)
		for i, a := range texts {
			for _, b := range texts[:i] {
				if a.extent().grown(-0.8).overlaps(b.extent().grown(-0.8)) {
					t.Fatalf("%q collides with %q", a.label, b.label)
				}
			}
		}
	})
}

func TestRegionsAreLabelledWithTheTermThatWins(t *testing.T) {
	p, f := parser.MustParsePoly(conic), figureOf(t, Options{Kind: Hypersurface, Region: box(-2, 3)}, conic)
	frame, labelled := frames(f)[0], 0
	for _, m := range marksOf[text](f) {
		if m.extent().within(frame.corners()) {
			at := m.at.sub(frame.lo).times(5 / frame.size().x)
			if want := monomial(p.Vars(), p.Terms()[ties(p, 1e-9, at.x-2, at.y-2)[0]]); m.label.String() != want.String() {
				t.Errorf("the region of %q is labelled %q", want, m.label)
			}
			labelled++
		}
	}
	if labelled != len(p.Terms()) {
		t.Errorf("%d regions are labelled, of %d", labelled, len(p.Terms()))
	}
}

func TestEdgesHaveTheColourOfTheirDualsAtRightAngles(t *testing.T) {
	f, directions := figureOf(t, Options{}, conic), map[colour][]vec{}
	for _, p := range marksOf[path](f) {
		if slices.Contains(palette[:], p.stroke) {
			directions[p.stroke] = append(directions[p.stroke], mapped(p.parts, func(ends []vec) vec { return ends[1].sub(ends[0]).scaledTo(1) })...)
		}
	}
	for c, pair := range directions {
		if len(pair) != 2 || math.Abs(pair[0].cross(pair[1].left())) > 1e-9 {
			t.Errorf("the edges of colour %x have the directions %v", c, pair)
		}
	}
	if len(directions) != 8 {
		t.Errorf("got %d colours for 8 edges", len(directions))
	}
}

func TestGraphMarksBreakpointsWithMultiplicities(t *testing.T) {
	f := figureOf(t, Options{Region: box(-4, 4)}, "(x^2 ⊕ 0) ⊘ (1x ⊕ 3)") // a double root at 0, and a pole at 2
	frame, corners := frames(f)[0], []vec(nil)
	for _, p := range marksOf[path](f) {
		if p.style == pen(hue(0), 1.6) {
			corners = p.parts[0]
		}
	}
	var got []string
	for _, c := range corners { // heights run from −3 to 3
		name := ""
		for _, m := range marksOf[text](f) {
			if m.at == c {
				name = m.label.String()
			}
		}
		x, y := 8*(c.x-frame.lo.x)/frame.size().x-4, 6*(c.y-corners[0].y)/(corners[3].y-corners[0].y)-3
		got = append(got, fmt.Sprintf("(%.3f %.3f %s)", x+1e-9, y, name))
	}
	if want := "[(-4.000 -3.000 ) (0.000 -3.000 2) (2.000 1.000 −1) (4.000 3.000 )]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestStableIntersectionIsMarked(t *testing.T) {
	f := figureOf(t, Options{Kind: Hypersurface, Region: box(-4, 4)}, "x ⊕ y ⊕ 0", "x^2 ⊕ 2y^2 ⊕ 4")
	frame, found := frames(f)[0], []string(nil)
	for _, d := range marksOf[dots](f) {
		if at := d.centres[0].sub(frame.lo).times(8 / frame.size().x); d.extent().within(frame.corners()) {
			found = append(found, fmt.Sprintf("%.3f,%.3f", at.x-4, at.y-4))
		}
	}
	if !slices.Equal(found, []string{"1.000,1.000"}) || !slices.ContainsFunc(marksOf[text](f), func(m text) bool { return m.label.String() == "×2" }) {
		t.Errorf("got the points %v, want a double one at 1,1", found)
	}
}

func TestCrowdedRegionsGetASecondPanel(t *testing.T) {
	const walls = "relu(x) + relu(x-1) + relu(x-2) + relu(x-3) + relu(x-4) + relu(x-5) + relu(x-6) - relu(y) - relu(y-1) - relu(y-2) - relu(y-3) - relu(y-4) - relu(y-5) - relu(y-6)"
	for formula, want := range map[string]int{walls: 1, walls + " + relu(x + y - 10000)": 2} {
		if got := len(frames(figureOf(t, Options{Kind: Regions}, formula))); got != want {
			t.Errorf("%s has %d panels, want %d", formula, got, want)
		}
	}
}

func TestTicksAreRoundAndShort(t *testing.T) {
	for side, want := range map[[2]string]string{
		{"-1.3", "2.9"}:   "[−1 0 1 2]",
		{"0", "1/3"}:      "[0 0.1 0.2 0.3]",
		{"1e-9", "3e-9"}:  "[1×10−9 1.5×10−9 2×10−9 2.5×10−9 3×10−9]",
		{"-1e400", "0.5"}: "[−1×10400 −5×10399 0]",
	} {
		values := roundNumbers(region.Interval{Lo: rat.MustParse(side[0]), Hi: rat.MustParse(side[1])}, 5, rat.Rat{})
		if got := fmt.Sprint(mapped(values, tickLabel)); got != want {
			t.Errorf("%v: got %s, want %s", side, got, want)
		}
	}
}
