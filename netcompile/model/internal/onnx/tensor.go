package onnx

import (
	"fmt"
	"slices"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A tensor is a value in the graph, in row-major order: numbers if it is constant, and otherwise affine forms.
type tensor struct {
	shape   []int
	element numeric.Element
	numbers []rat.Rat
	forms   []poly.Affine

	// pending marks forms that are a layer's sums and have no units yet. An activation takes them as its
	// arguments; another layer first makes them linear units, so that two matrices are never multiplied.
	pending bool

	veil     *veil     // set if the value is not the forms themselves, but a function of them
	sequence []*tensor // set if the value is a list of tensors
}

func (t *tensor) isConstant() bool { return t.forms == nil }

func (t *tensor) size() int { return len(t.numbers) + len(t.forms) }

func (t *tensor) form(i int) poly.Affine {
	if t.isConstant() {
		return poly.Constant(t.numbers[i])
	}
	return t.forms[i]
}

// reshaped returns t's elements under another shape of the same size.
func (t *tensor) reshaped(shape []int) *tensor {
	u := *t
	u.shape = shape
	return &u
}

// pick returns the tensor whose elements are those of t at the offsets.
func (t *tensor) pick(shape, offsets []int) *tensor {
	u := t.reshaped(shape)
	if t.isConstant() {
		u.numbers = pick(t.numbers, offsets)
	} else {
		u.forms = pick(t.forms, offsets)
	}
	return u
}

func pick[T any](values []T, offsets []int) []T {
	picked := make([]T, len(offsets))
	for i, offset := range offsets {
		picked[i] = values[offset]
	}
	return picked
}

// derive returns the tensor of the forms, which were computed from the sources.
func derive(shape []int, forms []poly.Affine, sources ...*tensor) *tensor {
	t := &tensor{shape: shape, element: sources[0].element}
	for _, source := range sources {
		if source != nil && !source.isConstant() {
			t.forms, t.pending = forms, t.pending || source.pending
		}
	}
	if t.isConstant() {
		t.numbers = make([]rat.Rat, len(forms))
		for i, form := range forms {
			t.numbers[i] = form.Bias
		}
	}
	return t
}

// asSums marks t as a layer's sums.
func (t *tensor) asSums() *tensor {
	t.pending = !t.isConstant()
	return t
}

func scalar(x rat.Rat) *tensor { return &tensor{element: numeric.Float32, numbers: []rat.Rat{x}} }

func intVector(values []int) *tensor {
	t := &tensor{shape: []int{len(values)}, element: numeric.Int64, numbers: make([]rat.Rat, len(values))}
	for i, n := range values {
		t.numbers[i] = rat.Int(int64(n))
	}
	return t
}

// farIndex stands for any integer beyond it, such as the 2⁶³ − 1 that means "to the end". It is past every
// limit, yet products of two such numbers do not overflow.
const farIndex = 1 << 30

func clampIndex(n int) int { return min(max(n, -farIndex), farIndex) }

func toIndex(x rat.Rat) int { return int(min(max(nearest(x), -farIndex), farIndex)) }

// ints returns a constant tensor that holds a shape, axes or indices.
func (m *machine) ints(t *tensor) []int {
	if !t.isConstant() {
		m.fail(fmt.Errorf("%w: a shape or index depends on the input", errNotLinear))
	}
	values := make([]int, len(t.numbers))
	for i, x := range t.numbers {
		values[i] = toIndex(x)
	}
	return values
}

// reserve counts a new tensor against the budget, and returns its size.
func (m *machine) reserve(shape []int) (int, error) { return m.reserveAt(numeric.ValueCost, shape) }

func (m *machine) reserveAt(cost int, shape []int) (int, error) {
	size, err := numeric.Size(shape)
	if err != nil {
		return 0, err
	}
	return size, m.budget.Spend(size * cost)
}

// view returns the tensor that walks t from start by the given strides.
func (m *machine) view(t *tensor, shape, strides []int, start int) (*tensor, error) {
	cost := numeric.ValueCost
	if t.isConstant() {
		cost = 2 // as for a transposed matrix of weights
	}
	if _, err := m.reserveAt(cost, shape); err != nil {
		return nil, err
	}
	return t.pick(shape, numeric.Offsets(shape, strides, start)), nil
}

// transposed returns t with its axes in the given order.
func (m *machine) transposed(t *tensor, order []int) (*tensor, error) {
	if slices.IsSorted(order) {
		return t, nil
	}
	return m.view(t, pick(t.shape, order), pick(numeric.Strides(t.shape), order), 0)
}

// broadcastShape returns the shape to which NumPy's rules stretch both a and b.
func broadcastShape(a, b []int) ([]int, error) {
	if len(a) < len(b) {
		a, b = b, a
	}
	shape := slices.Clone(a)
	for i, n := range b {
		switch length := &shape[len(a)-len(b)+i]; {
		case *length == 1:
			*length = n
		case n != 1 && n != *length:
			return nil, fmt.Errorf("the shapes %v and %v do not broadcast", a, b)
		}
	}
	return shape, nil
}

// broadcastStrides returns the strides that walk a tensor of the shape from as if it had the given rank.
func broadcastStrides(from []int, rank int) []int {
	strides := make([]int, rank)
	for i, stride := range numeric.Strides(from) {
		if from[i] != 1 {
			strides[rank-len(from)+i] = stride
		}
	}
	return strides
}

// broadcast stretches the tensors to one shape, which also covers the given one.
func (m *machine) broadcast(shape []int, tensors ...*tensor) (stretched []*tensor, err error) {
	for _, t := range tensors {
		if shape, err = broadcastShape(shape, t.shape); err != nil {
			return nil, err
		}
	}
	size, err := m.reserve(shape)
	if err != nil {
		return nil, err
	}
	stretched = make([]*tensor, len(tensors))
	for i, t := range tensors {
		if t.size() == size {
			stretched[i] = t.reshaped(shape)
		} else if stretched[i], err = m.view(t, shape, broadcastStrides(t.shape, len(shape)), 0); err != nil {
			return nil, err
		}
	}
	return stretched, nil
}

// alongAxis returns t reshaped so that it broadcasts from the given axis of a tensor of the given rank.
func alongAxis(t *tensor, axis, rank int) *tensor {
	return t.reshaped(slices.Concat(t.shape, ones(max(rank-axis-len(t.shape), 0))))
}

func ones(n int) []int { return slices.Repeat([]int{1}, n) }

// product returns the size of a part of a valid shape.
func product(shape []int) int {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return size
}

// position resolves an index or axis that may count from the end of n.
func position(what string, i, n int) (int, error) {
	if i < -n || i >= n {
		return 0, fmt.Errorf("%s %d is out of range, as there are %d", what, i, n)
	}
	return (i + n) % n, nil
}

// positions resolves distinct axes of a tensor of the given rank.
func positions(axes []int, rank int) ([]int, error) {
	var resolved []int
	for _, axis := range axes {
		axis, err := position("axis", axis, rank)
		if err != nil {
			return nil, err
		}
		if slices.Contains(resolved, axis) {
			return nil, fmt.Errorf("axis %d is given twice", axis)
		}
		resolved = append(resolved, axis)
	}
	return resolved, nil
}

// upTo returns 0 … n−1.
func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}
