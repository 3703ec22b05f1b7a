package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// mapForms applies f to each element of t.
func (m *machine) mapForms(t *tensor, f func(i int, a poly.Affine) poly.Affine) *tensor {
	if m.fail(m.budget.Spend(t.size() * numeric.ValueCost)); m.err != nil {
		return t.reshaped(t.shape)
	}
	forms := make([]poly.Affine, t.size())
	for i := range forms {
		forms[i] = f(i, t.form(i))
	}
	return derive(t.shape, forms, t)
}

// zip applies f to the elements of x and y in pairs, after broadcasting.
func (m *machine) zip(x, y *tensor, f func(a, b poly.Affine) poly.Affine) (*tensor, error) {
	both, err := m.broadcast(nil, x, y)
	if err != nil {
		return nil, err
	}
	forms := make([]poly.Affine, both[0].size())
	for i := range forms {
		forms[i] = f(both[0].form(i), both[1].form(i))
	}
	return derive(both[0].shape, forms, x, y), nil
}

// operands returns the inputs of a binary operator. Before opset 7, an attribute could align the second.
func (c *call) operands() (x, y *tensor) {
	x, y = c.in[0], c.in[1]
	if axis := c.intAttr("axis", -1); axis >= 0 && c.flag("broadcast") {
		y = alongAxis(y, axis, len(x.shape))
	}
	return x, y
}

// zipSum is like zip, for a sum or difference.
func (m *machine) zipSum(x, y *tensor, f func(a, b poly.Affine) poly.Affine) (*tensor, error) {
	t, err := m.zip(x, y, f)
	if err == nil && !x.isConstant() && !y.isConstant() {
		t.asSums()
	}
	return t, err
}

func (m *machine) plus(x, y *tensor) (*tensor, error)  { return m.zipSum(x, y, m.add) }
func (m *machine) minus(x, y *tensor) (*tensor, error) { return m.zipSum(x, y, m.subtract) }

func (m *machine) times(x, y *tensor) (*tensor, error) {
	if !x.isConstant() && !y.isConstant() {
		return nil, errProduct
	}
	return m.zip(x, y, func(a, b poly.Affine) poly.Affine {
		if x.isConstant() && (!y.isConstant() || b.Bias.IsInf()) {
			a, b = b, a
		}
		return m.scale(a, b.Bias)
	})
}

var errProduct = fmt.Errorf("%w: both factors depend on the input", errNotLinear)

func (m *machine) over(x, y *tensor) (*tensor, error) {
	whole := !x.element.IsFloat()
	if err := constants("the divisor", y); err != nil {
		return nil, err
	}
	if whole && !x.isConstant() {
		return nil, fmt.Errorf("%w: it rounds to an integer", errNotLinear)
	}
	return m.zip(x, y, func(a, b poly.Affine) poly.Affine {
		if b.Bias.IsZero() {
			m.fail(errors.New("it divides by zero"))
			return a
		}
		if a = m.scale(a, b.Bias.Inv()); whole {
			a.Bias = truncate(a.Bias)
		}
		return a
	})
}

func truncate(x rat.Rat) rat.Rat {
	if x.Sign() < 0 {
		return x.Ceil()
	}
	return x.Floor()
}

func (m *machine) scaled(t *tensor, k rat.Rat) *tensor {
	if k.Equal(rat.Int(1)) {
		return t
	}
	return m.mapForms(t, func(_ int, a poly.Affine) poly.Affine { return m.scale(a, k) })
}

func (c *call) neg() (*tensor, error) { return c.scaled(c.in[0], rat.Int(-1)), nil }

// sum runs Sum and Mean.
func (c *call) sum() (total *tensor, err error) {
	total = c.in[0]
	for _, t := range c.in[1:] {
		if total, err = c.plus(total, t); err != nil {
			return nil, err
		}
	}
	if c.node.op == "Mean" {
		total = c.scaled(total, rat.New(1, int64(len(c.in))))
	}
	return total, nil
}

// standardise returns (x − mean)·scale + shift.
func (m *machine) standardise(x, mean, scale, shift *tensor) (t *tensor, err error) {
	if t, err = m.minus(x, mean); err != nil {
		return nil, err
	}
	if t, err = m.times(t, scale); err != nil {
		return nil, err
	}
	return m.plus(t, shift)
}

