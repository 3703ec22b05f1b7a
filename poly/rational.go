package poly

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tropic/tropic/rat"
)

// A RationalFunc is a tropical quotient F ⊘ G, which is the function F − G. Build one with [Poly.Quo].
type RationalFunc struct{ num, denom Poly }

// A Map is a tropical rational map: one function for each output.
type Map []RationalFunc

// Num returns F.
func (r RationalFunc) Num() Poly { return r.num }

// Denom returns G, which has the convention and the variables of F.
func (r RationalFunc) Denom() Poly { return r.denom }

// Poly returns r as a polynomial, if its denominator is a monomial.
func (r RationalFunc) Poly() (Poly, bool) {
	if r.denom.Equal(one(r.denom.conv, r.denom.vars)) {
		return r.num, true
	}
	inverse, err := r.denom.Pow(rat.Int(-1))
	if err != nil {
		return Poly{}, false
	}
	f, err := r.num.Mul(inverse)
	return f, err == nil
}

// Eval returns r(x).
func (r RationalFunc) Eval(x Point) (rat.Rat, error) {
	f, _, errF := r.num.Eval(x)
	if errF != nil {
		return f, errF
	}
	g, _, errG := r.denom.Eval(x)
	if errG != nil {
		return g, errG
	}
	return addProduct(f, rat.Int(-1), g)
}

// Add returns r ⊕ s.
func (r RationalFunc) Add(s RationalFunc) (RationalFunc, error) {
	left, right, denom := r.num, s.num, r.denom
	if !r.denom.Equal(s.denom) {
		var errs [3]error
		left, errs[0] = r.num.Mul(s.denom)
		right, errs[1] = s.num.Mul(r.denom)
		denom, errs[2] = r.denom.Mul(s.denom)
		if err := cmp.Or(errs[:]...); err != nil {
			return RationalFunc{}, err
		}
	}
	num, err := left.Add(right)
	if err != nil {
		return RationalFunc{}, err
	}
	return num.Quo(denom)
}

// Mul returns r ⊙ s.
func (r RationalFunc) Mul(s RationalFunc) (RationalFunc, error) {
	num, errNum := r.num.Mul(s.num)
	denom, errDenom := r.denom.Mul(s.denom)
	if err := cmp.Or(errNum, errDenom); err != nil {
		return RationalFunc{}, err
	}
	return num.Quo(denom)
}

// Quo returns r ⊘ s.
func (r RationalFunc) Quo(s RationalFunc) (RationalFunc, error) {
	return r.Mul(RationalFunc{s.denom, s.num})
}

// Pow returns the function n·r, for any finite n.
func (r RationalFunc) Pow(n rat.Rat) (RationalFunc, error) {
	if n.Sign() < 0 {
		r, n = RationalFunc{r.denom, r.num}, n.Neg()
	}
	num, errNum := r.num.Pow(n)
	denom, errDenom := r.denom.Pow(n)
	if err := cmp.Or(errNum, errDenom); err != nil {
		return RationalFunc{}, err
	}
	return num.Quo(denom)
}

// Level returns F ⊕ κ⊙G. Its hypersurface holds every point where r equals κ, except those interior to that set.
func (r RationalFunc) Level(kappa rat.Rat) (Poly, error) {
	level, err := New(r.num.conv, r.num.vars, []Term{{kappa, make([]rat.Rat, len(r.num.vars))}})
	if err != nil {
		return Poly{}, err
	}
	shifted, err := r.denom.Mul(level)
	if err != nil {
		return Poly{}, err
	}
	return r.num.Add(shifted)
}

// Eval returns the value of each output at x.
func (m Map) Eval(x Point) ([]rat.Rat, error) {
	values := make([]rat.Rat, len(m))
	for i, r := range m {
		var err error
		if values[i], err = r.Eval(x); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Circuit returns m as a circuit over all the variables of its outputs.
func (m Map) Circuit() (*Circuit, error) {
	if len(m) == 0 {
		return nil, errors.New("a map needs at least one output")
	}
	var vars []string
	for _, r := range m {
		vars = UnionVars(vars, r.num.vars)
	}
	b := NewBuilder(m[0].num.conv, vars)
	for i, r := range m {
		if r.num.conv != b.circuit.conv {
			return nil, fmt.Errorf("output %d: %w", i+1, ErrConvention)
		}
		num, errNum := r.num.WithVars(vars)
		denom, errDenom := r.denom.WithVars(vars)
		if err := cmp.Or(errNum, errDenom); err != nil {
			return nil, err
		}
		b.Output("", b.Sum(b.poly(num), b.Scale(b.poly(denom), rat.Int(-1))))
	}
	return b.Circuit()
}

// CircuitLike is like [Map.Circuit], and names the outputs after those of the circuit that m came from.
func (m Map) CircuitLike(source *Circuit) (*Circuit, error) {
	c, err := m.Circuit()
	for i := 0; err == nil && i < min(len(m), len(source.outputs)); i++ {
		c.outputs[i].Name = source.outputs[i].Name
	}
	return c, err
}

// Compose returns m ∘ inner, multiplied out: output i of inner takes the place of variable i of m.
func (m Map) Compose(inner Map) (Map, error) {
	outerCircuit, errOuter := m.Circuit()
	innerCircuit, errInner := inner.Circuit()
	if err := cmp.Or(errOuter, errInner); err != nil {
		return nil, err
	}
	c, err := outerCircuit.Compose(innerCircuit)
	if err != nil {
		return nil, err
	}
	return c.Expand(MaxEntries)
}
