package plot

import (
	"io"
	"testing"
)

// BenchmarkManyRegions draws 400,689 regions as a PNG. Finding these is cheap, so it times little but the drawing.
func BenchmarkManyRegions(b *testing.B) {
	const n = 633
	for b.Loop() {
		if err := figureOf(b, Options{Region: box(0, n)}, checkerboard(n)).Write(io.Discard, PNG, DefaultDPI); err != nil {
			b.Fatal(err)
		}
	}
}
