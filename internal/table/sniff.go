package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The form of a table is decided once, from its start. Later rows have to fit it.
const (
	sampleRows     = 200
	sampleBytes    = 1 << 16
	fewestSampled  = 12 // however long the rows are
	fewestAsSeries = 3  // rows before 1, 2, 3 … counts as numbering
)

// A row is a sampled record.
type row struct {
	text    string
	line    int
	comment string   // the comment before it, if any, which may be a header
	fields  []string // up to the last that is not empty
}

// A dialect is the form of a text table.
type dialect struct {
	separator byte
	marks     marks
	header    []string // nil if there is none
	width     int
	line      int // of the header, or of the row that sets the width
	remarks   []string
}

func sample(scanner *recordScanner) (rows []row, err error) {
	comment := ""
	for size := 0; len(rows) < sampleRows && (size < sampleBytes || len(rows) < fewestSampled) && scanner.Scan(); {
		switch text := scanner.Text(); {
		case strings.IndexByte(text, 0) >= 0:
			return nil, fmt.Errorf("line %d is not text: save the table as CSV or TSV in UTF-8, or as .npy", scanner.line)
		case isComment(text):
			comment = text
		case isBlank(text), len(rows) == 0 && strings.HasPrefix(strings.TrimPrefix(text, `"`), "sep="):
		default:
			rows, comment, size = append(rows, row{text: text, line: scanner.line, comment: comment}), "", size+len(text)
		}
	}
	if err := scanner.failure(); err != nil {
		return nil, err
	}
	if rows == nil {
		return nil, errors.New("the table is empty: it needs at least one row of numbers")
	}
	return rows, nil
}

// sniff returns the dialect, and the sampled rows that hold data.
func sniff(rows []row, opts Options) (dialect, []row, error) {
	d := dialect{separator: separatorOf(rows[len(rows)/2:])}
	s := &splitter{separator: d.separator}
	for i := range rows {
		rows[i].fields = s.sampled(rows[i].text)
	}
	if d.width = commonWidth(rows); d.width == 0 {
		last := rows[len(rows)-1]
		return d, nil, fmt.Errorf("the table has no row of numbers: line %d is %s", last.line, quote(last.text))
	}
	first := d.firstDataRow(rows)
	titles, data := rows[:first], rows[first:]
	if at := d.headerRow(titles, data, opts); at >= 0 {
		titles, data = rows[:at], rows[at+1:]
		d.setHeader(rows[at], data, opts)
	} else if err := d.findHiddenHeader(s, &data, opts); err != nil {
		return d, nil, err
	}
	if len(titles) > 0 {
		d.remarks = append(d.remarks, fmt.Sprintf("passed over %s above the table, starting with %s", count(len(titles), "line"), quote(titles[0].text)))
	}
	d.marks = marksOf(data, d.separator)
	return d, data, nil
}

// sampled is like split, but takes a record with stray quotation marks, such as a title, as one field.
func (s *splitter) sampled(record string) []string {
	fields, err := s.split(record)
	if err != nil {
		return []string{record}
	}
	return slices.Clone(fields[:filledWidth(fields)])
}

// separatorOf returns the first separator that splits numbers off most of the rows that any separator does.
// Semicolons come before commas, which may be decimal marks, and spaces come last.
func separatorOf(rows []row) byte {
	const candidates = "\t;, "
	var votes [len(candidates)]int
	for i := range votes {
		s := &splitter{separator: candidates[i]}
		for _, row := range rows {
			if fields, _ := s.split(row.text); len(fields) > 1 && !strings.HasSuffix(fields[0], ",") && slices.ContainsFunc(fields, isNumber) {
				votes[i]++
			}
		}
	}
	for i, n := range votes {
		if 2*n > slices.Max(votes[:]) {
			return candidates[i]
		}
	}
	return ','
}

func (r row) hasNumbers() bool { return slices.ContainsFunc(r.fields, looksNumeric) }

// commonWidth returns the width of most rows with numbers, or 0 if there are none.
func commonWidth(rows []row) (width int) {
	votes := map[int]int{}
	for _, row := range rows {
		if n := len(row.fields); row.hasNumbers() {
			if votes[n]++; votes[n] > votes[width] || votes[n] == votes[width] && n > width {
				width = n
			}
		}
	}
	return width
}

// firstDataRow passes over titles and headers. A line with a number is a title only if it starts with words,
// and either is narrower or wider than the table or has a header below it: a faulty first row is not lost.
func (d *dialect) firstDataRow(rows []row) int {
	startsWithWords := func(r row) bool {
		return len(r.fields) > 0 && strings.ContainsFunc(r.fields[0], unicode.IsLetter) && !looksNumeric(r.fields[0])
	}
	hasRowNames := startsWithWords(rows[len(rows)-1]) && rows[len(rows)-1].hasNumbers()
	doubtful := -1 // the first line that is a title only if a header follows
	for i, row := range rows {
		switch fits := len(row.fields) == d.width; {
		case !row.hasNumbers():
			if len(row.fields) >= d.width {
				doubtful = -1
			}
		case startsWithWords(row) && !fits && !hasRowNames:
		case startsWithWords(row) && (!fits || !hasRowNames), !fits && !isNumber(row.fields[0]):
			if doubtful < 0 {
				doubtful = i
			}
		case doubtful >= 0:
			return doubtful
		default:
			return i
		}
	}
	return slices.IndexFunc(rows, row.hasNumbers)
}

