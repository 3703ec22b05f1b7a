package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/rat"
)

// A scope holds the values of one graph. A branch of If also sees those of the graph around it.
type scope struct {
	graph      *graphProto
	outer      *scope
	values     map[string]*tensor
	opset      int
	attributes map[string]*attribute // of the function being run
}

func (m *machine) lookup(s *scope, name string) (*tensor, error) {
	for ; s != nil; s = s.outer {
		if t, ok := s.values[name]; ok {
			return t, nil
		}
		if stored, ok := s.graph.initializers[name]; ok {
			t, err := m.load(stored)
			if err != nil {
				return nil, &placedError{fmt.Sprintf("tensor %.80q", name), err}
			}
			s.values[name] = t
			return t, nil
		}
	}
	return nil, fmt.Errorf("no earlier node gives the value %.80q; the file is damaged", name)
}

// A placedError names the node or tensor at fault.
type placedError struct {
	place string
	err   error
}

func (e *placedError) Error() string { return e.place + ": " + e.err.Error() }
func (e *placedError) Unwrap() error { return e.err }

func (n *nodeProto) String() string {
	op := n.op
	if n.domain != "" {
		op = n.domain + "." + op
	}
	op = strings.Trim(fmt.Sprintf("%.80q", op), `"`)
	if n.name == "" && len(n.outputs) > 0 {
		return fmt.Sprintf("%s node with output %.80q", op, n.outputs[0])
	}
	return fmt.Sprintf("%s node %.80q", op, n.name)
}

// run evaluates the nodes that the outputs of s's graph depend on, and returns those outputs.
func (m *machine) run(s *scope) ([]*tensor, error) {
	defer func() { m.depth-- }()
	if m.depth++; m.depth > maxNesting {
		return nil, errNesting
	}
	if err := m.budget.Spend(len(s.graph.nodes) * nodeCost); err != nil {
		return nil, err
	}
	for _, n := range liveNodes(s.graph) {
		results, err := m.runNode(s, n)
		if err = cmp.Or(m.err, err); err != nil {
			if _, placed := errors.AsType[*placedError](err); !placed {
				err = &placedError{n.String(), err}
			}
			return nil, err
		}
		for i, name := range n.outputs {
			if i < len(results) {
				s.values[name] = results[i]
			} else {
				s.values[name] = &tensor{veil: &veil{kind: unknown, node: n}}
			}
		}
	}
	outputs := make([]*tensor, len(s.graph.outputs))
	for i, name := range s.graph.outputs {
		var err error
		if outputs[i], err = m.lookup(s, name); err != nil {
			return nil, err
		}
		if outputs[i] == nil {
			return nil, fmt.Errorf("the output %.80q has no value", name)
		}
	}
	return outputs, nil
}

// nodeCost is how many numbers a node counts for each time it runs, which bounds calls that multiply.
const nodeCost = 64

func liveNodes(g *graphProto) []*nodeProto {
	needed := map[string]bool{}
	for _, name := range g.outputs {
		needed[name] = true
	}
	var live []*nodeProto
	for _, n := range slices.Backward(g.nodes) {
		if slices.ContainsFunc(n.outputs, func(name string) bool { return name != "" && needed[name] }) {
			live = append(live, n)
			markReads(n, needed)
		}
	}
	slices.Reverse(live)
	return live
}

// markReads marks the names that n reads, those in its branches included.
func markReads(n *nodeProto, needed map[string]bool) {
	for _, name := range n.inputs {
		needed[name] = true
	}
	for _, a := range n.attributes {
		if a.graph != nil {
			for _, name := range a.graph.outputs {
				needed[name] = true
			}
			for _, inner := range a.graph.nodes {
				markReads(inner, needed)
			}
		}
	}
}

func (m *machine) runNode(s *scope, n *nodeProto) ([]*tensor, error) {
	c := &call{machine: m, scope: s, node: n, in: make([]*tensor, len(n.inputs))}
	if err := m.budget.Spend(len(n.inputs) + len(n.outputs) + len(n.attributes)); err != nil {
		return nil, err
	}
	for i, name := range n.inputs {
		if name != "" {
			var err error
			if c.in[i], err = m.lookup(s, name); err != nil {
				return nil, err
			}
		}
	}
	if body, ok := m.model.functions[n.operatorID]; ok {
		return c.function(body)
	}
	op, known := operatorFor(n.operatorID)
	if known && !op.sequences && slices.ContainsFunc(c.in, func(t *tensor) bool { return t != nil && t.sequence != nil }) {
		return nil, errors.New("it is given a sequence in place of a tensor")
	}
	if slices.ContainsFunc(c.in, isVeiled) {
		if t, err := c.throughVeil(); t != nil || err != nil {
			return []*tensor{t}, err
		}
	}
	if !known {
		return nil, unsupported(n)
	}
	required := c.in[:min(op.inputs, len(c.in))]
	if op.variadic {
		required = c.in
	}
	if len(c.in) < op.inputs || slices.Contains(required, nil) {
		return nil, errors.New("an input is missing; the file is damaged")
	}
	if op.several != nil {
		return op.several(c)
	}
	t, err := op.one(c)
	return []*tensor{t}, err
}

