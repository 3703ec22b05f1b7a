package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// reduce runs the Reduce operators.
func (c *call) reduce() (*tensor, error) {
	x := c.in[0]
	axes, err := positions(c.intsArg(1, "axes", nil), len(x.shape))
	if err != nil {
		return nil, err
	}
	if len(axes) == 0 && !c.flag("noop_with_empty_axes") {
		axes = upTo(len(x.shape))
	}
	return c.reduceAxes(c.node.op, x, axes, c.intAttr("keepdims", 1) != 0)
}

// globalPool runs GlobalMaxPool and GlobalAveragePool.
func (c *call) globalPool() (*tensor, error) {
	x, op := c.in[0], "ReduceMean"
	if len(x.shape) < 2 {
		return nil, fmt.Errorf("the shape %v has no channels", x.shape)
	}
	if c.node.op == "GlobalMaxPool" {
		op = "ReduceMax"
	}
	return c.reduceAxes(op, x, upTo(len(x.shape))[2:], true)
}

func (c *call) reduceAxes(op string, x *tensor, axes []int, keepAxes bool) (*tensor, error) {
	slices.Sort(axes)
	var shape, kept []int
	for axis, n := range x.shape {
		if !slices.Contains(axes, axis) {
			shape, kept = append(shape, n), append(kept, axis)
		} else if keepAxes {
			shape = append(shape, 1)
		}
	}
	size, err := c.reserve(shape)
	if err != nil {
		return nil, err
	}
	if op == "ReduceL1" {
		if x, err = c.leaky(x, scalar(rat.Int(-1))); err != nil {
			return nil, err
		}
	}
	count := product(pick(x.shape, axes))
	f, isSum, err := c.reducer(op, x, count)
	if err != nil {
		return nil, err
	}
	if isSum {
		c.settle(x)
	}
	if x, err = c.transposed(x, slices.Concat(kept, axes)); err != nil {
		return nil, err
	}
	if err := c.budget.Spend(x.size()); err != nil {
		return nil, err
	}
	elements, forms := x.allForms(), make([]poly.Affine, size)
	for i := range forms {
		forms[i] = f(elements[i*count : (i+1)*count : (i+1)*count])
	}
	if isSum {
		return derive(shape, forms, x).asSums(), nil
	}
	return c.layer(derive(shape, forms, x)), nil
}

// reducer returns the function that reduces count elements of x to one, and whether it is a weighted sum.
func (c *call) reducer(op string, x *tensor, count int) (f func([]poly.Affine) poly.Affine, isSum bool, err error) {
	weight := rat.Int(1)
	switch op {
	case "ReduceMax":
		return func(args []poly.Affine) poly.Affine { return c.extreme(poly.Max, x.isConstant(), args...) }, false, nil
	case "ReduceMin":
		return func(args []poly.Affine) poly.Affine { return c.extreme(poly.Min, x.isConstant(), args...) }, false, nil
	case "ReduceProd", "ReduceSumSquare", "ReduceL2":
		return func(args []poly.Affine) poly.Affine { return c.reduceNumbers(op, args) }, false, constants("its operand", x)
	case "ReduceMean":
		if count == 0 || !x.element.IsFloat() {
			return nil, false, errors.New("the mean of integers or of no values is not supported")
		}
		weight = rat.New(1, int64(count))
	}
	weights := slices.Repeat([]rat.Rat{weight}, min(count, x.size()))
	return func(args []poly.Affine) poly.Affine { return c.combine(weights, args) }, true, nil
}

func (c *call) reduceNumbers(op string, numbers []poly.Affine) poly.Affine {
	total := poly.Constant(truth(op == "ReduceProd"))
	for _, x := range numbers {
		if op == "ReduceProd" {
			total = c.scale(total, x.Bias)
		} else {
			total = c.add(total, c.scale(x, x.Bias))
		}
	}
	if op == "ReduceL2" {
		total.Bias = c.root(total.Bias)
	}
	return total
}

func (c *call) cumSum() (*tensor, error) {
	x := c.in[0]
	axes, err := positions(c.ints(c.in[1]), len(x.shape))
	if err != nil || len(axes) != 1 {
		return nil, cmp.Or(err, errors.New("it needs one axis"))
	}
	n, skip, reverse := x.shape[axes[0]], min(c.intAttr("exclusive", 0), 1), c.flag("reverse")
	return c.mix(x, axes[0], n, n, func(i int) (taps []tap) {
		for j := range n {
			if !reverse && j <= i-skip || reverse && j >= i+skip {
				taps = append(taps, tap{j, rat.Int(1)})
			}
		}
		return taps
	})
}

// A tap is one term of a weighted sum along an axis.
type tap struct {
	index  int
	weight rat.Rat
}

// mix returns the tensor whose index i along the axis, for i below length, is a sum of at most width taps on x.
func (m *machine) mix(x *tensor, axis, length, width int, taps func(i int) []tap) (*tensor, error) {
	shape := withLength(x.shape, axis, length)
	size, err := m.reserve(shape)
	if err = cmp.Or(err, m.budget.Afford(length, width), m.afford(x, size, width)); err != nil {
		return nil, err
	}
	m.settle(x)
	forms, inner := make([]poly.Affine, size), product(shape[axis+1:])
	for i := 0; i < length && size > 0 && m.err == nil; i++ {
		terms := taps(i)
		weights, args := make([]rat.Rat, len(terms)), make([]poly.Affine, len(terms))
		for line := range size / length {
			outer, k := line/inner, line%inner
			for j, term := range terms {
				weights[j], args[j] = term.weight, x.form((outer*x.shape[axis]+term.index)*inner+k)
			}
			forms[(outer*length+i)*inner+k] = m.combine(weights, args)
		}
	}
	return derive(shape, forms, x).asSums(), nil
}

// topK runs TopK, and so sorting, as a network of maxima and minima that inserts one element at a time.
func (c *call) topK() (*tensor, error) {
	x, ks := c.in[0], c.intsArg(1, "k", nil)
	axis, err := c.axis(-1, len(x.shape))
	if err != nil {
		return nil, err
	}
	if len(ks) != 1 || ks[0] < 1 || ks[0] > x.shape[axis] {
		return nil, fmt.Errorf("its k does not fit the shape %v", x.shape)
	}
	k, better, worse := ks[0], poly.Max, poly.Min
	if c.intAttr("largest", 1) == 0 {
		better, worse = worse, better
	}
	if err := c.budget.Spend(x.size() * k); err != nil {
		return nil, err
	}
	elements, err := c.cut(c.named(x), axis, ones(x.shape[axis]))
	if err != nil {
		return nil, err
	}
	var best []*tensor
	for _, next := range elements {
		for i, held := range best {
			if best[i], err = c.extremes(better, held, next); err == nil && i < k-1 {
				next, err = c.extremes(worse, held, next)
			}
			if err = cmp.Or(err, c.err); err != nil {
				return nil, err
			}
		}
		if len(best) < k {
			best = append(best, next)
		}
	}
	t, err := c.join(best, axis)
	if err != nil {
		return nil, err
	}
	return c.layer(t), nil
}
