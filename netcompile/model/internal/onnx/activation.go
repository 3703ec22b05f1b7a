package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// extremes returns the elementwise maximum or minimum of the tensors, as one unit for each element.
func (m *machine) extremes(op poly.Convention, tensors ...*tensor) (*tensor, error) {
	tensors, err := m.broadcast(nil, tensors...)
	if err != nil {
		return nil, err
	}
	if len(tensors) == 2 && tensors[0].isConstant() {
		slices.Reverse(tensors) // a neuron's threshold comes second
	}
	constant := constants("", tensors...) == nil
	if err := m.budget.Afford(tensors[0].size(), len(tensors)); err != nil {
		return nil, err
	}
	if err := m.budget.Afford(tensors[0].size()/m.batch, numeric.UnitCost); err != nil && !constant {
		return nil, err
	}
	forms := make([]poly.Affine, tensors[0].size())
	for i := range forms {
		args := make([]poly.Affine, len(tensors))
		for k, t := range tensors {
			args[k] = t.form(i)
		}
		forms[i] = m.extreme(op, constant, args...)
	}
	t := derive(tensors[0].shape, forms, tensors...)
	t.pending = false
	return t, nil
}

// activate is like extremes, and records the result as a layer.
func (m *machine) activate(op poly.Convention, tensors ...*tensor) (*tensor, error) {
	t, err := m.extremes(op, tensors...)
	if err != nil {
		return nil, err
	}
	return m.layer(t), nil
}

func (c *call) relu() (*tensor, error)    { return c.activate(poly.Max, c.in[0], scalar(rat.Rat{})) }
func (c *call) maximum() (*tensor, error) { return c.activate(poly.Max, c.in...) }
func (c *call) minimum() (*tensor, error) { return c.activate(poly.Min, c.in...) }

func (c *call) clip() (*tensor, error) {
	low := cmp.Or(c.optional(1), scalar(c.floatAttr("min", -math.MaxFloat32)))
	high := cmp.Or(c.optional(2), scalar(c.floatAttr("max", math.MaxFloat32)))
	return c.clamp(c.in[0], low, high)
}

// clamp returns min(max(x, low), high), without the bounds that only stand for infinity.
func (m *machine) clamp(x, low, high *tensor) (*tensor, error) {
	isOpen := func(bound *tensor, sign float64) bool {
		if len(bound.numbers) != 1 {
			return false
		}
		f, _ := bound.numbers[0].Float64()
		return sign*f >= math.MaxFloat32
	}
	switch noLow, noHigh := isOpen(low, -1), isOpen(high, 1); {
	case noLow && noHigh:
		return x, nil
	case noHigh:
		return m.activate(poly.Max, x, low)
	case !noLow:
		var err error
		if x, err = m.extremes(poly.Max, x, low); err != nil {
			return nil, err
		}
	}
	return m.activate(poly.Min, x, high)
}

func (c *call) hardSigmoid() (*tensor, error) {
	x, err := c.plus(c.scaled(c.in[0], c.floatAttr("alpha", 0.2)), scalar(c.floatAttr("beta", 0.5)))
	if err != nil {
		return nil, err
	}
	return c.clamp(x, scalar(rat.Rat{}), scalar(rat.Int(1)))
}

func (c *call) abs() (*tensor, error) { return c.leaky(c.in[0], scalar(rat.Int(-1))) }

func (c *call) leakyRelu() (*tensor, error) {
	return c.leaky(c.in[0], scalar(c.floatAttr("alpha", 0.01)))
}

func (c *call) prelu() (*tensor, error) {
	x, slopes := c.in[0], c.in[1]
	if c.scope.opset < 7 && len(slopes.shape) == 1 && len(x.shape) > 1 {
		slopes = alongAxis(slopes, 1, len(x.shape)) // one for each channel
	}
	return c.leaky(x, slopes)
}

// leaky returns z where z > 0 and slope·z elsewhere, which is max(z, slope·z), or the minimum for a slope above 1.
func (m *machine) leaky(x, slopes *tensor) (*tensor, error) {
	if err := constants("the slope", slopes); err != nil {
		return nil, err
	}
	t, err := m.zip(m.named(x), slopes, func(z, slope poly.Affine) poly.Affine {
		switch order := slope.Bias.Cmp(rat.Int(1)); {
		case order < 0:
			return m.extreme(poly.Max, x.isConstant(), z, m.scale(z, slope.Bias))
		case order > 0:
			return m.extreme(poly.Min, x.isConstant(), z, m.scale(z, slope.Bias))
		}
		return z
	})
	if err != nil {
		return nil, err
	}
	return m.layer(t), nil
}