// A call is one node with the values of its inputs, among which an omitted one is nil.
type call struct {
	*machine
	scope *scope
	node  *nodeProto
	in    []*tensor
}

// function runs the body of a function that the model defines.
func (c *call) function(body *graphProto) ([]*tensor, error) {
	if err := c.budget.Spend(len(body.inputs) + len(body.outputs) + len(body.defaults)); err != nil {
		return nil, err
	}
	s := &scope{graph: body, values: map[string]*tensor{}, opset: cmp.Or(body.opset, c.scope.opset), attributes: maps.Clone(body.defaults)}
	for i, input := range body.inputs {
		s.values[input.name] = c.optional(i)
	}
	for name := range c.node.attributes {
		if a := c.attribute(name); a != nil {
			s.attributes[name] = a
		}
	}
	return c.run(s)
}

// branch runs If, whose condition must be constant.
func (c *call) branch() ([]*tensor, error) {
	if !c.in[0].isConstant() || c.in[0].size() != 1 {
		return nil, fmt.Errorf("%w: its condition depends on the input", errNotLinear)
	}
	name := "then_branch"
	if c.in[0].numbers[0].IsZero() {
		name = "else_branch"
	}
	a := c.attribute(name)
	if a == nil || a.graph == nil {
		return nil, fmt.Errorf("it has no %s", name)
	}
	return c.run(&scope{graph: a.graph, outer: c.scope, values: map[string]*tensor{}, opset: c.scope.opset, attributes: c.scope.attributes})
}

func (c *call) optional(i int) *tensor {
	if i < len(c.in) {
		return c.in[i]
	}
	return nil
}

func (c *call) attribute(name string) *attribute {
	a := c.node.attributes[name]
	if a != nil && a.reference != "" {
		return c.scope.attributes[a.reference]
	}
	return a
}

func (c *call) intsAttr(name string, absent []int) []int {
	a := c.attribute(name)
	if a == nil {
		return absent
	}
	c.fail(c.budget.Spend(len(a.ints)))
	values := make([]int, len(a.ints))
	for i, n := range a.ints {
		values[i] = clampIndex(n)
	}
	return values
}

// intAttr returns an integer attribute. One that is present but empty is 0, which some writers leave out.
func (c *call) intAttr(name string, absent int) int {
	return append(c.intsAttr(name, []int{absent}), 0)[0]
}

func (c *call) flag(name string) bool { return c.intAttr(name, 0) != 0 }

func (c *call) floatsAttr(name string) *tensor {
	var data []byte
	if a := c.attribute(name); a != nil {
		data = a.floats
	}
	numbers, err := numeric.Float32.Decode(data, len(data)/4, &c.budget)
	c.fail(err)
	return &tensor{shape: []int{len(numbers)}, element: numeric.Float32, numbers: numbers}
}

func (c *call) floatAttr(name string, absent float32) rat.Rat {
	if c.attribute(name) == nil {
		x, _ := rat.FromFloat(float64(absent))
		return x
	}
	return append(c.floatsAttr(name).numbers, rat.Rat{})[0]
}

func (c *call) textAttr(name, absent string) string {
	if a := c.attribute(name); a != nil {
		return cmp.Or(a.text, absent)
	}
	return absent
}

// intsArg returns a list that is input i in later opsets and an attribute in earlier ones.
func (c *call) intsArg(i int, name string, absent []int) []int {
	if t := c.optional(i); t != nil {
		return c.ints(t)
	}
	return c.intsAttr(name, absent)
}

// axis returns the attribute "axis" as a position among rank axes.
func (c *call) axis(absent, rank int) (int, error) {
	return position("axis", c.intAttr("axis", absent), rank)
}

// constants refuses the node if any of the tensors, which have the given role, depends on the input.
func constants(role string, tensors ...*tensor) error {
	if slices.ContainsFunc(tensors, func(t *tensor) bool { return t != nil && !t.isConstant() }) {
		return fmt.Errorf("%w: %s depends on the input", errNotLinear, role)
	}
	return nil
}
