package main

import (
	"embed"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

//go:embed workloads
var workloadFiles embed.FS

// A workload is a polynomial or a zonotope, with the command to run on it.
type workload struct {
	file, command string
	peer          peer
	poly          poly.Poly
	generators    [][]rat.Rat
}

func (w workload) name() string { return strings.TrimSuffix(w.file, path.Ext(w.file)) }

// loadWorkloads also copies their files into s.
func (s scratch) loadWorkloads() ([]workload, error) {
	all := []workload{
		{file: "curve_degree_100.trop", command: "subdivision", peer: polymake},
		{file: "surface_degree_24.trop", command: "subdivision", peer: normaliz},
		{file: "generic_4d.trop", command: "subdivision", peer: normaliz},
		{file: "generic_6d.trop", command: "subdivision", peer: normaliz},
		{file: "cubes_6d.trop", command: "subdivision", peer: normaliz},
		{file: "prune_10d.trop", command: "simplify", peer: redund},
		{file: "prune_24d.trop", command: "simplify", peer: redund},
		{file: "zonotope_3d.csv", command: "zonotope", peer: gfan},
		{file: "zonotope_5d.csv", command: "zonotope", peer: polymake},
		{file: "zonotope_6d_large.csv", command: "zonotope", peer: topcom},
	}
	for i := range all {
		if err := all[i].load(s); err != nil {
			return nil, fmt.Errorf("%s: %w", all[i].file, err)
		}
	}
	return all, nil
}

func (w *workload) load(s scratch) error {
	text, err := workloadFiles.ReadFile("workloads/" + w.file)
	if err != nil {
		return err
	}
	if err := s.Write(w.file, string(text)); err != nil {
		return err
	}
	if w.command != "zonotope" {
		w.poly, err = parser.ParsePoly(string(text), parser.Options{})
		return err
	}
	t, err := table.NewReader(strings.NewReader(string(text)), table.Options{})
	if err == nil {
		w.generators, err = t.AllExact()
	}
	return err
}

// denseCurve has every term up to a degree, and nearly all of them are essential.
func denseCurve(degree int) string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for i := range degree + 1 {
		for j := range degree + 1 - i {
			fmt.Fprintf(&text, "(%d)⊙x^%d⊙y^%d ⊕\n", random.IntN(120)-100*(i*i+i*j+j*j), i, j)
		}
	}
	return strings.TrimSuffix(text.String(), " ⊕\n")
}

func productOfLines(count int) string {
	random, factors := rand.New(rand.NewPCG(2, 2)), make([]string, count)
	for i := range factors {
		factors[i] = fmt.Sprintf("(%dx ⊕ %dy ⊕ %d)", random.IntN(1e6), random.IntN(1e6), random.IntN(1e6))
	}
	return strings.Join(factors, " ⊙\n")
}

// thirtyDigits gives f coefficients of up to 30 digits and about the same subdivision. With noise, their
// later digits are random. Without, they are scaled and tilted, which keeps every tie.
func thirtyDigits(f poly.Poly, noise bool) (poly.Poly, error) {
	random, largest := rand.New(rand.NewPCG(3, 3)), rat.Int(1)
	for _, t := range f.Terms() {
		largest = rat.Max(largest, t.Coeff.Abs())
	}
	scale := rat.MustParse("876543210987654321098765432109").Quo(largest).Floor()
	var terms []poly.Term
	for _, t := range f.Terms() {
		if t.Coeff = t.Coeff.Mul(scale); noise {
			t.Coeff = t.Coeff.Add(rat.Int(random.Int64()))
		} else {
			t.Coeff = t.Coeff.Add(t.Exponents[0].Mul(rat.MustParse("12345678901234567890123456789")))
		}
		terms = append(terms, t)
	}
	return poly.New(f.Convention(), f.Vars(), terms)
}
