package poly

import (
	"fmt"
	"slices"

	"github.com/tropic/tropic/rat"
)

// A Node names a value in a circuit. The d variables are nodes 0 … d−1, and unit i is node d+i.
type Node int

// A Weight is the finite, nonzero multiple of one node in an [Affine].
type Weight struct {
	Node  Node
	Value rat.Rat
}

// An Affine is Bias + Σ Value·Node, with its Weights in increasing order of Node.
// An infinite Bias has no Weights.
type Affine struct {
	Weights []Weight
	Bias    rat.Rat
}

// Constant returns the affine form with the value c.
func Constant(c rat.Rat) Affine { return Affine{Bias: c} }

// Affine returns the form whose value is that of n.
func (n Node) Affine() Affine { return Affine{Weights: []Weight{{n, rat.Int(1)}}} }

// IsConstant reports whether a has no weights.
func (a Affine) IsConstant() bool { return len(a.Weights) == 0 }

// Node returns the node that a is, if it is one node with weight 1 and no bias.
func (a Affine) Node() (Node, bool) {
	if len(a.Weights) != 1 || !a.Bias.IsZero() || !a.Weights[0].Value.Equal(rat.Int(1)) {
		return 0, false
	}
	return a.Weights[0].Node, true
}

// eval returns the value of a, given those of the nodes.
func (a Affine) eval(nodes []rat.Rat) (sum rat.Rat, err error) {
	sum = a.Bias
	for _, w := range a.Weights {
		if sum, err = addProduct(sum, w.Value, nodes[w.Node]); err != nil {
			break
		}
	}
	return sum, err
}

// A Unit is the maximum or minimum of one or more affine forms of earlier nodes, with finite biases.
// A ReLU has the arguments a·x + b and 0, a polynomial has one for each term, and a linear unit has one.
type Unit struct {
	Name string // optional
	Op   Convention
	Args []Affine
}

// An Output is one coordinate of a circuit's value.
type Output struct {
	Name  string // optional
	Value Affine
}

// A Circuit is a piecewise-linear map, as a graph of affine forms, maxima and minima. Expressions and
// networks are both circuits. Make one with a [Builder], or with the parser or model packages.
type Circuit struct {
	conv    Convention
	vars    []string
	units   []Unit
	outputs []Output
	layers  [][]Affine
}

// Convention returns the convention in which c is written and expanded. It does not affect c's values.
func (c *Circuit) Convention() Convention { return c.conv }

// Vars returns the names of c's inputs, in order.
func (c *Circuit) Vars() []string { return c.vars }

// Units returns c's units, each after those that it reads.
func (c *Circuit) Units() []Unit { return c.units }

// Outputs returns c's outputs. There is at least one.
func (c *Circuit) Outputs() []Output { return c.outputs }

// Layers returns the values of each layer of a network, the output layer included. A formula has none.
func (c *Circuit) Layers() [][]Affine { return c.layers }

// Eval returns the exact value of each output at x.
func (c *Circuit) Eval(x Point) ([]rat.Rat, error) {
	values, _, err := c.Trace(x)
	return values, err
}

// Trace is like [Circuit.Eval], and also says which arguments of each unit attain its value.
func (c *Circuit) Trace(x Point) (values []rat.Rat, winners [][]int, err error) {
	if err := checkPoint(x, c.vars); err != nil {
		return nil, nil, err
	}
	nodes := slices.Concat(x, make([]rat.Rat, len(c.units)))
	winners = make([][]int, len(c.units))
	for i, u := range c.units {
		nodes[len(x)+i], winners[i], err = u.Op.best(len(u.Args), func(k int) (rat.Rat, error) { return u.Args[k].eval(nodes) })
		if err != nil {
			return nil, nil, err
		}
	}
	values = make([]rat.Rat, len(c.outputs))
	for i, out := range c.outputs {
		if values[i], err = out.Value.eval(nodes); err != nil {
			return nil, nil, err
		}
	}
	return values, winners, nil
}

