// Package numeric holds what the model readers share: binary element types, and the limits on a model's size.
package numeric

import (
	"cmp"
	"fmt"
	"math/big"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// Limits, chosen so that loading takes under 2 GB, and that a small file cannot demand a second of work in vain.
const (
	MaxBytes   = 1 << 28    // in a file, and in all that an archive expands to
	MaxNumbers = 25_000_000 // weights in one model, less the cost of its units and values
	MaxInputs  = 1 << 18
	MaxRank    = 16
)

var errTooManyNumbers = fmt.Errorf("%w: the model's weights, units and intermediate values count for more than %d weights, which is the limit",
	poly.ErrTooLarge, MaxNumbers)

// Size returns the number of elements in a tensor of the given shape, if that is within the limits.
func Size(shape []int) (int, error) {
	if len(shape) > MaxRank {
		return 0, fmt.Errorf("%w: a tensor has %d axes, and the limit is %d", poly.ErrTooLarge, len(shape), MaxRank)
	}
	size, extent := 1, 1 // an empty axis must not hide huge ones, which loops would still walk
	for _, n := range shape {
		if n < 0 {
			return 0, fmt.Errorf("the shape %v has a negative length", shape)
		}
		if n > MaxNumbers/extent {
			return 0, fmt.Errorf("%w: the shape %v has more than %d elements, which is the limit", poly.ErrTooLarge, shape, MaxNumbers)
		}
		size, extent = size*n, extent*max(n, 1)
	}
	return size, nil
}

// A Budget counts the numbers that a reader creates, so that a small file cannot demand a huge model.
type Budget struct {
	spent    int
	num, den big.Int
}

// Afford reports whether count × each more numbers would stay within the limit.
func (b *Budget) Afford(count, each int) error {
	if each > 0 && count > (MaxNumbers-b.spent)/each {
		return errTooManyNumbers
	}
	return nil
}

// Spend counts n more numbers.
func (b *Budget) Spend(n int) error {
	err := b.Afford(n, 1)
	if err == nil {
		b.spent += n
	}
	return err
}

// Weigh counts a number that outgrows machine words as several, in step with the cost of arithmetic on it.
func (b *Budget) Weigh(x rat.Rat) error {
	if _, _, small := x.Frac64(); small {
		return nil
	}
	x.Frac(&b.num, &b.den)
	words := (b.num.BitLen() + b.den.BitLen()) / 64
	if b.Spend(3+words/4+words*words/64) != nil {
		return fmt.Errorf("%w: the model's exact numbers have too many digits", poly.ErrTooLarge)
	}
	return nil
}

// What other things count for, in weights that would take as long to make.
const (
	ValueCost  = 6  // an element of a tensor that an operator computes
	RecordCost = 16 // a small structure of a reader's own
	UnitCost   = 32 // a unit, apart from its weights
)

// CheckInputs refuses a model with too many inputs.
func CheckInputs(n int) error {
	if n > MaxInputs {
		return fmt.Errorf("%w: the model has %d inputs, and the limit is %d", poly.ErrTooLarge, n, MaxInputs)
	}
	return nil
}

// WeighForm counts the weights of a, and weighs its numbers.
func (b *Budget) WeighForm(a poly.Affine) error {
	for _, w := range a.Weights {
		if err := b.Weigh(w.Value); err != nil {
			return err
		}
	}
	return cmp.Or(b.Spend(len(a.Weights)), b.Weigh(a.Bias))
}

// CheapToSum reports whether the forms' biases have a short common denominator. Inputs that are each divided by
// their own deviation do not: folding them into a layer would give every unit a bias of thousands of digits.
func CheapToSum(forms []poly.Affine) bool {
	const maxBits = 512
	var odd, last big.Int // the common denominator without its factors of two, which cost little
	odd.SetInt64(1)
	var num, den, gcd big.Int
	for _, form := range forms {
		if form.Bias.IsInt() || form.Bias.IsInf() {
			continue
		}
		form.Bias.Frac(&num, &den)
		if den.Rsh(&den, den.TrailingZeroBits()); den.Cmp(&last) == 0 {
			continue
		}
		last.Set(&den)
		if odd.Mul(&odd, den.Quo(&den, gcd.GCD(nil, nil, &odd, &den))).BitLen() > maxBits {
			return false
		}
	}
	return true
}
