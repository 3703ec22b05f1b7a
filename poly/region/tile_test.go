package region_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

// Small integer weights make walls coincide, and classes tie on whole regions.
func TestTilesAgreeWithCountsAndValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		form := func(names ...string) string {
			weight := rapid.IntRange(-2, 2)
			parts := []string{fmt.Sprintf("(%d)", weight.Draw(t, "bias"))}
			for _, name := range names {
				parts = append(parts, fmt.Sprintf("(%d)*%s", weight.Draw(t, "weight"), name))
			}
			return strings.Join(parts, " + ")
		}
		text := fmt.Sprintf("let a = max(0, %s)\nlet b = max(0, %s)\nlet c = max(x, y, %s)\nlet d = max(0, %s)\nf(x,y) = %s\ng(x,y) = %s",
			form("x", "y"), form("x", "y"), form("x", "y"), form("a", "b", "c"), form("a", "d"), form("b", "c"))
		c, opts := parser.MustParse(text), region.Options{Box: region.Box{{Lo: rat.Int(-3), Hi: rat.Int(5)}}}
		tiles, err := region.Tiles(t.Context(), c, true, opts)
		counts, countErr := region.Count(t.Context(), c, opts)
		if err != nil || countErr != nil {
			t.Fatal(err, countErr)
		}
		var area float64
		linear := map[int32]bool{}
		for i, tile := range tiles {
			linear[tile.Linear] = true
			var x, y float64
			for k, a := range tile.Sides {
				b := tile.Sides[(k+1)%len(tile.Sides)]
				area, x, y = area+(a.X*b.Y-a.Y*b.X)/2, x+a.X/float64(len(tile.Sides)), y+a.Y/float64(len(tile.Sides))
				mirrors := func(s region.Side) bool { return int(s.Across) == i && math.Hypot(s.X-b.X, s.Y-b.Y) < 1e-6 }
				if a.Across >= 0 && (!slices.ContainsFunc(tiles[a.Across].Sides, mirrors) || a.Layer < 1 && tiles[a.Across].Linear != tile.Linear) {
					t.Fatalf("side %d of tile %d has no mirror or no layer", k, i)
				}
			}
			u, _ := rat.FromFloat(8*x - 3)
			v, _ := rat.FromFloat(8*y - 3)
			values, _ := c.Eval([]rat.Rat{u, v})
			if want := [...]int32{1, -1, 0}[1+values[0].Cmp(values[1])]; tile.Class != want {
				t.Fatalf("tile %d has class %d, want %d", i, tile.Class, want)
			}
		}
		if math.Abs(area-1) > 1e-9 || int64(len(linear)) != counts.Linear {
			t.Fatalf("the tiles have area %g and %d linear regions, want 1 and %d", area, len(linear), counts.Linear)
		}
	})
}

func TestTilesKnowTheLayerOfEachWall(t *testing.T) {
	c := parser.MustParse("max(0, max(0, x) + y)") // the first layer's wall is x = 0
	tiles, err := region.Tiles(t.Context(), c, false, region.Options{Box: region.Box{{Lo: rat.Int(-1), Hi: rat.Int(1)}}})
	if err != nil || len(tiles) != 4 {
		t.Fatal(tiles, err)
	}
	for _, tile := range tiles {
		for k, a := range tile.Sides {
			b := tile.Sides[(k+1)%len(tile.Sides)]
			if onAxis := math.Abs(a.X-0.5)+math.Abs(b.X-0.5) < 1e-6; a.Across >= 0 && onAxis != (a.Layer == 1) {
				t.Errorf("the wall from %v to %v has the wrong layer", a, b)
			}
		}
	}
}

func TestTilesOfAVastBox(t *testing.T) {
	c := parser.MustParse("max(0, x - 1) + max(0, y - 2) + max(0, x + y + 7)")
	for _, size := range []string{"1e9", "1e400"} {
		r := rat.MustParse(size)
		tiles := must(region.Tiles(t.Context(), c, false, region.Options{Box: region.Box{{Lo: r.Neg(), Hi: r.Mul(rat.Int(3))}}}))
		var corners [][2]float64
		for _, tile := range tiles {
			for _, a := range tile.Sides {
				corners = append(corners, [2]float64{math.Round(a.X*4e6) / 1e6, math.Round(a.Y*4e6) / 1e6})
			}
		}
		slices.SortFunc(corners, func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) })
		const want = "[[0 0] [0 1] [0 2] [0 4] [1 0] [1 1] [1 4] [2 0] [4 0] [4 1] [4 4]]"
		if got := fmt.Sprint(slices.Compact(corners)); got != want || len(tiles) != 7 {
			t.Errorf("%s: %d tiles have the corners %s, want 7 with %s", size, len(tiles), got, want)
		}
	}
}

func TestExtentHoldsEveryVertex(t *testing.T) {
	c := parser.MustParse("max(0, x - 1/3) + max(0, y - 2) + max(0, x + y + 7)")
	got, err := region.Extent(t.Context(), c, false, region.Options{})
	if want := "[{-9 1/3} {-22/3 2}]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}
