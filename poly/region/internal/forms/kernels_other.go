//go:build !amd64 || noasm

package forms

func (t *Table) product(m *Matrix, active []uint64, first, end, col, cols int) {
	t.productPortable(m, active, first, end, col, cols)
}

func (t *Table) measure(scales []float64, gamma float64, first, end int) {
	t.measurePortable(scales, gamma, first, end)
}

func (t *Table) signs(word int, rows uint64, cols int, points []float64, probes []Probe) (pos, neg, certain uint64) {
	return t.signsPortable(word, rows, cols, points, probes)
}

func (Kernels) cut(form, points []float64, edges []Edge, out []float64, stride int) {
	cutPortable(form, points, edges, out, stride)
}

func (Kernels) nearSubsets(sets []uint64, others *[WordRows]uint64, n int, masks []uint64) {
	nearSubsetsPortable(sets, others, n, masks)
}

func (Kernels) eliminate(matrix, pivot []float64, column int) {
	eliminatePortable(matrix, pivot, column)
}
