package onnx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
)

// Field numbers, by message, of the parts of ONNX's schema that are read or written.
const (
	modelIRVersion, modelProducer, modelGraph, modelOpset, modelFunction = 1, 2, 7, 8, 25

	opsetDomain, opsetVersion = 1, 2

	graphNode, graphName, graphInitializer, graphInput, graphOutput, graphSparseInitializer = 1, 2, 5, 11, 12, 15

	functionName, functionInput, functionOutput, functionNode, functionOpset = 1, 4, 5, 7, 9
	functionDomain, functionDefault, functionOverload                        = 10, 11, 13

	nodeInput, nodeOutput, nodeName, nodeOp, nodeAttribute, nodeDomain, nodeOverload = 1, 2, 3, 4, 5, 7, 8

	attrName, attrFloat, attrInt, attrString, attrTensor, attrGraph = 1, 2, 3, 4, 5, 6
	attrFloats, attrInts, attrType, attrReference, attrSparse       = 7, 8, 20, 21, 22

	tensorDims, tensorElement, tensorFloats, tensorInt32s, tensorInt64s, tensorName = 1, 2, 4, 5, 7, 8
	tensorRaw, tensorDoubles, tensorUint64s, tensorExternal, tensorLocation         = 9, 10, 11, 13, 14

	sparseValues, sparseIndices, sparseDims = 1, 2, 3

	entryKey, entryValue = 1, 2

	valueName, valueType, typeTensor, typeElement, typeShape, shapeDim, dimValue, dimParam = 1, 2, 1, 1, 2, 1, 1, 2
)

// maxNesting limits graphs within graphs, and calls of functions by functions.
const maxNesting = 32

const openLength = -1

var (
	errDamaged = errors.New("not an ONNX file, or one that is damaged or cut short")
	errNesting = fmt.Errorf("%w: subgraphs or functions are nested more than %d deep", poly.ErrTooLarge, maxNesting)
)

type modelProto struct {
	opset     int // of the standard operators
	graph     *graphProto
	functions map[operatorID]*graphProto
}

type operatorID struct{ domain, op, overload string }

// A graphProto is the main graph, a branch of If, or the body of a function.
type graphProto struct {
	nodes        []*nodeProto
	initializers map[string]*tensorProto
	inputs       []valueProto
	outputs      []string
	opset        int                   // of a function
	defaults     map[string]*attribute // of a function
}

type nodeProto struct {
	operatorID
	name            string
	inputs, outputs []string
	attributes      map[string]*attribute
}

// An attribute holds a single number as a list of one.
type attribute struct {
	name, reference, text string
	ints                  []int
	floats                []byte // little-endian float32s
	tensor                *tensorProto
	graph                 *graphProto
}

type tensorProto struct {
	name     string
	shape    []int
	element  numeric.Element
	raw      []byte // little-endian elements
	varints  []int  // the elements, where the file stores them as integers
	external map[string]string
	indices  *tensorProto // of a sparse tensor: where its elements go
	dense    []int        // of a sparse tensor: its full shape
}

type valueProto struct {
	name    string
	element numeric.Element
	shape   []int // a length that the file leaves open is negative
	ranked  bool
}

// A field is one field of a message. The bytes of a fixed-width number are in data.
type field struct {
	number protowire.Number
	varint bool
	value  int
	data   []byte
}

func (f field) String() string { return string(f.data) }

// A decoder reads messages in place, and remembers its first error.
type decoder struct {
	budget *numeric.Budget
	depth  int
	err    error
}

func (d *decoder) fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(message) > 0 && d.err == nil {
			number, kind, tagLength := protowire.ConsumeTag(message)
			if tagLength < 0 || kind == protowire.StartGroupType {
				d.err = errDamaged
				return
			}
			message = message[tagLength:]
			length := protowire.ConsumeFieldValue(number, kind, message)
			if length < 0 {
				d.err = errDamaged
				return
			}
			f := field{number: number, varint: kind == protowire.VarintType, data: message[:length:length]}
			switch kind {
			case protowire.VarintType:
				value, _ := protowire.ConsumeVarint(message)
				f.value, f.data = int(value), nil
			case protowire.BytesType:
				f.data, _ = protowire.ConsumeBytes(f.data)
				d.err = d.budget.Spend(numeric.RecordCost) // two bytes of file can make a whole struct
			}
			if message = message[length:]; !yield(f) {
				return
			}
		}
	}
}

// appendInts appends a repeated integer field, packed or not.
func (d *decoder) appendInts(list []int, f field) []int {
	if f.varint {
		return append(list, f.value)
	}
	for data := f.data; len(data) > 0 && d.err == nil; {
		value, length := binary.Uvarint(data)
		if length <= 0 {
			d.err = errDamaged
			break
		}
		list, data, d.err = append(list, int(value)), data[length:], d.budget.Spend(1)
	}
	return list
}

func decodeModel(data []byte, budget *numeric.Budget) (*modelProto, error) {
	d := decoder{budget: budget}
	m := &modelProto{opset: 1, functions: map[operatorID]*graphProto{}}
	for f := range d.fields(data) {
		switch f.number {
		case modelGraph:
			m.graph = d.graph(f.data)
		case modelOpset:
			d.opset(f.data, &m.opset)
		case modelFunction:
			id, body := d.function(f.data)
			m.functions[id] = body
		}
	}
	if d.err == nil && m.graph == nil {
		return nil, errDamaged
	}
	return m, d.err
}

