package parser_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
)

// reading shows how text was read: convention, variables and classical form.
func reading(text string, opts parser.Options) string {
	result, err := parser.Parse(text, opts)
	if err != nil {
		return err.Error()
	}
	c := result.Circuit
	return fmt.Sprint(c.Convention(), c.Vars(), " ", parser.Summary(c, parser.Classical, 200))
}

func TestReadings(t *testing.T) {
	for text, want := range map[string]string{
		"x10 ⊕ x2 ⊕ a":                             "max [a x2 x10] max(x10, x2, a)",
		"x_2 ⊕ x":                                  "max [x x2] max(x_2, x)",
		"α ⊕ 2𝛽₁ ⊕ ℎ":                              "max [h α β1] max(α, β1 + 2, h)",
		"x (3)":                                    "max [x] x + 3",
		"x[y ⊕ 1]":                                 "max [x y] x + max(y, 1)",
		"x²/3 + x^2/y":                             "max [x y] max(2x - 3, 2x - y)",
		"x ⊘ 3/2 ⊕ 3 ⊘ 2":                          "max [x] max(x - 3/2, 1)",
		`\frac{1}{-2}x \oplus \dfrac{x}{2}`:        "max [x] max(x - 1/2, x - 2)",
		`x^{\otimes -1/2} y^\frac{1}{3}`:           "max [x y] -(1/2)x + (1/3)y",
		"x^⊙2 + y**-1 + +3":                        "max [x y] max(2x, -y, 3)",
		"1e−3x ⊕ .5 ⊕ 2.":                          "max [x] max(x + 1/1000, 1/2, 2)",
		"3e+x":                                     "max [e x] max(e + 3, x)",
		"(-inf)^0 ⊕ (-Infinity)x":                  "max [x] 0",
		`x \oplus \\[2pt] y`:                       "max [x y] max(x, y)",
		`'\[ x \quad\oplus y \]'.`:                 "max [x y] max(x, y)",
		"f(w,x,y,z) = xyzw":                        "max [w x y z] w + x + y + z",
		"f(x, x2) = x2 ⊕ x":                        "max [x x2] max(x_2, x)",
		"f(price, x_i) = 3price ⊕ x_i^2price":      "max [price x_i] max(price + 3, price + 2x_i)",
		"f(a, b, ab) = ab ⊕ a b":                   "max [a b ab] max(ab, a + b)",
		`\operatorname{ReLU}(x - 1)`:               "max [x] max(x - 1, 0)",
		"Min[x, 2y, inf]":                          "min [x y] min(x, 2y)",
		"max(x/(2), 1/2/3, 3 / 2, - -x)":           "max [x] max((1/2)x, 1/6, 3/2, x)",
		`\frac{\max(x,0)}{2}`:                      "max [x] (1/2)max(x, 0)",
		"max(1,2)*x":                               "max [x] 2x",
		"|2|x|-1|":                                 "max [x] max(2max(x, -x) - 1, -2max(x, -x) + 1)",
		`\left|x\right| - \lvert y\rvert`:          "max [x y] max(x, -x) - max(y, -y)",
		"max(x,0)\n- y":                            "max [x y] -y + max(x, 0)",
		"let h = max(x,0)\nf = 2h + 3":             "max [x] 2max(x, 0) + 3",
		"let f1_2 = x ⊕ 0\nf = f_{1,2} x":          "max [x] x + max(x, 0)",
		"# a = b\nconvention: min\nx ⊕ +∞ ⊕ 1 # c": "min [x] min(x, 1)",
		"convention: min\nmax(x, y)":               "max [x y] max(x, y)",
		"convention: min\nmax(x, min(y, 0))":       "min [x y] max(x, min(y, 0))",
		"g = y;\rf(y,x) = x\r":                     "max [y x] y; x",
	} {
		if got := reading(text, parser.Options{}); got != want {
			t.Errorf("%q is read as %s, want %s", text, got, want)
		}
	}
}

