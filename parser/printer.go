package parser

import (
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/tropic/tropic/poly"
)

const (
	lineBytes   = 100 // a document's lines break at the first chance after this
	bufferBytes = 1 << 15

	// An unnamed unit with one reader is written in place, unless that would be hard to read or slow to parse.
	maxInlineDepth   = 16
	maxInlineFactors = 16
)

// An output buffers text on its way to w. With no w it only collects, until it is full.
type output struct {
	w     io.Writer
	buf   []byte
	line  int // where in buf the line began: negative once that has been written
	limit int
	err   error
}

func (o *output) put(s string) { o.buf = append(o.buf, s...) }

func (o *output) newline() {
	o.put("\n")
	o.line = len(o.buf)
}

// stopped writes a full buffer, and reports whether there is no point in adding more.
func (o *output) stopped() bool {
	if len(o.buf) >= bufferBytes {
		o.flush()
	}
	return o.err != nil || len(o.buf) > o.limit
}

func (o *output) flush() {
	if o.w == nil {
		return
	}
	if o.err == nil {
		_, o.err = o.w.Write(o.buf)
	}
	o.line, o.buf = o.line-len(o.buf), o.buf[:0]
}

// A printer writes a circuit in one of the notations that the parser reads.
type printer struct {
	output
	circuit  *poly.Circuit
	notation Notation
	signs    spelling
	whole    bool // a document: with its convention and variables, and with line breaks
	aligned  bool // inside LaTeX's aligned environment

	taken namespace
	vars  []string // canonical
	names []string // as written, for each node that has a name
	tight bool     // every name is one letter, so that factors need no spaces
}

type spelling struct{ plus, times, over, inf string }

func newPrinter(c *poly.Circuit, n Notation, w io.Writer) *printer {
	if slices.ContainsFunc(c.Outputs(), func(out poly.Output) bool { return out.Value.Bias.Equal(c.Convention().Zero().Neg()) }) {
		n = Classical
	}
	p := &printer{output: output{w: w, limit: math.MaxInt}, circuit: c, notation: n, taken: namespace{}}
	p.signs = [...]spelling{
		Unicode:   {" ⊕ ", " ⊙ ", " ⊘ ", "∞"},
		ASCII:     {" + ", "*", "/", "inf"},
		LaTeX:     {` \oplus `, ` \odot `, ` \oslash `, `\infty`},
		Classical: {inf: "inf"},
	}[n]
	p.vars = p.taken.claimAll(c.Vars(), "x")
	p.tight = true
	for _, name := range p.vars {
		p.addName(name)
	}
	return p
}

func (p *printer) addName(name string) {
	p.tight = p.tight && utf8.RuneCountInString(name) <= 1
	p.names = append(p.names, p.spell(name))
}

func (p *printer) spell(name string) string {
	if p.notation == LaTeX {
		return latexName(name)
	}
	if letter, index := splitVar(name); index != "" && !needsDeclaring(name) {
		if _, bare := p.taken[letter]; bare {
			return letter + "_" + index // x2 beside x is refused
		}
	}
	return name
}

// name returns "" for a unit that is written in place.
func (p *printer) name(n poly.Node) string {
	if int(n) < len(p.names) {
		return p.names[n]
	}
	return ""
}

func (p *printer) unit(n poly.Node) poly.Unit { return p.circuit.Units()[int(n)-len(p.vars)] }

// nameStatements names the outputs, and the units that need a let.
func (p *printer) nameStatements() (outputs []string) {
	var given []string
	for _, u := range p.circuit.Units() {
		given = append(given, u.Name)
	}
	for _, out := range p.circuit.Outputs() {
		given = append(given, out.Name)
	}
	given = p.taken.claimAll(given, "h")
	lets, outputs := given[:len(p.circuit.Units())], given[len(p.circuit.Units()):]
	for i, name := range outputs {
		if name == "" && len(outputs) == 1 {
			outputs[i] = p.taken.claim("f", "f")
		} else if name == "" {
			outputs[i] = p.taken.numbered("f")
		}
	}
	inline := p.inlineUnits()
	for i, name := range lets {
		if !inline[i] && name == "" {
			name = p.taken.numbered("h")
		}
		p.tight = p.tight && name == ""
		if p.notation == LaTeX {
			name = latexName(name)
		}
		p.names = append(p.names, name)
	}
	return outputs
}

