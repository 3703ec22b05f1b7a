// Command forms generates the vector kernels of the region enumerator. Each equals its portable twin in
// poly/region/internal/forms, up to the order and fusing of roundings.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo's instructions read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // likewise
	"github.com/mmcloughlin/avo/reg"
)

// Sizes in bytes, and offsets of fields, in the forms package.
const (
	groupBytes     = 64
	groupStruct    = 80
	groupFirst     = 64
	groupEnd       = 72
	tileWord       = 8
	tileWeights    = 12
	probeStruct    = 32
	probeNeg       = 8
	probePoint     = 24
	productColumns = 7
)

type isa struct {
	name  string
	bytes int
	vec   func() reg.VecVirtual
}

var avx2 = isa{"AVX2", 32, YMM}

func main() {
	ConstraintExpr("!noasm")
	for _, set := range []isa{{"AVX512", 64, ZMM}, avx2} {
		set.product()
		set.measure()
		set.signs()
		set.nearSubsets()
	}
	cut()
	eliminate()
	Generate()
}

func (s isa) zero() reg.VecVirtual {
	v := s.vec()
	VXORPD(v, v, v)
	return v
}

func (s isa) broadcast(from Op) reg.VecVirtual {
	v := s.vec()
	VBROADCASTSD(from, v)
	return v
}

func (s isa) absMask() reg.VecVirtual {
	bits, low := GP64(), XMM()
	MOVQ(U64(1<<63-1), bits)
	VMOVQ(bits, low)
	return s.broadcast(low)
}

// addScaled adds v times the number at m to sum.
func (s isa) addScaled(m Mem, v, sum reg.VecVirtual) {
	if s.bytes == groupBytes {
		VFMADD231PD_BCST(m, v, sum)
	} else {
		VFMADD231PD(s.broadcast(m), v, sum)
	}
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

func paramAddr(name string) Mem {
	b, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr
}

func (s isa) product() {
	TEXT("product"+s.name, NOSPLIT, "func(slacks, column *float64, stride, cols, first, end int, groups *float64, tiles *uint64, weights *float64, active *uint64)")
	Pragma("noescape")
	abs, stride, stride3, stride5 := s.absMask(), param("stride"), GP64(), GP64()
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, stride3)
	LEAQ(Mem{Base: stride, Index: stride, Scale: 4}, stride5)
	columnAt := func(base reg.Register, c int) Mem {
		index := [...]reg.Register{nil, stride, stride, stride3, stride, stride5, stride3}[c]
		return Mem{Base: base, Index: index, Scale: [...]uint8{0, 1, 2, 1, 4, 1, 2}[c]}
	}
	for cols := 1; cols < productColumns; cols++ {
		CMPQ(paramAddr("cols"), U8(cols))
		JE(LabelRef(fmt.Sprint("cols", cols)))
	}
	for cols := productColumns; cols >= 1; cols-- {
		Label(fmt.Sprint("cols", cols))
		for part := 0; part < groupBytes; part += s.bytes {
			s.productGroup(fmt.Sprint(cols, "_", part), cols, part, abs, columnAt)
		}
		ADDQ(U8(groupStruct), paramAddr("groups"))
		next := param("first")
		INCQ(next)
		MOVQ(next, paramAddr("first"))
		CMPQ(next, paramAddr("end"))
		JL(LabelRef(fmt.Sprint("cols", cols)))
		VZEROUPPER()
		RET()
	}
}

