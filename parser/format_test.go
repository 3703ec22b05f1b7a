package parser_test

import (
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestFormat(t *testing.T) {
	for _, want := range [][4]string{
		{"x^2 ⊕ 3x ⊕ y", "x^2 + 3*x + y", `x^{\odot 2} \oplus 3 \odot x \oplus y`, "max(2x, x + 3, y)"},
		{"(-1/2)xy ⊕ (-3)", "(-1/2)*x*y + (-3)", `(-\frac{1}{2}) \odot x \odot y \oplus (-3)`, "max(x + y - 1/2, -3)"},
		{"x1^-1 x2^(1/2)", "x1^-1*x2^(1/2)", `x_{1}^{\odot (-1)} \odot x_{2}^{\odot \frac{1}{2}}`, "max(-x1 + (1/2)x2)"},
		{"(x ⊕ 0)^2 ⊘ (y ⊕ 1)", "(x + 0)^2/(y + 1)", `(x \oplus 0)^{\odot 2} \oslash (y \oplus 1)`, "2max(x, 0) - max(y, 1)"},
		{"-∞", "-inf", `-\infty`, "max(-inf)"},
	} {
		for n, text := range want {
			if got := parser.Format(parser.MustParse(want[0]), parser.Notation(n)); got != text {
				t.Errorf("got %s, want %s", got, text)
			}
		}
	}
}

func TestWriteGolden(t *testing.T) {
	c := parser.MustParse("convention: min\nlet h1 = x ⊕ (-1/2)y\nf(x, y, unused) = h1^2 y^-1\ng = 3 ⊘ h1\nzero = inf")
	var text strings.Builder
	for n := range parser.OSCAR + 1 {
		if err := parser.Write(&text, c, n); err != nil {
			t.Fatal(err)
		}
		text.WriteString("\n")
	}
	const golden = "testdata/written.golden"
	if *update {
		if err := os.WriteFile(golden, []byte(text.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if d := cmp.Diff(string(want), text.String()); err != nil || d != "" {
		t.Error(err, d)
	}
}

func TestForeignVariablesStayText(t *testing.T) {
	b := poly.NewBuilder(poly.Max, []string{"x_1", "x1", "sepal length", `}\input{a`, `"); system("b`, "inf", "0", "%\n"})
	b.Output("", b.Max(b.Inputs()...))
	c, _ := b.Circuit()
	want := []string{"x1_1", "x1", "sepal_length", "input_a", "system_b", "x_inf", "x0", "x"}
	for n := range parser.OSCAR + 1 {
		text := parser.Format(c, n)
		if strings.Contains(text, `\input`) || strings.Contains(text, "system(") || strings.Contains(text, "%") {
			t.Error(text)
		}
		if n <= parser.Classical && !slices.Equal(parser.MustParse(text).Vars(), want) {
			t.Error(text)
		}
	}
}

func TestFractionalExponentsAreOnlyForPolymake(t *testing.T) {
	c := parser.MustParse("x^(1/2) ⊕ 0")
	if text := parser.Format(c, parser.Polymake); !strings.Contains(text, "Matrix<Rational>([\n  [\"1/2\"]") {
		t.Error(text)
	}
	if parser.Write(io.Discard, c, parser.Sage) == nil || !strings.HasPrefix(parser.Format(c, parser.OSCAR), "# the exponent 1/2") {
		t.Error("a fractional exponent was written")
	}
}

func TestWriteReportsAFailedWriter(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	c := parser.MustParse(joined(5000, " ⊕ ", "%dx^%d"))
	for n := range parser.OSCAR + 1 {
		if err := parser.Write(writer, c, n); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("notation %d: %v", n, err)
		}
	}
}
