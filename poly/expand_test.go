package poly_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func TestExpandForeseesOnlyTrueExcess(t *testing.T) {
	product := func(n int, format string) *poly.Circuit {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i+1, 1-2*(i%2))
		}
		return parser.MustParse(text.String())
	}
	if _, err := product(100, "(x_%[1]d ⊕ 0)").Expand(poly.MaxEntries); err == nil || !strings.Contains(err.Error(), "too many terms") {
		t.Errorf("2^100 terms: %v", err)
	}
	if m, err := product(14, "(x_%d ⊕ 0)^%d").Expand(600); err != nil || len(m[0].Denom().Terms()) != 128 {
		t.Errorf("seven factors on each side: %v", err)
	}
	if m, err := product(14, "x_%[1]d (y ⊕ %[1]d)").Expand(600); err != nil || len(m[0].Num().Terms()) != 15 {
		t.Errorf("parallel factors: %v", err)
	}
}

func TestLevelRefusesTheWrongInfinity(t *testing.T) {
	if _, err := parser.MustParsePoly("x").Rational().Level(rat.Inf(1)); !errors.Is(err, poly.ErrConvention) {
		t.Error(err)
	}
}
