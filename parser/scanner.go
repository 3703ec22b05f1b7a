package parser

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A scanner splits one stretch of a document into tokens. Copying it saves its place.
// After a fault, which goes to the document, it yields the end.
type scanner struct {
	doc     *document
	text    string // the document, up to the end of the stretch
	pos     int
	tok     token // the current token
	wordEnd int   // the letters and digits before this offset are known not to be one name
	runEnd  int   // the letters before this offset are known to be separate variables
	fontEnd int   // the offset of the brace that closes \mathrm{ or the like, plus one
}

func (d *document) scanner(start, end int) scanner {
	return scanner{doc: d, text: d.text[:end], pos: start}
}

func (s *scanner) fail(offset int, code error, cause, hint string) {
	s.doc.fail(offset, code, cause, hint)
	s.pos, s.tok.kind = len(s.text), kindEnd
}

// byteAt returns 0 past the end.
func (s *scanner) byteAt(i int) byte {
	if i < len(s.text) {
		return s.text[i]
	}
	return 0
}

// peek returns the next character, or the one that the next LaTeX command stands for, and where it ends.
func (s *scanner) peek() (r rune, end int) {
	switch c := s.byteAt(s.pos); {
	case c == '\\':
		name, end := s.command()
		return commandRune(name), end
	case c < utf8.RuneSelf:
		return rune(c), s.pos + 1
	}
	r, size := utf8.DecodeRuneInString(s.text[s.pos:])
	return r, s.pos + size
}

// command returns the name after the backslash at s.pos.
func (s *scanner) command() (name string, end int) {
	end = s.pos + 1
	for isASCIILetter(s.byteAt(end)) {
		end++
	}
	if end == s.pos+1 {
		_, size := utf8.DecodeRuneInString(s.text[end:])
		end += size
	}
	return s.text[s.pos+1 : end], end
}

// accept skips blanks and the character want, if that comes next.
func (s *scanner) accept(want rune) bool {
	s.skipBlanks()
	r, end := s.peek()
	if _, r = operator(r); r != want {
		return false
	}
	s.pos = end
	return true
}

// skipBlanks passes spaces, comments and LaTeX layout, and reports whether they held a line break.
func (s *scanner) skipBlanks() (broken bool) {
	for s.pos < len(s.text) {
		switch c := s.text[s.pos]; c {
		case ' ', '\t', '\f', '\v', '$', '&':
			s.pos++
		case '\n', '\r':
			s.pos, broken = s.pos+1, true
		case '#':
			s.skipComment()
		case '}':
			if s.pos+1 != s.fontEnd {
				return broken
			}
			s.pos++
		case '\\':
			if s.byteAt(s.pos+1) == '\\' {
				s.skipLaTeXBreak()
				broken = true
			} else if !s.skipLayout() {
				return broken
			}
		default:
			if c < utf8.RuneSelf || s.atCircledSign() {
				return broken
			}
			r, end := s.peek()
			if !isSpace(r) {
				return broken
			}
			s.pos, broken = end, broken || r == '\u0085' || r == '\u2028' || r == '\u2029'
		}
	}
	return broken
}

func (s *scanner) skipComment() {
	if n := strings.IndexAny(s.text[s.pos:], "\r\n"); n >= 0 {
		s.pos += n
	} else {
		s.pos = len(s.text)
	}
}

// skipLaTeXBreak passes \\ and a gap such as [2pt], which would otherwise read as 2⊙p⊙t.
func (s *scanner) skipLaTeXBreak() {
	s.pos += len(`\\`)
	if gap, end := s.enclosed(s.pos, '[', ']'); end > 0 {
		switch strings.TrimLeft(gap, "-.0123456789 ") {
		case "pt", "mm", "cm", "em", "ex":
			s.pos = end
		}
	}
}

// skipLayout passes a command that does not affect the meaning, if there is one.
func (s *scanner) skipLayout() bool {
	name, end := s.command()
	switch name {
	case "begin", "end":
		environment, end := s.enclosed(end, '{', '}')
		switch strings.TrimSuffix(environment, "*") {
		case "aligned", "align", "equation", "split", "multline", "gather", "gathered", "displaymath":
			s.pos = end
			return true
		}
		return false
	case "text", "mathrm", "mathit", "operatorname":
		_, closed := s.enclosed(end, '{', '}')
		if closed > 0 {
			s.pos, s.fontEnd = end+1, closed
		}
		return closed > 0
	}
	if commandRune(name) != ' ' {
		return false
	}
	s.pos = end
	return true
}

// enclosed returns the text in the brackets that open at start, and where they end.
// It returns the end 0 if there are none, or if they hold more brackets of the same sort.
func (s *scanner) enclosed(start int, open, shut byte) (inside string, end int) {
	if s.byteAt(start) != open {
		return "", 0
	}
	for i := start + 1; i < len(s.text) && s.text[i] != open; i++ {
		if s.text[i] == shut {
			return s.text[start+1 : i], i + 1
		}
	}
	return "", 0
}

