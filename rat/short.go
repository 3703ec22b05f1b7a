package rat

import "math/bits"

// maxShortPlaces is the largest k for which 5ᵏ fits an int64.
const maxShortPlaces = 27

// parseShort reads, in one pass, the unsigned integers, fractions and plain decimals of which files mostly consist.
// It reports false for any other text, valid or not.
func parseShort(s string) (Rat, bool) {
	n, length := leadingDigits(0, s)
	if length == 0 || length == len(s) {
		return Rat{num: n}, length > 0
	}
	switch rest := s[length+1:]; s[length] {
	case '/':
		if den, length := leadingDigits(0, rest); length == len(rest) && den > 0 {
			return New(n, den), true
		}
	case '.':
		if n, places := leadingDigits(n, rest); places == len(rest) && places <= maxShortPlaces {
			return shortDecimal(n, places), true
		}
	}
	return Rat{}, false
}

// leadingDigits appends digits from the start of s to n for as long as it surely fits, and says how many it took.
func leadingDigits(n int64, s string) (_ int64, length int) {
	for ; length < len(s) && s[length]-'0' <= 9 && n < 1e17; length++ {
		n = 10*n + int64(s[length]-'0')
	}
	return n, length
}

// shortDecimal returns n / 10^places. Only twos and fives can cancel, so it needs no GCD.
func shortDecimal(n int64, places int) Rat {
	cancelled := min(bits.TrailingZeros64(uint64(n)), places)
	n >>= cancelled
	twos, fives, den := places-cancelled, places, uint64(1)
	for ; fives > 0 && n%5 == 0; fives-- {
		n /= 5
	}
	for range fives {
		den *= 5
	}
	if bits.Len64(den)+twos < 64 {
		return Rat{num: n, denLess1: int64(den<<twos) - 1}
	}
	w := new(wide)
	w.num.SetInt64(n)
	w.den.Lsh(w.den.SetUint64(den), uint(twos))
	return Rat{wide: w}
}
