package poly

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tropic/tropic/rat"
)

// IndexedVars returns the names prefix1 … prefixn. A network's inputs are IndexedVars("x", d).
func IndexedVars(prefix string, n int) []string {
	vars := make([]string, n)
	for i := range vars {
		vars[i] = prefix + strconv.Itoa(i+1)
	}
	return vars
}

// UnionVars returns a followed by those names of b that it lacks.
func UnionVars(a, b []string) []string {
	place := places(a)
	union := slices.Clip(a)
	for _, name := range b {
		if _, ok := place[name]; !ok {
			union = append(union, name)
		}
	}
	return union
}

func places(vars []string) map[string]int {
	place := make(map[string]int, len(vars))
	for i, name := range vars {
		place[name] = i
	}
	return place
}

func checkVars(vars []string) error {
	place := places(vars)
	for i, name := range vars {
		if name == "" || place[name] != i {
			return fmt.Errorf("variable %d, %q, needs a name of its own", i+1, name)
		}
	}
	return nil
}

func checkPoint(x Point, vars []string) error {
	if len(x) != len(vars) {
		return fmt.Errorf("the point has %d coordinates, but there are %d variables (%.60s)",
			len(x), len(vars), strings.Join(vars, ", "))
	}
	return nil
}

// locate returns the position in to of each name of from.
func locate(from, to []string) ([]int, error) {
	if err := checkVars(to); err != nil {
		return nil, err
	}
	place, positions := places(to), make([]int, len(from))
	for i, name := range from {
		var ok bool
		if positions[i], ok = place[name]; !ok {
			return nil, fmt.Errorf("the variable %s is not among %.60s", name, strings.Join(to, ", "))
		}
	}
	return positions, nil
}

// WithVars returns f as a polynomial in vars, which must include all of f's variables, in any order.
func (f Poly) WithVars(vars []string) (Poly, error) {
	if slices.Equal(f.vars, vars) {
		return f, nil
	}
	positions, err := locate(f.vars, vars)
	if err != nil {
		return Poly{}, err
	}
	terms, err := newTerms(len(f.terms), len(vars))
	if err != nil {
		return Poly{}, err
	}
	for i, t := range f.terms {
		terms[i].Coeff = t.Coeff
		for j, e := range t.Exponents {
			terms[i].Exponents[positions[j]] = e
		}
	}
	return merged(f.conv, slices.Clone(vars), terms), nil
}

// MaxEntries limits terms × (variables + 1) in a polynomial that an operation builds, to about 1.6 GB.
const MaxEntries = 1 << 26

// newTerms returns n constant terms that share one allocation.
func newTerms(n, vars int) ([]Term, error) {
	if n > MaxEntries/(vars+1) {
		return nil, fmt.Errorf("%w: %d terms in %d variables, where the limit is %d numbers", ErrTooLarge, n, vars, MaxEntries)
	}
	terms, exponents := make([]Term, n), make([]rat.Rat, n*vars)
	for i := range terms {
		terms[i].Exponents = exponents[i*vars : (i+1)*vars : (i+1)*vars]
	}
	return terms, nil
}
