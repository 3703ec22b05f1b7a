package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo's instructions read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // likewise
	"github.com/mmcloughlin/avo/reg"
)

// The size of an Edge in bytes, and the offsets of its fields.
const (
	edgeStruct = 40
	edgeTo     = 4
	edgeValue  = 8
	edgeSquare = 24
	edgeNorm   = 32
)

// overBytes repeats body for each vector in the given number of bytes, with its offset.
func overBytes(label string, bytes reg.Register, body func(offset reg.Register)) {
	offset := GP64()
	XORQ(offset, offset)
	Label(label)
	body(offset)
	ADDQ(U8(avx2.bytes), offset)
	CMPQ(offset, bytes)
	JB(LabelRef(label))
}

// Points have few coordinates, so these two kernels gain nothing from wider vectors.
func cut() {
	TEXT("cutAVX2", NOSPLIT, "func(form *float64, bytes int, points *float64, edges *int32, n int, out *float64, stride int)")
	Pragma("noescape")
	form, bytes, points, edge, n, out, abs := param("form"), param("bytes"), param("points"), param("edges"), param("n"), param("out"), avx2.absMask()

	Label("edge")
	p, q := GP64(), GP64()
	for i, end := range []reg.Register{p, q} {
		MOVLQSX(Mem{Base: edge, Disp: i * edgeTo}, end)
		LEAQ(Mem{Base: points, Index: end, Scale: 8, Disp: 8}, end)
	}
	value, fall, square, norm, x, step := avx2.zero(), avx2.zero(), avx2.zero(), avx2.zero(), YMM(), YMM()
	load := func(offset reg.Register) {
		VMOVUPD(Mem{Base: p, Index: offset, Scale: 1}, x)
		VSUBPD(Mem{Base: q, Index: offset, Scale: 1}, x, step)
	}
	overBytes("sums", bytes, func(offset reg.Register) {
		load(offset)
		VFMADD231PD(Mem{Base: form, Index: offset, Scale: 1}, x, value)
		VFMADD231PD(Mem{Base: form, Index: offset, Scale: 1}, step, fall)
		VFMADD231PD(step, step, square)
	})
	high, t := XMM(), YMM()
	for i, pair := range [][2]reg.VecVirtual{{value, fall}, {square, square}} {
		VHADDPD(pair[1], pair[0], pair[0])
		VEXTRACTF128(U8(1), pair[0], high)
		VADDPD(high, pair[0].AsX(), pair[0].AsX())
		VMOVUPD(pair[0].AsX(), Mem{Base: edge, Disp: []int{edgeValue, edgeSquare}[i]})
	}
	VUNPCKHPD(value.AsX(), value.AsX(), high)
	VDIVSD(high, value.AsX(), high)
	VBROADCASTSD(high, t)
	overBytes("point", bytes, func(offset reg.Register) {
		load(offset)
		VFNMADD231PD(t, step, x)
		VMOVUPD(x, Mem{Base: out, Index: offset, Scale: 1})
		VANDPD(abs, x, x)
		VMAXPD(x, norm, norm)
	})
	VEXTRACTF128(U8(1), norm, high)
	VMAXPD(high, norm.AsX(), norm.AsX())
	VUNPCKHPD(norm.AsX(), norm.AsX(), high)
	VMAXSD(high, norm.AsX(), high)
	VMOVSD(high, Mem{Base: edge, Disp: edgeNorm})

	ADDQ(paramAddr("stride"), out)
	ADDQ(U8(edgeStruct), edge)
	DECQ(n)
	JG(LabelRef("edge"))
	VZEROUPPER()
	RET()
}

func eliminate() {
	TEXT("eliminateAVX2", NOSPLIT, "func(matrix, pivot []float64, column int)")
	Pragma("noescape")
	row, left := Load(Param("matrix").Base(), GP64()), Load(Param("matrix").Len(), GP64())
	pivot, bytes, column := Load(Param("pivot").Base(), GP64()), Load(Param("pivot").Len(), GP64()), param("column")
	SHLQ(U8(3), left)
	SHLQ(U8(3), bytes)

	Label("row")
	weight, x := avx2.broadcast(Mem{Base: row, Index: column, Scale: 8}), YMM()
	overBytes("entries", bytes, func(offset reg.Register) {
		VMOVUPD(Mem{Base: row, Index: offset, Scale: 1}, x)
		VFMADD231PD(Mem{Base: pivot, Index: offset, Scale: 1}, weight, x)
		VMOVUPD(x, Mem{Base: row, Index: offset, Scale: 1})
	})
	ADDQ(bytes, row)
	SUBQ(bytes, left)
	JG(LabelRef("row"))
	VZEROUPPER()
	RET()
}

// nearSubsets holds eight of the others in registers, and writes one byte of each mask.
func (s isa) nearSubsets() {
	TEXT("nearSubsets"+s.name, NOSPLIT, "func(sets []uint64, others *uint64, n int, masks *uint64)")
	Pragma("noescape")
	sets, count := Load(Param("sets").Base(), GP64()), Load(Param("sets").Len(), GP64())
	others, n, masks, ones, zero := param("others"), param("n"), param("masks"), GP64(), s.zero()
	low := XMM()
	MOVQ(I32(-1), ones)
	VMOVQ(ones, low)
	minusOne := s.broadcast(low)

	Label("others")
	held, i := make([]reg.VecVirtual, groupBytes/s.bytes), GP64()
	for part := range held {
		held[part] = s.vec()
		VMOVUPD(Mem{Base: others, Disp: part * s.bytes}, held[part])
	}
	XORQ(i, i)
	Label("set")
	set, mask, bits := s.broadcast(Mem{Base: sets, Index: i, Scale: 8}), Mem{Base: masks, Index: i, Scale: 8}, [2]reg.GPVirtual{GP32(), GP32()}
	for part, other := range held {
		rest, less := s.vec(), s.vec()
		VANDNPD(set, other, rest)
		VPADDQ(minusOne, rest, less)
		if s.bytes == groupBytes {
			k := K()
			VPTESTNMQ(rest, less, k)
			KMOVB(k, mask)
		} else {
			VPAND(rest, less, rest)
			VPCMPEQQ(zero, rest, rest)
			VMOVMSKPD(rest, bits[part])
		}
	}
	if len(held) == 2 {
		SHLL(U8(4), bits[1])
		ORL(bits[1], bits[0])
		MOVB(bits[0].As8(), mask)
	}
	INCQ(i)
	CMPQ(i, count)
	JL(LabelRef("set"))
	ADDQ(U8(groupBytes), others)
	INCQ(masks)
	SUBQ(U8(8), n)
	JG(LabelRef("others"))
	VZEROUPPER()
	RET()
}
