package simd

import "testing"

func TestCapOnlyLowersTheLevel(t *testing.T) {
	for _, c := range []struct {
		best Level
		name string
		want Level
	}{
		{AVX512, "", AVX512},
		{AVX512, "AVX2", AVX2},
		{AVX512, "portable", Portable},
		{AVX2, "avx512", AVX2},
		{Portable, "avx2", Portable},
	} {
		if got := capped(c.best, c.name); got != c.want {
			t.Errorf("capped(%v, %q) = %v, want %v", c.best, c.name, got, c.want)
		}
	}
}
