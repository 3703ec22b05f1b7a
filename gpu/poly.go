package gpu

import (
	"context"
	"errors"
	"runtime"
)

// Terms are the terms of a polynomial: term i is Coeffs[i] + (row i of Exponents)·x. All must be finite.
type Terms struct {
	Coeffs    []float64
	Exponents []float64 // one row for each term, one column for each variable
}

// A Poly is a polynomial F, or a quotient F ⊘ G, in a card's memory.
type Poly struct {
	mem      *resident
	conv     Convention
	dim      int
	kernel   string
	num, den affine // negated under Min, so that the kernel always takes a maximum
}

// NewPoly copies F ⊘ G in dim variables to the card. F needs a term. If G has none, the result is F alone.
func NewPoly(ctx context.Context, card *Card, conv Convention, dim int, f, g Terms) (*Poly, error) {
	if len(f.Coeffs) == 0 {
		return nil, errors.New("the polynomial has no terms")
	}
	if err := errors.Join(
		checkAffine("the numerator", f.Coeffs, f.Exponents, dim),
		checkAffine("the denominator", g.Coeffs, g.Exponents, dim),
	); err != nil {
		return nil, err
	}
	kernel, err := card.termsKernel(ctx, dim)
	if err != nil {
		return nil, err
	}
	return newPoly(ctx, card, kernel, conv, dim, f, g)
}

func newPoly(ctx context.Context, card *Card, kernel string, conv Convention, dim int, f, g Terms) (*Poly, error) {
	sign := 1.0
	if conv == Min {
		sign = -1
	}
	image, num := appendAffine(nil, f.Coeffs, f.Exponents, dim, sign)
	image, den := appendAffine(image, g.Coeffs, g.Exponents, dim, sign)
	mem, err := card.upload(ctx, bytesOf(image))
	if err != nil {
		return nil, err
	}
	return closeWith(&Poly{mem, conv, dim, kernel, num, den}, mem), nil
}

// Close frees the polynomial, once the calls that are using it have returned. Closing again does nothing.
func (p *Poly) Close() error { return p.mem.close() }

// Eval sets values[i] to the value at row i of points; zero is always +0. Unless nil, argF and argG receive
// the term of F and of G that is best as computed, the lowest on a tie, or −1 if there is no G.
// The package comment gives the rounding.
func (p *Poly) Eval(ctx context.Context, values []float64, argF, argG []int32, points []float64) error {
	defer runtime.KeepAlive(p)
	if err := errors.Join(
		checkShape("the matrix of points", len(points), len(values), p.dim),
		checkIndices("the numerator's argmax", argF, len(values), 1),
		checkIndices("the denominator's argmax", argG, len(values), 1),
	); err != nil {
		return err
	}
	card := p.mem.card
	work := batch{rows: len(values), moved: (p.dim + 1) * float64Size, scratch: (p.dim + 5) * float64Size}
	return card.using(func() error {
		return card.stream(ctx, work, func(l *lane, lo, hi int) {
			n := hi - lo
			x := l.scratch(pointsSize(n, p.dim))
			packPoints(l, x, rowsOf(points, p.dim, lo, hi), n, p.dim)
			f, g := p.bestTerms(l, p.num, x, n), p.bestTerms(l, p.den, x, n)

			outputs := [][]byte{rowsOf(values, 1, lo, hi), rowsOf(argF, 1, lo, hi), rowsOf(argG, 1, lo, hi)}
			at := []address{l.scratch(len(outputs[0])), l.scratch(len(outputs[1])), l.scratch(len(outputs[2]))}
			l.launch("quotient", ceilDiv(n, blockThreads), append(at, f.values, f.indices, g.values, g.indices),
				n, f.groups, g.groups, int(p.conv))
			for i, out := range outputs {
				l.receive(out, at[i])
			}
		})
	}, p.mem)
}

// winners holds the best term at each point, in one row for each group of consecutive terms.
type winners struct {
	values, indices address
	groups          int
}

// bestTerms evaluates terms at n packed points. Few points would leave most of the card idle, so the terms
// are split into enough groups to give each multiprocessor several blocks.
func (p *Poly) bestTerms(l *lane, terms affine, x address, n int) winners {
	if terms.count == 0 {
		return winners{}
	}
	const blocksPerProcessor = 4
	pointTiles, termTiles := ceilDiv(n, tileCols), ceilDiv(terms.count, tileRows)
	wanted := ceilDiv(blocksPerProcessor*p.mem.card.info.Processors, pointTiles)
	tilesPerGroup := ceilDiv(termTiles, wanted)
	groups := ceilDiv(termTiles, tilesPerGroup)
	w := winners{l.scratch(groups * n * float64Size), l.scratch(groups * n * sizeOf[int32]()), groups}
	l.launch(p.kernel, groups*pointTiles, []address{w.values, w.indices, p.mem.addr + terms.offset, x},
		terms.count, n, 1+p.dim, tilesPerGroup)
	return w
}
