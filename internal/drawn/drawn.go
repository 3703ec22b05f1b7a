// Package drawn generates awkward functions for property tests: full of ties, or within a hair of them.
package drawn

import (
	"flag"
	"math/rand/v2"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// Main runs a package's tests with a fixed seed for rapid. The flag -rapid.seed chooses another.
func Main(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")          // rapid defines both
	_ = flag.Set("rapid.nofailfile", "true") // flags
	os.Exit(m.Run())
}

// A Source draws values of one flavour. Rapid picks only its seed and flavour, since its own bias
// towards small choices would give mostly constant functions.
type Source struct {
	*rand.Rand
	Flavour Flavour
}

// A Flavour is a kind of numbers.
type Flavour uint8

// The flavours.
const (
	Central  Flavour = iota // weights in {−1, 0, 1}, and no biases
	Ternary                 // weights and biases in {−1, 0, 1}
	Small                   // integers up to 3
	Thirds                  // which floats cannot hold
	Nudged                  // Ternary, moved by amounts near the rounding error of a float64
	Extreme                 // Small, times powers of ten that overflow and underflow a float64
	Generic                 // float32 values
	flavours                // their number
)

// NewSource draws a source.
func NewSource(t *rapid.T) Source {
	s := Seeded(rapid.Uint64().Draw(t, "seed"), 0)
	s.Flavour = Flavour(s.IntN(int(flavours)))
	return s
}

// Seeded returns the source with a given seed and flavour.
func Seeded(seed uint64, f Flavour) Source { return Source{rand.New(rand.NewPCG(seed, 1)), f} }

// Between returns an integer from lo to hi.
func (s Source) Between(lo, hi int) int { return lo + s.IntN(hi-lo+1) }

func (s Source) upTo(n int) rat.Rat { return rat.Int(int64(s.Between(-n, n))) }

// Number returns a weight.
func (s Source) Number() rat.Rat {
	switch s.Flavour {
	case Small:
		return s.upTo(3)
	case Thirds:
		return s.upTo(2).Quo(rat.Int(int64(s.Between(1, 3))))
	case Nudged:
		return s.upTo(1).Add(s.upTo(1).Mul(rat.MustParse([]string{"0", "1e-9", "1e-15", "1e-16", "1e-17", "1e-30"}[s.IntN(6)])))
	case Extreme:
		return s.upTo(3).Mul(rat.MustParse([]string{"1", "1", "1", "1", "1e20", "1e-20", "1e170", "1e-170"}[s.IntN(8)]))
	case Generic:
		x, _ := rat.FromFloat(float64(float32(s.NormFloat64())))
		return x
	default:
		return s.upTo(1)
	}
}

// Point returns a point with small denominators, so that it often lies on a wall.
func (s Source) Point(dim int) poly.Point {
	x := make(poly.Point, dim)
	for j := range x {
		x[j] = s.upTo(9).Quo(rat.Int(int64(s.Between(1, 3))))
	}
	return x
}

func (s Source) form(b *poly.Builder, of []poly.Affine) poly.Affine {
	weights, bias := make([]rat.Rat, len(of)), rat.Rat{}
	for i := range weights {
		weights[i] = s.Number()
	}
	if s.Flavour != Central {
		bias = s.Number()
	}
	return b.Combine(weights, of, bias)
}

// Network returns a ReLU network with the given widths, from its inputs to its outputs.
// Unless the flavour is Generic, some units repeat or mirror others, and some have other thresholds.
func (s Source) Network(widths ...int) *poly.Circuit {
	b := poly.NewBuilder(poly.Max, poly.IndexedVars("x", widths[0]))
	values := b.Inputs()
	for l, width := range widths[1:] {
		rows, next := make([]poly.Affine, width), make([]poly.Affine, width)
		for i := range rows {
			threshold := rat.Rat{}
			switch rows[i] = s.form(b, values); {
			case l == len(widths)-2:
				threshold = rat.Inf(-1)
			case s.Flavour == Generic:
			case i > 0 && s.IntN(8) == 0:
				rows[i] = b.Scale(rows[s.IntN(i)], s.upTo(2))
			case s.IntN(12) == 0:
				threshold = []rat.Rat{rat.Inf(-1), s.Number()}[s.IntN(2)]
			}
			next[i] = b.Max(rows[i], poly.Constant(threshold))
		}
		values = next
		b.Layer(values)
	}
	for _, value := range values {
		b.Output("", value)
	}
	return must(b.Circuit())
}

// Formula returns a circuit of maxima and minima with up to four arguments, each reading a few earlier nodes.
func (s Source) Formula(inputs, units, outputs int) *poly.Circuit {
	b := poly.NewBuilder(poly.Convention(s.IntN(2)), poly.IndexedVars("x", inputs))
	nodes := append([]poly.Affine{}, b.Inputs()...)
	form := func() poly.Affine {
		return s.form(b, []poly.Affine{nodes[s.IntN(inputs)], nodes[s.IntN(len(nodes))], nodes[len(nodes)-1]})
	}
	for range units {
		u := poly.Unit{Op: poly.Convention(s.IntN(2)), Args: make([]poly.Affine, s.Between(1, 4))}
		for i := range u.Args {
			u.Args[i] = form()
		}
		nodes = append(nodes, b.Unit(u))
	}
	for range outputs {
		b.Output("", form())
	}
	return must(b.Circuit())
}

// Circuit returns a small network or formula.
func (s Source) Circuit(inputs, outputs int) *poly.Circuit {
	if s.IntN(3) == 0 {
		return s.Formula(inputs, s.Between(1, 4), outputs)
	}
	widths := []int{inputs}
	for depth := s.Between(1, 3); len(widths) <= depth; {
		widths = append(widths, s.Between(1, 6-depth))
	}
	return s.Network(append(widths, outputs)...)
}

// Poly returns a polynomial with up to the given number of terms, and at least one.
func (s Source) Poly(conv poly.Convention, vars, terms int) poly.Poly {
	list := make([]poly.Term, s.Between(1, terms))
	for i := range list {
		list[i].Coeff = s.Number()
		for range vars {
			list[i].Exponents = append(list[i].Exponents, s.upTo(3))
		}
	}
	return must(poly.New(conv, poly.IndexedVars("x", vars), list))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
