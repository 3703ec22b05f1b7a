package linalg

import (
	"slices"

	"github.com/tropic/tropic/rat"
)

// A Span is a subspace that grows by one vector at a time. The zero value is the zero subspace.
type Span struct {
	rows    [][]rat.Rat // integers; row i is zero at the pivots of the rows before it
	pivots  []int
	residue []rat.Rat
}

// Add widens the span to hold v, and reports whether that raised its dimension.
func (s *Span) Add(v []rat.Rat) bool {
	s.residue = append(s.residue[:0], v...)
	if scale := Denominator(v); !scale.Equal(rat.Int(1)) {
		for j, x := range v {
			s.residue[j] = x.Mul(scale)
		}
	}
	previous := rat.Int(1)
	for i, row := range s.rows {
		pivot, factor := row[s.pivots[i]], s.residue[s.pivots[i]]
		for j, x := range s.residue {
			s.residue[j] = Cross(x, pivot, factor, row[j], previous)
		}
		previous = pivot
	}
	pivot := slices.IndexFunc(s.residue, func(x rat.Rat) bool { return !x.IsZero() })
	if pivot < 0 {
		return false
	}
	s.rows, s.pivots, s.residue = append(s.rows, s.residue), append(s.pivots, pivot), nil
	return true
}

// Dim returns the dimension of the span.
func (s *Span) Dim() int { return len(s.rows) }

// Axes returns, in order, the first coordinates that together determine a vector of the span.
func (s *Span) Axes() []int {
	axes := slices.Clone(s.pivots)
	slices.Sort(axes)
	return axes
}

// Complement returns primitive integer vectors that span the orthogonal complement in the given dimension.
func (s *Span) Complement(dim int) [][]rat.Rat {
	if s.Dim() == dim {
		return nil
	}
	basis := Kernel(s.rows, dim)
	for _, v := range basis {
		MakePrimitive(v)
	}
	return basis
}
