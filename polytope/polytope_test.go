package polytope_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// matrix reads rows such as "0 0; 1 1/2".
func matrix(text string) (rows [][]rat.Rat) {
	for line := range strings.SplitSeq(text, ";") {
		row := []rat.Rat{}
		for field := range strings.FieldsSeq(line) {
			row = append(row, rat.MustParse(field))
		}
		rows = append(rows, row)
	}
	return rows
}

// drawPoints draws from a small grid of halves or integers, so that points repeat, tie and lie in flats.
func drawPoints(t *rapid.T, dim, most int) [][]rat.Rat {
	points := linalg.Matrix(rapid.IntRange(1, most).Draw(t, "count"), dim)
	denominator := rapid.Int64Range(1, 2).Draw(t, "denominator")
	for _, p := range points {
		for j := range p {
			p[j] = rat.New(rapid.Int64Range(-2, 2).Draw(t, "x"), denominator)
		}
	}
	return points
}

func sorted(points [][]rat.Rat) string {
	return fmt.Sprint(slices.SortedFunc(slices.Values(points), linalg.Compare))
}

func cube(dim int) (points [][]rat.Rat) {
	for corner := range 1 << dim {
		p := make([]rat.Rat, dim)
		for j := range p {
			p[j] = rat.Int(int64(corner >> j & 1))
		}
		points = append(points, p)
	}
	return points
}

func TestKnownPolytopes(t *testing.T) {
	for name, c := range map[string]struct {
		points [][]rat.Rat
		want   string // dimension, f-vector, volume
	}{
		"no coordinates":     {matrix(""), "0 [] 1"},
		"repeated point":     {matrix("1 2; 1 2"), "0 [] 0"},
		"interval":           {matrix("3; -1/2; 0; 3"), "1 [2] 7/2"},
		"skew square":        {matrix("0 0 0; 1 0 1; 0 1 1; 1 1 2; 1/2 1/2 1"), "2 [4 4] 0"},
		"octahedron":         {matrix("1 0 0; -1 0 0; 0 1 0; 0 -1 0; 0 0 1; 0 0 -1; 0 0 0"), "3 [6 12 8] 4/3"},
		"barely off an edge": {matrix("0 0; 2 0; 1 1; 1 -1e-40"), "2 [4 4] " + rat.MustParse("1e-40").Add(rat.Int(1)).String()},
		"8-cube":             {cube(8), "8 [256 1024 1792 1792 1120 448 112 16] 1"},
	} {
		p := must(polytope.Hull(t.Context(), c.points))
		if got := fmt.Sprint(p.Dim(), must(p.FVector(t.Context())), must(p.Volume(t.Context()))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestBadInput(t *testing.T) {
	ctx := t.Context()
	line, plane := must(polytope.Hull(ctx, cube(1))), must(polytope.Hull(ctx, cube(2)))
	errorOf := func(_ any, err error) error { return err }
	for i, c := range [][2]error{
		{errorOf(polytope.Hull(ctx, nil)), polytope.ErrEmpty},
		{errorOf(polytope.Hull(ctx, matrix("1 2; 3"))), polytope.ErrDimension},
		{errorOf(polytope.Union(ctx)), polytope.ErrEmpty},
		{errorOf(polytope.MinkowskiSum(ctx, line, plane)), polytope.ErrDimension},
		{errorOf(polytope.MixedVolume(ctx, plane)), polytope.ErrDimension},
		{errorOf(plane.Contains(rat.Ints(1))), polytope.ErrDimension},
		{errorOf(polytope.NewZonotope(rat.Ints(0), cube(2))), polytope.ErrDimension},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
	if _, err := polytope.Hull(ctx, matrix("0; inf")); err == nil {
		t.Error("an infinite point was accepted")
	}
}

func TestMembershipAndLatticePoints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := drawPoints(t, 3, 7)
		p := must(polytope.Hull(t.Context(), points))
		var want, got [][]rat.Rat
		for n := range int64(125) {
			x := rat.Ints(n/25-2, n/5%5-2, n%5-2)
			inside := sorted(must(polytope.Hull(t.Context(), append(points, x))).Vertices()) == sorted(p.Vertices())
			if must(p.Contains(x)) != inside {
				t.Fatalf("Contains(%v) is not %v", x, inside)
			}
			if inside {
				want = append(want, x)
			}
		}
		for x, err := range p.LatticePoints(t.Context()) {
			got = append(got, must(x, err))
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("lattice points %v, want %v", got, want)
		}
		if count := must(p.NumLatticePoints(t.Context())); !count.Equal(rat.Int(int64(len(want)))) {
			t.Fatalf("counted %v lattice points, want %d", count, len(want))
		}
	})
}

func TestNormalFanSelectsVertices(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := must(polytope.Hull(t.Context(), drawPoints(t, 3, 9)))
		fan := p.NormalFan()
		for v, cone := range fan.MaximalCones {
			form := make([]rat.Rat, 3)
			for _, ray := range cone {
				form = linalg.AddScaled(form, rat.Int(1), fan.Rays[ray])
			}
			for _, line := range fan.LinealitySpace {
				form = linalg.AddScaled(form, rat.Int(99), line)
			}
			for w, other := range p.Vertices() {
				if w != v && rat.Dot(form, other).Cmp(rat.Dot(form, p.Vertices()[v])) >= 0 {
					t.Fatalf("%v is inside cone %d, but vertex %d is as good", form, v, w)
				}
			}
		}
	})
}

