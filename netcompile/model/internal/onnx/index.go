package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func withLength(shape []int, axis, length int) []int {
	shape = slices.Clone(shape)
	shape[axis] = length
	return shape
}

// remap returns the tensor whose index i along the axis, for i below length, is x's index source(i).
// A negative source counts from the end.
func (m *machine) remap(x *tensor, axis, length int, source func(i int) int) (*tensor, error) {
	shape := withLength(x.shape, axis, length)
	size, err := m.reserve(shape)
	if err != nil {
		return nil, err
	}
	inner, offsets := product(shape[axis+1:]), make([]int, 0, size)
	for outer := 0; len(offsets) < size; outer++ {
		for i := range length {
			from, err := position("index", source(i), x.shape[axis])
			if err != nil {
				return nil, err
			}
			for k := range inner {
				offsets = append(offsets, (outer*x.shape[axis]+from)*inner+k)
			}
		}
	}
	return x.pick(shape, offsets), nil
}

// take returns the given indices of x along the axis.
func (m *machine) take(x *tensor, axis int, indices []int) (*tensor, error) {
	return m.remap(x, axis, len(indices), func(i int) int { return indices[i] })
}

func (c *call) gather() (*tensor, error) {
	x, indices := c.in[0], c.in[1]
	axis, err := c.axis(0, len(x.shape))
	if err != nil {
		return nil, err
	}
	if len(indices.shape) > 1 {
		c.settle(x) // a table of indices is the first step of a sparse layer
	}
	t, err := c.take(x, axis, c.ints(indices))
	if err != nil {
		return nil, err
	}
	return reshape(t, slices.Concat(x.shape[:axis], indices.shape, x.shape[axis+1:]))
}

func (c *call) arrayFeatureExtractor() (*tensor, error) {
	x := asMatrix(c.in[0])
	if len(c.in[0].shape) > 2 {
		x = c.in[0]
	}
	return c.take(x, len(x.shape)-1, c.ints(c.in[1]))
}

func (c *call) gatherElements() (*tensor, error) {
	x, shape, indices := c.in[0], c.in[1].shape, c.ints(c.in[1])
	axis, err := c.axis(0, len(x.shape))
	if err = cmp.Or(err, c.err, c.budget.Spend(len(indices))); err != nil {
		return nil, err
	}
	for i, n := range shape {
		if len(shape) != len(x.shape) || i != axis && n > x.shape[i] {
			return nil, fmt.Errorf("indices of shape %v do not fit the shape %v", shape, x.shape)
		}
	}
	strides := numeric.Strides(x.shape)
	offsets := numeric.Offsets(shape, withLength(strides, axis, 0), 0)
	for i, index := range indices {
		if index, err = position("index", index, x.shape[axis]); err != nil {
			return nil, err
		}
		offsets[i] += index * strides[axis]
	}
	if x.size() == 0 && len(offsets) > 0 {
		return nil, errors.New("it gathers from an empty tensor")
	}
	return x.pick(shape, offsets), nil
}

// addressed returns the shape and offsets of the parts of the first input that the second lists by coordinates.
func (c *call) addressed() (shape, offsets []int, err error) {
	x, table, coordinates := c.in[0], c.in[1].shape, c.ints(c.in[1])
	if len(table) == 0 || table[len(table)-1] < 1 || table[len(table)-1] > len(x.shape) || c.flag("batch_dims") {
		return nil, nil, fmt.Errorf("indices of shape %v into the shape %v, or batch_dims, are not supported", table, x.shape)
	}
	depth, strides := table[len(table)-1], numeric.Strides(x.shape)
	shape = slices.Concat(table[:len(table)-1], x.shape[depth:])
	if _, err := c.reserve(shape); cmp.Or(c.err, err) != nil {
		return nil, nil, cmp.Or(c.err, err)
	}
	for row := range slices.Chunk(coordinates, depth) {
		start := 0
		for axis, index := range row {
			if index, err = position("index", index, x.shape[axis]); err != nil {
				return nil, nil, err
			}
			start += index * strides[axis]
		}
		for k := range strides[depth-1] {
			offsets = append(offsets, start+k)
		}
	}
	return shape, offsets, nil
}

