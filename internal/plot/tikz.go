package plot

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// maxTikZPoints keeps a picture within the memory that pdflatex has by default.
const maxTikZPoints = 60_000

// writeTikZ writes f with its labels as TeX, so that they take the fonts of the paper around them.
func (f *Figure) writeTikZ(w io.Writer, document bool) error {
	if f.tikZPoints() > maxTikZPoints {
		return fmt.Errorf("the picture has more than %d points, which is too many for TeX: write a .pdf and include that", maxTikZPoints)
	}
	t := tikz{bufio.NewWriter(w), f.page().lo}
	if document {
		fmt.Fprint(t, "\\documentclass{standalone}\n\\usepackage{tikz}\n\\begin{document}\n")
	}
	// Labels were placed for Times, and Computer Modern is wider.
	fmt.Fprint(t, "\\begin{tikzpicture}[x=1bp, y=1bp, line join=round, inner sep=0, every node/.style={scale=0.87}]\n")
	for _, m := range f.marks {
		switch m := m.(type) {
		case path:
			t.path(m)
		case dots:
			t.dots(m)
		case text:
			t.text(m)
		}
	}
	fmt.Fprintf(t, "\\path (0,0) %s;\n\\end{tikzpicture}\n", t.point(f.page().hi))
	if document {
		fmt.Fprint(t, "\\end{document}\n")
	}
	return t.Flush()
}

func (f *Figure) tikZPoints() (n int) {
	for _, m := range f.marks {
		switch m := m.(type) {
		case path:
			n += 4
			for _, part := range m.parts {
				n += len(part)
			}
		case dots:
			n += 12 * len(m.centres)
		case mesh:
			return maxTikZPoints + 1
		}
	}
	return n
}

type tikz struct {
	*bufio.Writer
	origin vec
}

func decimal(x float64) string { return strconv.FormatFloat(hundredths(x), 'f', -1, 64) }

func (t tikz) point(v vec) string {
	return "(" + decimal(v.x-t.origin.x) + "," + decimal(v.y-t.origin.y) + ")"
}

func (c colour) tikz() string {
	rgb := c.nrgba()
	return fmt.Sprintf("{rgb,255:red,%d;green,%d;blue,%d}", rgb.R, rgb.G, rgb.B)
}

func (s style) tikz() string {
	var options []string
	if s.fill != 0 {
		options = append(options, "fill="+s.fill.tikz())
		if s.fill.opacity() < 1 {
			options = append(options, "fill opacity="+decimal(s.fill.opacity()))
		}
	}
	if s.stroke != 0 {
		options = append(options, "draw="+s.stroke.tikz(), "line width="+decimal(s.width)+"bp")
	}
	if s.dashed {
		options = append(options, "dash pattern=on 2bp off 2bp")
	}
	return strings.Join(options, ", ")
}

func (t tikz) path(p path) {
	// TikZ takes quadratic time in the length of a path.
	for parts := range slices.Chunk(p.parts, strokesAtOnce) {
		fmt.Fprintf(t, "\\path[%s]", p.tikz())
		for _, part := range parts {
			fmt.Fprint(t, "\n  ", strings.Join(mapped(part, t.point), " -- "))
			if p.isClosed() {
				fmt.Fprint(t, " -- cycle")
			}
		}
		fmt.Fprint(t, ";\n")
	}
}

func (t tikz) dots(d dots) {
	for _, centre := range d.centres {
		if d.sides > 0 {
			t.path(d.polygon(centre))
		} else {
			fmt.Fprintf(t, "\\path[%s] %s circle[radius=%s];\n", d.tikz(), t.point(centre), decimal(d.radius))
		}
	}
}

func (t tikz) text(m text) {
	source, ok := m.label.tex()
	if !ok {
		t.path(m.outline())
		return
	}
	anchor := [...]string{"base west", "base", "base east"}[int(2*m.anchor)]
	fmt.Fprintf(t, "\\node[anchor=%s, text=%s, font=\\fontsize{%[3]g}{%[3]g}\\selectfont] at %s {%s};\n",
		anchor, m.colour.tikz(), m.size, t.point(vec{m.at.x, m.origin().y}), source)
}

// tex returns l as LaTeX in which no character of its own is a command, or false if it has a character
// that a plain document could not set.
func (l label) tex() (string, bool) {
	var source strings.Builder
	for _, r := range l {
		var body strings.Builder
		for _, char := range r.text {
			spelling, ok := texSpelling(char)
			if !ok {
				return "", false
			}
			body.WriteString(spelling)
		}
		layout := "%s"
		switch {
		case r.italic:
			layout = `\textit{%s}`
		case r.level > 0:
			layout = `\textsuperscript{%s}`
		case r.level < 0:
			layout = `\textsubscript{%s}`
		}
		fmt.Fprintf(&source, layout, body.String())
	}
	return source.String(), true
}

func texSpelling(char rune) (string, bool) {
	if i := slices.Index([]rune(`⊕⊙⊘⊗−×≈<>|\{}…`), char); i >= 0 {
		return "$" + [...]string{
			`\oplus`, `\odot`, `\oslash`, `\otimes`, "-", `\times`, `\approx`, "<", ">", "|", `\backslash`, `\{`, `\}`, `\ldots`,
		}[i] + "$", true
	}
	switch {
	case strings.ContainsRune("#%&_", char):
		return `\` + string(char), true
	case strings.ContainsRune("$^~\"", char):
		return fmt.Sprintf(`\texttt{\char%d}`, char), true
	case strings.ContainsRune("-`'", char): // these would form ligatures
		return "{" + string(char) + "}", true
	}
	return string(char), ' ' <= char && char <= '~'
}
