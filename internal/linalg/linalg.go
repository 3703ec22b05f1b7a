// Package linalg does small exact linear algebra over the rationals.
//
// Elimination is fraction-free (Bareiss): every intermediate value is a minor of the input, so numbers stay
// as short as they can and need no GCDs. It runs in machine words until one overflows. Entries must be
// finite, the rows of a matrix must have one length, and no function changes its input.
package linalg

import (
	"slices"

	"github.com/tropic/tropic/rat"
)

// Matrix returns a zero matrix whose rows share one allocation.
func Matrix(rows, cols int) [][]rat.Rat {
	m, entries := make([][]rat.Rat, rows), make([]rat.Rat, rows*cols)
	for i := range m {
		m[i] = entries[i*cols : (i+1)*cols : (i+1)*cols]
	}
	return m
}

// Echelon returns the reduced row echelon form of rows, without its zero rows, and the column of each pivot.
func Echelon(rows [][]rat.Rat) (reduced [][]rat.Rat, pivots []int) {
	e := eliminate(rows)
	reduced = Matrix(len(e.pivots), e.cols)
	for i, row := range reduced {
		for j := e.pivots[i]; j < e.cols; j++ {
			row[j] = e.ratio(i, j)
		}
	}
	return reduced, e.pivots
}

// Pivots returns the first columns that span the others. Their number is the rank.
func Pivots(rows [][]rat.Rat) []int { return eliminate(rows).pivots }

// Kernel returns a basis of the vectors x with rows·x = 0, for rows of length cols. There is one vector for
// each column without a pivot, in order; it is 1 in that column and 0 in the other such columns.
func Kernel(rows [][]rat.Rat, cols int) [][]rat.Rat {
	e := eliminate(rows)
	basis, next := Matrix(cols-len(e.pivots), cols), 0
	for j := range cols {
		if _, isPivot := slices.BinarySearch(e.pivots, j); isPivot {
			continue
		}
		basis[next][j] = rat.Int(1)
		for i, pivot := range e.pivots {
			basis[next][pivot] = e.ratio(i, j).Neg()
		}
		next++
	}
	return basis
}

// Orthogonal returns an integer vector x with rows·x = 0, for rows of length cols. It is nonzero if any such is.
// It looks for no common factor, which makes it far cheaper than [Kernel] on long numbers.
func Orthogonal(rows [][]rat.Rat, cols int) []rat.Rat {
	e, x := eliminate(rows), make([]rat.Rat, cols)
	free := 0
	for free < len(e.pivots) && e.pivots[free] == free {
		free++
	}
	if free == cols {
		return x
	}
	x[free] = rat.Int(-1)
	for i, pivot := range e.pivots {
		if x[pivot] = e.at(i, free); i == 0 {
			x[free] = e.at(0, pivot).Neg()
		}
	}
	return x
}

// Det returns the determinant of a square matrix. That of the empty matrix is 1.
func Det(rows [][]rat.Rat) rat.Rat {
	if len(rows) == 0 {
		return rat.Int(1)
	}
	e := eliminate(rows)
	if len(e.pivots) < len(rows) {
		return rat.Rat{}
	}
	det := e.at(0, 0)
	if e.oddSwaps {
		det = det.Neg()
	}
	for _, row := range rows {
		det = det.Quo(Denominator(row))
	}
	return det
}

// Cofactors returns, up to one common sign, the matrix of cofactors of an invertible integer matrix.
// Its row i is orthogonal to every row of the matrix but row i.
func Cofactors(rows [][]rat.Rat) [][]rat.Rat {
	n := len(rows)
	augmented := Matrix(n, 2*n)
	for i, row := range rows {
		copy(augmented[i], row)
		augmented[i][n+i] = rat.Int(1)
	}
	e, cofactors := eliminate(augmented), Matrix(n, n)
	for i, row := range cofactors {
		for j := range row {
			row[j] = e.at(j, n+i)
		}
	}
	return cofactors
}

// Denominator returns the least positive integer whose product with v is an integer vector.
func Denominator(v []rat.Rat) rat.Rat {
	lcm := rat.Int(1)
	for _, x := range v {
		if !x.IsInt() {
			lcm = lcm.Mul(lcm.Quo(x.Denom()).Denom())
		}
	}
	return lcm
}

// Primitive returns the shortest integer vector in the direction of v, and the multiple of it that v is.
// For the zero vector both are zero.
func Primitive(v []rat.Rat) (direction []rat.Rat, length rat.Rat) {
	direction = slices.Clone(v)
	return direction, MakePrimitive(direction)
}

// MakePrimitive is [Primitive] in place: unlike the other functions here, it overwrites v.
func MakePrimitive(v []rat.Rat) (length rat.Rat) {
	if length = rat.GCD(v...); length.IsZero() || length.Equal(rat.Int(1)) {
		return length
	}
	for i, x := range v {
		v[i] = x.Quo(length)
	}
	return length
}

// Sub returns u − v.
func Sub(u, v []rat.Rat) []rat.Rat {
	difference := make([]rat.Rat, len(u))
	for i := range u {
		difference[i] = u[i].Sub(v[i])
	}
	return difference
}

// Neg returns −v.
func Neg(v []rat.Rat) []rat.Rat {
	negative := make([]rat.Rat, len(v))
	for i, x := range v {
		negative[i] = x.Neg()
	}
	return negative
}

// AddScaled returns u + scale·v.
func AddScaled(u []rat.Rat, scale rat.Rat, v []rat.Rat) []rat.Rat {
	sum := make([]rat.Rat, len(u))
	for i := range u {
		sum[i] = u[i].Add(scale.Mul(v[i]))
	}
	return sum
}

// Compare orders vectors lexicographically.
func Compare(u, v []rat.Rat) int { return slices.CompareFunc(u, v, rat.Rat.Cmp) }

// IsZero reports whether every entry of v is 0.
func IsZero(v []rat.Rat) bool {
	return !slices.ContainsFunc(v, func(x rat.Rat) bool { return !x.IsZero() })
}