// productGroup computes the rows of one group that start part bytes into it.
func (s isa) productGroup(label string, cols, part int, abs reg.VecVirtual, columnAt func(reg.Register, int) Mem) {
	group, tile, end, slack := param("groups"), GP64(), GP64(), s.vec()
	VMOVUPD(Mem{Base: group, Disp: part}, slack)
	sums := make([]reg.VecVirtual, cols)
	for c := range sums {
		sums[c] = s.zero()
	}
	for _, field := range []struct {
		offset int
		to     reg.Register
	}{{groupFirst, tile}, {groupEnd, end}} {
		MOVQ(Mem{Base: group, Disp: field.offset}, field.to)
		SHLQ(U8(4), field.to)
		ADDQ(paramAddr("tiles"), field.to)
	}

	Label("tile" + label)
	CMPQ(tile, end)
	JAE(LabelRef("store" + label))
	inputs, rest, slacks, column, weights := GP64(), GP64(), GP64(), GP64(), GP64()
	MOVQ(Mem{Base: tile}, inputs)
	MOVLQSX(Mem{Base: tile, Disp: tileWord}, slacks)
	MOVLQSX(Mem{Base: tile, Disp: tileWeights}, weights)
	ADDQ(U8(16), tile)
	MOVQ(paramAddr("active"), rest)
	MOVQ(Mem{Base: rest, Index: slacks, Scale: 8}, rest)
	ANDQ(inputs, rest)
	JZ(LabelRef("tile" + label))
	SHLQ(U8(9), slacks)
	MOVQ(slacks, column)
	ADDQ(paramAddr("slacks"), slacks)
	ADDQ(paramAddr("column"), column)
	SHLQ(U8(6), weights)
	ADDQ(paramAddr("weights"), weights)

	Label("input" + label)
	row, rank, w, size := GP64(), GP64(), s.vec(), s.vec()
	TZCNTQ(rest, row)
	BZHIQ(row, inputs, rank)
	POPCNTQ(rank, rank)
	SHLQ(U8(6), rank)
	VMOVUPD(Mem{Base: weights, Index: rank, Scale: 1, Disp: part}, w)
	VANDPD(abs, w, size)
	s.addScaled(Mem{Base: slacks, Index: row, Scale: 8}, size, slack)
	LEAQ(Mem{Base: column, Index: row, Scale: 8}, row)
	for c, sum := range sums {
		s.addScaled(columnAt(row, c), w, sum)
	}
	BLSRQ(rest, rest)
	JNZ(LabelRef("input" + label))
	JMP(LabelRef("tile" + label))

	Label("store" + label)
	offset := param("first")
	SHLQ(U8(6), offset)
	VMOVUPD(slack, Mem{Base: param("slacks"), Index: offset, Scale: 1, Disp: part})
	ADDQ(paramAddr("column"), offset)
	for c, sum := range sums {
		VMOVUPD(sum, columnAt(offset, c).Offset(part))
	}
}

func (s isa) measure() {
	TEXT("measure"+s.name, NOSPLIT, "func(slacks []float64, stride int, scales []float64, gamma, lift, tiny float64)")
	Pragma("noescape")
	abs, stride := s.absMask(), param("stride")
	gamma, lift, tiny := s.broadcast(paramAddr("gamma")), s.broadcast(paramAddr("lift")), s.broadcast(paramAddr("tiny"))
	row, rows := Load(Param("slacks").Base(), GP64()), Load(Param("slacks").Len(), GP64())
	scales, cols := Load(Param("scales").Base(), GP64()), Load(Param("scales").Len(), GP64())

	Label("rows")
	norm, size, column, c := s.zero(), s.vec(), GP64(), GP64()
	LEAQ(Mem{Base: row, Index: stride, Scale: 2}, column)
	XORQ(c, c)
	Label("column")
	VANDPD(Mem{Base: column}, abs, size)
	s.addScaled(Mem{Base: scales, Index: c, Scale: 8}, size, norm)
	ADDQ(stride, column)
	INCQ(c)
	CMPQ(c, cols)
	JL(LabelRef("column"))

	slack, floor := s.vec(), s.vec()
	VMOVUPD(norm, Mem{Base: row, Index: stride, Scale: 1})
	VMOVUPD(Mem{Base: row}, slack)
	VMULPD(lift, slack, floor)
	VMINPD(tiny, floor, floor)
	VFMADD231PD(gamma, norm, floor)
	VADDPD(floor, slack, slack)
	VMOVUPD(slack, Mem{Base: row})
	ADDQ(U8(s.bytes), row)
	SUBQ(U8(s.bytes/8), rows)
	JG(LabelRef("rows"))
	VZEROUPPER()
	RET()
}

// above shifts the bits of the lanes where a > b into place, and adds them to mask.
func (s isa) above(a, b reg.VecVirtual, shift, mask reg.Register) {
	const greaterOrdered = 0x1e
	bits := GP64()
	if s.bytes == groupBytes {
		k := K()
		VCMPPD(U8(greaterOrdered), b, a, k)
		KMOVB(k, bits.As32())
	} else {
		lanes := s.vec()
		VCMPPD(U8(greaterOrdered), b, a, lanes)
		VMOVMSKPD(lanes, bits.As32())
	}
	SHLXQ(shift, bits, bits)
	ORQ(bits, mask)
}

// unrolledColumns is the most coefficients that signs keeps in registers while it runs through the probes.
const unrolledColumns = 8