// atCircledSign reports whether the next character is in the block of ⊕, ⊗, ⊘ and ⊙, which has no spaces.
func (s *scanner) atCircledSign() bool { return strings.HasPrefix(s.text[s.pos:], "⊕"[:2]) }

// next moves on to the next token. The commonest characters come first.
func (s *scanner) next() {
	from := s.pos
	s.tok = token{start: from}
	c := s.byteAt(from)
	if c <= '&' || c >= '\\' && !isASCIILetter(c) && c != '^' && !s.atCircledSign() { // anything that may start a blank
		s.tok.broken = s.skipBlanks()
		s.tok.start, s.tok.spaced, c = s.pos, s.pos > from, s.byteAt(s.pos)
	}
	switch {
	case s.pos == len(s.text):
		s.tok.kind, s.tok.start = kindEnd, from
	case isDigit(c):
		s.number()
	case isASCIILetter(c):
		s.word()
	case c == '^':
		s.exponent(s.pos + 1)
	case strings.HasPrefix(s.text[s.pos:], "⊙"):
		s.pos, s.tok.kind, s.tok.char = s.pos+len("⊙"), kindTimes, '⊙'
	case c == '*' && s.byteAt(s.pos+1) == '*':
		s.exponent(s.pos + 2)
	default:
		s.sign()
	}
	s.tok.end = s.pos
}

// sign scans a token that starts with anything but an ASCII letter or digit.
func (s *scanner) sign() {
	r, end := s.peek()
	s.tok.kind, s.tok.char = operator(r)
	switch {
	case r == '.' && isDigit(s.byteAt(end)):
		s.number()
	case (r == '.' || r == ',' || r == ';') && s.blankFrom(end):
		s.pos, s.tok.kind = len(s.text), kindEnd
	case r == '/' && s.byteAt(end) == '/':
		s.fail(s.pos, ErrSyntax, "// makes a fraction only of two integers, with no spaces", "write 3//2 for a number, or x/y for a quotient")
	case s.tok.kind != 0:
		s.pos = end
	case r == '∞':
		s.pos, s.tok.kind, s.tok.text = end, kindNumber, "inf"
	case superscript(r) != 0:
		s.superscripts()
	case plainLetter(r) != 0:
		s.word()
	case s.text[s.pos] == '\\':
		s.namedCommand()
	default:
		s.refuseCharacter(r, end)
	}
}

func (s *scanner) blankFrom(pos int) bool {
	rest := *s
	rest.pos = pos
	rest.skipBlanks()
	return rest.pos == len(s.text)
}

func (s *scanner) namedCommand() {
	name, end := s.command()
	switch lower := strings.ToLower(name); {
	case name == "frac" || name == "dfrac" || name == "tfrac":
		s.pos = end
		s.latexFraction()
	case isCall(lower):
		s.pos = end
		s.call(lower)
	case strings.HasSuffix(name, "dots"), name == "bigoplus", name == "bigodot", name == "bigotimes", name == "sum", name == "prod":
		s.fail(s.pos, ErrSyntax, `\`+quote(name)+" stands for terms that are not written", hintWriteOut)
	default:
		s.fail(s.pos, ErrSyntax, `unknown command \`+quote(name), `use \oplus, \odot, \otimes, \oslash, \frac, \max, \min and \infty, with letters for variables`)
	}
}

const (
	hintWriteOut = "write out every term, as in x1 ⊕ x2 ⊕ x3"
	hintHeads    = "give each output a line of its own that starts with a head, such as f = or g(x,y) ="
)

func (s *scanner) refuseCharacter(r rune, end int) {
	cause := fmt.Sprintf("unexpected character %q (%U)", r, r)
	hint := "use numbers, letters, brackets, ⊕ ⊙ ⊘ ^ (or + * / ^), max, min, relu and abs"
	switch {
	case r == utf8.RuneError && end == s.pos+1, r == 0:
		cause, hint = "this is not UTF-8 text", "save the file as UTF-8"
	case r == '=', r == ':' && s.byteAt(end) == '=':
		cause, hint = "= belongs only in a head at the start of a line, such as f(x,y) = or let h1 =", "write one side of an equation; "+hintHeads
	case r == ';':
		cause, hint = "a semicolon does not separate expressions", hintHeads
	case r == '…', r == '⋯', r == '⨁', r == '∑', strings.HasPrefix(s.text[s.pos:], ".."):
		cause, hint = "this stands for terms that are not written", hintWriteOut
	case r == '_', isSubscript(r):
		cause, hint = "an index is a whole number straight after its letter", "write x_1^2 or x₁², index first; to use a name such as x_i, "+hintDeclare
	}
	s.fail(s.pos, ErrSyntax, cause, hint)
}
