package poly

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tropic/tropic/rat"
)

// A Builder assembles a [Circuit] from affine forms. It remembers its first error, which
// [Builder.Err] and [Builder.Circuit] return, so that calls can be chained.
type Builder struct {
	circuit Circuit
	inputs  []Affine
	err     error
}

// NewBuilder starts a circuit in the given variables.
func NewBuilder(conv Convention, vars []string) *Builder {
	b := &Builder{circuit: Circuit{conv: conv, vars: slices.Clone(vars)}, err: checkVars(vars)}
	b.inputs = make([]Affine, len(vars))
	for i := range vars {
		b.inputs[i] = Node(i).Affine()
	}
	return b
}

// Inputs returns the variables as affine forms.
func (b *Builder) Inputs() []Affine { return b.inputs }

// Err returns the first error so far.
func (b *Builder) Err() error { return b.err }

func (b *Builder) fail(err error) { b.err = cmp.Or(b.err, err) }

// Circuit returns the finished circuit.
func (b *Builder) Circuit() (*Circuit, error) {
	if b.err != nil {
		return nil, b.err
	}
	if len(b.circuit.outputs) == 0 {
		return nil, errors.New("a circuit needs at least one output")
	}
	c := b.circuit
	return &c, nil
}

// Sum returns the ordinary sum of the forms, which is their tropical product.
func (b *Builder) Sum(forms ...Affine) Affine {
	return b.combine(len(forms), rat.Rat{}, func(i int) (rat.Rat, Affine) { return rat.Int(1), forms[i] })
}

// Scale returns the ordinary multiple n·a, which is a tropical power.
func (b *Builder) Scale(a Affine, n rat.Rat) Affine {
	return b.combine(1, rat.Rat{}, func(int) (rat.Rat, Affine) { return n, a })
}

// Combine returns bias + Σ weights[i]·forms[i].
func (b *Builder) Combine(weights []rat.Rat, forms []Affine, bias rat.Rat) Affine {
	if len(weights) != len(forms) {
		b.fail(fmt.Errorf("%d weights for %d values", len(weights), len(forms)))
		return Affine{}
	}
	return b.combine(len(forms), bias, func(i int) (rat.Rat, Affine) { return weights[i], forms[i] })
}

// Substitute returns a with each node n replaced by nodes[n]. The weights of a may be in any order.
func (b *Builder) Substitute(a Affine, nodes []Affine) Affine {
	return b.combine(len(a.Weights), a.Bias, func(i int) (rat.Rat, Affine) {
		w := a.Weights[i]
		if w.Node < 0 || int(w.Node) >= len(nodes) {
			b.fail(fmt.Errorf("node %d is not among the %d given", w.Node, len(nodes)))
			return rat.Rat{}, Affine{}
		}
		return w.Value, nodes[w.Node]
	})
}

func (b *Builder) combine(n int, bias rat.Rat, summand func(int) (rat.Rat, Affine)) Affine {
	weights := make([]Weight, 0, n)
	for i := range n {
		scale, form := summand(i)
		if scale.IsZero() {
			continue
		}
		if scale.IsInf() {
			b.fail(fmt.Errorf("%w: an infinite weight", ErrUndefined))
			continue
		}
		var err error
		if bias, err = addProduct(bias, scale, form.Bias); err != nil {
			b.fail(err)
		}
		for _, w := range form.Weights {
			if w.Value.Equal(rat.Int(1)) {
				weights = append(weights, Weight{w.Node, scale})
			} else {
				weights = append(weights, Weight{w.Node, w.Value.Mul(scale)})
			}
		}
	}
	if bias.IsInf() {
		return Constant(bias)
	}
	return Affine{collect(weights), bias}
}

// collect sorts weights in place, adds up those of each node and drops the zeros.
func collect(weights []Weight) []Weight {
	slices.SortFunc(weights, func(a, b Weight) int { return cmp.Compare(a.Node, b.Node) })
	kept := weights[:0]
	for i := 0; i < len(weights); {
		total := weights[i]
		for i++; i < len(weights) && weights[i].Node == total.Node; i++ {
			total.Value = total.Value.Add(weights[i].Value)
		}
		if !total.Value.IsZero() {
			kept = append(kept, total)
		}
	}
	if 2*len(kept) < cap(weights) {
		return slices.Clone(kept) // do not pin a large buffer
	}
	return slices.Clip(kept)
}

