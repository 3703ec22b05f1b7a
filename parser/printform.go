package parser

import (
	"slices"
	"strings"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

var one, minusOne = rat.Int(1), rat.Int(-1)

func negatedIf(negate bool, x rat.Rat) rat.Rat {
	if negate {
		return x.Neg()
	}
	return x
}

func (p *printer) number(x rat.Rat) {
	if !x.IsInf() && (x.IsInt() || p.notation != LaTeX) {
		p.buf = x.Append(p.buf)
		return
	}
	if x.Sign() < 0 {
		p.put("-")
	}
	if x.IsInf() {
		p.put(p.signs.inf)
		return
	}
	p.put(`\frac{`)
	p.buf = x.Num().Abs().Append(p.buf)
	p.put("}{")
	p.buf = x.Denom().Append(p.buf)
	p.put("}")
}

func (p *printer) bracketedIf(bracket bool, x rat.Rat) {
	if !bracket {
		p.number(x)
		return
	}
	p.put("(")
	p.number(x)
	p.put(")")
}

// isOpposite reports whether u is a minimum under max-plus, or the reverse. Tropical notation has it
// as the inverse of a sum of inverses.
func (p *printer) isOpposite(u poly.Unit) bool {
	return u.Op != p.circuit.Convention() && len(u.Args) > 1
}

// tropicalSum writes u, or its inverse if it is opposite.
func (p *printer) tropicalSum(u poly.Unit) {
	for i := 0; i < len(u.Args) && !p.stopped(); i++ {
		if i > 0 {
			p.separate(p.signs.plus)
		}
		p.monomial(u.Args[i], p.isOpposite(u))
	}
}

// power returns the exponent of a factor as it is written.
func (p *printer) power(w poly.Weight, inverted bool) rat.Rat {
	return negatedIf(inverted != (p.name(w.Node) == "" && p.isOpposite(p.unit(w.Node))), w.Value)
}

// monomial writes a, or its inverse. In a short one, units with negative exponents go in a denominator.
func (p *printer) monomial(a poly.Affine, inverted bool) {
	isBelow := func(w poly.Weight) bool {
		return int(w.Node) >= len(p.vars) && len(a.Weights) <= maxInlineFactors && p.power(w, inverted).Sign() < 0
	}
	below := 0
	for _, w := range a.Weights[:min(len(a.Weights), maxInlineFactors)] {
		if isBelow(w) {
			below++
		}
	}
	var run factorRun
	if c := negatedIf(inverted, a.Bias); !c.IsZero() || below == len(a.Weights) {
		p.bracketedIf(c.Sign() < 0 || !c.IsInt() && !a.IsConstant() && p.notation != LaTeX, c)
		run.afterCoefficient = true
	}
	for _, w := range a.Weights {
		if p.stopped() {
			return
		}
		if below == 0 || !isBelow(w) {
			p.factor(&run, w.Node, p.power(w, inverted))
		}
	}
	if below == 0 {
		return
	}
	if p.put(p.signs.over); below > 1 {
		p.put("(")
	}
	run = factorRun{}
	for _, w := range a.Weights {
		if isBelow(w) && !p.stopped() {
			p.factor(&run, w.Node, p.power(w, inverted).Neg())
		}
	}
	if below > 1 {
		p.put(")")
	}
}

// A factorRun is what the next factor of a product has to be kept apart from.
type factorRun struct {
	afterCoefficient, afterFactor bool
	afterBracket                  bool
	letters                       [wordLength - 1]string // the last ones, if nothing parts them
	count                         int
}

func (p *printer) factor(run *factorRun, node poly.Node, power rat.Rat) {
	name := p.name(node)
	switch {
	case !run.afterCoefficient && !run.afterFactor:
	case p.notation != Unicode, run.afterFactor && p.lineIsFull() && (!p.tight || len(p.buf)-p.line > 2*lineBytes):
		p.separate(p.signs.times)
		run.count = 0
	case p.needsSpace(run, name):
		p.put(" ")
		run.count = 0
	}
	if p.put(name); name == "" {
		p.put("(")
		p.tropicalSum(p.unit(node))
		p.put(")")
	}
	run.afterFactor, run.afterBracket = true, name == "" && power.Equal(one)
	if !power.Equal(one) {
		p.exponent(power)
		run.count = 0
	} else if p.tight && name != "" {
		run.letters[run.count] = name
		run.count++
	}
}

// needsSpace reports whether a name, or a bracket if it is empty, would run into what came before it.
func (p *printer) needsSpace(run *factorRun, name string) bool {
	switch {
	case name == "":
		return run.afterFactor && !run.afterBracket
	case !run.afterFactor:
		return looksLikePowerOfTen(name)
	case !p.tight || run.count == len(run.letters):
		return true
	case run.count == 0:
		return false
	}
	word := strings.ToLower(strings.Join(run.letters[:run.count], "") + name)
	return isReserved(word) || isFamiliar(word)
}

// looksLikePowerOfTen reports whether a name such as e1 would join the number before it.
func looksLikePowerOfTen(name string) bool {
	return len(name) > 1 && name[0]|0x20 == 'e' && isDigit(name[1])
}

func (p *printer) exponent(n rat.Rat) {
	if p.notation != LaTeX {
		p.put("^")
		p.bracketedIf(!n.IsInt(), n)
		return
	}
	p.put(`^{\odot `)
	p.bracketedIf(n.Sign() < 0, n)
	p.put("}")
}

// call writes u classically. With one argument it needs no call.
func (p *printer) call(u poly.Unit) {
	if len(u.Args) == 1 {
		p.linearForm(u.Args[0])
		return
	}
	p.put(u.Op.String())
	p.bracketedArguments(u.Args)
}

func (p *printer) bracketedArguments(args []poly.Affine) {
	p.put("(")
	for i := 0; i < len(args) && !p.stopped(); i++ {
		if i > 0 {
			p.separate(", ")
		}
		p.linearForm(args[i])
	}
	p.put(")")
}

// linearForm writes a classically. A short one starts with a positive term if it has one, as F - G does.
func (p *printer) linearForm(a poly.Affine) {
	lead := 0
	if len(a.Weights) <= maxInlineFactors && !a.IsConstant() && int(a.Weights[0].Node) >= len(p.vars) {
		lead = max(0, slices.IndexFunc(a.Weights, func(w poly.Weight) bool { return w.Value.Sign() > 0 }))
	}
	for i, w := range a.Weights {
		if p.stopped() {
			return
		}
		if i == 0 {
			p.multiple(a.Weights[lead], true)
		}
		if i != lead {
			p.multiple(w, false)
		}
	}
	if a.IsConstant() {
		p.number(a.Bias)
	} else if !a.Bias.IsZero() {
		p.number(p.sign(a.Bias, false))
	}
}

// sign writes the sign of a term x, and returns its magnitude.
func (p *printer) sign(x rat.Rat, first bool) rat.Rat {
	switch negative := x.Sign() < 0; {
	case first && negative:
		p.put("-")
	case negative:
		p.separate(" - ")
	case !first:
		p.separate(" + ")
	}
	return x.Abs()
}

func (p *printer) multiple(w poly.Weight, first bool) {
	name := p.name(w.Node)
	if n := p.sign(w.Value, first); !n.Equal(one) {
		if p.bracketedIf(!n.IsInt(), n); looksLikePowerOfTen(name) {
			p.put("*")
		}
	}
	if p.put(name); name != "" {
		return
	}
	u := p.unit(w.Node)
	if len(u.Args) > 1 {
		p.put(u.Op.String())
	}
	p.bracketedArguments(u.Args)
}
