package onnx

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// A labelled tensor has a distinct letter for each axis.
type labelled struct {
	*tensor
	letters string
}

// einsum runs Einsum as a matrix product for each further operand. Diagonals, as in "ii", are not supported.
func (c *call) einsum() (*tensor, error) {
	operands, result, err := parseEquation(c.textAttr("equation", ""), c.in)
	if err != nil {
		return nil, err
	}
	total := operands[0]
	for i, next := range operands[1:] {
		needed := []byte(result)
		for _, later := range operands[i+2:] {
			needed = append(needed, later.letters...)
		}
		if total, err = c.contract(total, next, string(needed)); err != nil {
			return nil, err
		}
	}
	if total, err = c.sumOut(total, result); err != nil {
		return nil, err
	}
	return c.transposed(total.tensor, total.axes(result))
}

func parseEquation(equation string, tensors []*tensor) (operands []labelled, result string, err error) {
	const ellipsis, maxOperands = "...", 8
	const unnamed = "0123456789!#$%&*" // letters for the axes that an ellipsis stands for
	errEquation := fmt.Errorf("the equation %.80q does not fit its operands, or is not supported", equation)
	left, result, explicit := strings.Cut(strings.ReplaceAll(equation, " ", ""), "->")
	terms := strings.Split(left, ",")
	if len(terms) != len(tensors) || len(terms) > maxOperands || strings.ContainsFunc(equation, func(c rune) bool { return c > 'z' }) {
		return nil, "", errEquation
	}
	repeats := func(letters string) bool { return len(slices.Compact(sorted(letters))) != len(letters) }
	widest, all := "", ""
	for i, term := range terms {
		if extra := len(tensors[i].shape) - len(term) + len(ellipsis); strings.Contains(term, ellipsis) && extra >= 0 && extra <= len(unnamed) {
			term = strings.Replace(term, ellipsis, unnamed[len(unnamed)-extra:], 1)
			widest = unnamed[len(unnamed)-max(extra, len(widest)):]
		}
		if len(term) != len(tensors[i].shape) || repeats(term) {
			return nil, "", errEquation
		}
		operands, all = append(operands, labelled{tensors[i], term}), all+term
	}
	if result = strings.Replace(result, ellipsis, widest, 1); !explicit {
		result = widest + string(slices.DeleteFunc(sorted(without(all, widest)), func(letter byte) bool {
			return bytes.Count([]byte(all), []byte{letter}) > 1
		}))
	}
	if repeats(result) || without(result, all) != "" {
		return nil, "", errEquation
	}
	return operands, result, nil
}

func sorted(letters string) []byte { return slices.Sorted(slices.Values([]byte(letters))) }

// without returns the letters that are not among the others, and among those that are.
func without(letters, others string) string {
	return string(slices.DeleteFunc([]byte(letters), func(letter byte) bool { return strings.IndexByte(others, letter) >= 0 }))
}

func among(letters, others string) string { return without(letters, without(letters, others)) }

func (t labelled) axes(letters string) []int {
	axes := make([]int, len(letters))
	for i := range axes {
		axes[i] = strings.IndexByte(t.letters, letters[i])
	}
	return axes
}

func (t labelled) lengths(letters string) []int { return pick(t.shape, t.axes(letters)) }

// sumOut adds t up along the axes whose letters are not needed.
func (c *call) sumOut(t labelled, needed string) (labelled, error) {
	unused := without(t.letters, needed)
	if unused == "" {
		return t, nil
	}
	sums, err := c.reduceAxes("ReduceSum", t.tensor, t.axes(unused), false)
	return labelled{sums, among(t.letters, needed)}, err
}

// contract multiplies a by b, and adds up along the axes whose letters are not needed.
func (c *call) contract(a, b labelled, needed string) (_ labelled, err error) {
	if a, err = c.sumOut(a, needed+b.letters); err != nil {
		return a, err
	}
	if b, err = c.sumOut(b, needed+a.letters); err != nil {
		return b, err
	}
	shared := among(a.letters, b.letters)
	stack, inner := among(shared, needed), without(shared, needed)
	if !slices.Equal(a.lengths(inner), b.lengths(inner)) {
		return a, fmt.Errorf("the shapes %v and %v cannot be multiplied", a.shape, b.shape)
	}
	var factors [2]factor
	var letters string
	var lengths []int
	for i, t := range []labelled{a, b} {
		c.settle(t.tensor)
		own := without(t.letters, shared)
		moved, err := c.transposed(t.tensor, t.axes(stack+own+inner))
		if err != nil {
			return t, err
		}
		factors[i] = rowsOf(moved.reshaped(append(t.lengths(stack), product(t.lengths(own)), product(t.lengths(inner)))))
		letters, lengths = letters+own, append(lengths, t.lengths(own)...)
	}
	t, err := c.multiply(factors[0], factors[1])
	if err != nil {
		return a, err
	}
	t, err = reshape(t, slices.Concat(t.shape[:len(stack)], lengths))
	return labelled{t, stack + letters}, err
}
