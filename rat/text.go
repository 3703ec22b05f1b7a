package rat

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// Limits on one written number, so that a few bytes of text cannot demand gigabytes.
const (
	MaxDigits   = 100_000 // characters
	MaxExponent = 10_000  // the n of 1en or 1e-n
)

// Errors that [Parse] wraps.
var (
	ErrSyntax = errors.New("not a number")
	ErrRange  = errors.New("number too long")
)

// Parse reads an exact number: an integer, a decimal such as -0.1 or 2.5e-3, a fraction p/q of integers,
// or an infinity (inf, infinity or ∞ in any case, with an optional sign).
func Parse(s string) (Rat, error) {
	if len(s) > MaxDigits {
		return Rat{}, fmt.Errorf("%w: it has %d characters, and the limit is %d", ErrRange, len(s), MaxDigits)
	}
	body, negative := cutSign(s)
	x, err := parseUnsigned(body)
	if err != nil {
		return Rat{}, fmt.Errorf("%.40q: %w", s, err)
	}
	if negative {
		x = x.Neg()
	}
	return x, nil
}

// MustParse is like [Parse] but panics on bad text. It is for constants and tests.
func MustParse(s string) Rat {
	x, err := Parse(s)
	if err != nil {
		panic("rat: " + err.Error())
	}
	return x
}

func parseUnsigned(s string) (Rat, error) {
	if x, ok := parseShort(s); ok {
		return x, nil
	}
	if allDigits(s) {
		return parseDigits(s), nil
	}
	if num, den, ok := strings.Cut(s, "/"); ok {
		if !allDigits(num) || !allDigits(den) || strings.Trim(den, "0") == "" {
			return Rat{}, ErrSyntax
		}
		return parseDigits(num).Quo(parseDigits(den)), nil
	}
	if strings.EqualFold(s, "inf") || strings.EqualFold(s, "infinity") || s == "∞" {
		return Inf(1), nil
	}
	exponent := 0
	if at := strings.IndexAny(s, "eE"); at >= 0 {
		var err error
		if exponent, err = strconv.Atoi(s[at+1:]); errors.Is(err, strconv.ErrSyntax) {
			return Rat{}, ErrSyntax
		} else if exponent > MaxExponent || exponent < -MaxExponent {
			return Rat{}, fmt.Errorf("%w: the limit on a power of ten is ±%d", ErrRange, MaxExponent)
		}
		s = s[:at]
	}
	whole, fraction, _ := strings.Cut(s, ".")
	digits := whole + fraction
	if !allDigits(digits) {
		return Rat{}, ErrSyntax
	}
	if exponent -= len(fraction); exponent < 0 {
		return parseDigits(digits).Quo(powerOfTen(-exponent)), nil
	}
	return parseDigits(digits).Mul(powerOfTen(exponent)), nil
}

func cutSign(s string) (rest string, negative bool) {
	if rest, negative = strings.CutPrefix(s, "-"); negative {
		return rest, true
	}
	return strings.TrimPrefix(s, "+"), false
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return s != ""
}

const safeDigits = 18 // any number this long fits an int64

func parseDigits(s string) Rat {
	if len(s) > safeDigits {
		n, _ := new(big.Int).SetString(s, 10)
		return FromBigInt(n)
	}
	var n int64
	for i := range len(s) {
		n = 10*n + int64(s[i]-'0')
	}
	return Rat{num: n}
}

func powerOfTen(n int) Rat {
	if n > safeDigits {
		return FromBigInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil))
	}
	p := int64(1)
	for range n {
		p *= 10
	}
	return Rat{num: p}
}

// String returns x as "7", "-7/2", "inf" or "-inf".
func (x Rat) String() string { return string(x.Append(nil)) }

// Append appends the text of [Rat.String] to buf.
func (x Rat) Append(buf []byte) []byte {
	switch {
	case x.IsInf() && x.num < 0:
		return append(buf, "-inf"...)
	case x.IsInf():
		return append(buf, "inf"...)
	case x.wide != nil:
		if buf = x.wide.num.Append(buf, 10); !x.IsInt() {
			buf = x.wide.den.Append(append(buf, '/'), 10)
		}
	default:
		if buf = strconv.AppendInt(buf, x.num, 10); !x.IsInt() {
			buf = strconv.AppendInt(append(buf, '/'), x.denLess1+1, 10)
		}
	}
	return buf
}

// Decimal returns x written out exactly, as in "-0.375", if it has a finite decimal expansion.
func (x Rat) Decimal() (string, bool) {
	if x.IsInf() {
		return "", false
	}
	b := x.Big()
	digits, exact := b.FloatPrec()
	if !exact {
		return "", false
	}
	return b.FloatString(digits), true
}

// MarshalText returns the text of [Rat.String], so a Rat is a string in JSON.
func (x Rat) MarshalText() ([]byte, error) { return x.Append(nil), nil }

// UnmarshalText reads what [Parse] reads.
func (x *Rat) UnmarshalText(text []byte) (err error) {
	*x, err = Parse(string(text))
	return err
}
