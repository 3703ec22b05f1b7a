package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rowsOfA walks along the six rows of a tile's left operand, which is read where it lies.
type rowsOfA struct {
	top, bottom, stride reg.Register
	step                int // entries past top and bottom
}

func newRowsOfA(a, stride reg.Register) rowsOfA {
	r := rowsOfA{clone(a), GP64(), stride, 0}
	LEAQ(Mem{Base: a, Index: stride, Scale: 2}, r.bottom)
	ADDQ(stride, r.bottom)
	return r
}

// broadcastA loads an entry of a row into every lane. A 16-bit entry is stored twice over, because
// only broadcasts of 32 bits or more spare the arithmetic units.
func (v variant) broadcastA(r rowsOfA, row int, dst Op) {
	src := Mem{Base: []reg.Register{r.top, r.bottom}[row/3], Disp: r.step * max(v.size, 4)}
	if row%3 != 0 {
		src.Index, src.Scale = r.stride, uint8(row%3)
	}
	if v.size == 2 {
		VPBROADCASTD(src, dst)
	} else {
		v.broadcast(src, dst)
	}
}

// eachRow calls body with the address of each row of a tile.
func eachRow(first, stride reg.Register, body func(row int, p reg.Register)) {
	p := clone(first)
	for row := range tileRows {
		if row > 0 {
			ADDQ(stride, p)
		}
		body(row, p)
	}
}

// storeTile stores acc, turning −0 into +0 so that no result depends on the order of its operands.
func (v variant) storeTile(acc [][]reg.VecPhysical, c, stride reg.Register, scratch reg.VecPhysical) {
	zero(scratch)
	eachRow(c, stride, func(row int, p reg.Register) {
		for j, r := range acc[row] {
			if v.float {
				v.add(scratch, r, r)
			}
			VMOVUPS(r, at(p, j*v.width))
		}
	})
}

// An update emits acc[j] = acc[j] ⊕ (a ⊙ b[j]) for a row of a tile. It calls load to get a into a register,
// and may overwrite b if that is spent.
type update func(load func(dst Op), b, acc []reg.VecPhysical, spent bool)

// plainUpdate uses the semiring's own two instructions.
func (v variant) plainUpdate(f *file) update {
	a, sum := f.one(), f.one()
	return func(load func(Op), b, acc []reg.VecPhysical, _ bool) {
		load(a)
		for j, r := range acc {
			v.accumulate(a, b[j], sum, r)
		}
	}
}

// fusedUpdate adds as a + 1·b, which rounds alike and runs on the multipliers. That overwrites a summand,
// and loading it again is cheaper than keeping a copy.
func (v variant) fusedUpdate(f *file) update {
	one, scratch, word := f.one(), f.take(2), GP64()
	if v.size == 4 {
		MOVQ(U64(math.Float32bits(1)), word)
		VPBROADCASTD(word.As32(), one)
	} else {
		MOVQ(U64(math.Float64bits(1)), word)
		VPBROADCASTQ(word, one)
	}
	return func(load func(Op), b, acc []reg.VecPhysical, spent bool) {
		if spent {
			load(scratch[0])
		}
		for j := 0; j < len(acc); j += len(scratch) {
			sums := scratch
			if spent {
				sums = b[j:][:len(scratch)]
			}
			for i, sum := range sums {
				if spent {
					v.fma(one, scratch[0], sum)
				} else {
					load(sum)
					v.fma(one, b[j+i], sum)
				}
			}
			for i, sum := range sums {
				v.best()(sum, acc[j+i], acc[j+i])
			}
		}
	}
}

// tile multiplies six rows by each of some panels, which follow one another. Meanwhile it fetches the rows
// that come after those six in their source, two for each panel.
func (v variant) tile(field string, newUpdate func(*file) update) {
	arg, _ := v.begin(field, "panels, k, lda, ldsource, ldfrom, ldc", "a, source, b, from, c, zero")
	f, cols := v.file(), v.pick(4, 2)
	acc, b, update := f.grid(tileRows, cols), f.take(cols), newUpdate(f)
	step := func(rows rowsOfA, pb reg.Register) {
		for j, r := range b {
			VMOVUPS(at(pb, rows.step*tileBytes+j*v.width), r)
		}
		for i, row := range acc {
			update(func(dst Op) { v.broadcastA(rows, i, dst) }, b, row, i == tileRows-1)
		}
	}
	param := func(name string) reg.Register { return Load(Param(name), GP64()) } // there are too few registers to hold all
	pass := func() {
		v.broadcast(at(param("zero"), 0), b[0])
		for _, row := range acc {
			for _, r := range row {
				VMOVAPS(b[0], r)
			}
		}
		rows, pb := newRowsOfA(param("a"), param("lda")), clone(arg["b"])
		ahead := clone(arg["source"])
		unrolled(param("k"), 4, func(steps int) {
			PREFETCHT1(at(ahead, 0))
			PREFETCHT1(Mem{Base: ahead, Index: arg["ldsource"], Scale: 1})
			advance(steps*v.size, ahead)
			for rows.step = 0; rows.step < steps; rows.step++ {
				step(rows, pb)
			}
			advance(steps*max(v.size, 4), rows.top, rows.bottom)
			advance(steps*tileBytes, pb)
		})
		eachRow(arg["from"], param("ldfrom"), func(row int, p reg.Register) {
			for j, r := range acc[row] {
				v.best()(at(p, j*v.width), r, r)
			}
		})
		v.storeTile(acc, arg["c"], param("ldc"), b[0])
		advance(cols*v.width, arg["b"], arg["from"], arg["c"])
	}
	skipTwoRows := func() { LEAQ(Mem{Base: arg["source"], Index: arg["ldsource"], Scale: 2}, arg["source"]) }
	for range tileRows / 2 {
		skipTwoRows()
	}
	repeat(arg["panels"], func() {
		eachRow(arg["c"], param("ldc"), func(_ int, p reg.Register) {
			for line := 0; line < tileBytes; line += 64 {
				PREFETCHT0(at(p, line))
			}
		})
		times(tileBytes/(cols*v.width), pass)
		skipTwoRows()
		rest := param("k")
		DECQ(rest)
		SHLQ(U8(8), rest) // times tileBytes
		ADDQ(rest, arg["b"])
	})
	end()
}

