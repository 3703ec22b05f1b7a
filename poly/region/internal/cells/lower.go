package cells

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

type gateKind uint8

// The kinds of gate, in their order within a stage.
const (
	relu   gateKind = iota // max(0, its one argument)
	linear                 // its argument; the outputs are one such gate with an argument each
	choice                 // the maximum of its arguments; the first of identical ones wins
)

// A gate is a unit in the form that the walk wants. Gate i is node inputs+i.
type gate struct {
	kind   gateKind
	args   []poly.Affine
	stage  int  // 1 for a gate that reads only inputs
	row    int  // of its first argument, once laid out; 0 if it is unused
	unused bool // neither read nor to be split by
}

// A lowering rewrites units as gates without changing their activation regions. Constant units disappear, and
// units that repeat one another share a gate, which spares the walk their ties.
type lowering struct {
	b      poly.Builder // for arithmetic on forms
	inputs int
	gates  []gate
	known  map[uint64][]int // gates by fingerprint
}

// shortForm is the most weights that a form may have and still be copied into its readers.
const shortForm = 2

// lower returns the gates of c over the domain's coordinates. The last one holds the outputs.
func lower(c *poly.Circuit, d *domain, spec Spec) []gate {
	l := lowering{inputs: len(d.coords), known: map[uint64][]int{}}
	nodes := slices.Clone(d.inputs)
	for _, u := range c.Units() {
		args := make([]poly.Affine, len(u.Args))
		for i, arg := range u.Args {
			if args[i] = l.b.Substitute(arg, nodes); u.Op == poly.Min {
				args[i] = l.negated(args[i])
			}
		}
		value := l.maximum(args)
		if u.Op == poly.Min {
			value = l.negated(value)
		}
		nodes = append(nodes, value)
	}
	outputs := gate{kind: linear}
	if spec.Contest {
		outputs.kind = choice
	}
	for _, out := range c.Outputs() {
		if out.Value.Bias.IsInf() {
			out.Value = poly.Affine{}
		}
		outputs.args = append(outputs.args, l.opened(l.b.Substitute(out.Value, nodes)))
	}
	l.add(outputs)
	l.markUnused(spec.SkipUnread)
	return l.gates
}

// markUnused also puts the outputs after every gate that splits cells.
func (l *lowering) markUnused(skipUnread bool) {
	last := len(l.gates) - 1
	read := make([]bool, l.inputs+len(l.gates))
	for i := last; i >= 0; i-- {
		g := &l.gates[i]
		if g.unused = i < last && !read[l.inputs+i] && (g.kind == linear || skipUnread); g.unused {
			continue
		}
		for _, a := range g.args {
			for _, w := range a.Weights {
				read[w.Node] = true
			}
		}
		if i < last && g.kind != linear {
			l.gates[last].stage = max(l.gates[last].stage, g.stage+1)
		}
	}
}

func (l *lowering) negated(a poly.Affine) poly.Affine { return l.b.Scale(a, rat.Int(-1)) }

func compareWeights(a, b poly.Affine) int {
	return slices.CompareFunc(a.Weights, b.Weights, func(x, y poly.Weight) int {
		if x.Node != y.Node {
			return cmp.Compare(x.Node, y.Node)
		}
		return x.Value.Cmp(y.Value)
	})
}

func (l *lowering) maximum(args []poly.Affine) poly.Affine {
	slices.SortFunc(args, func(a, b poly.Affine) int { return cmp.Or(compareWeights(a, b), b.Bias.Cmp(a.Bias)) })
	args = slices.CompactFunc(args, func(a, b poly.Affine) bool { return compareWeights(a, b) == 0 })
	switch len(args) {
	case 1:
		return l.linear(args[0])
	case 2:
		base, excess := args[0], args[1]
		if base.IsConstant() {
			excess.Bias = excess.Bias.Sub(base.Bias)
		} else {
			excess = l.b.Sum(excess, l.negated(base))
		}
		return l.b.Sum(l.linear(base), l.relu(l.opened(excess)))
	}
	for i := range args {
		args[i] = l.opened(args[i])
	}
	shuffle(args) // clipping in random order takes few steps
	value, _ := l.shared(gate{kind: choice, args: args})
	return value
}

