package main

import (
	"slices"
	"strconv"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/rat"
)

// object writes the fields under one key.
func (r *report) object(key string, fields func()) {
	if r.sheet != nil && !r.inline {
		defer func(prefix string) { r.sheet.prefix = prefix }(r.sheet.prefix)
		r.sheet.prefix += key + "_"
		fields()
		return
	}
	r.begin(key)
	r.first = true
	switch {
	case r.json || r.inline && key != "":
		r.raw("{", "(")
		fields()
		r.raw("}", ")")
	case r.inline:
		fields()
	default:
		r.buf[len(r.buf)-1] = '\n'
		r.indent++
		fields()
		r.indent--
	}
	r.first = false
}

// record is like object, but takes one line of text.
func (r *report) record(key string, fields func()) {
	if r.json || r.inline || r.sheet != nil {
		r.object(key, fields)
		return
	}
	r.begin(key)
	r.inline, r.first = true, true
	fields()
	r.inline = false
	r.end(key)
}

// showsItems reports whether lists and formulas are written out.
func (r *report) showsItems() bool { return !r.summary && r.sheet == nil }

// list writes n items, each one value or object with the empty key. Text gives each a numbered line.
// With --summary, and in a table, only n is written.
func (r *report) list(key string, n int, item func(i int)) {
	switch {
	case !r.showsItems():
		r.count(key, n)
	case r.json || r.inline:
		r.array(key, n, item)
	default:
		r.count(key, n)
		r.indent++
		for i := 0; i < n && r.err == nil; i++ {
			r.record(strconv.Itoa(i), func() { item(i) })
		}
		r.indent--
	}
}

// points writes a list of points.
func (r *report) points(key string, points [][]rat.Rat) {
	r.list(key, len(points), func(i int) { r.point("", points[i]) })
}

// array writes n items as one value, which --summary leaves alone.
func (r *report) array(key string, n int, item func(i int)) {
	r.begin(key)
	r.raw("[", "[")
	inline := r.inline
	r.inline, r.first = true, true
	for i := 0; i < n && r.err == nil; i++ {
		item(i)
	}
	r.inline, r.first = inline, false
	r.raw("]", "]")
	r.end(key)
}

// blocks writes a few objects, such as one for each output. Text titles them from 1, unless there is just one.
func (r *report) blocks(key, title string, n int, fields func(i int)) {
	switch {
	case r.json:
		r.array(key, n, func(i int) { r.object("", func() { fields(i) }) })
	case n == 1:
		fields(0)
	default:
		for i := range n {
			r.object(title+"_"+strconv.Itoa(i+1), func() { fields(i) })
		}
	}
}

// rows writes n objects with the same fields: a list in JSON, and otherwise a table. It ends the report.
func (r *report) rows(key string, n int, fields func(i int) error) (err error) {
	row := func(i int) {
		if err == nil {
			err = fields(i)
		}
	}
	if r.json {
		r.blocks(key, "", n, row)
		return err
	}
	if r.sheet == nil {
		r.flush()
		r.sheet = &sheet{format: table.CSV}
	}
	for i := 0; i < n && err == nil; i++ {
		if row(i); err == nil {
			r.endRow()
		}
	}
	return err
}

// line writes one row of a table, or one object of JSON Lines.
func (r *report) line(fields func()) {
	if r.sheet != nil {
		fields()
		r.endRow()
		return
	}
	r.first = true
	r.object("", fields)
	r.buf = append(r.buf, '\n')
}

// A sheet gathers a report's values as the cells of a table. The first row's keys are the header.
type sheet struct {
	format      table.Format
	prefix      string // of the keys within an object
	keys, cells []string
	writer      *table.Writer
}

func (r *report) endRow() {
	s := r.sheet
	if s.writer == nil && r.err == nil {
		s.writer, r.err = table.NewWriter(r.w, s.format, table.Shape{Width: len(s.keys), Names: slices.Clone(s.keys)})
	}
	if r.err == nil {
		r.err = s.writer.WriteText(s.cells)
	}
	s.keys, s.cells = s.keys[:0], s.cells[:0]
}

// close writes what is left, and returns the first error.
func (r *report) close() error {
	if r.flush(); r.sheet == nil {
		return r.err
	}
	if len(r.sheet.cells) > 0 {
		r.endRow()
	}
	if r.err != nil || r.sheet.writer == nil {
		return r.err
	}
	return r.sheet.writer.Close()
}