func (v variant) argTile() {
	arg, _ := v.begin("argTile", "k, lda, ldc", "a, b, c, steps, counting")
	f, cols := v.file(), v.pick(2, 1)
	acc, steps, b := f.grid(tileRows, cols), f.grid(tileRows, cols), f.take(cols)
	step, a, mask := f.one(), f.one(), v.mask(f)
	sum := a
	if cols > 1 {
		sum = f.one()
	}
	times(tileBytes/(cols*v.width), func() {
		eachRow(arg["c"], arg["ldc"], func(row int, p reg.Register) {
			for j := range cols {
				VMOVUPS(at(p, j*v.width), acc[row][j])
				zero(steps[row][j])
			}
		})
		rows, pb, counting := newRowsOfA(arg["a"], arg["lda"]), clone(arg["b"]), clone(arg["counting"])
		repeat(clone(arg["k"]), func() {
			v.broadcast(at(counting, 0), step)
			for j, r := range b {
				VMOVUPS(at(pb, j*v.width), r)
			}
			for i, row := range acc {
				v.broadcastA(rows, i, a)
				for j, r := range row {
					v.add(a, b[j], sum)
					v.better(sum, r, mask)
					v.best()(sum, r, r)
					v.choose(mask, step, steps[i][j], steps[i][j])
				}
			}
			advance(max(v.size, 4), rows.top, rows.bottom)
			advance(v.size, counting)
			advance(tileBytes, pb)
		})
		v.storeTile(acc, arg["c"], arg["ldc"], a)
		for i, row := range steps {
			for j, r := range row {
				VMOVUPS(r, at(arg["steps"], i*tileBytes+j*v.width))
			}
		}
		advance(cols*v.width, arg["b"], arg["c"], arg["steps"])
	})
	end()
}

func (v variant) gather() {
	arg, _ := v.begin("gather", "n", "index, a, b, c, zero")
	f := v.file()
	acc, a, sum := f.take(tileBytes/v.width), f.one(), f.one()
	for line := 0; line < tileBytes; line += 64 {
		PREFETCHT0(at(arg["c"], line))
	}
	for _, r := range acc {
		v.broadcast(at(arg["zero"], 0), r)
	}
	repeat(arg["n"], func() {
		row := GP64()
		MOVWQZX(at(arg["index"], 0), row)
		SHLQ(U8(8), row) // times tileBytes
		ADDQ(arg["b"], row)
		v.broadcast(at(arg["a"], 0), a)
		for j, r := range acc {
			v.accumulate(at(row, j*v.width), a, sum, r)
		}
		advance(2, arg["index"])
		advance(v.size, arg["a"])
	})
	zero(a)
	for j, r := range acc {
		v.best()(at(arg["c"], j*v.width), r, r)
		if v.float {
			v.add(a, r, r)
		}
		VMOVUPS(r, at(arg["c"], j*v.width))
	}
	end()
}

// peak does nothing but the arithmetic of 24 independent accumulations, n times.
func (v variant) peak(field string, newUpdate func(*file) update) {
	arg, _ := v.begin(field, "n", "x")
	f := v.file()
	acc, a, update := f.grid(v.pick(6, 3), 4), f.one(), newUpdate(f)
	for _, r := range append(slices.Concat(acc...), a) {
		v.broadcast(at(arg["x"], 0), r)
	}
	repeat(arg["n"], func() {
		for i := range 6 {
			update(func(dst Op) { VMOVAPS(a, dst) }, []reg.VecPhysical{a, a, a, a}, acc[i%len(acc)], false)
		}
	})
	end()
}
