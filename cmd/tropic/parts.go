package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
)

// A part is one output of an input, or the numerator or denominator of one: "2", "f", "F" or "2.G".
// The only output of an input has no name.
type part[T any] struct {
	name  string
	value T
}

// A partPicker loads an INPUT for a geometric command, which reports on each part or on the one that is asked for.
type partPicker struct {
	*app
	only      string
	isNetwork bool // which one output, taken alone, no longer shows
}

// expansionLimit is the default of --limit. Each region becomes a term, and all terms are held at once.
const expansionLimit = 5_000_000

// limitOnlyFlag is regionFlags without --box, for results that are about all of space.
func (a *app) limitOnlyFlag(cmd *cobra.Command) {
	cmd.Flags().Var(&a.limit, "limit", "the most activation regions to go through when multiplying out (default 5e6)")
}

func (p *partPicker) flags(cmd *cobra.Command) {
	p.inputFlags(cmd)
	p.limitOnlyFlag(cmd)
	cmd.Flags().StringVar(&p.only, "part", "", "take one `PART`: an output's name or number, or F or G of a quotient, as in 2.F")
}

// open is like load, and also takes the unit that the flags pick.
func (p *partPicker) open(arg string) (*input, error) {
	in, err := p.load(arg)
	if err == nil && p.hasUnit() {
		return p.unitOf(in)
	}
	return in, err
}

// outputs returns each wanted output of c as a circuit of its own.
func (p *partPicker) outputs(c *poly.Circuit) (parts []part[*poly.Circuit], err error) {
	p.isNetwork = len(c.Layers()) > 0
	if len(c.Outputs()) == 1 && (p.only == "" || p.only != c.Outputs()[0].Name) {
		return []part[*poly.Circuit]{{"", c}}, nil
	}
	var names []string
	wanted, _, _ := strings.Cut(p.only, ".")
	for i, out := range c.Outputs() {
		name := cmp.Or(out.Name, strconv.Itoa(i+1))
		if names = append(names, name); wanted == "" || wanted == name {
			one, err := c.Select(out)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part[*poly.Circuit]{name, one})
		}
	}
	if len(parts) == 0 {
		return nil, errNoPart(p.only, names)
	}
	return parts, nil
}

func errNoPart(name string, names []string) error {
	if names[0] == "" {
		return fmt.Errorf("there is no part %s, as the input is taken whole: leave out --part", name)
	}
	return fmt.Errorf("there is no part %s: choose one of %.100s", name, strings.Join(names, ", "))
}

// chosen returns the parts that --part names.
func chosen[T any](only string, parts []part[T]) ([]part[T], error) {
	var names []string
	parts = slices.DeleteFunc(parts, func(p part[T]) bool {
		names = append(names, p.name)
		return only != "" && p.name != only && !strings.HasPrefix(p.name, only+".")
	})
	if len(parts) == 0 {
		return nil, errNoPart(only, names)
	}
	return parts, nil
}

// multiplyOut expands a circuit with one output.
func (p *partPicker) multiplyOut(ctx context.Context, c *poly.Circuit) (poly.RationalFunc, error) {
	opts := p.domain()
	opts.Limit = cmp.Or(opts.Limit, expansionLimit)
	expand := region.Expand
	if p.isNetwork {
		expand = expandNetwork
	}
	m, err := expand(ctx, c, opts)
	if errors.Is(err, region.ErrLimit) { // unwrapped, since the usual remedy names --box
		return poly.RationalFunc{}, errors.New(err.Error() + "\nTake a line or plane with --slice, or raise --limit")
	} else if err != nil {
		return poly.RationalFunc{}, err
	}
	if f, ok := m[0].Poly(); ok {
		return f.Rational(), nil
	}
	return m[0], nil
}

// expandNetwork gives the F ⊘ G of the layer recursion. With one hidden layer, those are products of binomials.
func expandNetwork(ctx context.Context, c *poly.Circuit, opts region.Options) (poly.Map, error) {
	factored, err := c.Factor()
	if err != nil {
		return nil, err
	}
	if m, ok := factored.ExpandProduct(ctx, int(opts.Limit)); ok {
		return m, nil
	}
	return region.Compile(ctx, c, opts)
}

// functions multiplies out each wanted output. It takes a quotient apart only if --part asks for F or G.
func (p *partPicker) functions(ctx context.Context, c *poly.Circuit) ([]part[poly.RationalFunc], error) {
	outputs, err := p.outputs(c)
	if err == nil && p.only != "" && p.only != outputs[0].name {
		halves, err := p.polynomials(ctx, c)
		if err != nil {
			return nil, err
		}
		return []part[poly.RationalFunc]{{halves[0].name, halves[0].value.Rational()}}, nil
	}
	parts := make([]part[poly.RationalFunc], len(outputs))
	for i := 0; i < len(parts) && err == nil; i++ {
		parts[i].name = outputs[i].name
		parts[i].value, err = p.multiplyOut(ctx, outputs[i].value)
	}
	return parts, err
}

// halves multiplies an output out, into one polynomial or into F and G.
func (p *partPicker) halves(ctx context.Context, out part[*poly.Circuit]) ([]part[poly.Poly], error) {
	r, err := p.multiplyOut(ctx, out.value)
	if err != nil {
		return nil, err
	}
	if f, ok := r.Poly(); ok {
		return []part[poly.Poly]{{out.name, f}}, nil
	}
	prefix := strings.TrimPrefix(out.name+".", ".")
	return []part[poly.Poly]{{prefix + "F", r.Num()}, {prefix + "G", r.Denom()}}, nil
}

// polynomials returns the wanted halves of the outputs.
func (p *partPicker) polynomials(ctx context.Context, c *poly.Circuit) (parts []part[poly.Poly], err error) {
	outputs, err := p.outputs(c)
	if err != nil {
		return nil, err
	}
	for _, out := range outputs {
		halves, err := p.halves(ctx, out)
		if err != nil {
			return nil, err
		}
		parts = append(parts, halves...)
	}
	return chosen(p.only, parts)
}

// reportParts describes one part at the top level, and several in turn under their names.
func reportParts[T any](r *report, parts []part[T], describe func(T) error) (err error) {
	next := func(p part[T]) {
		if err != nil {
			return
		}
		if err = describe(p.value); err != nil && p.name != "" {
			err = fmt.Errorf("part %s: %w", p.name, err)
		}
	}
	switch {
	case len(parts) == 1:
		next(parts[0])
	case r.json:
		r.blocks("parts", "", len(parts), func(i int) {
			r.text("name", parts[i].name)
			next(parts[i])
		})
	default:
		for _, p := range parts {
			r.object("part_"+p.name, func() { next(p) })
		}
	}
	return err
}
