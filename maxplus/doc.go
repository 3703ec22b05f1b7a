// Package maxplus does tropical arithmetic in bulk, in machine numbers: dense matrices, and the evaluation
// of polynomials and networks at many points. It uses vector instructions on all cores, or a GPU.
//
// Under [Max], x ⊕ y is max(x, y) and x ⊙ y is x + y; under [Min], ⊕ is the minimum. The tropical zero, which
// ⊕ ignores and ⊙ absorbs, is −∞ under Max and +∞ under Min. In an integer [Matrix] it is the type's least
// value under Max, and its greatest under Min. NaN and the other infinity are errors, and so is a result that
// does not fit its type: nothing wraps round or saturates.
//
// Matrix products are the same, bit for bit, on every device and for any number of threads.
// To evaluate a function with exact coefficients, use the Evaluator of package poly, which builds on
// [Polynomial] and [Network].
package maxplus

import (
	"errors"

	"github.com/tropic/tropic/internal/kernel"
)

// A Convention says whether ⊕ is the maximum or the minimum.
type Convention uint8

// The two conventions. The zero value is Max.
const (
	Max = Convention(kernel.Max)
	Min = Convention(kernel.Min)
)

// String returns "max" or "min".
func (c Convention) String() string {
	if c == Min {
		return "min"
	}
	return "max"
}

// sign is the factor that turns the convention's ⊕ into a maximum.
func (c Convention) sign() float64 { return 1 - 2*float64(c) }

// Errors that callers may test for with [errors.Is].
var (
	ErrShape      = errors.New("mismatched shapes")
	ErrConvention = errors.New("max-plus and min-plus cannot be mixed")
	ErrEntry      = errors.New("not a tropical number")
	ErrOverflow   = errors.New("out of range")
)
