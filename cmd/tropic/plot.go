package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/plot"
	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
)

// A plotter holds the flags of the plot command.
type plotter struct {
	partPicker
	opts          plot.Options
	level         boundaryOptions
	points, label string
	title         string
	view          []float64
	centimetres   float64
	dpi           int
}

func (a *app) plotCommand() *cobra.Command {
	p := &plotter{partPicker: partPicker{app: a}}
	cmd := &cobra.Command{
		Use:   "plot INPUT... -o FILE",
		Short: "Draw graphs, curves, regions, boundaries, polytopes and maps",
		Long: `Plot draws the natural picture of its input: the graph for one variable, the curve beside its subdivision or the
surface for a polynomial, the linear regions and decision boundary for a network or quotient, the zonotope for a
table of generators, and the units for a trained map. Several curves or graphs share one picture.

FILE ends in .svg, .png, .pdf, .tex (a document) or .tikz (to \input), or for three dimensions in .gltf or .glb.`,
		Example: `  tropic plot "x^2 ⊕ 3x ⊕ y" -o curve.svg
  tropic plot "x ⊕ y ⊕ 0" "x^2 ⊕ 1y ⊕ 3" -o meet.pdf
  tropic plot "1x^2 ⊕ 1y^2 ⊕ 2xy ⊕ 2x ⊕ 2y ⊕ 2" --kind lifted --view=-100,30 -o lifted.png
  tropic plot model.onnx --points data.csv -o regions.png`,
		Args: wantArgs(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("title") {
				p.opts.Title = &p.title
			}
			return p.run(cmd.Context(), args)
		},
	}
	flags := cmd.Flags()
	addChoice(cmd, &p.opts.Kind, "kind", "the picture", "natural", "hypersurface", "subdivision", "newton", "lifted", "regions", "boundary")
	flags.StringVar(&p.points, "points", "", "draw the rows of a table `FILE` on top")
	flags.StringVar(&p.label, "label", "", "the `COLUMN` that holds the points' classes (default label)")
	flags.StringVar(&p.level.threshold, "threshold", "", "draw the boundary where the one output is `C` (default 0)")
	flags.StringVar(&p.level.probability, "probability", "", "draw it at a probability `P`, for a model that ends in a sigmoid")
	cmd.MarkFlagsMutuallyExclusive("threshold", "probability")
	flags.BoolVar(&p.opts.ByLayer, "by-layer", false, "colour each wall by the layer that made it")
	flags.Float64SliceVar(&p.view, "view", nil, "look at a solid from `AZIMUTH,ELEVATION`, in degrees")
	flags.StringVar(&p.title, "title", "", "the `TEXT` above the picture, in place of the formula; empty for none")
	flags.Float64Var(&p.centimetres, "size", 0, "the width of each panel in `CM`; text keeps its size")
	flags.IntVar(&p.dpi, "dpi", plot.DefaultDPI, "the `DOTS` per inch of a PNG, and of very many regions in an SVG or PDF")
	flags.StringVar(&p.only, "part", "", "draw one `OUTPUT`, by name or number")
	a.inputFlags(cmd)
	a.regionFlags(cmd)
	a.unitFlags(cmd)
	return cmd
}

func (p *plotter) run(ctx context.Context, args []string) error {
	if p.outputPath == "" {
		return errors.New("name the picture with -o, as in -o picture.svg, or give -o - for SVG on standard output")
	}
	format := plot.SVG
	if p.outputPath != "-" {
		var err error
		if format, err = plot.FormatOf(p.outputPath); err != nil {
			return err
		}
	}
	if p.view != nil {
		if len(p.view) != 2 || !(math.Abs(p.view[0]) <= 360 && math.Abs(p.view[1]) <= 90) {
			return errors.New("--view takes an azimuth from -360 to 360 and an elevation from -90 to 90, such as --view=-60,20")
		}
		p.opts.View = &plot.View{Azimuth: p.view[0], Elevation: p.view[1]}
	}
	if p.centimetres != 0 && !(2 <= p.centimetres && p.centimetres <= 100) {
		return errors.New("--size takes a width from 2 to 100, in centimetres")
	}
	p.opts.Size, p.opts.Region = p.centimetres*72/2.54, p.domain()
	var figure *plot.Figure
	err := p.output(func(file *os.File) (err error) {
		if figure, err = p.draw(ctx, args, format); err != nil {
			return err
		}
		return figure.Write(file, format, p.dpi)
	})
	if err != nil {
		return err
	}
	if p.json && p.outputPath != "-" {
		p.outputPath = "" // the picture has taken the file
		return p.report(func(r *report) error {
			r.text("subject", figure.Subject)
			r.words("notes", figure.Notes)
			return nil
		})
	}
	for _, note := range append([]string{"drew " + figure.Subject}, figure.Notes...) {
		p.note("%s", note)
	}
	return nil
}

