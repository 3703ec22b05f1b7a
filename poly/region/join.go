package region

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"runtime"

	"github.com/tropic/tropic/poly/region/internal/cells"
)

// A partition says which activation regions make up each linear region.
type partition struct {
	*survey
	sets unionFind
}

var errOtherOrder = errors.New("the regions are not those that were surveyed")

func (w *walk) partition(ctx context.Context) (*partition, error) {
	w.taskDepth = 6 + bits.Len(uint(runtime.GOMAXPROCS(0))) // few tasks, since facets between them are all held at once
	tasks, err := w.surveyTasks(ctx, func(int) bool { return true })
	if err != nil {
		return nil, err
	}
	return w.join(ctx, tasks)
}

// join takes an exact look at the regions whose maps may be equal, and joins those that share a facet and a map.
func (w *walk) join(ctx context.Context, tasks []taskSurvey) (*partition, error) {
	s, sketches := newSurvey(w, tasks)
	if len(sketches) > math.MaxInt32 {
		return nil, fmt.Errorf("%w: at most %d can be joined into linear regions", ErrLimit, math.MaxInt32)
	}
	p := &partition{survey: s}
	return p, p.joinEqualMaps(ctx, sketches)
}

// joinEqualMaps joins the regions that share a facet and a map. With long weights an exact map is dear, and maps
// are mostly equal because they differ only in units that the outputs do not reach, so that is tried first.
func (p *partition) joinEqualMaps(ctx context.Context, sketches []sketch) error {
	labellers := []func(*cells.Cell, []byte) []byte{(*cells.Cell).AppendLiveRows, (*cells.Cell).AppendMap}
	if p.Integral() {
		labellers = labellers[1:]
	}
	for _, appendLabel := range labellers {
		candidates, found := p.mayJoin(sketches)
		if !found {
			return nil
		}
		if err := p.joinAmong(ctx, candidates, appendLabel); err != nil {
			return err
		}
	}
	return nil
}

// mayJoin marks the members of each set whose map may be that of another set.
func (p *partition) mayJoin(sketches []sketch) (marked []bool, found bool) {
	if len(p.sets) == 0 {
		return overlapping(sketches)
	}
	labels, count := p.labels()
	distinct := make([]sketch, count)
	for id, label := range labels {
		distinct[label] = sketches[id]
	}
	sets, found := overlapping(distinct)
	marked = make([]bool, len(labels))
	for id, label := range labels {
		marked[id] = sets[label]
	}
	return marked, found
}

// joinAmong joins those of the candidates that share a facet and a label.
func (p *partition) joinAmong(ctx context.Context, candidates []bool, appendLabel func(*cells.Cell, []byte) []byte) error {
	facets := newFacetMatcher(func(a, b int) { p.sets.union(a, b) })
	return p.revisit(ctx, cells.Outputs|cells.Facets, candidates, func() revisitor {
		m := facets.local()
		var label []byte
		return revisitor{end: m.endTask, visit: func(id int, c *cells.Cell) error {
			label = appendLabel(c, label[:0])
			for f := range c.LikelyFacets {
				m.offer(id, f, label)
			}
			return nil
		}}
	})
}

func (p *partition) counts() Counts {
	counts := Counts{Activation: int64(len(p.traces))}
	open := p.unboundedSets()
	for id := range p.traces {
		if p.sets.find(id) == id {
			if counts.Linear++; !open[id] {
				counts.BoundedLinear++
			}
		}
	}
	return counts
}

// unboundedSets marks the first member of each unbounded linear region.
func (p *partition) unboundedSets() []bool {
	open := make([]bool, len(p.traces))
	for id, t := range p.traces {
		if t&unbounded != 0 {
			open[p.sets.find(id)] = true
		}
	}
	return open
}

// labels numbers the linear regions from 0, in order of their first members, and returns each region's number.
func (p *partition) labels() (labels []int32, count int) {
	labels = make([]int32, len(p.traces))
	for id := range labels {
		if first := p.sets.find(id); first == id {
			labels[id] = int32(count)
			count++
		} else {
			labels[id] = labels[first]
		}
	}
	return labels, count
}

// A unionFind keeps sets of integers, each named by its least member. It holds how far back each member's
// parent is, so that the zero value has every integer on its own.
type unionFind []int32

func (u unionFind) find(i int) int {
	for i < len(u) && u[i] != 0 {
		u[i] += u[i-int(u[i])]
		i -= int(u[i])
	}
	return i
}

// union reports whether a and b were in different sets.
func (u *unionFind) union(a, b int) bool {
	a, b = u.find(a), u.find(b)
	a, b = min(a, b), max(a, b)
	*u = append(*u, make([]int32, max(0, b+1-len(*u)))...)
	(*u)[b] = int32(b - a)
	return a != b
}
