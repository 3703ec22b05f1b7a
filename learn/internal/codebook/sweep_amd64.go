//go:build !noasm

package codebook

import "github.com/tropic/tropic/internal/simd"

//go:generate go run -C ../../../internal/kernel/gen ./sweep -pkg codebook -out ../../../learn/internal/codebook/asm_amd64.s -stubs ../../../learn/internal/codebook/asm_amd64.go

func (b *Book) sweep() {
	panels, dim := len(b.rates)/panelUnits, len(b.probe)
	switch b.level {
	case simd.AVX512:
		sweepAVX512(panels, dim, &b.weights[0], &b.rates[0], &b.target[0], &b.probe[0], &b.distances[0])
	case simd.AVX2:
		sweepAVX2(panels, dim, &b.weights[0], &b.rates[0], &b.target[0], &b.probe[0], &b.distances[0])
	default:
		b.sweepPortable()
	}
}
