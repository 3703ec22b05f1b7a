package region

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/cells"
)

// MaxShards is the most shares into which a count can be divided.
const MaxShards = 1 << 16

// A Shard is one share of a count of regions. It holds its circuit, so that [Merge] needs nothing else.
type Shard struct {
	job    shardJob
	index  int
	count  int64        // of activation regions
	survey []taskSurvey // of tasks index, index + shards, …; nil if only activation regions are counted
}

// A shardJob is what the shards of one count have in common.
type shardJob struct {
	Shards         int           `json:"shards"`
	ActivationOnly bool          `json:"activation_only"`
	Box            Box           `json:"box"`
	Min            bool          `json:"min"`
	Vars           []string      `json:"variables"`
	Units          []poly.Unit   `json:"units"`
	Outputs        []poly.Output `json:"outputs"`
}

// CountShard does share number index, from 0, of the given number. The shares are the same on every machine,
// and about equal. Unless activationOnly is set, a shard takes 17 bytes for each of its regions.
func CountShard(ctx context.Context, c *poly.Circuit, index, shards int, activationOnly bool, opts Options) (*Shard, error) {
	if index < 0 || index >= shards || shards > MaxShards {
		return nil, fmt.Errorf("there is no shard %d of %d: shards count from 0, and there may be up to %d", index, shards, MaxShards)
	}
	s := &Shard{job: shardJob{shards, activationOnly, opts.Box, c.Convention() == poly.Min, c.Vars(), c.Units(), c.Outputs()}, index: index}
	w, err := s.job.walk(c, opts)
	if err != nil {
		return nil, err
	}
	mine := func(task int) bool { return task%shards == index }
	if activationOnly {
		s.count, err = w.run(ctx, 0, func() cells.Visitor { return cells.Visitor{Begin: mine} })
		return s, err
	}
	tasks, err := w.surveyTasks(ctx, mine)
	for task := index; task < len(tasks); task += shards {
		s.survey, s.count = append(s.survey, tasks[task]), s.count+int64(len(tasks[task].traces))
	}
	return s, err
}

func (j *shardJob) walk(c *poly.Circuit, opts Options) (*walk, error) {
	opts.Box = j.Box
	w, err := newWalk(c, opts, cells.Spec{})
	w.taskDepth = cells.DefaultTaskDepth + bits.Len(uint(j.Shards)) // many tasks a shard even out their sizes
	if progress := opts.Progress; progress != nil {
		w.progress = func(regions int64, done float64) { progress(regions, min(1, done*float64(j.Shards))) }
	}
	return w, err
}

// Activation returns the number of activation regions in s.
func (s *Shard) Activation() int64 { return s.count }

// ActivationOnly reports whether s was made without what joining linear regions needs.
func (s *Shard) ActivationOnly() bool { return s.job.ActivationOnly }

// Box returns the box that s was counted in.
func (s *Shard) Box() Box { return s.job.Box }

// Circuit returns the circuit whose regions s counts.
func (s *Shard) Circuit() (*poly.Circuit, error) {
	conv := poly.Max
	if s.job.Min {
		conv = poly.Min
	}
	b := poly.NewBuilder(conv, s.job.Vars)
	for _, u := range s.job.Units {
		b.Unit(u)
	}
	for _, out := range s.job.Outputs {
		b.Output(out.Name, out.Value)
	}
	return b.Circuit()
}

// Merge combines all the shards of one count, in any order, and joins linear regions across them. It walks
// again to those regions whose maps may be equal.
// The linear counts are 0 if the shards have activation regions only.
func Merge(ctx context.Context, shards []*Shard) (Counts, error) {
	ordered, err := inOrder(shards)
	if err != nil {
		return Counts{}, err
	}
	var counts Counts
	var tasks byTask[taskSurvey]
	for _, s := range ordered {
		counts.Activation += s.count
		for i, task := range s.survey {
			tasks.set(s.index+i*len(ordered), task)
		}
	}
	if ordered[0].job.ActivationOnly {
		return counts, nil
	}
	c, err := ordered[0].Circuit()
	if err != nil {
		return Counts{}, err
	}
	w, err := ordered[0].job.walk(c, Options{Limit: math.MaxInt64})
	if err != nil {
		return Counts{}, err
	}
	p, err := w.join(ctx, tasks.items)
	if err != nil {
		return Counts{}, err
	}
	return p.counts(), nil
}

// inOrder returns the shards by index, if they are each of one count's, once.
func inOrder(shards []*Shard) ([]*Shard, error) {
	if len(shards) == 0 {
		return nil, errors.New("there are no shards to merge")
	}
	job, ordered := shards[0].job.encoded(), make([]*Shard, shards[0].job.Shards)
	for i, s := range shards {
		if !slices.Equal(s.job.encoded(), job) {
			return nil, fmt.Errorf("the shards in places 1 and %d are from different jobs: the input, box, number of shards and kind of count must agree", i+1)
		}
		if ordered[s.index] != nil {
			return nil, fmt.Errorf("shard %d/%d is given twice", s.index, len(ordered))
		}
		ordered[s.index] = s
	}
	if missing := slices.Index(ordered, nil); missing >= 0 {
		return nil, fmt.Errorf("%d of %d shards are missing, the first being %d/%d", len(ordered)-len(shards), len(ordered), missing, len(ordered))
	}
	return ordered, nil
}
