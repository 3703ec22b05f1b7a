package parser

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tropic/tropic/poly"
)

// A document is the text and all that is known about it. It is read in three passes: [outline] finds the
// statements, survey finds the notation and the variables, and a [reader] builds the circuit.
type document struct {
	text       string
	statements []statement
	conv       poly.Convention
	classical  bool

	symbols  map[string]*symbol
	vars     []string
	declared bool     // a head or the options list the variables
	allowed  []string // the variables that the text may use, if declared
	hasWords bool     // some name is more than a letter with indices

	scientific [2]span // the first numbers written with e and with E
	scratch    []byte
	warnings   []string
	err        error // the first fault
}

type span struct{ start, end int }

type statement struct {
	name   string // empty if there is no head
	at     int    // where the head starts
	isLet  bool
	params []string // nil if the head has no list
	body   span
}

// A symbol is a variable, or a name that let defines.
type symbol struct {
	name    string
	isLet   bool
	isWord  bool
	at      int // where it first appears
	gluedAt int // where it is first written as x1 and not as x_1 or the like, plus one

	defined bool
	value   poly.Affine
}

func (d *document) fail(offset int, code error, cause, hint string) {
	if d.err == nil {
		d.err = newError(d.text, offset, code, cause, hint)
	}
}

func (d *document) define(name string, isLet bool, at int) *symbol {
	s := &symbol{name: name, isLet: isLet, isWord: isWord(name), at: at}
	d.symbols[name], d.hasWords = s, d.hasWords || s.isWord
	return s
}

// isWord reports whether a canonical name is more than a letter with indices.
func isWord(name string) bool {
	_, size := utf8.DecodeRuneInString(name)
	return size < len(name) && !isIndex(strings.ReplaceAll(name[size:], "_", ","))
}

// outline splits text into statements, and enters the names that it and the options declare.
func outline(text string, opts Options) (*document, error) {
	d := &document{text: text, conv: opts.Convention, symbols: map[string]*symbol{}}
	s := d.scanner(unquoted(text))
	d.conventionLine(&s)
	d.findStatements(s)
	if err := d.declareVariables(opts.Vars); err != nil {
		return nil, err
	}
	d.declareStatements()
	return d, d.err
}

// unquoted returns the stretch of text inside any quotation marks that enclose all of it.
func unquoted(text string) (start, end int) {
	isQuote := func(r rune) bool { return strings.ContainsRune("\"'`“”‘’„«»", r) }
	opened := strings.TrimLeftFunc(text, isSpace)
	inside := strings.TrimLeftFunc(opened, isQuote)
	closed := strings.TrimRightFunc(inside, isSpace)
	if n := len(closed); n > 0 && strings.IndexByte(".,;", closed[n-1]) >= 0 {
		closed = closed[:n-1]
	}
	body := strings.TrimRightFunc(closed, isQuote)
	if marks := utf8.RuneCountInString(opened[:len(opened)-len(inside)]); marks == 0 || marks != utf8.RuneCountInString(closed[len(body):]) {
		return 0, len(text)
	}
	start = len(text) - len(inside)
	return start, start + len(body)
}

// conventionLine passes a line such as "convention: min", if there is one.
func (d *document) conventionLine(s *scanner) {
	line := *s
	line.skipBlanks()
	if word, _ := line.longName(); !strings.EqualFold(string(word), "convention") {
		return
	}
	if line.identifier(); !line.accept(':') || line.byteAt(line.pos) == '=' {
		return
	}
	line.skipBlanks()
	at := line.pos
	switch word := line.identifier(); strings.ToLower(word) {
	case "min":
		d.conv = poly.Min
	case "max":
		if d.conv == poly.Min {
			d.warnings = append(d.warnings, "the text says convention: max, so it is read as max-plus in spite of --min")
		}
		d.conv = poly.Max
	default:
		line.fail(at, ErrSyntax, "unknown convention", "write convention: max or convention: min")
	}
	if line.pos+1 == line.fontEnd {
		line.pos++
	}
	if *s = line; !line.skipBlanks() && line.pos < len(line.text) {
		line.fail(line.pos, ErrSyntax, "the convention needs a line of its own", "start the expression on the next line")
	}
}

