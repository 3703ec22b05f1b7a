package linalg_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// drawMatrix mixes small entries, which make rows dependent, with ones that overflow a word.
func drawMatrix(t *rapid.T, rows, cols int) [][]rat.Rat {
	limit := rapid.SampledFrom([]int64{1, 3, 1 << 20, 1 << 62}).Draw(t, "limit")
	denominators := rapid.SampledFrom([]int64{1, 6}).Draw(t, "denominators")
	m := linalg.Matrix(rows, cols)
	for _, row := range m {
		for j := range row {
			row[j] = rat.New(rapid.Int64Range(-limit, limit).Draw(t, "num"), rapid.Int64Range(1, denominators).Draw(t, "den"))
		}
	}
	return m
}

func laplace(m [][]rat.Rat) rat.Rat {
	if len(m) == 0 {
		return rat.Int(1)
	}
	var det rat.Rat
	for j, x := range m[0] {
		var minor [][]rat.Rat
		for _, row := range m[1:] {
			minor = append(minor, slices.Concat(row[:j], row[j+1:]))
		}
		det = det.Add(x.Mul(laplace(minor)).Mul(rat.Int(int64(1 - j%2*2))))
	}
	return det
}

func TestDetMatchesLaplace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 5).Draw(t, "n")
		m := drawMatrix(t, n, n)
		if got, want := linalg.Det(m), laplace(m); !got.Equal(want) {
			t.Fatalf("Det = %v, want %v", got, want)
		}
	})
}

func TestEchelonAndKernel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cols := rapid.IntRange(0, 5).Draw(t, "cols")
		m := drawMatrix(t, rapid.IntRange(0, 5).Draw(t, "rows"), cols)
		reduced, pivots := linalg.Echelon(m)
		kernel := linalg.Kernel(m, cols)
		if len(kernel)+len(pivots) != cols {
			t.Fatalf("rank %d and nullity %d in %d columns", len(pivots), len(kernel), cols)
		}
		for _, row := range m {
			rest := row
			for i, pivot := range pivots {
				rest = linalg.AddScaled(rest, row[pivot].Neg(), reduced[i])
			}
			if !linalg.IsZero(rest) {
				t.Fatalf("%v is not spanned by %v", row, reduced)
			}
		}
		for _, row := range slices.Concat(m, reduced) {
			for _, x := range kernel {
				if !rat.Dot(row, x).IsZero() {
					t.Fatalf("%v is not orthogonal to %v", x, row)
				}
			}
		}
	})
}

func TestSpanMatchesEchelon(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawMatrix(t, rapid.IntRange(2, 4).Draw(t, "rows"), 5)
		m = append(m, linalg.AddScaled(m[0], rat.New(2, 3), m[1]), linalg.Sub(m[len(m)-1], m[0]))
		var span linalg.Span
		for _, row := range m {
			span.Add(row)
		}
		if got, want := span.Axes(), linalg.Pivots(m); !slices.Equal(got, want) {
			t.Fatalf("axes %v, want %v", got, want)
		}
	})
}

func TestLatticeIndexIsGCDOfMinors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawMatrix(t, 2, 3)
		for _, row := range m {
			copy(row, linalg.AddScaled(make([]rat.Rat, 3), linalg.Denominator(row), row))
		}
		minor := func(j, k int) rat.Rat { return m[0][j].Mul(m[1][k]).Sub(m[0][k].Mul(m[1][j])) }
		if got, want := linalg.LatticeIndex(m), rat.GCD(minor(0, 1), minor(0, 2), minor(1, 2)); !got.Equal(want) {
			t.Fatalf("index %v, want %v", got, want)
		}
	})
}
