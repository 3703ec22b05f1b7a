package parser

import (
	"io"
	"math"
	"strings"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A Notation is a way to write a function.
type Notation uint8

// [Parse] reads the first four notations. The others are programs that define the function in another system.
const (
	Unicode   Notation = iota // x^2 ⊕ 3x ⊕ y
	ASCII                     // x^2 + 3*x + y
	LaTeX                     // x^{\odot 2} \oplus 3 \odot x \oplus y
	Classical                 // max(2x, x + 3, y)
	Polymake
	Sage
	OSCAR
)

func (n Notation) isExchange() bool { return n >= Polymake }

// Format returns c as a bare expression or, where that takes names, as lines of let and outputs. Unlike
// [Write], it records neither the convention nor unused variables.
//
// For another system it returns the program that Write writes, or a comment that says why there is none.
func Format(c *poly.Circuit, n Notation) string {
	var text strings.Builder
	if !n.isExchange() {
		p := newPrinter(c, n, &text)
		p.statements()
		p.flush()
	} else if err := writeProgram(&text, c, n); err != nil {
		return "# " + err.Error()
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// FormatPoly returns f as [Format] does.
func FormatPoly(f poly.Poly, n Notation) string { return Format(f.Circuit(), n) }

// FormatRational returns r as [Format] does: F ⊘ G, or only F if G is 0.
func FormatRational(r poly.RationalFunc, n Notation) string {
	b := poly.NewBuilder(r.Num().Convention(), r.Num().Vars())
	num, denom := b.Apply(r.Num().Circuit(), b.Inputs())[0], b.Apply(r.Denom().Circuit(), b.Inputs())[0]
	if len(r.Denom().Terms()) == 1 && !denom.IsConstant() {
		denom = b.Unit(poly.Unit{Op: r.Num().Convention(), Args: []poly.Affine{denom}}) // keeps it below the line
	}
	b.Output("", b.Sum(num, b.Scale(denom, rat.Int(-1))))
	c, err := b.Circuit()
	if err != nil { // only the zero RationalFunc, which is ∞ − ∞
		return "undefined"
	}
	return Format(c, n)
}

// Summary returns c on one line of at most maxRunes runes, ending in an ellipsis if it is cut short.
// Names of units are replaced by their definitions. Beyond a look at the variables, the cost follows
// maxRunes, not the size of c. The notations of other systems give ASCII.
func Summary(c *poly.Circuit, n Notation, maxRunes int) string {
	if maxRunes < 1 {
		return ""
	}
	if n.isExchange() {
		n = ASCII
	}
	p := newPrinter(c, n, nil)
	p.limit = min(maxRunes, math.MaxInt/8) * 4 // no rune is longer
	p.summary()
	return shorten(string(p.buf), maxRunes)
}

// Write streams c as a .trop document, which reads back as the same function with the same convention and
// variables. Units that are named or shared become let statements. Any name that is not valid, or not unique,
// is changed to one that is. A circuit with an infinite output that its convention lacks comes out classical.
//
// For another system, Write multiplies c out and writes a program that defines each output as a polynomial,
// or as a numerator and a denominator. Sage and OSCAR cannot take fractional exponents.
func Write(w io.Writer, c *poly.Circuit, n Notation) error {
	if n.isExchange() {
		return writeProgram(w, c, n)
	}
	p := newPrinter(c, n, w)
	p.whole = true
	p.statements()
	p.flush()
	return p.err
}
