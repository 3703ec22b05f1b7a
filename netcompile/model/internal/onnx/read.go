// Package onnx reads an ONNX graph as a circuit, and writes a network as an ONNX graph.
//
// The reader is an interpreter whose tensors hold exact affine forms. Operators that move, add or scale values
// act on the forms, maxima and minima add units to the circuit, and whatever does not depend on the input
// is folded to numbers. All arithmetic is that of the reals, whatever the tensors' floating-point type.
package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
)

// A Result is the function of one sample that a graph computes.
type Result struct {
	Circuit *poly.Circuit
	Notes   []string
	Head    string // the operator that was dropped from the end of every output, if any
}

// errNoBatch says that the first axis of the inputs, taken for a batch, is not one.
var errNoBatch = errors.New("the samples of the batch are not independent")

// Read interprets the bytes of an ONNX file. External data is read from the folder dir, and nowhere else.
func Read(data []byte, dir string) (*Result, error) {
	model, err := decodeModel(data, new(numeric.Budget))
	if err != nil {
		return nil, err
	}
	inputs, err := inputsOf(model.graph)
	if err != nil {
		return nil, err
	}
	batch := batchOf(inputs)
	result, err := interpret(model, dir, inputs, batch)
	switch {
	case errors.Is(err, errNoBatch):
		return interpret(model, dir, inputs, 1)
	case errors.Is(err, poly.ErrTooLarge) && batch > 1:
		return nil, fmt.Errorf("%w; export it with a batch of 1 instead of %d", err, batch)
	}
	return result, err
}

// inputsOf returns the inputs that are not weights, with an open first axis set to one sample.
func inputsOf(g *graphProto) ([]valueProto, error) {
	var inputs []valueProto
	for _, input := range g.inputs {
		if g.initializers[input.name] != nil {
			continue
		}
		if !input.ranked || input.element.Width() == 0 {
			return nil, fmt.Errorf("the input %.80q is not a numeric tensor of known shape; export the model with an example input", input.name)
		}
		for axis, length := range input.shape {
			switch {
			case axis == 0 && length <= 0:
				input.shape[0] = 1
			case length < 0:
				return nil, fmt.Errorf("axis %d of the input %.80q has no fixed length; export the model with only its batch axis dynamic", axis, input.name)
			}
		}
		if _, err := numeric.Size(input.shape); err != nil {
			return nil, fmt.Errorf("the input %.80q: %w", input.name, err)
		}
		inputs = append(inputs, input)
	}
	if len(inputs) == 0 {
		return nil, errors.New("the graph has no inputs")
	}
	return inputs, nil
}

// batchOf returns the length of a first axis that all the inputs share, or else 1.
func batchOf(inputs []valueProto) int {
	for _, input := range inputs {
		if len(input.shape) < 2 || input.shape[0] != inputs[0].shape[0] {
			return 1
		}
	}
	return inputs[0].shape[0]
}

func interpret(model *modelProto, dir string, inputs []valueProto, batch int) (*Result, error) {
	run := func(p pass) (*Result, error) {
		return (&machine{model: model, dir: dir, batch: batch, pass: p}).runModel(inputs)
	}
	result, err := run(trial)
	if !errors.Is(err, errLarge) {
		return result, err
	}
	if _, err := run(survey); err != nil {
		return nil, err
	}
	return run(full)
}

// runModel runs the graph on a batch whose first sample is the circuit's variables. A survey gives no result.
func (m *machine) runModel(inputs []valueProto) (*Result, error) {
	model, batch, count := m.model, m.batch, 0
	for _, input := range inputs {
		size, err := m.reserve(input.shape)
		if err != nil {
			return nil, err
		}
		count += size / batch
	}
	if err := numeric.CheckInputs(count); err != nil {
		return nil, err
	}
	m.builder = poly.NewBuilder(poly.Max, poly.IndexedVars("x", count))
	s := &scope{graph: model.graph, values: map[string]*tensor{}, opset: model.opset}
	variables := m.builder.Inputs()
	var names []string
	for _, input := range inputs {
		forms := slices.Repeat([]poly.Affine{foreign}, product(input.shape))
		if m.pass != survey {
			variables = variables[copy(forms[:len(forms)/batch], variables):]
		}
		s.values[input.name] = &tensor{shape: input.shape, element: input.element, forms: forms}
		names = append(names, fmt.Sprintf("%.40q", input.name))
	}
	if len(inputs) > 1 {
		m.note(fmt.Sprintf("the variables are the inputs %.400s, in that order", strings.Join(names, ", ")))
	}
	if batch > 1 {
		m.note(fmt.Sprintf("the input's first axis, of length %d, is taken for a batch; this is the function of its first sample", batch))
	}
	outputs, err := m.run(s)
	if err != nil || m.pass == survey {
		return nil, err
	}
	return m.finish(outputs)
}

// finish makes the first sample's part of the outputs the circuit's last layer.
func (m *machine) finish(outputs []*tensor) (*Result, error) {
	outputs, head, err := m.unveil(outputs)
	if err != nil {
		return nil, err
	}
	var values []poly.Affine
	pending := false
	for _, t := range outputs {
		if t.sequence != nil {
			return nil, errors.New("an output is a sequence; export a model that returns tensors")
		}
		own := t.size() / m.batch
		if err := cmp.Or(m.budget.Spend(t.size()), m.budget.Afford(own, numeric.UnitCost)); err != nil {
			return nil, err
		}
		if own*m.batch != t.size() {
			return nil, errNoBatch
		}
		for i := range t.size() {
			form := t.form(i)
			if !form.IsConstant() && isForeign(form) == (i < own) {
				return nil, errNoBatch
			}
			if i < own {
				values = append(values, form)
			}
		}
		pending = pending || t.pending
	}
	if len(values) == 0 {
		return nil, errors.New("the graph has no outputs")
	}
	if pending || !slices.EqualFunc(values, m.lastLayer, sameForm) {
		values = m.layer(&tensor{forms: m.linearUnits(values)}).forms
	}
	if m.err != nil {
		return nil, m.err
	}
	for _, value := range values {
		m.builder.Output("", value)
	}
	circuit, err := m.builder.Circuit()
	if err != nil {
		return nil, err
	}
	return &Result{Circuit: circuit, Notes: m.notes, Head: head}, nil
}

func sameForm(a, b poly.Affine) bool {
	return a.Bias.Equal(b.Bias) &&
		slices.EqualFunc(a.Weights, b.Weights, func(v, w poly.Weight) bool { return v.Node == w.Node && v.Value.Equal(w.Value) })
}
