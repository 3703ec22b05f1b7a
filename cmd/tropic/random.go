package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// randomOptions are the flags that both kinds of random object take.
type randomOptions struct {
	seed    uint64
	weights poly.Distribution
}

func (o *randomOptions) flags(cmd *cobra.Command) {
	cmd.Flags().Uint64Var(&o.seed, "seed", 1, "the same seed `N` gives the same result everywhere")
	addChoice(cmd, &o.weights, "weights", "draw from −9 … 9, from −1, 0 and 1, or float32 values", "integer", "ternary", "real")
}

func (o *randomOptions) source() *rand.Rand { return rand.New(rand.NewPCG(o.seed, 0)) }

func (a *app) randomCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "random network|polynomial",
		Short: "Write a seeded random network or polynomial",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.randomNetworkCommand(), a.randomPolynomialCommand())
	return cmd
}

func (a *app) randomNetworkCommand() *cobra.Command {
	var opts randomOptions
	var unbiased bool
	cmd := &cobra.Command{
		Use:   "network SHAPE",
		Short: "Write a random ReLU network, in JSON or ONNX",
		Long:  "SHAPE lists the widths from the inputs to the outputs. Hidden layers are ReLU, and the last is linear.",
		Example: `  tropic random network 2-8-8-1 --seed 7 -o net.json
  tropic random network 784-128-128-10 --weights real -o net.onnx`,
		Args: wantArgs(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			widths, err := parseShape(args[0])
			if err != nil {
				return err
			}
			return a.writeNetwork(func() (*netcompile.Network, error) {
				n, err := netcompile.Random(opts.source(), widths, opts.weights)
				if err == nil && unbiased {
					clearBiases(n)
				}
				return n, err
			})
		},
	}
	opts.flags(cmd)
	cmd.Flags().BoolVar(&unbiased, "no-bias", false, "make every bias 0")
	return cmd
}

func parseShape(shape string) (widths []int, err error) {
	for field := range strings.SplitSeq(strings.ReplaceAll(shape, ",", "-"), "-") {
		width, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil {
			return nil, fmt.Errorf("%.80q is not a shape: give the widths from the inputs to the outputs, as in 2-8-8-1", shape)
		}
		widths = append(widths, width)
	}
	return widths, nil
}

func clearBiases(n *netcompile.Network) {
	for _, layer := range n.Layers {
		for i := range layer.Rows {
			layer.Rows[i].Bias = rat.Rat{}
		}
	}
}

func (a *app) randomPolynomialCommand() *cobra.Command {
	var opts randomOptions
	var shape poly.RandomShape
	cmd := &cobra.Command{
		Use:     "polynomial",
		Aliases: []string{"poly"},
		Short:   "Write a random polynomial",
		Long: `The exponents are distinct, and drawn evenly from those up to a total degree.
With only --degree, the polynomial has all of them. With only --terms, the degree is the least that has so many.`,
		Example: `  tropic random polynomial --degree 3 --essential
  tropic random polynomial --vars 4 --terms 1000 --degree 20 --weights real -o f.trop`,
		Args: wantArgs(0, 0),
		RunE: func(*cobra.Command, []string) (err error) {
			if shape.Vars, err = randomVars(a.vars); err != nil {
				return err
			}
			shape.Convention, shape.Coefficients = a.convention(), opts.weights
			f, err := poly.Random(opts.source(), shape)
			if err != nil {
				return err
			}
			in, remark := &input{circuit: f.Circuit()}, fmt.Sprintf("%s from seed %d", plural(len(f.Terms()), "term"), opts.seed)
			if a.wantsReport() {
				return a.report(func(r *report) error {
					r.count("terms", len(f.Terms()))
					r.formula("polynomial", in.circuit, a.notation)
					return nil
				}, in)
			}
			return a.writeFormula(in, func() (*poly.Circuit, []string, error) { return in.circuit, []string{remark}, nil })
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&a.vars, "vars", nil, "the variables, as `x,y`, or how many (default x,y)")
	flags.IntVar(&shape.Terms, "terms", 0, "draw `N` terms")
	flags.IntVar(&shape.Degree, "degree", 0, "the largest total degree `D`")
	flags.BoolVar(&shape.Essential, "essential", false, "bend the coefficients so that every term wins somewhere")
	cmd.MarkFlagsOneRequired("terms", "degree")
	opts.flags(cmd)
	a.notationFlag(cmd)
	return cmd
}

// randomVars returns the variables that --vars names or counts.
func randomVars(words []string) ([]string, error) {
	const maxVars = 1 << 16
	if len(words) == 0 {
		return []string{"x", "y"}, nil
	}
	if count, err := strconv.Atoi(words[0]); err == nil && len(words) == 1 {
		if count < 1 || count > maxVars {
			return nil, fmt.Errorf("--vars must count from 1 to %d variables", maxVars)
		}
		return poly.IndexedVars("x", count), nil
	}
	vars := make([]string, len(words))
	for i, word := range words {
		var err error
		if vars[i], err = parser.CanonicalVar(word); err != nil {
			return nil, fmt.Errorf("--vars: %w", err)
		}
	}
	return vars, nil
}
