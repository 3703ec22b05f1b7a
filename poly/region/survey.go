package region

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/tropic/tropic/poly/region/internal/cells"
)

// A sketch is two fixed random combinations of the coefficients of a region's map, each within Err of its
// exact value. Regions whose sketches differ by more have different maps, which is nearly all that differ.
type sketch struct {
	A      float64
	B, Err float32
}

// A trace is the little that a region's place in the walk takes: the depth at which its path leaves that of
// the region before, up to maxFork, and whether it is unbounded.
type trace uint8

const (
	maxFork   trace = 1<<7 - 1
	unbounded trace = 1 << 7
)

// A taskSurvey holds the regions of one task, in order.
type taskSurvey struct {
	sketches []sketch
	traces   []trace
}

// surveyTasks sketches the regions of the wanted tasks. The result is indexed by task.
func (w *walk) surveyTasks(ctx context.Context, wanted func(task int) bool) ([]taskSurvey, error) {
	return w.surveyWith(ctx, wanted, 0, func(v cells.Visitor) cells.Visitor { return v })
}

// surveyWith lets a caller with more needs extend each goroutine's visitor, and so share the pass.
func (w *walk) surveyWith(ctx context.Context, wanted func(int) bool, needs cells.Needs, extend func(cells.Visitor) cells.Visitor) ([]taskSurvey, error) {
	outputs, random := len(w.Circuit().Outputs()), rand.NewPCG(7, 8)
	mix := make([][2]float64, outputs*(w.Dim()+1))
	for i := range mix {
		for k := range mix[i] {
			mix[i][k] = float64(int64(random.Uint64())>>11) / (1 << 52) // in [−1, 1)
		}
	}
	var tasks byTask[taskSurvey]
	_, err := w.run(ctx, needs|cells.Outputs, func() cells.Visitor {
		var task int
		var s taskSurvey
		return extend(cells.Visitor{
			Begin: func(t int) bool {
				task, s = t, taskSurvey{s.sketches[:0], s.traces[:0]}
				return wanted(t)
			},
			Visit: func(c *cells.Cell) error {
				t := trace(min(c.Fork(), int(maxFork)))
				if !c.Bounded() {
					t |= unbounded
				}
				s.sketches, s.traces = append(s.sketches, sketchOf(c, outputs, mix)), append(s.traces, t)
				return nil
			},
			End: func() { tasks.set(task, taskSurvey{slices.Clone(s.sketches), slices.Clone(s.traces)}) },
		})
	})
	return tasks.items, err
}

func sketchOf(c *cells.Cell, outputs int, mix [][2]float64) sketch {
	var a, b, slack float64
	for i := range outputs {
		form, formSlack := c.NearOutput(i)
		var formA, formB float64
		for j, m := range mix[i*len(form):][:len(form)] {
			formA, formB = formA+m[0]*form[j], formB+m[1]*form[j]
		}
		a, b, slack = a+formA, b+formB, slack+formSlack
	}
	// A slack covers a form's error and the roundings of its own sum. Each later sum rounds by less than the
	// slacks, and the rest covers the conversion to float32. An overflow leaves a sketch that meets all others.
	err := float32(slack*float64(2+outputs)) + math.SmallestNonzeroFloat32
	if math.Abs(a)+math.Abs(b)+float64(err) < math.MaxFloat32/4 {
		return sketch{a, float32(b), err}
	}
	return sketch{Err: float32(math.Inf(1))}
}

// byTask gathers one result for each task, from many goroutines.
type byTask[T any] struct {
	mutex sync.Mutex
	items []T
}

func (b *byTask[T]) set(task int, item T) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.items = append(b.items, make([]T, max(0, task+1-len(b.items)))...)
	b.items[task] = item
}

// A survey numbers the activation regions from 0, in the order of the walk.
type survey struct {
	*walk
	starts []int // the first region of each task, and then the count
	traces []trace
}

// newSurvey joins the tasks' surveys, and releases them.
func newSurvey(w *walk, tasks []taskSurvey) (*survey, []sketch) {
	s := &survey{walk: w, starts: []int{0}}
	for i, task := range tasks {
		s.starts = append(s.starts, s.starts[i]+len(task.traces))
	}
	s.traces = make([]trace, 0, s.starts[len(tasks)])
	sketches := make([]sketch, 0, cap(s.traces))
	for i, task := range tasks {
		s.traces, sketches, tasks[i] = append(s.traces, task.traces...), append(sketches, task.sketches...), taskSurvey{}
	}
	return s, sketches
}

// A revisitor is one goroutine's part in a later pass. Only visit must be set.
type revisitor struct {
	visit func(id int, c *cells.Cell) error
	end   func()
}

// revisit walks again to the wanted regions alone, or to all if wanted is nil.
func (s *survey) revisit(ctx context.Context, needs cells.Needs, wanted []bool, newRevisitor func() revisitor) error {
	_, err := s.run(ctx, needs, func() cells.Visitor {
		r := newRevisitor()
		var id, end int
		v := cells.Visitor{End: r.end}
		v.Begin = func(task int) bool {
			if task+1 >= len(s.starts) {
				return false
			}
			id, end = s.starts[task], s.starts[task+1]
			return wanted == nil || slices.Contains(wanted[id:end], true)
		}
		v.Visit = func(c *cells.Cell) error {
			if id++; id > end {
				return errOtherOrder
			} else if wanted == nil || wanted[id-1] {
				return r.visit(id-1, c)
			}
			return nil
		}
		if wanted != nil {
			v.Descend = func(from, _ int) bool {
				next := id
				for ; next < end && (next == id || int(s.traces[next]&maxFork) > from); next++ {
					if wanted[next] || from >= int(maxFork) {
						return true
					}
				}
				id = next
				return false
			}
		}
		return v
	})
	return err
}
