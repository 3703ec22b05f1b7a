package onnx

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// This file holds the operators that give constants, most of them only from constants.

func (c *call) constant() (*tensor, error) {
	for name := range c.node.attributes {
		switch a := c.attribute(name); {
		case a == nil:
		case a.tensor != nil:
			return c.load(a.tensor)
		case name == "value_float":
			return scalar(c.floatAttr(name, 0)), nil
		case name == "value_floats":
			return c.floatsAttr(name), nil
		case name == "value_int":
			return intVector(slices.Concat(a.ints, []int{0})[:1]).reshaped(nil), nil
		case name == "value_ints":
			return intVector(a.ints), c.budget.Spend(len(a.ints))
		}
	}
	return nil, errors.New("it holds no numbers")
}

func (c *call) constantOfShape() (*tensor, error) {
	value := scalar(rat.Rat{})
	if a := c.attribute("value"); a != nil && a.tensor != nil {
		var err error
		if value, err = c.load(a.tensor); err != nil {
			return nil, err
		}
	}
	if value.size() != 1 {
		return nil, errors.New("its value must be one number")
	}
	shape := c.ints(c.in[0])
	return c.view(value, shape, make([]int, len(shape)), 0)
}

func (c *call) shape() (*tensor, error) {
	shape := c.in[0].shape
	bound := func(i int) int {
		if i < 0 {
			i += len(shape)
		}
		return min(max(i, 0), len(shape))
	}
	start := bound(c.intAttr("start", 0))
	return intVector(shape[start:max(start, bound(c.intAttr("end", len(shape))))]), nil
}

func (c *call) size() (*tensor, error) { return intVector([]int{c.in[0].size()}).reshaped(nil), nil }

func (c *call) arange() (*tensor, error) {
	if slices.ContainsFunc(c.in, func(t *tensor) bool { return len(t.numbers) != 1 || t.numbers[0].IsInf() }) || c.in[2].numbers[0].IsZero() {
		return nil, errors.New("its start, limit and step must be finite constants, and the step not 0")
	}
	start, limit, step := c.in[0].numbers[0], c.in[1].numbers[0], c.in[2].numbers[0]
	count := max(toIndex(limit.Sub(start).Quo(step).Ceil()), 0)
	if _, err := c.reserve([]int{count}); err != nil {
		return nil, err
	}
	t := &tensor{shape: []int{count}, element: c.in[0].element, numbers: make([]rat.Rat, count)}
	for i := 0; i < count && c.err == nil; i++ {
		t.numbers[i], start = start, start.Add(step)
		c.fail(c.budget.Weigh(start))
	}
	return t, nil
}

// cast runs Cast and CastLike. Between floating-point types it rounds constants, but not functions of the input.
func (c *call) cast() (*tensor, error) {
	x, to := c.in[0], numeric.Element(c.intAttr("to", 0))
	if like := c.optional(1); like != nil {
		to = like.element
	}
	if to.Width() == 0 {
		return nil, fmt.Errorf("element type %d is not supported", to)
	}
	switch {
	case to == x.element:
		return x, nil
	case x.isConstant():
		x = c.mapNumbers(x, func(a rat.Rat) rat.Rat {
			switch {
			case to.IsFloat():
				return to.Round(a)
			case to == numeric.Bool:
				return truth(!a.IsZero())
			}
			return truncate(a)
		})
	case !to.IsFloat() && (x.element.IsFloat() || to == numeric.Bool || to.Width() <= x.element.Width()):
		return nil, fmt.Errorf("%w: it rounds to an integer", errNotLinear)
	}
	t := x.reshaped(x.shape)
	t.element = to
	return t, nil
}

func (m *machine) mapNumbers(t *tensor, f func(rat.Rat) rat.Rat) *tensor {
	return m.mapForms(t, func(_ int, a poly.Affine) poly.Affine {
		if m.err != nil {
			return a
		}
		return poly.Constant(f(a.Bias))
	})
}

// exactly returns the operator that applies f to a constant.
func exactly(f func(rat.Rat) rat.Rat) func(*call) (*tensor, error) {
	return func(c *call) (*tensor, error) {
		if !c.in[0].isConstant() {
			return nil, unsupported(c.node)
		}
		return c.mapNumbers(c.in[0], f), nil
	}
}

