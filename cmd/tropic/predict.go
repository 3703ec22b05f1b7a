package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/learn"
	"github.com/tropic/tropic/netcompile/model"
)

func (a *app) predictCommand() *cobra.Command {
	var opts learn.Inference
	var label string
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Classify the rows of a table with a trained model",
		Long: `Predict gives the score, if the data has labels, and otherwise each row's class. A table named by -o gets each
row's class in either case, and so does JSON. A map also gives each row's unit.`,
		Example: `  tropic predict model.json test.csv
  tropic predict model.json new.csv -o classes.csv`,
		Args: wantArgs(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Device = a.device
			return a.predict(cmd.Context(), args[0], args[1], label, opts)
		},
	}
	cmd.Flags().BoolVar(&opts.Int16, "int16", false, "run a tropical model in 16-bit integers")
	cmd.Flags().StringVar(&label, "label", "", "the `NAME` of the column of classes (default: as in training)")
	return cmd
}

func (a *app) predict(ctx context.Context, modelPath, dataPath, label string, opts learn.Inference) error {
	if model.IsModelFile(modelPath) && !hasExtension(modelPath, ".json") || hasExtension(modelPath, ".csv", ".tsv", ".npy") {
		return fmt.Errorf("%s: %w\nUsage: tropic predict MODEL.json DATA", modelPath, model.ErrNotTrained)
	}
	m, err := readFile(a, modelPath, model.ReadTrained)
	if err != nil {
		return err
	}
	data, err := a.readData(dataPath, cmp.Or(label, m.Label, learn.DefaultLabel), m.Columns)
	if err != nil {
		return err
	}
	if label != "" && data.Labels == nil {
		return missingLabels(dataPath, label)
	}
	p, err := learn.Predict(ctx, m, data, opts)
	if err != nil {
		return fmt.Errorf("%s on %s: %w", modelPath, dataPath, err)
	}
	if p.Score.Unknown > 0 {
		a.note("%s: rows whose labels the model has never seen count as wrong, and there are %d", dataPath, p.Score.Unknown)
	}
	summary := func(r *report) error {
		if r.score(m, p.Score); r.json && r.showsItems() {
			r.predictionLists(m, p)
		}
		return nil
	}
	perRow := func(r *report) error { return r.predictionTable(m, p) }
	if _, isTable := table.FormatOf(a.outputPath); isTable {
		if err := a.report(perRow); err != nil {
			return err
		}
		a.summary = true
		return a.reportBeside(summary)
	}
	if p.Score.Labelled == 0 && !a.json && !a.summary && !hasExtension(a.outputPath, ".json") {
		return a.report(perRow)
	}
	return a.report(summary)
}

func (r *report) predictionLists(m *model.Trained, p *learn.Prediction) {
	if p.Classes != nil {
		r.array("predictions", len(p.Classes), func(i int) { r.text("", m.Classes[p.Classes[i]]) })
	}
	if p.Units != nil {
		r.indices("units", p.Units)
	}
	if p.Activations != nil {
		r.array("activations", len(p.Activations), func(i int) { r.floats("", p.Activations[i][:]) })
	}
}

func (r *report) predictionTable(m *model.Trained, p *learn.Prediction) error {
	return r.rows("", p.Score.Rows, func(i int) error {
		if p.Classes != nil {
			r.text("prediction", m.Classes[p.Classes[i]])
		}
		if p.Units != nil {
			r.count("unit", p.Units[i])
		}
		if p.Activations != nil {
			r.float("z1", p.Activations[i][0])
			r.float("z2", p.Activations[i][1])
		}
		return nil
	})
}

func (r *report) score(m *model.Trained, s learn.Score) {
	if r.count("rows", s.Rows); s.Labelled > 0 {
		if r.measure("accuracy", s.Accuracy); m.Kind == model.ENM {
			r.measure("purity", s.Purity)
		}
	}
	if m.Kind.IsMap() {
		r.measure("quantisation_error", s.QuantisationError)
	}
	switch m.Kind {
	case model.SOM:
		r.measure("topographic_error", s.TopographicError)
	case model.GNG:
		r.count("components", s.Components)
	}
}

// measure writes a statistic, of which text shows four decimals.
func (r *report) measure(key string, x float64) {
	if !r.json {
		x = math.Round(x*1e4) / 1e4
	}
	r.float(key, x)
}

func (a *app) readData(path, label string, columns []string) (*learn.Data, error) {
	data, err := readFile(a, path, func(r io.Reader) (*learn.Data, error) { return learn.ReadData(r, label, columns) })
	if err != nil {
		return nil, err
	}
	for _, note := range data.Notes {
		a.note("%s: %s", path, note)
	}
	return data, nil
}

func missingLabels(path, label string) error {
	return fmt.Errorf("%s has no column named %q: give the column of classes that heading, or name it with --label", path, label)
}
