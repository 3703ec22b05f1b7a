package hull

import (
	"context"
	"math/bits"
	"slices"
)

// A Face is a face of a hull. Its slices are valid only while it is being visited.
type Face struct {
	Dim      int
	Vertices []int // in no particular order, but an edge's are increasing
	Facets   []int // those that hold the face, in increasing order
}

// Faces visits once each face up to the given dimension, until visit returns false. It leaves out the empty
// face, the hull itself and vertical faces. Edges come in lexicographic order. It needs no memory for
// the faces already visited.
func (h *Hull) Faces(ctx context.Context, maxDim int, visit func(Face) bool) error {
	if len(h.Facets) == 0 || maxDim < 0 {
		return nil
	}
	ray, stopped := len(h.frame.points), false
	w := walker{facets: h.Facets, upper: h.Upper, rank: h.frame.rank(), tallies: make([]tally, ray+1), sets: make(map[int][]uint64)}
	w.visit = func(f Face) bool {
		stopped = !visit(f)
		return !stopped && ctx.Err() == nil
	}
	w.levels = make([]level, min(maxDim, w.rank-2))
	w.tallies[ray].barred = true
	facetsAt := transpose(h.Facets, ray+1)
	for _, v := range h.Vertices {
		w.face, w.tallies[v].inFace = append(w.face[:0], v), true
		if !w.climb(0, facetsAt.at(v)) {
			break
		}
		w.tallies[v] = tally{barred: true}
	}
	if stopped {
		return nil
	}
	return ctx.Err()
}

// FVector counts the faces that [Hull.Faces] visits, by dimension.
func (h *Hull) FVector(ctx context.Context) ([]int, error) {
	counts := make([]int, h.frame.rank()-1)
	if err := h.Faces(ctx, len(counts), func(f Face) bool {
		counts[f.Dim]++
		return true
	}); err != nil {
		return nil, err
	}
	return counts, nil
}

// A walker climbs the face lattice depth first. Once all faces above a cover of the current face are done,
// a vertex of that cover is barred, because any face with it and the current face would be above the cover.
type walker struct {
	facets  [][]int
	upper   int
	rank    int
	visit   func(Face) bool
	face    []int
	tallies []tally
	levels  []level
	touched []int // the vertices with a count

	sets     map[int][]uint64 // the vertices of the large facets, as bits
	narrowed []int            // scratch
}

// A tally describes the facets that hold both one vertex and the current face.
type tally struct {
	signature uint64 // their positions among the face's facets, modulo 64
	count     int32
	end       int32 // of their list in level.facets, if the signature is not exact
	twin      int32 // one more than another vertex with the same facets, or 0
	inSimplex bool
	inFace    bool
	barred    bool
}

// A level holds the covers of one face on the way up: the faces of one dimension more that hold it.
type level struct {
	heads    []int // one new vertex of each cover
	covers   []cover
	vertices []int
	facets   []int
}

type cover struct{ vertices, facets []int }

func (w *walker) climb(dim int, facets []int) bool {
	if !w.visit(Face{dim, w.face, facets}) {
		return false
	}
	if dim == len(w.levels) {
		return true
	}
	covers := w.covers(&w.levels[dim], facets, w.rank-dim-2)
	for _, c := range covers {
		w.face = append(w.face, c.vertices...)
		for _, v := range c.vertices {
			w.tallies[v].inFace = true
		}
		if !w.climb(dim+1, c.facets) {
			return false
		}
		w.face = w.face[:len(w.face)-len(c.vertices)]
		for _, v := range c.vertices {
			w.tallies[v].inFace = false
		}
		w.tallies[c.vertices[0]].barred = true
	}
	for _, c := range covers {
		w.tallies[c.vertices[0]].barred = false
	}
	return true
}

// covers returns the covers of the current face that have no barred vertex. They are given by the vertices
// that share a maximal set of facets with the face, and each is in at least the needed number of facets.
func (w *walker) covers(l *level, facets []int, needed int) []cover {
	w.tally(facets, needed)
	exact := len(facets) <= 64
	if l.facets = l.facets[:0]; !exact {
		w.listFacets(l, facets)
	}
	w.findHeads(l, needed, exact)
	l.covers, l.vertices = l.covers[:0], l.vertices[:0]
	for _, head := range l.heads {
		start, barred := len(l.vertices), false
		for v := head; v >= 0; v = int(w.tallies[v].twin) - 1 {
			l.vertices, barred = append(l.vertices, v), barred || w.tallies[v].barred
		}
		if barred {
			continue
		}
		t := &w.tallies[head]
		if exact {
			for set := t.signature; set != 0; set &= set - 1 {
				l.facets = append(l.facets, facets[bits.TrailingZeros64(set)])
			}
			t.end = int32(len(l.facets))
		}
		l.covers = append(l.covers, cover{l.vertices[start:], l.facetsOf(t)})
	}
	for _, v := range w.touched {
		w.tallies[v] = tally{barred: w.tallies[v].barred}
	}
	return l.covers
}

