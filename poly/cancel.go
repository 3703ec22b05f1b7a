package poly

import (
	"container/heap"
	"slices"

	"github.com/tropic/tropic/rat"
)

// Cancel returns the same function with the common part of F and G taken out, if c is a factored F ⊘ G:
// outputs that are differences of convex units. The units of a network's F and G grow exponentially with
// depth while their difference does not, so floating point needs this form. Other circuits are returned as they are.
func (c *Circuit) Cancel() *Circuit {
	if !c.hasConvexUnits() || c.IsExpanded() {
		return c
	}
	// Each unit is its last argument plus a new unit of differences. Its node then stands for that new
	// unit, and the last argument is a debt, paid only where a difference does not cancel it.
	size := c.weights()
	x := debts{circuit: c, budget: 256*size + 1<<20, b: NewBuilder(c.conv, c.vars)}
	x.nodes = slices.Concat(x.b.Inputs(), make([]Affine, len(c.units)))
	x.pending = make([]rat.Rat, len(x.nodes))
	for i, u := range c.units {
		last := len(u.Args) - 1
		if last == 0 {
			continue
		}
		base, args := x.b.Scale(u.Args[last], rat.Int(-1)), make([]Affine, last+1)
		for k, arg := range u.Args[:last] {
			args[k] = x.pay(x.b.Sum(arg, base))
		}
		x.nodes[len(c.vars)+i] = x.b.Unit(Unit{Op: u.Op, Args: args})
	}
	for _, out := range c.outputs {
		x.b.Output(out.Name, x.pay(out.Value))
	}
	if cancelled, err := x.b.Circuit(); err == nil && x.budget >= 0 && cancelled.weights() < size {
		return cancelled
	}
	return c
}

func (c *Circuit) hasConvexUnits() bool {
	for _, u := range c.units {
		if len(u.Args) > 1 && u.Op != c.conv {
			return false
		}
		for _, arg := range u.Args {
			if slices.ContainsFunc(arg.Weights, func(w Weight) bool { return int(w.Node) >= len(c.vars) && w.Value.Sign() < 0 }) {
				return false
			}
		}
	}
	return true
}

func (c *Circuit) weights() (count int) {
	for _, u := range c.units {
		for _, arg := range u.Args {
			count += len(arg.Weights)
		}
	}
	for _, out := range c.outputs {
		count += len(out.Value.Weights)
	}
	return count
}

type debts struct {
	circuit *Circuit
	b       *Builder
	nodes   []Affine  // each old node less its last argument, in the new circuit
	pending []rat.Rat // the weight that each old node has gathered
	queue   latestFirst
	budget  int // weights that may still be visited
}

// pay writes a in the new circuit. Nodes are taken latest first, so that a weight is complete, and
// often zero, before its node's last argument is looked at.
func (x *debts) pay(a Affine) Affine {
	var result Affine
	owe := func(a Affine, scale rat.Rat) {
		result.Bias = result.Bias.Add(a.Bias.Mul(scale))
		x.budget -= len(a.Weights)
		for _, w := range a.Weights {
			if x.pending[w.Node].IsZero() {
				heap.Push(&x.queue, w.Node)
			}
			x.pending[w.Node] = x.pending[w.Node].Add(w.Value.Mul(scale))
		}
	}
	for owe(a, rat.Int(1)); len(x.queue) > 0; {
		n := heap.Pop(&x.queue).(Node)
		weight := x.pending[n]
		if x.pending[n] = (rat.Rat{}); weight.IsZero() || x.budget < 0 {
			continue
		}
		result.Weights = append(result.Weights, Weight{n, weight})
		if u, ok := x.circuit.unit(n); ok {
			owe(u.Args[len(u.Args)-1], weight)
		}
	}
	return x.b.Substitute(result, x.nodes)
}

type latestFirst []Node

func (q latestFirst) Len() int           { return len(q) }
func (q latestFirst) Less(i, j int) bool { return q[i] > q[j] }
func (q latestFirst) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *latestFirst) Push(n any)        { *q = append(*q, n.(Node)) }

func (q *latestFirst) Pop() any {
	n := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return n
}
