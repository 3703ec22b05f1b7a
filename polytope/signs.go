package polytope

import (
	"context"
	"math/bits"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// A zonotope's facets are parallel to the hyperplanes that its generators span, and its vertices are the
// sums of the generators on the positive side of a generic linear form. This file finds both.

// A quotients walks the independent subsets of some integer vectors, depth first. With k of them chosen,
// tables[k] holds every vector modulo those, as its minors with them.
type quotients struct {
	tables [][][]rat.Rat
	count  int  // of the vectors; the rows after them are the unit vectors
	flats  bool // visit only the first basis of each flat, and keep all rows up to date
	leaf   func(column []rat.Rat) error
	column []rat.Rat
}

func newQuotients(vectors [][]rat.Rat, axes []int, flats bool) *quotients {
	q, rows := &quotients{count: len(vectors), flats: flats}, len(vectors)
	if flats {
		rows += len(axes)
	}
	for k := range axes {
		q.tables = append(q.tables, linalg.Matrix(rows, len(axes)-k))
	}
	for j, axis := range axes {
		for i, v := range vectors {
			q.tables[0][i][j] = v[axis]
		}
		if flats {
			q.tables[0][len(vectors)+j][j] = rat.Int(1)
		}
	}
	return q
}

// descend chooses more vectors, from next on, until one coordinate is left.
func (q *quotients) descend(ctx context.Context, depth, next int, divisor rat.Rat) error {
	table, wanted := q.tables[depth], len(q.tables)-1-depth
	if wanted == 0 {
		if q.flats {
			next = 0
		}
		q.column = q.column[:0]
		for _, row := range table[next:] {
			q.column = append(q.column, row[0])
		}
		return q.leaf(q.column)
	}
	for i := next; i+wanted <= q.count && ctx.Err() == nil; i++ {
		col := slices.IndexFunc(table[i], func(x rat.Rat) bool { return !x.IsZero() })
		if col >= 0 && q.divideOut(depth, i, col, divisor) {
			if err := q.descend(ctx, depth+1, i+1, table[i][col]); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// divideOut fills the next table. It reports false if an earlier vector would have given the same flat.
func (q *quotients) divideOut(depth, chosen, col int, divisor rat.Rat) bool {
	table, first := q.tables[depth], chosen+1
	if q.flats {
		first = 0
	}
	pivots := table[chosen]
	for i := first; i < len(table); i++ {
		row, reduced := table[i], q.tables[depth+1][i][:0]
		for j, x := range row {
			if j != col {
				reduced = append(reduced, linalg.Cross(x, pivots[col], row[col], pivots[j], divisor))
			}
		}
		if i < chosen && linalg.IsZero(reduced) && !linalg.IsZero(row) {
			return false
		}
	}
	return true
}

// hyperplanes visits once each hyperplane that the vectors span within their own span, with a linear form on
// the axes that vanishes on it, and the form's value at each vector.
func hyperplanes(ctx context.Context, vectors [][]rat.Rat, axes []int, visit func(values, form []rat.Rat) error) error {
	if len(axes) == 0 {
		return nil
	}
	q := newQuotients(vectors, axes, true)
	q.leaf = func(column []rat.Rat) error { return visit(column[:len(vectors)], column[len(vectors):]) }
	return q.descend(ctx, 0, 0, rat.Int(1))
}

// sumOfMinors adds up the magnitudes of the maximal minors of the vectors.
func sumOfMinors(ctx context.Context, vectors [][]rat.Rat, axes []int) (sum rat.Rat, err error) {
	if len(axes) == 0 {
		return rat.Int(1), nil
	}
	q := newQuotients(vectors, axes, false)
	q.leaf = func(minors []rat.Rat) error {
		for _, minor := range minors {
			sum = sum.Add(minor.Abs())
		}
		return nil
	}
	err = q.descend(ctx, 0, 0, rat.Int(1))
	return sum, err
}

// A subset of the generators has one bit for each.
type subset string

func (s subset) has(i int) bool { return s[i/8]>>(i%8)&1 != 0 }

// A signSearch finds the vertices of a zonotope as those of its facets, which are zonotopes too.
type signSearch struct {
	vectors [][]rat.Rat
	all     subset
	known   map[subset][]subset // the vertices of the flats already met
}

func newSignSearch(vectors [][]rat.Rat) *signSearch {
	all := make([]byte, (len(vectors)+7)/8)
	for i := range vectors {
		all[i/8] |= 1 << (i % 8)
	}
	return &signSearch{vectors, subset(all), make(map[subset][]subset)}
}

// vertices returns the generators that add up to each vertex of a flat's zonotope. Of two opposite vertices,
// it keeps the one that lacks the flat's first generator.
func (s *signSearch) vertices(ctx context.Context, flat subset) ([]subset, error) {
	if found, ok := s.known[flat]; ok {
		return found, nil
	}
	var members []int
	var vectors [][]rat.Rat
	var span linalg.Span
	for i, v := range s.vectors {
		if flat.has(i) {
			members, vectors = append(members, i), append(vectors, v)
			span.Add(v)
		}
	}
	dim := len(vectors[0])
	set := halfSet{flat: flat, first: members[0], seen: make(map[subset]struct{})}
	err := hyperplanes(ctx, vectors, span.Axes(), func(values, _ []rat.Rat) error {
		if err := s.facetVertices(ctx, members, values, span.Dim(), set.add); err != nil {
			return err
		}
		if 2*len(set.list) > maxListed(dim) {
			return errTooMany("vertices", dim)
		}
		return nil
	})
	s.known[flat] = set.list
	return set.list, err
}

// facetVertices visits the vertices that maximise a linear form, given its values at the members of a flat of the
// given dimension. The form must vanish on a hyperplane's worth of them.
func (s *signSearch) facetVertices(ctx context.Context, members []int, values []rat.Rat, dim int, visit func(chosen []byte)) error {
	n := len(s.all)
	buffer := make([]byte, 3*n)
	signs, level, chosen := buffer[:n], buffer[n:2*n], buffer[2*n:]
	free := make([]int, 0, 16)
	for k, i := range members {
		if sign := values[k].Sign(); sign > 0 {
			signs[i/8] |= 1 << (i % 8)
		} else if sign == 0 {
			level[i/8] |= 1 << (i % 8)
			free = append(free, i)
		}
	}
	if len(free) < dim { // a cube, whose vertices a Gray code goes through
		visit(signs)
		for step := uint(1); step < 1<<len(free); step++ {
			i := free[bits.TrailingZeros(step)]
			signs[i/8] ^= 1 << (i % 8)
			visit(signs)
		}
		return nil
	}
	vertices, err := s.vertices(ctx, subset(level))
	for _, vertex := range vertices {
		for k := range chosen {
			chosen[k] = signs[k] | vertex[k]
		}
		visit(chosen)
		for k := range chosen {
			chosen[k] ^= level[k]
		}
		visit(chosen)
	}
	return err
}

// A halfSet is a set of subsets of a flat, in which a subset and its complement count as one.
type halfSet struct {
	flat  subset
	first int
	seen  map[subset]struct{}
	list  []subset
	key   []byte
}

func (h *halfSet) add(chosen []byte) {
	h.key = append(h.key[:0], chosen...)
	if chosen[h.first/8]>>(h.first%8)&1 != 0 {
		for k := range h.key {
			h.key[k] ^= h.flat[k]
		}
	}
	if _, ok := h.seen[subset(h.key)]; !ok {
		key := subset(h.key)
		h.seen[key], h.list = struct{}{}, append(h.list, key)
	}
}