func (l *level) facetsOf(t *tally) []int { return l.facets[t.end-t.count : t.end] }

// tally counts the facets of each vertex that may be in a cover. A cover is in an upper facet, and in the
// needed number of facets in all. So the vertical facets, or else the largest, bring no vertices of their own,
// and can be searched for the others' instead of read in full.
func (w *walker) tally(facets []int, needed int) {
	largest := facets[0]
	for _, f := range facets {
		if len(w.facets[f]) > len(w.facets[largest]) {
			largest = f
		}
	}
	searched := func(f int) bool { return largest >= w.upper && f >= w.upper || f == largest && needed > 1 }
	skipBarred := len(w.facets[largest]) == w.rank-1 // among simplices, no vertex can rule out another
	tallies, touched := w.tallies, w.touched[:0]
	for at, f := range facets {
		if searched(f) {
			continue
		}
		bit, isSimplex := uint64(1)<<(at&63), len(w.facets[f]) == w.rank-1
		for _, v := range w.facets[f] {
			if t := &tallies[v]; !t.inFace && (!skipBarred || !t.barred) {
				if t.count == 0 {
					touched = append(touched, v)
				}
				t.add(bit, isSimplex)
			}
		}
	}
	w.touched = touched
	for at, f := range facets {
		if searched(f) {
			for _, v := range w.narrow(f) {
				if t := &tallies[v]; t.count > 0 {
					t.add(1<<(at&63), len(w.facets[f]) == w.rank-1)
				}
			}
		}
	}
}

func (t *tally) add(bit uint64, isSimplex bool) {
	t.count++
	t.signature |= bit
	if isSimplex {
		t.inSimplex = true
	}
}

// narrow returns vertices of f that include all its touched ones.
func (w *walker) narrow(f int) []int {
	vertices := w.facets[f]
	if len(vertices) <= max(2*len(w.touched), len(w.tallies)/256, 32) {
		return vertices
	}
	set := w.sets[f]
	if set == nil {
		set = make([]uint64, len(w.tallies)/64+1)
		for _, v := range vertices {
			set[v/64] |= 1 << (v % 64)
		}
		w.sets[f] = set
	}
	w.narrowed = slices.Grow(w.narrowed[:0], len(w.touched))[:len(w.touched)]
	kept, end := w.narrowed, 0
	for _, v := range w.touched {
		kept[end] = v
		end += int(set[v>>6] >> (v & 63) & 1)
	}
	return kept[:end]
}

// listFacets writes out the facets of each touched vertex.
func (w *walker) listFacets(l *level, facets []int) {
	var total int32
	for _, v := range w.touched {
		t := &w.tallies[v]
		t.end, total = total, total+t.count
	}
	l.facets = slices.Grow(l.facets, int(total))[:total]
	for _, f := range facets {
		for _, v := range w.narrow(f) {
			if t := &w.tallies[v]; t.count > 0 {
				l.facets[t.end] = f
				t.end++
			}
		}
	}
}

// findHeads picks one vertex for each maximal set of facets, and chains the others with that set to it.
func (w *walker) findHeads(l *level, needed int, exact bool) {
	l.heads = l.heads[:0]
	for _, v := range w.touched {
		if w.tallies[v].inSimplex { // any vertices of a simplex span a face
			l.heads = append(l.heads, v)
		}
	}
	within := func(a, b *tally) bool {
		return a.signature&^b.signature == 0 && (exact || a.count <= b.count && isSubset(l.facetsOf(a), l.facetsOf(b)))
	}
candidates:
	for _, v := range w.touched {
		t := &w.tallies[v]
		if t.inSimplex || int(t.count) < needed {
			continue
		}
		for _, head := range l.heads {
			if other := &w.tallies[head]; within(t, other) {
				if t.count == other.count {
					t.twin, other.twin = other.twin, int32(v+1)
				}
				continue candidates
			}
		}
		l.heads = append(slices.DeleteFunc(l.heads, func(head int) bool { return within(&w.tallies[head], t) }), v)
	}
	slices.Sort(l.heads)
}

// isSubset reports whether one increasing list is within another.
func isSubset(a, b []int) bool {
	for _, x := range a {
		for len(b) > 0 && b[0] < x {
			b = b[1:]
		}
		if len(b) == 0 || b[0] != x {
			return false
		}
	}
	return true
}
