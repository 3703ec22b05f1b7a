package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/internal/plaintext"
	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
)

type inputOptions struct {
	vars   []string
	slices []string
	model  model.Options
}

// inputFlags adds the flags of a command that takes an INPUT.
func (a *app) inputFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&a.vars, "vars", nil, "the variables and their order, as `x,y`")
	flags.StringArrayVar(&a.slices, "slice", nil, "restrict the input to the flat through `POINTS`: \"0,0,0;1,0,0;0,1,1\", or a table file")
	flags.StringVar(&a.model.Activation, "activation", "", "the `FUNCTION` between a state dict's layers, such as relu or leaky_relu:0.2")
	flags.StringSliceVar(&a.model.Order, "order", nil, "a state dict's `LAYERS` from input to output, if the file leaves that open")
	flags.BoolVar(&a.model.Normalized, "normalized", false, "use a .nnet file's own coordinates instead of raw units")
}

// An input is a function, and what the user should know of how it was read.
type input struct {
	circuit *poly.Circuit
	model   *model.Model // nil for a formula; its circuit is the one before any slice
	notes   []string
	slice   string // the name of the slice taken, if any
}

// load reads an INPUT argument, and takes the slice that the flags ask for.
func (a *app) load(arg string) (*input, error) {
	whole, err := a.loadWhole(arg)
	if err != nil {
		return nil, err
	}
	return a.oneSlice(whole)
}

func (a *app) loadWhole(arg string) (*input, error) {
	switch {
	case model.IsModelFile(arg):
		m, err := model.Open(arg, a.model)
		if err != nil {
			return nil, err
		}
		return a.fromModel(m)
	case arg == "-":
		return a.readText(a.stdin)
	case !looksLikeFile(arg):
		return a.readText(strings.NewReader(arg))
	case hasExtension(arg, ".csv", ".tsv", ".npy"):
		return nil, fmt.Errorf("%s is a table, but a function is needed here: an expression, a .trop file or a model", arg)
	}
	return readFile(a, arg, a.readText)
}

// looksLikeFile reports whether arg is a path, or ends in an extension. No expression does either.
func looksLikeFile(arg string) bool {
	ext := strings.TrimPrefix(filepath.Ext(arg), ".")
	isWord := len(ext) > 1 && !strings.ContainsFunc(ext, func(r rune) bool { return !unicode.IsLetter(r) })
	return isWord && !strings.ContainsAny(arg, "#\n") || strings.HasPrefix(arg, "/") || strings.HasPrefix(arg, "./")
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// readText reads a formula or, since a pipe has no extension to go by, network JSON.
func (a *app) readText(r io.Reader) (*input, error) {
	text := bufio.NewReader(plaintext.NewReader(r))
	start, _ := text.Peek(64) // an error comes again from the read that follows
	if strings.HasPrefix(strings.Join(strings.Fields(string(start)), ""), `{"`) {
		m, err := model.ReadJSON(text)
		if err != nil {
			return nil, err
		}
		return a.fromModel(m)
	}
	result, err := parser.Read(text, parser.Options{Convention: a.convention(), Vars: a.vars})
	if err != nil {
		return nil, err
	}
	return &input{circuit: result.Circuit, notes: result.Warnings}, nil
}

func (a *app) fromModel(m *model.Model) (*input, error) {
	in := &input{circuit: m.Circuit, model: m, notes: append(shapeNotes(m.Circuit), m.Notes...)}
	if len(a.vars) > 0 {
		var err error
		if in.circuit, err = in.circuit.Rename(a.vars); err != nil {
			return nil, fmt.Errorf("--vars must name the model's %s: %w", plural(len(m.Circuit.Vars()), "input"), err)
		}
	}
	if a.min {
		in.circuit = in.circuit.WithConvention(poly.Min)
	}
	return in, nil
}

// shapeNotes gives the widths of c's layers, if it has any.
func shapeNotes(c *poly.Circuit) []string {
	if len(c.Layers()) == 0 {
		return nil
	}
	shape := []string{strconv.Itoa(len(c.Vars()))}
	for _, layer := range c.Layers() {
		shape = append(shape, strconv.Itoa(len(layer)))
	}
	return []string{"a network of shape " + strings.Join(shape, "-")}
}

// pointColumns says how to find in's variables in a table. A trained model goes by the columns that it learnt from.
func (a *app) pointColumns(in *input) table.Options {
	if m := in.model; m != nil && m.Trained != nil && m.Trained.Columns != nil && slices.Equal(in.circuit.Vars(), m.Circuit.Vars()) && len(a.vars) == 0 {
		return table.Options{Columns: m.Trained.Columns}
	}
	return table.Options{Columns: in.circuit.Vars(), Canonical: parser.CanonicalVar}
}

const readingWidth = 100

// reading says how the input was read, on one line. The start of a network's long formula would say nothing.
func (in *input) reading() string {
	c := in.circuit
	text := c.Convention().String() + "-plus"
	if vars := c.Vars(); len(vars) > 8 {
		text += fmt.Sprintf(" in %s, %s, …, %s", vars[0], vars[1], vars[len(vars)-1])
	} else if len(vars) > 0 {
		text += " in " + strings.Join(vars, ", ")
	}
	formula := in.classical()
	if (in.model != nil || len(c.Layers()) > 0) && strings.HasSuffix(formula, "…") {
		return text
	}
	return text + ": " + formula
}

func (in *input) classical() string {
	return parser.Summary(in.circuit, parser.Classical, readingWidth)
}

// comments returns the reading, the notes and any remarks as comment lines.
func (in *input) comments(remarks ...string) string {
	text := strings.Join(slices.Concat([]string{in.reading()}, in.notes, remarks), "\n")
	return "# " + strings.ReplaceAll(text, "\n", "\n# ") + "\n"
}

// noteReading shows how the input was read, for a result that has no room for it.
func (a *app) noteReading(in *input, remarks ...string) {
	a.bar.clear()
	fmt.Fprint(a.stderr, in.comments(remarks...))
}

// readFile hands a file, or standard input for "-", to read. An error names the file.
func readFile[T any](a *app, path string, read func(io.Reader) (T, error)) (result T, err error) {
	file := a.stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return result, err
		}
		defer file.Close()
	}
	result, err = read(file)
	if _, hasPath := errors.AsType[*fs.PathError](err); err != nil && !hasPath { // which may be that of the output
		err = fmt.Errorf("%s: %w", path, err)
	}
	return result, err
}

// withTable is like readFile, for a table.
func (a *app) withTable(path string, opts table.Options, read func(*table.Reader) error) error {
	_, err := readFile(a, path, func(file io.Reader) (*table.Reader, error) {
		t, err := table.NewReader(file, opts)
		if err != nil {
			return nil, err
		}
		for _, note := range t.Notes() {
			a.note("%s: %s", path, note)
		}
		return t, errors.Join(read(t), t.Close())
	})
	return err
}
