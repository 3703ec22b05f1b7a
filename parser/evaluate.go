package parser

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// values is the part of a reader that holds results. After a fault, evaluation carries on with zeros.
//
// The methods that evaluate a syntax tree pass a name down to the unit that is the whole of a let.
type values struct {
	builder   *poly.Builder
	nodes     []poly.Affine         // each node as a form
	constants map[poly.Node]rat.Rat // the units that read no variable, in classical notation
	named     bool                  // the current let has its unit
	warned    bool                  // about x⊙2
	bits      int64                 // in all big numbers so far
	work      int64                 // spent on them, in rough word operations, less what their digits pay for

	flat   poly.Affine // the monomial being scanned
	pieces int
	block  []poly.Weight
}

func (r *reader) first(f *factor) *token { return &r.tokens[f.Pos.Offset] }

// outermost evaluates the whole body of a statement.
func (r *reader) outermost(s *sum, name string) poly.Affine {
	if p := s.only(); r.classical && p != nil && len(p.Rest) == 1 {
		if op := &r.tokens[p.Rest[0].Pos.Offset]; op.char == '⊘' && r.isEnclosed(p.First) && r.isEnclosed(p.Rest[0].Factor) {
			return r.add(op, r.factor(p.First, ""), r.inverse(op, r.factor(p.Rest[0].Factor, "")))
		}
	}
	return r.sum(s, name)
}

func (r *reader) isEnclosed(f *factor) bool {
	return f.isPlain() && (r.first(f).kind == kindOpen || r.first(f).kind == kindCall)
}

func (r *reader) sum(s *sum, name string) poly.Affine {
	if p := s.only(); p != nil && (p.Flat == nil || len(r.run(p)) == 1) {
		return r.product(p, name)
	}
	if r.classical {
		return r.classicalSum(s)
	}
	return r.unit(name, r.conv, r.tropicalTerms(s))
}

func (r *reader) run(p *product) []poly.Affine { return r.runs[r.tokens[p.Flat.token].run] }

func (r *reader) product(p *product, name string) poly.Affine {
	switch {
	case p.Flat != nil:
		return r.run(p)[0]
	case len(p.Rest) == 0:
		return r.factor(p.First, name)
	}
	left, dividing := p.First, false
	for _, link := range p.Rest {
		op := &r.tokens[link.Pos.Offset]
		if op.kind == kindBeside {
			r.checkJuxtaposition(left, link.Factor, dividing)
		} else if right := &r.tokens[link.Factor.Atom.Pos.Offset]; op.char == '/' && right.slashed {
			r.fail(op.start, ErrAmbiguous, "this divides either by a fraction or by two numbers in turn", "write x/(3/2) or (x/3)/2")
		}
		left, dividing = link.Factor, op.kind == kindOver
	}
	if r.classical {
		return r.classicalProduct(p)
	}
	return r.tropicalProduct(p)
}

func (r *reader) checkJuxtaposition(left, right *factor, leftDivides bool) {
	last, next := &r.tokens[left.EndPos.Offset-1], r.first(right)
	switch {
	case next.broken:
		r.fail(next.start, ErrAmbiguous, "a line break is not a product", "end the line before with an operator, or "+hintHeads)
	case next.kind == kindNumber:
		n := r.written(next)
		r.fail(next.start, ErrAmbiguous, "the number "+n+" follows a factor with no sign between them",
			"put a coefficient first, as in "+n+"x; for an exponent write x^"+n+", and for an index x_"+n)
	case leftDivides:
		r.fail(next.start, ErrAmbiguous, "this factor is either part of the divisor or outside it", "write x/(2y) or (x/2)y")
	case next.char == '|' && (last.kind == kindName || last.char == '|'):
		r.fail(next.start, ErrAmbiguous, "it is not clear how these bars pair up", "write abs(…)")
	case last.kind == kindName && !next.spaced && right.Atom.Group != nil && r.leaf(right.Atom.Group.only().only()) != nil:
		r.refuseCall(last)
	}
}

func (r *reader) refuseCall(name *token) {
	r.fail(name.start, ErrAmbiguous, r.written(name)+"(…) looks like a call, and the only functions are max, min, relu and abs",
		"for a constant such as T(3), write (3); for a product, put ⊙ or * before the bracket")
}

// leaf returns the number or name that f consists of, signs and brackets aside, or nil.
func (r *reader) leaf(f *factor) *token {
	switch {
	case f == nil || f.isRaised():
		return nil
	case f.Atom.Group != nil:
		return r.leaf(f.Atom.Group.only().only())
	case f.Atom.Leaf:
		return &r.tokens[f.Atom.Pos.Offset]
	}
	return nil
}

func (r *reader) factor(f *factor, name string) poly.Affine {
	if !f.isPlain() {
		name = ""
	}
	value := r.atom(f.Atom, name)
	signs, powers := r.tokens[f.Pos.Offset:f.Atom.Pos.Offset], r.tokens[f.Atom.EndPos.Offset:f.EndPos.Offset]
	negative := false
	for _, sign := range signs {
		negative = negative != (sign.kind == kindMinus)
	}
	if negative {
		value = r.builder.Scale(value, rat.Int(-1))
	}
	if !r.classical {
		return r.tropicalFactor(value, signs, &r.tokens[f.Atom.Pos.Offset], powers)
	}
	if len(powers) > 0 {
		r.fail(powers[0].start, ErrNonlinear, "beside max, min, relu or abs, a power is an ordinary one, which is not piecewise linear",
			"write 2x for the tropical square of x, and a constant as one number")
	}
	return value
}

