package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// compareCDD has lrs find the vertices in both files that we write for f's Newton polytope.
func (s scratch) compareCDD(ctx context.Context, f poly.Poly) error {
	p, err := f.NewtonPolytope(ctx)
	if err != nil {
		return err
	}
	want := slices.SortedFunc(slices.Values(p.Vertices()), linalg.Compare)
	for program, write := range map[string]func(io.Writer) error{"redund": p.WriteVertices, "lrs": p.WriteInequalities} {
		var file strings.Builder
		if err := write(&file); err != nil {
			return err
		}
		rows, err := s.lrs(ctx, program, file.String())
		if err != nil {
			return err
		}
		for i, row := range rows {
			rows[i] = row[1:]
		}
		if slices.SortFunc(rows, linalg.Compare); fmt.Sprint(rows) != fmt.Sprint(want) {
			return fmt.Errorf("%s finds the vertices %v, not %v, in\n%s", program, rows, want, &file)
		}
	}
	return nil
}

// polymakeQuestions prints f's value at a point, and then its hypersurface's weights in increasing order.
// polymake's hypersurfaces take a homogeneous polynomial.
const polymakeQuestions = `{
my $value = evaluate_polynomial($f, new Vector<Rational>("%s"));
my $rows = new Matrix<Int>($f->monomials_as_matrix);
my $degrees = new Vector<Int>([map { my $sum = 0; $sum -= $_ for @$_; $sum } @{rows($rows)}]);
my $h = new Hypersurface<%s>(MONOMIALS => $degrees | $rows, COEFFICIENTS => $f->coefficients_as_vector);
print "$value [", join(" ", sort { $a <=> $b } @{$h->WEIGHTS}), "]\n";
}
`

// comparePolymake has polymake run the programs that we write for it.
func (s scratch) comparePolymake(ctx context.Context, count int) error {
	var script strings.Builder
	var want []string
	for seed := 0; len(want) < count; seed++ {
		f, err := tiedPoly(seed)
		if err != nil {
			return err
		}
		if len(f.Terms()) < 2 || len(f.Terms()) > 20 { // polymake refuses a monomial, and is slow on the others
			continue
		}
		point := make([]rat.Rat, len(f.Vars()))
		for j := range point {
			point[j] = rat.New(int64((seed+3*j)%11-5), 3)
		}
		answer, err := valueAndWeights(ctx, f, point)
		if err != nil {
			return err
		}
		program := parser.FormatPoly(f, parser.Polymake) + "\n" +
			fmt.Sprintf(polymakeQuestions, lines([][]rat.Rat{point}), []string{"Max", "Min"}[f.Convention()])
		script.WriteString(strings.ReplaceAll(program, "$f", fmt.Sprint("$f", seed)))
		want = append(want, answer)
	}
	out, err := s.polymake(ctx, script.String())
	if err != nil {
		return err
	}
	got := strings.Split(out, "\n")
	for i, answer := range want {
		if i >= len(got) || got[i] != answer {
			return fmt.Errorf("polynomial %d has the value and weights %s, but polymake says\n%.300s", i, answer, strings.Join(got[min(i, len(got)):], "\n"))
		}
	}
	fmt.Printf("polymake reads %d polynomials as written for it, and agrees on a value and the hypersurface's weights\n", count)
	return nil
}

func valueAndWeights(ctx context.Context, f poly.Poly, x poly.Point) (string, error) {
	value, _, err := f.Eval(x)
	if err != nil {
		return "", err
	}
	h, err := f.Hypersurface(ctx)
	if err != nil {
		return "", err
	}
	var weights []rat.Rat
	for _, w := range h.Weights() {
		weights = append(weights, slices.Repeat([]rat.Rat{w.Weight}, w.Cells)...)
	}
	return fmt.Sprint(value, weights), nil
}
