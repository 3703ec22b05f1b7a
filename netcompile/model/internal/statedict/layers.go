package statedict

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

const (
	maxLayers     = 1 << 10
	unnamedPrefix = "arr_" // as NumPy names the arrays that it is given in a list
)

// A Layer is the affine map of one dense layer.
type Layer struct {
	Name    string
	Weights [][]rat.Rat // one row for each unit
	Biases  []rat.Rat
}

// Layers returns the dense layers from input to output, and notes on how they were chosen. The names in order,
// if there are any, settle which layers those are.
func (d Dict) Layers(order []string) (layers []Layer, notes []string, err error) {
	tensors, others, err := d.weights(order)
	if err != nil {
		return nil, nil, err
	}
	parts, err := pairUp(tensors)
	if err != nil {
		return nil, nil, err
	}
	// Tensors in alphabetical order were sorted on their way to the file.
	trustFile := d.ordered && !slices.IsSortedFunc(tensors, func(a, b *tensor) int { return strings.Compare(a.name, b.name) })
	chain, err := arrange(parts, order, trustFile)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range parts {
		if !slices.ContainsFunc(chain, func(q part) bool { return q.name == p.name }) {
			others = append(others, p.name)
		}
	}
	if len(others) > 0 {
		notes = append(notes, "left out, as no part of the network: "+listed(others))
	}
	var budget numeric.Budget
	if err := afford(chain, &budget); err != nil {
		return nil, nil, err
	}
	for _, p := range chain {
		layer, err := p.load(&budget)
		if err != nil {
			return nil, nil, err
		}
		layers = append(layers, layer)
	}
	return layers, notes, nil
}

// Names lists the layers' names for a message.
func Names(layers []Layer) string {
	return listed(mapped(layers, func(l Layer) string { return l.Name }))
}

func mapped[T any](items []T, f func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = f(item)
	}
	return texts
}

func isMatrix(t *tensor) bool { return len(t.shape) >= 2 }

// weights picks the network's tensors out of a checkpoint, and names the others.
func (d Dict) weights(order []string) (tensors []*tensor, others []string, err error) {
	matrices := map[string]int{} // in each dictionary that has a layer's weights
	var groups []string
	for _, t := range d.tensors {
		if role, _, _ := roleOf(t.name); isMatrix(t) && (role == weightRole || t.isUnnamed()) {
			if matrices[t.group]++; matrices[t.group] == 1 {
				groups = append(groups, t.group)
			}
		}
	}
	if len(groups) == 0 {
		if len(d.tensors) == 0 {
			return nil, nil, errors.New("it holds no tensors; save model.state_dict()")
		}
		return nil, nil, fmt.Errorf("none of its tensors (%s) is a matrix with a name such as fc1.weight, W1 or dense/kernel",
			listed(mapped(d.tensors, (*tensor).path)))
	}
	several := len(groups) > 1
	perLayer := several && !slices.ContainsFunc(groups, func(g string) bool { return matrices[g] > 1 })
	if several && !perLayer && len(order) == 0 {
		return nil, nil, fmt.Errorf("it holds several sets of weights (%s); save one of them, or name its layers in order with --order, each as SET.LAYER", listed(groups))
	}
	for _, t := range d.tensors {
		if matrices[t.group] == 0 && !perLayer {
			others = append(others, t.path())
			continue
		}
		if several {
			named := *t
			named.name, named.group = t.path(), ""
			t = &named
		}
		tensors = append(tensors, t)
	}
	return tensors, others, nil
}

type role int

const (
	noRole role = iota
	weightRole
	biasRole
)

// A layout says which axis of a matrix counts the units.
type layout int

const (
	eitherLayout  layout = iota
	unitsByRow           // PyTorch
	unitsByColumn        // Keras, Flax and scikit-learn
)

// roleOf reads the last word of a tensor's name, as in fc1.weight, W1, coefs_0 or dense/kernel:0.
// The rest of the name is the layer's.
func roleOf(name string) (r role, layer string, usual layout) {
	name = strings.TrimSuffix(name, ":0")
	head := strings.TrimRightFunc(name, func(c rune) bool { return !unicode.IsLetter(c) })
	before := strings.TrimRightFunc(head, unicode.IsLetter)
	layer = strings.Trim(before+strings.TrimLeft(name[len(head):], separators), separators)
	switch strings.ToLower(head[len(before):]) {
	case "weight":
		if head == name {
			usual = unitsByRow
		}
		return weightRole, layer, usual
	case "kernel", "coef", "coefs":
		return weightRole, layer, unitsByColumn
	case "w", "weights":
		return weightRole, layer, eitherLayout
	case "b", "bias", "biases", "intercept", "intercepts":
		return biasRole, layer, eitherLayout
	}
	if word, rest, ok := strings.Cut(name, "_"); ok && !strings.ContainsAny(rest, "_./") { // as in W_out
		if r, layer, _ := roleOf(word); layer == "" {
			return r, rest, eitherLayout
		}
	}
	return noRole, "", eitherLayout
}

