package gpu

import (
	"testing"

	"pgregory.net/rapid"
)

// However large the batch, a chunk makes progress and has bounded buffers, unless one row alone exceeds them.
func TestChunksAreBounded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := batch{
			rows:    rapid.IntRange(0, maxSide).Draw(t, "rows"),
			moved:   rapid.IntRange(0, 1<<29).Draw(t, "moved"),
			scratch: rapid.IntRange(0, 1<<29).Draw(t, "scratch"),
		}
		chunk := b.chunk()
		if chunk < 1 || chunk > 1 && (chunk > b.rows || chunk*(b.moved+b.scratch) > keepLimit) {
			t.Fatalf("chunks of %d rows", chunk)
		}
	})
}

func TestLargeBatchesFillTheLanes(t *testing.T) {
	for _, b := range []batch{{rows: 1e6, moved: 24}, {rows: 1e4, moved: 520}, {rows: 8192, moved: 128 << 10}} {
		if chunk := b.chunk(); ceilDiv(b.rows, chunk) < laneCount || chunk%tileCols != 0 {
			t.Errorf("%+v goes in chunks of %d rows", b, chunk)
		}
	}
}
