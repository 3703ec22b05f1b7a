package parser_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// joined writes n items, with item i in the format i chooses.
func joined(n int, separator string, formats ...string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(formats[i*i/7%len(formats)], i-n/2, i+2)
	}
	return strings.Join(items, separator)
}

func sameCircuit(a, b *poly.Circuit) bool {
	return fmt.Sprint(a.Units(), a.Outputs()) == fmt.Sprint(b.Units(), b.Outputs())
}

// Flat monomials, the grammar, and chunks of the grammar are three routes to one circuit.
func TestLongSumsTakeAnyRoute(t *testing.T) {
	const n = 700
	tropical, classical := []string{"(%d)x^%d y", "y (x^%[2]d) (%[1]d)", "(%d*y*x^%d)"}, []string{"%d + %dx + y", "y + x*%[2]d + (%[1]d)"}
	want := parser.MustParse(joined(n, " ⊕\n", tropical[0]))
	if len(want.Units()) != 1 || len(want.Units()[0].Args) != n {
		t.Fatalf("a flat sum has %d units", len(want.Units()))
	}
	for _, text := range []string{
		joined(n, " + ", tropical[1]), "(" + joined(n, " ⊕ ", tropical...) + ")",
		"max(" + joined(n, ", ", classical[0]) + ")", "max(" + joined(n, ",\n", classical...) + ")",
	} {
		if !sameCircuit(parser.MustParse(text), want) {
			t.Errorf("%.60q gives another circuit", text)
		}
	}
	flat, chunked := joined(n, " - ", "%dx_%d"), joined(n, " - ", "%dx_%d", "x_%[2]d*%[1]d")
	if !sameCircuit(parser.MustParse("max(0, 1, "+flat+", "+flat+")"), parser.MustParse("max(0, 1, "+chunked+", "+chunked+")")) {
		t.Error("a long difference changes when it is read in chunks")
	}
}

func TestLongProductIsRefused(t *testing.T) {
	if _, err := parser.Parse(strings.Repeat("(x)", 200_000), parser.Options{}); !errors.Is(err, poly.ErrTooLarge) {
		t.Error(err)
	}
}

func TestNumbersCannotOutgrowTheText(t *testing.T) {
	fractions := func(format string) string {
		var text strings.Builder
		for i := range 10_000 {
			fmt.Fprintf(&text, format, 100_000_000_000_000_000+i)
		}
		return "max(" + text.String() + "x)"
	}
	for _, text := range []string{"max(" + strings.Repeat("1e-9999x, ", 50_000) + "0)", fractions("1/%d + "), fractions("1/%dx + ")} {
		if _, err := parser.Parse(text, parser.Options{}); !errors.Is(err, poly.ErrTooLarge) {
			t.Errorf("%.40s: %v", text, err)
		}
	}
	if _, err := parser.Parse(strings.Repeat(strings.Repeat("7", 10_000)+"x ⊕ ", 500)+"0", parser.Options{}); err != nil {
		t.Errorf("long numbers that are written out: %v", err)
	}
}

func TestDeepestNesting(t *testing.T) {
	c := parser.MustParse(strings.Repeat("max(x, 1 + ", 2000) + "0" + strings.Repeat(")", 2000))
	for _, c := range []*poly.Circuit{c, parser.MustParse(parser.Format(c, parser.Unicode))} {
		if got, err := c.Eval(rat.Ints(0)); err != nil || got[0].String() != "2000" {
			t.Error(got, err)
		}
	}
}

// network returns a dense ReLU network with one output.
func network(widths ...int) *poly.Circuit {
	random := rand.New(rand.NewPCG(1, 2))
	b := poly.NewBuilder(poly.Max, poly.IndexedVars("x", widths[0]))
	layer := b.Inputs()
	for depth, width := range append(widths[1:], 1) {
		next := make([]poly.Affine, width)
		for i := range next {
			weights := make([]rat.Rat, len(layer))
			for j := range weights {
				weights[j] = rat.New(random.Int64N(200)-100, 64)
			}
			next[i] = b.Unit(poly.Unit{Name: fmt.Sprintf("h%d_%d", depth+1, i+1), Args: []poly.Affine{b.Combine(weights, layer, rat.Int(1)), {}}})
		}
		layer = next
	}
	b.Output("f", layer[0])
	c, _ := b.Circuit()
	return c
}

func TestNetworksReadBackUnitForUnit(t *testing.T) {
	c := network(784, 20, 20)
	for _, n := range notations {
		var text strings.Builder
		if err := parser.Write(&text, c, n); err != nil {
			t.Fatal(err)
		}
		if !sameCircuit(parser.MustParse(text.String()), c) {
			t.Errorf("notation %d gives another circuit", n)
		}
		if slices.ContainsFunc(strings.Split(text.String(), "\n"), func(line string) bool { return len(line) > 200 }) {
			t.Errorf("notation %d has long lines", n)
		}
	}
}

func TestSummaryOfADeepNetworkIsShort(t *testing.T) {
	c := network(slices.Repeat([]int{3}, 200)...) // written out, it has 3¹⁹⁹ terms
	for _, n := range notations {
		if got := parser.Summary(c, n, 50); len([]rune(got)) != 50 {
			t.Error(got)
		}
	}
}

func TestTermsCostNoAllocation(t *testing.T) {
	text := joined(20_000, " ⊕\n", "(%d/2)⊙x1^%d⊙x3")
	if n := testing.AllocsPerRun(1, func() { parser.MustParse(text) }); n > 400 {
		t.Errorf("%v allocations for 20000 terms", n)
	}
}

func BenchmarkParse(b *testing.B) {
	var factored strings.Builder
	if err := parser.Write(&factored, network(784, 100, 100), parser.Unicode); err != nil {
		b.Fatal(err)
	}
	for _, c := range [][2]string{
		{"tropical", joined(100_000, " ⊕\n", "(%d/2)⊙x1^%d⊙x3")},
		{"classical", "max(" + joined(100_000, ",\n", "%d/2 + %dx1 + x3") + ")"},
		{"nested", joined(10_000, " + ", "%drelu(x - %d)")},
		{"network", factored.String()},
	} {
		b.Run(c[0], func(b *testing.B) {
			b.SetBytes(int64(len(c[1])))
			b.ReportAllocs()
			for b.Loop() {
				parser.MustParse(c[1])
			}
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	c := parser.MustParse(joined(100_000, " ⊕ ", "(%d/2)x^%dyz"))
	b.ReportAllocs()
	for b.Loop() {
		if err := parser.Write(io.Discard, c, parser.Unicode); err != nil {
			b.Fatal(err)
		}
	}
}
