package cells

import (
	"math/big"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// integerGates returns p's gates with each stage scaled so that all weights are integers, and the scale of
// the outputs. It gives up when a scale passes limit.
func (p *Plan) integerGates(limit rat.Rat) (gates []gate, scale rat.Rat, ok bool) {
	gates = slices.Clone(p.gates)
	lifts := []rat.Rat{rat.Int(1)} // by stage, the inputs first: the latest stage's scale over that stage's
	lifted := func(w poly.Weight) rat.Rat {
		stage := 0
		if i := p.gateOf(w.Node); i >= 0 {
			stage = gates[i].stage
		}
		if stage == len(lifts)-1 {
			return w.Value
		}
		return w.Value.Mul(lifts[stage])
	}
	for _, stage := range p.stages {
		factor := rat.Int(1)
		for _, i := range stage {
			for _, a := range gates[i].args {
				factor = clearing(factor, a.Bias.Mul(lifts[0]))
				for _, w := range a.Weights {
					factor = clearing(factor, lifted(w))
				}
			}
			if factor.Mul(lifts[0]).Cmp(limit) > 0 {
				return nil, scale, false
			}
		}
		for _, i := range stage {
			args := slices.Clone(gates[i].args)
			for k, a := range args {
				args[k] = poly.Affine{Weights: slices.Clone(a.Weights), Bias: a.Bias.Mul(lifts[0]).Mul(factor)}
				for j, w := range a.Weights {
					args[k].Weights[j].Value = lifted(w).Mul(factor)
				}
			}
			gates[i].args = args
		}
		for s := range lifts {
			lifts[s] = lifts[s].Mul(factor)
		}
		lifts = append(lifts, rat.Int(1))
	}
	return gates, lifts[0], true
}

// clearing returns the least multiple of the integer factor whose product with x is an integer.
func clearing(factor, x rat.Rat) rat.Rat {
	if n, ok := factor.Int64(); ok {
		if _, den, ok := x.Frac64(); ok && n%den == 0 {
			return factor
		}
	}
	return factor.Mul(x.Mul(factor).Denom())
}

// An exactProgram holds the rows in integers. Its nodes are the homogeneous coordinates, and then the gates.
type exactProgram struct {
	rows  [][]exactWeight
	scale rat.Rat // of the outputs
}

type exactWeight struct {
	node  int
	value big.Int
}

func (p *Plan) newExactProgram() *exactProgram {
	gates, scale, _ := p.integerGates(rat.Inf(1))
	e := &exactProgram{make([][]exactWeight, len(p.rowGate)), scale}
	var one big.Int
	for _, stage := range p.stages {
		for _, i := range stage {
			for k, a := range gates[i].args {
				row, words := make([]exactWeight, 1+len(a.Weights)), make([]big.Word, len(a.Weights))
				a.Bias.Frac(&row[0].value, &one)
				for j, w := range a.Weights {
					row[1+j].node = 1 + int(w.Node)
					w.Value.Frac(row[1+j].value.SetBits(words[j:j:j+1]), &one)
				}
				e.rows[p.gates[i].row+k] = row
			}
		}
	}
	return e
}

// A test is a row whose sign matters, or the amount by which one row of a choice exceeds a rival.
type test struct{ row, rival int32 }

const noRival = -1

func toRats(ns []big.Int) []rat.Rat {
	y := make([]rat.Rat, len(ns))
	for c := range y {
		y[c] = rat.FromBigInt(&ns[c])
	}
	return y
}

// activeRow returns the row that is g's value, given which rows are positive or win, or −1 if that is 0.
func (g *gate) activeRow(pattern bitset) int {
	switch {
	case g.kind == choice:
		return pattern.next(g.row)
	case g.kind == linear || pattern.has(g.row):
		return g.row
	default:
		return -1
	}
}

// A backward pass finds the exact form of a row on a cell, visiting only the active gates that it depends on.
type backward struct {
	adjoints []big.Int
	chosen   []int // the active row of each node, or −1
	product  big.Int
}

// form returns the integer form of t, given which rows are positive or win.
func (b *backward) form(p *Plan, pattern bitset, t test) []rat.Rat {
	if b.adjoints == nil {
		b.adjoints, b.chosen = make([]big.Int, p.dim+len(p.gates)), make([]int, p.dim+len(p.gates))
	}
	last, rows := int(p.rowGate[t.row]), p.exact().rows
	for i := range last {
		b.chosen[p.dim+i] = p.gates[i].activeRow(pattern)
	}
	b.spread(rows[t.row], big.NewInt(1))
	if t.rival != noRival {
		b.spread(rows[t.rival], big.NewInt(-1))
	}
	for node := p.dim + last - 1; node >= p.dim; node-- {
		if adjoint := &b.adjoints[node]; adjoint.Sign() != 0 {
			b.spread(rows[b.chosen[node]], adjoint)
			adjoint.SetInt64(0)
		}
	}
	form := toRats(b.adjoints[:p.dim])
	for c := range form {
		b.adjoints[c].SetInt64(0)
	}
	return form
}

func (b *backward) spread(row []exactWeight, adjoint *big.Int) {
	for j := range row {
		if node := row[j].node; b.chosen[node] >= 0 {
			b.adjoints[node].Add(&b.adjoints[node], b.product.Mul(adjoint, &row[j].value))
		}
	}
}
