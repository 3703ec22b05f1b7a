package maxplus

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestClearDecimalsRecoversTheDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		places, digits := rapid.IntRange(0, 14).Draw(t, "places"), rapid.SliceOfN(rapid.Int64Range(1-1e15, 1e15-1), 1, 5).Draw(t, "digits")
		entries, want := []float64{math.Inf(-1)}, []float64{math.Inf(-1)}
		for _, n := range append(digits, 1) {
			entries, want = append(entries, must(strconv.ParseFloat(fmt.Sprintf("%de-%d", n, places), 64))), append(want, float64(n))
		}
		scale := ClearDecimals(must(New(Max, 1, 2, entries[:2])), must(New(Max, len(entries)-2, 1, entries[2:])))
		if scale != math.Pow10(places) || !slices.Equal(entries, want) {
			t.Fatalf("got %v at the scale %v", entries, scale)
		}
	})
}

func TestClearDecimalsLeavesOtherNumbersAlone(t *testing.T) {
	for _, entries := range [][]float64{{0.5, 1.0 / 3}, {1e14, 0.5}, {0.5, 1e14}, {0.5, 1e-20}, {0.5, math.NaN()}, {0.5, 1e300}} {
		before := fmt.Sprint(entries)
		if scale := ClearDecimals(must(New(Max, 1, 2, entries))); scale != 0 || fmt.Sprint(entries) != before {
			t.Errorf("%s became %v at the scale %v", before, entries, scale)
		}
	}
}
