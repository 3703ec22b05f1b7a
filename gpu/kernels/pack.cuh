// Packing: from row-major operands to the layout that tile.cuh describes.
#pragma once
#include "tile.cuh"

constexpr int PackSide = 32;

// pack sets the block's square of dst, whose entry for an item at step k is word(item, k). The square goes
// through shared memory, so that both the reads and the writes of a warp are consecutive: byItem says that
// the source keeps each item's entries together. The padding is 0, and no result depends on it.
template <class Word, class F>
INLINE void pack(Word* dst, int items, int depth, bool byItem, F word) {
    __shared__ Word square[PackSide][PackSide + 1];
    const int across = ceilDiv(items, PackSide), pitch = pitchOf(items);
    const int item0 = blockIdx.x % across * PackSide, k0 = blockIdx.x / across * PackSide;
    const int lane = threadIdx.x % PackSide, warp = threadIdx.x / PackSide;
    constexpr int Warps = BlockThreads / PackSide;
#pragma unroll 4
    for (int r = 0; r < PackSide; r += Warps) {
        const int item = byItem ? warp + r : lane, k = byItem ? lane : warp + r;
        square[k][item] = item0 + item < items && k0 + k < depth ? word(item0 + item, k0 + k) : Word(0);
    }
    __syncthreads();
#pragma unroll 1
    for (int k = warp; k < PackSide && k0 + k < depth; k += Warps)
        if (item0 + lane < pitch) dst[Arg(k0 + k) * pitch + item0 + lane] = square[k][lane];
}
