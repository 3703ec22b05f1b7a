package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/netcompile"
)

type unitOptions struct{ layer, unit int }

// unitFlags adds the flags that pick one unit of a network.
func (a *app) unitFlags(cmd *cobra.Command) {
	cmd.Flags().IntVar(&a.layer, "layer", 0, "with --unit, take f, g and h of a unit in layer `L`, from 1")
	cmd.Flags().IntVar(&a.unit, "unit", 0, "with --layer, take f, g and h of unit `U`, from 1")
}

func (a *app) hasUnit() bool { return a.unitOptions != unitOptions{} }

// unitOf returns the function whose three outputs are f, g and h of the unit that the flags pick.
func (a *app) unitOf(in *input) (*input, error) {
	if a.layer == 0 || a.unit == 0 {
		return nil, errors.New("give both --layer and --unit, which count from 1")
	}
	c, err := netcompile.Unit(in.circuit, a.layer, a.unit)
	if err != nil {
		return nil, err
	}
	note := fmt.Sprintf("unit %d of layer %d is f ⊘ g, and h ⊘ g before its threshold", a.unit, a.layer)
	return &input{c, in.model, append(slices.Clip(in.notes), note), in.slice}, nil
}
