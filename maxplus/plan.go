package maxplus

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tropic/tropic/gpu"
	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/simd"
)

// A plan is a network lowered to assignments to slots. Node i lives in slot i, negated if it is a minimum,
// so that only maxima remain. The slots after the nodes hold arguments, and then outputs.
type plan struct {
	inputs, inner, slots int // inner counts all but the outputs' own slots
	outputs              []int
	steps                []assignment // by depth; those of one depth are independent
}

// An assignment sets a slot to max(floor, form). If the form has nodes but no weights, it stands for their maximum.
type assignment struct {
	Form
	floor         float64
	target, depth int
}

func (a *assignment) isMaximum() bool { return len(a.Weights) < len(a.Nodes) }

// A planner holds what only the making of a plan needs.
type planner struct {
	plan
	signs  []float64 // of each node in its slot
	depths []int     // of each slot
}

func newPlan(inputs int, units []Unit, outputs []Form) (*plan, error) {
	if inputs < 1 || len(outputs) == 0 {
		return nil, fmt.Errorf("%w: a network needs an input and an output", ErrShape)
	}
	nodes := inputs + len(units)
	p := planner{plan{inputs: inputs}, slices.Repeat([]float64{1}, nodes), make([]int, nodes)}
	for i, u := range units {
		if err := p.addUnit(inputs+i, u); err != nil {
			return nil, fmt.Errorf("unit %d: %w", i, err)
		}
	}
	p.inner = len(p.depths)
	for i, out := range outputs {
		if constant := len(out.Nodes)+len(out.Weights) == 0 && !math.IsNaN(out.Bias); !constant {
			if err := out.check(nodes); err != nil {
				return nil, fmt.Errorf("output %d: %w", i, err)
			}
		}
		p.outputs = append(p.outputs, p.slotOf(p.signed(out, 1)))
	}
	if p.slots = len(p.depths); p.slots >= math.MaxInt32/kernel.SlotWidth {
		return nil, fmt.Errorf("%w: the network has %d values", ErrOverflow, p.slots)
	}
	// Within a depth, forms that read the same nodes come together, as the channels of a convolution do.
	slices.SortStableFunc(p.steps, func(a, b assignment) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.order(), b.order()))
	})
	return &p.plan, nil
}

func (a *assignment) order() int64 {
	if n := len(a.Weights); n > 0 {
		return int64(a.Nodes[0])<<32 | int64(a.Nodes[n-1])
	}
	return -1
}

func (f Form) check(nodes int) error {
	if len(f.Nodes) != len(f.Weights) {
		return fmt.Errorf("%w: %d weights for %d nodes", ErrShape, len(f.Weights), len(f.Nodes))
	}
	previous := -1
	for _, node := range f.Nodes {
		if node <= previous || node >= nodes {
			return fmt.Errorf("%w: node %d is out of order, or is not an earlier one", ErrShape, node)
		}
		previous = node
	}
	notFinite := func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) }
	if notFinite(f.Bias) || slices.ContainsFunc(f.Weights, notFinite) {
		return fmt.Errorf("%w: a weight or bias is not finite", ErrEntry)
	}
	return nil
}

func (p *planner) addUnit(node int, u Unit) error {
	if len(u.Args) == 0 {
		return fmt.Errorf("%w: no arguments", ErrShape)
	}
	p.signs[node] = u.Op.sign()
	var varying []Form
	floor := math.Inf(-1)
	for _, arg := range u.Args {
		if err := arg.check(node); err != nil {
			return err
		}
		if arg = p.signed(arg, p.signs[node]); len(arg.Nodes) == 0 {
			floor = max(floor, arg.Bias)
		} else {
			varying = append(varying, arg)
		}
	}
	var form Form
	switch len(varying) {
	case 0:
		form.Bias = floor
	case 1:
		form = varying[0]
	default:
		for _, arg := range varying {
			form.Nodes = append(form.Nodes, p.slotOf(arg))
		}
	}
	p.assign(node, form, floor)
	return nil
}

// signed returns sign·f as a form of slots.
func (p *planner) signed(f Form, sign float64) Form {
	if sign < 0 || slices.ContainsFunc(f.Nodes, func(node int) bool { return p.signs[node] < 0 }) {
		f.Weights, f.Bias = slices.Clone(f.Weights), sign*f.Bias
		for i, node := range f.Nodes {
			f.Weights[i] *= sign * p.signs[node]
		}
	}
	return f
}

// slotOf returns a slot that holds f.
func (p *planner) slotOf(f Form) int {
	if len(f.Nodes) == 1 && f.Weights[0] == 1 && f.Bias == 0 {
		return f.Nodes[0]
	}
	p.depths = append(p.depths, 0)
	p.assign(len(p.depths)-1, f, math.Inf(-1))
	return len(p.depths) - 1
}

func (p *planner) assign(target int, f Form, floor float64) {
	depth := 1
	for _, slot := range f.Nodes {
		depth = max(depth, p.depths[slot]+1)
	}
	p.depths[target], p.steps = depth, append(p.steps, assignment{f, floor, target, depth})
}

