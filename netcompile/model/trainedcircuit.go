package model

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func openTrained(root jsonValue) (*Model, error) {
	t, err := decodeTrained(root)
	if err != nil {
		return nil, err
	}
	return t.Open()
}

// Open returns t as an exact function of its raw columns, which are called x1 … xd. A classifier has an output for
// each class. A som or gng is the polynomial maxᵥ(2wᵥ·x − |wᵥ|²) of its units wᵥ, whose hypersurface is their Voronoi
// diagram; if the columns have different scales, each is weighted as in the map's own distance. An enm is an error.
func (t *Trained) Open() (*Model, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	m, err := t.open()
	if err == nil {
		m.Trained = t
	}
	return m, err
}

func (t *Trained) open() (*Model, error) {
	var notes []string
	if t.Columns != nil && !slices.Equal(t.Columns, poly.IndexedVars("x", t.Inputs)) {
		notes = append(notes, "the inputs are the columns "+abridged(t.Columns))
	}
	if !t.Kind.IsMap() {
		notes = append(notes, "the outputs are the scores of the classes "+abridged(t.Classes))
	}
	b := poly.NewBuilder(poly.Max, poly.IndexedVars("x", t.Inputs))
	switch t.Kind {
	case ENM:
		return nil, errors.New("a Euclidean neural map is not piecewise linear; it serves only for predict and plot")
	case ReLU:
		return fromNetwork(&netcompile.Network{Inputs: t.Inputs, Layers: exactLayers(t.Layers)}, notes...)
	case LDR:
		first, err := t.LDR.firstLayer(b, t.Scaling.apply(b))
		if err != nil {
			return nil, err
		}
		return fromNetwork(&netcompile.Network{Inputs: t.Inputs, Layers: slices.Insert(exactLayers(t.LDR.Layers), 0, first)}, notes...)
	case Tropical:
		t.Tropical.build(b, t.Scaling.apply(b))
	default:
		if !t.Scaling.IsCommon() {
			notes = append(notes, "the map measures distance with a scale for each column, and so does its Voronoi diagram")
		}
		t.Map.build(b, t.Scaling.Scale)
	}
	c, err := b.Circuit()
	if err != nil {
		return nil, err
	}
	return &Model{Circuit: c, Notes: notes}, nil
}

func abridged(names []string) string {
	if len(names) > 6 {
		names = slices.Concat(names[:3], []string{"…", names[len(names)-1]})
	}
	return strings.Join(names, ", ")
}

// decimal returns the shortest decimal that rounds to x, which is finite.
func decimal(x float64) rat.Rat { return rat.MustParse(strconv.FormatFloat(x, 'g', -1, 64)) }

func decimals(xs []float64) []rat.Rat {
	exact := make([]rat.Rat, len(xs))
	for i, x := range xs {
		exact[i] = decimal(x)
	}
	return exact
}

// apply returns the scaled inputs.
func (s Scaling) apply(b *poly.Builder) []poly.Affine {
	scaled := make([]poly.Affine, len(s.Scale))
	for j, x := range b.Inputs() {
		scaled[j] = b.Scale(b.Sum(x, poly.Constant(decimal(-s.Offset[j]))), decimal(s.Scale[j]))
	}
	return scaled
}

func exactLayers(layers []DenseLayer) []netcompile.Layer {
	exact := make([]netcompile.Layer, len(layers))
	for l, layer := range layers {
		exact[l].Thresholds = make([]rat.Rat, len(layer.Bias))
		if layer.Activation == "linear" {
			exact[l].Thresholds = linear(len(layer.Bias))
		}
		for i, weights := range layer.Weights {
			row := poly.Affine{Bias: decimal(layer.Bias[i])}
			for j, w := range weights {
				if w != 0 {
					row.Weights = append(row.Weights, poly.Weight{Node: poly.Node(j), Value: decimal(w)})
				}
			}
			exact[l].Rows = append(exact[l].Rows, row)
		}
	}
	return exact
}

// firstLayer decompresses W by its displacement: W[i][j] is W[i−1][j−1] + Σ g[i]·h[j], with rows counted modulo n.
func (s *StructuredNet) firstLayer(b *poly.Builder, x []poly.Affine) (netcompile.Layer, error) {
	n, d := len(s.G[0]), len(x)
	if err := new(numeric.Budget).Afford(n, n*len(s.G)); err != nil {
		return netcompile.Layer{}, fmt.Errorf("the first layer, written out: %w", err)
	}
	w := make([][]rat.Rat, n)
	for i := range w {
		w[i] = make([]rat.Rat, d)
	}
	for r := range s.G {
		g, h := decimals(s.G[r]), make([]rat.Rat, n)
		if h[0] = rat.Int(2); len(s.H) > 0 {
			h = decimals(s.H[r])
		}
		for i := range n {
			entry := g[i].Mul(h[0])
			for k := 1; k < n; k++ {
				entry = entry.Sub(g[(i+k)%n].Mul(h[k]))
			}
			entry = entry.Mul(rat.New(1, 2))
			for j := range d { // down the diagonal that starts in row i
				row := (i + j) % n
				if j > 0 {
					entry = entry.Add(g[row].Mul(h[j]))
				}
				w[row][j] = w[row][j].Add(entry)
			}
		}
	}
	layer := netcompile.Layer{Thresholds: make([]rat.Rat, len(s.Bias))}
	for i, bias := range s.Bias {
		layer.Rows = append(layer.Rows, b.Combine(w[i], x, decimal(bias)))
	}
	return layer, b.Err()
}

func (s *TropicalSums) build(b *poly.Builder, x []poly.Affine) {
	u, sign := slices.Clone(x), rat.Int(-1)
	for _, form := range x {
		u = append(u, b.Combine([]rat.Rat{sign}, []poly.Affine{form}, rat.Int(1)))
	}
	u = append(u, poly.Affine{})
	if s.Added {
		sign = rat.Int(1)
	}
	units := make([]poly.Affine, len(s.Weights))
	for k, weights := range s.Weights {
		args := slices.Clone(u)
		for j, w := range weights {
			args[j].Bias = args[j].Bias.Add(decimal(w))
		}
		units[k] = b.Max(args...)
	}
	b.Layer(units)
	scores, each := make([]poly.Affine, len(s.Bias)), len(units)/len(s.Bias)
	for c, bias := range s.Bias {
		scores[c] = b.Combine(slices.Repeat([]rat.Rat{sign}, each), units[c*each:][:each], decimal(bias))
		b.Output("", scores[c])
	}
	b.Layer(scores)
}

func (m *Map) build(b *poly.Builder, scales []float64) {
	metric, largest := decimals(scales), decimal(slices.Max(scales))
	for j, scale := range metric {
		metric[j] = scale.Quo(largest).Mul(scale.Quo(largest))
	}
	terms := make([]poly.Affine, len(m.Units))
	for v, unit := range m.Units {
		exponents, coeff := decimals(unit), rat.Rat{}
		for j, w := range exponents {
			weighted := w.Mul(metric[j])
			exponents[j], coeff = weighted.Add(weighted), coeff.Sub(weighted.Mul(w))
		}
		terms[v] = b.Combine(exponents, b.Inputs(), coeff)
	}
	b.Output("", b.Max(terms...))
}
