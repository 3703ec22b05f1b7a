package lp

import (
	"math"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// A point is buried if its vector is a combination, with no negative weight, of other points' and the ray's.
// The functions here try to prove that of the columns that a fit has chosen.

// isExactlyInside solves for the weights exactly, leaving out columns whose float weight looks like noise.
func (s *search) isExactlyInside(p int) bool {
	var columns []int
	for at, i := range s.fit.support {
		if s.fit.weights[at] > noise {
			columns = append(columns, i)
		}
	}
	system := linalg.Matrix(len(s.scales)+1, len(columns)+1)
	for at, i := range append(columns, p) {
		if i == len(s.points) {
			system[len(s.scales)][at] = rat.Int(-1)
			continue
		}
		system[0][at] = rat.Int(1)
		for j := range s.scales {
			system[j+1][at] = s.at(i, j)
		}
	}
	reduced, pivots := linalg.Echelon(system)
	for i, row := range reduced {
		if pivots[i] == len(columns) || row[len(columns)].Sign() < 0 {
			return false
		}
	}
	return true
}

// isSurelyInside proves in floating point that every true weight is positive. If the columns B are as many
// as the rank, and some matrix R has ‖I − RB‖ ≤ 1/2 in the maximum norm, then they are a basis. So the target t
// has true weights, and they are within 2‖R‖‖t − Bw‖ of any estimate w.
func (s *search) isSurelyInside() bool {
	f := s.fit
	count, width := len(f.support), len(f.target)
	lightest, total := math.Inf(1), 1.0
	for _, w := range f.weights {
		lightest, total = min(lightest, w), total+math.Abs(w)
	}
	if lightest <= noise || !s.mayBeBasis(count) {
		return false
	}
	var norm, defect float64
	for k, row := range f.leftInverse() {
		var size, off float64
		for _, x := range row {
			size += math.Abs(x)
		}
		for at, i := range f.support {
			product := dot(row, s.near[i])
			if at == k {
				product--
			}
			off += math.Abs(product)
		}
		norm, defect = max(norm, size), max(defect, off)
	}
	var miss float64
	for j, x := range f.target {
		for at, i := range f.support {
			x -= f.weights[at] * s.near[i][j]
		}
		miss = max(miss, math.Abs(x))
	}
	// Entries of B and t are at most 1, and within 4·unit of their floats. A sum above has at most width + 1
	// terms, so it errs by under (width + 6)·unit times the sum of the other factors' magnitudes. Doubling that,
	// and asking for twice the margin needed, covers higher-order terms and the rounding of the bounds.
	// A NaN fails both comparisons.
	slop := 2 * float64(width+6) * unit
	return defect+float64(count)*slop*(norm+1) <= 0.25 && lightest > 4*norm*(miss+slop*total)
}

// mayBeBasis reports whether count is the rank of all the vectors. That takes an elimination to find,
// which few columns do not repay.
func (s *search) mayBeBasis(count int) bool {
	const cheapToSolve = 8
	if count == len(s.fit.target) {
		return true
	}
	if s.rank == 0 && count > cheapToSolve {
		differences := make([][]rat.Rat, min(len(s.points), 2*len(s.fit.target)))
		for i := range differences { // a spread-out sample nearly always has the full rank
			differences[i] = linalg.Sub(s.points[i*len(s.points)/len(differences)], s.points[0])
		}
		s.rank = s.confirmRank(differences)
	}
	return count == s.rank
}

// confirmRank returns the rank of the vectors, given some differences of points. It is that of all the
// differences, plus 2 for the leading 1 and the ray.
func (s *search) confirmRank(differences [][]rat.Rat) int {
	d := len(s.points[0])
	kernel := linalg.Kernel(differences, d)
	for _, p := range s.points {
		for _, normal := range kernel {
			if difference := linalg.Sub(p, s.points[0]); !rat.Dot(normal, difference).IsZero() {
				return s.confirmRank(append(differences, difference))
			}
		}
	}
	return d - len(kernel) + 2
}
