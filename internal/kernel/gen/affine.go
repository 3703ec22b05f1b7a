package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// affineBlock evaluates a block of affine forms at a panel of points, in as many passes as the registers need.
// The block is a row of biases and then a row of weights for each of count inputs. Each pass gets from inputs
// a function that yields the address of the next input's row, and hands its results to done, with the number
// of its first form and the offset of its first point. The result points just past the weights.
func (v variant) affineBlock(forms int, block, count reg.Register, inputs func() func() Mem,
	done func(acc [][]reg.VecPhysical, form, offset int, past reg.Register, scratch reg.VecPhysical),
) (past reg.Register) {
	rows, cols := min(forms, v.pick(8, 4)), 3
	if forms == 1 {
		cols = panelBytes / v.width
	}
	for offset := 0; offset < panelBytes; offset += cols * v.width {
		for form := 0; form < forms; form += rows {
			f := v.file()
			acc, x, weight := f.grid(rows, cols), f.take(cols), f.one()
			for i, row := range acc {
				v.broadcast(at(block, (form+i)*v.size), row[0])
				for _, r := range row[1:] {
					VMOVAPS(row[0], r)
				}
			}
			past = GP64()
			LEAQ(at(block, forms*v.size), past)
			next := inputs()
			repeat(clone(count), func() {
				input := next()
				for j, r := range x {
					VMOVUPS(input.Offset(offset+j*v.width), r)
				}
				for i, row := range acc {
					v.broadcast(at(past, (form+i)*v.size), weight)
					for j, r := range row {
						v.fma(weight, x[j], r)
					}
				}
				advance(forms*v.size, past)
			})
			done(acc, form, offset, past, weight)
		}
	}
	return past
}

// The rows of a screening's state, as in kernel.Leaders.
const (
	stateBest = iota * panelBytes
	stateSecond
	stateGroup
	stateCurrent
	stateRunning
	stateOne
	stateLowest
)

func (v variant) screen() {
	arg, _ := v.begin("screen", "groups, blocks, d", "terms, panel, state")
	state := arg["state"]
	inOrder := func() func() Mem {
		p := clone(arg["panel"])
		return func() Mem {
			advance(panelBytes, p)
			return at(p, -panelBytes)
		}
	}
	intoRunning := func(acc [][]reg.VecPhysical, _, offset int, _ reg.Register, _ reg.VecPhysical) {
		for half := len(acc) / 2; half > 0; half /= 2 {
			for i, row := range acc[:half] {
				for j, r := range row {
					v.max(acc[i+half][j], r, r)
				}
			}
		}
		for j, r := range acc[0] {
			running := at(state, stateRunning+offset+j*v.width)
			v.max(running, r, r)
			VMOVUPS(r, running)
		}
	}
	repeat(arg["groups"], func() {
		repeat(clone(arg["blocks"]), func() {
			MOVQ(v.affineBlock(blockRows, arg["terms"], arg["d"], inOrder, intoRunning), arg["terms"])
		})
		for offset := 0; offset < panelBytes; offset += v.width {
			v.rankGroup(at(state, offset))
		}
	})
	end()
}

// rankGroup ranks the maximum of the group just ended against the two leaders, and starts the next group.
func (v variant) rankGroup(state Mem) {
	f := v.file()
	running, best, current, t, mask := f.one(), f.one(), f.one(), f.one(), v.mask(f)
	VMOVUPS(state.Offset(stateRunning), running)
	VMOVUPS(state.Offset(stateBest), best)
	VMOVUPS(state.Offset(stateCurrent), current)

	v.min(running, best, t)
	v.max(state.Offset(stateSecond), t, t)
	VMOVUPS(t, state.Offset(stateSecond))
	v.better(running, best, mask)
	VMOVUPS(state.Offset(stateGroup), t)
	v.choose(mask, current, t, t)
	VMOVUPS(t, state.Offset(stateGroup))
	v.max(running, best, best)
	VMOVUPS(best, state.Offset(stateBest))

	v.add(state.Offset(stateOne), current, current)
	VMOVUPS(current, state.Offset(stateCurrent))
	VMOVUPS(state.Offset(stateLowest), t)
	VMOVUPS(t, state.Offset(stateRunning))
}

func (v variant) weigh() {
	arg, _ := v.begin("weigh", "n", "weights, panel, sums, minusZero")
	f := v.file()
	acc, sign, weight, x := f.take(panelBytes/v.width), f.one(), f.one(), f.one()
	v.broadcast(at(arg["minusZero"], 0), sign)
	for _, r := range acc {
		zero(r)
	}
	repeat(arg["n"], func() {
		v.broadcast(at(arg["weights"], 0), weight)
		for j, r := range acc {
			VANDNPS(at(arg["panel"], j*v.width), sign, x)
			v.fma(weight, x, r)
		}
		advance(v.size, arg["weights"])
		advance(panelBytes, arg["panel"])
	})
	for j, r := range acc {
		VMOVUPS(r, at(arg["sums"], j*v.width))
	}
	end()
}

