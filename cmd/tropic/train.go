package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/learn"
	"github.com/tropic/tropic/netcompile/model"
)

func (a *app) trainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train KIND DATA -o MODEL.json",
		Short: "Train a classifier or a map, whose saved model is an INPUT",
		Long: `Train learns from a table of raw columns, in which the one named "label" is the class. Maps need no labels.
It scores a first model on rows held out from it, and then saves one trained on all the rows.
Each KIND has its own flags: see "tropic train KIND --help".`,
		Example: `  tropic train relu digits.csv -o model.json
  tropic train som points.csv --grid 10x15 --torus -o map.json`,
		Args:               cobra.ArbitraryArgs,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}, // the kind is what is wrong
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fmt.Errorf("train needs a KIND first: tropical, relu, ldr, som, gng or enm\nUsage: tropic %s", cmd.Use)
		},
	}
	cmd.AddCommand(
		a.trainKind(model.Tropical, "A classifier with only additions and maxima, by subgradients with ħ annealed to 0"),
		a.trainKind(model.ReLU, "An ordinary ReLU network"),
		a.trainKind(model.LDR, "A ReLU network whose first layer has low displacement rank"),
		a.trainKind(model.SOM, "A self-organising map"),
		a.trainKind(model.GNG, "A growing neural gas"),
		a.trainKind(model.ENM, "A Euclidean neural map"),
	)
	return cmd
}

func (a *app) trainKind(kind model.Kind, short string) *cobra.Command {
	s, label := learn.Defaults(kind), ""
	cmd := &cobra.Command{
		Use:     string(kind) + " DATA -o MODEL.json",
		Short:   short,
		Example: "  tropic train " + string(kind) + " data.csv -o model.json",
		Args:    wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			data, err := a.readData(args[0], label, nil)
			if err != nil {
				return err
			}
			if data.Labels == nil && (!kind.IsMap() || cmd.Flags().Changed("label")) {
				return missingLabels(args[0], label)
			}
			if cmd.Flags().Changed("reading") && !s.Published {
				return errors.New("--reading is a reading of equation 14, so it needs --published")
			}
			return a.train(cmd.Context(), data, s)
		},
	}
	cmd.Flags().StringVar(&label, "label", learn.DefaultLabel, "the `NAME` of the column of classes")
	trainFlags(cmd, &s)
	return cmd
}

func trainFlags(cmd *cobra.Command, s *learn.Settings) {
	flags := cmd.Flags()
	flags.Uint64Var(&s.Seed, "seed", s.Seed, "the seed `N` of every random choice")
	flags.Float64Var(&s.Holdout, "holdout", s.Holdout, "the `SHARE` of the rows on which to score a first model; 0 for none")
	flags.IntVar(&s.Epochs, "epochs", 0, "make `N` passes over the data (default: by the kind, and more for a small table)")
	flags.Float64Var(&s.Rate, "rate", s.Rate, "the first step `SIZE`")
	addChoice(cmd, &s.Scale, "scale", "how to scale the columns", "auto", "common", "columns")
	if !s.Kind.IsMap() {
		flags.Float64Var(&s.Noise, "noise", s.Noise, "the noise added in training, as a `SHARE` of the usual gap between classes")
	}
	if s.Hidden != nil {
		flags.IntSliceVar(&s.Hidden, "hidden", s.Hidden, "the `WIDTHS` of the hidden layers, as 32,16")
	}
	switch s.Kind {
	case model.Tropical:
		flags.IntVar(&s.Units, "units", s.Units, "give each class `N` max-plus units (default: 320 among the classes, and at least 32 each)")
		flags.Float64Var(&s.HBar, "hbar", s.HBar, "anneal from this `ħ`; 0 for no annealing")
		flags.BoolVar(&s.Published, "published", false, "use the paper's equation 14, which does not learn, on a hidden layer of 64 or --units")
		flags.IntVar(&s.Reading, "reading", s.Reading, "equation 14's candidate for a weight: `1|2|3` for −εδ, −ε(δ + input), ln ε + δ + input")
	case model.ReLU:
		flags.BoolVar(&s.Ternary, "ternary", false, "keep every weight at −1, 0 or 1, with one scale for all columns")
	case model.LDR:
		flags.IntVar(&s.Rank, "rank", s.Rank, "the displacement `RANK` of the Toeplitz-like first layer")
		flags.BoolVar(&s.Circulant, "circulant", false, "make the first layer circulant")
		cmd.MarkFlagsMutuallyExclusive("rank", "circulant")
	case model.SOM:
		flags.Var((*gridFlag)(&s.Grid), "grid", "the size of the map")
		flags.BoolVar(&s.Grid.Torus, "torus", false, "join the opposite sides of the grid")
		flags.BoolVar(&s.Batch, "batch", false, "update the map once an epoch, not after each row")
		flags.Float64Var(&s.Radius, "radius", s.Radius, "the last `WIDTH` of the neighbourhood: less fits closer, and more is smoother")
		cmd.MarkFlagsMutuallyExclusive("rate", "batch")
	case model.GNG:
		flags.IntVar(&s.Units, "units", s.Units, "grow to at most `N` nodes")
	case model.ENM:
		flags.IntVar(&s.Units, "units", s.Units, "use `N` particles")
		flags.BoolVar(&s.GoodStart, "good-start", false, "start with the classes apart, not at random")
		flags.BoolVar(&s.Published, "published", false, "use the published form, not the repaired one")
	}
}

type gridFlag model.Grid

func (*gridFlag) Type() string { return "ROWSxCOLS" }

func (g *gridFlag) String() string { return fmt.Sprintf("%dx%d", g.Rows, g.Cols) }

func (g *gridFlag) Set(text string) error {
	rows, cols, ok := strings.Cut(strings.NewReplacer("×", "x", "X", "x", ",", "x").Replace(text), "x")
	if !ok {
		cols = rows
	}
	var errRows, errCols error
	g.Rows, errRows = strconv.Atoi(rows)
	if g.Cols, errCols = strconv.Atoi(cols); errRows != nil || errCols != nil {
		return errors.New("write the grid's size as 20x30")
	}
	return nil
}

func (a *app) train(ctx context.Context, data *learn.Data, s learn.Settings) error {
	if a.outputPath == "" {
		return errors.New("train needs a file for the model: add -o MODEL.json")
	}
	if _, err := a.outputFormat(".json"); err != nil {
		return err
	}
	var result *learn.Result
	err := a.output(func(file *os.File) (err error) {
		s.Progress = a.progress("rows")
		if result, err = learn.Train(ctx, data, s); err != nil {
			return err
		}
		return result.Model.Write(barClearing{&a.bar, file})
	})
	if err != nil {
		return err
	}
	m := result.Model
	return a.reportBeside(func(r *report) error {
		r.text("kind", string(m.Kind))
		r.count("inputs", m.Inputs)
		if m.Scaling.IsCommon() {
			r.text("scale", "common")
		} else {
			r.text("scale", "columns")
		}
		r.count("classes", len(m.Classes))
		r.count("parameters", learn.Parameters(m))
		r.count("epochs", result.Epochs)
		if result.HeldOut.Rows > 0 {
			r.record("held_out", func() { r.score(m, result.HeldOut) })
		}
		r.record("training", func() { r.score(m, result.Training) })
		return nil
	})
}

// reportBeside reports on standard output, once -o has had the main result, unless that went there too.
func (a *app) reportBeside(fill func(*report) error) error {
	if a.outputPath == "-" {
		a.stdout = a.stderr
	}
	a.outputPath = ""
	return a.report(fill)
}
