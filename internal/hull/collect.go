package hull

import (
	"slices"
)

// findVertices returns the caller's indices of the vertices, and leaves −1 as the source of other points.
// A point is a vertex if it is in a simplex, or if no other point is on all of its facets.
func (b *builder) findVertices() []int {
	isVertex := make([]bool, len(b.source))
	var tied [][]int32
	for f, state := range b.facets {
		if state.cell == simplex {
			for _, p := range b.simplexPoints(int32(f)) {
				isVertex[p] = true
			}
		} else if state.cell != unused {
			tied = append(tied, b.cells[state.cell].points)
		}
	}
	if len(tied) > 0 {
		slices.SortFunc(tied, func(a, b []int32) int { return len(a) - len(b) })
		var common []int32
		cellsAt := transpose(tied, len(b.source))
		for p := range isVertex {
			if cells := cellsAt.at(p); !isVertex[p] && len(cells) >= b.rank-1 {
				common = append(common[:0], tied[cells[0]]...)
				for i := len(cells) - 1; i > 0 && len(common) > 1; i-- {
					common = intersect(common[:0], common, tied[cells[i]])
				}
				isVertex[p] = len(common) == 1
			}
		}
	}
	chosen := make([]bool, len(b.source))
	for p, i := range b.source {
		if chosen[i] = isVertex[p]; !isVertex[p] {
			b.source[p] = -1
		}
	}
	vertices := make([]int, 0, len(chosen)-1)
	for i, ok := range chosen[:len(chosen)-1] { // the last is the ray
		if ok {
			vertices = append(vertices, i)
		}
	}
	return vertices
}

// collect lists the facets in their canonical order.
func (h *Hull) collect(b *builder) {
	// Facets are dealt into groups by their least vertex, and only the groups need sorting.
	points := len(b.source)
	groups, next := make([]int32, len(b.facets)), make([]int32, 2*points+1)
	entries := 0
	for f, state := range b.facets {
		if state.cell == unused {
			continue
		}
		least := uint32(points)
		for _, p := range b.pointsOf(int32(f)) {
			least = min(least, uint32(b.source[p]))
		}
		if groups[f] = int32(least); b.isVertical(int32(f)) {
			groups[f] += int32(points)
		}
		next[groups[f]+1]++
		entries += len(b.pointsOf(int32(f)))
	}
	for group := range 2 * points {
		next[group+1] += next[group]
	}
	h.numbers, h.states, h.Upper = b.numbers, b.facets, int(next[points])
	h.slots, h.Facets = make([]int32, next[2*points]), make([][]int, next[2*points])
	for f, state := range b.facets {
		if state.cell != unused {
			h.slots[next[groups[f]]] = int32(f)
			next[groups[f]]++
		}
	}
	storage := make([]int, 0, entries)
	for i, f := range h.slots {
		for _, p := range b.pointsOf(f) {
			if b.source[p] >= 0 {
				storage = append(storage, int(b.source[p]))
			}
		}
		slices.Sort(storage)
		h.Facets[i], storage = slices.Clip(storage), storage[len(storage):]
	}
	var group []numberedFacet
	start := 0
	for _, end := range next[:2*points] {
		if int(end) > start+1 {
			group = h.sortFacets(group[:0], start, int(end))
		}
		start = int(end)
	}
}

type numberedFacet struct {
	vertices []int
	slot     int32
}

func (h *Hull) sortFacets(scratch []numberedFacet, start, end int) []numberedFacet {
	for i := start; i < end; i++ {
		scratch = append(scratch, numberedFacet{h.Facets[i], h.slots[i]})
	}
	slices.SortFunc(scratch, func(a, b numberedFacet) int { return slices.Compare(a.vertices[1:], b.vertices[1:]) })
	for i, f := range scratch {
		h.Facets[start+i], h.slots[start+i] = f.vertices, f.slot
	}
	return scratch
}

// lists holds many lists back to back.
type lists struct{ starts, items []int }

func (l lists) at(i int) []int { return l.items[l.starts[i]:l.starts[i+1]] }

// transpose returns, for each number below n, the indices of the sets that hold it, in increasing order.
func transpose[T int | int32](sets [][]T, n int) lists {
	next := make([]int, n+2)
	for _, set := range sets {
		for _, x := range set {
			next[x+2]++
		}
	}
	for x := range n {
		next[x+2] += next[x+1]
	}
	items := make([]int, next[n+1])
	for i, set := range sets {
		for _, x := range set {
			items[next[x+1]] = i
			next[x+1]++
		}
	}
	return lists{next[:n+1], items}
}