// blockAtPoint evaluates the block at terms for the one point at x, and moves terms on to the next block.
func (v variant) blockAtPoint(f *file, terms, x, d reg.Register) []reg.VecPhysical {
	const chains, rowBytes = 4, blockRows * 8
	acc, coordinate := f.grid(chains, rowBytes/v.width), f.one()
	p, rest := clone(x), clone(d)
	steps := func(n int) {
		for i, row := range acc[:n] {
			v.broadcast(at(p, i*v.size), coordinate)
			for j, r := range row {
				v.fma(at(terms, i*rowBytes+j*v.width), coordinate, r)
			}
		}
		advance(n*v.size, p)
		advance(n*rowBytes, terms)
	}
	for j, r := range acc[0] {
		VMOVUPS(at(terms, j*v.width), r)
	}
	advance(rowBytes, terms)

	short := newLabel() // a long sum is split into chains, to hide the latency of each step
	CMPQ(d, U8(4*chains))
	JB(LabelRef(short))
	for _, row := range acc[1:] {
		for _, r := range row {
			zero(r)
		}
	}
	rounds := clone(d)
	SHRQ(U8(2), rounds)
	ANDQ(U8(chains-1), rest)
	repeat(rounds, func() { steps(chains) })
	for _, row := range acc[1:] {
		for j, r := range row {
			v.add(r, acc[0][j], acc[0][j])
		}
	}
	Label(short)
	repeat(rest, func() { steps(1) })
	return acc[0]
}

func (v variant) values() {
	arg, _ := v.begin("values", "blocks, d", "terms, x, out")
	repeat(arg["blocks"], func() {
		for _, r := range v.blockAtPoint(v.file(), arg["terms"], arg["x"], arg["d"]) {
			VMOVUPS(r, at(arg["out"], 0))
			advance(v.width, arg["out"])
		}
	})
	end()
}

func (v variant) finish() {
	arg, _ := v.begin("finish", "n, blocks, d, ldx, groupBytes", "terms, x, groups, out, lowest")
	f := v.file()
	best, lowest, t := f.one(), f.one(), f.one()
	v.broadcast(at(arg["lowest"], 0), lowest)
	repeat(arg["n"], func() {
		terms := GP64()
		VCVTTSS2SIQ(at(arg["groups"], 0), terms)
		IMULQ(arg["groupBytes"], terms)
		ADDQ(arg["terms"], terms)
		VMOVAPS(lowest, best)
		repeat(clone(arg["blocks"]), func() {
			for _, r := range v.blockAtPoint(f, terms, arg["x"], arg["d"]) {
				v.max(r, best, best)
			}
		})
		v.reduce(v.max, best, t)
		v.storeFirst(best, at(arg["out"], 0))
		ADDQ(arg["ldx"], arg["x"])
		advance(4, arg["groups"])
		advance(8, arg["out"])
	})
	end()
}

// link returns the row of slots that the link at p names.
func link(slots reg.Register, p Mem) Mem {
	offset := GP64()
	MOVL(p, offset.As32())
	LEAQ(Mem{Base: slots, Index: offset, Scale: 8}, offset)
	return at(offset, 0)
}

// takeCount reads the length of the list at links, and moves links on to the list.
func takeCount(links reg.Register) reg.Register {
	count := GP64()
	MOVL(at(links, 0), count.As32())
	advance(4, links)
	return count
}

func (v variant) layer(field string, forms int) {
	arg, _ := v.begin(field, "n", "weights, links, slots")
	repeat(arg["n"], func() {
		count := takeCount(arg["links"])
		var p reg.Register
		linked := func() func() Mem {
			p = clone(arg["links"])
			return func() Mem {
				advance(4, p)
				return link(arg["slots"], at(p, -4))
			}
		}
		store := func(acc [][]reg.VecPhysical, form, offset int, floors reg.Register, floor reg.VecPhysical) {
			for i, row := range acc {
				v.broadcast(at(floors, (form+i)*v.size), floor)
				dst := link(arg["slots"], at(p, (form+i)*4))
				for j, r := range row {
					v.max(floor, r, r)
					VMOVUPS(r, dst.Offset(offset+j*v.width))
				}
			}
		}
		floors := v.affineBlock(forms, arg["weights"], count, linked, store)
		LEAQ(at(floors, forms*v.size), arg["weights"])
		LEAQ(at(p, forms*4), arg["links"])
	})
	end()
}

func (v variant) maxima() {
	arg, _ := v.begin("maxima", "n", "floors, links, slots")
	acc := v.file().take(panelBytes / v.width)
	eachVector := func(do func(row Mem, r reg.VecPhysical)) {
		row := link(arg["slots"], at(arg["links"], 0))
		advance(4, arg["links"])
		for j, r := range acc {
			do(row.Offset(j*v.width), r)
		}
	}
	repeat(arg["n"], func() {
		for _, r := range acc {
			v.broadcast(at(arg["floors"], 0), r)
		}
		advance(v.size, arg["floors"])
		repeat(takeCount(arg["links"]), func() {
			eachVector(func(row Mem, r reg.VecPhysical) { v.max(row, r, r) })
		})
		eachVector(func(row Mem, r reg.VecPhysical) { VMOVUPS(r, row) })
	})
	end()
}
