package onnx

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

var errNotLinear = errors.New("not piecewise linear")

// A machine runs a graph on affine forms instead of numbers, and so builds its circuit. Its arithmetic
// remembers the first error, which ends the run after the current node.
type machine struct {
	model     *modelProto
	dir       string
	batch     int
	pass      pass
	weights   int // a bound on those made so far
	builder   *poly.Builder
	budget    numeric.Budget
	lastLayer []poly.Affine
	notes     []string
	depth     int
	err       error
}

func (m *machine) fail(err error) { m.err = cmp.Or(m.err, err) }

func (m *machine) note(text string) {
	if !slices.Contains(m.notes, text) {
		m.notes = append(m.notes, text)
	}
}

// foreign stands for any value that depends on another sample of the batch. It absorbs whatever it meets,
// so the other samples cost no weights and no units.
var foreign = poly.Node(-1).Affine()

func isForeign(a poly.Affine) bool { return len(a.Weights) == 1 && a.Weights[0].Node < 0 }

// combine returns Σ weights[i]·forms[i].
func (m *machine) combine(weights []rat.Rat, forms []poly.Affine) poly.Affine {
	if m.err != nil {
		return poly.Affine{}
	}
	if slices.ContainsFunc(forms, isForeign) {
		return foreign
	}
	sum := m.builder.Combine(weights, forms, rat.Rat{})
	m.fail(cmp.Or(m.builder.Err(), m.budget.WeighForm(sum)))
	return sum
}

// scale returns k·a.
func (m *machine) scale(a poly.Affine, k rat.Rat) poly.Affine {
	if k.Equal(rat.Int(1)) {
		return a
	}
	return m.combine([]rat.Rat{k}, []poly.Affine{a})
}

// add returns a + b. Adding a number shares the other's weights.
func (m *machine) add(a, b poly.Affine) poly.Affine {
	if a.IsConstant() {
		a, b = b, a
	}
	if !b.IsConstant() || a.Bias.IsInf() || b.Bias.IsInf() || isForeign(a) || m.err != nil {
		return m.combine([]rat.Rat{rat.Int(1), rat.Int(1)}, []poly.Affine{a, b})
	}
	a.Bias = a.Bias.Add(b.Bias)
	m.fail(m.budget.Weigh(a.Bias))
	return a
}

// subtract returns a − b.
func (m *machine) subtract(a, b poly.Affine) poly.Affine { return m.add(a, m.scale(b, rat.Int(-1))) }

// unit adds the maximum or minimum of args to the circuit, which keeps the slice.
func (m *machine) unit(op poly.Convention, args ...poly.Affine) poly.Affine {
	if m.err != nil {
		return poly.Affine{}
	}
	cost := numeric.UnitCost + len(args)
	if slices.ContainsFunc(args, isForeign) {
		if m.pass == survey {
			m.fail(m.budget.Spend(cost / m.batch))
		}
		return foreign
	}
	m.fail(m.budget.Spend(cost))
	return m.builder.Unit(poly.Unit{Op: op, Args: args})
}

// extreme is like unit, but gives a number when the args come from constant tensors.
func (m *machine) extreme(op poly.Convention, constant bool, args ...poly.Affine) poly.Affine {
	if !constant {
		return m.unit(op, args...)
	}
	best := op.Zero()
	for _, arg := range args {
		if op.Sign()*arg.Bias.Cmp(best) > 0 {
			best = arg.Bias
		}
	}
	return poly.Constant(best)
}

// layer records t, whose forms are units, as the next layer.
func (m *machine) layer(t *tensor) *tensor {
	t.pending = false
	if values := slices.DeleteFunc(slices.Clone(t.forms), isForeign); len(values) > 0 && m.err == nil {
		m.builder.Layer(values)
		m.lastLayer = values
	}
	return t
}

// linearUnits returns a unit of one argument for each form.
func (m *machine) linearUnits(forms []poly.Affine) []poly.Affine {
	m.fail(m.budget.Afford(len(forms)/m.batch, numeric.UnitCost))
	units := make([]poly.Affine, len(forms))
	for i, form := range forms {
		units[i] = m.unit(poly.Max, form)
	}
	return units
}

// settle prepares t to be multiplied by weights. It changes t in place, so that all its readers share the units.
func (m *machine) settle(t *tensor) {
	if t.pending || !numeric.CheapToSum(t.forms) {
		t.forms = m.linearUnits(t.forms)
		m.layer(t)
	}
}

// A pass is one way of running a graph. A convolutional network can be far larger than its file, so a large
// one is first surveyed, which counts its weights without making them.
type pass int

const (
	trial  pass = iota // stops with errLarge once the circuit is large
	survey             // every value is foreign
	full
)

const largeCircuit = 1 << 21

var errLarge = errors.New("the circuit is large")

// afford checks, before the work starts, that the weights of count sums over x will fit the budget.
func (m *machine) afford(x *tensor, count, terms int) error {
	if !x.isConstant() {
		count /= m.batch
	}
	if err := m.budget.Afford(count, terms); err != nil {
		return err
	}
	if x.isConstant() || m.pass == survey {
		return m.budget.Spend(count * terms) // no weights will show this work
	}
	if m.weights += count * terms; m.pass == trial && m.weights > largeCircuit {
		return errLarge
	}
	return nil
}
