package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// nnetUnits is the part of a .nnet header that relates raw units to the network's own coordinates.
// An input is clamped to [low, high] and becomes (x − mean) / span; an output becomes y·span + mean.
type nnetUnits struct {
	low, high   []rat.Rat
	means, span []rat.Rat // one for each input, then one for all outputs
}

func readNNet(data []byte, _ string, opts Options) (*Model, error) {
	data, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	r := nnetReader{rest: string(data)}
	sizes, units := r.header()
	if r.err != nil {
		return nil, r.err
	}
	n := &netcompile.Network{Inputs: sizes[0]}
	for l := 1; l < len(sizes) && r.err == nil; l++ {
		n.Layers = append(n.Layers, r.layer(l, sizes[l-1], sizes[l]))
	}
	if r.err == nil && r.next() != nil {
		r.fail("more numbers follow the last layer; check the sizes in the header")
	}
	if r.err != nil {
		return nil, r.err
	}
	n.Layers[len(n.Layers)-1].Thresholds = linear(sizes[len(sizes)-1])
	if opts.Normalized {
		return fromNetwork(n)
	}
	notes, err := units.apply(n, &r.budget)
	if err != nil {
		return nil, fmt.Errorf("%w; --normalized reads the network without the header's scaling", err)
	}
	return fromNetwork(n, notes...)
}

// An nnetReader reads lines of comma-separated numbers, and remembers its first error.
type nnetReader struct {
	rest   string
	line   int
	budget numeric.Budget
	err    error
}

func (r *nnetReader) fail(format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf("line %d: %w", r.line, fmt.Errorf(format, args...)))
}

// next returns the fields of the next line that is neither blank nor a comment, or nil at the end.
func (r *nnetReader) next() []string {
	for r.rest != "" {
		var line string
		line, r.rest, _ = strings.Cut(r.rest, "\n")
		r.line++
		line, _, _ = strings.Cut(line, "//")
		if fields := strings.FieldsFunc(line, func(c rune) bool { return c == ',' || c <= ' ' }); len(fields) > 0 {
			return fields
		}
	}
	return nil
}

// numbers reads a line with any of the given counts of numbers.
func (r *nnetReader) numbers(what string, parse func(string, *numeric.Budget) (rat.Rat, error), counts ...int) []rat.Rat {
	if r.err != nil {
		return nil
	}
	fields := r.next()
	if fields == nil {
		r.fail("the file ends before %s; it may have been cut short", what)
		return nil
	}
	if !slices.Contains(counts, len(fields)) {
		r.fail("expected %s, %d in all, but found %d", what, counts[0], len(fields))
		return nil
	}
	values := make([]rat.Rat, len(fields))
	for i, field := range fields {
		var err error
		if values[i], err = parse(field, &r.budget); err != nil {
			r.fail("%s: %w", what, err)
			return nil
		}
	}
	return values
}

func (r *nnetReader) counts(what string, n int) []int {
	var counts []int
	for _, x := range r.numbers(what, parseNumber, n) {
		count, ok := x.Int64()
		if !ok || count < 1 || count > numeric.MaxInputs {
			r.fail("%s must be whole numbers from 1 to %d", what, numeric.MaxInputs)
		}
		counts = append(counts, int(count))
	}
	return counts
}

func (r *nnetReader) header() (sizes []int, units nnetUnits) {
	totals := r.counts("the counts of layers, inputs, outputs and units in the widest layer", 4)
	if r.err != nil {
		return nil, units
	}
	layers, inputs, outputs := totals[0], totals[1], totals[2]
	sizes = r.counts("the layers' sizes", layers+1)
	if r.err == nil && (sizes[0] != inputs || sizes[layers] != outputs) {
		r.fail("the sizes must start with the %d inputs and end with the %d outputs of the line before", inputs, outputs)
	}
	r.next() // a flag that the format no longer uses
	units.low = r.numbers("the inputs' minima", parseNumber, inputs)
	units.high = r.numbers("the inputs' maxima", parseNumber, inputs)
	units.means = r.numbers("the means", parseFinite, inputs+1, inputs+outputs, inputs)
	units.span = r.numbers("the ranges", parseFinite, inputs+1, inputs+outputs, inputs)
	return sizes, units
}

