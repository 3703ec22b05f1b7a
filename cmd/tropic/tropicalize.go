package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/learn"
	"github.com/tropic/tropic/netcompile/model"
)

func (a *app) tropicalizeCommand() *cobra.Command {
	var hbars []float64
	var label string
	cmd := &cobra.Command{
		Use:     "tropicalize NETWORK DATA",
		Aliases: []string{"tropicalise"},
		Short:   "Score a ReLU network as its arithmetic turns into max-plus",
		Long: `Tropicalize raises the size of every weight and input to the power 1/ħ, and gives the accuracy at each ħ.
At 1 the network is unchanged, and at 0 every sum is a maximum. That limit is another function, and a poor
classifier; "tropic compile" is the exact way to make a network tropical.

The class is the greatest output or, for the ratio accuracy, the one with the greatest ratio of its positive
terms to its negative ones. Unless tropic trained the network, its classes are 0, 1, and so on.`,
		Example: "  tropic tropicalize model.json test.csv --hbar 1,0.5,0",
		Args:    wantArgs(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(hbars) == 0 {
				hbars = []float64{1, 0.9, 0.75, 0.5, 0.35, 0.25, 0.1, 0}
			}
			return a.tropicalize(cmd.Context(), args[0], args[1], label, hbars)
		},
	}
	cmd.Flags().Float64SliceVar(&hbars, "hbar", nil, "the `VALUES` of ħ (default: eight from 1 to 0)")
	cmd.Flags().StringVar(&label, "label", "", "the `NAME` of the column of classes (default: as in training)")
	cmd.Flags().StringVar(&a.model.Activation, "activation", "", "the `FUNCTION` between a state dict's layers, which must be relu")
	return cmd
}

func (a *app) tropicalize(ctx context.Context, networkPath, dataPath, label string, hbars []float64) error {
	in, err := a.loadWhole(networkPath)
	if err != nil {
		return err
	}
	if in.model == nil || in.model.Network == nil {
		return errors.New(`tropicalize needs a plain chain of ReLU layers, such as "tropic train relu" saves`)
	}
	trained := cmp.Or(in.model.Trained, new(model.Trained))
	label = cmp.Or(label, trained.Label, learn.DefaultLabel)
	data, err := a.readData(dataPath, label, trained.Columns)
	if err != nil {
		return err
	}
	if data.Labels == nil {
		return missingLabels(dataPath, label)
	}
	stages, err := learn.Tropicalize(ctx, in.model.Network, trained.Classes, data, hbars)
	if err != nil {
		return err
	}
	return a.report(func(r *report) error {
		return r.rows("stages", len(stages), func(i int) error {
			r.float("hbar", stages[i].HBar)
			r.measure("accuracy", stages[i].Accuracy)
			r.measure("ratio_accuracy", stages[i].RatioAccuracy)
			return nil
		})
	})
}
