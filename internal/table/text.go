package table

import (
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/tropic/tropic/rat"
)

// A textSource reads delimited text. It finds the rows of a batch on one thread, and converts them on all.
type textSource struct {
	dialect
	layout
	scanner *recordScanner
	pending []row // sampled, and not yet in a batch

	text      []byte // the rows of the batch, one after another
	rows      []rowPlace
	splitters []*splitter  // one for each thread
	huge      atomic.Int64 // bits in the huge numbers so far
}

type rowPlace struct{ start, end, line int }

func newTextReader(r io.Reader, opts Options) (*Reader, error) {
	scanner := newRecordScanner(r)
	rows, err := sample(scanner)
	if err != nil {
		return nil, err
	}
	d, rows, err := sniff(rows, opts)
	if err != nil {
		return nil, err
	}
	l, err := chooseColumns(d.header, d.width, rows, opts)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", d.line, err)
	}
	l.notes = append(d.remarks, l.notes...)
	return &Reader{source: &textSource{dialect: d, layout: l, scanner: scanner, pending: rows}, layout: l}, nil
}

// view returns b as a string, which must not be kept: b is overwritten by the next line or batch.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (t *textSource) load(n int) (int, error) {
	t.text, t.rows = t.text[:0], t.rows[:0]
	add := func(record string, line int) {
		t.rows = append(t.rows, rowPlace{len(t.text), len(t.text) + len(record), line})
		t.text = append(t.text, record...)
	}
	for ; len(t.rows) < n && len(t.pending) > 0; t.pending = t.pending[1:] {
		add(t.pending[0].text, t.pending[0].line)
	}
	for len(t.rows) < n && t.scanner.Scan() {
		if record := view(t.scanner.Bytes()); !isBlank(record) && !isComment(record) {
			add(record, t.scanner.line)
		}
	}
	return len(t.rows), t.scanner.failure()
}

// fields returns the cells of a row, which has to be as wide as the table.
func (t *textSource) fields(s *splitter, row int) ([]string, error) {
	place := t.rows[row]
	fields, err := s.split(view(t.text[place.start:place.end]))
	switch {
	case err != nil:
		return nil, fmt.Errorf("line %d: %w", place.line, err)
	case len(fields) < t.width:
		return nil, fmt.Errorf("line %d has %s, and line %d has %d: complete the row %s, or start it with # if it is a remark",
			place.line, count(len(fields), "column"), t.line, t.width, quote(view(t.text[place.start:place.end])))
	case len(fields) > t.width && filledWidth(fields) > t.width:
		hint := "remove what does not belong"
		if t.separator == ',' {
			hint = "a decimal or thousands comma splits a number in two, so write 1234.5, or put semicolons between the columns"
		}
		return nil, fmt.Errorf("line %d has %d columns, and line %d has %d: %s", place.line, filledWidth(fields), t.line, t.width, hint)
	}
	return fields, nil
}

func (t *textSource) cellError(row, column int, err error) error {
	name := ""
	if t.header != nil && t.header[column] != "" {
		name = " (" + quote(t.header[column]) + ")"
	}
	return fmt.Errorf("line %d, column %d%s: %w", t.rows[row].line, column+1, name, err)
}

func (t *textSource) floats(dst []float64) error {
	parts := partsFor(len(dst))
	for len(t.splitters) < parts {
		t.splitters = append(t.splitters, &splitter{separator: t.separator})
	}
	return inParts(len(t.rows), parts, func(part, from, to int) error {
		for row := from; row < to; row++ {
			fields, err := t.fields(t.splitters[part], row)
			if err != nil {
				return err
			}
			values := dst[row*len(t.columns):]
			for i, column := range t.columns {
				if values[i], err = t.marks.float(fields[column]); err != nil {
					return t.cellError(row, column, err)
				}
			}
		}
		return nil
	})
}

// ownFields is like fields with a splitter of its own, so that calls can overlap.
func (t *textSource) ownFields(row int) ([]string, error) {
	return t.fields(&splitter{separator: t.separator, fields: make([]string, 0, t.width)}, row)
}

func (t *textSource) exact(row int, dst []rat.Rat) error {
	fields, err := t.ownFields(row)
	if err != nil {
		return err
	}
	for i, column := range t.columns {
		if dst[i], err = t.marks.exact(fields[column]); err == nil {
			err = t.weigh(dst[i])
		}
		if err != nil {
			return t.cellError(row, column, err)
		}
	}
	return nil
}

// weigh counts x against the limit on huge numbers.
func (t *textSource) weigh(x rat.Rat) error {
	if _, _, small := x.Frac64(); small {
		return nil
	}
	var num, den big.Int
	x.Frac(&num, &den)
	if size := num.BitLen() + den.BitLen(); size > hugeBits && t.huge.Add(int64(size)) > maxHugeBits {
		return fmt.Errorf("the numbers of over 1,200 digits take more than %d MiB, which is the limit: scale the data", maxHugeBits>>23)
	}
	return nil
}

func (t *textSource) label(row int) string {
	fields, err := t.ownFields(row)
	if err != nil { // reading the batch has reported it
		return ""
	}
	label := fields[t.labelColumn]
	if text, guarded := strings.CutPrefix(label, formulaGuard); guarded && mayBeFormula(text) {
		label = text
	}
	return strings.Clone(label)
}

func (t *textSource) place(row int) string { return fmt.Sprintf("line %d", t.rows[row].line) }

func (t *textSource) close() error { return nil }

// filledWidth counts the fields up to the last that is not empty.
func filledWidth(fields []string) int {
	for i, field := range slices.Backward(fields) {
		if field != "" {
			return i + 1
		}
	}
	return 0
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
