package parser

import (
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A flat monomial is a coefficient and powers of names, as in (-1/2)x^2y, or classically a sum of their
// multiples, as in 2x + y - 1/2. This file evaluates those that leave no room for doubt straight from the
// scanner. It declines all others, so that the grammar's evaluation alone decides what is refused.

// takeMonomials takes as many whole terms or arguments as are flat monomials, and reports whether there are any.
func (r *reader) takeMonomials(s *scanner) bool {
	var run []poly.Affine
	start := s.tok.start
	for ahead := *s; r.flatItem(&ahead); ahead.next() {
		if run == nil && r.pieces == 1 && ahead.tok.kind == kindClose {
			break // T(3) and (3)/(2) are judged by their syntax trees
		}
		if len(run) == cap(run) {
			run = slices.Grow(run, len(run)) // append grows a long slice by only a quarter
		}
		run, *s = append(run, r.flatValue(&s.tok)), ahead
		if s.tok.kind != kindPlus && (s.tok.kind != kindComma || !r.level().isCall) {
			break
		}
	}
	if run != nil {
		r.addRun(run, start, s.tok.start)
	}
	return run != nil
}

// flatItem scans a flat monomial, perhaps in brackets, and reports whether that is a whole term or argument.
func (r *reader) flatItem(s *scanner) bool {
	if s.tok.char != '(' {
		return r.flatMonomial(s)
	}
	start := *s
	if r.flatMonomial(s) {
		return true
	}
	*s = start
	if s.next(); !r.flatMonomial(s) || s.tok.char != ')' {
		return false
	}
	s.next()
	return r.endsItem(&s.tok)
}

func (r *reader) endsItem(t *token) bool {
	return t.kind == kindEnd || t.kind == kindClose || t.kind == kindComma || t.kind == kindPlus && !r.classical
}

// flatMonomial scans into r.flat, and counts the numbers and names in r.pieces.
func (r *reader) flatMonomial(s *scanner) bool {
	r.flat, r.pieces = poly.Affine{Weights: r.flat.Weights[:0]}, 0
	if r.classical {
		return r.flatSum(s) && r.endsItem(&s.tok)
	}
	return r.flatProduct(s) && r.endsItem(&s.tok)
}

func (r *reader) flatProduct(s *scanner) (ok bool) {
	if s.tok.kind != kindName {
		if r.flat.Bias, ok = r.flatNumber(s); !ok {
			return false
		}
	}
	for {
		if s.tok.kind == kindTimes {
			s.next()
		} else if s.tok.kind != kindName || s.tok.broken && r.pieces > 0 {
			return true
		}
		if !r.flatName(s, rat.Int(1)) {
			return false
		}
		if s.tok.kind == kindPower {
			r.flat.Weights[len(r.flat.Weights)-1].Value = r.number(&s.tok)
			s.next()
		}
	}
}

func (r *reader) flatSum(s *scanner) bool {
	for {
		negative := false
		for ; s.tok.isSign(); s.next() {
			negative = negative != (s.tok.kind == kindMinus)
		}
		weight, hasName := rat.Int(1), s.tok.kind == kindName
		if !hasName {
			var ok bool
			if weight, ok = r.flatNumber(s); !ok {
				return false
			}
			if hasName = s.tok.kind == kindName && !s.tok.broken; s.tok.kind == kindTimes {
				s.next()
				hasName = true
			}
		}
		if negative {
			weight = weight.Neg()
		}
		if !hasName {
			r.flat.Bias = r.flat.Bias.Add(weight)
			r.charge(&s.tok, r.flat.Bias, 1)
		} else if !r.flatName(s, weight) {
			return false
		}
		if !s.tok.isSign() {
			return true
		}
	}
}

// flatNumber scans a finite number with an optional sign and brackets.
func (r *reader) flatNumber(s *scanner) (x rat.Rat, ok bool) {
	bracketed := s.tok.char == '('
	if bracketed {
		s.next()
	}
	negative := s.tok.kind == kindMinus
	if negative {
		s.next()
	}
	if s.tok.kind != kindNumber {
		return x, false
	}
	if x = r.number(&s.tok); negative {
		x = x.Neg()
	}
	if s.next(); bracketed {
		if s.tok.char != ')' {
			return x, false
		}
		s.next()
	}
	r.pieces++
	return x, !x.IsInf() && r.err == nil
}

func (r *reader) flatName(s *scanner, weight rat.Rat) bool {
	if s.tok.kind != kindName || s.tok.symbol.value.IsConstant() { // not yet defined, or infinite
		return false
	}
	r.flat.Weights = append(r.flat.Weights, poly.Weight{Node: s.tok.symbol.value.Weights[0].Node, Value: weight})
	r.pieces++
	s.next()
	return true
}

// flatValue returns a lasting copy of r.flat. Monomials share blocks of memory, which grow with the text.
func (r *reader) flatValue(at *token) poly.Affine {
	const largestBlock = 1 << 14
	weights := r.flat.Weights
	for i, w := range weights {
		if w.Value.IsZero() || i > 0 && w.Node <= weights[i-1].Node {
			return r.collected(at)
		}
	}
	if len(weights) > cap(r.block)-len(r.block) {
		r.block = make([]poly.Weight, 0, max(len(weights), min(2*cap(r.block), largestBlock)))
	}
	start := len(r.block)
	r.block = append(r.block, weights...)
	return poly.Affine{Weights: slices.Clip(r.block[start:]), Bias: r.flat.Bias}
}

// collected returns r.flat with its weights in order, and those of one name added up.
func (r *reader) collected(at *token) poly.Affine {
	const chunk = 32 // so many small fractions have a short sum
	if len(r.flat.Weights) <= chunk {
		return r.charged(at, r.builder.Substitute(r.flat, r.nodes))
	}
	parts := []poly.Affine{poly.Constant(r.flat.Bias)}
	for weights := range slices.Chunk(r.flat.Weights, chunk) {
		parts = append(parts, r.builder.Substitute(poly.Affine{Weights: weights}, r.nodes))
	}
	return r.add(at, parts...)
}
