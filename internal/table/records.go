package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tropic/tropic/internal/plaintext"
)

const maxRecordBytes = 1 << 26

// A recordScanner yields the lines of a text, joined where a quoted field spans several.
type recordScanner struct {
	*bufio.Scanner
	line, nextLine int
	ending         byte // the one last seen, which is looked for first

	text       io.Reader
	unfinished int // bytes of a record whose end has not been read
}

func newRecordScanner(r io.Reader) *recordScanner {
	s := &recordScanner{text: plaintext.NewReader(r), nextLine: 1, ending: '\n'}
	s.Scanner = bufio.NewScanner(s)
	s.Buffer(make([]byte, bufferBytes), maxRecordBytes)
	s.Split(s.split)
	return s
}

// Read feeds the scanner, which searches a record from its start after every read. Doubling a long record's
// bytes each time keeps that linear.
func (s *recordScanner) Read(p []byte) (int, error) {
	if s.unfinished < bufferBytes/4 {
		return s.text.Read(p)
	}
	n, err := io.ReadAtLeast(s.text, p, min(s.unfinished, len(p)))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

func (s *recordScanner) failure() error {
	if errors.Is(s.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d MiB: check that it is a table, and that its quotation marks are closed", s.nextLine, maxRecordBytes>>20)
	}
	return s.Err()
}

func (s *recordScanner) split(data []byte, atEOF bool) (advance int, record []byte, err error) {
	end := bytes.IndexByte(data, s.ending)
	if end < 0 {
		end = len(data)
	}
	if other := bytes.IndexByte(data[:end], '\n'+'\r'-s.ending); other >= 0 {
		end = other
	}
	lines := 1
	if bytes.IndexByte(data[:end], '"') >= 0 {
		end = quotedRecordEnd(data)
		lines += bytes.Count(data[:end], []byte{'\n'})
	}
	if len(data) == 0 || !atEOF && (end == len(data) || end == len(data)-1 && data[end] == '\r') {
		s.unfinished = len(data)
		return 0, nil, nil
	}
	if s.unfinished = 0; end > maxColumns && mostFields(data[:end]) > maxColumns {
		return 0, nil, fmt.Errorf("line %d has more than %d columns, which is the limit: check that each row ends its line", s.nextLine, maxColumns)
	}
	if advance = end; end < len(data) {
		if s.ending, advance = data[end], end+1; bytes.HasPrefix(data[end:], []byte("\r\n")) {
			advance++
		}
	}
	s.line, s.nextLine = s.nextLine, s.nextLine+lines
	return advance, data[:end], nil
}

// mostFields returns the number of fields in a record under the separator that gives the most.
func mostFields(record []byte) (most int) {
	for range bytes.FieldsSeq(record) {
		most++
	}
	for _, separator := range []byte(",;\t") {
		most = max(most, 1+bytes.Count(record, []byte{separator}))
	}
	return most
}

// quotedRecordEnd returns the first line end outside quotation marks, which open only at the start of a field.
func quotedRecordEnd(data []byte) int {
	comment, quoted := data[0] == '#', false
	for i, c := range data {
		switch {
		case c == '"' && !comment:
			quoted = !quoted && (i == 0 || strings.IndexByte(",;\t \"", data[i-1]) >= 0)
		case !quoted && (c == '\n' || c == '\r'):
			return i
		}
	}
	return len(data)
}

// isBlank reports whether a record holds nothing but separators and empty fields.
func isBlank(record string) bool {
	if record != "" && record[0]-'-' <= '9'-'-' { // the start of a number
		return false
	}
	return strings.TrimLeft(record, " \t,;\"\u00a0\x1a") == ""
}

// isComment tells a comment or a code fence from a row that starts with a spreadsheet's #N/A or #DIV/0!.
func isComment(record string) bool {
	if record = trim(record); !strings.HasPrefix(record, "#") {
		return strings.HasPrefix(record, "```")
	}
	first, rest := record, ""
	if end := strings.IndexAny(record, ",;\t "); end >= 0 {
		first, rest = record[:end], record[end:]
	}
	if len(first) > 2 && strings.Trim(first, "#") == "" { // a column too narrow for its number
		return len(rest) < 2 || rest[0] == ' ' || !looksNumeric(rest[1:])
	}
	isErrorCode := first == "#N/A" || first == "#NV" || len(first) > 3 && strings.ContainsAny(first[len(first)-1:], "!?") && first == strings.ToUpper(first)
	return !isErrorCode
}

func trim(s string) string {
	if s != "" && s[0]-'!' <= '~'-'!' && s[len(s)-1]-'!' <= '~'-'!' {
		return s
	}
	return strings.TrimSpace(s)
}

// A splitter cuts records into fields. The separator ' ' stands for any run of spaces and tabs.
type splitter struct {
	separator byte
	fields    []string

	record strings.Reader
	quoted *csv.Reader // reads record, and allocates for each: it is used only if there are quotation marks
}

// split returns the fields without the spaces round them. They are valid until the next call.
func (s *splitter) split(record string) ([]string, error) {
	s.fields = s.fields[:0]
	switch {
	case strings.IndexByte(record, '"') >= 0:
		return s.splitQuoted(record)
	case s.separator == ' ':
		for field := range strings.FieldsSeq(record) {
			s.fields = append(s.fields, field)
		}
		return s.fields, nil
	}
	for {
		end := strings.IndexByte(record, s.separator)
		if end < 0 {
			s.fields = append(s.fields, trim(record))
			return s.fields, nil
		}
		s.fields, record = append(s.fields, trim(record[:end])), record[end+1:]
	}
}

func (s *splitter) splitQuoted(record string) ([]string, error) {
	if s.quoted == nil {
		s.quoted = csv.NewReader(&s.record)
		s.quoted.Comma, s.quoted.TrimLeadingSpace = rune(s.separator), s.separator != '\t'
		s.quoted.FieldsPerRecord, s.quoted.ReuseRecord = -1, true
	}
	s.record.Reset(strings.TrimRight(record, " "))
	fields, err := s.quoted.Read()
	if err != nil {
		s.quoted = nil
		return nil, errors.New(`the quotation marks do not pair up: put them round a whole field, and write "" for one inside it`)
	}
	for _, field := range fields {
		s.fields = append(s.fields, trim(field))
	}
	return s.fields, nil
}