func TestDeclaredVariables(t *testing.T) {
	opts := parser.Options{Vars: []string{"y", "x_1", "price"}}
	for text, want := range map[string]string{
		"x₁ ⊕ 2price":   "max [y x1 price] max(x1, price + 2)",
		"f(x1,y) = x1y": "max [y x1 price] y + x1",
		"f(y) = x1":     "line 1, column 8: the variable x1 is not declared",
		"f(z) = z":      "line 1, column 1: the head lists z, and --vars does not",
		"prize":         "line 1, column 1: the variable p (in prize) is not declared",
	} {
		if got := reading(text, opts); !strings.HasPrefix(got, want) {
			t.Errorf("%q is read as %s, want %s", text, got, want)
		}
	}
	for _, vars := range [][]string{{"x1", "x_1"}, {"max"}, {"2x"}, {""}, {"a b"}} {
		if _, err := parser.Parse("0", parser.Options{Vars: vars}); err == nil {
			t.Errorf("the variables %q were accepted", vars)
		}
	}
}

// In each case, ‸ marks the place of the fault.
func TestRefusals(t *testing.T) {
	for code, texts := range map[error][]string{
		parser.ErrSyntax: {
			"‸", "f =‸", "x ‸⊕", "‸⊕ x", "x ⊕ ‸⊕ y", "‸+x", "‸--3", "x ⊕ (‸)", "‸(x ⊕ y", "x ⊕ y‸)", "(x ⊕ y‸]", "‸|x", "1‸,5x",
			"x^2‸_1", "x‸_i", "‸x_{1,2}", "x‸^(1+1)", "x‸^inf", "x‸⁻", `\frac{x}‸`, `‸\frac12`, "x‸//y", "‸ln(x)", "‸tanh(x)", "‸max x",
			"max(x,y,‸)", "‸relu(x,y)", "x ⊕ y ‸= 0", "x‸; y", "x‸'", "x‸%2", "x ⊕ ‸…", `‸\alpha`, `‸\begin{cases}x`, "‸х", "x‸\xff",
			"‸let h = x", "let h = ‸h\nf = h", "‸x ⊕ 0\nf = y", "f = x\n‸f = y", "‸let g(x) = x\nf = g", "‸f(x,x) = x", "‸max(x,y) = 3",
			"convention: ‸mix\nx", "convention: min ‸x", "x ⊕ ‸let",
		},
		parser.ErrAmbiguous: {
			"‸g(x,y)", "‸R(-1/2)*a", "‸x{2}", "x^-‸1/2", "x^2 ‸/ 3", "1/2‸/3", "3‸/-2", "1.5‸/2", "(3)‸/(2)", `‸\frac{1.5}{2}`, "x‸/3/2",
			"x ⊘ y‸z", "‸-(3)", "2 ‸3", "x²‸3", "x²‸^3", "1.2‸.3", "‸sin x", "x ⊕ ‸NaN", "‸xyzw", "f(e1) = ‸2e1", "3\r\n‸x", `x \\ ‸y`,
			"max(1 / 2‸x)", "max(2\n‸x)", "|x|‸|y|", "max(x ‸⊘ y)", "max(x) ‸⊘ y", "max(x) ‸⊘ max(y) ⊘ max(z)", "3‸⊙relu(x)",
			"f = x\ng = ‸f y", "f(x,y) = x\n‸g(y,x) = y",
		},
		parser.ErrNonlinear: {"max(x‸*y)", "max(x,0)‸^2", "max(1‸/x)", `‸\frac{1}{|x|}`, "max(x‸*inf)"},
		poly.ErrUndefined:   {"‸3/0", "(-inf)‸^-1", "max(x‸/0)", "max(x) - inf ‸+ inf", "max(‸0*inf)", "max(x) ‸⊘ max()"},
		poly.ErrConvention:  {"x ⊕ +‸∞", "convention: min\n-‸inf"},
		poly.ErrTooLarge: {
			"‸1e999999999", "x‸^1e99999", strings.Repeat("(", 2000) + "‸" + strings.Repeat("(", 1_000_000),
			strings.Repeat("(", 31) + "x" + strings.Repeat("^1e10000)", 13) + "‸^1e10000" + strings.Repeat(")", 18),
		},
	} {
		for _, marked := range texts {
			before, after, _ := strings.Cut(marked, "‸")
			line, col := 1+strings.Count(before, "\n"), 1+len([]rune(before[strings.LastIndex(before, "\n")+1:]))
			_, err := parser.Parse(before+after, parser.Options{})
			if e, ok := errors.AsType[*parser.Error](err); !ok || !errors.Is(err, code) || e.Line != line || e.Col != col || e.Hint == "" {
				t.Errorf("%.60q: want %v at %d:%d, got %v", marked, code, line, col, err)
			}
		}
	}
}

