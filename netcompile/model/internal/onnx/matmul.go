package onnx

import (
	"fmt"
	"slices"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A factor is one side of a matrix product, seen as a stack of matrices that are lists of vectors: the rows of
// the left side or the columns of the right. Strides spare transposing it.
type factor struct {
	*tensor
	stack         []int
	count, length int // vectors in a matrix, and elements in a vector
	next, step    int // the distance between vectors, and between the elements of one
}

// rowsOf and columnsOf need a tensor with at least two axes.
func rowsOf(t *tensor) factor {
	rank := len(t.shape)
	return factor{t, t.shape[:rank-2], t.shape[rank-2], t.shape[rank-1], t.shape[rank-1], 1}
}

func columnsOf(t *tensor) factor {
	f := rowsOf(t)
	f.count, f.length, f.next, f.step = f.length, f.count, f.step, f.next
	return f
}

// vector returns the elements of vector i of the given matrix, using buffer if they are not adjacent.
func vector[T any](f factor, elements []T, matrix, i int, buffer []T) []T {
	start := matrix*f.count*f.length + i*f.next
	if f.step == 1 && f.length > 0 {
		return elements[start:][:f.length]
	}
	for k := range buffer {
		buffer[k] = elements[start+k*f.step]
	}
	return buffer
}

// multiply returns the products of the rows with the columns.
func (m *machine) multiply(rows, columns factor) (*tensor, error) {
	if rows.length != columns.length {
		return nil, fmt.Errorf("the shapes %v and %v cannot be multiplied", rows.shape, columns.shape)
	}
	stack, err := broadcastShape(rows.stack, columns.stack)
	if err != nil {
		return nil, err
	}
	shape := slices.Concat(stack, []int{rows.count, columns.count})
	size, err := m.reserve(shape)
	if err != nil {
		return nil, err
	}
	values, weights, valueStride, weightStride := rows, columns, columns.count, 1
	if !columns.isConstant() {
		values, weights, valueStride, weightStride = columns, rows, 1, columns.count
	}
	if !weights.isConstant() {
		return nil, errProduct
	}
	if err := m.afford(values.tensor, size, rows.length); err != nil {
		return nil, err
	}
	m.settle(values.tensor)
	inputs, forms := values.allForms(), make([]poly.Affine, size)
	formBuffer, weightBuffer := make([]poly.Affine, rows.length), make([]rat.Rat, rows.length)
	weightMatrices := numeric.Offsets(stack, broadcastStrides(weights.stack, len(stack)), 0)
	for s, matrix := range numeric.Offsets(stack, broadcastStrides(values.stack, len(stack)), 0) {
		for i := 0; i < values.count && weights.count > 0 && m.err == nil; i++ {
			x := vector(values, inputs, matrix, i, formBuffer)
			skip := slices.ContainsFunc(x, isForeign)
			for j := range weights.count {
				sum := foreign
				if !skip {
					sum = m.combine(vector(weights, weights.numbers, weightMatrices[s], j, weightBuffer), x)
				}
				forms[s*rows.count*columns.count+i*valueStride+j*weightStride] = sum
			}
		}
	}
	return derive(shape, forms, rows.tensor, columns.tensor).asSums(), nil
}

// allForms returns t's elements as forms.
func (t *tensor) allForms() []poly.Affine {
	if !t.isConstant() {
		return t.forms
	}
	forms := make([]poly.Affine, t.size())
	for i := range forms {
		forms[i] = t.form(i)
	}
	return forms
}

func (c *call) matMul() (*tensor, error) {
	a, b := c.in[0], c.in[1]
	if len(a.shape) == 0 || len(b.shape) == 0 {
		return nil, fmt.Errorf("the shapes %v and %v cannot be multiplied", a.shape, b.shape)
	}
	c.settle(a)
	c.settle(b)
	if len(a.shape) == 1 {
		a = a.reshaped([]int{1, a.size()})
	}
	if len(b.shape) == 1 {
		b = b.reshaped([]int{b.size(), 1})
	}
	t, err := c.multiply(rowsOf(a), columnsOf(b))
	if err != nil {
		return nil, err
	}
	rank := len(t.shape)
	if len(c.in[1].shape) == 1 {
		t.shape = t.shape[:rank-1]
	}
	if len(c.in[0].shape) == 1 {
		t.shape = slices.Delete(t.shape, rank-2, rank-1)
	}
	return t, nil
}

func (c *call) gemm() (*tensor, error) {
	c.settle(c.in[0])
	c.settle(c.in[1])
	a, b := asMatrix(c.in[0]), asMatrix(c.in[1])
	rows, columns := rowsOf(a), columnsOf(b)
	if c.flag("transA") {
		rows = columnsOf(a)
	}
	if c.flag("transB") {
		columns = rowsOf(b)
	}
	t, err := c.multiply(rows, columns)
	if err != nil {
		return nil, err
	}
	t = c.scaled(t, c.floatAttr("alpha", 1))
	if bias := c.optional(2); bias != nil {
		return c.plus(t, c.scaled(bias, c.floatAttr("beta", 1)))
	}
	return t, nil
}

// asMatrix flattens all axes but the first, as early exporters expect of Gemm.
func asMatrix(t *tensor) *tensor {
	if len(t.shape) < 2 {
		return t.reshaped([]int{1, t.size()})
	}
	return t.reshaped([]int{t.shape[0], product(t.shape[1:])})
}

func (c *call) linearRegressor() (*tensor, error) {
	if transform := c.textAttr("post_transform", "NONE"); transform != "NONE" {
		return nil, fmt.Errorf("its transform %.40q is %w", transform, errNotLinear)
	}
	weights, err := reshape(c.floatsAttr("coefficients"), []int{c.intAttr("targets", 1), -1})
	if err != nil {
		return nil, err
	}
	t, err := c.multiply(rowsOf(asMatrix(c.in[0])), rowsOf(weights))
	if intercepts := c.floatsAttr("intercepts"); err == nil && intercepts.size() > 0 {
		return c.plus(t, intercepts)
	}
	return t, err
}
