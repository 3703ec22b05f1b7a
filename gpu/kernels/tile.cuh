// The one tiled loop, which every product, polynomial and layer runs with its own arithmetic.
//
// Both operands are packed: row k holds entry k of every item (a row of the result for the left operand, a
// column for the right), padded to whole 16-byte vectors. A block of 128 threads computes a 64 × 128 tile,
// and each thread keeps 8 × 8 of it in registers, so one step along k is 64 operations for 16 words read.
// (With an argmax to keep as well, a tile has half the rows.)
// While one slab of 16 steps is used, the next is on its way into shared memory.
#pragma once

// Every argument of a kernel is 64 bits wide, which is all that gorgonia/cu can pass.
using Arg = long long;

constexpr int BlockThreads = 128;
constexpr int ThreadRows = 8, ThreadCols = 16;
constexpr int HeldCols = 8, TileCols = ThreadCols * HeldCols;
constexpr int SlabDepth = 16;
static_assert(BlockThreads == TileCols, "each thread stores one column");

// KERNEL declares an entry point, with few enough registers for so many blocks to share a multiprocessor.
#define KERNEL(blocks) extern "C" __global__ void __launch_bounds__(BlockThreads, blocks)
#define INLINE __device__ __forceinline__

INLINE int pitchOf(int items) { return (items + 3) & ~3; }
INLINE int ceilDiv(int a, int b) { return (a + b - 1) / b; }

template <class Word>
struct alignas(16) Vector {
    static constexpr int Len = 16 / sizeof(Word);
    Word word[Len];
};

// A Panel is the part of one operand that a tile needs for one slab: Held items for each of Threads.
// Each row ends with Gap unused vectors.
template <class Word, int Threads, int Held, int Depth = SlabDepth, int Gap = 0>
struct Panel {
    static constexpr int Len = Vector<Word>::Len, Across = Threads * Held / Len;
    Vector<Word> vector[Depth][Across + Gap];

    // fetch starts to copy steps k0 onwards of the items from first. Past the last item it repeats the last
    // vector, so no tile needs a special case until its results are stored.
    INLINE void fetch(const Word* packed, int items, int first, int k0, int depth) {
        constexpr int RowsAtOnce = BlockThreads / Across;
        const int pitch = pitchOf(items), v = threadIdx.x % Across, row = threadIdx.x / Across;
        const Word* src = packed + Arg(k0 + row) * pitch + min(first + v * Len, pitch - Len);
        const int rowsLeft = depth - k0 - row;
#pragma unroll
        for (int r = 0; r < Depth; r += RowsAtOnce, src += Arg(RowsAtOnce) * pitch)
            if (r < rowsLeft) __pipeline_memcpy_async(&vector[row + r][v], src, 16);
    }

    // item is the place in the panel of the i-th item of the given thread. Threads take vectors in turn, so
    // a warp reads consecutive banks.
    static INLINE int item(int thread, int i) { return (i / Len * Threads + thread) * Len + i % Len; }

    INLINE void read(Word (&held)[Held], int k, int thread) const {
#pragma unroll
        for (int i = 0; i < Held; i += Len) {
            const Vector<Word> v = vector[k][item(thread, i) / Len];
#pragma unroll
            for (int j = 0; j < Len; j++) held[i + j] = v.word[j];
        }
    }
};

template <class Op>
struct Slab {
    using Left = Panel<typename Op::Word, ThreadRows, Op::HeldRows>;
    using Right = Panel<typename Op::Word, ThreadCols, HeldCols>;
    Left left;
    Right right;
};

// A Tile is one thread's share of a tile. Op gives the arithmetic: the types Word and Sum, Op::start(),
// Op::step(sum, left, right, k), a thread's HeldRows, and the number of steps to Unroll.
template <class Op>
struct Tile {
    using Word = typename Op::Word;
    static constexpr int Rows = ThreadRows * Op::HeldRows;
    typename Op::Sum sum[Op::HeldRows][HeldCols];
    int firstRow, firstCol;

    // A warp is 4 × 8 threads, numbered so that each four neighbours form a square and share their reads.
    static INLINE int threadRow() { return (threadIdx.x & 1) | (threadIdx.x >> 3 & 2) | (threadIdx.x >> 4 & 4); }
    static INLINE int threadCol() { return (threadIdx.x >> 1 & 7) | (threadIdx.x >> 2 & 8); }

