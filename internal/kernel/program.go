package kernel

import (
	"slices"

	"github.com/tropic/tropic/internal/simd"
)

// SlotWidth is the number of points that a [Program] evaluates at once.
const SlotWidth = panelBytes / 8

// A Program is a network's forward pass. It works on slots: a float64 panel with a row for each value.
type Program struct {
	asm     *routines
	slots   int
	steps   []step
	weights []float64
	links   []uint32 // counts, and offsets into the slots
}

// A step is a run of instructions of one kind, short enough for its weights to stay in the L2 cache.
type step struct {
	forms, n       int // forms is 0 for maxima
	weights, links int // where they start
}

const stepWeights = 16 << 10

// NewProgram returns an empty program.
func NewProgram(level simd.Level) *Program { return &Program{asm: &assembly[level][kindFloat64][Max]} }

// Size returns the number of weights in p.
func (p *Program) Size() int { return len(p.weights) }

// Affine appends an instruction for one form, or for BlockForms of them. It sets slot targets[i] to
// max(floors[i], form i at the slots sources). The forms are a block: a row of biases, and one of weights
// for each source. No target may be a source.
func (p *Program) Affine(targets, sources []int, block, floors []float64) {
	p.add(len(targets), sources, targets)
	p.weights = append(append(p.weights, block[:(len(sources)+1)*len(targets)]...), floors[:len(targets)]...)
}

// Maximum appends an instruction that sets slot target to the greatest of floor and the slots sources.
func (p *Program) Maximum(target int, sources []int, floor float64) {
	p.add(0, sources, []int{target})
	p.weights = append(p.weights, floor)
}

func (p *Program) add(forms int, sources, targets []int) {
	if n := len(p.steps); n == 0 || p.steps[n-1].forms != forms || len(p.weights)-p.steps[n-1].weights >= stepWeights {
		p.steps = append(p.steps, step{forms, 0, len(p.weights), len(p.links)})
	}
	p.steps[len(p.steps)-1].n++
	p.links = append(p.links, uint32(len(sources)))
	for _, slot := range slices.Concat(sources, targets) {
		p.links, p.slots = append(p.links, uint32(slot*SlotWidth)), max(p.slots, slot+1)
	}
}

// Run runs p on each of the panels, which share each step's weights while those are in the cache.
func (p *Program) Run(panels ...[]float64) {
	for _, s := range p.steps {
		asm := p.asm.block
		switch s.forms {
		case 0:
			asm = p.asm.maxima
		case 1:
			asm = p.asm.single
		}
		for _, slots := range panels {
			if asm != nil {
				asm(s.n, raw(p.weights[s.weights:], 0), raw(p.links[s.links:], 0), raw(slots, p.slots*SlotWidth))
			} else {
				s.run(p.weights[s.weights:], p.links[s.links:], slots)
			}
		}
	}
}

func (s step) run(weights []float64, links []uint32, slots []float64) {
	row := func(link uint32) *[SlotWidth]float64 { return (*[SlotWidth]float64)(slots[link:]) }
	for range s.n {
		count, forms := int(links[0]), max(s.forms, 1)
		sources, targets := links[1:][:count], links[1+count:][:forms]
		floors := weights[(count+1)*s.forms:][:forms]
		for i, target := range targets {
			out := row(target)
			Fill(out[:], floors[i])
			if s.forms == 0 {
				for _, source := range sources {
					for p, x := range row(source) {
						out[p] = max(out[p], x)
					}
				}
				continue
			}
			for p := 0; p < SlotWidth; p += 4 {
				s0, s1, s2, s3 := weights[i], weights[i], weights[i], weights[i]
				for k, source := range sources {
					w, x := weights[(k+1)*forms+i], (*[4]float64)(slots[int(source)+p:])
					s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
				}
				out[p], out[p+1], out[p+2], out[p+3] = max(out[p], s0), max(out[p+1], s1), max(out[p+2], s2), max(out[p+3], s3)
			}
		}
		weights, links = weights[(count+1)*s.forms+forms:], links[1+count+forms:]
	}
}
