package parser

import (
	"fmt"
	"strings"

	"github.com/tropic/tropic/poly"
)

func (r *reader) tropicalTerms(s *sum) []poly.Affine {
	terms := r.appendTerms(nil, s.First)
	for _, next := range s.Rest {
		if op := &r.tokens[next.Pos.Offset]; op.kind == kindMinus {
			r.fail(op.start, ErrAmbiguous, "tropical notation has no subtraction, so this is either a quotient or a negative term",
				"write x ⊘ 3 for x minus 3, or x ⊕ (-3) for a negative term; for ordinary arithmetic, write max(x - 3, …)")
		}
		terms = r.appendTerms(terms, next.Product)
	}
	return terms
}

// appendTerms appends the value of a product, or those of a run of monomials.
func (r *reader) appendTerms(terms []poly.Affine, p *product) []poly.Affine {
	switch {
	case p.Flat == nil:
		return append(terms, r.product(p, ""))
	case terms == nil:
		return r.run(p)
	}
	return append(terms, r.run(p)...)
}

func (r *reader) tropicalProduct(p *product) poly.Affine {
	factors := append(make([]poly.Affine, 0, 1+len(p.Rest)), r.factor(p.First, ""))
	left := p.First
	for _, link := range p.Rest {
		op, value := &r.tokens[link.Pos.Offset], r.factor(link.Factor, "")
		switch op.char {
		case '/':
			above := r.leaf(left)
			if last := &r.tokens[link.Pos.Offset-1]; last.loose {
				above = last
			}
			r.checkQuotient(op, above, r.leaf(link.Factor))
		case '⊙':
			r.warnOfLostSuperscript(left, op, link.Factor)
		}
		if op.kind == kindOver {
			value = r.inverse(op, value)
		}
		factors, left = append(factors, value), link.Factor
	}
	return r.add(r.first(p.First), factors...)
}

// checkQuotient refuses / or \frac between two numbers: had they been a fraction, they would be one token.
func (r *reader) checkQuotient(op, above, below *token) {
	if above != nil && above.kind != kindName && below != nil && below.kind == kindNumber && below.text != "inf" {
		r.fail(op.start, ErrAmbiguous, r.written(op)+" between two numbers is either a fraction or a tropical quotient",
			"write a fraction as 3/2, in integers and with no spaces, or the quotient as 3 ⊘ 2")
	}
}

func (r *reader) warnOfLostSuperscript(left *factor, op *token, right *factor) {
	number := &r.tokens[right.Atom.Pos.Offset]
	if r.warned || number.kind != kindNumber || number.text == "inf" || left.isRaised() || right.isRaised() {
		return
	}
	if base := r.leaf(left); base != nil && base.kind == kindNumber {
		return
	}
	base, n := r.quote(span{r.first(left).start, op.start}), r.quote(span{r.first(right).start, number.end})
	place := newError(r.text, op.start, nil, "", "")
	r.warned = true
	r.warnings = append(r.warnings, fmt.Sprintf("line %d, column %d: this adds %s to %s; if a superscript was lost, write ^%s",
		place.Line, place.Col, n, strings.TrimSpace(base), n))
}

// tropicalFactor checks the signs of a factor, which value includes, and raises it to its power.
func (r *reader) tropicalFactor(value poly.Affine, signs []token, base *token, powers []token) poly.Affine {
	switch zero := r.conv.Zero(); {
	case len(signs) > 1, len(signs) == 1 && signs[0].char == '⊕', len(signs) == 1 && signs[0].char == '+' && base.kind != kindNumber:
		r.fail(signs[0].start, ErrSyntax, "a value is missing before "+r.written(&signs[0]), "add a term, or remove the spare sign")
	case len(signs) == 1 && base.kind != kindNumber:
		r.fail(signs[0].start, ErrAmbiguous, "in tropical notation, minus is only the sign of a number",
			"write x^-1 for the negative of x, or (-1)x for x minus 1; for ordinary arithmetic, write max(-x, …)")
	case value.Bias.Equal(zero.Neg()):
		hint := "write -inf for the zero, or use min-plus, with --min or a first line convention: min"
		if r.conv == poly.Min {
			hint = "write inf for the zero, or use max-plus, with no --min or convention: min"
		}
		r.fail(base.start, poly.ErrConvention, fmt.Sprintf("%v is not a %v-plus number", value.Bias, r.conv), hint)
	case len(powers) > 1:
		r.fail(powers[1].start, ErrAmbiguous, "two powers in a row can be grouped in two ways", "write (x^2)^3, or work out the one exponent")
	case len(powers) == 1:
		n := r.number(&powers[0])
		if n.Sign() < 0 && value.Bias.IsInf() {
			return r.inverse(&powers[0], value)
		}
		return r.scale(&powers[0], value, n)
	}
	return value
}
