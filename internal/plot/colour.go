package plot

import (
	"image/color"
	"math"
	"slices"
)

// A colour is 0xAARRGGBB, not premultiplied. Its zero value draws nothing.
type colour uint32

const (
	white colour = 0xffffffff
	ink   colour = 0xff1a1a1a
	grey  colour = 0xff707070
	faint colour = 0xffc4c4c4
)

// palette holds colours that readers with red–green colour blindness can tell apart: six of Okabe and Ito's,
// then four of Paul Tol's.
var palette = [...]colour{
	0xff0072b2, 0xffe69f00, 0xff009e73, 0xffcc79a7, 0xff56b4e9, 0xffd55e00,
	0xff332288, 0xff999933, 0xff882255, 0xff44aa99,
}

func hue(i int) colour { return palette[i%len(palette)] }

// ramp runs from dark to light as t goes from 0 to 1, along viridis without its palest end.
func ramp(t float64) colour {
	stops := [...]colour{0xff440154, 0xff3b528b, 0xff21918c, 0xff5ec962, 0xffd8d219}
	t = min(max(t, 0), 1) * float64(len(stops)-1)
	i := min(int(t), len(stops)-2)
	return stops[i].mix(stops[i+1], t-float64(i))
}

func (c colour) nrgba() color.NRGBA {
	return color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: uint8(c >> 24)}
}

func (c colour) mix(d colour, t float64) (mixed colour) {
	for shift := 0; shift < 32; shift += 8 {
		a, b := float64(uint8(c>>shift)), float64(uint8(d>>shift))
		mixed |= colour(math.Round(a+float64(t*(b-a)))) << shift
	}
	return mixed
}

// tint returns c as it would look if printed at a fraction of its strength.
func (c colour) tint(strength float64) colour { return white.mix(c, strength) }

func (c colour) opacity() float64 { return float64(c>>24) / 0xff }

func (c colour) withOpacity(opacity float64) colour { return c&0xffffff | colour(opacity*0xff)<<24 }

// spread numbers the nodes of a graph for [hue], going round the first hues of the palette
// and passing over those that a neighbour has, while any is free.
func spread(neighbours [][]int, hues int) []int {
	chosen, next := slices.Repeat([]int{-1}, len(neighbours)), 0
	for i, others := range neighbours {
		var taken uint
		for _, j := range others {
			if chosen[j] >= 0 {
				taken |= 1 << chosen[j]
			}
		}
		for tries := 0; tries < hues && taken>>next&1 != 0; tries++ {
			next = (next + 1) % hues
		}
		chosen[i], next = next, (next+1)%hues
	}
	return chosen
}
