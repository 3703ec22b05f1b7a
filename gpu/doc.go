// Package gpu runs max-plus products, polynomial evaluation and dense networks on NVIDIA cards.
//
// It is the layer below package maxplus, which most programs should use instead: that package chooses a
// device by the size of the job and checks a card against the CPU. Here, matrices and batches of points are
// flat row-major slices, and every call runs on the [Card] that it is given.
//
// Cards are reached only in a Linux build with cgo and the tag cuda. In any other build, and on a machine
// without a driver, [List] and [Open] return an error that wraps [ErrUnavailable] and gives the reason.
//
// A [Matrix], [Poly] or [Network] stays on the card until it is closed or garbage collected. Batches of
// rows are streamed past it in chunks, so they may be larger than the card's memory. Everything is safe for
// concurrent use, and no result depends on how a batch was cut up. Outputs must not overlap inputs, and hold
// nothing of use after an error.
//
// # Products
//
// Under [Max], entry (i, j) of a product and its argmax are, bit for bit, what this loop gives; under [Min],
// read < for >.
//
//	best, arg := zero, -1
//	for l := range k {
//		if x, y := a[i*k+l], b[l*n+j]; x != zero && y != zero && x+y > best {
//			best, arg = x+y, l
//		}
//	}
//	best += 0 // turns −0 into +0
//
// So ties go to the lowest index, the argmax is −1 exactly where the entry is the tropical zero, and a
// product never holds −0. Subnormal numbers are kept.
//
// For floats the tropical zero is −∞ under Max and +∞ under Min, and NaN and the other infinity are not
// allowed. For integers it is the type's least value under Max and its greatest under Min, and any other
// entry must lie within ±[MaxInt16] or ±[MaxInt32]; then nothing wraps round. The card checks each entry as
// it reads it, and one that breaks these rules gives [ErrRange].
//
// # Rounding of affine functions
//
// A term of a [Poly] or a unit of a [Network], c + a·x in d variables, is computed in float64 as
//
//	s := c
//	for i := range d {
//		s = math.FMA(a[i], x[i], s)
//	}
//
// That is d roundings. With u = 2⁻⁵³, and unless something overflows, s is therefore within
// du/(1 − du) · (|c| + Σ|aᵢxᵢ|) + d·2⁻¹⁰⁷⁴ of the exact value. Maxima and minima add no error, and
// F ⊘ G adds the one rounding of its subtraction. A point with a coordinate that is not finite gets
// unspecified results, and does not disturb the other points.
package gpu
