package main

import (
	"context"
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tropic/tropic/internal/bench/process"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A peer is the quickest exact program for some workload. It is timed on less than tropic prints:
// the facets of the lifted hull, or just the vertices or just the facets of a zonotope.
type peer struct {
	program string
	time    func(context.Context, scratch, workload) (process.Usage, error)
}

var (
	normaliz = peer{"normaliz", func(ctx context.Context, s scratch, w workload) (process.Usage, error) {
		rows := liftedRows(w.poly)
		if err := s.Write("w.in", fmt.Sprintf("amb_space %d\ncone %d\n%sSupportHyperplanes\n", len(rows[0]), len(rows), lines(rows))); err != nil {
			return process.Usage{}, err
		}
		return s.Run(ctx, "", nil, "normaliz", "-x=1", "w.in")
	}}
	redund = peer{"redund", func(ctx context.Context, s scratch, w workload) (process.Usage, error) {
		return s.Run(ctx, extFile(liftedRows(w.poly)), nil, "redund")
	}}
	topcom = peer{"topcom-points2cocircuits", func(ctx context.Context, s scratch, w workload) (process.Usage, error) {
		return s.Run(ctx, strings.ReplaceAll(fmt.Sprint(w.generators), " ", ","), nil, "topcom-points2cocircuits")
	}}
	gfan = peer{"gfan", func(ctx context.Context, s scratch, w workload) (process.Usage, error) {
		return s.Run(ctx, binomials(w.generators), nil, "gfan", "_minkowskisum", "--nocones")
	}}
	polymake = peer{"polymake", timePolymake}
)

// liftedRows returns the generators of the cone over f's lifted polyhedron: its terms, then the losing direction.
func liftedRows(f poly.Poly) (rows [][]rat.Rat) {
	for _, t := range f.Terms() {
		rows = append(rows, append(append(rat.Ints(1), t.Exponents...), t.Coeff))
	}
	return append(rows, append(make([]rat.Rat, len(f.Vars())+1), rat.Int(-int64(f.Convention().Sign()))))
}

func lines(rows [][]rat.Rat) string {
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(strings.Trim(fmt.Sprint(row), "[]") + "\n")
	}
	return text.String()
}

func extFile(rows [][]rat.Rat) string {
	return fmt.Sprintf("w\nV-representation\nbegin\n%d %d rational\n%send\n", len(rows), len(rows[0]), lines(rows))
}

// binomials writes, for gfan, a binomial whose Newton polytope is parallel to each generator.
func binomials(generators [][]rat.Rat) string {
	vars := poly.IndexedVars("x", len(generators[0]))
	var list []string
	for _, g := range generators {
		sides := [2]string{"1", "1"}
		for j, x := range g {
			if !x.IsZero() {
				sides[(x.Sign()+1)/2] += fmt.Sprintf("*%s^%v", vars[j], x.Abs())
			}
		}
		list = append(list, sides[0]+"+"+sides[1])
	}
	return "Q[" + strings.Join(vars, ",") + "]\n{" + strings.ReplaceAll(strings.Join(list, ","), "+1*", "+") + "}\n"
}

// timePolymake leaves out polymake's start and the reading of its input.
func timePolymake(ctx context.Context, s scratch, w workload) (process.Usage, error) {
	rows, job := w.generators, "zonotope(ones_vector($rows->rows) | $rows)->VERTICES"
	if rows == nil {
		rows, job = liftedRows(w.poly), "(new Polytope(POINTS => $rows))->FACETS"
	}
	out, err := s.polymake(ctx, fmt.Sprintf(`use application "polytope";
application("polytope")->prefer("beneath_beyond.convex_hull");
my $rows = new Matrix<Rational>("%s");
sub spent { my ($user, $system) = times; $user + $system }
my $start = spent();
%s;
print spent() - $start;`, lines(rows), job))
	if err != nil {
		return process.Usage{}, err
	}
	return seconds(out)
}

func (s scratch) polymake(ctx context.Context, script string) (string, error) {
	if err := s.Write("w.pl", script); err != nil {
		return "", err
	}
	return s.Output(ctx, "", "polymake", "--no-config", "--script", "w.pl")
}

func seconds(text string) (process.Usage, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return process.Usage{CPU: time.Duration(x * float64(time.Second))}, err
}

//go:embed driver/regular.cpp
var cgalDriver string

func (s scratch) buildCGAL(ctx context.Context) error {
	_, err := s.Run(ctx, cgalDriver, nil, "g++", "-O2", "-DNDEBUG", "-x", "c++", "-", "-o", "regular", "-lgmp", "-lmpfr")
	return err
}

func (s scratch) timeCGAL(ctx context.Context, f poly.Poly) (process.Usage, error) {
	rows := liftedRows(f)
	out, err := s.Output(ctx, lines(rows[:len(rows)-1]), "./regular", strconv.Itoa(len(f.Vars())))
	if err != nil {
		return process.Usage{}, err
	}
	return seconds(out)
}
