// Package region finds the regions on which a circuit is affine, and answers what depends on them: counts,
// the F ⊘ G of a network, equality of functions, decision boundaries and bounds. Every result is exact, and
// the same for any number of threads.
//
// An activation region is a full-dimensional set with one winner at each unit; it is a convex polyhedron.
// A linear region is a union of activation regions that are joined across facets and share the whole affine
// map. It need not be convex, and there may be fewer of them: relu(x) − relu(x) has two of the first kind and
// one of the second.
package region

import (
	"context"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/cells"
	"github.com/tropic/tropic/rat"
)

// An Interval is the closed range of one input. Equal ends fix the input.
type Interval struct {
	Lo rat.Rat `json:"lo"`
	Hi rat.Rat `json:"hi"`
}

// A Box has one interval for each input, or one that serves all. The empty Box stands for all of space.
type Box []Interval

// Options control an analysis. The zero value covers all of space.
type Options struct {
	Box Box
	// Limit is the most activation regions to go through, or 0 for [DefaultLimit].
	Limit int64
	// Progress, if set, is told the activation regions so far in the current pass, and the rough fraction
	// that this is. Calls come from any goroutine, but one at a time.
	Progress func(regions int64, done float64)
}

// DefaultLimit is the limit on activation regions when [Options] gives none.
const DefaultLimit = 500_000_000

// ErrLimit reports a job with more activation regions than the limit. One with far more is refused at once.
var ErrLimit = cells.ErrLimit

// A walk is a circuit prepared for passes over its activation regions.
type walk struct {
	*cells.Plan
	progress  func(int64, float64)
	taskDepth int
	// Passes that number regions alike must keep them in the same shape, and so agree on needing vertices.
	always cells.Needs
}

func newWalk(c *poly.Circuit, opts Options, spec cells.Spec) (*walk, error) {
	if spec.Limit = opts.Limit; spec.Limit <= 0 {
		spec.Limit = DefaultLimit
	}
	for _, side := range opts.Box {
		spec.Box = append(spec.Box, cells.Interval(side))
	}
	plan, err := cells.NewPlan(c, spec)
	return &walk{Plan: plan, progress: opts.Progress}, err
}

func (w *walk) run(ctx context.Context, needs cells.Needs, newVisitor func() cells.Visitor) (int64, error) {
	return w.Run(ctx, cells.Job{Needs: needs | w.always, TaskDepth: w.taskDepth, NewVisitor: newVisitor, Progress: w.progress})
}

// side returns the interval of input j in a box that is not empty.
func (b Box) side(j int) Interval { return b[j%len(b)] }
