package plot

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// Type sizes, in points.
const (
	titleSize = 11
	labelSize = 9
	smallSize = 8
)

// A label is one line of text.
type label []run

// A run is some characters in one face.
type run struct {
	text   string
	italic bool
	level  int // 1 for a superscript, −1 for a subscript
}

// text is a label on the page.
type text struct {
	label  label
	at     vec     // halfway up the digits
	anchor float64 // the fraction of the width that is left of at
	size   float64
	colour colour
}

func (t text) extent() rect {
	width := t.label.width(t.size)
	lo := t.at.sub(vec{t.anchor * width, 0.55 * t.size})
	return rect{lo, lo.add(vec{width, 1.1 * t.size})}
}

// origin returns the start of the baseline.
func (t text) origin() vec { return vec{t.extent().lo.x, t.at.y - 0.33*t.size} }

func (l label) with(r rune, italic bool, level int) label {
	if !unicode.IsGraphic(r) {
		r = ' '
	}
	// A circled operator has a run to itself, since it is drawn, not set in type.
	if n := len(l) - 1; n >= 0 && l[n].italic == italic && l[n].level == level && !strings.ContainsAny(l[n].text+string(r), circled) {
		l[n].text += string(r)
		return l
	}
	return append(l, run{string(r), italic, level})
}

// plain sets users' text as it stands, cut short if it has more than so many characters.
func plain(s string, maxRunes int) (l label) {
	runes := []rune(s)
	if len(runes) > maxRunes {
		runes = append(runes[:maxRunes-1], '…')
	}
	for _, r := range runes {
		l = l.with(r, false, 0)
	}
	return l
}

func words(format string, args ...any) label { return plain(fmt.Sprintf(format, args...), math.MaxInt) }

// formula sets mathematics as the parser prints it: x1^2 gets a subscript and a superscript, and words stay upright.
func formula(s string) (l label) {
	runes := []rune(strings.ReplaceAll(s, "-", "−"))
	take := func(keep func(rune) bool) []rune {
		n := slices.IndexFunc(runes, func(r rune) bool { return !keep(r) })
		if n < 0 {
			n = len(runes)
		}
		taken := runes[:n]
		runes = runes[n:]
		return taken
	}
	set := func(part []rune, italic bool, level int) {
		for _, r := range part {
			l = l.with(r, italic, level)
		}
	}
	for len(runes) > 0 {
		switch first := runes[0]; {
		case unicode.IsLetter(first):
			name := take(func(r rune) bool { return unicode.IsLetter(r) || r == '_' })
			isWord := len(name) > 2 && (len(name) > 3 || slices.Contains([]string{"max", "min", "abs", "inf"}, string(name)))
			set(name, !isWord, 0)
			set(take(unicode.IsDigit), false, -1)
		case first == '^' && len(runes) > 1 && runes[1] == '(':
			runes = runes[2:]
			set(take(func(r rune) bool { return r != ')' }), false, 1)
			runes = runes[min(1, len(runes)):]
		case first == '^':
			runes = runes[1:]
			set(take(func(r rune) bool { return unicode.IsDigit(r) || r == '−' || r == '.' }), false, 1)
		default:
			l, runes = l.with(first, false, 0), runes[1:]
		}
	}
	return l
}

const maxNameRunes = 24

// variable sets the name of an axis.
func variable(name string) label {
	if stem := []rune(strings.TrimRight(name, "0123456789")); len(stem) == 1 && len(name) < maxNameRunes {
		return formula(name)
	}
	return plain(name, maxNameRunes)
}

// monomial sets a term, with any number that is too long to read rounded.
func monomial(vars []string, t poly.Term) label {
	var parts []string
	for j, e := range t.Exponents {
		switch {
		case e.IsZero():
		case e.Equal(rat.Int(1)):
			parts = append(parts, vars[j])
		default:
			parts = append(parts, vars[j]+"^("+short(e)+")")
		}
	}
	joint := ""
	if slices.ContainsFunc(vars, func(name string) bool { return len([]rune(strings.TrimRight(name, "0123456789"))) > 1 }) {
		joint = "⊙"
	}
	powers := strings.Join(parts, joint)
	switch {
	case powers == "":
		return formula(short(t.Coeff))
	case t.Coeff.IsZero():
		return formula(powers)
	}
	return formula(short(t.Coeff) + "⊙" + powers)
}

// caption sets a function that was given as a formula, cut short at so many characters.
// A network has no caption, and nor has a formula whose numbers are too long to read.
func caption(c *poly.Circuit, maxRunes int) label {
	if len(c.Layers()) > 0 {
		return nil
	}
	notation := parser.Unicode
	if slices.ContainsFunc(c.Units(), func(u poly.Unit) bool { return u.Op != c.Convention() }) {
		notation = parser.Classical
	}
	summary := parser.Summary(c, notation, maxRunes)
	isLong := func(digits string) bool { return len(digits) > 9 }
	if slices.ContainsFunc(strings.FieldsFunc(summary, func(r rune) bool { return !unicode.IsDigit(r) }), isLong) {
		return nil
	}
	l := formula(summary)
	if c.Convention() == poly.Min && notation == parser.Unicode {
		l = append(l, words("  (min-plus)")...)
	}
	return l
}

// keyName names function i of several in a legend.
func keyName(c *poly.Circuit, i int) label {
	if l := caption(c, 44); l != nil {
		return l
	}
	return words("function %d", i+1)
}

// short writes a number exactly if that takes few characters, and otherwise to three digits, after a ≈.
func short(x rat.Rat) string {
	const maxLength = 7
	decimal, finite := x.Decimal()
	switch fraction := x.String(); {
	case finite && len(decimal) <= min(maxLength, len(fraction)):
		return decimal
	case len(fraction) <= maxLength:
		return fraction
	case finite && len(decimal) <= maxLength:
		return decimal
	}
	return "≈" + powerOfTen(new(big.Float).SetPrec(64).SetRat(x.Big()).Text('g', 3))
}

// powerOfTen rewrites 1.5e+09 as 1.5×10^9.
func powerOfTen(number string) string {
	digits, exponent, found := strings.Cut(number, "e")
	if n, err := strconv.Atoi(exponent); found && err == nil {
		return fmt.Sprintf("%s×10^%d", digits, n)
	}
	return number
}

// count writes "1 region" or "2 regions".
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
