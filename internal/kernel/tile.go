package kernel

import (
	"github.com/tropic/tropic/internal/simd"
	"github.com/tropic/tropic/internal/split"
)

// A tiler runs the micro-kernels of products for one thread. The assembly knows only whole tiles,
// so a tile at an edge goes through the tiler's own memory.
type tiler[T Element] struct {
	Set[T]
	memory      Scratch[T]
	source      View[T] // the rows of the left operand, where they lie
	left        View[T] // the same, as the micro-kernel reads them
	strip       []T     // room for a copy of them
	edge, steps View[T] // whole tiles
	zeros       []T     // a row of the tiles of a block
	counting    []T     // 1, 2, 3, …
}

func (s Set[T]) newTiler(cols int, withArgs bool) *tiler[T] {
	width := tileCols[T]()
	cols = split.Ceil(cols, width) * width
	t := &tiler[T]{Set: s, memory: Borrow[T](2*tileRows*width + cols + (2*tileRows+1)*denseDepth)}
	rest := t.memory.Data
	take := func(n int) (part []T) {
		part, rest = rest[:n], rest[n:]
		return part
	}
	t.edge, t.steps = Dense(take(tileRows*width), tileRows, width), Dense(take(tileRows*width), tileRows, width)
	t.zeros, t.strip, t.counting = take(cols), take(2*tileRows*denseDepth), take(denseDepth)
	clear(t.edge.Data)
	Fill(t.zeros, s.zero)
	if withArgs {
		for l := range t.counting {
			t.counting[l] = T(l + 1)
		}
	}
	return t
}

// setLeft chooses the rows that the next tiles multiply.
func (t *tiler[T]) setLeft(a View[T]) {
	switch t.source = a; {
	case t.asm.double != nil:
		t.left = View[T]{t.strip, tileRows, 2 * a.Cols, 2 * denseDepth}
		for i := range a.Rows {
			t.double(t.left.Row(i), a.Row(i))
		}
	case t.asm.tile != nil && a.Rows < tileRows:
		t.left = Dense(t.strip[:tileRows*a.Cols], tileRows, a.Cols)
		clear(t.left.Data)
		t.left.CopyFrom(a)
	default:
		t.left = a
	}
}

// whole returns c if it is a whole tile, and otherwise a whole tile that starts with a copy of it.
func (t *tiler[T]) whole(c View[T]) (tile View[T], copied bool) {
	if c.Rows == tileRows && c.Cols == t.edge.Cols {
		return c, false
	}
	t.edge.CopyFrom(c)
	return t.edge, true
}

// tiles sets c, which is as wide as b, to left ⊙ b, or adds that to c.
func (t *tiler[T]) tiles(c View[T], b *block[T], add bool) {
	j, width := 0, tileCols[T]()
	if t.asm.tile != nil && c.Rows == tileRows && c.Cols >= width {
		j = c.Cols / width * width
		t.wholeTiles(c.Sub(0, 0, tileRows, j), b.packed[:j*b.depth], b.depth, add)
	}
	for ; j < c.Cols; j += width {
		panel := b.panel(j)
		part := c.Sub(0, j, c.Rows, panel.Cols)
		if t.asm.tile != nil {
			t.edge.CopyFrom(part)
			t.wholeTiles(t.edge, panel.Data, b.depth, add)
			part.CopyFrom(t.edge.Sub(0, 0, part.Rows, part.Cols))
			continue
		}
		for i := range part.Rows {
			if !add {
				copy(part.Row(i), t.zeros)
			}
			t.addRow(part.Row(i), t.left.Row(i), panel)
		}
	}
}

func (t *tiler[T]) wholeTiles(c View[T], panels []T, depth int, add bool) {
	pa, lda := t.left.raw()
	source, ldsource := t.source.raw()
	pc, ldc := c.raw()
	zeros := raw(t.zeros, c.Cols)
	from, ldfrom := zeros, 0
	if add {
		from, ldfrom = pc, ldc
	}
	multiply := t.asm.tile
	if t.fused {
		multiply = t.asm.fusedTile
	}
	multiply(c.Cols/tileCols[T](), depth, lda, ldsource, ldfrom, ldc, pa, source, raw(panels, c.Cols*depth), from, pc, zeros)
}