// findStatements starts a statement at each line that begins with a head.
func (d *document) findStatements(s scanner) {
	whole := span{s.pos, len(s.text)}
	s.skipBlanks()
	first, equals := s.pos, -1
	for lineEnd := 0; ; lineEnd = s.nextLine() {
		if s.pos > equals { // after the last = there is no head to look for
			if equals = s.pos + strings.IndexByte(s.text[s.pos:], '='); equals < s.pos {
				break
			}
		}
		ahead := s
		st, ok := ahead.head()
		if !ok {
			continue
		}
		if n := len(d.statements); n > 0 {
			d.statements[n-1].body.end = lineEnd
		} else if st.at > first {
			d.fail(first, ErrSyntax, "this expression has no head, but statements follow it", hintHeads)
		}
		d.statements, s = append(d.statements, st), ahead
	}
	if d.statements == nil {
		d.statements = []statement{{at: first, body: whole}}
	}
}

// nextLine moves to the first token of a later line, and returns where the blanks before it began.
func (s *scanner) nextLine() (lineEnd int) {
	for lineEnd = s.pos; !s.skipBlanks() && s.pos < len(s.text); lineEnd = s.pos {
		if n := strings.IndexAny(s.text[s.pos+1:], "\r\n#\\"); n >= 0 {
			s.pos += 1 + n
		} else {
			s.pos = len(s.text)
		}
	}
	return lineEnd
}

// head scans let h =, f = or f(x, y) =, and reports whether there is one.
func (s *scanner) head() (st statement, ok bool) {
	st.at = s.pos
	if st.name = s.identifier(); st.name == "let" {
		s.skipBlanks()
		st.name = s.identifier()
		st.isLet = true
	}
	if st.name == "" {
		return st, false
	}
	if s.accept('(') {
		for st.params = []string{}; !s.accept(')'); {
			if len(st.params) > 0 && !s.accept(',') {
				return st, false
			}
			s.skipBlanks()
			name := s.identifier()
			if name == "" {
				return st, false
			}
			st.params = append(st.params, name)
		}
	}
	s.accept(':')
	ok = s.accept('=')
	st.body = span{s.pos, len(s.text)}
	return st, ok
}

// declareVariables enters the variables of the heads, or else those of the options, which have the last
// word on their order.
func (d *document) declareVariables(given []string) error {
	isGiven := make(map[string]bool, len(given))
	for _, name := range given {
		name, err := CanonicalVar(name)
		if err != nil {
			return err
		}
		if isGiven[name] {
			return fmt.Errorf("the variable %s is declared twice", name)
		}
		isGiven[name], d.vars = true, append(d.vars, name)
	}
	for _, st := range d.statements {
		switch {
		case st.params == nil:
		case st.isLet:
			d.fail(st.at, ErrSyntax, "let names a value, and takes no arguments", "write let "+quote(st.name)+" = …")
		case !d.declared:
			d.declared, d.allowed = true, st.params
			d.declareParams(st, isGiven)
		case !slices.Equal(st.params, d.allowed):
			d.fail(st.at, ErrAmbiguous, "this head lists other variables than an earlier one", "give every output the same list, in the same order")
		}
	}
	if len(given) == 0 {
		d.vars = d.allowed
	} else if !d.declared {
		d.declared, d.allowed = true, d.vars
		for _, name := range d.vars {
			d.define(name, false, 0)
		}
	}
	return nil
}

func (d *document) declareParams(st statement, isGiven map[string]bool) {
	for _, name := range st.params {
		switch {
		case isReserved(name):
			d.fail(st.at, ErrSyntax, name+" is a reserved word", "give the variable another name")
		case d.symbols[name] != nil:
			d.fail(st.at, ErrSyntax, "the head lists "+quote(name)+" twice", "list each variable once")
		case len(isGiven) > 0 && !isGiven[name]:
			d.fail(st.at, ErrSyntax, "the head lists "+quote(name)+", and --vars does not", "add it to --vars, or leave --vars out")
		}
		d.define(name, false, st.at)
	}
}

// declareStatements enters the names that let defines, and checks those of the outputs.
func (d *document) declareStatements() {
	outputs := map[string]bool{}
	for _, st := range d.statements {
		switch {
		case isReserved(st.name):
			d.fail(st.at, ErrSyntax, st.name+" is a reserved word, and cannot be defined", "choose another name, or write one side of the equation")
		case st.isLet && d.symbols[st.name] != nil, !st.isLet && outputs[st.name]:
			d.fail(st.at, ErrSyntax, "the name "+quote(st.name)+" is already taken", "give each variable, let and output a name of its own")
		case st.isLet:
			d.define(st.name, true, st.at)
		default:
			outputs[st.name] = true
		}
	}
	if len(outputs) == 0 {
		d.fail(d.statements[len(d.statements)-1].at, ErrSyntax, "every statement is a let, so there is no output", hintHeads)
	}
}
