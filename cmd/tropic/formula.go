package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
)

// notationFlag adds the flag of a command whose result is a formula.
func (a *app) notationFlag(cmd *cobra.Command) {
	addChoice(cmd, &a.notation, "notation", "how to write formulas", "unicode", "ascii", "latex", "classical", "polymake", "sage", "oscar")
}

// formulaFiles are the extensions of files that hold just a formula. All but .trop imply a notation.
var formulaFiles = map[string]parser.Notation{".tex": parser.LaTeX, ".pl": parser.Polymake, ".sage": parser.Sage, ".jl": parser.OSCAR}

// wantsReport reports whether a formula is to come within a report, rather than as a document that reads back.
func (a *app) wantsReport() bool {
	return a.json || a.summary || hasExtension(a.outputPath, ".json", ".csv", ".tsv")
}

// writeFormula writes the function that compute returns as a document, after its remarks and how in was read.
func (a *app) writeFormula(in *input, compute func() (c *poly.Circuit, remarks []string, err error)) error {
	ext, err := a.outputFormat(".trop", ".txt", ".json", ".tex", ".pl", ".sage", ".jl")
	if err != nil {
		return err
	}
	notation, implied := formulaFiles[ext]
	if !implied {
		notation = a.notation
	}
	return a.output(func(file *os.File) error {
		c, remarks, err := compute()
		if err != nil {
			return err
		}
		w := barClearing{&a.bar, file}
		if a.outputPath != "" || notation == parser.LaTeX {
			a.noteReading(in, remarks...)
		}
		if notation != parser.LaTeX { // where # starts no comment
			if _, err := io.WriteString(w, in.comments(remarks...)); err != nil {
				return err
			}
		}
		return parser.Write(w, c, notation)
	})
}

// plural returns "1 term" or "2 terms".
func plural(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// formula writes c as one value of a report.
func (r *report) formula(key string, c *poly.Circuit, n parser.Notation) {
	if r.showsItems() {
		r.text(key, strings.TrimSuffix(parser.Format(c, n), "\n"))
	}
}
