package parser

import (
	"fmt"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func (r *reader) arguments(l *list) (args []poly.Affine) {
	if l == nil {
		return nil
	}
	for _, item := range l.Items {
		if p := item.only(); p != nil {
			args = r.appendTerms(args, p)
		} else {
			args = append(args, r.classicalSum(item))
		}
	}
	return args
}

func (r *reader) call(at *token, function string, args []poly.Affine, name string) poly.Affine {
	switch {
	case function == "max":
		return r.unit(name, poly.Max, args)
	case function == "min":
		return r.unit(name, poly.Min, args)
	case len(args) != 1:
		r.fail(at.start, ErrSyntax, fmt.Sprintf("%s takes one argument, not %d", function, len(args)), "write "+function+"(x), or use max for a list")
		return poly.Affine{}
	case function == "relu":
		return r.unit(name, poly.Max, []poly.Affine{args[0], {}})
	}
	return r.unit(name, poly.Max, []poly.Affine{args[0], r.builder.Scale(args[0], rat.Int(-1))})
}

func (r *reader) classicalSum(s *sum) poly.Affine {
	terms := append(make([]poly.Affine, 0, 1+len(s.Rest)), r.product(s.First, ""))
	at := &r.tokens[s.Rest[0].Pos.Offset]
	for _, next := range s.Rest {
		op, value := &r.tokens[next.Pos.Offset], r.product(next.Product, "")
		if op.kind == kindMinus {
			value = r.builder.Scale(value, rat.Int(-1))
		}
		if value.Bias.IsInf() {
			at = op
		}
		terms = append(terms, value)
	}
	return r.add(at, terms...)
}

// classicalProduct multiplies the finite constants together, and then scales the one other factor, if any.
func (r *reader) classicalProduct(p *product) poly.Affine {
	multiple, other, hasOther := rat.Int(1), poly.Constant(rat.Int(1)), false
	multiply := func(at *token, value poly.Affine) {
		if c, ok := r.constant(value); ok && !c.IsInf() {
			multiple = multiple.Mul(c)
		} else if !hasOther {
			other, hasOther = value, true
		} else {
			r.fail(at.start, ErrNonlinear, "beside max, min, relu or abs, this is an ordinary product, which is not piecewise linear",
				"multiply only by finite constants; the tropical product of x and y is x + y")
		}
	}
	at := r.first(p.First)
	multiply(at, r.factor(p.First, ""))
	for _, link := range p.Rest {
		op, value := &r.tokens[link.Pos.Offset], r.factor(link.Factor, "")
		switch op.char {
		case '⊘':
			r.fail(op.start, ErrAmbiguous, "beside max, min, relu or abs, ⊘ can only be outermost, between two brackets or calls",
				"write - to subtract, or / to divide by a constant")
		case '/':
			value = poly.Constant(r.reciprocal(op, value))
		}
		multiply(op, value)
		if r.charge(op, multiple, 1); r.err != nil {
			return poly.Affine{}
		}
	}
	if multiple.IsZero() && other.Bias.IsInf() {
		r.fail(at.start, poly.ErrUndefined, "0 times ∞ has no value", "remove the term")
	}
	return r.scale(at, other, multiple)
}

// reciprocal returns 1 over an ordinary divisor.
func (r *reader) reciprocal(at *token, divisor poly.Affine) rat.Rat {
	switch c, ok := r.constant(divisor); {
	case !ok:
		r.fail(at.start, ErrNonlinear, "beside max, min, relu or abs, this is an ordinary division, which is not piecewise linear",
			"divide only by constants; for a tropical quotient, write f - g or (f) ⊘ (g)")
	case c.IsZero(), c.IsInf():
		r.fail(at.start, poly.ErrUndefined, fmt.Sprintf("division by %v", c), "divide by a finite number other than 0")
	default:
		return c.Inv()
	}
	return rat.Int(1)
}

// constant returns the value of a form that reads no variable, even through units.
func (r *reader) constant(a poly.Affine) (rat.Rat, bool) {
	total := a.Bias
	for _, w := range a.Weights {
		c, ok := r.constants[w.Node]
		if !ok {
			return total, false
		}
		total = total.Add(w.Value.Mul(c))
	}
	return total, true
}

func (r *reader) noteConstant(node poly.Node, op poly.Convention, args []poly.Affine) {
	best := op.Zero()
	for _, arg := range args {
		c, ok := r.constant(arg)
		if !ok {
			return
		}
		if op.Sign()*c.Cmp(best) > 0 {
			best = c
		}
	}
	if r.constants == nil {
		r.constants = map[poly.Node]rat.Rat{}
	}
	r.constants[node] = best
	r.charge(r.back(1), best, 1)
}
