package poly

import (
	"fmt"

	"github.com/tropic/tropic/rat"
)

// Factor writes each output of c as F ⊘ G, with F and G tropical polynomials given by named subexpressions.
// The result is about as large as c. Each finite output reads two units: F with the weight 1, and G with −1.
//
// An affine form takes F from its positive weights and G from its negative ones, and a maximum of quotients
// Fᵢ − Gᵢ is maxᵢ(Fᵢ + Σⱼ≠ᵢ Gⱼ) − Σⱼ Gⱼ. For a network this is the layer recursion, whose units are named
// h, g and f followed by the layer and the unit.
func (c *Circuit) Factor() (*Circuit, error) {
	f := factoring{b: NewBuilder(c.conv, c.vars)}
	for _, x := range f.b.Inputs() {
		f.parts = append(f.parts, quotient{num: x})
	}
	labels := map[Node]string{}
	for l, layer := range c.layers {
		for i, value := range layer {
			if n, ok := value.Node(); ok {
				labels[n] = fmt.Sprintf("%d_%d", l+1, i+1)
			}
		}
	}
	for i, u := range c.units {
		label, ok := labels[Node(len(c.vars)+i)]
		if !ok {
			label = fmt.Sprint(i + 1)
		}
		f.parts = append(f.parts, f.unit(u, label))
	}
	for i, out := range c.outputs {
		q, label := f.form(out.Value), ""
		if len(c.outputs) > 1 {
			label = fmt.Sprint(i + 1)
		}
		num := f.b.Unit(Unit{Name: "F" + label, Op: c.conv, Args: []Affine{q.num}})
		denom := f.b.Unit(Unit{Name: "G" + label, Op: c.conv, Args: []Affine{q.denom}})
		f.b.Output(out.Name, f.b.Sum(num, f.b.Scale(denom, rat.Int(-1))))
	}
	return f.b.Circuit()
}

type quotient struct{ num, denom Affine }

type factoring struct {
	b     *Builder
	parts []quotient // of each old node
}

func (f *factoring) form(a Affine) quotient {
	sizes, nums, denoms := make([]rat.Rat, len(a.Weights)), make([]Affine, len(a.Weights)), make([]Affine, len(a.Weights))
	for i, w := range a.Weights {
		sizes[i], nums[i], denoms[i] = w.Value.Abs(), f.parts[w.Node].num, f.parts[w.Node].denom
		if w.Value.Sign() < 0 {
			nums[i], denoms[i] = denoms[i], nums[i]
		}
	}
	return quotient{f.b.Combine(sizes, nums, a.Bias), f.b.Combine(sizes, denoms, rat.Rat{})}
}

func (f *factoring) unit(u Unit, label string) quotient {
	conv, args := f.b.circuit.conv, u.Args
	dual := u.Op != conv && len(args) > 1
	if dual { // min(a, b) = −max(−a, −b)
		args = negated(args)
	}
	nums, denoms := make([]Affine, len(args)), make([]Affine, len(args))
	for i, arg := range args {
		q := f.form(arg)
		if nums[i], denoms[i] = q.num, q.denom; len(args) <= 2 && i == 0 {
			nums[i], denoms[i] = f.named("h"+label, q.num), f.named("g"+label, q.denom)
		} else if f.b.circuit.readsUnits(q.denom) {
			denoms[i] = f.named("", q.denom)
		}
	}
	q := quotient{nums[0], f.b.Sum(denoms...)}
	if len(args) > 1 {
		for i, denom := range negated(denoms) {
			nums[i] = f.b.Sum(nums[i], q.denom, denom)
		}
		q = quotient{f.b.Unit(Unit{Name: "f" + label, Op: conv, Args: nums}), f.named("", q.denom)}
	}
	if dual {
		return quotient{q.denom, q.num}
	}
	return q
}

// named makes a a unit, unless it is no longer than a name.
func (f *factoring) named(name string, a Affine) Affine {
	if len(a.Weights) <= 1 {
		return a
	}
	return f.b.Unit(Unit{Name: name, Op: f.b.circuit.conv, Args: []Affine{a}})
}

// Split returns the forms with positive weights whose difference is a. The first takes the bias.
// For an output of [Circuit.Factor], they are F and G.
func (a Affine) Split() (plus, minus Affine) {
	plus.Bias = a.Bias
	for _, w := range a.Weights {
		if w.Value.Sign() > 0 {
			plus.Weights = append(plus.Weights, w)
		} else {
			minus.Weights = append(minus.Weights, Weight{w.Node, w.Value.Neg()})
		}
	}
	return plus, minus
}
