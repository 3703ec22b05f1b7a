package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func (a *app) evalCommand() *cobra.Command {
	var at []string
	points := &pointStream{app: a}
	cmd := &cobra.Command{
		Use:   "eval INPUT",
		Short: "Show a function's normal form, or evaluate it",
		Example: `  tropic eval "x^2 ⊕ 3x ⊕ y"
  tropic eval "x^2 ⊕ 3x ⊕ y" --at x=1,y=-2
  tropic eval model.onnx --points inputs.csv -o outputs.npy`,
		Args: wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("points") {
				if len(at) > 0 {
					return errors.New("give either --at or --points, not both")
				}
				return points.run(cmd.Context(), args[0])
			}
			in, err := a.load(args[0])
			if err != nil {
				return err
			}
			if len(at) > 0 {
				return a.evalAt(in, at)
			}
			return a.showNormalForm(in)
		},
	}
	cmd.Flags().StringArrayVar(&at, "at", nil, "evaluate exactly at `POINT`, as x=1,y=-2 or 1,-2; may be repeated")
	points.flags(cmd)
	a.inputFlags(cmd)
	a.notationFlag(cmd)
	return cmd
}

// maxNormalTerms is how many terms eval will form in multiplying out. Past it, the formula stays as written.
const maxNormalTerms = 100_000

func (a *app) showNormalForm(in *input) error {
	c := in.circuit
	if in.model == nil {
		m, err := c.Expand(maxNormalTerms)
		if err == nil {
			c, err = m.CircuitLike(c)
		}
		if errors.Is(err, poly.ErrTooLarge) {
			in.notes = append(in.notes, "left as written, being too large to multiply out: simplify gives the essential terms")
		} else if err != nil && !errors.Is(err, poly.ErrConvention) { // a constant +∞ has no max-plus form
			return err
		}
		if err != nil {
			c = in.circuit
		}
	}
	if a.outputPath != "" && !a.json && !hasExtension(a.outputPath, ".json") {
		return a.writeFormula(in, func() (*poly.Circuit, []string, error) { return c, nil, nil })
	}
	return a.report(func(r *report) error {
		if !r.json {
			r.say("%s", strings.TrimSuffix(parser.Format(c, a.notation), "\n"))
			return nil
		}
		r.formula("normal_form", c, a.notation)
		r.formula("classical", c, parser.Classical)
		if isConstant(c) {
			values, err := c.Eval(make(poly.Point, len(c.Vars())))
			r.array("values", 1, func(int) { r.point("", values) })
			return err
		}
		return nil
	}, in)
}

func isConstant(c *poly.Circuit) bool {
	for _, out := range c.Outputs() {
		if !out.Value.IsConstant() {
			return len(c.Vars()) == 0
		}
	}
	return true
}

func (a *app) evalAt(in *input, at []string) error {
	c := in.circuit
	f, isPoly := writtenPolynomial(c)
	values, winners := make([][]rat.Rat, len(at)), make([][]string, len(at))
	for i, text := range at {
		x, err := parsePoint(text, c.Vars())
		if err == nil {
			values[i], err = c.Eval(x)
		}
		if err == nil && isPoly {
			winners[i], err = winningTerms(f, x, a.notation)
		}
		if err != nil {
			return fmt.Errorf("--at %.40s: %w", text, err)
		}
	}
	if a.json || hasExtension(a.outputPath, ".json") {
		return a.report(func(r *report) error {
			r.array("values", len(at), func(i int) { r.point("", values[i]) })
			if isPoly {
				r.array("winning_terms", len(at), func(i int) { r.words("", winners[i]) })
			}
			return nil
		}, in)
	}
	if _, err := a.outputFormat(".txt", ".csv", ".tsv", ".json"); err != nil {
		return err
	}
	separator := byte(',')
	if hasExtension(a.outputPath, ".tsv") {
		separator = '\t'
	}
	var remarks []string
	var text []byte
	for i, row := range values {
		if len(winners[i]) > 0 {
			remarks = append(remarks, fmt.Sprintf("attained by %.*s", readingWidth, strings.Join(winners[i], ", ")))
		}
		for _, value := range row {
			text = append(value.Append(text), separator)
		}
		text[len(text)-1] = '\n'
	}
	a.noteReading(in, remarks...)
	return a.writeOutput(text)
}

// writtenPolynomial returns c as a polynomial, if it is written as a sum of monomials.
func writtenPolynomial(c *poly.Circuit) (poly.Poly, bool) {
	if len(c.Outputs()) > 1 || len(c.Vars()) == 0 || len(c.Layers()) > 0 || !c.IsExpanded() {
		return poly.Poly{}, false
	}
	m, err := c.Expand(maxNormalTerms)
	if err != nil {
		return poly.Poly{}, false
	}
	return m[0].Poly()
}

func winningTerms(f poly.Poly, x poly.Point, n parser.Notation) ([]string, error) {
	_, winners, err := f.Eval(x)
	if errors.Is(err, poly.ErrUndefined) { // ∞ − ∞ in a term that only multiplying out forms
		return nil, nil
	}
	terms := make([]string, len(winners))
	for i, k := range winners {
		term, err := poly.New(f.Convention(), f.Vars(), f.Terms()[k:k+1])
		if err != nil {
			return nil, err
		}
		terms[i] = parser.FormatPoly(term, min(n, parser.Classical))
	}
	return terms, err
}