// Max adds a unit for the maximum of the forms, and returns its value.
func (b *Builder) Max(args ...Affine) Affine { return b.Unit(Unit{Op: Max, Args: args}) }

// Min adds a unit for the minimum of the forms, and returns its value.
func (b *Builder) Min(args ...Affine) Affine { return b.Unit(Unit{Op: Min, Args: args}) }

// Unit adds u and returns its value. Arguments that are u's tropical zero are dropped, and a unit whose
// value is infinite becomes a constant. The circuit keeps u's slices, which must not change afterwards.
func (b *Builder) Unit(u Unit) Affine {
	isZero := func(a Affine) bool { return a.Bias.Equal(u.Op.Zero()) }
	if slices.ContainsFunc(u.Args, isZero) {
		u.Args = slices.DeleteFunc(slices.Clone(u.Args), isZero)
	}
	if len(u.Args) == 0 {
		return Constant(u.Op.Zero())
	}
	for _, arg := range u.Args {
		if arg.Bias.IsInf() {
			return Constant(arg.Bias)
		}
		b.fail(checkForm(arg, b.nodes()))
	}
	b.circuit.units = append(b.circuit.units, u)
	return Node(b.nodes() - 1).Affine()
}

// Output adds an output. Its name may be empty.
func (b *Builder) Output(name string, value Affine) {
	b.fail(checkForm(value, b.nodes()))
	b.circuit.outputs = append(b.circuit.outputs, Output{name, value})
}

// Layer records values as the next layer of a network, for analyses that go by layer and unit.
func (b *Builder) Layer(values []Affine) {
	for _, value := range values {
		b.fail(checkForm(value, b.nodes()))
	}
	b.circuit.layers = append(b.circuit.layers, slices.Clone(values))
}

// Apply adds a copy of c that reads the given inputs, and returns its outputs.
func (b *Builder) Apply(c *Circuit, inputs []Affine) []Affine {
	outputs := make([]Affine, len(c.outputs))
	if len(inputs) != len(c.vars) {
		b.fail(fmt.Errorf("%d inputs for %d variables", len(inputs), len(c.vars)))
		return outputs
	}
	nodes := slices.Clone(inputs)
	for _, u := range c.units {
		nodes = append(nodes, b.copyUnit(u, nodes))
	}
	for _, layer := range c.layers {
		b.Layer(b.substituteAll(layer, nodes))
	}
	for i, out := range c.outputs {
		outputs[i] = b.Substitute(out.Value, nodes)
	}
	return outputs
}

func (b *Builder) copyUnit(u Unit, nodes []Affine) Affine {
	u.Args = b.substituteAll(u.Args, nodes)
	return b.Unit(u)
}

func (b *Builder) substituteAll(forms, nodes []Affine) []Affine {
	result := make([]Affine, len(forms))
	for i, a := range forms {
		result[i] = b.Substitute(a, nodes)
	}
	return result
}

// poly adds a polynomial in the builder's own variables.
func (b *Builder) poly(f Poly) Affine {
	args := make([]Affine, len(f.terms))
	for i, t := range f.terms {
		args[i] = b.Combine(t.Exponents, b.inputs, t.Coeff)
	}
	if len(args) == 1 {
		return args[0]
	}
	return b.Unit(Unit{Op: f.conv, Args: args})
}

func (b *Builder) nodes() int { return len(b.circuit.vars) + len(b.circuit.units) }

func checkForm(a Affine, nodes int) error {
	previous := Node(-1)
	for _, w := range a.Weights {
		if w.Node <= previous || int(w.Node) >= nodes || w.Value.IsZero() || w.Value.IsInf() || a.Bias.IsInf() {
			return fmt.Errorf("bad weight %v on node %d: a form has finite, nonzero weights on earlier nodes, in order", w.Value, w.Node)
		}
		previous = w.Node
	}
	return nil
}