// growth returns a bound on all values while the inputs are within ±1, and the largest number in the plan.
func (p *plan) growth() (gain, weight float64) {
	bounds := slices.Repeat([]float64{1}, p.slots)
	gain, weight = 1, 1
	for _, a := range p.steps {
		var bound float64
		for _, constant := range []float64{a.Bias, a.floor} {
			if !math.IsInf(constant, 0) {
				bound, weight = bound+math.Abs(constant), max(weight, math.Abs(constant))
			}
		}
		for i, slot := range a.Nodes {
			w := 1.0
			if !a.isMaximum() {
				w = math.Abs(a.Weights[i])
			}
			bound, weight = bound+w*bounds[slot], max(weight, w)
		}
		bounds[a.target], gain = bound, max(gain, bound)
	}
	return gain, weight
}

// compile turns the plan into instructions. Neighbouring forms share a dense block if they fill enough of it.
// A block that is short of forms writes its spare ones to slot p.slots.
func (p *plan) compile(level simd.Level) *kernel.Program {
	const blockCost = 2.5 // of an input to a block, against one to a form on its own
	program, place := kernel.NewProgram(level), make([]int, p.slots)
	var sources []int
	var block []float64
	for rest := p.steps; len(rest) > 0; {
		if a := &rest[0]; a.isMaximum() {
			program.Maximum(a.target, a.Nodes, a.floor)
			rest = rest[1:]
			continue
		}
		sources = sources[:0]
		forms, weights, saving := 1, 0, 0.0
		for i, a := range rest[:min(len(rest), kernel.BlockForms)] {
			if a.depth != rest[0].depth || a.isMaximum() {
				break
			}
			sources, weights = addSources(sources, place, a.Nodes), weights+len(a.Nodes)
			if s := float64(weights) - blockCost*float64(len(sources)); s > saving {
				forms, saving = i+1, s
			}
		}
		sources = sources[:0]
		for _, a := range rest[:forms] {
			sources = addSources(sources, place, a.Nodes)
		}
		width := 1
		if forms > 1 {
			width = kernel.BlockForms
		}
		block = append(block[:0], make([]float64, (len(sources)+1)*width)...)
		targets, floors := slices.Repeat([]int{p.slots}, width), make([]float64, width)
		slices.Sort(sources)
		for k, slot := range sources {
			place[slot] = k
		}
		for i, a := range rest[:forms] {
			targets[i], floors[i], block[i] = a.target, a.floor, a.Bias
			for k, slot := range a.Nodes {
				block[(place[slot]+1)*width+i] = a.Weights[k]
			}
		}
		program.Affine(targets, sources, block, floors)
		rest = rest[forms:]
	}
	return program
}

// addSources appends to sources those slots that it lacks. For a slot in sources, place has its position.
func addSources(sources, place, slots []int) []int {
	for _, slot := range slots {
		if k := place[slot]; k >= len(sources) || sources[k] != slot {
			place[slot], sources = len(sources), append(sources, slot)
		}
	}
	return sources
}

// lastReads returns the depth up to which each slot is needed. For outputs it is one more than the plan's.
func (p *plan) lastReads() (last []int, depth int) {
	last = make([]int, p.slots)
	for _, a := range p.steps {
		for _, slot := range a.Nodes {
			last[slot] = a.depth
		}
		depth = a.depth
	}
	for _, slot := range p.outputs {
		last[slot] = depth + 1
	}
	return last, depth
}

// fitsLayers reports whether the plan can be written as dense layers without growing much.
func (p *plan) fitsLayers() bool {
	last, depth := p.lastReads()
	change, size := make([]int, depth+2), 0 // in the number of live slots, at each depth
	live := func(slot, from int) {
		if last[slot] > from {
			change[from]++
			change[last[slot]]--
		}
	}
	for slot := range p.inputs {
		live(slot, 0)
	}
	for _, a := range p.steps {
		if a.isMaximum() || math.IsInf(a.Bias, 0) {
			return false
		}
		live(a.target, a.depth)
		size += len(a.Nodes)
	}
	dense, width := 0, change[0]
	for _, c := range change[1:] {
		if dense, width = dense+width*(width+c), width+c; dense > 16*size+1<<20 {
			return false
		}
	}
	return depth > 0 && change[0] > 0
}

// layers returns the plan as dense layers. A value that skips a layer passes through it as a linear unit.
func (p *plan) layers() []gpu.Layer {
	last, depth := p.lastReads()
	steps, live := p.steps, make([]int, p.inputs)
	for slot := range live {
		live[slot] = slot
	}
	layers, column := make([]gpu.Layer, depth), make([]int, p.slots)
	for l := range layers {
		rows := map[int]assignment{}
		var next []int
		add := func(a assignment) {
			if last[a.target] > l+1 {
				rows[a.target], next = a, append(next, a.target)
			}
		}
		for k, slot := range live {
			column[slot] = k
			add(assignment{Form: Form{Nodes: []int{slot}, Weights: []float64{1}}, floor: math.Inf(-1), target: slot})
		}
		for ; len(steps) > 0 && steps[0].depth == l+1; steps = steps[1:] {
			add(steps[0])
		}
		if l == depth-1 {
			next = p.outputs
		}
		layer := gpu.Layer{Weights: make([]float64, len(next)*len(live))}
		for i, slot := range next {
			a := rows[slot]
			layer.Bias, layer.Threshold = append(layer.Bias, a.Bias), append(layer.Threshold, a.floor)
			for k, source := range a.Nodes {
				layer.Weights[i*len(live)+column[source]] = a.Weights[k]
			}
		}
		layers[l], live = layer, next
	}
	return layers
}