// addRow sets c to c ⊕ a ⊙ b, four columns at a time. The panel b is padded to a multiple of four.
func (s Set[T]) addRow(c, a []T, b View[T]) {
	for j := 0; j < len(c); j += 4 {
		var sums [4]T
		copy(sums[:], c[j:])
		c0, c1, c2, c3 := sums[0], sums[1], sums[2], sums[3]
		switch s.op {
		case Max:
			for l, x := range a {
				y := (*[4]T)(b.Data[l*b.Stride+j:])
				c0, c1, c2, c3 = max(c0, x+y[0]), max(c1, x+y[1]), max(c2, x+y[2]), max(c3, x+y[3])
			}
		case Min:
			for l, x := range a {
				y := (*[4]T)(b.Data[l*b.Stride+j:])
				c0, c1, c2, c3 = min(c0, x+y[0]), min(c1, x+y[1]), min(c2, x+y[2]), min(c3, x+y[3])
			}
		case Sum:
			for l, x := range a {
				y := (*[4]T)(b.Data[l*b.Stride+j:])
				c0, c1, c2, c3 = c0+x*y[0], c1+x*y[1], c2+x*y[2], c3+x*y[3]
			}
		}
		copy(c[j:], []T{unsignedZero(c0), unsignedZero(c1), unsignedZero(c2), unsignedZero(c3)})
	}
}

// unsignedZero turns −0 into +0, so that no result depends on the order of its operands.
func unsignedZero[T Element](x T) T {
	if x == 0 {
		return 0
	}
	return x
}

// argTile adds left ⊙ b to c, and where step l improves an entry, sets its argument to first + l.
func (t *tiler[T]) argTile(c View[T], args View[int32], b View[T], first int) {
	if t.asm.argTile == nil {
		for i := range c.Rows {
			row, arg := c.Row(i), args.Row(i)
			for l, x := range t.left.Row(i) {
				for j, y := range b.Row(l) {
					if t.Better(x+y, row[j]) {
						row[j], arg[j] = unsignedZero(x+y), int32(first+l)
					}
				}
			}
		}
		return
	}
	tile, copied := t.whole(c)
	pa, lda := t.left.raw()
	pc, ldc := tile.raw()
	steps, _ := t.steps.raw()
	t.asm.argTile(b.Rows, lda, ldc, pa, raw(b.Data, b.Rows*b.Stride), pc, steps, raw(t.counting, b.Rows))
	if copied {
		c.CopyFrom(tile.Sub(0, 0, c.Rows, c.Cols))
	}
	for i := range c.Rows {
		arg, counted := args.Row(i), t.steps.Row(i)
		for j, old := range arg {
			if step := int32(counted[j]); step > 0 {
				old = int32(first) + step - 1
			}
			arg[j] = old
		}
	}
}

// gather adds to c the rows of b that index names, each multiplied by its entry of a.
func (t *tiler[T]) gather(c []T, index []uint16, a []T, b View[T]) {
	if t.asm.gather == nil {
		for n, l := range index {
			for j, y := range b.Row(int(l)) {
				if t.Better(a[n]+y, c[j]) {
					c[j] = unsignedZero(a[n] + y)
				}
			}
		}
		return
	}
	row := c
	if len(c) < b.Stride {
		row = t.edge.Row(0)
		copy(row, c)
	}
	t.asm.gather(len(index), raw(index, len(a)), raw(a, len(index)), raw(b.Data, b.Rows*b.Stride), raw(row, b.Stride), raw(t.zeros, 1))
	if len(c) < b.Stride {
		copy(c, row)
	}
}

// Peak does the arithmetic of a product in registers alone, n times over, to measure the limit of a core.
// It returns the number of pairs of operations done, which is none without vector instructions.
func (s Set[T]) Peak(n int) (pairs int) {
	if s.asm.peak == nil {
		return 0
	}
	peak := s.asm.peak
	if s.fused {
		peak = s.asm.fusedPeak
	}
	peak(n, raw([]T{T(7) / 3}, 1))
	lanes := 32 / SizeOf[T]()
	if s.level == simd.AVX512 {
		lanes *= 2
	}
	return 24 * n * lanes
}

// Unfused returns s with products that add by plain additions, whether or not that is faster.
func (s Set[T]) Unfused() Set[T] {
	s.fused = false
	return s
}