// roughly returns the operator that applies f to a constant in float64.
func roughly(f func(float64) float64) func(*call) (*tensor, error) {
	return func(c *call) (*tensor, error) {
		return exactly(func(x rat.Rat) rat.Rat { return c.approximate(f, x) })(c)
	}
}

func (c *call) approximate(f func(float64) float64, x rat.Rat) rat.Rat {
	c.note(fmt.Sprintf("%s of a constant was rounded to float64", c.node.op))
	near, _ := x.Float64()
	return c.finite(f(near))
}

func (m *machine) finite(f float64) rat.Rat {
	x, ok := rat.FromFloat(f)
	if !ok || x.IsInf() {
		m.fail(fmt.Errorf("it gives the constant %v", f))
		return rat.Rat{}
	}
	m.fail(m.budget.Weigh(x))
	return x
}

func (c *call) constantSquash() (*tensor, error) {
	if c.node.op != "Sigmoid" {
		return nil, errors.New("it is not supported on constants; fold it into the weights before exporting")
	}
	return roughly(func(x float64) float64 { return 1 / (1 + math.Exp(-x)) })(c)
}

func (c *call) sqrt() (*tensor, error) { return exactly(c.root)(c) }

func (c *call) root(x rat.Rat) rat.Rat {
	if root, ok := exactRoot(x); ok {
		return root
	}
	return c.approximate(math.Sqrt, x)
}

func exactRoot(x rat.Rat) (rat.Rat, bool) {
	if x.Sign() < 0 || x.IsInf() {
		return x, false
	}
	var num, den big.Int
	x.Frac(&num, &den)
	root := rat.FromFrac(num.Sqrt(&num), den.Sqrt(&den))
	return root, root.Mul(root).Equal(x)
}

func (c *call) reciprocal() (*tensor, error) { return c.over(scalar(rat.Int(1)), c.in[0]) }

func (c *call) pow() (*tensor, error) {
	x, y := c.operands()
	if isOne(y) && len(y.shape) <= len(x.shape) {
		return x, nil
	}
	if !x.isConstant() || !y.isConstant() {
		return nil, unsupported(c.node)
	}
	const maxExactPower = 64
	return c.zip(x, y, func(a, b poly.Affine) poly.Affine {
		if n, ok := b.Bias.Int64(); ok && n >= 0 && n <= maxExactPower {
			power := poly.Constant(rat.Int(1))
			for range n {
				power = c.scale(power, a.Bias)
			}
			return power
		}
		exponent, _ := b.Bias.Float64()
		return poly.Constant(c.approximate(func(base float64) float64 { return math.Pow(base, exponent) }, a.Bias))
	})
}

func (c *call) mod() (*tensor, error) {
	if err := constants("an operand", c.in...); err != nil {
		return nil, err
	}
	round := rat.Rat.Floor
	if c.flag("fmod") {
		round = truncate
	}
	return c.zip(c.in[0], c.in[1], func(a, b poly.Affine) poly.Affine {
		if a.Bias.IsInf() || b.Bias.IsInf() || b.Bias.IsZero() {
			c.fail(errors.New("the remainder is undefined"))
			return a
		}
		return c.subtract(a, c.scale(b, round(a.Bias.Quo(b.Bias))))
	})
}

func truth(holds bool) rat.Rat {
	if holds {
		return rat.Int(1)
	}
	return rat.Rat{}
}

// logical returns the Boolean tensor of a test on two constants.
func (m *machine) logical(x, y *tensor, holds func(a, b rat.Rat) bool) (*tensor, error) {
	if err := constants("an operand", x, y); err != nil {
		return nil, err
	}
	t, err := m.zip(x, y, func(a, b poly.Affine) poly.Affine { return poly.Constant(truth(holds(a.Bias, b.Bias))) })
	if err != nil {
		return nil, err
	}
	t.element = numeric.Bool
	return t, nil
}

// connective returns the operator And, Or or Xor.
func connective(holds func(a, b bool) bool) func(*call) (*tensor, error) {
	return func(c *call) (*tensor, error) {
		return c.logical(c.in[0], c.in[1], func(a, b rat.Rat) bool { return holds(!a.IsZero(), !b.IsZero()) })
	}
}
