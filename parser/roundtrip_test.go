package parser_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

var notations = []parser.Notation{parser.Unicode, parser.ASCII, parser.LaTeX, parser.Classical}

// The pools of variables hold names that run together into something else.
var (
	variablePools = [][]string{
		{"x", "y", "z", "w"}, {"i", "n", "f"}, {"m", "a", "x"}, {"l", "o", "g", "n", "e", "t"}, {"x", "x1", "x2", "x10"},
		{"e", "e1", "E2", "d"}, {"a", "b", "ab", "price", "e2x", "x_i"}, {"α", "β1", "h1", "f", "f1", "x1_2", "ж"},
		poly.IndexedVars("x", 40), strings.Split("abcdefghijklmnopqrstuvwxyz", ""),
	}
	foreignNames = []string{"", "", "", "", "", "h1", "f1_2", "x", "e1", "max", "let", "relu_1", "/fc1/Gemm:0", "7", `}\input{a`, "a b\nc =", "x_1", "convention", "#"}
)

func rationals() *rapid.Generator[rat.Rat] {
	return rapid.Custom(func(t *rapid.T) rat.Rat {
		return rat.New(rapid.Int64Range(-12, 12).Draw(t, "num"), rapid.SampledFrom([]int64{1, 1, 1, 2, 3}).Draw(t, "den"))
	})
}

func drawVars(t *rapid.T) []string {
	pool := rapid.SampledFrom(variablePools).Draw(t, "pool")
	if rapid.Bool().Draw(t, "shuffle") {
		pool = rapid.Permutation(pool).Draw(t, "order")
	}
	return pool[:len(pool)-rapid.IntRange(0, len(pool)).Draw(t, "dropped")]
}

func drawCircuit(t *rapid.T) *poly.Circuit {
	conventions := rapid.SampledFrom([]poly.Convention{poly.Max, poly.Min})
	b := poly.NewBuilder(conventions.Draw(t, "convention"), drawVars(t))
	nodes := slices.Clone(b.Inputs())
	form := func() poly.Affine {
		weights, sparsity := make([]rat.Rat, len(nodes)), rapid.IntRange(0, 4).Draw(t, "sparsity")
		for i := range weights {
			if rapid.IntRange(0, sparsity).Draw(t, "skip") == 0 {
				weights[i] = rapid.OneOf(rapid.Just(rat.Int(1)), rationals()).Draw(t, "weight")
			}
		}
		return b.Combine(weights, nodes, rationals().Draw(t, "bias"))
	}
	for range rapid.IntRange(0, 5).Draw(t, "units") {
		u := poly.Unit{Name: rapid.SampledFrom(foreignNames).Draw(t, "name"), Op: conventions.Draw(t, "op")}
		for range rapid.IntRange(1, 3).Draw(t, "args") {
			u.Args = append(u.Args, form())
		}
		nodes = append(nodes, b.Unit(u))
	}
	for range rapid.IntRange(1, 3).Draw(t, "outputs") {
		value := form()
		switch choice := rapid.IntRange(0, 20).Draw(t, "kind"); {
		case choice > 18:
			value = poly.Constant(rat.Inf(choice - 20))
		case choice > 12 && len(nodes) > 0:
			value = nodes[len(nodes)-1]
		}
		b.Output(rapid.SampledFrom(foreignNames).Draw(t, "name"), value)
	}
	c, err := b.Circuit()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func checkSameFunction(t *rapid.T, want, got *poly.Circuit, text string) {
	got, err := got.WithVars(want.Vars())
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	for range 3 {
		x := rapid.SliceOfN(rationals(), len(want.Vars()), len(want.Vars())).Draw(t, "point")
		a, _ := want.Eval(x)
		if b, err := got.Eval(x); err != nil || !slices.EqualFunc(a, b, rat.Rat.Equal) {
			t.Fatalf("%s\nat %v = %v, %v; want %v", text, x, b, err, a)
		}
	}
}

func TestWrittenDocumentsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawCircuit(t)
		for _, n := range notations {
			var text strings.Builder
			if err := parser.Write(&text, c, n); err != nil {
				t.Fatal(err)
			}
			back, err := parser.Parse(text.String(), parser.Options{Convention: 1 - c.Convention()})
			if err != nil {
				t.Fatalf("%s\n%v", &text, err)
			}
			if back.Circuit.Convention() != c.Convention() || !slices.Equal(back.Circuit.Vars(), c.Vars()) {
				t.Fatalf("%s\nis %v in %v", &text, back.Circuit.Convention(), back.Circuit.Vars())
			}
			checkSameFunction(t, c, back.Circuit, text.String())
		}
	})
}

func TestFormattedCircuitsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawCircuit(t)
		for _, n := range notations {
			text := parser.Format(c, n)
			back, err := parser.Parse(text, parser.Options{Convention: c.Convention()})
			if err != nil || back.Warnings != nil {
				t.Fatalf("%s\n%v %v", text, err, back.Warnings)
			}
			checkSameFunction(t, c, back.Circuit, text)
		}
	})
}

func TestFormattedPolynomialsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conv, vars := poly.Convention(rapid.IntRange(0, 1).Draw(t, "convention")), drawVars(t)
		polynomial := func(least int) poly.Poly {
			terms := make([]poly.Term, rapid.IntRange(least, 4).Draw(t, "terms"))
			for i := range terms {
				exponents := rapid.SliceOfN(rapid.OneOf(rapid.Just(rat.Int(1)), rationals()), len(vars), len(vars))
				terms[i] = poly.Term{Coeff: rationals().Draw(t, "coefficient"), Exponents: exponents.Draw(t, "exponents")}
			}
			f, _ := poly.New(conv, vars, terms)
			return f
		}
		f, opts := polynomial(0), parser.Options{Convention: conv, Vars: vars}
		r, _ := f.Quo(polynomial(1))
		quotient, _ := poly.Map{r}.Circuit()
		for _, n := range notations {
			text := parser.FormatPoly(f, n)
			if back, err := parser.ParsePoly(text, opts); err != nil || !back.Equal(f) {
				t.Fatalf("%s\n%v", text, err)
			}
			text = parser.FormatRational(r, n)
			back, err := parser.Parse(text, opts)
			if err != nil {
				t.Fatalf("%s\n%v", text, err)
			}
			checkSameFunction(t, quotient, back.Circuit, text)
		}
	})
}

func TestSummaryIsAPrefix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, n := drawCircuit(t), rapid.SampledFrom(notations).Draw(t, "notation")
		limit := rapid.IntRange(1, 200).Draw(t, "limit")
		short, long := parser.Summary(c, n, limit), parser.Summary(c, n, 5000)
		start, cut := strings.CutSuffix(short, "…")
		if length := utf8.RuneCountInString(short); length > limit || cut && length < limit || !cut && short != long ||
			!strings.HasPrefix(long, start) || strings.Contains(long, "\n") {
			t.Fatalf("%q in %d runes is %q", long, limit, short)
		}
	})
}
