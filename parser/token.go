package parser

import (
	"unicode"

	"github.com/alecthomas/participle/v2/lexer"
)

// The kinds of token.
const (
	kindNumber lexer.TokenType = iota + 1
	kindName
	kindCall  // max, min, relu or abs
	kindFrac  // \frac, unless it is a number
	kindPower // a whole exponent, with its ^ or in superscript
	kindPlus
	kindMinus
	kindTimes
	kindOver
	kindOpen
	kindClose
	kindComma
	kindBar       // the reader turns it into an opening or closing bracket
	kindBeside    // the reader puts one between juxtaposed factors
	kindMonomials // terms or arguments that the reader has already evaluated
	kindEnd       = lexer.EOF
)

type token struct {
	kind       lexer.TokenType
	start, end int     // byte offsets
	text       string  // a call's name in lower case; a number or exponent as rat.Parse reads it
	symbol     *symbol // of a name
	char       rune    // the standard spelling of an operator or bracket
	run        int32   // of monomials: the index of their values
	spaced     bool    // blanks come before it
	broken     bool    // a line break comes before it
	negated    bool    // text lacks the number's minus sign
	slashed    bool    // a number written p/q
	loose      bool    // an exponent after ^ with no brackets
}

func (t *token) isSign() bool { return t.kind == kindPlus || t.kind == kindMinus }

func (t *token) endsOperand() bool {
	switch t.kind {
	case kindNumber, kindName, kindPower, kindClose, kindMonomials:
		return true
	}
	return false
}

func (t *token) startsOperand() bool {
	switch t.kind {
	case kindNumber, kindName, kindCall, kindFrac, kindOpen:
		return true
	}
	return false
}

// operator returns the kind and the standard spelling of an operator or bracket, or the kind 0.
func operator(r rune) (lexer.TokenType, rune) {
	switch r {
	case '+', '⊕':
		return kindPlus, r
	case '-', '−', '–':
		return kindMinus, '-'
	case '⊙', '⊗':
		return kindTimes, '⊙'
	case '*', '·', '⋅', '×', '∗', '∙':
		return kindTimes, '*'
	case '/', '⊘':
		return kindOver, r
	case '(', '[', '{':
		return kindOpen, r
	case ')', ']', '}':
		return kindClose, r
	case ',':
		return kindComma, r
	case '|':
		return kindBar, r
	}
	return 0, r
}

func closing(open rune) rune {
	switch open {
	case '(':
		return ')'
	case '[':
		return ']'
	case '{':
		return '}'
	}
	return open
}

// commandRune returns the character that a LaTeX command stands for: a space if it only affects layout,
// and 0 if it is neither that nor a sign.
func commandRune(name string) rune {
	switch name {
	case "oplus":
		return '⊕'
	case "odot", "otimes":
		return '⊙'
	case "oslash":
		return '⊘'
	case "cdot", "times", "ast":
		return '*'
	case "infty":
		return '∞'
	case "{", "lbrace":
		return '{'
	case "}", "rbrace":
		return '}'
	case "vert", "lvert", "rvert":
		return '|'
	case "(", ")", "[", "]", ",", ";", ":", "!", " ", "quad", "qquad", "displaystyle", "left", "right",
		"big", "bigl", "bigr", "Big", "Bigl", "Bigr", "bigg", "biggl", "biggr", "Bigg", "Biggl", "Biggr":
		return ' '
	}
	return 0
}

func isSpace(r rune) bool {
	const zeroWidthSpace, wordJoiner, byteOrderMark = 0x200B, 0x2060, 0xFEFF
	return unicode.IsSpace(r) || r == zeroWidthSpace || r == wordJoiner || r == byteOrderMark
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isASCIILetter(c byte) bool { return (c|0x20)-'a' < 26 }

// superscript returns the digit or sign that r raises, or 0.
func superscript(r rune) byte {
	switch {
	case r == '¹':
		return '1'
	case r == '²', r == '³':
		return byte(r - '²' + '2')
	case r == '⁰', '⁴' <= r && r <= '⁹':
		return byte(r - '⁰' + '0')
	case r == '⁻':
		return '-'
	case r == '⁺':
		return '+'
	}
	return 0
}

func isSubscript(r rune) bool { return '₀' <= r && r <= '₉' }

// plainLetter returns the letter r without its mathematical font, or 0 if r is not a letter.
func plainLetter(r rune) rune {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	switch {
	case '←' <= r && r <= '⯿': // the operators, which follow most letters
		return 0
	case '𝐀' <= r && r <= '𝚣':
		return rune(alphabet[int(r-'𝐀')%len(alphabet)])
	case '𝛼' <= r && r <= '𝜔':
		return r - '𝛼' + 'α'
	case r == 'ℎ': // the italic alphabet's h lives apart
		return 'h'
	case unicode.In(r, unicode.Ll, unicode.Lu, unicode.Lo):
		return r
	}
	return 0
}
