package model

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

const networkFormat, networkVersion = "tropic-network", 1

const layerExample = `{"weights": [[1, -1]], "bias": [0], "activation": "relu"}`

var (
	layerKeys  = []string{"weights", "bias", "activation", "threshold"}
	remarkKeys = []string{"name", "comment", "note", "description"}
)

// ReadJSON reads a network in the JSON format that [WriteJSON] writes, or a trained model.
func ReadJSON(r io.Reader) (*Model, error) {
	data, err := readAll(r)
	if err != nil {
		return nil, err
	}
	return readJSON(data, "", Options{})
}

func readJSON(data []byte, _ string, _ Options) (*Model, error) {
	data, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	root, err := parseJSON(data)
	if err != nil {
		return nil, err
	}
	if isTrained(root) {
		return openTrained(root)
	}
	n, err := jsonNetwork(root)
	if err != nil {
		return nil, err
	}
	return fromNetwork(n)
}

func jsonNetwork(root jsonValue) (*netcompile.Network, error) {
	errNoLayers := errors.New(`a network needs a list of one or more "layers", as in {"layers": [` + layerExample + `]}`)
	if !root.isObject() {
		return nil, errNoLayers
	}
	isReport := false
	fields, err := root.fields([]string{"format", "version", "inputs", "layers"}, func(key string) error {
		if slices.ContainsFunc(layerKeys, func(known string) bool {
			return strings.TrimSuffix(strings.ToLower(key), "s") == strings.TrimSuffix(known, "s")
		}) {
			return fmt.Errorf(`%q has no effect outside a layer; give it in each of the "layers"`, key)
		}
		isReport = isReport || key == "input"
		return nil // other programs keep their own records here
	})
	if err != nil {
		return nil, err
	}
	if version, _ := strconv.Atoi(fields["version"].text()); fields["format"].text() == networkFormat && version > networkVersion {
		return nil, fmt.Errorf("the file has version %d of the format, and this release reads up to %d; upgrade tropic", version, networkVersion)
	}
	if isReport && fields["layers"] == "" {
		return nil, errors.New("this is a report, not a network; to keep a function for later commands, write it to a .trop file")
	}
	if !fields["layers"].isArray() {
		return nil, errNoLayers
	}
	r := jsonReader{width: unknownWidth}
	if inputs, ok := fields["inputs"]; ok {
		if r.width, err = strconv.Atoi(inputs.text()); err != nil || r.width < 0 {
			return nil, fmt.Errorf(`"inputs" is %.40s, but must be the number of inputs`, inputs)
		}
	}
	n := new(netcompile.Network)
	for l, value := range fields["layers"].items() {
		r.place = fmt.Sprintf("layer %d", l+1)
		layer, err := r.layer(value)
		if err != nil {
			return nil, err
		}
		if l == 0 {
			n.Inputs = r.width
		}
		n.Layers, r.width = append(n.Layers, layer), len(layer.Rows)
	}
	if len(n.Layers) == 0 {
		return nil, errNoLayers
	}
	return n, numeric.CheckInputs(n.Inputs)
}

const unknownWidth = -1

type jsonReader struct {
	budget numeric.Budget
	place  string // the layer being read
	width  int    // how many values it takes
}

func (r *jsonReader) layer(value jsonValue) (layer netcompile.Layer, err error) {
	if !value.isObject() {
		return layer, fmt.Errorf("%s: a layer looks like %s", r.place, layerExample)
	}
	fields, err := value.fields(layerKeys, func(key string) error {
		if slices.Contains(remarkKeys, key) {
			return nil
		}
		return fmt.Errorf(`unknown key %.40q; a layer has "weights", "bias", and "activation" or "threshold"`, key)
	})
	if err != nil {
		return layer, fmt.Errorf("%s: %w", r.place, err)
	}
	if fields["weights"].isArray() {
		for i, item := range fields["weights"].items() {
			weights, err := r.row(item)
			if err = cmp.Or(err, r.budget.Spend(numeric.UnitCost)); err != nil {
				return layer, fmt.Errorf("%s, unit %d: %w", r.place, i+1, err)
			}
			layer.Rows = append(layer.Rows, poly.Affine{Weights: weights})
		}
	}
	units := len(layer.Rows)
	if units == 0 {
		return layer, fmt.Errorf(`%s: "weights" must be a list with one row for each unit, as in [[1, -1], [0, 2]]`, r.place)
	}
	if value, ok := fields["bias"]; ok {
		biases, err := r.vector("bias", value, units, parseFinite)
		if err != nil {
			return layer, err
		}
		for i, bias := range biases {
			layer.Rows[i].Bias = bias
		}
	}
	layer.Thresholds, err = r.thresholds(fields["activation"], fields["threshold"], units)
	return layer, err
}

