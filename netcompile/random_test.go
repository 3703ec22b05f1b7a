package netcompile_test

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"testing"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

func TestRandomRealWeightsAreFloat32(t *testing.T) {
	widths := []int{300, 7, 1, 2}
	n, err := netcompile.Random(rand.New(rand.NewPCG(1, 0)), widths, poly.Reals)
	if err != nil {
		t.Fatal(err)
	}
	for l, layer := range n.Layers {
		for i, row := range layer.Rows {
			if len(layer.Rows) != widths[l+1] || len(row.Weights) != widths[l] || layer.Thresholds[i].IsInf() != (l == 2) {
				t.Fatalf("layer %d has %d rows, one with %d weights and the threshold %v", l+1, len(layer.Rows), len(row.Weights), layer.Thresholds[i])
			}
			for _, w := range row.Weights {
				if f, exact := w.Value.Float64(); !exact || float64(float32(f)) != f {
					t.Fatalf("%v is no float32", w.Value)
				}
			}
		}
	}
}

func TestRandomRefusesBadWidths(t *testing.T) {
	for i, widths := range [][]int{{1 << 30, 1 << 30}, {2, 4000, 4000}, nil, {2}, {2, 0, 1}} {
		if _, err := netcompile.Random(rand.New(rand.NewPCG(1, 0)), widths, poly.Integers); err == nil || errors.Is(err, poly.ErrTooLarge) != (i < 2) {
			t.Errorf("%v: %v", widths, err)
		}
	}
}

func ExampleRandom() {
	n, err := netcompile.Random(rand.New(rand.NewPCG(1, 0)), []int{2, 4, 1}, poly.Integers)
	if err != nil {
		log.Fatal(err)
	}
	c, err := n.Circuit()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Eval(rat.Ints(1, 2)))
	// Output: [48] <nil>
}
