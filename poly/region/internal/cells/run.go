package cells

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

// Needs says what a visitor will ask of a [Cell]. The less, the faster the walk.
type Needs uint8

// The parts of a cell.
const (
	Outputs  Needs = 1 << iota // the affine map
	Facets                     // and ties
	Vertices                   // and lines
	Interior                   // a point inside
)

// A Job is one walk over a plan's cells.
//
// Its tasks are the subtrees at a fixed depth, numbered in the order of their cells. Every goroutine walks
// the top of the tree and enters the tasks that it claims, so no state passes between them.
type Job struct {
	Needs     Needs
	TaskDepth int // 0 for the default
	// NewVisitor is called once for each goroutine, before any of them starts.
	NewVisitor func() Visitor
	// Progress is told the cells so far and the rough fraction done. Calls do not overlap.
	Progress func(cells int64, done float64)
}

// DefaultTaskDepth makes about a thousand tasks.
const DefaultTaskDepth = 10

// A Visitor receives one goroutine's tasks, in increasing order. Any of its functions may be nil.
type Visitor struct {
	Begin   func(task int) bool     // false skips the task
	Descend func(from, to int) bool // within a task, between two depths; false skips the subtree
	Visit   func(*Cell) error       // an error ends the job
	End     func()                  // of a task that was begun
}

// A run is what the walkers of a job share.
type run struct {
	job     Job
	ctx     context.Context
	fail    context.CancelCauseFunc
	stopped atomic.Bool
	claimed atomic.Int64

	mutex sync.Mutex
	cells int64
	done  float64
}

// A taskCursor is a walker's place among the tasks.
type taskCursor struct {
	next, claim int64
	steered     int // the depth down to which descents may be refused
}

// Run does a job on all cores, and returns the number of cells that it reached.
func (p *Plan) Run(ctx context.Context, job Job) (int64, error) {
	if job.Needs&Vertices != 0 && p.domain.boxed && p.Dim() > maxBoxDim {
		return 0, fmt.Errorf("%w: this needs the vertices of a box with %d free inputs, and the limit is %d", ErrLimit, p.Dim(), maxBoxDim)
	}
	if err := p.screen(ctx); err != nil {
		return 0, err
	}
	if job.TaskDepth == 0 {
		job.TaskDepth = DefaultTaskDepth
	}
	return p.run(ctx, job, runtime.GOMAXPROCS(0))
}

func (p *Plan) run(ctx context.Context, job Job, goroutines int) (int64, error) {
	r := &run{job: job}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	defer r.fail(nil)
	defer context.AfterFunc(r.ctx, func() { r.stopped.Store(true) })()
	visitors := make([]Visitor, goroutines)
	for i := range visitors {
		if job.NewVisitor != nil {
			visitors[i] = job.NewVisitor()
		}
	}
	var group sync.WaitGroup
	for _, v := range visitors {
		group.Go(func() {
			w := newWalker(p, r, v)
			if w.tasks.steered = job.TaskDepth; v.Descend != nil {
				w.tasks.steered = math.MaxInt
			}
			w.tasks.claim = r.claimed.Add(1) - 1
			w.walk(0, w.shape.root())
			w.report(0)
		})
	}
	group.Wait()
	return r.cells, context.Cause(r.ctx)
}

func (w *walker) stop(err error) {
	w.fail(err)
	w.stopped.Store(true)
}

// descend moves the given number of levels down the tree, unless the subtree is not for this walker.
func (w *walker) descend(levels int) bool {
	from := w.depth
	switch {
	case w.stopped.Load():
		return false
	case from >= w.tasks.steered:
	case from >= w.job.TaskDepth:
		if !w.visitor.Descend(from, from+levels) {
			return false
		}
	case from+levels >= w.job.TaskDepth && !w.beginTask():
		return false
	}
	w.depth += levels
	return true
}

func (w *walker) ascend(depth int) {
	if depth < w.job.TaskDepth && w.depth >= w.job.TaskDepth {
		w.endTask()
	}
	w.depth, w.fork = depth, min(w.fork, depth)
}

func (w *walker) beginTask() bool {
	task := w.tasks.next
	if w.tasks.next++; task != w.tasks.claim {
		return false
	}
	if w.visitor.Begin != nil && !w.visitor.Begin(int(task)) {
		w.tasks.claim = w.claimed.Add(1) - 1
		return false
	}
	return true
}

func (w *walker) endTask() {
	if w.visitor.End != nil {
		w.visitor.End()
	}
	w.report(math.Ldexp(1, -w.depth))
	w.tasks.claim = w.claimed.Add(1) - 1
}

// visit hands over a finished cell. One above the task depth is a task by itself.
func (w *walker) visit(c cell) {
	if w.depth < w.job.TaskDepth {
		if !w.beginTask() {
			return
		}
		defer w.endTask()
	}
	if w.visitor.Visit != nil {
		w.current.cell, w.current.exact = c, nil
		if err := w.visitor.Visit(&w.current); err != nil {
			w.stop(err)
		}
		w.fork = math.MaxInt
	}
	w.count(1)
}

const reportEvery = 1 << 14

func (w *walker) count(cells int64) {
	if w.found += cells; w.found >= reportEvery {
		w.report(0)
	}
}

func (w *walker) report(done float64) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.cells, w.done, w.found = w.cells+w.found, w.done+done, 0
	if w.cells > w.spec.Limit {
		w.stop(fmt.Errorf("%w: more than %d", ErrLimit, w.spec.Limit))
	} else if w.job.Progress != nil {
		w.job.Progress(w.cells, min(w.done, 1))
	}
}
