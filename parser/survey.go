package parser

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tropic/tropic/poly"
)

// signs records where each family of signs first appears. The end of an absent one is 0.
type signs struct {
	plus, times               span // binary + and * · ×
	circledPlus, circledTimes span
	max, min                  span // relu, abs and bars count as max
}

func (s span) present() bool { return s.end > 0 }

func (s *span) note(t *token) {
	if !s.present() {
		*s = span{t.start, t.end}
	}
}

func (d *document) quote(s span) string { return quote(d.text[s.start:s.end]) }

func (d *document) noteScientific(e byte, start, end int) {
	first := &d.scientific[strings.IndexByte("eE", e)]
	*first = cmp.Or(*first, span{start, end})
}

// survey scans the whole text for what decides the meaning of each part: notation, convention and variables.
func (d *document) survey() error {
	var seen signs
	for _, st := range d.statements {
		s := d.scanner(st.body.start, st.body.end)
		afterOperand := false
		for s.next(); s.tok.kind != kindEnd; s.next() {
			seen.note(&s.tok, afterOperand)
			afterOperand = s.tok.endsOperand()
		}
	}
	d.chooseNotation(seen)
	d.checkScientific()
	if !d.declared {
		slices.SortFunc(d.vars, compareVars)
		d.checkInferredVariables()
	}
	return d.err
}

func (seen *signs) note(t *token, afterOperand bool) {
	switch {
	case t.kind == kindCall && t.text == "min":
		seen.min.note(t)
	case t.kind == kindCall, t.kind == kindBar:
		seen.max.note(t)
	case t.char == '⊕':
		seen.circledPlus.note(t)
	case t.char == '⊙':
		seen.circledTimes.note(t)
	case t.char == '*':
		seen.times.note(t)
	case t.char == '+' && afterOperand:
		seen.plus.note(t)
	}
}

func (d *document) chooseNotation(seen signs) {
	call, circled := cmp.Or(seen.max, seen.min), cmp.Or(seen.circledPlus, seen.circledTimes)
	switch d.classical = call.present(); {
	case d.classical && circled.present():
		d.fail(circled.start, ErrAmbiguous, d.quote(circled)+" is tropical notation and "+d.quote(call)+" is classical, so 3x would have two meanings",
			"keep to one: x^2 ⊕ 3y ⊕ 0, or max(2x, 3 + y, 0)")
	case circled.present() && seen.plus.present():
		d.fail(seen.plus.start, ErrAmbiguous, "+ beside "+d.quote(circled)+" is either the tropical sum or the ordinary one",
			"write ⊕ for the tropical sum, or ⊙ for the ordinary one")
	case seen.circledTimes.present() && seen.times.present():
		d.fail(seen.times.start, ErrAmbiguous, d.quote(seen.times)+" beside "+d.quote(seen.circledTimes)+" is either the tropical product or the ordinary one",
			"write 2⊙x for the tropical product, or x^2 for twice x")
	case seen.max.present() && !seen.min.present():
		d.conv = poly.Max
	case seen.min.present() && !seen.max.present():
		d.conv = poly.Min
	}
}

// checkScientific refuses 2e1 where it could be 2⊙e1.
func (d *document) checkScientific() {
	for i, number := range d.scientific {
		if !number.present() {
			continue
		}
		for name, symbol := range d.symbols {
			if name[0] == "eE"[i] && !symbol.isWord {
				d.fail(number.start, ErrAmbiguous, name[:1]+" is both a variable and the power of ten in "+d.quote(number),
					"write the number out in full, or put a space between a coefficient and "+name[:1])
				return
			}
		}
	}
}

func (d *document) checkInferredVariables() {
	for _, name := range d.vars {
		symbol := d.symbols[name]
		letter, index := splitVar(name)
		if bare := d.symbols[letter]; symbol.gluedAt > 0 && bare != nil && !bare.isLet {
			index = quote(index)
			d.fail(symbol.gluedAt-1, ErrAmbiguous, letter+index+" beside "+letter+" is either another variable or a power that lost its superscript",
				"write "+letter+"_"+index+" for the variable, or "+letter+"^"+index+" for the power")
		}
	}
	for _, st := range d.statements {
		if symbol := d.symbols[st.name]; symbol != nil && !symbol.isLet {
			name := quote(st.name)
			d.fail(symbol.at, ErrAmbiguous, name+" is both an output and a variable", "rename the output; to use its value, define it with let "+name+" = …")
		}
	}
}

func splitVar(name string) (letter, index string) {
	_, size := utf8.DecodeRuneInString(name)
	return name[:size], name[size:]
}

// compareVars orders variables by letter, and then by index as a number.
func compareVars(a, b string) int {
	letterA, indexA := splitVar(a)
	letterB, indexB := splitVar(b)
	digitsA, digitsB := strings.TrimLeft(indexA, "0"), strings.TrimLeft(indexB, "0")
	return cmp.Or(cmp.Compare(letterA, letterB), cmp.Compare(len(digitsA), len(digitsB)), cmp.Compare(digitsA, digitsB), cmp.Compare(a, b))
}
