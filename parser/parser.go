// Package parser reads and writes tropical expressions and .trop documents.
//
// It reads tropical notation, as in x^2 ⊕ 3x ⊕ y, and classical notation, as in max(2x, x + 3, y), spelled in
// Unicode, ASCII or LaTeX. Numbers are exact. Text with two plausible readings is refused with an [*Error]
// that shows how to write each. docs/notation.md has the rules.
package parser

import (
	"fmt"
	"io"

	"github.com/tropic/tropic/internal/plaintext"
	"github.com/tropic/tropic/poly"
)

// Limits on a document. Past them, parsing fails with [poly.ErrTooLarge].
const (
	maxBytes      = 1 << 29
	maxDepth      = 2000    // the grammar is recursive, and a stack overflow cannot be recovered from
	maxPending    = 400_000 // tokens in one syntax tree: sums are split up, so only a product can get here
	maxNumberBits = 1 << 20 // of one number, written or computed: nested powers multiply their exponents
	maxTotalBits  = 1 << 32 // of all big numbers together: the seven bytes of 1e10000 become 4 kB
	maxWork       = 1 << 23 // on big numbers: that of about a thousand numbers like 1e-9999
	workPerDigit  = 64      // is free, so that numbers that are written out never reach maxWork
	maxExpansion  = 1 << 22 // terms formed while multiplying out
)

// Options say how to read text that does not say so itself.
type Options struct {
	// Convention is the meaning of ⊕, unless the text has a convention line.
	Convention poly.Convention
	// Vars, if not empty, declares the variables and their order. They may be words.
	Vars []string
}

// A Result is a parsed document.
type Result struct {
	// Circuit mirrors the text: it has one unit for each sum, call and let, with the arguments as written.
	Circuit *poly.Circuit
	// Warnings point at text that has one reading, but may not be what was meant.
	Warnings []string
}

// Parse reads an expression or a .trop document. A fault in the text is reported as an [*Error].
func Parse(text string, opts Options) (Result, error) {
	if len(text) > maxBytes {
		return Result{}, errTooLong
	}
	doc, err := outline(text, opts)
	if err != nil {
		return Result{}, err
	}
	if err := doc.survey(); err != nil {
		return Result{}, err
	}
	circuit, err := newReader(doc).circuit()
	if err != nil {
		return Result{}, err
	}
	return Result{circuit, doc.warnings}, nil
}

var errTooLong = fmt.Errorf("%w: the text is longer than %d MiB; split its outputs between files", poly.ErrTooLarge, maxBytes>>20)

// Read is like [Parse] for the contents of a file: UTF-8, or UTF-16 with a byte order mark.
func Read(r io.Reader, opts Options) (Result, error) {
	text, err := io.ReadAll(io.LimitReader(plaintext.NewReader(r), maxBytes+1))
	if err != nil {
		return Result{}, err
	}
	if len(text) > maxBytes {
		return Result{}, errTooLong
	}
	return Parse(string(text), opts)
}

// MustParse is like [Parse] with the default options, but panics on bad text. It is for constants and tests.
func MustParse(text string) *poly.Circuit {
	result, err := Parse(text, Options{})
	if err != nil {
		panic("parser: " + err.Error())
	}
	return result.Circuit
}

// ParsePoly reads one polynomial, and multiplies it out without pruning.
func ParsePoly(text string, opts Options) (poly.Poly, error) {
	result, err := Parse(text, opts)
	if err != nil {
		return poly.Poly{}, err
	}
	if n := len(result.Circuit.Outputs()); n != 1 {
		return poly.Poly{}, fmt.Errorf("the text has %d outputs, and a polynomial has one", n)
	}
	m, err := result.Circuit.Expand(maxExpansion)
	if err != nil {
		return poly.Poly{}, err
	}
	f, ok := m[0].Poly()
	if !ok {
		return poly.Poly{}, fmt.Errorf("not a %v-plus polynomial: it is a quotient whose denominator has %d terms",
			result.Circuit.Convention(), len(m[0].Denom().Terms()))
	}
	return f, nil
}

// MustParsePoly is like [ParsePoly] with the default options, but panics on bad text.
func MustParsePoly(text string) poly.Poly {
	f, err := ParsePoly(text, Options{})
	if err != nil {
		panic("parser: " + err.Error())
	}
	return f
}
