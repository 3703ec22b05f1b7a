package lp_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/internal/lp"
	"github.com/tropic/tropic/rat"
)

func drawVector(t *rapid.T, n int) []rat.Rat {
	v := make([]rat.Rat, n)
	for j := range v {
		v[j] = rat.New(rapid.Int64Range(-2, 2).Draw(t, "num"), rapid.Int64Range(1, 2).Draw(t, "den"))
	}
	return v
}

// supremum is the oracle: Fourier–Motzkin elimination of x from a·x ≤ b and t ≤ c·x.
func supremum(c []rat.Rat, a [][]rat.Rat, b []rat.Rat) rat.Rat {
	n := len(c)
	rows := [][]rat.Rat{append(linalg.Sub(make([]rat.Rat, n), c), rat.Int(1), rat.Int(0))}
	for i := range a {
		rows = append(rows, append(slices.Clone(a[i]), rat.Int(0), b[i]))
	}
	for j := range n {
		var next [][]rat.Rat
		for _, u := range rows {
			if u[j].IsZero() {
				next = append(next, u)
			}
			for _, v := range rows {
				if u[j].Sign() > 0 && v[j].Sign() < 0 {
					next = append(next, linalg.AddScaled(u, u[j].Quo(v[j]).Neg(), v))
				}
			}
		}
		rows = next
	}
	best := rat.Inf(1)
	for _, row := range rows {
		if row[n].Sign() > 0 {
			best = rat.Min(best, row[n+1].Quo(row[n]))
		} else if row[n+1].Sign() < 0 {
			return rat.Inf(-1)
		}
	}
	return best
}

func TestMaximiseMatchesElimination(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, m := rapid.IntRange(0, 3).Draw(t, "n"), rapid.IntRange(0, 8).Draw(t, "m")
		c, b, a := drawVector(t, n), drawVector(t, m), make([][]rat.Rat, m)
		for i := range a {
			a[i] = drawVector(t, n)
		}
		s, err := lp.Maximise(t.Context(), c, a, b)
		if err != nil {
			t.Fatal(err)
		}
		got := map[lp.Status]rat.Rat{lp.Optimal: s.Value, lp.Infeasible: rat.Inf(-1), lp.Unbounded: rat.Inf(1)}[s.Status]
		if want := supremum(c, a, b); !got.Equal(want) {
			t.Fatalf("supremum %v, want %v", got, want)
		}
		for i, row := range a {
			if s.Status != lp.Infeasible && rat.Dot(row, s.Point).Cmp(b[i]) > 0 {
				t.Fatalf("the point %v breaks row %d", s.Point, i)
			}
			if s.Status == lp.Unbounded && rat.Dot(row, s.Ray).Sign() > 0 {
				t.Fatalf("the ray %v breaks row %d", s.Ray, i)
			}
		}
		if s.Status == lp.Unbounded && rat.Dot(c, s.Ray).Sign() <= 0 {
			t.Fatalf("the ray %v does not raise the objective", s.Ray)
		}
	})
}
