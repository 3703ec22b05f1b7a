package poly

import (
	"slices"

	"github.com/tropic/tropic/rat"
)

// Flatten returns the same function with nested maxima merged into one. It recognises relu(p − q) + q, where
// q is the linear unit after the ReLU, as max(p, q), so a decompiled network turns back into its F ⊘ G.
// Activation regions are not preserved.
func (c *Circuit) Flatten() (*Circuit, error) {
	f := flattening{circuit: c, b: NewBuilder(c.conv, c.vars), values: map[Node]Affine{}, pairs: map[Node]Affine{}, merged: map[Node]bool{}}
	outputs := slices.Clone(c.outputs)
	for i, out := range outputs {
		outputs[i].Value = f.form(out.Value)
	}
	f.b.Output("", Affine{})
	flat, err := f.b.Circuit()
	if err != nil {
		return nil, err
	}
	return flat.Select(outputs...)
}

type flattening struct {
	circuit *Circuit
	b       *Builder
	values  map[Node]Affine // of an old unit, in the new circuit
	pairs   map[Node]Affine // of an old unit plus the linear unit after it
	merged  map[Node]bool   // new units whose arguments another has taken over
}

func (f *flattening) form(a Affine) Affine {
	var weights []rat.Rat
	var values []Affine
	for i := 0; i < len(a.Weights); i++ {
		w := a.Weights[i]
		weights = append(weights, w.Value)
		if i+1 < len(a.Weights) && f.isPair(w, a.Weights[i+1]) {
			values = append(values, f.pair(w.Node))
			i++
		} else {
			values = append(values, f.value(w.Node))
		}
	}
	return f.b.Combine(weights, values, a.Bias)
}

func (f *flattening) isPair(first, second Weight) bool {
	u, isUnit := f.circuit.unit(first.Node)
	next, _ := f.circuit.unit(second.Node)
	return isUnit && len(u.Args) > 1 && len(next.Args) == 1 && second.Node == first.Node+1 && first.Value.Equal(second.Value)
}

func (f *flattening) pair(n Node) Affine {
	if _, ok := f.pairs[n]; !ok {
		u, _ := f.circuit.unit(n)
		next, _ := f.circuit.unit(n + 1)
		f.pairs[n] = f.unit(u, next.Args[0])
	}
	return f.pairs[n]
}

func (f *flattening) value(n Node) Affine {
	u, isUnit := f.circuit.unit(n)
	if !isUnit {
		return n.Affine()
	}
	if _, ok := f.values[n]; !ok {
		f.values[n] = f.unit(u, Affine{})
	}
	return f.values[n]
}

// unit adds u + shift to the new circuit.
func (f *flattening) unit(u Unit, shift Affine) Affine {
	var args []Affine
	for _, arg := range u.Args {
		arg = f.form(f.b.Sum(arg, shift))
		if len(u.Args) == 1 && (len(arg.Weights) <= 2 || !f.b.circuit.readsUnits(arg)) {
			return arg
		}
		if inner, ok := f.mergeable(arg, u.Op); ok {
			args = append(args, inner...)
		} else {
			args = append(args, arg)
		}
	}
	return f.b.Unit(Unit{Op: u.Op, Args: args})
}

// mergeable returns the arguments of a, if it is a new unit of the kind op. It does so once for each unit,
// since copying shared units again and again could grow exponentially.
func (f *flattening) mergeable(a Affine, op Convention) ([]Affine, bool) {
	n, isNode := a.Node()
	u, isUnit := f.b.circuit.unit(n)
	if !isNode || !isUnit || u.Op != op || f.merged[n] {
		return nil, false
	}
	f.merged[n] = true
	return u.Args, true
}
