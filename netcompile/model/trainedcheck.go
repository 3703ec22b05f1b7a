package model

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("the model is damaged: %s; train it again", fmt.Sprintf(format, args...))
}

// Check reports whether the parts of t fit together. The methods of t, and package learn, call it themselves.
func (t *Trained) Check() error {
	if t == nil {
		return ErrNotTrained
	}
	if t.Inputs < 1 {
		return damaged(`"inputs" must be positive`)
	}
	if err := cmp.Or(checkRows("offset", t.Inputs, t.Scaling.Offset), checkRows("scale", t.Inputs, t.Scaling.Scale)); err != nil {
		return err
	}
	if slices.Min(t.Scaling.Scale) < 0 || slices.Max(t.Scaling.Scale) == 0 {
		return damaged(`"scale" needs a positive entry, and can have no negative one`)
	}
	if t.Columns != nil && len(t.Columns) != t.Inputs {
		return damaged(`it has %d "columns" for %d inputs`, len(t.Columns), t.Inputs)
	}
	switch {
	case !slices.Contains([]Kind{Tropical, ReLU, LDR, SOM, GNG, ENM}, t.Kind):
		return damaged("the kind %.40q is unknown", t.Kind)
	case t.Kind == ReLU:
		return checkLayers(t.Layers, t.Inputs, len(t.Classes))
	case t.Kind == Tropical && t.Tropical != nil:
		return t.Tropical.check(t.Inputs, len(t.Classes))
	case t.Kind == LDR && t.LDR != nil:
		return t.LDR.check(t.Inputs, len(t.Classes))
	case t.Kind.IsMap() && t.Map != nil:
		return t.Map.check(t.Kind, t.Inputs, len(t.Classes))
	}
	return damaged("it lacks the weights of its kind, %s", t.Kind)
}

// IsMap reports whether models of the kind are a [Map], which needs no classes to learn from.
func (k Kind) IsMap() bool { return k == SOM || k == GNG || k == ENM }

func checkRows(key string, width int, rows ...[]float64) error {
	if len(rows) == 0 || width == 0 {
		return damaged("%q is empty", key)
	}
	for _, row := range rows {
		if len(row) != width {
			return damaged("%q has %d numbers where %d belong", key, len(row), width)
		}
		if slices.ContainsFunc(row, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
			return damaged("%q has a number that is not finite", key)
		}
	}
	return nil
}

func checkLayers(layers []DenseLayer, width, classes int) error {
	for l, layer := range layers {
		if err := cmp.Or(checkRows("weights", width, layer.Weights...), checkRows("bias", len(layer.Weights), layer.Bias)); err != nil {
			return err
		}
		if last := l == len(layers)-1; last && layer.Activation != "linear" || !last && layer.Activation != "relu" {
			return damaged(`the last layer must be "linear", and the others "relu"`)
		}
		width = len(layer.Weights)
	}
	if len(layers) == 0 || width != classes {
		return damaged(`the last of its "layers" needs a unit for each of the %d classes`, classes)
	}
	return nil
}

func (s *TropicalSums) check(inputs, classes int) error {
	if err := cmp.Or(checkRows("weights", 2*inputs+1, s.Weights...), checkRows("bias", classes, s.Bias)); err != nil {
		return err
	}
	if len(s.Weights)%classes != 0 {
		return damaged("%d units cannot be shared evenly among %d classes", len(s.Weights), classes)
	}
	return nil
}

func (s *StructuredNet) check(inputs, classes int) error {
	if len(s.G) != max(len(s.H), 1) {
		return damaged(`"g" and "h" need the same number of rows`)
	}
	n := len(s.G[0])
	if bits.OnesCount(uint(n)) != 1 || n < max(2, inputs, len(s.Bias)) {
		return damaged(`the length of a row of "g" must be a power of two that covers the inputs and the units`)
	}
	return cmp.Or(checkRows("g, h", n, slices.Concat(s.G, s.H)...), checkRows("bias", len(s.Bias), s.Bias), checkLayers(s.Layers, len(s.Bias), classes))
}

func (m *Map) check(kind Kind, inputs, classes int) error {
	n := len(m.Units)
	if err := cmp.Or(checkRows("units", inputs, m.Units...), checkLabels("labels", m.Labels, n, classes)); err != nil {
		return err
	}
	if slices.ContainsFunc(m.Edges, func(e [2]int) bool { return min(e[0], e[1]) < 0 || max(e[0], e[1]) >= n }) {
		return damaged("an edge names a unit that does not exist")
	}
	if g := m.Grid; (g != nil) != (kind == SOM) || g != nil && (g.Rows < 1 || n%g.Rows != 0 || n/g.Rows != g.Cols) {
		return damaged(`a som, and no other kind, has a "grid" with a place for each unit`)
	}
	f := m.Field
	if (f != nil) != (kind == ENM) {
		return damaged(`an enm, and no other kind, has a "field"`)
	}
	if f == nil {
		return nil
	}
	if len(f.Positions) != n || len(f.Widths) != n || !(slices.Min(f.Widths) > 0) {
		return damaged("each particle needs a position and a positive width")
	}
	return checkLabels("activation_labels", f.ActivationLabels, len(f.Activations), classes)
}

func checkLabels(key string, labels []int, n, classes int) error {
	if len(labels) != n || slices.ContainsFunc(labels, func(c int) bool { return c < NoClass || c >= classes }) {
		return damaged("%q needs %d entries, each from %d to %d", key, n, NoClass, classes-1)
	}
	return nil
}
