package forms

import "github.com/tropic/tropic/internal/simd"

// Kernels are the loops that cut a cell, at one vector level.
type Kernels simd.Level

// Padded returns n rounded up to whole vectors. The kernels read and write that many numbers, so the spare ones must be 0.
func Padded(n int) int { return (n + 3) &^ 3 }

// An Edge is a segment from a point p to a point q, and what [Kernels.Cut] measures on it.
type Edge struct {
	From, To    int32   // where p and q start, as in a [Probe]
	Value, Fall float64 // of the form at p, and from p to q
	Square      float64 // ‖q − p‖₂²
	Norm        float64 // the ∞-norm of the new point
}

// Cut finds where a form is 0 on each edge: p + (Value/Fall)(q − p). It sets the coordinates of the points that
// start at at, at+stride, and so on.
func (k Kernels) Cut(form, points []float64, edges []Edge, at, stride int) {
	if len(edges) > 0 {
		k.cut(form, points, edges, points[at+1:][:(len(edges)-1)*stride+len(form)], stride)
	}
}

func cutPortable(form, points []float64, edges []Edge, out []float64, stride int) {
	for i := range edges {
		e := &edges[i]
		p, q, y := points[e.From+1:][:len(form)], points[e.To+1:][:len(form)], out[i*stride:][:len(form)]
		var value, fall, square, norm float64
		for c, x := range form {
			step := p[c] - q[c]
			value, fall, square = value+x*p[c], fall+x*step, square+step*step
		}
		t := value / fall
		for c := range y {
			y[c] = p[c] - t*(p[c]-q[c])
			norm = max(norm, y[c], -y[c])
		}
		e.Value, e.Fall, e.Square, e.Norm = value, fall, square, norm
	}
}

// NearSubsets sets bit j of masks[i] if sets[i] has at most one member that others[j] lacks.
// There are from 1 to 64 others, and at least one set. Bits past the others have any value.
func (k Kernels) NearSubsets(sets []uint64, others *[WordRows]uint64, n int, masks []uint64) {
	k.nearSubsets(sets, others, n, masks[:len(sets)])
}

func nearSubsetsPortable(sets []uint64, others *[WordRows]uint64, n int, masks []uint64) {
	for i, set := range sets {
		masks[i] = 0
		for j, other := range others[:n] {
			if rest := set &^ other; rest&(rest-1) == 0 {
				masks[i] |= 1 << j
			}
		}
	}
}

// Eliminate adds to each row of a matrix the pivot row, which is [Padded], times the row's entry in one column.
func (k Kernels) Eliminate(matrix, pivot []float64, column int) { k.eliminate(matrix, pivot, column) }

func eliminatePortable(matrix, pivot []float64, column int) {
	for ; len(matrix) > 0; matrix = matrix[len(pivot):] {
		row := matrix[:len(pivot)]
		weight := row[column]
		for c, x := range pivot {
			row[c] += weight * x
		}
	}
}