// inlineUnits says which units to write where they are read.
func (p *printer) inlineUnits() []bool {
	units, d := p.circuit.Units(), len(p.vars)
	readers, depth := make([]int, len(units)), make([]int, len(units))
	read := func(a poly.Affine, readerDepth int) {
		for _, w := range slices.Backward(a.Weights) {
			if int(w.Node) < d {
				break
			}
			readers[int(w.Node)-d]++
			if depth[int(w.Node)-d] = readerDepth + 1; len(a.Weights) > maxInlineFactors {
				depth[int(w.Node)-d] = math.MaxInt
			}
		}
	}
	for _, out := range p.circuit.Outputs() {
		read(out.Value, 0)
	}
	inline := make([]bool, len(units))
	for i, u := range slices.Backward(units) {
		isNumber := len(u.Args) == 1 && u.Args[0].IsConstant() // 0/(3) is refused
		if inline[i] = u.Name == "" && readers[i] == 1 && depth[i] <= maxInlineDepth && !isNumber; !inline[i] {
			depth[i] = 0
		}
		for _, arg := range u.Args {
			read(arg, depth[i])
		}
	}
	return inline
}

func (p *printer) statements() {
	outputs, d := p.nameStatements(), len(p.vars)
	hasLets := slices.ContainsFunc(p.names[d:], func(name string) bool { return name != "" })
	declare := p.whole || slices.ContainsFunc(p.vars, needsDeclaring)
	if !declare && !hasLets && len(outputs) == 1 {
		p.outputValue(0)
		return
	}
	p.begin()
	for i, name := range p.names[d:] {
		if name != "" && !p.stopped() {
			p.keyword("let ")
			p.put(name)
			p.equals()
			p.value(poly.Node(d+i).Affine(), true)
			p.endLine()
		}
	}
	for i, name := range outputs {
		if i > 0 {
			p.endLine()
		}
		if p.notation == LaTeX {
			name = latexName(name)
		}
		if p.put(name); declare && (i == 0 || d <= maxInlineFactors) {
			p.parameters()
		}
		p.equals()
		p.outputValue(i)
	}
	if p.newline(); p.aligned {
		p.put("\\end{aligned}\n")
	}
}

func (p *printer) begin() {
	if p.aligned = p.notation == LaTeX; p.aligned {
		p.put(`\begin{aligned}`)
		p.newline()
	}
	if p.whole {
		if p.aligned {
			p.put("&")
		}
		p.keyword("convention: " + p.circuit.Convention().String())
		p.endLine()
	}
}

func (p *printer) keyword(words string) {
	if p.aligned {
		words = `\text{` + words + "}"
	}
	p.put(words)
}

func (p *printer) equals() {
	if p.aligned {
		p.put(" &= ")
	} else {
		p.put(" = ")
	}
}

func (p *printer) endLine() {
	if p.aligned {
		p.put(` \\`)
	}
	p.newline()
}

func (p *printer) parameters() {
	p.put("(")
	for i, name := range p.names[:len(p.vars)] {
		if i > 0 {
			p.separate(", ")
		}
		p.put(name)
	}
	p.put(")")
}

func (p *printer) lineIsFull() bool { return p.whole && len(p.buf)-p.line > lineBytes }

// separate writes an operator or a comma, and then breaks the line if it is full.
func (p *printer) separate(sign string) {
	if p.put(sign); !p.lineIsFull() {
		return
	}
	if p.buf[len(p.buf)-1] == ' ' {
		p.buf = p.buf[:len(p.buf)-1]
	}
	if p.endLine(); p.aligned {
		p.put(`&\quad`)
	}
	p.put("  ")
}

// outputValue writes an output. Classical text shows its notation and its convention only through its calls,
// so the first output goes inside one if need be.
func (p *printer) outputValue(i int) {
	value, conv := p.circuit.Outputs()[i].Value, p.circuit.Convention()
	if i > 0 || p.notation != Classical || p.callsShowConvention() {
		p.value(value, false)
		return
	}
	p.put(conv.String() + "(")
	p.value(value, false)
	p.put(")")
}

func (p *printer) callsShowConvention() bool {
	return slices.ContainsFunc(p.circuit.Units(), func(u poly.Unit) bool {
		return len(u.Args) > 1 && (u.Op == p.circuit.Convention() || !p.whole)
	})
}

func (p *printer) summary() {
	outputs := p.circuit.Outputs()
	for i := 0; i < len(outputs) && !p.stopped(); i++ {
		if i > 0 {
			p.put("; ")
		}
		p.value(outputs[i].Value, false)
	}
}

// value writes the right side of a statement. For a let, a is the unit that is being defined.
func (p *printer) value(a poly.Affine, defining bool) {
	node, isNode := a.Node()
	switch isUnit := defining || isNode && p.name(node) == ""; {
	case p.notation == Classical && isUnit:
		p.call(p.unit(node))
	case p.notation == Classical:
		p.linearForm(a)
	case isUnit && !p.isOpposite(p.unit(node)):
		p.tropicalSum(p.unit(node))
	case defining:
		p.put("(")
		p.tropicalSum(p.unit(node))
		p.put(")")
		p.exponent(minusOne)
	case a.IsConstant():
		p.number(a.Bias)
	default:
		p.monomial(a, false)
	}
}
