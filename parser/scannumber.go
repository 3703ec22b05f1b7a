package parser

import "strings"

func (s *scanner) digitsEnd(i int) int {
	for i < len(s.text) && isDigit(s.text[i]) {
		i++
	}
	return i
}

// number scans an unsigned decimal or fraction.
func (s *scanner) number() {
	start := s.pos
	s.pos = s.digitsEnd(start)
	s.tok.kind = kindNumber
	if s.byteAt(s.pos) == '/' && s.denominator(start) {
		return
	}
	if s.byteAt(s.pos) == '.' && s.byteAt(s.pos+1) != '.' {
		s.pos = s.digitsEnd(s.pos + 1)
	}
	s.tok.text = s.text[start:s.pos]
	if end := s.powerOfTenEnd(s.pos); end > s.pos {
		s.doc.noteScientific(s.text[s.pos], start, end)
		s.pos, s.tok.text = end, strings.Replace(s.text[start:end], "−", "-", 1)
	}
}

// powerOfTenEnd returns where a suffix such as e-5 at i ends, or i if there is none.
func (s *scanner) powerOfTenEnd(i int) int {
	if s.byteAt(i)|0x20 != 'e' {
		return i
	}
	digits := i + 1
	if c := s.byteAt(digits); c == '+' || c == '-' {
		digits++
	} else if strings.HasPrefix(s.text[digits:], "−") {
		digits += len("−")
	}
	if end := s.digitsEnd(digits); end > digits {
		return end
	}
	return i
}

// denominator scans /q or //q after the integer that began at start, if q is an integer too.
func (s *scanner) denominator(start int) bool {
	digits := s.pos + 1
	if s.byteAt(digits) == '/' {
		digits++
	}
	end := s.digitsEnd(digits)
	if end == digits || s.byteAt(end) == '.' && isDigit(s.byteAt(end+1)) || s.powerOfTenEnd(end) > end {
		return false
	}
	if s.tok.text = s.text[start:end]; digits > s.pos+1 {
		s.tok.text = s.text[start:s.pos] + s.text[s.pos+1:end]
	}
	s.pos, s.tok.slashed = end, true
	return true
}

// latexFraction scans what follows \frac as a number if that is two integers, and otherwise leaves it.
func (s *scanner) latexFraction() {
	ahead := *s
	if p, negativeP := ahead.bracedInteger(); p != "" {
		if q, negativeQ := ahead.bracedInteger(); q != "" {
			s.pos, s.tok.kind, s.tok.text, s.tok.negated = ahead.pos, kindNumber, p+"/"+q, negativeP != negativeQ
			return
		}
	}
	if s.tok.kind = kindFrac; !s.before("{") {
		s.fail(s.tok.start, ErrSyntax, `\frac needs braces`, `write \frac{1}{2} or \frac{f}{g}`)
	}
}

// before reports whether one of the characters comes next, after any blanks.
func (s *scanner) before(characters string) bool {
	ahead := *s
	ahead.skipBlanks()
	r, _ := ahead.peek()
	return strings.ContainsRune(characters, r)
}

func (s *scanner) bracedInteger() (digits string, negative bool) {
	if !s.accept('{') {
		return "", false
	}
	negative = s.acceptSign()
	s.skipBlanks()
	start := s.pos
	s.pos = s.digitsEnd(start)
	if digits = s.text[start:s.pos]; !s.accept('}') {
		return "", false
	}
	return digits, negative
}

func (s *scanner) acceptSign() (negative bool) {
	if s.accept('-') {
		return true
	}
	s.accept('+')
	return false
}

// exponentPrefix scans a few opening brackets and at most one ⊙, in any order, and returns what closes them.
func (s *scanner) exponentPrefix() (closers string) {
	const most = 4
	for circled := false; len(closers) < most; {
		switch {
		case s.accept('{'):
			closers = "}" + closers
		case s.accept('('):
			closers = ")" + closers
		case !circled && s.accept('⊙'):
			circled = true
		default:
			return closers
		}
	}
	return closers
}

// exponent scans the one signed number at pos, with its brackets and its optional ⊙.
func (s *scanner) exponent(pos int) {
	s.pos = pos
	closers, negative := "", false
	if !isDigit(s.byteAt(pos)) {
		closers, negative = s.exponentPrefix(), s.acceptSign()
		s.skipBlanks()
	}
	numberStart := s.pos
	if c := s.byteAt(s.pos); isDigit(c) || c == '.' && isDigit(s.byteAt(s.pos+1)) {
		s.number()
		s.tok.loose = closers == ""
	} else if c == '\\' {
		if name, _ := s.command(); strings.HasSuffix(name, "frac") {
			s.namedCommand()
		}
	}
	complete := s.tok.kind == kindNumber
	for _, closer := range closers {
		complete = complete && s.accept(closer)
	}
	switch {
	case !complete:
		s.fail(s.tok.start, ErrSyntax, "an exponent must be one number", "write x^2, x^-1, x^0.5 or x^(1/2)")
	case s.tok.loose && s.tok.slashed:
		p, q, _ := strings.Cut(s.tok.text, "/")
		if p, q = quote(p), quote(q); negative {
			p = "-" + p
		}
		s.fail(numberStart, ErrAmbiguous, "this is either a fractional exponent or a power and then a quotient",
			"write x^("+p+"/"+q+") or (x^"+p+") ⊘ "+q)
	default:
		s.tok.kind, s.tok.negated = kindPower, s.tok.negated != negative
	}
}

// superscripts scans an exponent such as ⁻¹².
func (s *scanner) superscripts() {
	text := s.doc.scratch[:0]
	for r, end := s.peek(); superscript(r) != 0; r, end = s.peek() {
		text, s.pos = append(text, superscript(r)), end
	}
	s.doc.scratch = text
	s.tok.kind, s.tok.text = kindPower, string(text)
	if !isDigit(text[len(text)-1]) || strings.ContainsAny(s.tok.text[1:], "+-") {
		s.fail(s.tok.start, ErrSyntax, "an exponent must be one number", "write x², x⁻¹ or x^(1/2)")
	}
}