func (p *plotter) draw(ctx context.Context, args []string, format plot.Format) (*plot.Figure, error) {
	if len(args) == 1 && looksLikeFile(args[0]) && hasExtension(args[0], ".csv", ".tsv", ".npy") {
		return p.drawGenerators(ctx, args[0])
	}
	trained := trainedModel(args[0])
	if trained == nil || len(args) > 1 || len(p.slices) > 0 {
		trained = &model.Trained{}
	} else if trained.Kind.IsMap() && p.opts.Kind == plot.Natural {
		if err := p.readData(trained, poly.IndexedVars("x", trained.Inputs)); err != nil {
			return nil, err
		}
		return plot.Map(trained, p.opts)
	}
	var functions []*poly.Circuit
	for _, arg := range args {
		in, err := p.open(arg)
		if err != nil {
			return nil, err
		}
		if p.only != "" {
			parts, err := p.outputs(in.circuit)
			if err != nil {
				return nil, err
			} else if parts[0].name != p.only {
				return nil, errors.New("--part takes the name or number of one output among several")
			}
			in.circuit = parts[0].value
		}
		if p.opts.Threshold, err = p.level.level(in); err != nil {
			return nil, err
		}
		p.noteReading(in)
		functions = append(functions, in.circuit)
	}
	vars := plot.Vars(functions)
	if p.opts.Classes = trained.Classes; len(p.vars) == 0 {
		p.opts.Axes = trained.Columns
	}
	if format.IsModel() && p.opts.Kind == plot.Natural && len(vars) == 2 && len(functions[0].Layers()) == 0 {
		p.opts.Kind = plot.Lifted
	}
	if len(vars) != 2 { // the table's columns are then those of the picture
		trained, vars = &model.Trained{Label: trained.Label}, nil
	}
	if err := p.readData(trained, vars); err != nil {
		return nil, err
	}
	return plot.Draw(ctx, functions, p.opts)
}

// trainedModel returns the model that train saved in a file, or nil. Any fault shows when the file is read as an INPUT.
func trainedModel(path string) *model.Trained {
	if !hasExtension(path, ".json") {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if trained, err := model.ReadTrained(file); err == nil {
		return trained
	}
	return nil
}

func (p *plotter) drawGenerators(ctx context.Context, path string) (*plot.Figure, error) {
	if p.opts.Kind != plot.Natural || len(p.slices) > 0 || len(p.box) > 0 || p.points != "" || p.hasUnit() {
		return nil, errors.New("--kind, --slice, --box, --points, --layer and --unit are for a function, not a table of generators")
	}
	z, names, err := p.readZonotope(path)
	if err != nil {
		return nil, err
	}
	p.opts.Axes = names
	return plot.Zonotope(ctx, z, p.opts)
}

// readData reads --points, by the columns that a model was trained on if it knows them, and otherwise by the variables.
func (p *plotter) readData(trained *model.Trained, vars []string) error {
	if p.points == "" {
		return nil
	}
	opts := table.Options{Columns: trained.Columns, Label: cmp.Or(p.label, trained.Label, "label")}
	if opts.Columns == nil {
		opts.Columns, opts.Canonical = vars, parser.CanonicalVar
	}
	return p.withTable(p.points, opts, func(t *table.Reader) error {
		if p.label != "" && !t.HasLabel() {
			return fmt.Errorf("there is no column %q for --label", p.label)
		}
		values, labels, err := t.AllFloats()
		if err != nil {
			return err
		}
		if p.opts.Points = (&plot.Points{Rows: mat.NewDense(len(values)/t.Width(), t.Width(), values)}); t.HasLabel() {
			p.opts.Points.Labels = labels
		}
		return nil
	})
}