    // The place in the tile of sum[i][j]. Both increase with their argument.
    static INLINE int row(int i) { return Slab<Op>::Left::item(threadRow(), i); }
    static INLINE int col(int j) { return Slab<Op>::Right::item(threadCol(), j); }

    // each calls f(i, j) with constants, which keeps the sums in registers.
    template <class F>
    static INLINE void each(F f) {
#pragma unroll
        for (int i = 0; i < Op::HeldRows; i++)
#pragma unroll
            for (int j = 0; j < HeldCols; j++) f(i, j);
    }

    INLINE void step(const Slab<Op>& slab, int k, int k0) {
        Word left[Op::HeldRows], right[HeldCols];
        slab.left.read(left, k, threadRow());
        slab.right.read(right, k, threadCol());
        each([&](int i, int j) { Op::step(sum[i][j], left[i], right[j], k0 + k); });
    }

    INLINE void consume(const Slab<Op>& slab, int k0, int steps) {
        if (steps >= SlabDepth) {
#pragma unroll Op::Unroll
            for (int k = 0; k < SlabDepth; k++) step(slab, k, k0);
        } else {
#pragma unroll 1
            for (int k = 0; k < steps; k++) step(slab, k, k0);
        }
    }
};

// A Work is the product of two packed operands, with a result of rows × cols.
template <class Op>
struct Work {
    using Word = typename Op::Word;
    const Word *left, *right;
    int rows, cols, depth;

    // Blocks are numbered across the result, then down it.
    INLINE int blockRow() const { return blockIdx.x / ceilDiv(cols, TileCols); }
    INLINE int blockCol() const { return blockIdx.x % ceilDiv(cols, TileCols); }

    // sweep computes count tiles down the block's column, from tile number first, and hands each to done.
    // The copies run ahead across tiles too, since a polynomial in few variables has only one slab a tile.
    template <class F>
    INLINE void sweep(Slab<Op> (&slabs)[2], int first, int count, F done) const {
        Tile<Op> tile;
        tile.firstRow = first * Tile<Op>::Rows;
        tile.firstCol = blockCol() * TileCols;
        auto fetch = [&](Slab<Op>& slab, int firstRow, int k0) {
            slab.left.fetch(left, rows, firstRow, k0, depth);
            slab.right.fetch(right, cols, tile.firstCol, k0, depth);
            __pipeline_commit();
        };
        int now = 0;
        fetch(slabs[now], tile.firstRow, 0);
#pragma unroll 1
        for (; count > 0; count--, tile.firstRow += Tile<Op>::Rows) {
            tile.each([&](int i, int j) { tile.sum[i][j] = Op::start(); });
#pragma unroll 1
            for (int k0 = 0; k0 < depth; k0 += SlabDepth, now ^= 1) {
                // One barrier says both that this slab has arrived and that the other has been used.
                __pipeline_wait_prior(0);
                __syncthreads();
                const bool last = k0 + SlabDepth >= depth;
                if (!last || count > 1)
                    fetch(slabs[now ^ 1], tile.firstRow + (last ? Tile<Op>::Rows : 0), last ? 0 : k0 + SlabDepth);
                tile.consume(slabs[now], k0, depth - k0);
            }
            done(tile);
        }
    }

    // store computes the block's tile and calls put(row, col, sum) for each entry inside the result. The sums
    // pass through shared memory, one row of each thread at a time, so that a warp puts consecutive columns.
    template <class F>
    INLINE void store(F put) const {
        __shared__ union {
            Slab<Op> slabs[2];
            typename Op::Sum sums[2][ThreadRows][TileCols];
        } shared;
        sweep(shared.slabs, blockRow(), 1, [&](const Tile<Op>& tile) {
            const int col = tile.firstCol + threadIdx.x;
            __syncthreads();
#pragma unroll
            for (int i = 0; i < Op::HeldRows; i++) {
#pragma unroll
                for (int j = 0; j < HeldCols; j++) shared.sums[i & 1][tile.threadRow()][tile.col(j)] = tile.sum[i][j];
                __syncthreads();
#pragma unroll 1
                for (int r = 0; r < ThreadRows; r++) {
                    const int row = tile.firstRow + Slab<Op>::Left::item(r, i);
                    if (row < rows && col < cols) put(row, col, shared.sums[i & 1][r][threadIdx.x]);
                }
            }
        });
    }
};
