package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
)

func (c *call) identity() (*tensor, error) { return c.in[0], nil }

func (c *call) dropout() (*tensor, error) {
	if training := c.optional(2); training != nil && (len(training.numbers) != 1 || !training.numbers[0].IsZero()) {
		return nil, errors.New("it is random in training mode; call model.eval() before exporting")
	}
	return c.in[0], nil
}

// reshape returns t under the given shape, in which one length may be −1 to take up the rest.
func reshape(t *tensor, requested []int) (*tensor, error) {
	shape := slices.Clone(requested)
	open := slices.Index(shape, -1)
	if open >= 0 {
		shape[open] = 1
	}
	size, err := numeric.Size(shape)
	if err != nil {
		return nil, err
	}
	if open >= 0 && size > 0 {
		shape[open] = t.size() / size
	}
	if product(shape) != t.size() {
		return nil, fmt.Errorf("the shape %v cannot become %v", t.shape, requested)
	}
	return t.reshaped(shape), nil
}

func (c *call) reshape() (*tensor, error) {
	x, shape := c.in[0], c.intsArg(1, "shape", nil)
	for i, n := range shape {
		if n == 0 && i < len(x.shape) && !c.flag("allowzero") {
			shape[i] = x.shape[i]
		}
	}
	return reshape(x, shape)
}

func (c *call) flatten() (*tensor, error) {
	x := c.in[0]
	axis := c.intAttr("axis", 1)
	if axis != len(x.shape) {
		var err error
		if axis, err = position("axis", axis, len(x.shape)); err != nil {
			return nil, err
		}
	}
	return x.reshaped([]int{product(x.shape[:axis]), product(x.shape[axis:])}), nil
}

func (c *call) squeeze() (*tensor, error) {
	x := c.in[0]
	axes, err := positions(c.intsArg(1, "axes", nil), len(x.shape))
	if err != nil {
		return nil, err
	}
	var shape []int
	for axis, n := range x.shape {
		if !slices.Contains(axes, axis) && (len(axes) > 0 || n != 1) {
			shape = append(shape, n)
		}
	}
	return reshape(x, shape)
}

func (c *call) unsqueeze() (*tensor, error) {
	x, axes := c.in[0], c.intsArg(1, "axes", nil)
	if _, err := numeric.Size(ones(len(x.shape) + len(axes))); err != nil {
		return nil, err
	}
	axes, err := positions(axes, len(x.shape)+len(axes))
	if err != nil {
		return nil, err
	}
	slices.Sort(axes)
	shape := slices.Clone(x.shape)
	for _, axis := range axes {
		shape = slices.Insert(shape, axis, 1)
	}
	return x.reshaped(shape), nil
}

func (c *call) transpose() (*tensor, error) {
	x := c.in[0]
	reversed := upTo(len(x.shape))
	slices.Reverse(reversed)
	order, err := positions(c.intsAttr("perm", reversed), len(x.shape))
	if err != nil {
		return nil, err
	}
	if len(order) != len(x.shape) {
		return nil, fmt.Errorf("the order %v does not fit the shape %v", order, x.shape)
	}
	return c.transposed(x, order)
}

func (c *call) expand() (*tensor, error) {
	stretched, err := c.broadcast(c.ints(c.in[1]), c.in[0])
	if err != nil {
		return nil, err
	}
	return stretched[0], nil
}

func (c *call) tile() (*tensor, error) {
	x, repeats := c.in[0], c.ints(c.in[1])
	if len(repeats) != len(x.shape) {
		return nil, fmt.Errorf("%d repeats do not fit the shape %v", len(repeats), x.shape)
	}
	for axis, n := range x.shape {
		var err error
		if x, err = c.remap(x, axis, n*repeats[axis], func(i int) int { return i % n }); err != nil {
			return nil, err
		}
	}
	return x, nil
}

// shuffle runs DepthToSpace and SpaceToDepth: each splits axes, reorders them and joins them again.
func (c *call) shuffle() (*tensor, error) {
	x, b := c.in[0], c.intAttr("blocksize", 0)
	if len(x.shape) != 4 || b < 1 {
		return nil, fmt.Errorf("blocks of %d do not fit the shape %v", b, x.shape)
	}
	n, depth, h, w := x.shape[0], x.shape[1], x.shape[2], x.shape[3]
	split, order, joined := []int{n, b, b, depth / b / b, h, w}, []int{0, 3, 4, 1, 5, 2}, []int{n, -1, h * b, w * b}
	switch {
	case c.node.op == "SpaceToDepth":
		split, order, joined = []int{n, depth, h / b, b, w / b, b}, []int{0, 3, 5, 1, 2, 4}, []int{n, -1, h / b, w / b}
	case c.textAttr("mode", "DCR") == "CRD":
		split, order = []int{n, depth / b / b, b, b, h, w}, []int{0, 1, 4, 2, 5, 3}
	}
	x, err := reshape(x, split)
	if err != nil {
		return nil, err
	}
	if x, err = c.transposed(x, order); err != nil {
		return nil, err
	}
	return reshape(x, joined)
}
