package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tropic/tropic/internal/bench/process"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func (s scratch) crosscheck(ctx context.Context, count int) error {
	if !process.Installed("lrs") || !process.Installed("redund") {
		return errors.New("the cross-check needs lrs and redund (Debian's lrslib)")
	}
	var cells, tied int
	for seed := range count {
		f, err := tiedPoly(seed)
		if err != nil {
			return err
		}
		sub, err := f.DualSubdivision(ctx)
		if err == nil {
			err = s.compareCells(ctx, sub)
		}
		if err == nil && seed%10 == 0 {
			err = s.compareCDD(ctx, f)
		}
		if err != nil {
			return fmt.Errorf("seed %d, %v-plus %s: %w", seed, f.Convention(), parser.FormatPoly(f, parser.Unicode), err)
		}
		if cells += len(sub.MaximalCells()); !sub.IsTriangulation() {
			tied++
		}
	}
	fmt.Printf("lrs agrees on the essential terms and the %d maximal cells of %d polynomials, %d of which have a cell that is no simplex\n", cells, count, tied)
	fmt.Printf("lrs reads the .ext and .ine files of %d Newton polytopes as the same polytopes\n", (count+9)/10)
	if !process.Installed("polymake") {
		fmt.Println("polymake is not installed")
		return nil
	}
	return s.comparePolymake(ctx, count/20)
}

// tiedPoly draws exponents from a small grid and coefficients from a few levels, so that ties are the rule.
// Some are homogeneous, and some have fractions or long coefficients.
func tiedPoly(seed int) (poly.Poly, error) {
	random := rand.New(rand.NewPCG(uint64(seed), 6))
	conv, vars := poly.Convention(random.IntN(2)), 1+random.IntN(5)
	side, levels := 2+random.Int64N([]int64{12, 6, 3, 2, 2}[vars-1]), 1+random.Int64N(3)
	bend := rat.Int(-int64(conv.Sign() * random.IntN(3)))
	scale := rat.MustParse([]string{"1", "1", "1", "1/3", "1e-12", "123456789012345678901234567891"}[random.IntN(6)])
	slope := rat.MustParse([]string{"0", "0", "0", "1/7", "1e30", "1e45"}[random.IntN(6)])
	homogeneous := random.IntN(6) == 0
	terms := make([]poly.Term, 2+random.IntN(40))
	for i := range terms {
		e, degree := make([]rat.Rat, vars), rat.Rat{}
		for j := range e {
			e[j] = rat.Int(random.Int64N(side) - 1)
			degree = degree.Add(e[j])
		}
		if homogeneous {
			e[0] = e[0].Sub(degree)
		}
		coeff := rat.Dot(e, e).Mul(bend).Add(rat.Int(random.Int64N(levels)))
		terms[i] = poly.Term{Coeff: coeff.Mul(scale).Add(slope.Mul(e[0])), Exponents: e}
	}
	return poly.New(conv, poly.IndexedVars("x", vars), terms)
}

// compareCells holds a subdivision, and the pruning of its polynomial, to the lifted polyhedron's facets.
func (s scratch) compareCells(ctx context.Context, sub *poly.Subdivision) error {
	rows := liftedRows(sub.Poly())
	kept, err := s.lrs(ctx, "redund", extFile(rows))
	if err != nil {
		return err
	}
	var vertices []int
	for i, row := range rows[:len(rows)-1] {
		if slices.ContainsFunc(kept, func(k []rat.Rat) bool { return isParallel(k, row) }) {
			vertices = append(vertices, i)
		}
	}
	essential, err := sub.Poly().Essential(ctx)
	if err != nil {
		return err
	}
	if !slices.Equal(essential, vertices) || !slices.Equal(sub.Vertices(), vertices) {
		return fmt.Errorf("essential terms %v and vertices %v, but redund keeps %v", essential, sub.Vertices(), vertices)
	}
	facets, err := s.lrs(ctx, "lrs", extFile(rows))
	if err != nil {
		return err
	}
	var cells [][]int
	for _, facet := range facets {
		if !facet[len(facet)-1].IsZero() {
			cells = append(cells, slices.DeleteFunc(slices.Clone(vertices), func(i int) bool { return !rat.Dot(facet, rows[i]).IsZero() }))
		}
	}
	slices.SortFunc(cells, slices.Compare)
	if cells = slices.CompactFunc(cells, slices.Equal); !slices.EqualFunc(cells, sub.MaximalCells(), slices.Equal) {
		return fmt.Errorf("cells %v, but lrs has %v", sub.MaximalCells(), cells)
	}
	return nil
}

// isParallel reports whether row is a positive multiple of a point that begins with 1.
func isParallel(row, point []rat.Rat) bool {
	return row[0].Sign() > 0 && slices.EqualFunc(row, point, func(x, y rat.Rat) bool { return x.Equal(y.Mul(row[0])) })
}

// lrs returns the rows of the last matrix that lrs or redund prints; they start again when numbers overflow.
func (s scratch) lrs(ctx context.Context, program, input string) (rows [][]rat.Rat, err error) {
	if err := s.Write("w.cdd", input); err != nil {
		return nil, err
	}
	out, err := s.Output(ctx, "", program, "w.cdd")
	if err != nil {
		return nil, err
	}
	body, _, _ := strings.Cut(out[max(strings.LastIndex(out, "\nbegin"), 0):], "\nend")
	for line := range strings.Lines(body) {
		var row []rat.Rat
		for word := range strings.FieldsSeq(line) {
			x, err := rat.Parse(word)
			if err != nil { // a heading or a remark
				row = nil
				break
			}
			row = append(row, x)
		}
		if row != nil {
			rows = append(rows, row)
		}
	}
	return rows, nil
}