func (c *call) gatherND() (*tensor, error) {
	shape, offsets, err := c.addressed()
	if err != nil {
		return nil, err
	}
	return c.in[0].pick(shape, offsets), nil
}

func (c *call) scatterND() (*tensor, error) {
	x, updates := c.in[0], c.in[2]
	_, offsets, err := c.addressed()
	if err = cmp.Or(err, c.budget.Spend(x.size())); err != nil {
		return nil, err
	}
	reduction := c.textAttr("reduction", "none")
	if len(offsets) != updates.size() || reduction != "none" && reduction != "add" {
		return nil, fmt.Errorf("updates of shape %v with the reduction %.40q are not supported", updates.shape, reduction)
	}
	forms := slices.Clone(x.allForms())
	for i, offset := range offsets {
		if reduction == "add" {
			forms[offset] = c.add(forms[offset], updates.form(i))
		} else {
			forms[offset] = updates.form(i)
		}
	}
	t := derive(x.shape, forms, x, updates)
	if reduction == "add" {
		t.asSums()
	}
	return t, nil
}

func (c *call) slice() (*tensor, error) {
	x, starts, ends := c.in[0], c.intsArg(1, "starts", nil), c.intsArg(2, "ends", nil)
	steps := c.intsArg(4, "steps", ones(len(starts)))
	axes, err := positions(c.intsArg(3, "axes", upTo(len(starts))), len(x.shape))
	if err != nil {
		return nil, err
	}
	if len(starts) != len(axes) || len(ends) != len(axes) || len(steps) != len(axes) || slices.Contains(steps, 0) {
		return nil, errors.New("each axis needs a start, an end and a step other than 0")
	}
	shape, strides, offset := slices.Clone(x.shape), numeric.Strides(x.shape), 0
	for i, axis := range axes {
		n, start, end, step := shape[axis], starts[i], ends[i], steps[i]
		if start < 0 {
			start += n
		}
		if end < 0 {
			end += n
		}
		if step > 0 {
			start, end = min(max(start, 0), n), min(max(end, 0), n)
		} else {
			start, end = min(max(start, 0), n-1), min(max(end, -1), n-1)
		}
		shape[axis] = max(ceilDiv(end-start, step), 0)
		offset += start * strides[axis]
		strides[axis] *= step
	}
	return c.view(x, shape, strides, offset)
}

func ceilDiv(a, b int) int {
	if a%b != 0 && (a < 0) == (b < 0) {
		return a/b + 1
	}
	return a / b
}

// join returns the parts end to end along the axis.
func (m *machine) join(parts []*tensor, axis int) (*tensor, error) {
	shape := withLength(parts[0].shape, axis, 0)
	others := slices.Clone(shape)
	for _, part := range parts {
		if len(part.shape) != len(shape) || !slices.Equal(withLength(part.shape, axis, 0), others) {
			return nil, fmt.Errorf("the shapes %v and %v cannot be joined along axis %d", parts[0].shape, part.shape, axis)
		}
		shape[axis] += part.shape[axis]
	}
	size, err := m.reserve(shape)
	if err != nil {
		return nil, err
	}
	filled := slices.DeleteFunc(slices.Clone(parts), func(t *tensor) bool { return t.size() == 0 })
	forms, inner := make([]poly.Affine, 0, size), product(shape[axis+1:])
	for outer := 0; len(forms) < size; outer++ {
		for _, part := range filled {
			block := part.shape[axis] * inner
			for k := range block {
				forms = append(forms, part.form(outer*block+k))
			}
		}
	}
	return derive(shape, forms, parts...), nil
}

func (c *call) concat() (*tensor, error) {
	axis, err := c.axis(1, len(c.in[0].shape))
	if err != nil {
		return nil, err
	}
	return c.join(c.in, axis)
}

// cut returns consecutive parts of x along the axis, with the given lengths.
func (m *machine) cut(x *tensor, axis int, lengths []int) ([]*tensor, error) {
	if err := m.budget.Spend(len(lengths) * numeric.RecordCost); err != nil {
		return nil, err
	}
	parts, start := make([]*tensor, len(lengths)), 0
	for k, length := range lengths {
		var err error
		if parts[k], err = m.remap(x, axis, length, func(i int) int { return start + i }); err != nil {
			return nil, err
		}
		start += length
	}
	if start != x.shape[axis] {
		return nil, fmt.Errorf("its parts add up to %d, not %d", start, x.shape[axis])
	}
	return parts, nil
}

