package cells

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/forms"
	"github.com/tropic/tropic/rat"
)

// ErrLimit reports that there are more cells than the limit allows.
var ErrLimit = errors.New("too many regions")

// A Spec says which cells are wanted.
type Spec struct {
	Box        []Interval // nil for all of space; one interval serves all inputs
	Contest    bool       // also split by which output is greatest
	SkipUnread bool       // do not split by units whose effects on the outputs cancel or are nil
	Limit      int64      // on the number of cells
}

// A Plan is a circuit made ready for walking. It is safe for concurrent use.
type Plan struct {
	circuit *poly.Circuit
	domain  domain
	spec    Spec
	dim     int // homogeneous coordinates, the constant one first
	gates   []gate
	stages  [][]int // the gates of each stage, in row order
	rowGate []int32
	program program
	exact   func() *exactProgram
	simplex bool // cells are kept as linear programs, unless a job needs their vertices

	// An integral plan computes the integer multiples of the rows that the exact program defines.
	// A nonzero value at a vertex then has a lower bound, so floats can prove a tie.
	integral bool
	scale    rat.Rat // of the float outputs
	bounds   errorBounds
	screened atomic.Bool
}

// errorBounds are the constants of the floating-point filters. Tests set each to zero, to see it matter.
type errorBounds struct {
	gamma       float64 // the γ of package forms
	interpolate float64 // scales the radius of an interpolated vertex
	solve       float64 // scales the radius of a vertex solved from its walls
	fold        float64 // scales the range of an undecided unit
	grain       float64 // scales the error that must stay below the least nonzero value
}

const roundoff = 0x1p-53

// maxIntegralScale is the largest common denominator for which integer rows are worth having in floats.
const maxIntegralScale = 1 << 40

// NewPlan prepares c.
func NewPlan(c *poly.Circuit, spec Spec) (*Plan, error) { return newPlan(c, spec, simplexDim) }

func newPlan(c *poly.Circuit, spec Spec, simplexFrom int) (*Plan, error) {
	p := &Plan{circuit: c, spec: spec, scale: rat.Int(1)}
	var err error
	if len(spec.Box) > 0 {
		p.domain, err = boxDomain(spec.Box, c.Vars())
	} else {
		p.domain = wholeDomain(len(c.Vars()))
		p.gates = lower(c, &p.domain, spec)
		p.domain, err = p.domain.reduced(p.gates, spec.Limit)
	}
	if err != nil {
		return nil, err
	}
	if p.dim = 1 + len(p.domain.coords); p.gates == nil || len(p.domain.ignored) > 0 {
		p.gates = lower(c, &p.domain, spec)
	}
	p.simplex = p.domain.boxed && p.Dim() >= simplexFrom
	if p.domain.boxed && !p.simplex { // the simplex needs a cube
		if zoomed, ok := p.domain.zoomed(p.gates); ok {
			p.domain, p.gates = zoomed, lower(c, &zoomed, spec)
		}
	}
	p.schedule()

	gates := p.gates
	if scaled, scale, ok := p.integerGates(rat.Int(maxIntegralScale)); ok {
		gates, p.scale, p.integral = scaled, scale, true
	}
	p.layOut(gates)
	p.exact = sync.OnceValue(p.newExactProgram)
	return p, nil
}

// Circuit returns the circuit that p was made from.
func (p *Plan) Circuit() *poly.Circuit { return p.circuit }

// Dim returns the dimension of the cells, not counting directions that were left out.
func (p *Plan) Dim() int { return p.dim - 1 }

// Integral reports whether the weights are short enough for floats to hold, once cleared of denominators.
func (p *Plan) Integral() bool { return p.integral }

func (p *Plan) outputs() *gate { return &p.gates[len(p.gates)-1] }

// gateOf returns the index of the gate that a node is, which is negative for an input.
func (p *Plan) gateOf(n poly.Node) int { return int(n) - (p.dim - 1) }

// schedule sorts the gates in use into stages.
func (p *Plan) schedule() {
	p.stages = make([][]int, p.outputs().stage)
	for i, g := range slices.Backward(p.gates) {
		if !g.unused {
			p.stages[g.stage-1] = append(p.stages[g.stage-1], i)
		}
	}
	for _, stage := range p.stages {
		shuffle(stage) // walls in random order keep the tree of splits shallow
		slices.SortStableFunc(stage, func(i, j int) int { return cmp.Compare(p.gates[i].kind, p.gates[j].kind) })
	}
}