func TestErrorShowsAWindowOfALongLine(t *testing.T) {
	_, err := parser.Parse("0 ⊕\n"+strings.Repeat("x ⊕ ", 1000)+"\x1b"+strings.Repeat(" ⊕ y", 1000), parser.Options{})
	want := []string{
		`line 2, column 4001: unexpected character '\x1b' (U+001B)`,
		"  …x ⊕ x ⊕ x ⊕ x ⊕ x ⊕ x ⊕ x ⊕ x ⊕ x ⊕ � ⊕ y ⊕ y ⊕ y ⊕ y ⊕ y ⊕ y ⊕ y ⊕ y ⊕…",
		"                                       ^",
	}
	if got := strings.Split(err.Error(), "\n"); !slices.Equal(got[:3], want) {
		t.Error(err)
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]int{"x⊙2": 1, "(x ⊕ 1)⊗-1 ⊕ y⊙3": 1, "2⊙3⊙x": 0, "x^2⊙3": 0, "x*2": 0, "x⊙(2)": 0} {
		if result, err := parser.Parse(text, parser.Options{}); err != nil || len(result.Warnings) != want {
			t.Errorf("%s: %q, %v", text, result.Warnings, err)
		}
	}
}

func TestCircuitMirrorsTheText(t *testing.T) {
	for text, want := range map[string]string{
		"3x^2y":                         "",
		"x ⊕ x ⊕ 0":                     " max 3;",
		"(x ⊕ y) ⊕ (x ⊕ y)^0":           " max 2; max 2; max 2;",
		"max(x) + relu(y) - min(|x|,1)": " max 1; max 2; max 2; min 2;",
		"let a = (x ⊕ 0)\nlet b = a\nlet c = 2(x ⊕ b)\nf = a": "a max 2;b max 1; max 2;c max 1;",
	} {
		var got strings.Builder
		for _, u := range parser.MustParse(text).Units() {
			fmt.Fprintf(&got, "%s %v %d;", u.Name, u.Op, len(u.Args))
		}
		if got.String() != want {
			t.Errorf("%q has the units %q, want %q", text, &got, want)
		}
	}
}

func TestReadDecodesWindowsFiles(t *testing.T) {
	const text = "convention: min\r\nf(x,y) = x ⊕\r\n  2y\r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, file := range []string{"\ufeff" + text, utf16} {
		result, err := parser.Read(strings.NewReader(file), parser.Options{})
		if err != nil || parser.Format(result.Circuit, parser.Classical) != "min(x, y + 2)" {
			t.Errorf("%q: %v", file, err)
		}
	}
}

func TestParsePolyRefusesOtherFunctions(t *testing.T) {
	for _, text := range []string{"x ⊘ (x ⊕ 0)", "f = x\ng = y", "max(x, min(y, 0))"} {
		if f, err := parser.ParsePoly(text, parser.Options{}); err == nil {
			t.Errorf("%q is the polynomial %s", text, parser.FormatPoly(f, parser.Unicode))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range references(f) {
		f.Add(c.Expr)
	}
	f.Fuzz(func(t *testing.T, text string) {
		result, err := parser.Parse(text, parser.Options{})
		if _, placed := errors.AsType[*parser.Error](err); placed {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		for _, n := range notations {
			written := parser.Format(result.Circuit, n)
			if _, err := parser.Parse(written, parser.Options{Convention: result.Circuit.Convention()}); err != nil && !errors.Is(err, poly.ErrTooLarge) {
				t.Fatalf("%s\n%v", written, err)
			}
		}
	})
}