// headerRow returns the line above the data that has most of the wanted names, or else the last line if it
// looks like a header, or else −1.
func (d *dialect) headerRow(above, data []row, opts Options) int {
	best, most := -1, 0
	for i, row := range above {
		n := opts.matches(row.fields)
		isProse := d.separator == ' ' && len(row.fields) != d.width && n < len(row.fields) // which may mention x
		if n > 0 && n >= most && !isProse {
			best, most = i, n
		}
	}
	if best >= 0 || len(above) == 0 {
		return best
	}
	last := above[len(above)-1]
	isPhrase := func(field string) bool { return strings.ContainsAny(field, " :") }
	isNames := d.separator != ' ' && len(last.fields) > 1 && !slices.ContainsFunc(last.fields, isPhrase)
	if !last.hasNumbers() && (len(last.fields) == d.width || isNames || d.lacksIndexName(last, data, opts)) {
		return len(above) - 1
	}
	return -1
}

// lacksIndexName reports whether a header is one short because the rows start with their names, as in R.
func (d *dialect) lacksIndexName(header row, data []row, opts Options) bool {
	if len(header.fields) != d.width-1 {
		return false
	}
	first := kindOfColumn(data, 0)
	isQuoted := header.text[0] == '"'
	if first == columnOfText || isQuoted && data[0].text[0] == '"' && !strings.HasSuffix(data[0].text, `"`) {
		return true
	}
	// The line may yet be a title. And with commas, 1,5 and 2,5 under one name may be decimals.
	isHeader := isQuoted || header.text[0] == ' ' || opts.matches(header.fields) > 0 || d.separator == '\t' && d.width > 2
	return first == columnOfRowNumbers && d.separator != ',' && isHeader
}

func (d *dialect) setHeader(header row, data []row, opts Options) {
	if d.header = header.fields; d.lacksIndexName(header, data, opts) {
		d.header = slices.Insert(d.header, 0, "")
	}
	d.width, d.line = len(d.header), header.line
}

// findHiddenHeader looks for the two headers that do not look like one: numpy.savetxt's, which is a comment,
// and the column numbers of pandas.
func (d *dialect) findHiddenHeader(s *splitter, data *[]row, opts Options) error {
	top, rest := (*data)[0], (*data)[1:]
	d.line = top.line
	if at := slices.IndexFunc(*data, func(r row) bool { return len(r.fields) == d.width }); at >= 0 {
		d.line = (*data)[at].line
	}
	for _, separator := range []byte{s.separator, ',', ' '} { // the header of savetxt is free text
		names := (&splitter{separator: separator}).sampled(strings.TrimPrefix(trim(top.comment), "#"))
		if len(names) == d.width && (opts.matches(names) > 0 || names[0] == "") {
			d.header = names
			return nil
		}
	}
	endsInLabel := strings.EqualFold(top.fields[len(top.fields)-1], cmp.Or(opts.Label, "label"))
	switch {
	case len(rest) == 0 || len(top.fields) != d.width:
	case endsInLabel, d.width > 1 && top.fields[0] == "" && (countsFrom(0, top.fields[1:]) || d.width > fewestAsSeries && countsFrom(1, top.fields[1:])):
		d.header, *data = top.fields, rest
	case countsFrom(0, top.fields) && areAllDecimals(rest):
		return fmt.Errorf("line %d, %s, is either data or the column numbers that pandas writes as a header: "+
			"remove it (header=False), or write 0.0 for its 0", top.line, quote(top.text))
	case countsFrom(0, top.fields) && (d.width >= fewestAsSeries || d.width == 2 && len(opts.Columns) == 2):
		d.remarks = append(d.remarks, fmt.Sprintf("line %d, %s, is read as data, not as column numbers", top.line, quote(top.text)))
	}
	return nil
}

func countsFrom(start int, cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

// fewestAsDecimals is how many cells must have a decimal mark before a row without any stands out.
const fewestAsDecimals = 4

func areAllDecimals(rows []row) bool {
	cells := 0
	for _, row := range rows {
		for _, cell := range row.fields {
			if strings.ContainsAny(cell, ".,") {
				cells++
			} else if !strings.ContainsAny(cell, "eEfF") { // 1e-05 and inf are floats too
				return false
			}
		}
	}
	return cells >= fewestAsDecimals
}
