package maxplus

import (
	"context"
	"math"
	"slices"

	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/split"
	"github.com/tropic/tropic/rat"
)

// An Eigenpair satisfies a ⊙ Vector = Value ⊙ Vector exactly.
type Eigenpair struct {
	// Value is the best mean weight of a cycle, which is the best eigenvalue, and the only one if every index
	// can reach every other. It is the tropical zero if there is no cycle.
	Value rat.Rat

	// Vector has 0 as its best entry.
	Vector []rat.Rat

	// Cycle attains Value, if that is finite. It lists the indices i₀, i₁, … of the entries (i₀, i₁), …, (iₙ, i₀).
	Cycle []int
}

// Eigen returns the best eigenvalue of the square matrix a, with an eigenvector. Both are exact.
func Eigen[T Element](ctx context.Context, a *Matrix[T]) (Eigenpair, error) {
	if _, err := a.checkSquare(ctx); err != nil {
		return Eigenpair{}, err
	}
	pair, err := bestCycle(ctx, asMaximum(a), make([]rat.Rat, a.rows))
	if err == nil && a.conv == Min {
		pair.Value = pair.Value.Neg()
		for i, x := range pair.Vector {
			pair.Vector[i] = x.Neg()
		}
	}
	return pair, err
}

// asMaximum returns the entries of a in float64, negated if its convention is Min.
func asMaximum[T Element](a *Matrix[T]) kernel.View[float64] {
	w, zero, sign := make([]float64, len(a.data)), Zero[T](a.conv), a.conv.sign()
	for i, x := range a.data {
		if w[i] = sign * float64(x); x == zero {
			w[i] = math.Inf(-1)
		}
	}
	return kernel.Dense(w, a.rows, a.cols)
}

func exactly(x float64) rat.Rat {
	r, _ := rat.FromFloat(x)
	return r
}

// A policy is the state of Howard's algorithm, in which each node follows one of its edges until no change
// of edge would gain. The edge from i to j weighs w(i, j) + toll[i].
type policy struct {
	w    kernel.View[float64]
	toll []rat.Rat
	next []int // the edge that each node follows, or −1 if it reaches no cycle

	cycles []policyCycle
	rank   []int     // of the mean of the cycle that each node reaches, or −1; equal means have equal ranks
	value  []rat.Rat // of the way to that cycle's first node, less the mean for each step
	near   []float64 // value, rounded
}

type policyCycle struct {
	nodes []int
	mean  rat.Rat
	rank  int
}

// bestCycle solves the eigenproblem under Max. Floats suggest the changes, and rationals decide them.
func bestCycle(ctx context.Context, w kernel.View[float64], toll []rat.Rat) (Eigenpair, error) {
	n := w.Rows
	p := policy{w: w, toll: toll, next: make([]int, n), rank: make([]int, n), value: make([]rat.Rat, n), near: make([]float64, n)}
	pair := Eigenpair{Value: rat.Inf(-1), Vector: slices.Repeat([]rat.Rat{rat.Inf(-1)}, n)}
	if dead := deadEnds(w); len(dead) < n {
		for _, i := range dead {
			p.next[i], p.rank[i] = -1, -1
		}
	} else {
		pair.Vector[dead[n-1]] = rat.Rat{} // no edge enters it
		return pair, nil
	}
	for i := range n {
		if p.next[i] >= 0 {
			p.next[i] = p.suggest(i)
		}
	}
	for next := slices.Clone(p.next); ; copy(p.next, next) {
		p.evaluate()
		err := split.Run(ctx, n, scanLength/n/4, func(lo, hi int) error {
			for i := lo; i < hi; i++ {
				if p.next[i] >= 0 {
					next[i] = p.improve(i)
				}
			}
			return nil
		})
		if err != nil {
			return Eigenpair{}, err
		}
		if slices.Equal(next, p.next) {
			break
		}
	}

	best, top := slices.MaxFunc(p.cycles, func(a, b policyCycle) int { return a.rank - b.rank }), rat.Inf(-1)
	for i, rank := range p.rank {
		if rank == best.rank {
			pair.Vector[i], top = p.value[i], rat.Max(top, p.value[i])
		}
	}
	for i, x := range pair.Vector {
		pair.Vector[i] = x.Sub(top)
	}
	pair.Value, pair.Cycle = best.mean, best.nodes
	return pair, nil
}

