package parser

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const hintDeclare = "declare the variables, in a head such as f(price, cost) = or with --vars"

// CanonicalVar returns the name by which a variable goes in a circuit: x_1, x_{1}, x₁ and x[1] are all x1.
// A longer name is a letter followed by letters, digits and underscores, and stays as it is.
func CanonicalVar(name string) (string, error) {
	doc := document{text: strings.TrimSpace(name)}
	s := doc.scanner(0, len(doc.text))
	canonical := s.identifier()
	switch {
	case canonical == "" || s.pos < len(s.text):
		return "", fmt.Errorf("%.40q is not a variable: use a letter followed by letters, digits and underscores", name)
	case isReserved(canonical):
		return "", fmt.Errorf("%q is a reserved word: give the variable another name", name)
	}
	return canonical, nil
}

func isCall(word string) bool {
	return word == "max" || word == "min" || word == "relu" || word == "abs"
}

func isInfinity(word string) bool { return word == "inf" || word == "infty" || word == "infinity" }

func isReserved(name string) bool {
	word := strings.ToLower(name)
	return isCall(word) || isInfinity(word) || word == "let"
}

// isFamiliar reports whether a word in lower case, short enough to be a product of letters, is better known
// as something else.
func isFamiliar(word string) bool {
	switch word {
	case "ln", "lg", "log", "exp", "sin", "cos", "tan", "cot", "sec", "csc", "sgn", "erf", "elu", "pow", "mod",
		"det", "gcd", "lcm", "sum", "sup", "lim", "val", "nan":
		return true
	}
	return false
}

// wordLength is the number of letters from which a run is taken for a word.
const wordLength = 4

// letter returns the letter at pos and where it ends, or 0.
func (s *scanner) letter(pos int) (r rune, end int) {
	if c := s.byteAt(pos); isASCIILetter(c) {
		return rune(c), pos + 1
	} else if c < utf8.RuneSelf {
		return 0, pos
	}
	r, size := utf8.DecodeRuneInString(s.text[pos:])
	return plainLetter(r), pos + size
}

// word scans a name, a call or an infinity. It takes a product such as xy one letter at a time.
func (s *scanner) word() {
	d := s.doc
	if d.hasWords && s.pos >= s.wordEnd {
		name, end := s.longName()
		if symbol := d.symbols[string(name)]; symbol != nil && symbol.isWord && s.byteAt(end) != '[' {
			s.pos, s.tok.kind, s.tok.symbol = end, kindName, symbol
			return
		}
		s.wordEnd = end
	}
	if _, end := s.letter(s.pos); s.pos >= s.runEnd {
		if second, _ := s.letter(end); second != 0 && s.letterRun() {
			return
		}
	}
	name, glued := s.indexedLetter()
	symbol := d.symbols[string(name)]
	if symbol == nil {
		if symbol = s.newVariable(string(name)); symbol == nil {
			return
		}
	}
	if glued && symbol.gluedAt == 0 {
		symbol.gluedAt = s.tok.start + 1
	}
	s.tok.kind, s.tok.symbol = kindName, symbol
}

// letterRun looks at several letters in a row, and reports whether they are anything but a product.
func (s *scanner) letterRun() bool {
	run, end, letters := s.doc.scratch[:0], s.pos, 0
	for r, next := s.letter(end); r != 0; r, next = s.letter(end) {
		run, end, letters = utf8.AppendRune(run, unicode.ToLower(r)), next, letters+1
	}
	s.doc.scratch, s.runEnd = run, end
	written := s.text[s.pos:end]
	after := *s
	after.pos = end
	switch familiar := isFamiliar(string(run)); {
	case isInfinity(string(run)):
		s.pos, s.tok.kind, s.tok.text = end, kindNumber, "inf"
	case isCall(string(run)):
		s.pos = end
		s.call(string(run))
	case string(run) == "let":
		s.fail(s.pos, ErrSyntax, "this let does not start a statement", "start a line with let, a name and =, as in let h1 = x ⊕ 0")
	case (familiar || letters >= wordLength && !s.doc.declared) && after.before("([{"):
		s.fail(s.pos, ErrSyntax, "unknown function "+quote(written), "the functions are max, min, relu and abs; for a product, put ⊙ or * between the letters")
	case (familiar && letters > 2 || letters >= wordLength) && !s.doc.declared:
		s.fail(s.pos, ErrAmbiguous, quote(written)+" is either a word or a product of letters", "put ⊙, * or spaces between the letters, or "+hintDeclare)
	default:
		return false
	}
	return true
}

