package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An instruction takes its operands in Go's order, with the destination last.
type instruction func(...Op)

// An element is a number type and the instructions on vectors of it.
type element struct {
	name                               string
	size                               int
	float                              bool
	add, max, min, fma, compare, blend instruction
	broadcast, unpackLow, unpackHigh   instruction
}

var elements = []element{
	{"Float32", 4, true, VADDPS, VMAXPS, VMINPS, VFMADD231PS, VCMPPS, VBLENDMPS, VBROADCASTSS, VUNPCKLPS, VUNPCKHPS},
	{"Float64", 8, true, VADDPD, VMAXPD, VMINPD, VFMADD231PD, VCMPPD, VBLENDMPD, VBROADCASTSD, VUNPCKLPD, VUNPCKHPD},
	{"Int32", 4, false, VPADDD, VPMAXSD, VPMINSD, nil, VPCMPGTD, VPBLENDMD, VPBROADCASTD, VPUNPCKLDQ, VPUNPCKHDQ},
	{"Int16", 2, false, VPADDW, VPMAXSW, VPMINSW, nil, VPCMPGTW, VPBLENDMW, VPBROADCASTW, VPUNPCKLWD, VPUNPCKHWD},
}

// A variant is an element type, a vector width in bytes and a semiring: Max, Min or the ordinary Sum.
type variant struct {
	element
	width int
	op    string
}

func (v variant) wide() bool { return v.width == 64 }

func (v variant) level() string {
	if v.wide() {
		return "AVX512"
	}
	return "AVX2"
}

// pick returns its first argument under AVX-512, which has 32 registers, and its second under AVX2, which has 16.
func (v variant) pick(wide, narrow int) int {
	if v.wide() {
		return wide
	}
	return narrow
}

// A file hands out vector registers in order. Choosing them here keeps those above 15 out of VEX encodings.
type file struct {
	width int
	next  reg.Index
}

func (v variant) file() *file { return &file{width: v.width} }

func (f *file) one() reg.VecPhysical {
	f.next++
	return vector(f.next-1, f.width)
}

func (f *file) take(n int) []reg.VecPhysical {
	regs := make([]reg.VecPhysical, n)
	for i := range regs {
		regs[i] = f.one()
	}
	return regs
}

func (f *file) grid(rows, cols int) [][]reg.VecPhysical {
	regs := make([][]reg.VecPhysical, rows)
	for i := range regs {
		regs[i] = f.take(cols)
	}
	return regs
}

func vector(index reg.Index, width int) reg.VecPhysical {
	spec := map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[width]
	return reg.Vector.Lookup(index, spec).(reg.VecPhysical)
}

func low(r reg.VecPhysical, width int) reg.VecPhysical { return vector(r.PhysicalIndex(), width) }

func zero(r reg.VecPhysical) { VXORPS(r, r, r) }

// best is the semiring's addition, and worst its opposite.
func (v variant) best() instruction {
	return map[string]instruction{"Max": v.max, "Min": v.min, "Sum": v.add}[v.op]
}

func (v variant) worst() instruction { return map[string]instruction{"Max": v.min, "Min": v.max}[v.op] }

// accumulate sets acc to acc ⊕ (a ⊙ b).
func (v variant) accumulate(a, b, scratch, acc Op) {
	if v.op == "Sum" {
		v.fma(a, b, acc)
		return
	}
	v.add(a, b, scratch)
	v.best()(scratch, acc, acc)
}

// mask returns a place for the result of a comparison.
func (v variant) mask(f *file) Op {
	if v.wide() {
		return reg.K1
	}
	return f.one()
}

// better sets the lanes of mask in which x strictly beats y.
func (v variant) better(x, y, mask Op) {
	if v.op == "Min" {
		x, y = y, x
	}
	if v.float {
		const greaterOrdered = 0x1e
		v.compare(U8(greaterOrdered), y, x, mask)
	} else {
		v.compare(y, x, mask)
	}
}

// choose sets dst to yes in the lanes of mask, and to no in the others.
func (v variant) choose(mask, yes, no, dst Op) {
	if v.wide() {
		v.blend(yes, no, mask, dst)
	} else {
		VPBLENDVB(mask, yes, no, dst)
	}
}

// reduce combines the lanes of r into its first. Both registers must be below 16.
func (v variant) reduce(op instruction, r, scratch reg.VecPhysical) {
	if v.wide() {
		VEXTRACTF64X4(U8(1), r, low(scratch, 32))
		op(low(scratch, 32), low(r, 32), low(r, 32))
	}
	x, t := low(r, 16), low(scratch, 16)
	VEXTRACTF128(U8(1), low(r, 32), t)
	op(t, x, x)
	for shift := 8; shift >= v.size; shift /= 2 {
		VPALIGNR(U8(shift), x, x, t)
		op(t, x, x)
	}
}

// storeFirst stores the first lane of r.
func (v variant) storeFirst(r reg.VecPhysical, dst Mem) {
	switch x := low(r, 16); v.size {
	case 2:
		VPEXTRW(U8(0), x, dst)
	case 4:
		VMOVSS(x, dst)
	default:
		VMOVSD(x, dst)
	}
}