const separators = "._/- "

func (t *tensor) isUnnamed() bool {
	_, err := strconv.Atoi(strings.TrimPrefix(t.name, unnamedPrefix))
	return err == nil
}

// A part is the tensors of one layer.
type part struct {
	name         string
	weight, bias *tensor
	usual        layout
}

func (p part) units() int  { return p.weight.shape[0] }
func (p part) inputs() int { return p.weight.shape[1] }

// pairUp gives each matrix its bias, and refuses tensors that are neither.
func pairUp(tensors []*tensor) ([]part, error) {
	if len(tensors) > 2*maxLayers {
		return nil, fmt.Errorf("%w: it holds %d tensors, and the limit is %d", poly.ErrTooLarge, len(tensors), 2*maxLayers)
	}
	if !slices.ContainsFunc(tensors, func(t *tensor) bool { return !t.isUnnamed() }) {
		return pairUnnamed(tensors)
	}
	var parts []part
	var stray []string
	find := func(name string) int { return slices.IndexFunc(parts, func(p part) bool { return p.name == name }) }
	for _, t := range tensors {
		if r, name, usual := roleOf(t.name); r == weightRole && len(t.shape) == 2 && find(name) < 0 {
			parts = append(parts, part{name: name, weight: t, usual: usual})
		} else if r != biasRole {
			stray = append(stray, t.name)
		}
	}
	for _, t := range tensors {
		if r, name, _ := roleOf(t.name); r == biasRole {
			if i := find(name); i >= 0 && parts[i].bias == nil && vectorLength(t) > 0 {
				parts[i].bias = t
			} else {
				stray = append(stray, t.name)
			}
		}
	}
	if len(stray) > 0 {
		return nil, strayError(stray)
	}
	return parts, nil
}

func strayError(names []string) error {
	return fmt.Errorf("these tensors are not the weights or biases of dense layers, and the file does not say what is done with them: %s; %s, which records the whole graph",
		listed(names), exportAdvice)
}

// vectorLength returns the length of a scalar, vector, row or column, and otherwise 0.
func vectorLength(t *tensor) int {
	size, err := numeric.Size(t.shape)
	if err != nil || t.data == nil || size > 1 && !slices.Contains(t.shape, size) {
		return 0
	}
	return size
}

// pairUnnamed pairs arrays by position: each matrix before its bias, or all the matrices and then all the biases.
func pairUnnamed(tensors []*tensor) ([]part, error) {
	tensors = slices.SortedStableFunc(slices.Values(tensors), func(a, b *tensor) int {
		return slices.Compare(numbersIn(a.name), numbersIn(b.name))
	})
	half := len(tensors) / 2
	split := len(tensors)%2 == 0 && !slices.ContainsFunc(tensors[half:], isMatrix) &&
		!slices.ContainsFunc(tensors[:half], func(t *tensor) bool { return len(t.shape) != 2 })
	var parts []part
	for i, t := range tensors {
		switch {
		case len(t.shape) == 2:
			parts = append(parts, part{name: t.name, weight: t})
		case vectorLength(t) == 0:
			return nil, strayError([]string{t.name})
		case split:
			parts[i-half].bias = t
		case len(parts) > 0 && parts[len(parts)-1].bias == nil:
			parts[len(parts)-1].bias = t
		default:
			return nil, strayError([]string{t.name})
		}
	}
	return parts, nil
}

// afford counts the units and weights of the chain by its shapes, before anything is extracted or decoded.
func afford(chain []part, budget *numeric.Budget) error {
	const unitsPerNeuron = 2 // as a leaky ReLU has
	weights := 0
	for _, p := range chain {
		size, err := numeric.Size(p.weight.shape)
		if err != nil {
			return fmt.Errorf("tensor %.80q: %w", p.weight.path(), err)
		}
		if err := budget.Spend(size + unitsPerNeuron*numeric.UnitCost*p.units()); err != nil {
			return err
		}
		weights += size
	}
	return budget.Afford(weights, 1) // decoding counts them again
}

func (p part) load(budget *numeric.Budget) (Layer, error) {
	weights, err := p.weight.values(budget)
	if err != nil {
		return Layer{}, err
	}
	layer := Layer{Name: p.name, Weights: slices.Collect(slices.Chunk(weights, p.inputs())), Biases: make([]rat.Rat, p.units())}
	if p.bias != nil {
		layer.Biases, err = p.bias.values(budget)
	}
	return layer, err
}
