//go:build !noasm

package forms

import (
	"unsafe"

	"github.com/tropic/tropic/internal/simd"
)

//go:generate go run -C ../../../../internal/kernel/gen ./forms -pkg forms -out ../../../poly/region/internal/forms/asm_amd64.s -stubs ../../../poly/region/internal/forms/asm_amd64.go

const floatBytes = 8

func (t *Table) product(m *Matrix, active []uint64, first, end, col, cols int) {
	groups, column := &m.groups[first:end][0].errors[0], &t.Column(col)[0]
	tiles := (*uint64)(unsafe.Pointer(unsafe.SliceData(m.tiles))) // nil if no row has a weight
	weights := (*float64)(unsafe.Pointer(unsafe.SliceData(m.weights)))
	switch t.level {
	case simd.AVX512:
		productAVX512(&t.data[0], column, t.stride*floatBytes, cols, first, end, groups, tiles, weights, &active[0])
	case simd.AVX2:
		productAVX2(&t.data[0], column, t.stride*floatBytes, cols, first, end, groups, tiles, weights, &active[0])
	default:
		t.productPortable(m, active, first, end, col, cols)
	}
}

func (t *Table) measure(scales []float64, gamma float64, first, end int) {
	switch rows := t.data[first*GroupRows : end*GroupRows]; t.level {
	case simd.AVX512:
		measureAVX512(rows, t.stride*floatBytes, scales, gamma, lift, Tiny)
	case simd.AVX2:
		measureAVX2(rows, t.stride*floatBytes, scales, gamma, lift, Tiny)
	default:
		t.measurePortable(scales, gamma, first, end)
	}
}

func (t *Table) signs(word int, rows uint64, cols int, points []float64, probes []Probe) (pos, neg, certain uint64) {
	switch t.level {
	case simd.AVX512:
		return signsAVX512(&t.data[word*WordRows], t.stride*floatBytes, cols, rows, &points[0], &probes[0].Pos, len(probes))
	case simd.AVX2:
		return signsAVX2(&t.data[word*WordRows], t.stride*floatBytes, cols, rows, &points[0], &probes[0].Pos, len(probes))
	}
	return t.signsPortable(word, rows, cols, points, probes)
}

func (k Kernels) cut(form, points []float64, edges []Edge, out []float64, stride int) {
	if simd.Level(k) == simd.Portable {
		cutPortable(form, points, edges, out, stride)
	} else {
		cutAVX2(&form[0], len(form)*floatBytes, &points[0], &edges[0].From, len(edges), &out[0], stride*floatBytes)
	}
}

func (k Kernels) nearSubsets(sets []uint64, others *[WordRows]uint64, n int, masks []uint64) {
	switch simd.Level(k) {
	case simd.AVX512:
		nearSubsetsAVX512(sets, &others[0], n, &masks[0])
	case simd.AVX2:
		nearSubsetsAVX2(sets, &others[0], n, &masks[0])
	default:
		nearSubsetsPortable(sets, others, n, masks)
	}
}

func (k Kernels) eliminate(matrix, pivot []float64, column int) {
	if simd.Level(k) == simd.Portable {
		eliminatePortable(matrix, pivot, column)
	} else {
		eliminateAVX2(matrix, pivot, column)
	}
}