func (r *jsonReader) thresholds(activation, list jsonValue, units int) ([]rat.Rat, error) {
	const remedy = `give "activation": "relu" or "linear", or a "threshold" for each unit`
	switch name := strings.ToLower(activation.text()); {
	case activation != "" && list != "":
		return nil, fmt.Errorf(`%s has both "activation" and "threshold"; remove one`, r.place)
	case list != "":
		return r.vector("threshold", list, units, parseThreshold)
	case activation == "":
		return nil, fmt.Errorf("%s has no activation; %s", r.place, remedy)
	case name == "relu":
		return make([]rat.Rat, units), nil
	case name == "linear" || name == "identity":
		return linear(units), nil
	}
	return nil, fmt.Errorf("%s: unknown activation %.40s; %s", r.place, activation, remedy)
}

// linear returns the thresholds of a layer with no activation.
func linear(units int) []rat.Rat { return slices.Repeat([]rat.Rat{rat.Inf(-1)}, units) }

func parseThreshold(text string, budget *numeric.Budget) (rat.Rat, error) {
	t, err := parseNumber(text, budget)
	if err == nil && t.Equal(rat.Inf(1)) {
		err = errors.New(`it is +inf; a linear unit has the threshold "-inf"`)
	}
	return t, err
}

func (r *jsonReader) vector(key string, list jsonValue, units int, parse func(string, *numeric.Budget) (rat.Rat, error)) ([]rat.Rat, error) {
	if !list.isArray() {
		return nil, fmt.Errorf("%s: %q must be a list with one number for each unit", r.place, key)
	}
	values, count := make([]rat.Rat, units), 0
	for i, item := range list.items() {
		if count++; i < units {
			var err error
			if values[i], err = parse(item.text(), &r.budget); err != nil {
				return nil, fmt.Errorf("%s, unit %d: %s: %w", r.place, i+1, key, withNumberHint(err))
			}
		}
	}
	if count != units {
		return nil, fmt.Errorf(`%s: %q has length %d, but "weights" has length %d; each needs one entry for each unit`, r.place, key, count, units)
	}
	return values, nil
}

func (r *jsonReader) row(value jsonValue) ([]poly.Weight, error) {
	if value.isObject() {
		return r.sparseRow(value)
	}
	if !value.isArray() {
		return nil, errors.New(`a row of weights is a list such as [1, 0, -1], or an object such as {"0": 1, "2": -1}`)
	}
	weights, count := make([]poly.Weight, 0, min(max(r.width, 0), len(value)/8)), 0
	for j, item := range value.items() {
		x, err := parseFinite(item.text(), &r.budget)
		if err != nil {
			return nil, fmt.Errorf("weight %d: %w", j+1, withNumberHint(err))
		}
		if count++; !x.IsZero() {
			weights = append(weights, poly.Weight{Node: poly.Node(j), Value: x})
		}
	}
	if r.width == unknownWidth {
		r.width = count
	}
	if count != r.width {
		return nil, fmt.Errorf("the row has length %d, not %d; it needs one weight for each value that enters the layer", count, r.width)
	}
	return weights, nil
}

func (r *jsonReader) sparseRow(value jsonValue) ([]poly.Weight, error) {
	if r.width == unknownWidth {
		return nil, errors.New(`a sparse row does not show how many inputs there are; add "inputs" beside "layers"`)
	}
	var weights []poly.Weight
	for key, item := range value.members() {
		j, err := strconv.Atoi(key)
		if err != nil || j < 0 || j >= r.width {
			return nil, fmt.Errorf("the key %.40q must be a position from 0 to %d", key, r.width-1)
		}
		x, err := parseFinite(item.text(), &r.budget)
		if err != nil {
			return nil, fmt.Errorf("weight %q: %w", key, withNumberHint(err))
		}
		weights = append(weights, poly.Weight{Node: poly.Node(j), Value: x})
	}
	slices.SortFunc(weights, func(a, b poly.Weight) int { return cmp.Compare(a.Node, b.Node) })
	for i := 1; i < len(weights); i++ {
		if weights[i].Node == weights[i-1].Node {
			return nil, fmt.Errorf("position %d is given twice; remove one", weights[i].Node)
		}
	}
	return slices.DeleteFunc(weights, func(w poly.Weight) bool { return w.Value.IsZero() }), nil
}

func withNumberHint(err error) error {
	if errors.Is(err, rat.ErrSyntax) {
		return fmt.Errorf(`%w; write a decimal such as -0.25 or a fraction such as "1/3"`, err)
	}
	return err
}