func (r *nnetReader) layer(l, width, units int) netcompile.Layer {
	var rows []poly.Affine
	weights, bias := fmt.Sprintf("a row of layer %d's weights", l), fmt.Sprintf("a bias of layer %d", l)
	if err := r.budget.Spend(units * numeric.UnitCost); err != nil {
		r.fail("%w", err)
	}
	for len(rows) < units && r.err == nil {
		rows = append(rows, sparseForm(r.numbers(weights, parseFinite, width), rat.Rat{}))
	}
	for i := range rows {
		if values := r.numbers(bias, parseFinite, 1); values != nil {
			rows[i].Bias = values[0]
		}
	}
	return netcompile.Layer{Rows: rows, Thresholds: make([]rat.Rat, len(rows))}
}

// apply turns n into the network that takes and gives raw units.
func (u nnetUnits) apply(n *netcompile.Network, budget *numeric.Budget) (notes []string, err error) {
	clamp, err := u.clamp()
	if err != nil {
		return nil, err
	}
	sign := rat.Int(1)
	if clamp != nil {
		sign = sign.Neg()
	}
	b := poly.NewBuilder(poly.Max, nil)
	inputs := make([]poly.Affine, n.Inputs)
	for j := range inputs {
		if u.span[j].IsZero() {
			return nil, fmt.Errorf("the header gives input %d the range 0", j+1)
		}
		inputs[j] = b.Scale(poly.Affine{Weights: []poly.Weight{{Node: poly.Node(j), Value: sign}}, Bias: u.means[j].Neg()}, u.span[j].Inv())
	}
	if numeric.CheapToSum(inputs) {
		for i, row := range n.Layers[0].Rows {
			n.Layers[0].Rows[i] = b.Substitute(row, inputs)
		}
	} else {
		clamp = append(clamp, netcompile.Layer{Rows: inputs, Thresholds: linear(n.Inputs)})
	}
	last := n.Layers[len(n.Layers)-1].Rows
	for i, row := range last {
		mean, span := outputEntry(u.means[n.Inputs:], i, rat.Rat{}), outputEntry(u.span[n.Inputs:], i, rat.Int(1))
		last[i] = b.Combine([]rat.Rat{span}, []poly.Affine{row}, mean)
	}
	for _, row := range slices.Concat(n.Layers[0].Rows, last) {
		if err := budget.WeighForm(row); err != nil {
			return nil, err
		}
	}
	n.Layers = append(clamp, n.Layers...)
	notes = []string{"inputs and outputs are in the raw units of the file's header; --normalized gives the network's own coordinates"}
	if len(clamp) > 0 {
		notes = append(notes, fmt.Sprintf("the header's bounds and scaling of the inputs come first, so the file's first layer is layer %d", len(clamp)+1))
	}
	return notes, b.Err()
}

// outputEntry returns output i's entry in a list that may have one for each output, one for all, or none.
func outputEntry(list []rat.Rat, i int, absent rat.Rat) rat.Rat {
	if len(list) == 0 {
		return absent
	}
	return list[min(i, len(list)-1)]
}

// clamp returns two layers that give −min(max(x, low), high), or nil if the header sets no bounds.
// Writers of the format stand the largest float32 in for infinity.
func (u nnetUnits) clamp() ([]netcompile.Layer, error) {
	var below, above netcompile.Layer
	threshold := func(t rat.Rat) rat.Rat {
		if f, _ := t.Float64(); f < -0.99*math.MaxFloat32 {
			return rat.Inf(-1)
		}
		return t
	}
	for j, low := range u.low {
		if high := u.high[j]; low.Cmp(high) > 0 || low.IsInf() && low.Equal(high) {
			return nil, fmt.Errorf("the header bounds input %d from %v to %v, which leaves it no value", j+1, low, high)
		}
		below.Rows = append(below.Rows, poly.Node(j).Affine())
		below.Thresholds = append(below.Thresholds, threshold(low))
		above.Rows = append(above.Rows, poly.Affine{Weights: []poly.Weight{{Node: poly.Node(j), Value: rat.Int(-1)}}})
		above.Thresholds = append(above.Thresholds, threshold(u.high[j].Neg()))
	}
	if all(below.Thresholds, rat.Rat.IsInf) && all(above.Thresholds, rat.Rat.IsInf) {
		return nil, nil
	}
	return []netcompile.Layer{below, above}, nil
}
