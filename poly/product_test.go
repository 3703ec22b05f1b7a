package poly_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func TestExpandDenseIsExpand(t *testing.T) {
	dense := 0
	rapid.Check(t, func(t *rapid.T) {
		conv, vars := drawShape(t, 3)
		b := poly.NewBuilder(conv, poly.IndexedVars("x", vars))
		factors := []poly.Affine{b.Scale(b.Inputs()[0], rat.New(-1, 3))}
		for range rapid.IntRange(2, 8).Draw(t, "factors") {
			args := []poly.Affine{poly.Constant(rat.New(rapid.Int64Range(-9, 9).Draw(t, "constant"), 6))}
			for _, x := range b.Inputs() {
				args = append(args, b.Sum(x, poly.Constant(rat.Int(rapid.Int64Range(-2, 2).Draw(t, "coefficient")))))
			}
			power := rat.MustParse(rapid.SampledFrom([]string{"1", "1", "1", "2", "-1", "1/2"}).Draw(t, "power"))
			factors = append(factors, b.Scale(b.Unit(poly.Unit{Op: conv, Args: args}), power))
		}
		b.Output("", b.Sum(factors...))
		c := sure(b.Circuit())
		if got, ok := c.ExpandDense(poly.MaxEntries); ok {
			dense++
			if want := sure(c.Expand(poly.MaxEntries))[0]; !got[0].Num().Equal(want.Num()) || !got[0].Denom().Equal(want.Denom()) {
				t.Fatalf("got %s, want %s", parser.FormatRational(got[0], parser.Unicode), parser.FormatRational(want, parser.Unicode))
			}
		}
	})
	if dense < 10 {
		t.Errorf("only %d products were dense", dense)
	}
}

func TestExpandDenseDeclines(t *testing.T) {
	for _, text := range []string{"(x ⊕ 0)(x^100 ⊕ 0)", "(x ⊕ 5e18)(x ⊕ 6e18)", "(x ⊕ 0)(y ⊕ 0)(z ⊕ 0)", "(x^1e30 ⊕ 0)(x ⊕ 1)", "x ⊕ 0"} {
		if _, ok := parser.MustParse(text).ExpandDense(7); ok {
			t.Errorf("%s was multiplied out", text)
		}
	}
}