// deadEnds returns the nodes that reach no cycle, each after all those that it reaches.
func deadEnds(w kernel.View[float64]) (dead []int) {
	exits := make([]int, w.Rows)
	for i := range exits {
		for _, x := range w.Row(i) {
			if !math.IsInf(x, -1) {
				exits[i]++
			}
		}
		if exits[i] == 0 {
			dead = append(dead, i)
		}
	}
	for k := 0; k < len(dead); k++ {
		for i := range exits {
			if !math.IsInf(w.Row(i)[dead[k]], -1) {
				if exits[i]--; exits[i] == 0 {
					dead = append(dead, i)
				}
			}
		}
	}
	return dead
}

func (p *policy) step(i int) rat.Rat { return exactly(p.w.Row(i)[p.next[i]]).Add(p.toll[i]) }

// evaluate finds the cycles, ranks and values of the current edges.
func (p *policy) evaluate() {
	const unseen, onPath = -1, -2
	reaches := slices.Repeat([]int{unseen}, len(p.next)) // an index into p.cycles
	settle := func(path []int) {
		for _, i := range slices.Backward(path) {
			reaches[i] = reaches[p.next[i]]
			p.value[i] = p.step(i).Sub(p.cycles[reaches[i]].mean).Add(p.value[p.next[i]])
		}
	}
	p.cycles = p.cycles[:0]
	var path []int
	for i, next := range p.next {
		if next < 0 {
			continue
		}
		for path = path[:0]; reaches[i] == unseen; i = p.next[i] {
			reaches[i], path = onPath, append(path, i)
		}
		if reaches[i] == onPath {
			// A cycle starts at its least node, so one that survives a round keeps its values. Termination needs that.
			start := slices.Index(path, i)
			least := start + slices.Index(path[start:], slices.Min(path[start:]))
			nodes := slices.Concat(path[least:], path[start:least])
			var sum rat.Rat
			for _, node := range nodes {
				sum = sum.Add(p.step(node))
			}
			reaches[nodes[0]], p.value[nodes[0]] = len(p.cycles), rat.Rat{}
			p.cycles = append(p.cycles, policyCycle{nodes: nodes, mean: sum.Quo(rat.Int(int64(len(nodes))))})
			settle(nodes[1:])
			path = path[:start]
		}
		settle(path)
	}

	means := make([]rat.Rat, len(p.cycles))
	for c := range means {
		means[c] = p.cycles[c].mean
	}
	slices.SortFunc(means, rat.Rat.Cmp)
	for c := range p.cycles {
		p.cycles[c].rank, _ = slices.BinarySearchFunc(means, p.cycles[c].mean, rat.Rat.Cmp)
	}
	for i, c := range reaches {
		if c >= 0 {
			p.rank[i] = p.cycles[c].rank
			p.near[i], _ = p.value[i].Float64()
		}
	}
}

// suggest returns the edge from i that reaches the best cycle, and among those looks best in floats.
func (p *policy) suggest(i int) (best int) {
	rank, top := -1, math.Inf(1)
	for j, w := range p.w.Row(i) {
		if r, sum := p.rank[j], w+p.near[j]; (r > rank || r == rank && sum > top) && !math.IsInf(w, -1) {
			best, rank, top = j, r, sum
		}
	}
	return best
}

// improve returns an edge from i that is strictly better than its own, or else its own.
func (p *policy) improve(i int) int {
	row, own, suggested := p.w.Row(i), p.next[i], p.suggest(i)
	if p.rank[suggested] > p.rank[i] {
		return suggested
	}
	worth := func(j int) rat.Rat { return exactly(row[j]).Add(p.value[j]) }
	current := worth(own)
	if suggested != own && worth(suggested).Cmp(current) > 0 {
		return suggested
	}
	// A sum meets two roundings, each within 2⁻⁵³ of its summands' magnitudes, or underflows. The slack is twice
	// that, to cover its own rounding and that of the comparison. Overflow makes the comparison false.
	slack := func(j int) float64 { return 0x1p-51*(math.Abs(row[j])+math.Abs(p.near[j])) + 0x1p-1022 }
	floor := row[own] + p.near[own] - slack(own)
	for j, w := range row {
		if w+p.near[j]+slack(j) < floor || j == own || p.rank[j] != p.rank[i] || math.IsInf(w, -1) {
			continue
		}
		if worth(j).Cmp(current) > 0 {
			return j
		}
	}
	return own
}
