package gpu

import (
	"fmt"
	"math"
	"slices"
)

const float64Size = 8

// An affine is a set of affine functions within a resident: a polynomial's terms or a layer's units.
type affine struct {
	offset address // from the start of the resident
	count  int
	inputs int
}

// appendAffine packs the functions sign · (constants[i] + weights[i]·x) onto the end of image: a row of
// constants, then a row for each input. The functions that pad the rows are −∞, and so never win a maximum.
func appendAffine(image, constants, weights []float64, inputs int, sign float64) ([]float64, affine) {
	f := affine{address(len(image) * float64Size), len(constants), inputs}
	start, width := len(image), pitch(f.count)
	image = append(image, make([]float64, (1+inputs)*width)...)
	packed := image[start:]
	for i, c := range constants {
		packed[i] = sign * c
		for j, w := range weights[i*inputs : (i+1)*inputs] {
			packed[(1+j)*width+i] = sign * w
		}
	}
	for i := f.count; i < width; i++ {
		packed[i] = math.Inf(-1)
	}
	return image, f
}

// checkAffine reports whether the slices hold finite affine functions of so many inputs.
func checkAffine(name string, constants, weights []float64, inputs int) error {
	if err := checkShape("the matrix of "+name, len(weights), len(constants), inputs); err != nil {
		return err
	}
	notFinite := func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }
	if slices.ContainsFunc(constants, notFinite) || slices.ContainsFunc(weights, notFinite) {
		return fmt.Errorf("%s has a number that is not finite", name)
	}
	return nil
}

// pointsSize is the size in bytes of n packed points: a row of ones to meet the constants, then a row for
// each coordinate.
func pointsSize(n, dim int) int { return (1 + dim) * pitch(n) * float64Size }

// packPoints packs n points of the host's into dst.
func packPoints(l *lane, dst address, points []byte, n, dim int) {
	l.launch("pack_points", packBlocks(n, 1+dim), []address{dst, l.send(points)}, n, dim)
}
