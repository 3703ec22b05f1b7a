package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
)

type simplifier struct {
	partPicker
	factor bool
}

func (a *app) simplifyCommand() *cobra.Command {
	s := &simplifier{partPicker: partPicker{app: a}}
	cmd := &cobra.Command{
		Use:   "simplify INPUT",
		Short: "Keep only the essential terms; in one variable, find roots and factors",
		Long: `Simplify multiplies a function out and keeps the terms that win alone somewhere.
A quotient F ⊘ G loses its common monomial, and in one variable every common factor.`,
		Example: `  tropic simplify "x^2 ⊕ x ⊕ 0"
  tropic simplify "x^2 ⊕ 3x ⊕ 4" --factor
  tropic simplify f.trop -o f.pl`,
		Args: wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := s.open(args[0])
			if err != nil {
				return err
			}
			if a.wantsReport() {
				return a.report(func(r *report) error { return s.describe(cmd.Context(), r, in) }, in)
			}
			return a.writeFormula(in, func() (*poly.Circuit, []string, error) { return s.document(cmd.Context(), in) })
		},
	}
	cmd.Flags().BoolVar(&s.factor, "factor", false, "write a function of one variable as a product of linear factors")
	s.flags(cmd)
	a.notationFlag(cmd)
	return cmd
}

// A simplified function has a polynomial's denominator divided out.
type simplified struct {
	poly.RationalFunc
	written int                 // terms in the input, or −1 if that is not a sum or quotient of sums of monomials
	factors *poly.Factorisation // in one variable
}

func termsOf(r poly.RationalFunc) int {
	if _, ok := r.Poly(); ok {
		return len(r.Num().Terms())
	}
	return len(r.Num().Terms()) + len(r.Denom().Terms())
}

func (s *simplifier) simplify(ctx context.Context, in *input) ([]part[simplified], error) {
	functions, err := s.functions(ctx, in.circuit)
	if err != nil {
		return nil, err
	}
	parts := make([]part[simplified], len(functions))
	for i, f := range functions {
		result := simplified{written: -1}
		if in.model == nil && in.circuit.IsExpanded() {
			result.written = termsOf(f.value)
		}
		if result.RationalFunc, err = f.value.Simplify(ctx); err != nil {
			return nil, err
		}
		if whole, ok := result.Poly(); ok {
			result.RationalFunc = whole.Rational()
		}
		if s.factor || hasRoots(f.value) {
			factors, err := result.Factorise(ctx)
			if err != nil {
				return nil, err
			}
			result.factors = &factors
		}
		parts[i] = part[simplified]{f.name, result}
	}
	return parts, nil
}

func hasRoots(r poly.RationalFunc) bool { return len(r.Num().Vars()) == 1 && !r.Num().IsZero() }

func (f simplified) circuit(factored bool) (*poly.Circuit, error) {
	if num := f.Num(); factored && len(num.Vars()) == 1 {
		return f.factors.Circuit(num.Convention(), num.Vars()[0])
	}
	return poly.Map{f.RationalFunc}.Circuit()
}

func (s *simplifier) describe(ctx context.Context, r *report, in *input) error {
	parts, err := s.simplify(ctx, in)
	if err != nil {
		return err
	}
	return reportParts(r, parts, func(f simplified) error {
		if f.written >= 0 {
			r.count("terms", f.written)
		}
		r.count("essential_terms", termsOf(f.RationalFunc))
		if _, ok := f.Poly(); !ok {
			r.count("f_terms", len(f.Num().Terms()))
			r.count("g_terms", len(f.Denom().Terms()))
		}
		if r.showsItems() {
			r.text("simplified", strings.TrimSuffix(parser.FormatRational(f.RationalFunc, s.notation), "\n"))
		}
		if f.factors == nil {
			return nil
		}
		r.roots(f.factors.Roots)
		c, err := f.circuit(true)
		if err == nil {
			r.formula("factored", c, s.notation)
		}
		return err
	})
}

func (r *report) roots(roots []poly.Root) {
	r.list("roots", len(roots), func(i int) {
		r.object("", func() {
			r.exact("value", roots[i].Value)
			r.exact("multiplicity", roots[i].Multiplicity)
		})
	})
}

// document returns the simplified outputs as one circuit, with remarks on each.
func (s *simplifier) document(ctx context.Context, in *input) (c *poly.Circuit, remarks []string, err error) {
	parts, err := s.simplify(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	b := poly.NewBuilder(in.circuit.Convention(), in.circuit.Vars())
	for _, p := range parts {
		if c, err = p.value.circuit(s.factor); err != nil || len(parts) == 1 {
			return c, p.value.remarks(), err
		}
		b.Output(strings.TrimLeft(p.name, "0123456789"), b.Apply(c, b.Inputs())[0]) // a number is no name
		for _, remark := range p.value.remarks() {
			remarks = append(remarks, "output "+p.name+": "+remark)
		}
	}
	c, err = b.Circuit()
	return c, remarks, err
}

func (f simplified) remarks() []string {
	counts := plural(termsOf(f.RationalFunc), "essential term")
	if f.written >= 0 {
		counts += fmt.Sprintf(", from %d", f.written)
	}
	if f.factors == nil {
		return []string{counts}
	}
	roots := make([]string, len(f.factors.Roots))
	for i, root := range f.factors.Roots {
		roots[i] = fmt.Sprintf("%v (×%v)", root.Value, root.Multiplicity)
	}
	if len(roots) == 0 {
		return []string{counts, "no finite root"}
	}
	return []string{counts, "roots: " + strings.Join(roots, ", ")}
}