func (r *reader) atom(a *atom, name string) poly.Affine {
	switch t := &r.tokens[a.Pos.Offset]; {
	case t.kind == kindNumber:
		return poly.Constant(r.number(t))
	case t.kind == kindName:
		if !t.symbol.defined {
			r.fail(t.start, ErrSyntax, r.written(t)+" is used before its let is complete", "define each name on an earlier line than its first use")
		}
		return t.symbol.value
	case t.kind == kindCall:
		return r.call(t, t.text, r.arguments(a.Args), name)
	case t.char == '|':
		return r.call(t, "abs", []poly.Affine{r.sum(a.Group, "")}, name)
	case t.kind == kindOpen:
		return r.sum(a.Group, name)
	case r.classical:
		return r.scale(t, r.sum(a.Above, ""), r.reciprocal(t, r.sum(a.Below, "")))
	default:
		r.checkQuotient(t, r.leaf(a.Above.only().only()), r.leaf(a.Below.only().only()))
		return r.add(t, r.sum(a.Above, ""), r.inverse(t, r.sum(a.Below, "")))
	}
}

// unit adds a unit that the text spells out.
func (r *reader) unit(name string, op poly.Convention, args []poly.Affine) poly.Affine {
	r.named = r.named || name != ""
	value := r.builder.Unit(poly.Unit{Name: name, Op: op, Args: args})
	if node, ok := value.Node(); ok {
		r.nodes = append(r.nodes, value)
		if r.classical {
			r.noteConstant(node, op, args)
		}
	}
	return value
}

// longSum is the most forms that are added in one step. Fractions may grow with every summand, so a longer sum
// goes by halves, which lets the limits stop it in time.
const longSum = 4

// add returns the ordinary sum of the forms.
func (r *reader) add(at *token, forms ...poly.Affine) poly.Affine {
	if half := len(forms) / 2; len(forms) > longSum {
		forms = []poly.Affine{r.add(at, forms[:half]...), r.add(at, forms[half:]...)}
	}
	if r.err != nil {
		return poly.Affine{}
	}
	total := r.builder.Sum(forms...)
	if r.builder.Err() != nil {
		r.fail(at.start, poly.ErrUndefined, "∞ − ∞ has no value", "remove one of the infinities")
	}
	return r.charged(at, total)
}

// scale returns the ordinary multiple n·a, for a finite n.
func (r *reader) scale(at *token, a poly.Affine, n rat.Rat) poly.Affine {
	if r.charge(at, n, len(a.Weights)); r.err != nil {
		return poly.Affine{}
	}
	return r.charged(at, r.builder.Scale(a, n))
}

// charged counts the numbers of a against the limits, and returns it.
func (r *reader) charged(at *token, a poly.Affine) poly.Affine {
	r.charge(at, a.Bias, 1)
	for _, w := range a.Weights {
		r.charge(at, w.Value, 1)
	}
	return a
}

// inverse returns the tropical inverse of a divisor.
func (r *reader) inverse(at *token, a poly.Affine) poly.Affine {
	if a.Bias.IsInf() {
		r.fail(at.start, poly.ErrUndefined, "division by the tropical zero", "divide by something finite; the neutral factor is 0")
		return poly.Affine{}
	}
	return r.builder.Scale(a, rat.Int(-1))
}

// number returns the value of a number or an exponent.
func (r *reader) number(t *token) rat.Rat {
	x, err := rat.Parse(t.text)
	switch {
	case err == nil:
	case errors.Is(err, rat.ErrRange):
		r.fail(t.start, poly.ErrTooLarge, "this number is too long",
			fmt.Sprintf("keep to %d digits, and to powers of ten within ±%d", rat.MaxDigits, rat.MaxExponent))
	default:
		r.fail(t.start, poly.ErrUndefined, "this fraction has the denominator 0", "write ⊘ for a tropical quotient, or inf for infinity")
	}
	if _, _, small := x.Frac64(); !small {
		r.work -= workPerDigit * int64(len(t.text))
	}
	if r.charge(t, x, 1); t.negated {
		return x.Neg()
	}
	return x
}

// charge counts copies of x against the limits on big numbers.
func (r *reader) charge(at *token, x rat.Rat, copies int) {
	if _, _, small := x.Frac64(); small {
		return
	}
	var num, den big.Int
	x.Frac(&num, &den)
	size := int64(num.BitLen() + den.BitLen())
	words := size / 64
	r.bits += size * int64(copies)
	r.work += words * words / 32 * int64(copies) // reducing a fraction is quadratic
	switch {
	case size > maxNumberBits || r.bits > maxTotalBits:
		r.fail(at.start, poly.ErrTooLarge, "the numbers grow too long here",
			fmt.Sprintf("keep each to %d kB and all together to %d MB", maxNumberBits>>13, maxTotalBits>>23))
	case r.work > maxWork:
		r.fail(at.start, poly.ErrTooLarge, "the numbers up to here are far longer than the text that gives them",
			"use smaller powers of ten, or fractions with a common denominator")
	}
}