func (c *call) scaler() (*tensor, error) {
	offset, scale := c.floatsAttr("offset"), c.floatsAttr("scale")
	if offset.size() == 0 {
		offset = scalar(rat.Rat{})
	}
	if scale.size() == 0 {
		scale = scalar(rat.Int(1))
	}
	x := c.in[0].reshaped(c.in[0].shape)
	x.element = numeric.Float32
	return c.standardise(x, offset, scale, scalar(rat.Rat{}))
}

func (c *call) batchNormalization() (*tensor, error) {
	if c.flag("training_mode") || len(c.node.outputs) > 1 && c.scope.opset >= 7 && c.node.outputs[1] != "" {
		return nil, fmt.Errorf("%w in training mode; call model.eval() before exporting", errNotLinear)
	}
	if err := constants("a parameter", c.in[1:]...); err != nil {
		return nil, err
	}
	x, gamma, beta, mean, variance := c.in[0], c.in[1], c.in[2], c.in[3], c.in[4]
	epsilon := c.floatAttr("epsilon", 1e-5)
	scale, err := c.zip(gamma, variance, func(g, v poly.Affine) poly.Affine {
		return poly.Constant(c.overRoot(g.Bias, c.add(v, poly.Constant(epsilon)).Bias))
	})
	if err = cmp.Or(err, c.err); err != nil {
		return nil, err
	}
	rank := len(x.shape)
	return c.standardise(x, alongAxis(mean, 1, rank), alongAxis(scale, 1, rank), alongAxis(beta, 1, rank))
}

// overRoot returns x / √y, rounded if the root is irrational.
func (c *call) overRoot(x, y rat.Rat) rat.Rat {
	if y.Sign() <= 0 || y.IsInf() || x.IsInf() {
		c.fail(errors.New("a variance is not positive, or a parameter is infinite"))
		return rat.Rat{}
	}
	if root, ok := exactRoot(y); ok {
		return x.Quo(root)
	}
	c.note("batch normalisation divides by an irrational square root, so its scales were rounded to float64")
	fx, _ := x.Float64()
	fy, _ := y.Float64()
	return c.finite(fx / math.Sqrt(fy))
}

func (c *call) dequantize() (*tensor, error) {
	if err := constants("the quantised value or its scale", c.in...); err != nil {
		return nil, err
	}
	x := c.in[0]
	scale, err := c.perAxis(c.in[1], x)
	if err != nil {
		return nil, err
	}
	zero, err := c.perAxis(cmp.Or(c.optional(2), scalar(rat.Rat{})), x)
	if err != nil {
		return nil, err
	}
	if x, err = c.minus(x, zero); err != nil {
		return nil, err
	}
	return c.times(scale, x)
}

// perAxis lines a quantisation parameter up with x: it is one number, one for each index of an axis, or one
// for each block along it.
func (c *call) perAxis(parameter, x *tensor) (*tensor, error) {
	if parameter.size() == 1 {
		return parameter.reshaped(nil), nil
	}
	axis, err := c.axis(1, len(x.shape))
	if err != nil {
		return nil, err
	}
	block := c.intAttr("block_size", 0)
	if block <= 0 {
		return alongAxis(parameter, axis, len(x.shape)), nil
	}
	if len(parameter.shape) != len(x.shape) {
		return nil, fmt.Errorf("the blocks %v do not fit the shape %v", parameter.shape, x.shape)
	}
	blocks := upTo(x.shape[axis])
	for i := range blocks {
		blocks[i] /= block
	}
	return c.take(parameter, axis, blocks)
}

// trilu keeps the upper or lower triangle of each matrix.
func (c *call) trilu() (*tensor, error) {
	x, diagonal, upper := c.in[0], append(c.intsArg(1, "k", nil), 0)[0], c.intAttr("upper", 1) != 0
	if len(x.shape) < 2 {
		return nil, fmt.Errorf("the shape %v holds no matrix", x.shape)
	}
	matrix := rowsOf(x)
	return c.mapForms(x, func(i int, a poly.Affine) poly.Affine {
		if above := i%matrix.length - i/matrix.length%matrix.count; above == diagonal || above > diagonal == upper {
			return a
		}
		return poly.Affine{}
	}), nil
}