func (s *scanner) call(name string) {
	s.tok.kind, s.tok.text = kindCall, name
	if !s.before("([{") {
		s.fail(s.tok.start, ErrSyntax, name+" needs its arguments in brackets", "write max(x, y), min(x, y), relu(x) or abs(x)")
	}
}

// isVariableLetter leaves out the alphabets whose letters pass for Latin ones.
func isVariableLetter(r rune) bool { return r < utf8.RuneSelf || unicode.Is(unicode.Greek, r) }

// newVariable enters a name that has not been declared, if that is allowed.
func (s *scanner) newVariable(name string) *symbol {
	d, start := s.doc, s.tok.start
	switch letter, _ := utf8.DecodeRuneInString(name); {
	case d.declared:
		if s.runEnd > start {
			s.pos = start
			word, _ := s.longName()
			name += " (in " + quote(string(word)) + ")"
		}
		s.fail(start, ErrSyntax, "the variable "+shorten(name, 2*quoteRunes)+" is not declared",
			"add it to the head or to --vars, which now give ("+shorten(strings.Join(d.allowed, ", "), 60)+")")
	case !isVariableLetter(letter):
		s.fail(start, ErrSyntax, fmt.Sprintf("unexpected letter %q (%U)", letter, letter), "use Latin or Greek letters, or "+hintDeclare)
	case strings.Contains(name, "_"):
		s.fail(start, ErrSyntax, quote(name)+" has several indices, and is not defined", "define it with let, or "+hintDeclare)
	default:
		d.vars = append(d.vars, name)
		return d.define(name, false, start)
	}
	return nil
}

// indexedLetter scans a letter and its indices, and returns them as x, x1 or x1_2 in the scratch space.
// The first index is glued if it is plain digits.
func (s *scanner) indexedLetter() (name []byte, glued bool) {
	letter, start := s.letter(s.pos)
	name = utf8.AppendRune(s.doc.scratch[:0], letter)
	s.pos = s.digitsEnd(start)
	name, glued = append(name, s.text[start:s.pos]...), s.pos > start
	if !glued {
		name = s.unspacedIndex(name)
	}
	for s.byteAt(s.pos) == '_' {
		index, end := s.enclosed(s.pos+1, '{', '}')
		if end == 0 {
			end = s.digitsEnd(s.pos + 1)
			index = s.text[s.pos+1 : end]
		}
		if !isIndex(index) {
			break
		}
		name, s.pos = appendIndex(name, index), end
	}
	s.doc.scratch = name
	return name, glued
}

// unspacedIndex scans an index written as [1] or ₁, if there is one.
func (s *scanner) unspacedIndex(name []byte) []byte {
	if index, end := s.enclosed(s.pos, '[', ']'); isIndex(index) {
		s.pos = end
		return appendIndex(name, index)
	}
	for s.byteAt(s.pos) >= utf8.RuneSelf {
		r, end := s.peek()
		if !isSubscript(r) {
			break
		}
		name, s.pos = append(name, byte(r-'₀'+'0')), end
	}
	return name
}

// isIndex reports whether s is whole numbers with commas between them.
func isIndex(s string) bool {
	for part := range strings.SplitSeq(s, ",") {
		if part = strings.Trim(part, " "); part == "" || strings.ContainsFunc(part, func(r rune) bool { return r < '0' || r > '9' }) {
			return false
		}
	}
	return true
}

func appendIndex(name []byte, index string) []byte {
	for part := range strings.SplitSeq(index, ",") {
		if isDigit(name[len(name)-1]) {
			name = append(name, '_')
		}
		name = append(name, strings.Trim(part, " ")...)
	}
	return name
}

// longName returns the letters, digits and underscores at s.pos in the scratch space, and where they end.
func (s *scanner) longName() (name []byte, end int) {
	name, end = s.doc.scratch[:0], s.pos
	for {
		if r, next := s.letter(end); r != 0 {
			name, end = utf8.AppendRune(name, r), next
		} else if c := s.byteAt(end); isDigit(c) || c == '_' {
			name, end = append(name, c), end+1
		} else if c == '\\' && s.byteAt(end+1) == '_' {
			name, end = append(name, '_'), end+2
		} else if r, size := utf8.DecodeRuneInString(s.text[end:]); isSubscript(r) {
			name, end = append(name, byte(r-'₀'+'0')), end+size
		} else {
			s.doc.scratch = name
			return name, end
		}
	}
}

// identifier scans a whole name where one is declared, and returns "" if there is none.
func (s *scanner) identifier() string {
	if r, _ := s.letter(s.pos); r == 0 {
		return ""
	}
	long, end := s.longName()
	word := string(long)
	if short, _ := s.indexedLetter(); s.pos >= end {
		return string(short)
	}
	s.pos = end
	return word
}
