// Command sweep generates the vector kernel of the online maps. It equals its portable twin in
// learn/internal/codebook bit for bit, which is why it fuses no multiplication with an addition.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const rowBytes = 128 // one coordinate of each unit in a panel

func main() {
	build.ConstraintExpr("!noasm")
	sweep("AVX512", 64, build.ZMM)
	sweep("AVX2", 32, build.YMM)
	build.Generate()
}

func sweep(level string, width int, vector func() reg.VecVirtual) {
	build.TEXT("sweep"+level, build.NOSPLIT, "func(panels, dim int, weights, rates, target, probe, distances *float32)")
	build.Pragma("noescape")
	load := func(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }
	panels, dim, weights, rates := load("panels"), load("dim"), load("weights"), load("rates")
	target, probe, distances := load("target"), load("probe"), load("distances")

	build.Label("panel")
	rate, sum := make([]reg.VecVirtual, rowBytes/width), make([]reg.VecVirtual, rowBytes/width)
	for i := range rate {
		rate[i], sum[i] = vector(), vector()
		build.VMOVUPS(operand.Mem{Base: rates, Disp: i * width}, rate[i])
		build.VXORPS(sum[i], sum[i], sum[i])
	}
	k := build.GP64()
	build.XORQ(k, k)

	build.Label("coordinate")
	towards, from := vector(), vector()
	build.VBROADCASTSS(operand.Mem{Base: target, Index: k, Scale: 4}, towards)
	build.VBROADCASTSS(operand.Mem{Base: probe, Index: k, Scale: 4}, from)
	for i := range rate {
		place, w, t := operand.Mem{Base: weights, Disp: i * width}, vector(), vector()
		build.VMOVUPS(place, w)
		build.VSUBPS(w, towards, t)
		build.VMULPS(rate[i], t, t)
		build.VADDPS(t, w, w)
		build.VMOVUPS(w, place)
		build.VSUBPS(w, from, t)
		build.VMULPS(t, t, t)
		build.VADDPS(t, sum[i], sum[i])
	}
	build.ADDQ(operand.I32(rowBytes), weights)
	build.INCQ(k)
	build.CMPQ(k, dim)
	build.JL(operand.LabelRef("coordinate"))

	for i := range sum {
		build.VMOVUPS(sum[i], operand.Mem{Base: distances, Disp: i * width})
	}
	build.ADDQ(operand.I32(rowBytes), rates)
	build.ADDQ(operand.I32(rowBytes), distances)
	build.DECQ(panels)
	build.JNZ(operand.LabelRef("panel"))
	build.VZEROUPPER()
	build.RET()
}
