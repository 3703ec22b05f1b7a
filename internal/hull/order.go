package hull

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/tropic/tropic/rat"
)

// The order of insertion affects only the time taken, so it may rest on floats.

func identity(n int) []int32 {
	order := make([]int32, n)
	for i := range order {
		order[i] = int32(i)
	}
	return order
}

// boxOrder grows a box from the middle of the points, by one layer on one side at a time, and fills each
// layer in the same way. That keeps the partial hulls of a grid about as simple as the whole one, where
// those of a random sample have far more facets.
func boxOrder(points [][]rat.Rat) []int32 {
	dim := len(points[0])
	steps := make([]int, len(points)*dim) // when the box reaches each coordinate of each point
	values := make([]rat.Rat, len(points))
	for j := range dim {
		for i, p := range points {
			values[i] = p[j]
		}
		slices.SortFunc(values, rat.Rat.Cmp)
		levels := slices.CompactFunc(values, rat.Rat.Equal)
		for i, p := range points {
			level, _ := slices.BinarySearchFunc(levels, p[j], rat.Rat.Cmp)
			offset := level - (len(levels)-1)/2
			steps[i*dim+j] = max(2*offset-1, -2*offset)*dim + j
		}
	}
	for point := range slices.Chunk(steps, dim) {
		slices.Sort(point)
		slices.Reverse(point)
	}
	order := identity(len(points))
	slices.SortFunc(order, func(i, k int32) int { return slices.Compare(steps[int(i)*dim:][:dim], steps[int(k)*dim:][:dim]) })
	return order
}

// scatteredOrder is a biased randomised insertion order: random rounds that grow fourfold keep partial
// hulls small, and a space-filling curve within each round keeps walks short.
func scatteredOrder(points [][]rat.Rat) []int32 {
	order := identity(len(points))
	if len(order) <= curveRun {
		return order
	}
	sortAlongCurve(points, order)
	random, rounds := rand.NewPCG(1, 2), make([]uint8, len(order))
	var next [34]int
	for i := range rounds {
		rounds[i] = uint8(32 - bits.TrailingZeros64(random.Uint64())/2)
		next[rounds[i]+1]++
	}
	for round := 1; round < len(next); round++ {
		next[round] += next[round-1]
	}
	scattered := make([]int32, len(order))
	for i, round := range rounds {
		scattered[next[round]] = order[i]
		next[round]++
	}
	return scattered
}

const (
	curveRun  = 16 // so few points are not worth ordering
	curveBits = 32 // in a position along the curve
	curveAxes = 8  // later coordinates are ignored
)

// sortAlongCurve sorts order along the Z-order curve of its bounding box, and then each crowded cell again.
func sortAlongCurve(points [][]rat.Rat, order []int32) {
	axes := min(len(points[0]), curveAxes)
	if axes == 0 {
		return
	}
	depth := min(curveBits/axes, bits.Len(uint(len(order)))/axes+2)
	keys, values := make([]uint64, len(order)), make([]float64, len(order))
	var spread [256]uint64 // the bits of a byte, set apart
	for b := 1; b < len(spread); b++ {
		spread[b] = spread[b>>1]<<axes | uint64(b&1)
	}
	for axis := range axes {
		low, high := math.Inf(1), math.Inf(-1)
		for at, i := range order {
			x, _ := points[i][axis].Float64()
			values[at] = max(-math.MaxFloat64/2, min(x, math.MaxFloat64/2))
			low, high = min(low, values[at]), max(high, values[at])
		}
		if low == high {
			continue
		}
		for at, x := range values {
			cell := min(uint64((x-low)/(high-low)*float64(uint64(1)<<depth)), 1<<depth-1)
			for shift := curveBits + axis; cell != 0; cell, shift = cell>>8, shift+8*axes {
				keys[at] |= spread[uint8(cell)] << shift
			}
		}
	}
	for at, i := range order {
		keys[at] |= uint64(i)
	}
	keys = radixSort(keys, curveBits, curveBits+depth*axes)
	for start, at := 0, 0; at < len(keys); {
		for start = at; at < len(keys) && keys[at]>>curveBits == keys[start]>>curveBits; at++ {
			order[at] = int32(keys[at])
		}
		if run := order[start:at]; len(run) > curveRun && len(run) < len(order) {
			sortAlongCurve(points, run)
		}
	}
}

// radixSort sorts keys by their bits from low up to high. The result may be in other storage.
func radixSort(keys []uint64, low, high int) []uint64 {
	sorted := make([]uint64, len(keys))
	for shift := low; shift < high; shift += 8 {
		var next [257]int
		for _, key := range keys {
			next[int(uint8(key>>shift))+1]++
		}
		for digit := range 256 {
			next[digit+1] += next[digit]
		}
		for _, key := range keys {
			sorted[next[uint8(key>>shift)]] = key
			next[uint8(key>>shift)]++
		}
		keys, sorted = sorted, keys
	}
	return keys
}
