package kernel

import (
	"context"
	"runtime"

	"github.com/tropic/tropic/internal/simd"
	"github.com/tropic/tropic/internal/split"
)

// A tile of the product is 6 rows of 256 bytes, which fills 24 AVX-512 registers. The right operand is
// packed into panels as wide as a tile, a block of which stays in the L2 cache while the left operand,
// read where it lies, passes by.
const (
	tileRows   = 6
	tileBytes  = 256
	denseDepth = 512

	// minShare is the work, in bytes of entries visited, that repays waking another thread.
	minShare = 1 << 23
)

func tileCols[T Element]() int { return tileBytes / SizeOf[T]() }

// blockBytes is half the L2 cache of the usual CPUs at a level.
func blockBytes(level simd.Level) int {
	if level == simd.AVX512 {
		return 512 << 10
	}
	return 256 << 10
}

// A block is a unit of work: some rows of the left operand against a packed part of the right one.
type block[T Element] struct {
	i, j, k           int // where it starts
	rows, cols, depth int
	packed            []T
}

// panel returns the packed columns from j on, counted within the block.
func (b *block[T]) panel(j int) View[T] {
	return View[T]{b.packed[j*b.depth:], b.depth, min(tileCols[T](), b.cols-j), tileCols[T]()}
}

// An Operand is the right factor of a product: a matrix, or its transpose.
type Operand[T Element] struct {
	View[T]
	Transposed bool
}

func (b Operand[T]) dims() (k, n int) {
	if b.Transposed {
		return b.Cols, b.Rows
	}
	return b.Rows, b.Cols
}

// blocked is the loop behind every product. It gives each thread its own part of the m-row result, and calls
// multiply on the blocks of that part in order of k.
func (s Set[T]) blocked(ctx context.Context, m int, b Operand[T], depth int, multiply func(block[T])) error {
	k, n := b.dims()
	depth = min(depth, k)
	threads := min(runtime.GOMAXPROCS(0), 1+m*n*k/(minShare/SizeOf[T]()))
	panels := split.Ceil(n, tileCols[T]())
	across := split.Ceil(panels, max(1, blockBytes(s.level)/(depth*tileBytes)))
	if even := split.Ceil(across, threads) * threads; panels%even == 0 {
		across = even // threads that share out columns pack nothing twice
	}
	down := 1
	for across*down%threads != 0 && across*down < 8*threads {
		down++
	}
	cols, rows := split.Ceil(panels, across)*tileCols[T](), split.Ceil(m, down*tileRows)*tileRows
	across, down = split.Ceil(n, cols), split.Ceil(m, rows)

	share := 1
	if threads == 1 {
		share = across * down
	}
	return split.Run(ctx, across*down, share, func(first, last int) error {
		packed := Borrow[T](cols * depth)
		defer packed.Release()
		for part := first; part < last; part++ {
			i, j := part%down*rows, part/down*cols
			for l := 0; l < k; l += depth {
				if err := ctx.Err(); err != nil {
					return err
				}
				next := block[T]{i, j, l, min(rows, m-i), min(cols, n-j), min(depth, k-l), packed.Data}
				s.pack(next, b)
				multiply(next)
			}
		}
		return nil
	})
}

func (s Set[T]) pack(dst block[T], b Operand[T]) {
	width := tileCols[T]()
	if dst.cols%width != 0 {
		clear(dst.panel(dst.cols / width * width).Data[:dst.depth*width]) // stale subnormals would be slow
	}
	if b.Transposed {
		for j := 0; j < dst.cols; j += width {
			panel := dst.panel(j)
			s.Transpose(panel, b.Sub(dst.j+j, dst.k, panel.Cols, dst.depth))
		}
		return
	}
	packed, panelLen := dst.packed, dst.depth*width
	for l := range dst.depth {
		row := b.Data[(dst.k+l)*b.Stride+dst.j:][:dst.cols]
		for j, to := 0, l*width; j < len(row); j, to = j+width, to+panelLen {
			copy(packed[to:to+width], row[j:])
		}
	}
}

// Mul sets c to a ⊙ b, which it must not overlap.
func (s Set[T]) Mul(ctx context.Context, c, a, b View[T]) error {
	return s.mul(ctx, c, a, b, false, nil)
}

