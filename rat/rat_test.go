package rat_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/rat"
)

// fraction draws numbers on both sides of the machine-word limit, dyadic ones among them.
func fraction(t *rapid.T, label string) *big.Rat {
	part := func(label string) *big.Int {
		n := big.NewInt(rapid.OneOf(rapid.Int64Range(-9, 9), rapid.Int64()).Draw(t, label))
		return n.Lsh(n, rapid.SampledFrom([]uint{0, 0, 0, 1, 31, 62, 63, 90}).Draw(t, "shift"))
	}
	num, den := part(label+" numerator"), part(label+" denominator")
	if den.Sign() == 0 {
		den.SetInt64(1)
	}
	return new(big.Rat).SetFrac(num, den)
}

func TestArithmeticAgreesWithMathBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := fraction(t, "a"), fraction(t, "b")
		x, y := rat.FromBig(a), rat.FromBig(b)
		check := func(name string, got rat.Rat, want *big.Rat) {
			if got.String() != want.RatString() || !got.Equal(rat.FromBig(want)) {
				t.Fatalf("%s of %v and %v is %v, want %v", name, x, y, got, want)
			}
		}
		check("sum", x.Add(y), new(big.Rat).Add(a, b))
		check("difference", x.Sub(y), new(big.Rat).Sub(a, b))
		check("product", x.Mul(y), new(big.Rat).Mul(a, b))
		check("floor", x.Floor(), new(big.Rat).SetInt(new(big.Int).Div(a.Num(), a.Denom())))
		check("text", rat.MustParse(x.String()), a)
		if b.Sign() != 0 {
			check("quotient", x.Quo(y), new(big.Rat).Quo(a, b))
			g := rat.GCD(x, y)
			p, q := x.Quo(g).Big(), y.Quo(g).Big()
			if !p.IsInt() || !q.IsInt() || new(big.Int).GCD(nil, nil, p.Num(), q.Num()).BitLen() != 1 {
				t.Fatalf("GCD(%v, %v) = %v", x, y, g)
			}
		}
		if x.Cmp(y) != a.Cmp(b) {
			t.Fatalf("%v.Cmp(%v) = %d", x, y, x.Cmp(y))
		}
		got, gotExact := x.Float64()
		if want, exact := a.Float64(); got != want || gotExact != exact {
			t.Fatalf("%v is %v, %v as a float; want %v, %v", x, got, gotExact, want, exact)
		}
	})
}

func TestFloatsKeepTheirBinaryValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.Float64().Draw(t, "f")
		x, _ := rat.FromFloat(f)
		if want := rat.FromBig(new(big.Rat).SetFloat64(f)); !x.Equal(want) {
			t.Fatalf("FromFloat(%v) = %v, want %v", f, x, want)
		}
	})
	if _, ok := rat.FromFloat(math.NaN()); ok {
		t.Error("NaN was accepted")
	}
}

func TestInfinitiesOrderAndAbsorb(t *testing.T) {
	ascending := []rat.Rat{rat.Inf(-1), rat.MustParse("-1e40"), rat.Int(-1), {}, rat.New(1, 3), rat.MustParse("1e40"), rat.Inf(1)}
	for i, x := range ascending {
		for _, y := range ascending[i+1:] {
			if x.Cmp(y) != -1 || y.Cmp(x) != 1 {
				t.Errorf("%v is not below %v", x, y)
			}
		}
	}
	if got := rat.Inf(-1).Add(rat.Int(5)).Mul(rat.Int(-2)); !got.Equal(rat.Inf(1)) {
		t.Errorf("(−∞ + 5)·−2 = %v", got)
	}
	if f, _ := rat.Inf(-1).Float64(); !math.IsInf(f, -1) {
		t.Errorf("−∞ is %v as a float", f)
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"0.1": "1/10", "-.5": "-1/2", "+3.": "3", "1E3": "1000", "2.5e-1": "1/4", "010": "10", "-6/4": "-3/2",
		"-Infinity": "-inf", "∞": "inf", "-9223372036854775808": "-9223372036854775808",
	} {
		if got, err := rat.Parse(text); err != nil || got.String() != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", text, got, err, want)
		}
	}
	for want, texts := range map[error][]string{
		rat.ErrSyntax: {"", "-", ".", "1/0", "0x10", "1e", "1_000", "--1", "1.5/2", "nan"},
		rat.ErrRange:  {"1e999999999", "1e-99999999999999999999", strings.Repeat("9", rat.MaxDigits+1)},
	} {
		for _, text := range texts {
			if _, err := rat.Parse(text); !errors.Is(err, want) {
				t.Errorf("Parse(%.20q) gave %v, want %v", text, err, want)
			}
		}
	}
}

func Example() {
	sum := rat.MustParse("0.1").Add(rat.MustParse("0.2"))
	fmt.Println(sum, sum.Equal(rat.New(3, 10)))
	// Output: 3/10 true
}
