package netcompile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// Decompile returns a network that computes m, with input j standing for the map's variable j. Its weights are
// integers if the exponents are. If the largest F or G has r terms, it has ⌈log₂ r⌉ + 1 layers.
//
// Each hidden layer halves every list of terms, by max(p, q) = relu(p − q) + q. The last layer subtracts.
func Decompile(m poly.Map) (*Network, error) {
	if len(m) == 0 {
		return nil, errors.New("a map needs at least one output")
	}
	vars := m[0].Num().Vars()
	b := poly.NewBuilder(poly.Max, vars)
	var lists [][]poly.Affine // the terms of each F and G, as arguments of a maximum
	for i, r := range m {
		if !slices.Equal(r.Num().Vars(), vars) {
			return nil, fmt.Errorf("output %d has other variables than the first", i+1)
		}
		if r.Num().IsZero() {
			return nil, fmt.Errorf("output %d is the tropical zero, and a network's outputs are finite", i+1)
		}
		for _, f := range []poly.Poly{r.Num(), r.Denom()} {
			list := make([]poly.Affine, len(f.Terms()))
			for k, t := range f.Terms() {
				list[k] = b.Scale(b.Combine(t.Exponents, b.Inputs(), t.Coeff), sign(f))
			}
			lists = append(lists, list)
		}
	}

	n := &Network{Inputs: len(vars)}
	for slices.ContainsFunc(lists, func(list []poly.Affine) bool { return len(list) > 1 }) {
		var layer Layer
		for i, list := range lists {
			lists[i] = layer.halve(b, list)
		}
		n.Layers = append(n.Layers, layer)
	}
	var last Layer
	for i, r := range m {
		weights := []rat.Rat{sign(r.Num()), sign(r.Num()).Neg()}
		last.add(b.Combine(weights, []poly.Affine{lists[2*i][0], lists[2*i+1][0]}, rat.Rat{}), rat.Inf(-1))
	}
	n.Layers = append(n.Layers, last)
	return n, b.Err()
}

// sign turns a minimum into a maximum.
func sign(f poly.Poly) rat.Rat { return rat.Int(int64(f.Convention().Sign())) }

// halve adds the units that take the maximum of each pair in list, and returns those maxima.
func (l *Layer) halve(b *poly.Builder, list []poly.Affine) []poly.Affine {
	var maxima []poly.Affine
	for pair := range slices.Chunk(list, 2) {
		switch q := pair[len(pair)-1]; {
		case len(pair) == 2: // poly.Circuit.Flatten knows the two units by their being neighbours
			excess := l.add(b.Sum(pair[0], b.Scale(q, rat.Int(-1))), rat.Rat{})
			maxima = append(maxima, b.Sum(excess, l.add(q, rat.Inf(-1))))
		case q.IsConstant():
			maxima = append(maxima, q)
		default:
			maxima = append(maxima, l.add(q, rat.Inf(-1)))
		}
	}
	return maxima
}

// add adds a unit, and returns its value for the next layer.
func (l *Layer) add(row poly.Affine, threshold rat.Rat) poly.Affine {
	l.Rows, l.Thresholds = append(l.Rows, row), append(l.Thresholds, threshold)
	return poly.Node(len(l.Rows) - 1).Affine()
}
