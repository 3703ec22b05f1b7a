package linalg

import "github.com/tropic/tropic/rat"

// LatticeIndex returns the index of the lattice that independent integer rows generate among all the integer
// vectors of their span. It is the GCD of the maximal minors, and so |Det| for a square matrix.
func LatticeIndex(rows [][]rat.Rat) rat.Rat {
	if len(rows) == 0 || len(rows) == len(rows[0]) {
		return Det(rows).Abs()
	}
	m, index := Matrix(len(rows), len(rows[0])), rat.Int(1)
	for i, row := range rows {
		copy(m[i], row)
	}
	for i, row := range m { // Euclid's algorithm on columns, which keeps the index, makes m triangular
		for j := i + 1; j < len(row); j++ {
			for !row[j].IsZero() {
				quotient := row[i].Quo(row[j]).Floor()
				for _, r := range m[i:] {
					r[i], r[j] = r[j], r[i].Sub(quotient.Mul(r[j]))
				}
			}
		}
		index = index.Mul(row[i].Abs())
	}
	return index
}

// Differences returns each of the chosen points but the first, minus the first.
func Differences(points [][]rat.Rat, chosen []int) [][]rat.Rat {
	origin := points[chosen[0]]
	differences := Matrix(len(chosen)-1, len(origin))
	for i, row := range differences {
		for j, x := range points[chosen[i+1]] {
			row[j] = x.Sub(origin[j])
		}
	}
	return differences
}