// evenParts returns count lengths that add up to total: each is the given one, until too little is left.
func evenParts(total, length, count int) []int {
	lengths := make([]int, count)
	for i := range lengths {
		lengths[i] = min(length, total)
		total -= lengths[i]
	}
	return lengths
}

func (c *call) split() ([]*tensor, error) {
	x, count := c.in[0], len(c.node.outputs)
	axis, err := c.axis(0, len(x.shape))
	if err != nil {
		return nil, err
	}
	return c.cut(x, axis, c.intsArg(1, "split", evenParts(x.shape[axis], ceilDiv(x.shape[axis], count), count)))
}

func (c *call) splitToSequence() (*tensor, error) {
	x, split := c.in[0], cmp.Or(c.optional(1), scalar(rat.Int(1)))
	axis, err := c.axis(0, len(x.shape))
	if err != nil {
		return nil, err
	}
	lengths := c.ints(split)
	if len(split.shape) == 0 && len(lengths) == 1 && lengths[0] > 0 {
		lengths = evenParts(x.shape[axis], lengths[0], ceilDiv(x.shape[axis], lengths[0]))
	}
	parts, err := c.cut(x, axis, lengths)
	if c.optional(1) == nil && c.intAttr("keepdims", 1) == 0 {
		for _, part := range parts {
			part.shape = slices.Delete(part.shape, axis, axis+1)
		}
	}
	return &tensor{sequence: parts}, err
}

func (c *call) sequenceAt() (*tensor, error) {
	index := c.ints(c.in[1])
	if len(index) != 1 {
		return nil, errors.New("its position must be one number")
	}
	i, err := position("position", index[0], len(c.in[0].sequence))
	if err != nil {
		return nil, err
	}
	return c.in[0].sequence[i], nil
}

func (c *call) pad() (*tensor, error) {
	x, pads := c.in[0], c.intsArg(1, "pads", c.intsAttr("paddings", nil))
	axes, err := positions(c.intsArg(3, "axes", upTo(len(x.shape))), len(x.shape))
	if err != nil {
		return nil, err
	}
	value := cmp.Or(c.optional(2), scalar(c.floatAttr("value", 0)))
	if len(pads) != 2*len(axes) || value.size() != 1 {
		return nil, fmt.Errorf("it needs one value and %d amounts of padding, not %d and %d", 2*len(axes), value.size(), len(pads))
	}
	for i, axis := range axes {
		if before, after := pads[i], pads[len(axes)+i]; before != 0 || after != 0 {
			if x, err = c.padAxis(x, value, axis, before, after); err != nil {
				return nil, err
			}
		}
	}
	return x, nil
}

// padAxis pads one axis. Negative amounts crop it first.
func (c *call) padAxis(x, value *tensor, axis, before, after int) (*tensor, error) {
	first := max(-before, 0)
	n := x.shape[axis] - first - max(-after, 0)
	length, mode := x.shape[axis]+before+after, c.textAttr("mode", "constant")
	if n < 1 && mode != "constant" {
		return nil, errors.New("it has no values to pad with")
	}
	modulo := func(i, period int) int { return (i%period + period) % period }
	var source func(i int) int // from a position relative to the first value that is kept
	switch mode {
	case "constant":
		filler, err := c.view(value, withLength(x.shape, axis, 1), make([]int, len(x.shape)), 0)
		if err != nil {
			return nil, err
		}
		if x, err = c.join([]*tensor{x, filler}, axis); err != nil {
			return nil, err
		}
		source = func(i int) int {
			if i < 0 || i >= n {
				return x.shape[axis] - 1 - first
			}
			return i
		}
	case "edge":
		source = func(i int) int { return min(max(i, 0), n-1) }
	case "wrap":
		source = func(i int) int { return modulo(i, n) }
	case "reflect":
		period := max(2*n-2, 1)
		source = func(i int) int { return min(modulo(i, period), modulo(-i, period)) }
	default:
		return nil, fmt.Errorf("the mode %.40q is not supported", mode)
	}
	return c.remap(x, axis, length, func(i int) int { return first + source(i-max(before, 0)) })
}