// named returns x with a unit for each of its sums, so that an activation can read them twice at no cost.
func (m *machine) named(x *tensor) *tensor {
	if !x.pending {
		return x
	}
	return &tensor{shape: x.shape, element: x.element, forms: m.linearUnits(x.forms)}
}

// shrink runs Shrink, which is continuous when it is soft thresholding: max(z − λ, 0) + min(z + λ, 0).
func (c *call) shrink() (*tensor, error) {
	lambda := c.floatAttr("lambd", 0.5)
	if !lambda.Equal(c.floatAttr("bias", 0)) || lambda.Sign() < 0 {
		return nil, errJump
	}
	constant := c.in[0].isConstant()
	return c.layer(c.mapForms(c.named(c.in[0]), func(_ int, z poly.Affine) poly.Affine {
		below := c.extreme(poly.Min, constant, c.add(z, poly.Constant(lambda)), poly.Affine{})
		return c.extreme(poly.Max, constant, c.add(z, poly.Constant(lambda.Neg())), below)
	})), nil
}

func (c *call) thresholdedRelu() (*tensor, error) {
	if !c.floatAttr("alpha", 1).IsZero() {
		return nil, errJump
	}
	return c.relu()
}

var errJump = fmt.Errorf("%w and continuous: its value jumps", errNotLinear)

// compare runs Greater, Less, their OrEqual forms and Equal.
func (c *call) compare() (*tensor, error) {
	x, y := c.operands()
	op := c.node.op
	if op == "Less" || op == "LessOrEqual" {
		x, y = y, x
	}
	if x.isConstant() && y.isConstant() {
		return c.logical(x, y, func(a, b rat.Rat) bool {
			order := a.Cmp(b)
			return order > 0 && op != "Equal" || order == 0 && op != "Greater" && op != "Less"
		})
	}
	if op == "Equal" {
		return nil, errNotLinear
	}
	difference, err := c.minus(x, y)
	if err != nil {
		return nil, err
	}
	return difference.under(&veil{kind: condition, node: c.node}), nil
}

func (c *call) where() (*tensor, error) { return c.selection(c.in[0], c.in[1], c.in[2]) }

// selection returns yes where the test holds, and no elsewhere. On a condition d > 0 that is continuous if they
// differ by a multiple k·d, and is then their maximum for k > 0 and their minimum for k < 0.
func (c *call) selection(test, yes, no *tensor) (*tensor, error) {
	all, err := c.broadcast(nil, test, yes, no)
	if err != nil {
		return nil, err
	}
	test, yes, no = all[0], all[1], all[2]
	if !test.isConstant() && !test.is(condition) {
		return nil, errJump
	}
	forms := make([]poly.Affine, test.size())
	for i := 0; i < len(forms) && c.err == nil; i++ {
		switch d := test.form(i); {
		case !test.isConstant():
			forms[i] = c.choose(d, yes.form(i), no.form(i))
		case d.Bias.IsZero():
			forms[i] = no.form(i)
		default:
			forms[i] = yes.form(i)
		}
	}
	t := derive(test.shape, forms, yes, no, test)
	if !test.isConstant() {
		c.layer(t)
	}
	return t, nil
}

func (m *machine) choose(d, yes, no poly.Affine) poly.Affine {
	gap := m.subtract(yes, no)
	switch {
	case isForeign(d) || isForeign(gap):
		return foreign
	case d.IsConstant() && d.Bias.Sign() < 0:
		return no
	case d.IsConstant() && d.Bias.Sign() > 0, sameForm(gap, poly.Affine{}):
		return yes
	case !d.IsConstant() && !gap.IsConstant():
		if k := gap.Weights[0].Value.Quo(d.Weights[0].Value); sameForm(gap, m.scale(d, k)) {
			if yes.IsConstant() {
				yes, no = no, yes
			}
			if k.Sign() > 0 {
				return m.unit(poly.Max, yes, no)
			}
			return m.unit(poly.Min, yes, no)
		}
	}
	m.fail(errors.New("its branches are not seen to agree where the condition changes; write it with max, min or clamp"))
	return no
}
