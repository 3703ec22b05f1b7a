package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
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

func (a *app) loadWhole(arg string) (in *input, err error) {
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
	file, err := os.Open(arg)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if in, err = a.readText(file); err != nil {
		return nil, fmt.Errorf("%s: %w", arg, err)
	}
	return in, nil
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
	in := &input{circuit: m.Circuit, model: m, notes: m.Notes}
	if layers := m.Circuit.Layers(); len(layers) > 0 {
		shape := []string{strconv.Itoa(len(m.Circuit.Vars()))}
		for _, layer := range layers {
			shape = append(shape, strconv.Itoa(len(layer)))
		}
		in.notes = append([]string{"a network of shape " + strings.Join(shape, "-")}, m.Notes...)
	}
	var err error
	if len(a.vars) > 0 {
		in.circuit, err = in.circuit.Rename(a.vars)
	}
	if a.min && err == nil {
		in.circuit = in.circuit.WithConvention(poly.Min)
	}
	return in, err
}

const readingWidth = 100

// reading says how the input was read, on one line.
func (in *input) reading() string {
	c := in.circuit
	text := c.Convention().String() + "-plus"
	if vars := c.Vars(); len(vars) > 8 {
		text += fmt.Sprintf(" in %s, %s, …, %s", vars[0], vars[1], vars[len(vars)-1])
	} else if len(vars) > 0 {
		text += " in " + strings.Join(vars, ", ")
	}
	return text + ": " + in.classical()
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

// withTable hands a table file, or standard input for "-", to read. An error names the file.
func (a *app) withTable(path string, opts table.Options, read func(*table.Reader) error) error {
	file := a.stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer file.Close()
	}
	t, err := table.NewReader(file, opts)
	if err == nil {
		for _, note := range t.Notes() {
			a.note("%s: %s", path, note)
		}
		err = errors.Join(read(t), t.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
