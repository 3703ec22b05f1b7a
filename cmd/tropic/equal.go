package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
)

func (a *app) equalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "equal A B",
		Short: "Decide whether two inputs are one function",
		Long: `Equal decides exactly whether two inputs are one function, everywhere or on a box. If they are not, it gives a
point where they differ, and exits with status 1. On a box it also gives the largest difference.
Variables are matched by name, except that a network's inputs take the other side's names in order.`,
		Example: `  tropic equal "(x ⊕ 0)^2" "x^2 ⊕ 0"
  tropic equal model.onnx pruned.onnx --box=-1:1`,
		Args: wantArgs(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			left, right, err := a.loadPair(args[0], args[1])
			if err != nil {
				return err
			}
			var witness *region.Witness
			err = a.report(func(r *report) error {
				if witness, err = region.Equal(cmd.Context(), left.circuit, right.circuit, a.domain()); err != nil {
					return err
				}
				a.box.report(r)
				if r.boolean("equal", witness == nil); witness == nil {
					return nil
				}
				r.words("variables", witness.Vars)
				r.point("witness", witness.Point)
				r.point("first", witness.A)
				r.point("second", witness.B)
				if len(a.box) == 0 {
					return nil
				}
				largest, output, err := region.LargestDifference(cmd.Context(), left.circuit, right.circuit, a.domain())
				r.record("largest_difference", func() {
					r.extreme(largest)
					r.count("output", output+1)
				})
				return err
			}, left, right)
			if err == nil && witness != nil {
				return errDifferent
			}
			return err
		},
	}
	a.inputFlags(cmd)
	a.regionFlags(cmd)
	return cmd
}

// loadPair reads two inputs. A model's inputs have no names of their own, so they take those of a formula.
func (a *app) loadPair(leftArg, rightArg string) (left, right *input, err error) {
	if leftArg == "-" && rightArg == "-" {
		return nil, nil, errors.New("only one function can come from standard input")
	}
	if left, err = a.loadWhole(leftArg); err != nil {
		return nil, nil, err
	}
	if right, err = a.loadWhole(rightArg); err != nil {
		return nil, nil, err
	}
	network, formula := left, right
	if left.model == nil {
		network, formula = right, left
	}
	inputs, names := network.circuit.Vars(), formula.circuit.Vars()
	if network.model != nil && formula.model == nil && slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(inputs, name) }) {
		if network.circuit, err = network.circuit.Rename(names); err != nil {
			return nil, nil, fmt.Errorf("the network has %s, but the formula is in %.60s: name the inputs with --vars",
				plural(len(inputs), "input"), strings.Join(names, ", "))
		}
	}
	if len(a.slices) == 0 {
		return left, right, nil
	}
	vars := poly.UnionVars(left.circuit.Vars(), right.circuit.Vars())
	for _, in := range []*input{left, right} {
		if in.circuit, err = in.circuit.WithVars(vars); err != nil {
			return nil, nil, err
		}
	}
	f, err := a.oneFlat(network) // read once, so that both sides get the same points
	if err != nil {
		return nil, nil, err
	}
	left, errLeft := left.on(f)
	right, errRight := right.on(f)
	return left, right, cmp.Or(errLeft, errRight)
}
