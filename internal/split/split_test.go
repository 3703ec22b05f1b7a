package split

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestRunCoversEachIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 7, 8, 100} {
		visits := make([]int, n)
		err := Run(t.Context(), n, 7, func(lo, hi int) error {
			for i := lo; i < hi; i++ {
				visits[i]++
			}
			return nil
		})
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("n = %d: visits %v, error %v", n, visits, err)
		}
	}
}

func TestRunReportsTheEarliestError(t *testing.T) {
	for range 100 {
		err := Run(t.Context(), 1000, 1, func(lo, _ int) error {
			if lo < 500 {
				return nil
			}
			return fmt.Errorf("%d", lo)
		})
		if err == nil || err.Error() != "500" {
			t.Fatalf("got %v, want 500", err)
		}
	}
}

func TestRunStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Run(ctx, 10, 1, func(int, int) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