// opset sets version if the message is about the standard operators.
func (d *decoder) opset(message []byte, version *int) {
	domain, found := "", 0
	for f := range d.fields(message) {
		switch f.number {
		case opsetDomain:
			domain = domainName(f)
		case opsetVersion:
			found = f.value
		}
	}
	if domain == "" {
		*version = found
	}
}

func domainName(f field) string {
	if f.String() == "ai.onnx" {
		return ""
	}
	return f.String()
}

func (d *decoder) graph(message []byte) *graphProto {
	g := &graphProto{initializers: map[string]*tensorProto{}}
	if d.depth++; d.depth > maxNesting {
		d.err = errNesting
	}
	for f := range d.fields(message) {
		switch f.number {
		case graphNode:
			g.nodes = append(g.nodes, d.node(f.data))
		case graphInitializer:
			t := d.tensor(f.data)
			g.initializers[t.name] = t
		case graphSparseInitializer:
			t := d.sparseTensor(f.data)
			g.initializers[t.name] = t
		case graphInput:
			g.inputs = append(g.inputs, d.value(f.data))
		case graphOutput:
			g.outputs = append(g.outputs, d.value(f.data).name)
		}
	}
	d.depth--
	return g
}

func (d *decoder) function(message []byte) (id operatorID, body *graphProto) {
	body = &graphProto{defaults: map[string]*attribute{}}
	for f := range d.fields(message) {
		switch f.number {
		case functionName:
			id.op = f.String()
		case functionDomain:
			id.domain = domainName(f)
		case functionOverload:
			id.overload = f.String()
		case functionInput:
			body.inputs = append(body.inputs, valueProto{name: f.String()})
		case functionOutput:
			body.outputs = append(body.outputs, f.String())
		case functionNode:
			body.nodes = append(body.nodes, d.node(f.data))
		case functionOpset:
			d.opset(f.data, &body.opset)
		case functionDefault:
			a := d.attribute(f.data)
			body.defaults[a.name] = a
		}
	}
	return id, body
}

func (d *decoder) node(message []byte) *nodeProto {
	n := &nodeProto{attributes: map[string]*attribute{}}
	for f := range d.fields(message) {
		switch f.number {
		case nodeInput:
			n.inputs = append(n.inputs, f.String())
		case nodeOutput:
			n.outputs = append(n.outputs, f.String())
		case nodeName:
			n.name = f.String()
		case nodeOp:
			n.op = f.String()
		case nodeDomain:
			n.domain = domainName(f)
		case nodeOverload:
			n.overload = f.String()
		case nodeAttribute:
			a := d.attribute(f.data)
			n.attributes[a.name] = a
		}
	}
	return n
}

func (d *decoder) attribute(message []byte) *attribute {
	a := new(attribute)
	for f := range d.fields(message) {
		switch f.number {
		case attrName:
			a.name = f.String()
		case attrReference:
			a.reference = f.String()
		case attrString:
			a.text = f.String()
		case attrInt, attrInts:
			a.ints = d.appendInts(a.ints, f)
		case attrFloat, attrFloats:
			a.floats = append(a.floats, f.data...)
		case attrTensor:
			a.tensor = d.tensor(f.data)
		case attrSparse:
			a.tensor = d.sparseTensor(f.data)
		case attrGraph:
			a.graph = d.graph(f.data)
		}
	}
	return a
}

func (d *decoder) tensor(message []byte) *tensorProto {
	t := new(tensorProto)
	entries := map[string]string{}
	for f := range d.fields(message) {
		switch f.number {
		case tensorName:
			t.name = f.String()
		case tensorDims:
			t.shape = d.appendInts(t.shape, f)
		case tensorElement:
			t.element = numeric.Element(f.value)
		case tensorRaw, tensorFloats, tensorDoubles:
			if t.raw == nil {
				t.raw = f.data // it has no spare capacity, so appending copies it
			} else {
				t.raw = append(t.raw, f.data...)
			}
		case tensorInt32s, tensorInt64s, tensorUint64s:
			t.varints = d.appendInts(t.varints, f)
		case tensorExternal:
			entries[d.find(f.data, entryKey).String()] = d.find(f.data, entryValue).String()
		case tensorLocation:
			if f.value != 0 {
				t.external = entries
			}
		}
	}
	return t
}

func (d *decoder) sparseTensor(message []byte) *tensorProto {
	t := d.tensor(d.find(message, sparseValues).data)
	t.indices = d.tensor(d.find(message, sparseIndices).data)
	for f := range d.fields(message) {
		if f.number == sparseDims {
			t.dense = d.appendInts(t.dense, f)
		}
	}
	return t
}

func (d *decoder) value(message []byte) valueProto {
	tensorType := d.find(d.find(message, valueType).data, typeTensor).data
	shape := d.find(tensorType, typeShape)
	v := valueProto{
		name:    d.find(message, valueName).String(),
		element: numeric.Element(d.find(tensorType, typeElement).value),
		ranked:  shape.number != 0,
	}
	for f := range d.fields(shape.data) {
		if f.number == shapeDim {
			length := d.find(f.data, dimValue)
			if length.number == 0 {
				length.value = openLength
			}
			v.shape = append(v.shape, length.value)
		}
	}
	return v
}

// find returns the field of the message that has the given number, or the zero field.
func (d *decoder) find(message []byte, number protowire.Number) (found field) {
	for f := range d.fields(message) {
		if f.number == number {
			found = f
		}
	}
	return found
}