// shuffle is the same on every run, since it decides the order of the cells.
func shuffle[T any](items []T) {
	source := rand.NewPCG(1, 2)
	for i := range items {
		j := source.Uint64() % uint64(i+1)
		items[i], items[j] = items[j], items[i]
	}
}

func (l *lowering) linear(a poly.Affine) poly.Affine {
	if len(a.Weights) <= shortForm {
		return a
	}
	return l.b.Scale(l.shared(gate{kind: linear, args: []poly.Affine{a}}))
}

func (l *lowering) relu(a poly.Affine) poly.Affine {
	if a.IsConstant() {
		return poly.Constant(rat.Max(a.Bias, rat.Rat{}))
	}
	value, scale := l.shared(gate{kind: relu, args: []poly.Affine{a}})
	if value = l.b.Scale(value, scale.Abs()); scale.Sign() < 0 { // relu(a) = a + relu(−a)
		return l.b.Sum(value, l.linear(a))
	}
	return value
}

// opened replaces the linear gates in a short form by their definitions, which saves a stage.
func (l *lowering) opened(a poly.Affine) poly.Affine {
	if len(a.Weights) > shortForm {
		return a
	}
	parts := []poly.Affine{poly.Constant(a.Bias)}
	for _, w := range a.Weights {
		part := w.Node.Affine()
		if i := int(w.Node) - l.inputs; i >= 0 && l.gates[i].kind == linear {
			part = l.gates[i].args[0]
		}
		parts = append(parts, l.b.Scale(part, w.Value))
	}
	return l.b.Sum(parts...)
}

// shared returns the value of a gate whose arguments, times scale, are those of g. It adds g if there is none.
func (l *lowering) shared(g gate) (value poly.Affine, scale rat.Rat) {
	key := fingerprint(g)
	for _, i := range l.known[key] {
		old, scale := l.gates[i], rat.Int(1)
		if g.kind != choice {
			scale = g.args[0].Weights[0].Value.Quo(old.args[0].Weights[0].Value)
		}
		isMultiple := func(a, b poly.Affine) bool {
			return a.Bias.Equal(b.Bias.Mul(scale)) && slices.EqualFunc(a.Weights, b.Weights, func(x, y poly.Weight) bool {
				return x.Node == y.Node && x.Value.Equal(y.Value.Mul(scale))
			})
		}
		if old.kind == g.kind && slices.EqualFunc(g.args, old.args, isMultiple) {
			return poly.Node(l.inputs + i).Affine(), scale
		}
	}
	l.known[key] = append(l.known[key], len(l.gates))
	return l.add(g), rat.Int(1)
}

// fingerprint is equal for gates whose arguments are proportional.
func fingerprint(g gate) uint64 {
	const mixer = 0x9e3779b97f4a7c15
	key := uint64(g.kind)
	for _, a := range g.args {
		if a.IsConstant() {
			continue
		}
		first, last := a.Weights[0].Value, a.Weights[len(a.Weights)-1].Value
		for _, w := range a.Weights {
			key = (key + uint64(int(w.Node)*3+w.Value.Sign()*first.Sign())) * mixer
		}
		for _, x := range []rat.Rat{last, a.Bias} {
			key = (key ^ key>>32 + math.Float64bits(near(x.Quo(first)))) * mixer
		}
	}
	return key
}

func (l *lowering) add(g gate) poly.Affine {
	g.stage = max(g.stage, 1)
	for _, a := range g.args {
		for _, w := range a.Weights {
			if i := int(w.Node) - l.inputs; i >= 0 {
				g.stage = max(g.stage, l.gates[i].stage+1)
			}
		}
	}
	l.gates = append(l.gates, g)
	return poly.Node(l.inputs + len(l.gates) - 1).Affine()
}
