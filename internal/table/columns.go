package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A layout says which columns of the file are read.
type layout struct {
	columns     []int
	names       []string
	labelColumn int // −1 if there is none
	notes       []string
}

// A columnKind is what a column seems to hold.
type columnKind uint8

const (
	columnOfValues columnKind = iota
	columnOfRowNumbers
	columnOfText
)

func kindOfColumn(rows []row, column int) columnKind {
	var cells []string
	words, empty := 0, 0
	for _, row := range rows {
		cell := ""
		if column < len(row.fields) {
			cell = row.fields[column]
		}
		first, _ := utf8.DecodeRuneInString(cell)
		switch {
		case cell == "":
			empty++
		case unicode.IsLetter(first) && !looksNumeric(cell):
			words++
		case column > 0:
			return columnOfValues
		}
		cells = append(cells, cell)
	}
	switch {
	case len(rows) >= fewestAsSeries && (countsFrom(0, cells) || countsFrom(1, cells)):
		return columnOfRowNumbers
	case len(rows) > 1 && words > 0 && words+empty == len(rows): // in one row alone, a word may be a slip
		return columnOfText
	}
	return columnOfValues
}

const (
	absent   = -1
	repeated = -2
)

func (o Options) canonical(name string) string {
	if o.Canonical != nil {
		if canonical, err := o.Canonical(name); err == nil {
			return canonical
		}
	}
	return name
}

// locate returns the column of each name, or absent or repeated. Letter case matters only where it has to.
func (o Options) locate(header, names []string) []int {
	found, taken := slices.Repeat([]int{absent}, len(names)), make([]bool, len(header))
	for _, key := range []func(string) string{o.canonical, func(name string) string { return strings.ToLower(o.canonical(name)) }} {
		columns := map[string]int{}
		for column, name := range header {
			if name = key(name); taken[column] || name == "" {
				continue
			}
			if _, ok := columns[name]; ok {
				column = repeated
			}
			columns[name] = column
		}
		for i, name := range names {
			if column, ok := columns[key(name)]; ok && found[i] == absent && (column == repeated || !taken[column]) {
				if found[i] = column; column != repeated {
					taken[column] = true
				}
			}
		}
	}
	return found
}

// matches counts the wanted names that header has.
func (o Options) matches(header []string) (n int) {
	for _, column := range o.locate(header, append(slices.Clip(o.Columns), o.Label)) {
		if column != absent {
			n++
		}
	}
	return n
}

// chooseColumns goes by name if the header has any of the wanted ones, and otherwise by position.
func chooseColumns(header []string, width int, sample []row, opts Options) (layout, error) {
	wanted := append(slices.Clip(opts.Columns), opts.Label)
	found := opts.locate(header, wanted)
	if at := slices.Index(found, repeated); at >= 0 {
		return layout{}, fmt.Errorf("the header has several columns named %s: rename all but one", quote(wanted[at]))
	}
	l := layout{columns: found[:len(opts.Columns)], labelColumn: found[len(opts.Columns)]}
	switch missing := slices.Index(l.columns, absent); {
	case opts.Columns == nil || missing >= 0 && slices.Max(l.columns) == absent:
		if err := l.byPosition(header, width, sample, opts.Columns); err != nil {
			return l, err
		}
	case missing >= 0:
		return l, fmt.Errorf("the header (%s) has no column named %s: name one for each of %s, or remove the header to take them in order",
			list(header), quote(wanted[missing]), list(opts.Columns))
	}
	if header != nil {
		for _, column := range l.columns {
			l.names = append(l.names, header[column])
		}
	}
	return l, nil
}

func (l *layout) byPosition(header []string, width int, sample []row, wanted []string) error {
	l.columns = make([]int, 0, width)
	for column := range width {
		if column != l.labelColumn {
			l.columns = append(l.columns, column)
		}
	}
	if header != nil && len(l.columns) > len(wanted) {
		l.columns = slices.DeleteFunc(l.columns, func(column int) bool {
			isRemark := kindOfColumn(sample, column) == columnOfText || wanted != nil && strings.EqualFold(header[column], "label")
			if isRemark {
				l.notes = append(l.notes, fmt.Sprintf("column %d, %s, is not read", column+1, quote(header[column])))
			}
			return isRemark
		})
	}
	isIndex := func(column int) bool {
		kind := kindOfColumn(sample, column)
		return header != nil && isIndexName(header[column]) ||
			column == 0 && (kind == columnOfText || kind == columnOfRowNumbers && len(l.columns) == len(wanted)+1)
	}
	for len(l.columns) > 1 && isIndex(l.columns[0]) {
		l.columns, l.notes = l.columns[1:], append(l.notes, fmt.Sprintf("column %d is taken for an index, and is not read", l.columns[0]+1))
	}
	if wanted == nil && len(l.columns) > 1 && l.columns[0] == 0 && kindOfColumn(sample, 0) == columnOfRowNumbers {
		l.notes = append(l.notes, "column 1 counts the rows, and is read as data; if it is an index, remove it or head it index")
	}
	switch {
	case wanted == nil && len(l.columns) == 0:
		return errors.New("the table has no column of numbers, apart from any labels")
	case wanted == nil:
	case len(l.columns) != len(wanted):
		return fmt.Errorf("the table has %s of values for %s (%s): give one for each, or a header that names them",
			count(len(l.columns), "column"), count(len(wanted), "variable"), list(wanted))
	case header != nil:
		l.notes = append(l.notes, fmt.Sprintf("the header names none of %s, so the columns are taken in order", list(wanted)))
	}
	return nil
}

func isIndexName(name string) bool {
	switch name = strings.ToLower(name); name {
	case "", "#", "id", "idx", "index", "row", "rowid", "...1":
		return true
	}
	return strings.HasPrefix(name, "unnamed: 0")
}

// list returns the names, or the first few and the last.
func list(names []string) string {
	const longest = 8
	if len(names) > longest {
		names = slices.Concat(names[:longest-2], []string{"…", names[len(names)-1]})
	}
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = strings.Trim(quote(name), `"`)
	}
	return strings.Join(shown, ", ")
}
