package poly

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/tropic/tropic/rat"
)

// A Distribution is a uniform choice of random numbers.
type Distribution uint8

// The distributions.
const (
	Integers Distribution = iota // −9 … 9
	Ternary                      // −1, 0 and 1, which make many ties
	Reals                        // the multiples of 2⁻²⁴ from −1 to 1, each exact as a float32
)

const largestRandom = 9

// Draw returns a random number. The same source gives the same numbers on every platform.
func (d Distribution) Draw(r *rand.Rand) rat.Rat {
	bound, denominator := int64(largestRandom), int64(1)
	switch d {
	case Ternary:
		bound = 1
	case Reals:
		bound, denominator = 1<<24, 1<<24
	}
	return rat.New(r.Int64N(2*bound+1)-bound, denominator)
}

// A RandomShape describes a random polynomial. It needs Terms, Degree or both.
type RandomShape struct {
	Convention   Convention
	Vars         []string
	Terms        int // 0 for every monomial up to the degree
	Degree       int // the bound on total degree; 0 for the least that allows so many terms
	Coefficients Distribution
	Essential    bool // bend the coefficients along a paraboloid, so that every term wins somewhere
}

// Random returns a polynomial whose exponents are distinct natural vectors, chosen uniformly up to a total degree.
func Random(r *rand.Rand, shape RandomShape) (Poly, error) {
	const maxDegree, maxTerms = 1 << 26, 1 << 22
	vars, count, degree := len(shape.Vars), shape.Terms, shape.Degree
	if vars == 0 || count < 0 || degree < 0 || degree > maxDegree || count == 0 && degree == 0 {
		return Poly{}, fmt.Errorf("a random polynomial needs a variable, and a positive count of terms or a degree up to %d", maxDegree)
	}
	if err := checkVars(shape.Vars); err != nil {
		return Poly{}, err
	}
	if count == 0 {
		count = countMonomials(vars, degree)
	}
	if count > maxTerms {
		return Poly{}, fmt.Errorf("%w: the limit on a random polynomial is %d terms; ask for fewer", ErrTooLarge, maxTerms)
	}
	terms, err := newTerms(count, vars)
	if err != nil {
		return Poly{}, err
	}
	for shape.Degree == 0 && countMonomials(vars, degree) < count {
		degree++
	}
	if available := countMonomials(vars, degree); available < count {
		return Poly{}, fmt.Errorf("degree %d allows only %d terms, not %d", degree, available, count)
	}
	// At x = 2·bend·a, the term of a leads every other by at least bend, which no two draws make up.
	bend := rat.Int(int64(-shape.Convention.Sign() * (2*largestRandom + 1)))
	seen := make(map[string]bool, count)
	for i := 0; i < count; {
		exponents := terms[i].Exponents
		if key := drawMonomial(r, degree, exponents); !seen[key] {
			seen[key], terms[i].Coeff = true, shape.Coefficients.Draw(r)
			if shape.Essential {
				terms[i].Coeff = terms[i].Coeff.Add(bend.Mul(rat.Dot(exponents, exponents)))
			}
			i++
		}
	}
	return merged(shape.Convention, slices.Clone(shape.Vars), terms), nil
}

// countMonomials returns C(vars + degree, vars), or some number above MaxEntries if it is that large.
func countMonomials(vars, degree int) int {
	count := 1
	for k := 1; k <= min(vars, degree) && count <= MaxEntries; k++ {
		count = count * (max(vars, degree) + k) / k
	}
	return count
}

// drawMonomial fills exponents with the gaps between as many bars, placed among degree stars by Floyd's sampling.
// It returns a key that is unique to them.
func drawMonomial(r *rand.Rand, degree int, exponents []rat.Rat) string {
	bars := make(map[int]bool, len(exponents))
	for last := degree; last < degree+len(exponents); last++ {
		place := r.IntN(last + 1)
		if bars[place] {
			place = last
		}
		bars[place] = true
	}
	var key []byte
	previous := -1
	for i, place := range slices.Sorted(maps.Keys(bars)) {
		exponents[i], previous = rat.Int(int64(place-previous-1)), place
		key = append(exponents[i].Append(key), ' ')
	}
	return string(key)
}