func (s isa) signs() {
	TEXT("signs"+s.name, NOSPLIT, "func(slacks *float64, stride, cols int, rows uint64, points *float64, probes *uint64, n int) (pos, neg, certain uint64)")
	Pragma("noescape")
	points, end, rest, keep := param("points"), param("n"), param("rows"), GP64()
	SHLQ(U8(5), end)
	ADDQ(paramAddr("probes"), end)
	XORQ(keep, keep) // the first vector of rows clears what the probes held
	for cols := 2; cols <= unrolledColumns; cols++ {
		CMPQ(paramAddr("cols"), U8(cols))
		JE(LabelRef(fmt.Sprint("rows", cols)))
	}
	s.signsOfRows(0, points, end, rest, keep)
	for cols := 2; cols <= unrolledColumns; cols++ {
		s.signsOfRows(cols, points, end, rest, keep)
	}

	Label("gather")
	probe, rows := param("probes"), param("rows")
	pos, neg, certain := GP64(), GP64(), GP64()
	XORQ(pos, pos)
	XORQ(neg, neg)
	MOVQ(rows, certain)
	Label("probe")
	p, n := GP64(), GP64()
	for i, mask := range []reg.Register{p, n} {
		MOVQ(Mem{Base: probe, Disp: i * probeNeg}, mask)
		ANDQ(rows, mask)
		MOVQ(mask, Mem{Base: probe, Disp: i * probeNeg})
	}
	ORQ(p, pos)
	ORQ(n, neg)
	ORQ(p, n)
	ANDQ(n, certain)
	ADDQ(U8(probeStruct), probe)
	CMPQ(probe, end)
	JB(LabelRef("probe"))
	Store(pos, Return("pos"))
	Store(neg, Return("neg"))
	Store(certain, Return("certain"))
	VZEROUPPER()
	RET()
}

// signsOfRows runs through the probes for each vector of rows that has a bit in rest. With cols = 0 the
// number of coefficients is read at run time.
func (s isa) signsOfRows(cols int, points, end, rest, keep reg.Register) {
	label, lanes := fmt.Sprint(cols), s.bytes/8
	Label("rows" + label)
	shift, done, column, stride := GP64(), GP64(), param("slacks"), param("stride")
	TZCNTQ(rest, shift)
	ANDQ(U8(64-lanes), shift)
	MOVQ(U32(1<<lanes-1), done)
	SHLXQ(shift, done, done)
	ANDNQ(rest, done, rest)
	LEAQ(Mem{Base: column, Index: shift, Scale: 8}, column)
	held := make([]reg.VecVirtual, 2+cols) // slack, norm, coefficients
	for i := range held {
		held[i] = s.vec()
		VMOVUPD(Mem{Base: column}, held[i])
		ADDQ(stride, column)
	}
	VADDPD(held[0], held[0], held[0])
	probe := param("probes")

	Label("point" + label)
	point, tolerance, value := GP64(), s.vec(), s.zero()
	MOVLQSX(Mem{Base: probe, Disp: probePoint}, point)
	LEAQ(Mem{Base: points, Index: point, Scale: 8}, point)
	VMOVAPD(held[0], tolerance)
	s.addScaled(Mem{Base: point}, held[1], tolerance)
	for c, coefficient := range held[2:] {
		s.addScaled(Mem{Base: point, Disp: 8 + 8*c}, coefficient, value)
	}
	if cols == 0 {
		at, left, coefficient := GP64(), param("cols"), s.vec()
		MOVQ(column, at)
		Label("column")
		ADDQ(U8(8), point)
		VMOVUPD(Mem{Base: at}, coefficient)
		s.addScaled(Mem{Base: point}, coefficient, value)
		ADDQ(stride, at)
		DECQ(left)
		JG(LabelRef("column"))
	}
	negated := s.zero()
	VSUBPD(value, negated, negated)
	for i, v := range []reg.VecVirtual{value, negated} {
		mask := GP64()
		MOVQ(Mem{Base: probe, Disp: i * probeNeg}, mask)
		ANDQ(keep, mask)
		s.above(v, tolerance, shift, mask)
		MOVQ(mask, Mem{Base: probe, Disp: i * probeNeg})
	}
	ADDQ(U8(probeStruct), probe)
	CMPQ(probe, end)
	JB(LabelRef("point" + label))
	MOVQ(I32(-1), keep)
	TESTQ(rest, rest)
	JNZ(LabelRef("rows" + label))
	JMP(LabelRef("gather"))
}
