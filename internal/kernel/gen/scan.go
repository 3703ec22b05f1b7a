package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The routines here count in steps of 128 bytes, and leave what remains to Go.
const stepBytes = 128

func (v variant) dot() {
	arg, _ := v.begin("dot", "steps", "a, b, acc")
	f := v.file()
	acc, t := f.take(stepBytes/v.width), f.one()
	for _, r := range acc {
		v.broadcast(at(arg["acc"], 0), r)
	}
	repeat(arg["steps"], func() {
		for j, r := range acc {
			VMOVUPS(at(arg["a"], j*v.width), t)
			v.accumulate(at(arg["b"], j*v.width), t, t, r)
		}
		advance(stepBytes, arg["a"], arg["b"])
	})
	for _, r := range acc[1:] {
		v.best()(r, acc[0], acc[0])
	}
	v.reduce(v.best(), acc[0], t)
	v.storeFirst(acc[0], at(arg["acc"], 0))
	end()
}

// extent updates the best entry, the worst, the worst other than the tropical zero, and a sum that shows NaN.
// The best must start as the zero, and the sum as 0.
func (v variant) extent() {
	arg, _ := v.begin("extent", "steps", "x, acc")
	f := v.file()
	acc, x, t, tropicalZero, mask := f.grid(2, 4), f.one(), f.one(), f.one(), v.mask(f)
	ops := []instruction{v.best(), v.worst(), v.worst(), v.add}
	v.broadcast(at(arg["acc"], 0), tropicalZero)
	for i := range ops {
		v.broadcast(at(arg["acc"], i*v.size), acc[0][i])
		VMOVAPS(acc[0][i], acc[1][i])
	}
	repeat(arg["steps"], func() {
		for j := range stepBytes / v.width {
			r := acc[j%2]
			VMOVUPS(at(arg["x"], j*v.width), x)
			ops[0](x, r[0], r[0])
			ops[1](x, r[1], r[1])
			v.better(x, tropicalZero, mask)
			if v.wide() {
				ops[2](x, r[2], mask, r[2])
			} else {
				ops[2](x, r[2], t)
				v.choose(mask, t, r[2], r[2])
			}
			if v.float {
				ops[3](x, r[3], r[3])
			}
		}
		advance(stepBytes, arg["x"])
	})
	for i, op := range ops {
		op(acc[1][i], acc[0][i], acc[0][i])
		v.reduce(op, acc[0][i], t)
		v.storeFirst(acc[0][i], at(arg["acc"], i*v.size))
	}
	end()
}

// beats writes one bit for each byte of x, so that one body serves every element size.
func (v variant) beats() {
	arg, fresh := v.begin("beats", "steps, ystep", "x, y, offset, bits")
	if !fresh {
		return
	}
	f := v.file()
	offset, x, y := f.one(), f.one(), f.one()
	v.broadcast(at(arg["offset"], 0), offset)
	repeat(arg["steps"], func() {
		for j := range stepBytes / v.width {
			set := GP32()
			v.add(at(arg["x"], j*v.width), offset, x)
			VMOVUPS(at(arg["y"], j*v.width), y)
			v.better(x, y, x)
			VPMOVMSKB(x, set)
			MOVL(set, at(arg["bits"], j*4))
		}
		advance(stepBytes, arg["x"])
		advance(stepBytes/8, arg["bits"])
		ADDQ(arg["ystep"], arg["y"])
	})
	end()
}

func (v variant) shift() {
	arg, _ := v.begin("shift", "steps", "dst, src, limitOffsetFill")
	f := v.file()
	constants, x, mask := f.take(3), f.one(), v.mask(f)
	for i, r := range constants {
		v.broadcast(at(arg["limitOffsetFill"], i*v.size), r)
	}
	repeat(arg["steps"], func() {
		for j := range stepBytes / v.width {
			VMOVUPS(at(arg["src"], j*v.width), x)
			v.better(x, constants[0], mask)
			v.add(constants[1], x, x)
			v.choose(mask, x, constants[2], x)
			VMOVUPS(x, at(arg["dst"], j*v.width))
		}
		advance(stepBytes, arg["src"], arg["dst"])
	})
	end()
}

// double writes each 16-bit entry twice.
func (v variant) double() {
	arg, fresh := v.begin("double", "steps", "dst, src")
	if !fresh {
		return
	}
	f := v.file()
	x, t := f.one(), f.one()
	repeat(arg["steps"], func() {
		for j := range stepBytes / 16 {
			VPMOVZXWD(at(arg["src"], j*16), x)
			VPSLLD(U8(16), x, t)
			VPOR(t, x, x)
			VMOVUPS(x, at(arg["dst"], j*32))
		}
		advance(stepBytes, arg["src"])
		advance(2*stepBytes, arg["dst"])
	})
	end()
}

// transpose turns as many rows as fill a cache line into columns, taking 16 bytes of each at a step.
// With narrow set, it also rounds float64 to float32.
func (v variant) transpose(field string, narrow bool) {
	arg, fresh := v.begin(field, "steps, lddst, ldsrc", "dst, src")
	if !fresh {
		return
	}
	n, stored := 16/v.size, 32
	if narrow {
		stored = 16
	}
	repeat(arg["steps"], func() {
		src := clone(arg["src"])
		for offset := 0; offset < 64; offset += stored {
			f := v.file()
			rows, spare := f.take(n), f.take(n)
			for _, r := range rows {
				VMOVUPS(at(src, 0), low(r, 16))
				PREFETCHT0(at(src, 128))
				ADDQ(arg["ldsrc"], src)
			}
			for _, r := range rows {
				VINSERTF128(U8(1), at(src, 0), r, r)
				PREFETCHT0(at(src, 128))
				ADDQ(arg["ldsrc"], src)
			}
			for range bits.TrailingZeros(uint(n)) { // that many perfect shuffles transpose each half of the registers
				for i := range n / 2 {
					v.unpackLow(rows[i+n/2], rows[i], spare[2*i])
					v.unpackHigh(rows[i+n/2], rows[i], spare[2*i+1])
				}
				rows, spare = spare, rows
			}
			storeColumns(rows, clone(arg["dst"]), arg["lddst"], offset, narrow)
		}
		for range n {
			ADDQ(arg["lddst"], arg["dst"])
		}
		advance(16, arg["src"])
	})
	end()
}

func storeColumns(columns []reg.VecPhysical, dst, stride reg.Register, offset int, narrow bool) {
	for i, r := range columns {
		if i > 0 {
			ADDQ(stride, dst)
		}
		if narrow {
			VCVTPD2PSY(r, low(r, 16))
			r = low(r, 16)
		}
		VMOVUPS(r, at(dst, offset))
	}
}
