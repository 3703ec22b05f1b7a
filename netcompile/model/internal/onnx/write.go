package onnx

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// The versions written: old enough for any runtime in use, and new enough for every operator in float64.
const writtenIR, writtenOpset = 7, 13

// A message is an encoded protocol buffer.
type message []byte

func (m message) int(number protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), uint64(value))
}

func (m message) bytes(number protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), value)
}

func (m message) text(number protowire.Number, value string) message {
	return m.bytes(number, []byte(value))
}

func intAttribute(name string, value int) message {
	const intType = 2
	return message{}.text(attrName, name).int(attrInt, value).int(attrType, intType)
}

// Encode returns the ONNX file of a network whose rows have their weights in order, and notes on its precision.
func Encode(n *netcompile.Network) (data []byte, notes []string, err error) {
	w := writer{graph: message{}.text(graphName, "network")}
	if w.element, notes, err = precision(n); err != nil {
		return nil, nil, err
	}
	value, width := "input", n.Inputs
	w.graph = w.graph.bytes(graphInput, w.batchOf(value, width))
	for l, layer := range n.Layers {
		w.prefix = fmt.Sprintf("layer%d.", l+1)
		value, width = w.layer(value, width, layer), len(layer.Rows)
	}
	w.prefix = ""
	w.graph = w.graph.bytes(graphOutput, w.batchOf(w.node("Identity", "output", []string{value}), width))
	return message{}.int(modelIRVersion, writtenIR).text(modelProducer, "tropic").bytes(modelGraph, w.graph).
		bytes(modelOpset, message{}.text(opsetDomain, "").int(opsetVersion, writtenOpset)), notes, nil
}

// precision returns the narrowest type that is as exact as ONNX can be for n.
func precision(n *netcompile.Network) (element numeric.Element, notes []string, err error) {
	element = numeric.Float32
	rounded, example := 0, ""
	for l, layer := range n.Layers {
		for i, x := range numbersOf(layer) {
			f, exact := x.Float64()
			if math.IsInf(f, 0) {
				return 0, nil, fmt.Errorf("layer %d, unit %d has a number beyond the range of float64; write JSON instead", l+1, i+1)
			}
			if !exact || float64(float32(f)) != f {
				element = numeric.Float64
			}
			if !exact {
				if rounded++; rounded == 1 {
					example = fmt.Sprintf("%s in layer %d, unit %d", shortText(x, f), l+1, i+1)
				}
			}
		}
	}
	if element == numeric.Float64 {
		notes = append(notes, "the ONNX model takes and gives float64, as float32 cannot hold its weights")
	}
	if rounded > 0 {
		notes = append(notes, fmt.Sprintf("ONNX cannot hold every number exactly: it rounded %d, first %s; JSON is exact", rounded, example))
	}
	return element, notes, nil
}

func shortText(x rat.Rat, near float64) string {
	if _, _, small := x.Frac64(); small {
		return x.String()
	}
	return fmt.Sprint("about ", near)
}

// numbersOf yields each finite number of the layer with its unit.
func numbersOf(layer netcompile.Layer) iter.Seq2[int, rat.Rat] {
	return func(yield func(int, rat.Rat) bool) {
		for i, row := range layer.Rows {
			for _, w := range row.Weights {
				if !yield(i, w.Value) {
					return
				}
			}
			if t := layer.Thresholds[i]; !yield(i, row.Bias) || !t.IsInf() && !yield(i, t) {
				return
			}
		}
	}
}

type writer struct {
	graph   message
	element numeric.Element
	prefix  string // of every name
}

func (w *writer) batchOf(name string, width int) message {
	shape := message{}.bytes(shapeDim, message{}.text(dimParam, "batch")).bytes(shapeDim, message{}.int(dimValue, width))
	tensorType := message{}.int(typeElement, int(w.element)).bytes(typeShape, shape)
	return message{}.text(valueName, name).bytes(valueType, message{}.bytes(typeTensor, tensorType))
}

// node adds a node, and returns the name of its output.
func (w *writer) node(op, name string, inputs []string, attributes ...message) string {
	name = w.prefix + name
	var n message
	for _, input := range inputs {
		n = n.text(nodeInput, input)
	}
	n = n.text(nodeOutput, name).text(nodeName, name).text(nodeOp, op)
	for _, a := range attributes {
		n = n.bytes(nodeAttribute, a)
	}
	w.graph = w.graph.bytes(graphNode, n)
	return name
}

