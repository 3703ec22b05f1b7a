package onnx

import (
	"errors"
	"fmt"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/rat"
)

// resize runs Resize and Upsample, by nearest neighbour or linear interpolation, one axis at a time.
func (c *call) resize() (*tensor, error) {
	x, scales, sizes := c.in[0], c.optional(2), c.optional(3)
	transform, rounding := c.textAttr("coordinate_transformation_mode", "half_pixel"), c.textAttr("nearest_mode", "round_prefer_floor")
	early := c.node.op == "Upsample" || c.scope.opset < 11
	if early {
		transform = "asymmetric"
		if scales = c.optional(1); scales == nil {
			scales = c.floatsAttr("scales")
		}
	}
	mode := c.textAttr("mode", "nearest")
	if mode != "nearest" && mode != "linear" || c.flag("antialias") || c.textAttr("keep_aspect_ratio_policy", "stretch") != "stretch" {
		return nil, errors.New("only nearest and linear modes are supported, without antialias or keep_aspect_ratio_policy")
	}
	axes, err := positions(c.intsAttr("axes", upTo(len(x.shape))), len(x.shape))
	if err != nil {
		return nil, err
	}
	bySize := sizes != nil && sizes.size() > 0
	if bySize {
		scales = sizes
	}
	if scales == nil || len(scales.numbers) != len(axes) || x.size() == 0 {
		return nil, fmt.Errorf("it needs a constant scale or size for each axis of the shape %v", x.shape)
	}
	for i, axis := range axes {
		s := stretch{in: rat.Int(int64(x.shape[axis])), scale: scales.numbers[i], transform: transform}
		if s.scale.Sign() <= 0 || s.scale.IsInf() {
			return nil, errors.New("a scale or size is not positive and finite")
		}
		if bySize {
			s.scale = s.scale.Quo(s.in)
		}
		if s.scale.Equal(rat.Int(1)) {
			continue
		}
		s.out = numeric.Float32.Round(s.in.Mul(s.scale)).Floor() // scales are float32, so 10 × 0.7 must come to 7
		if early {
			if rounding = "floor"; s.scale.Cmp(rat.Int(1)) < 0 {
				rounding = "ceil"
			}
		}
		if x, err = c.resizeAxis(x, axis, s, mode, rounding); err != nil {
			return nil, err
		}
	}
	return x, nil
}

// A stretch relates the indices of one axis before and after resizing.
type stretch struct {
	in, out, scale rat.Rat
	transform      string
}

// source returns the input coordinate of output index i, within the input. It reports false for an unknown transform.
func (s stretch) source(i int) (rat.Rat, bool) {
	one, half, x := rat.Int(1), rat.New(1, 2), rat.Int(int64(i))
	switch single := s.out.Cmp(one) <= 0; {
	case s.transform == "asymmetric":
		x = x.Quo(s.scale)
	case single && (s.transform == "align_corners" || s.transform == "pytorch_half_pixel"):
	case s.transform == "align_corners":
		x = x.Mul(s.in.Sub(one)).Quo(s.out.Sub(one))
	case s.transform == "half_pixel" || s.transform == "pytorch_half_pixel":
		x = x.Add(half).Quo(s.scale).Sub(half)
	case s.transform == "tf_half_pixel_for_nn":
		x = x.Add(half).Quo(s.scale)
	default:
		return x, false
	}
	return rat.Min(rat.Max(x, rat.Rat{}), s.in.Sub(one)), true
}

func (m *machine) resizeAxis(x *tensor, axis int, s stretch, mode, rounding string) (*tensor, error) {
	length := toIndex(s.out)
	const coordinateCost = 64 // of working out one source in exact arithmetic
	if _, err := m.reserveAt(coordinateCost, []int{length}); err != nil {
		return nil, err
	}
	if _, known := s.source(0); !known {
		return nil, fmt.Errorf("the coordinate transformation %.40q is not supported", s.transform)
	}
	if mode == "linear" {
		return m.mix(x, axis, length, 2, func(i int) []tap {
			at, _ := s.source(i)
			left, part := toIndex(at.Floor()), at.Sub(at.Floor())
			if part.IsZero() {
				return []tap{{left, rat.Int(1)}}
			}
			return []tap{{left, rat.Int(1).Sub(part)}, {left + 1, part}}
		})
	}
	sources := make([]int, length)
	for i := range sources {
		at, _ := s.source(i)
		sources[i] = toIndex(round(numeric.Float32.Round(at), rounding)) // likewise, 1 / 0.33333334 must come to 3
	}
	return m.take(x, axis, sources)
}

func round(x rat.Rat, mode string) rat.Rat {
	switch mode {
	case "floor":
		return x.Floor()
	case "ceil":
		return x.Ceil()
	case "round_prefer_ceil":
		return x.Add(rat.New(1, 2)).Floor()
	}
	return x.Sub(rat.New(1, 2)).Ceil()
}
