package table

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/tropic/tropic/rat"
)

// marks says whether 1.234 and 1,234 are known to be decimals, and not thousands.
// Any other number with one point or one comma can only be a decimal.
type marks struct{ point, comma bool }

// marksOf goes by the numbers that leave no doubt or, if there are none, by the separator.
func marksOf(rows []row, separator byte) marks {
	var seen marks
	for _, row := range rows {
		for _, cell := range row.fields {
			if at := strings.IndexAny(cell, ".,"); at >= 0 && !mayBeThousands(cell, at) && isNumber(cell) {
				seen.point, seen.comma = seen.point || cell[at] == '.', seen.comma || cell[at] == ','
			}
		}
	}
	if !seen.point && !seen.comma {
		return marks{point: separator != ';', comma: separator == ';'}
	}
	return marks{point: !seen.comma, comma: !seen.point}
}

// mayBeThousands reports whether the mark at cell[at] stands where a thousands separator would.
func mayBeThousands(cell string, at int) bool {
	whole := strings.TrimLeft(cell[:at], "+-−")
	return len(cell)-at == 4 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' && strings.Trim(cell[at+1:], "0123456789") == ""
}

// float returns the float64 nearest to the number that exact returns.
func (m marks) float(cell string) (float64, error) {
	if f, ok := m.plainFloat(cell); ok {
		return f, nil
	}
	x, err := m.exact(cell)
	if err != nil {
		return 0, err
	}
	f, _ := x.Float64()
	if math.IsInf(f, 0) && !x.IsInf() {
		return 0, fmt.Errorf("%s is beyond the range of floating point: scale the data, or work exactly", quote(cell))
	}
	return f, nil
}

// plainFloat converts ordinary decimals and infinities without allocating, and declines the rest.
func (m marks) plainFloat(cell string) (float64, bool) {
	const longest = 32 // a longer conversion to string would allocate
	if f, ok := m.shortDecimal(cell); ok {
		return f, true
	}
	if len(cell) < 2 || len(cell) > rat.MaxDigits || strings.IndexByte(cell, '_') >= 0 || cell[1]|0x20 == 'x' || len(cell) > 2 && cell[2]|0x20 == 'x' {
		return 0, false // strconv would take 1_000 and hexadecimal
	}
	if at := len(cell) - 4; at > 0 && at <= 4 && (cell[at] == '.' || cell[at] == ',') {
		return 0, false // in doubt, or shortDecimal would have taken it
	}
	comma := strings.IndexByte(cell, ',')
	if comma < 0 {
		f, err := strconv.ParseFloat(cell, 64)
		return f, err == nil && !math.IsNaN(f)
	}
	if len(cell) > longest || comma == len(cell)-1 {
		return 0, false
	}
	var text [longest]byte
	copy(text[:], cell)
	text[comma] = '.'
	f, err := strconv.ParseFloat(string(text[:len(cell)]), 64)
	return f, err == nil
}

// shortDecimal converts up to 15 digits. They and the power of ten are exact floats, so one division rounds correctly.
func (m marks) shortDecimal(cell string) (float64, bool) {
	powers := [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}
	digits := strings.TrimPrefix(cell, "-")
	if digits == "" || len(digits) > len(powers) {
		return 0, false
	}
	n, decimals := int64(0), 0
	for i := range len(digits) {
		switch c := digits[i]; {
		case c-'0' <= 9:
			n = 10*n + int64(c-'0')
		case c != '.' && c != ',', decimals > 0, i == len(digits)-1, m.doubts(digits, i):
			return 0, false
		default:
			decimals = len(digits) - 1 - i
		}
	}
	f := float64(n) / powers[decimals]
	if len(digits) < len(cell) {
		f = -f
	}
	return f, true
}

func (m marks) doubts(cell string, at int) bool {
	return (cell[at] == '.' && !m.point || cell[at] == ',' && !m.comma) && mayBeThousands(cell, at)
}

// exact reads a decimal, a fraction or an infinity.
func (m marks) exact(cell string) (rat.Rat, error) {
	text := strings.ReplaceAll(cell, "−", "-")
	at := strings.IndexAny(text, ".,")
	if at >= 0 && text[at] == ',' && at < len(text)-1 {
		text = text[:at] + "." + text[at+1:]
	}
	x, err := rat.Parse(text)
	switch {
	case errors.Is(err, rat.ErrRange):
		return x, err
	case err != nil:
		return x, notANumber(cell)
	case at >= 0 && m.doubts(cell, strings.IndexAny(cell, ".,")):
		return x, fmt.Errorf("%s is either a decimal or a number of thousands: write %s0 for the decimal, or %s",
			quote(cell), cell, strings.Replace(text, ".", "", 1))
	}
	return x, nil
}

func notANumber(cell string) error {
	switch {
	case cell == "":
		return errors.New("the value is missing: fill it in, or remove the row")
	case isMissing(cell):
		return fmt.Errorf("%s stands for a missing value: fill it in, or remove the row", quote(cell))
	case strings.Trim(cell, "+-−0123456789.,' \u00a0\u202f’") == "" && strings.ContainsAny(cell, ".,' \u00a0\u202f’"):
		return fmt.Errorf("%s is not one plain number: remove any thousands separators, and keep to one separator between columns", quote(cell))
	}
	return fmt.Errorf("%s is not a number: write it as 12, -0.5, 1e-3, 7/2 or -inf, with no unit", quote(cell))
}

func quote(cell string) string {
	const longest = 40
	if len(cell) > longest {
		return strconv.Quote(strings.ToValidUTF8(cell[:longest], "") + "…")
	}
	return strconv.Quote(cell)
}

func isNumber(cell string) bool {
	either := marks{point: true, comma: true}
	if _, ok := either.plainFloat(cell); ok {
		return true
	}
	if len(cell) > 4 && cell[len(cell)-1]-'0' <= 9 { // spare working out a number such as 1e9999
		if _, err := strconv.ParseFloat(cell, 64); errors.Is(err, strconv.ErrRange) {
			return true
		}
	}
	_, err := either.exact(cell)
	return err == nil
}

func isMissing(cell string) bool {
	switch strings.ToLower(cell) {
	case "nan", "-nan", "na", "n/a", "<na>", "null", "none", "missing", "-", "?":
		return true
	}
	return len(cell) > 2 && cell[0] == '#' && cell[1] != ' ' && cell == strings.ToUpper(cell)
}

// looksNumeric reports whether cell is a number or a failed attempt at one, and so is not a name.
func looksNumeric(cell string) bool {
	isLetter := func(r rune) bool { return unicode.IsLetter(r) && r != 'e' && r != 'E' }
	if cell == "" || cell[0]|0x20 == 'e' {
		return false
	}
	return strings.ContainsFunc(cell, unicode.IsDigit) && !strings.ContainsFunc(cell, isLetter) || isMissing(cell) || isNumber(cell)
}