func (w *writer) initializer(name string, element numeric.Element, raw []byte, shape []int) string {
	var t message
	for _, n := range shape {
		t = t.int(tensorDims, n)
	}
	t = t.int(tensorElement, int(element)).text(tensorName, w.prefix+name).bytes(tensorRaw, raw)
	w.graph = w.graph.bytes(graphInitializer, t)
	return w.prefix + name
}

func (w *writer) floats(name string, values []float64, shape ...int) string {
	raw := make([]byte, 0, len(values)*w.element.Width())
	for _, f := range values {
		if w.element == numeric.Float32 {
			raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(float32(f)))
		} else {
			raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(f))
		}
	}
	return w.initializer(name, w.element, raw, shape)
}

func (w *writer) ints(name string, values []int, shape ...int) string {
	raw := make([]byte, 0, 8*len(values))
	for _, n := range values {
		raw = binary.LittleEndian.AppendUint64(raw, uint64(n))
	}
	return w.initializer(name, numeric.Int64, raw, shape)
}

func nearest(x rat.Rat) float64 {
	if x.IsInf() {
		return math.Inf(x.Sign())
	}
	f, _ := x.Float64()
	return f
}

// Tools that read only Gemm and Relu are common, so a layer is dense unless that wastes much space.
const denseEntries, sparsity = 1 << 14, 8

func (w *writer) layer(x string, width int, layer netcompile.Layer) string {
	units, weights := len(layer.Rows), 0
	biases, thresholds := make([]float64, units), make([]float64, units)
	for i, row := range layer.Rows {
		biases[i], thresholds[i] = nearest(row.Bias), nearest(layer.Thresholds[i])
		weights += len(row.Weights)
	}
	bias := w.floats("bias", biases, units)
	if entries := units * width; entries > denseEntries && entries > sparsity*weights {
		x = w.node("Add", "sums", []string{w.sparseProduct(x, layer.Rows), bias})
	} else {
		matrix := make([]float64, entries)
		for i, row := range layer.Rows {
			for _, weight := range row.Weights {
				matrix[i*width+int(weight.Node)] = nearest(weight.Value)
			}
		}
		x = w.node("Gemm", "sums", []string{x, w.floats("weight", matrix, units, width), bias}, intAttribute("transB", 1))
	}
	switch low, high := slices.Min(thresholds), slices.Max(thresholds); {
	case math.IsInf(high, -1):
		return x
	case low == 0 && high == 0:
		return w.node("Relu", "values", []string{x})
	}
	return w.node("Max", "values", []string{x, w.floats("threshold", thresholds, units)})
}

// sparseProduct gathers each row's inputs, scales them and adds them up. Rows go in groups of like length,
// so that padding them to a rectangle at most doubles them.
func (w *writer) sparseProduct(x string, rows []poly.Affine) string {
	var groups [bits.UintSize][]int
	for i, row := range rows {
		class := bits.Len(uint(max(len(row.Weights)-1, 0)))
		groups[class] = append(groups[class], i)
	}
	lastAxis := w.ints("axes", []int{2}, 1)
	var sums []string
	places, placed := make([]int, len(rows)), 0
	for class, group := range groups {
		if len(group) == 0 {
			continue
		}
		length := 1
		for _, i := range group {
			length = max(length, len(rows[i].Weights))
			places[i] = placed
			placed++
		}
		indices, weights := make([]int, len(group)*length), make([]float64, len(group)*length)
		for k, i := range group {
			for j, weight := range rows[i].Weights {
				indices[k*length+j], weights[k*length+j] = int(weight.Node), nearest(weight.Value)
			}
		}
		name := fmt.Sprintf("group%d.", class)
		inputs := w.node("Gather", name+"inputs", []string{x, w.ints(name+"indices", indices, len(group), length)}, intAttribute("axis", 1))
		terms := w.node("Mul", name+"terms", []string{inputs, w.floats(name+"weight", weights, len(group), length)})
		sums = append(sums, w.node("ReduceSum", name+"sums", []string{terms, lastAxis}, intAttribute("keepdims", 0)))
	}
	if len(sums) == 1 {
		return sums[0]
	}
	grouped := w.node("Concat", "grouped", sums, intAttribute("axis", 1))
	return w.node("Gather", "products", []string{grouped, w.ints("places", places, len(rows))}, intAttribute("axis", 1))
}