// Compose returns c ∘ inner: output i of inner takes the place of variable i of c.
func (c *Circuit) Compose(inner *Circuit) (*Circuit, error) {
	if len(inner.outputs) != len(c.vars) {
		return nil, fmt.Errorf("cannot feed %d outputs into %d variables", len(inner.outputs), len(c.vars))
	}
	b := NewBuilder(c.conv, inner.vars)
	return c.appliedTo(b, b.Apply(inner, b.Inputs()))
}

// WithVars returns c as a function of vars, which must include all of c's variables, in any order.
func (c *Circuit) WithVars(vars []string) (*Circuit, error) {
	if slices.Equal(c.vars, vars) {
		return c, nil
	}
	positions, err := locate(c.vars, vars)
	if err != nil {
		return nil, err
	}
	inputs := make([]Affine, len(positions))
	for i, position := range positions {
		inputs[i] = Node(position).Affine()
	}
	return c.appliedTo(NewBuilder(c.conv, vars), inputs)
}

// Rename returns c with new names for its variables, in order.
func (c *Circuit) Rename(vars []string) (*Circuit, error) {
	if len(vars) != len(c.vars) {
		return nil, fmt.Errorf("%d names for %d variables", len(vars), len(c.vars))
	}
	renamed := *c
	renamed.vars = slices.Clone(vars)
	return &renamed, checkVars(vars)
}

// WithConvention returns the same function, to be written and expanded in conv.
func (c *Circuit) WithConvention(conv Convention) *Circuit {
	rewritten := *c
	rewritten.conv = conv
	return &rewritten
}

// Slice restricts c to the flat through the points p₀ … pₖ. The new variables t1 … tk stand for
// the point p₀ + Σ tᵢ(pᵢ − p₀).
func (c *Circuit) Slice(points []Point) (*Circuit, error) {
	if len(points) < 2 {
		return nil, fmt.Errorf("a slice needs two points for a line or three for a plane, not %d", len(points))
	}
	for i, p := range points {
		if err := checkPoint(p, c.vars); err != nil {
			return nil, fmt.Errorf("slice point %d: %w", i+1, err)
		}
		if slices.ContainsFunc(p, rat.Rat.IsInf) {
			return nil, fmt.Errorf("slice point %d has an infinite coordinate", i+1)
		}
	}
	b := NewBuilder(c.conv, IndexedVars("t", len(points)-1))
	inputs, steps := make([]Affine, len(c.vars)), make([]rat.Rat, len(points)-1)
	for j, origin := range points[0] {
		for i, p := range points[1:] {
			steps[i] = p[j].Sub(origin)
		}
		inputs[j] = b.Combine(steps, b.Inputs(), origin)
	}
	return c.appliedTo(b, inputs)
}

// appliedTo finishes b with the outputs of c at the given inputs.
func (c *Circuit) appliedTo(b *Builder, inputs []Affine) (*Circuit, error) {
	for i, value := range b.Apply(c, inputs) {
		b.Output(c.outputs[i].Name, value)
	}
	return b.Circuit()
}

// Select returns the circuit whose outputs are the given forms of c's nodes, with only the units they need.
func (c *Circuit) Select(outputs ...Output) (*Circuit, error) {
	d := len(c.vars)
	needed := make([]bool, d+len(c.units))
	mark := func(a Affine) {
		for _, w := range a.Weights {
			needed[w.Node] = true
		}
	}
	for _, out := range outputs {
		if err := checkForm(out.Value, len(needed)); err != nil {
			return nil, err
		}
		mark(out.Value)
	}
	for i, u := range slices.Backward(c.units) {
		if needed[d+i] {
			for _, arg := range u.Args {
				mark(arg)
			}
		}
	}
	b := NewBuilder(c.conv, c.vars)
	nodes := slices.Concat(b.Inputs(), make([]Affine, len(c.units)))
	for i, u := range c.units {
		if needed[d+i] {
			nodes[d+i] = b.copyUnit(u, nodes)
		}
	}
	for _, out := range outputs {
		b.Output(out.Name, b.Substitute(out.Value, nodes))
	}
	return b.Circuit()
}

// Circuit returns f as a circuit with one output.
func (f Poly) Circuit() *Circuit {
	b := NewBuilder(f.conv, f.vars)
	b.Output("", b.poly(f))
	return &b.circuit
}