func TestWeightedSumIsHullOfSums(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dim := rapid.IntRange(1, 3).Draw(t, "dim")
		weights, sums := drawPoints(t, rapid.IntRange(1, 3).Draw(t, "summands"), 1)[0], linalg.Matrix(1, dim)
		var polytopes []*polytope.Polytope
		for _, weight := range weights {
			points := drawPoints(t, dim, 6)
			polytopes = append(polytopes, must(polytope.Hull(t.Context(), points)))
			var next [][]rat.Rat
			for _, sum := range sums {
				for _, p := range points {
					next = append(next, linalg.AddScaled(sum, weight, p))
				}
			}
			sums = next
		}
		got := must(polytope.WeightedSum(t.Context(), weights, polytopes)).Vertices()
		if want := sorted(must(polytope.Hull(t.Context(), sums)).Vertices()); fmt.Sprint(got) != want {
			t.Fatalf("vertices %v, want %v", got, want)
		}
	})
}

func TestMixedVolumeByInclusionAndExclusion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 3).Draw(t, "n")
		polytopes := make([]*polytope.Polytope, n)
		for i := range polytopes {
			polytopes[i] = must(polytope.Hull(t.Context(), drawPoints(t, n, 6)))
		}
		var want rat.Rat
		for _, weights := range cube(n) {
			volume := must(must(polytope.WeightedSum(t.Context(), weights, polytopes)).Volume(t.Context()))
			for _, w := range weights {
				if w.IsZero() {
					volume = volume.Neg()
				}
			}
			want = want.Add(volume)
		}
		if got := must(polytope.MixedVolume(t.Context(), polytopes...)); !got.Equal(want) {
			t.Fatalf("mixed volume %v, want %v", got, want)
		}
	})
}

func TestMixedVolumeInEveryOrder(t *testing.T) {
	var p []*polytope.Polytope
	for _, points := range [][][]rat.Rat{cube(3), matrix("0 0 0; 1 0 0; 0 1 0; 0 0 1"), matrix("0 0 0; 0 0 1")} {
		p = append(p, must(polytope.Hull(t.Context(), points)))
	}
	for _, o := range [][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		if got := must(polytope.MixedVolume(t.Context(), p[o[0]], p[o[1]], p[o[2]])); !got.Equal(rat.Int(2)) {
			t.Errorf("order %v: mixed volume %v, want 2", o, got)
		}
	}
}

func TestWriteCDD(t *testing.T) {
	p := must(polytope.Hull(t.Context(), matrix("0 1; 1/2 1")))
	var text strings.Builder
	if err := errors.Join(p.WriteVertices(&text), p.WriteInequalities(&text)); err != nil {
		t.Fatal(err)
	}
	want := "polytope\nV-representation\nbegin\n2 3 rational\n1 0 1\n1 1/2 1\nend\n" +
		"polytope\nH-representation\nlinearity 1 1\nbegin\n3 3 rational\n1 0 -1\n0 1 0\n1/2 -1 0\nend\n"
	if text.String() != want {
		t.Errorf("got\n%swant\n%s", &text, want)
	}
}

func TestReadVertices(t *testing.T) {
	p := must(polytope.Hull(t.Context(), matrix("0 0; 1/2 0; 0 -3")))
	var text strings.Builder
	if err := p.WriteVertices(&text); err != nil {
		t.Fatal(err)
	}
	fromLRS := "*lrs\nname\nV-representation\nbegin\n***** 3 rational\n 1 0 0\n* a remark\n 1 1/2\n 0\n 1 0 -3 \r\nend\n*Totals"
	for _, text := range []string{text.String(), fromLRS} {
		if got := must(polytope.ReadVertices(strings.NewReader(text))); sorted(got) != sorted(p.Vertices()) {
			t.Errorf("%q gave %v", text, got)
		}
	}
	for text, want := range map[string]string{
		"H-representation\nbegin\n1 2 integer\n1 1\nend":     "V-representation",
		"V-representation\nbegin\n1 2 integer\n0 1\nend":     "line 4: a ray",
		"V-representation\nbegin\n1 2 integer\n1 one\nend":   "line 4",
		"V-representation\nbegin\n1 0 integer\nend":          "line 3",
		"V-representation\nbegin\n2 2 integer\n1 1\nend":     "2 rows",
		"V-representation\nbegin\n***** 3 integer\n1 1\nend": "within a row",
		"V-representation\nbegin\n1 2 integer\n1 1":          "no \"end\"",
	} {
		if _, err := polytope.ReadVertices(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave the error %v, want %q", text, err, want)
		}
	}
}