// MulAdd sets c to c ⊕ a ⊙ b.
func (s Set[T]) MulAdd(ctx context.Context, c, a, b View[T]) error {
	return s.mul(ctx, c, a, b, true, nil)
}

// MulArg is like Mul, and also fills args, a dense matrix of c's shape, with the least k that attains
// each entry, or −1 where none beats the zero.
func (s Set[T]) MulArg(ctx context.Context, c View[T], args []int32, a, b View[T]) error {
	for i := range c.Rows {
		Fill(c.Row(i), s.zero)
	}
	Fill(args, -1)
	return s.mul(ctx, c, a, b, true, args)
}

func (s Set[T]) mul(ctx context.Context, c, a, b View[T], add bool, args []int32) error {
	most := min(denseDepth, 4*denseDepth/SizeOf[T]())             // so that a strip of a fits the L1 cache
	depth := split.Ceil(a.Cols, split.Ceil(a.Cols, most)*64) * 64 // even blocks of whole cache lines
	return s.blocked(ctx, a.Rows, Operand[T]{View: b}, depth, func(blk block[T]) {
		t := s.newTiler(blk.cols, args != nil)
		defer t.memory.Release()
		for i := blk.i; i < blk.i+blk.rows; i += tileRows {
			rows := min(tileRows, blk.i+blk.rows-i)
			t.setLeft(a.Sub(i, blk.k, rows, blk.depth))
			if args == nil {
				t.tiles(c.Sub(i, blk.j, rows, blk.cols), &blk, add || blk.k > 0)
				continue
			}
			for j := 0; j < blk.cols; j += tileCols[T]() {
				panel := blk.panel(j)
				t.argTile(c.Sub(i, blk.j+j, rows, panel.Cols), Dense(args, c.Rows, c.Cols).Sub(i, blk.j+j, rows, panel.Cols), panel, blk.k)
			}
		}
	})
}

// sparseDepth is the most rows of a panel that stay in the L2 cache.
const sparseDepth = 2048

// A Sparse is a matrix with few entries in each row, the rest being the tropical zero.
type Sparse[T Element] struct {
	rows, blocks, room int
	starts             []int32  // for each row, where each block of columns starts, and where the last ends
	index              []uint16 // columns, within their blocks
	values             []T
}

// NewSparse returns an empty matrix with room for so many entries in each row.
func NewSparse[T Element](rows, cols, room int) *Sparse[T] {
	blocks := split.Ceil(cols, sparseDepth)
	return &Sparse[T]{rows, blocks, room, make([]int32, rows*(blocks+1)), make([]uint16, rows*room), make([]T, rows*room)}
}

// SetRow gives row i the entries of row at the given columns, which are in increasing order.
// Different rows may be set concurrently.
func (a *Sparse[T]) SetRow(i int, row []T, cols []int32) {
	starts, index, values := a.starts[i*(a.blocks+1):], a.index[i*a.room:][:a.room], a.values[i*a.room:]
	n := 0
	for b := range a.blocks {
		for ; n < len(cols) && int(cols[n])/sparseDepth == b; n++ {
			index[n], values[n] = uint16(cols[n]%sparseDepth), row[cols[n]]
		}
		starts[b+1] = int32(n)
	}
}

// MulAddSparse sets c to c ⊕ a ⊙ b.
func (s Set[T]) MulAddSparse(ctx context.Context, c View[T], a *Sparse[T], b Operand[T]) error {
	return s.blocked(ctx, a.rows, b, sparseDepth, func(blk block[T]) {
		t := s.newTiler(1, false)
		defer t.memory.Release()
		for j := 0; j < blk.cols; j += tileCols[T]() {
			panel := blk.panel(j)
			for i := blk.i; i < blk.i+blk.rows; i++ {
				starts := a.starts[i*(a.blocks+1)+blk.k/sparseDepth:]
				lo, hi := i*a.room+int(starts[0]), i*a.room+int(starts[1])
				t.gather(c.Row(i)[blk.j+j:][:panel.Cols], a.index[lo:hi], a.values[lo:hi], panel)
			}
		}
	})
}
