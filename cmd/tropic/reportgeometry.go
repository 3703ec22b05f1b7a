package main

import (
	"cmp"
	"iter"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/polytope"
)

// counts writes a short sequence of counts as one value.
func (r *report) counts(key string, x []int) { tuple(r, key, x, "(", ")", (*report).appendInt) }

// stream is like list, for n items that come from an iterator.
func stream[T any](r *report, key string, n int, items iter.Seq2[T, error], write func(T)) (err error) {
	next, stop := iter.Pull2(items)
	defer stop()
	r.list(key, n, func(int) {
		item, fault, _ := next()
		if err = cmp.Or(err, fault); err == nil {
			write(item)
		}
	})
	return err
}

// faces writes an f-vector and the faces that it counts.
func (r *report) faces(fVector []int, faces iter.Seq2[polytope.Face, error]) error {
	r.counts("f_vector", fVector)
	return stream(r, "faces", total(fVector), faces, func(f polytope.Face) {
		r.object("", func() {
			r.count("dim", f.Dim)
			r.indices("vertices", f.Vertices)
		})
	})
}

func total(counts []int) (sum int) {
	for _, n := range counts {
		sum += n
	}
	return sum
}

// terms lists a polynomial's terms, which the indices in a report refer to.
func (r *report) terms(key string, f poly.Poly) {
	r.list(key, len(f.Terms()), func(i int) {
		r.object("", func() {
			r.exact("coefficient", f.Terms()[i].Coeff)
			r.point("exponents", f.Terms()[i].Exponents)
		})
	})
}

// halfspaces lists inequalities normal·x ≤ offset.
func (r *report) halfspaces(key string, list []polytope.Halfspace) {
	r.list(key, len(list), func(i int) { r.relation(list[i], " ≤ ") })
}

// relation writes normal·x and offset, with the given sign between them in text.
func (r *report) relation(h polytope.Halfspace, sign string) {
	if r.json {
		r.object("", func() {
			r.point("normal", h.Normal)
			r.exact("offset", h.Offset)
		})
		return
	}
	r.point("", h.Normal)
	r.buf = h.Offset.Append(append(append(r.buf, "·x"...), sign...))
}
