package parser

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A program defines polynomials in another system. Each is built from lists of coefficients and exponents:
// the systems' own parsers differ on what 3*x means, and recurse too deep on a long sum.
type program struct {
	output
	conv poly.Convention
	vars []string
}

type definition struct {
	name string
	f    poly.Poly
}

func writeProgram(w io.Writer, c *poly.Circuit, n Notation) error {
	if n > OSCAR {
		return fmt.Errorf("unknown notation %d", n)
	}
	definitions, err := definitionsOf(c, n)
	if err != nil {
		return err
	}
	p := &program{output: output{w: w, limit: math.MaxInt}, conv: c.Convention(), vars: foreignNames(c.Vars())}
	switch n {
	case Polymake:
		p.polymake(definitions)
	case Sage:
		p.sage(definitions)
	default:
		p.oscar(definitions)
	}
	p.flush()
	return p.err
}

// definitionsOf names the outputs f, or f1, f2 and so on, and the parts of a quotient f_num and f_den.
func definitionsOf(c *poly.Circuit, n Notation) ([]definition, error) {
	if len(c.Vars()) == 0 { // the systems' rings need a variable
		c, _ = c.WithVars([]string{"x"})
	}
	m, err := c.Expand(maxExpansion)
	if err != nil {
		return nil, err
	}
	var definitions []definition
	for i, r := range m {
		name := "f"
		if len(m) > 1 {
			name += strconv.Itoa(i + 1)
		}
		if f, ok := r.Poly(); ok {
			r = f.Rational()
		}
		if n != Polymake {
			if r, err = withNaturalExponents(r); err != nil {
				return nil, err
			}
		}
		if r.Denom().Equal(r.Num().Rational().Denom()) {
			definitions = append(definitions, definition{name, r.Num()})
		} else {
			definitions = append(definitions, definition{name + "_num", r.Num()}, definition{name + "_den", r.Denom()})
		}
	}
	return definitions, nil
}

// withNaturalExponents multiplies both parts of r by the monomial that clears their negative exponents.
func withNaturalExponents(r poly.RationalFunc) (poly.RationalFunc, error) {
	shift := make([]rat.Rat, len(r.Num().Vars()))
	for _, f := range []poly.Poly{r.Num(), r.Denom()} {
		for _, t := range f.Terms() {
			for j, e := range t.Exponents {
				if n, ok := e.Int64(); !ok || max(n, -n) > math.MaxInt32/2 {
					return r, fmt.Errorf("the exponent %.40s is not a small integer, which Sage and OSCAR need; polymake takes any", e)
				}
				shift[j] = rat.Max(shift[j], e.Neg())
			}
		}
	}
	monomial, err := poly.New(r.Num().Convention(), r.Num().Vars(), []poly.Term{{Exponents: shift}})
	if err != nil {
		return r, err
	}
	neutral, err := monomial.Quo(monomial)
	if err != nil {
		return r, err
	}
	return r.Mul(neutral)
}

// foreignNames returns ASCII names that are safe inside quotation marks.
func foreignNames(vars []string) []string {
	names := slices.Clone(vars)
	if len(names) == 0 {
		return []string{"x"}
	}
	for i, name := range names {
		if strings.ContainsFunc(name, func(r rune) bool { return r > '~' }) {
			names[i] = "v_" + strconv.Itoa(i+1)
		}
	}
	return namespace{}.claimAll(names, "x")
}

func (p *program) putf(format string, args ...any) { p.buf = fmt.Appendf(p.buf, format, args...) }

// terms writes one line for each term of f.
func (p *program) terms(f poly.Poly, write func(poly.Term)) {
	for _, t := range f.Terms() {
		if p.stopped() {
			return
		}
		p.put("  ")
		write(t)
		p.put(",\n")
	}
}

func (p *program) exponents(t poly.Term, quote string) {
	for j, e := range t.Exponents {
		if j > 0 {
			p.put(", ")
		}
		p.put(quote)
		p.buf = e.Append(p.buf)
		p.put(quote)
	}
}

func hasSmallExponents(f poly.Poly) bool {
	return !slices.ContainsFunc(f.Terms(), func(t poly.Term) bool {
		return slices.ContainsFunc(t.Exponents, func(e rat.Rat) bool { _, ok := e.Int64(); return !ok })
	})
}

func (p *program) polymake(definitions []definition) {
	number := "TropicalNumber<Max, Rational>"
	if p.conv == poly.Min {
		number = "TropicalNumber<Min, Rational>"
	}
	p.putf("# The variables are %s, which polymake calls x_0, x_1 and so on.\n", strings.Join(p.vars, ", "))
	p.put("use application 'tropical';\n")
	for _, d := range definitions {
		exponent, quote := "Int", ""
		if !hasSmallExponents(d.f) {
			exponent, quote = "Rational", `"`
		}
		p.putf("declare $%s = new Polynomial<%s, %s>(new Vector<%[2]s>([\n", d.name, number, exponent)
		p.terms(d.f, func(t poly.Term) { p.buf = append(t.Coeff.Append(append(p.buf, '"')), '"') })
		if d.f.IsZero() {
			p.putf("]), new Matrix<%s>(0, %d));\n", exponent, len(p.vars))
			continue
		}
		p.putf("]), new Matrix<%s>([\n", exponent)
		p.terms(d.f, func(t poly.Term) {
			p.put("[")
			p.exponents(t, quote)
			p.put("]")
		})
		p.put("]));\n")
	}
}

func (p *program) sage(definitions []definition) {
	useMin := "False"
	if p.conv == poly.Min {
		useMin = "True"
	}
	p.putf("T = TropicalSemiring(QQ, use_min=%s)\n", useMin)
	p.putf("R = PolynomialRing(T, names=[\"%s\"])\n", strings.Join(p.vars, `", "`))
	for _, d := range definitions {
		if d.f.IsZero() {
			p.putf("%s = R.zero()\n", d.name)
			continue
		}
		p.putf("%s = R({\n", d.name)
		p.terms(d.f, func(t poly.Term) {
			p.put("(") // with one variable the key is a plain number, as Sage wants it
			p.exponents(t, "")
			p.putf(`): T(QQ("%v"))`, t.Coeff)
		})
		p.put("})\n")
	}
}

func (p *program) oscar(definitions []definition) {
	p.putf("using Oscar\nT = tropical_semiring(%v)\n", p.conv)
	p.putf("R, _ = polynomial_ring(T, [\"%s\"])\n", strings.Join(p.vars, `", "`))
	for _, d := range definitions {
		if d.f.IsZero() {
			p.putf("%s = zero(R)\n", d.name)
			continue
		}
		p.putf("%s = R([\n", d.name)
		p.terms(d.f, func(t poly.Term) { p.putf("T(QQ(%v, %v))", t.Coeff.Num(), t.Coeff.Denom()) })
		p.put("], [\n")
		p.terms(d.f, func(t poly.Term) {
			p.put("[")
			p.exponents(t, "")
			p.put("]")
		})
		p.put("])\n")
	}
}
