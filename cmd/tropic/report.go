package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/rat"
)

// A report streams a result as text, JSON or a table, so that a command describes its result once.
// Keys are those of the JSON; text shows them with spaces. An item of a list has the empty key.
type report struct {
	w       io.Writer
	buf     []byte
	err     error
	json    bool
	summary bool
	sheet   *sheet // gathers the values, if the result is a table

	indent int  // of the next line of text
	inline bool // within an item of a list, which takes one line
	first  bool // nothing precedes the next value in its object or list
}

// report writes what fill describes, after saying how the inputs were read.
func (a *app) report(fill func(*report) error, inputs ...*input) error {
	ext, err := a.outputFormat(".txt", ".json", ".csv", ".tsv")
	if err != nil {
		return err
	}
	return a.output(func(file *os.File) error {
		r := &report{w: barClearing{&a.bar, file}, json: a.json || ext == ".json", summary: a.summary, first: true}
		if format, isTable := table.FormatOf(a.outputPath); isTable {
			r.json, r.sheet = false, &sheet{format: format}
			for _, in := range inputs {
				a.noteReading(in)
			}
		}
		r.raw("{", "")
		r.inputs(inputs)
		if err := fill(r); err != nil {
			return err
		}
		r.raw("}\n", "")
		return r.close()
	})
}

func (r *report) inputs(inputs []*input) {
	describe := func(in *input) {
		r.text("convention", in.circuit.Convention().String())
		r.words("variables", in.circuit.Vars())
		r.text("classical", in.classical())
		r.words("notes", in.notes)
	}
	switch {
	case !r.json:
		for _, in := range inputs {
			r.say("%s", strings.TrimSuffix(in.comments(), "\n"))
		}
	case len(inputs) == 1:
		r.object("input", func() { describe(inputs[0]) })
	case len(inputs) > 1:
		r.blocks("inputs", "input", len(inputs), func(i int) { describe(inputs[i]) })
	}
}

func (r *report) flush() {
	if r.sheet != nil {
		return
	}
	if r.err == nil {
		_, r.err = r.w.Write(r.buf)
	}
	r.buf = r.buf[:0]
}

// raw appends punctuation, which differs between JSON and text.
func (r *report) raw(inJSON, inText string) {
	if r.json {
		inText = inJSON
	}
	r.buf = append(r.buf, inText...)
}

// begin writes what precedes a value, and end what follows it.
func (r *report) begin(key string) {
	switch {
	case r.sheet != nil && !r.inline:
	case r.json:
		if !r.first {
			r.buf = append(r.buf, ',')
		}
		if key != "" {
			r.buf = append(append(append(r.buf, '"'), key...), `":`...)
		}
	default:
		separator := " "
		if !r.inline {
			r.buf, separator = append(r.buf, strings.Repeat("  ", r.indent)...), ": "
		} else if !r.first {
			r.buf = append(r.buf, ", "...)
		}
		if key != "" {
			r.buf = append(append(r.buf, strings.ReplaceAll(key, "_", " ")...), separator...)
		}
	}
	r.first = false
}

func (r *report) end(key string) {
	if s := r.sheet; s != nil && !r.inline {
		s.keys, s.cells, r.buf = append(s.keys, s.prefix+key), append(s.cells, string(r.buf)), r.buf[:0]
	} else if !r.inline {
		r.raw("", "\n")
	}
	if len(r.buf) >= 1<<16 {
		r.flush()
	}
}

func (r *report) isText() bool { return !r.json && r.sheet == nil }

// say writes a line that only the text shows.
func (r *report) say(format string, args ...any) {
	if r.isText() {
		r.begin("")
		r.buf = fmt.Appendf(r.buf, format, args...)
		r.end("")
	}
}

func (r *report) count(key string, n int) {
	r.begin(key)
	r.appendInt(n)
	r.end(key)
}

func (r *report) boolean(key string, b bool) {
	r.begin(key)
	switch {
	case r.json || r.sheet != nil:
		r.buf = strconv.AppendBool(r.buf, b)
	case b:
		r.buf = append(r.buf, "yes"...)
	default:
		r.buf = append(r.buf, "no"...)
	}
	r.end(key)
}

func (r *report) text(key, s string) {
	r.begin(key)
	r.appendText(s)
	r.end(key)
}

func (r *report) exact(key string, x rat.Rat) {
	r.begin(key)
	r.appendExact(x)
	r.end(key)
}

func (r *report) float(key string, x float64) {
	r.begin(key)
	r.appendFloat(x)
	r.end(key)
}

func (r *report) point(key string, x []rat.Rat)  { tuple(r, key, x, "(", ")", (*report).appendExact) }
func (r *report) floats(key string, x []float64) { tuple(r, key, x, "(", ")", (*report).appendFloat) }
func (r *report) indices(key string, x []int)    { tuple(r, key, x, "{", "}", (*report).appendInt) }
func (r *report) words(key string, x []string)   { tuple(r, key, x, "", "", (*report).appendText) }

// tuple writes a short sequence as one value, which --summary leaves alone.
func tuple[T any](r *report, key string, items []T, open, shut string, appendItem func(*report, T)) {
	r.begin(key)
	r.raw("[", open)
	for i, item := range items {
		if i > 0 {
			r.raw(",", ", ")
		}
		appendItem(r, item)
	}
	r.raw("]", shut)
	r.end(key)
}

func (r *report) appendInt(n int) { r.buf = strconv.AppendInt(r.buf, int64(n), 10) }

func (r *report) appendExact(x rat.Rat) {
	if r.json {
		r.buf = append(x.Append(append(r.buf, '"')), '"')
	} else {
		r.buf = x.Append(r.buf)
	}
}

func (r *report) appendFloat(x float64) {
	if math.IsInf(x, 0) { // JSON has no number for it
		r.appendExact(rat.Inf(int(math.Copysign(1, x))))
	} else {
		r.buf = strconv.AppendFloat(r.buf, x, 'g', -1, 64)
	}
}

func (r *report) appendText(s string) {
	if !r.json {
		r.buf = append(r.buf, s...)
		return
	}
	out := bytes.NewBuffer(r.buf)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string in memory cannot fail
	r.buf = bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