// layOut gives each argument a row and builds the float program from gates, which are p's or multiples of them.
func (p *Plan) layOut(gates []gate) {
	pr := &p.program
	pr.reset(p.dim)
	var group groupBuilder
	fanIn := 0
	for _, stage := range p.stages {
		rows, relus := 0, 0
		for _, i := range stage {
			if rows += len(gates[i].args); gates[i].kind == relu {
				relus++
			}
		}
		row := pr.beginStage(relus)
		first := row
		p.rowGate = append(p.rowGate, make([]int32, row-len(p.rowGate))...)
		for _, i := range stage {
			p.gates[i].row = row
			for _, a := range gates[i].args {
				fanIn = max(fanIn, len(a.Weights))
				group.add(p, row%forms.GroupRows, a)
				p.rowGate = append(p.rowGate, int32(i))
				if row++; row%forms.GroupRows == 0 || row == first+rows {
					group.flush(&pr.matrix)
				}
			}
			if gates[i].kind == choice {
				pr.addChoice(p.gates[i].row, row)
			}
		}
		pr.endStage(first, pr.matrix.Size())
	}
	pr.outputs = p.outputs().row
	pr.finish()
	for row := range pr.matrix.Groups() * forms.GroupRows {
		pr.origin = append(pr.origin, int32(row))
	}
	if p.markFolds(minFoldCost) {
		fanIn = max(fanIn, p.dim+maxUndecided)
	}
	// A term of a row meets one rounding for its weight, one for its product, and one for each sum.
	// A term of a form's value at a point meets fewer than dim+2. The rest is margin for the second order.
	p.bounds = errorBounds{gamma: float64(max(fanIn, p.dim)+6) * roundoff, interpolate: 1, solve: 1, fold: 1, grain: 1}
}

// A groupBuilder gathers the weights of the rows of one group.
type groupBuilder struct {
	errors  forms.Lanes
	weights []forms.Lanes // by input row
	used    []int
}

func (b *groupBuilder) add(p *Plan, lane int, a poly.Affine) {
	set := func(row int, value rat.Rat) {
		if row >= len(b.weights) {
			b.weights = append(b.weights, make([]forms.Lanes, row+1-len(b.weights))...)
		}
		x := near(value)
		if size := math.Abs(x); size < forms.Tiny || math.IsInf(size, 0) {
			b.errors[lane] = math.Inf(1) // out of the floats' safe range, so integers decide
			return
		}
		if b.weights[row] == (forms.Lanes{}) {
			b.used = append(b.used, row)
		}
		b.weights[row][lane] = x
	}
	if !a.Bias.IsZero() {
		set(0, a.Bias)
	}
	for _, w := range a.Weights {
		i := p.gateOf(w.Node)
		if i < 0 {
			set(1+int(w.Node), w.Value)
			continue
		}
		for k := range p.gates[i].args { // only the winning row is ever active
			set(p.gates[i].row+k, w.Value)
		}
	}
}

func (b *groupBuilder) flush(m *forms.Matrix) {
	m.AddGroup(b.errors)
	slices.Sort(b.used)
	for _, row := range b.used {
		m.AddInput(row, &b.weights[row])
		b.weights[row] = forms.Lanes{}
	}
	b.errors, b.used = forms.Lanes{}, b.used[:0]
}

// logBound returns the base-2 logarithm of a bound on the number of cells: within each cell so far,
// a stage's n ReLUs make at most Σ C(n, i) pieces for i ≤ d, and a choice one for each argument.
func (p *Plan) logBound() (bits float64) {
	for _, stage := range p.stages {
		relus := 0
		for _, i := range stage {
			switch g := p.gates[i]; g.kind {
			case relu:
				relus++
			case choice:
				bits += math.Log2(float64(len(g.args)))
			}
		}
		pieces, binomial := 1.0, 1.0
		for i := range min(relus, p.Dim()) {
			binomial *= float64(relus-i) / float64(i+1)
			pieces += binomial
		}
		bits += math.Log2(pieces)
	}
	return bits
}
