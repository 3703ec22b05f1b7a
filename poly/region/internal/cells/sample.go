package cells

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/tropic/tropic/rat"
)

// sample walks a random subtree on one goroutine, with no tasks.
func (p *Plan) sample(ctx context.Context, v Visitor) error {
	_, err := p.run(ctx, Job{NewVisitor: func() Visitor { return v }}, 1)
	return err
}

// screen refuses a hopeless job before it starts. It keeps each branch with a probability q, so a tree
// with n leaves has a branch kept at depth k with probability at most n·qᵏ. Reaching a depth where that is
// 10⁻⁴ for n = limit shows that there are far more.
func (p *Plan) screen(ctx context.Context) error {
	const keep, tries, odds = 0.56, 20, 1e4
	bits := math.Log2(float64(p.spec.Limit) * odds)
	if p.screened.Load() || p.logBound() < bits || p.Dim() < 4 {
		return nil
	}
	if !p.domain.boxed && p.Dim() >= simplexDim { // a box has fewer cells, but they are far cheaper to sample
		spec := p.spec
		spec.Box = []Interval{{rat.Int(-100), rat.Int(100)}}
		if boxed, err := NewPlan(p.circuit, spec); err != nil {
			return err
		} else if err := boxed.screen(ctx); err != nil {
			return err
		}
	}
	errDeep, deep := errors.New("deep"), int(bits/-math.Log2(keep))+1
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	random, reached := rand.New(rand.NewPCG(3, 4)), false
	descend := func(from, to int) bool {
		if reached || random.Float64() >= math.Pow(keep, float64(to-from)) {
			return false
		}
		if reached = to >= deep; reached {
			cancel(errDeep)
		}
		return !reached
	}
	for range tries {
		if err := p.sample(ctx, Visitor{Descend: descend}); reached {
			return fmt.Errorf("%w: a sample shows far more than %d", ErrLimit, p.spec.Limit)
		} else if err != nil {
			return err
		}
	}
	p.screened.Store(true)
	return nil
}

// Estimate returns an unbiased estimate of the number of cells, with its standard error.
//
// A run keeps a branch to depth k with probability 1/weight[k], and counts each cell that it reaches with
// that weight. Earlier runs set the weights so that every depth has about the same number of branches.
func (p *Plan) Estimate(ctx context.Context) (mean, stdErr float64, err error) {
	const branches, calibrations, minRuns, maxRuns = 64, 6, 8, 1000
	const budget = 2e10 // rough operations in all; a clock would make the result vary
	runs, descents := maxRuns, 0
	random := rand.New(rand.NewPCG(5, 6))
	weights := []float64{1}
	weight := func(depth int) float64 {
		for k := len(weights); k <= depth; k++ {
			weights = append(weights, min(2*weights[k-1], max(1, math.Ldexp(1, k)/branches)))
		}
		return weights[depth]
	}
	var widths []float64 // estimated branches at each depth
	var totals []float64
	for run := 0; len(totals) < runs; run++ {
		total := 0.0
		err := p.sample(ctx, Visitor{
			Descend: func(from, to int) bool {
				descents++
				widths = append(widths, make([]float64, max(0, to+1-len(widths)))...)
				for k := from + 1; k <= to; k++ {
					widths[k] += weight(from)
				}
				return random.Float64()*weight(to) < weight(from)
			},
			Visit: func(c *Cell) error {
				total += weight(c.Depth())
				return nil
			},
		})
		if err != nil {
			return 0, 0, err
		}
		if run >= calibrations {
			totals = append(totals, total)
			continue
		}
		perRun := float64(descents) / float64(run+1) * float64(1000+100*p.dim*p.dim+p.program.matrix.Size())
		runs, weights = int(min(max(budget/perRun, minRuns), maxRuns)), weights[:1]
		for k := 1; k < len(widths); k++ {
			weights = append(weights, max(weights[k-1], widths[k]/float64(run+1)/branches))
		}
	}
	mean, deviation := stat.MeanStdDev(totals, nil)
	return mean, stat.StdErr(deviation, float64(runs)), nil
}
