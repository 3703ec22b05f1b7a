package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
)

func (a *app) compileCommand() *cobra.Command {
	var opts netcompile.Options
	cmd := &cobra.Command{
		Use:   "compile NETWORK",
		Short: "Write a network as a tropical rational map F ⊘ G",
		Long: `Compile writes each output of a network as F ⊘ G, with only essential terms.
A network with too many regions for that (see --limit) gets the factored form, which is linear in its size.`,
		Example: `  tropic compile model.onnx -o model.trop
  tropic compile net.json --factored --integer
  tropic compile net.json --layer 2 --unit 1`,
		Args: wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := a.load(args[0])
			if err == nil && a.hasUnit() {
				in, err = a.unitOf(in)
			}
			if err != nil {
				return err
			}
			opts.Regions = a.domain()
			return a.compile(cmd.Context(), in, opts)
		},
	}
	cmd.Flags().BoolVar(&opts.Factored, "factored", false, "give the layer recursion instead of multiplying out")
	cmd.Flags().BoolVar(&opts.Integer, "integer", false, "scale the network so that the exponents are integers")
	a.inputFlags(cmd)
	a.regionFlags(cmd)
	a.unitFlags(cmd)
	a.notationFlag(cmd)
	return cmd
}

func (a *app) compile(ctx context.Context, in *input, opts netcompile.Options) error {
	if a.wantsReport() {
		return a.report(func(r *report) error {
			compiled, err := netcompile.Compile(ctx, in.circuit, opts)
			if err != nil {
				return err
			}
			return a.reportCompiled(r, compiled, opts)
		}, in)
	}
	return a.writeFormula(in, func() (*poly.Circuit, []string, error) {
		compiled, err := netcompile.Compile(ctx, in.circuit, opts)
		var remarks []string
		if compiled.Map == nil && !opts.Factored {
			remarks = append(remarks, tooLargeToExpand)
		} else if !opts.Factored {
			remarks = a.box.remarks()
		}
		if opts.Integer {
			remarks = append(remarks, fmt.Sprintf("scale %v: this is the network times the scale", compiled.Scale))
		}
		if len(compiled.Map) == 1 {
			f, g := compiled.Map[0].Num(), compiled.Map[0].Denom()
			remarks = append(remarks, fmt.Sprintf("F has %s and G has %d", plural(len(f.Terms()), "essential term"), len(g.Terms())))
		}
		return compiled.Circuit, remarks, err
	})
}

const tooLargeToExpand = "too large to multiply out, so this is the factored form (see --slice, --box and --limit)"

func (a *app) reportCompiled(r *report, compiled netcompile.Compiled, opts netcompile.Options) (err error) {
	a.box.report(r)
	if compiled.Map == nil && !opts.Factored {
		r.text("note", tooLargeToExpand)
	}
	r.boolean("factored", compiled.Map == nil)
	r.exact("scale", compiled.Scale)
	c := compiled.Circuit
	r.blocks("outputs", "output", len(c.Outputs()), func(i int) {
		if name := c.Outputs()[i].Name; name != "" {
			r.text("name", name)
		}
		if compiled.Map != nil {
			f, g := compiled.Map[i].Num(), compiled.Map[i].Denom()
			r.count("f_terms", len(f.Terms()))
			r.count("g_terms", len(g.Terms()))
			if r.showsItems() {
				r.text("f", parser.FormatPoly(f, a.notation))
				r.text("g", parser.FormatPoly(g, a.notation))
			}
			return
		}
		f, g := c.Outputs()[i].Value.Split()
		for k, value := range []poly.Affine{f, g} {
			var part *poly.Circuit
			if err == nil && r.showsItems() {
				if part, err = c.Select(poly.Output{Value: value}); err == nil {
					r.formula("fg"[k:k+1], part, a.notation)
				}
			}
		}
	})
	return err
}

func (a *app) decompileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "decompile INPUT",
		Short:   "Write a tropical rational map as a network, in JSON or ONNX",
		Example: `  tropic decompile "(x^2 ⊕ y ⊕ 0) ⊘ (x ⊕ 1)" -o net.onnx`,
		Args:    wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := a.load(args[0])
			if err != nil {
				return err
			}
			return a.writeNetwork(func() (*netcompile.Network, error) {
				m, err := region.Expand(cmd.Context(), in.circuit, a.domain())
				if err != nil {
					return nil, err
				}
				n, err := netcompile.Decompile(m)
				if err == nil {
					a.noteReading(in, append(a.box.remarks(), "written as "+plural(len(n.Layers), "layer")+", whose inputs are the variables in order")...)
				}
				return n, err
			})
		},
	}
	a.inputFlags(cmd)
	a.regionFlags(cmd)
	return cmd
}

// writeNetwork writes the network that build returns, as JSON unless the output is an .onnx file.
func (a *app) writeNetwork(build func() (*netcompile.Network, error)) error {
	ext, err := a.outputFormat(".json", ".onnx")
	if err != nil {
		return err
	}
	return a.output(func(file *os.File) error {
		n, err := build()
		if err != nil {
			return err
		} else if ext != ".onnx" {
			return model.WriteJSON(file, n)
		}
		notes, err := model.WriteONNX(file, n)
		for _, note := range notes {
			a.note("%s", note)
		}
		return err
	})
}
