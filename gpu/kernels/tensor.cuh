// Polynomials on Hopper's float64 tensor cores, which do twice the multiply-adds of the ordinary units.
//
// At that rate the tiled loop would wait for the L2 cache, since it reads the points again for every tile of
// terms. Here a warp keeps its 32 points in registers, which limits the depth, and only the terms stream by.
#pragma once
#include "affine.cuh"

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900

#ifdef __CUDA_ARCH__
// tensorStep is a warp's product of 16 points by 8 terms, over 4 steps. Thread 4g + m gives step m of points
// g and g + 8 and of term g, and keeps the sums of those two points with terms 2m and 2m + 1.
INLINE void tensorStep(double (&sum)[4], const double (&x)[2], double term) {
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
                 : "d"(x[0]), "d"(x[1]), "d"(term));
}
#endif

// A TensorTile is one thread's share of a warp's 32 points, and of their sums with 32 terms.
struct TensorTile {
    static constexpr int Terms = 32, Quads = 17, MostDepth = 4 * Quads;

    // Thread 4g + m reads row m, and the gap moves each of those four rows to banks of its own.
    using TermPanel = Panel<double, 8, Terms / 8, MostDepth, 2>;

    double x[Quads][2][2];  // by quad of steps, sixteen of points, and eight within that

    static INLINE int group() { return threadIdx.x / 4 % 8; }
    static INLINE int member() { return threadIdx.x % 4; }

    // col is the place among the block's points of the thread's p-th.
    static INLINE int col(int p) { return threadIdx.x / 32 * 32 + 8 * p + group(); }

    // load fills the last quad of steps with zeros, which change no sum's value.
    INLINE void load(const Work<Affine>& work) {
#pragma unroll
        for (int p = 0; p < 4; p++) {
            const double* point = work.right + min(work.blockCol() * TileCols + col(p), work.cols - 1);
#pragma unroll
            for (int q = 0; q < Quads; q++) {
                const int k = 4 * q + member();
                x[q][p / 2][p % 2] = k < work.depth ? point[Arg(k) * pitchOf(work.cols)] : 0;
            }
        }
    }

    // compete offers each of the panel's terms, numbered from first, to the best at each point.
    INLINE void compete(const TermPanel& panel, int depth, int first, Winner (&best)[4]) const {
        double sum[2][4][4] = {};  // by sixteen of points, the thread's term, and place in tensorStep
#pragma unroll
        for (int q = 0; q < Quads; q++) {
            if (4 * q >= depth) break;
            double terms[4];
            panel.read(terms, 4 * q + member(), group());
#pragma unroll
            for (int i = 0; i < 8; i++) tensorStep(sum[i % 2][i / 2], x[q][i % 2], terms[i / 2]);
        }
        // The thread holds the sums for the terms that groups 2m and 2m + 1 read. These bits of n put them in order.
#pragma unroll
        for (int n = 0; n < 8; n++) {
            const int held = n / 4 * 2 + n % 2, side = n / 2 % 2;
            const int term = first + TermPanel::item(2 * member() + side, held);
#pragma unroll
            for (int p = 0; p < 4; p++) best[p].beat(sum[p / 2][held][p % 2 * 2 + side], term);
        }
    }
};

// best_terms_tensor is best_terms for a depth of at most MostDepth.
KERNEL(2) best_terms_tensor(double* values, int* indices, const double* terms, const double* points, Arg termCount,
                            Arg pointCount, Arg depth, Arg tilesPerGroup) {
    using T = TensorTile;
    __shared__ T::TermPanel panels[2];
    __shared__ Finalists<4> finalists;
    const Work<Affine> work{terms, points, int(termCount), int(pointCount), int(depth)};
    const Arg perGroup = tilesPerGroup * Tile<Affine>::Rows;
    const int start = work.blockRow() * perGroup, end = min(start + perGroup, termCount);

    panels[0].fetch(terms, work.rows, start, 0, work.depth);
    __pipeline_commit();
    // No fetch writes the rest of the last quad of steps.
    for (int k = work.depth; k % 4 != 0; k++)
        if (threadIdx.x < T::TermPanel::Across) panels[0].vector[k][threadIdx.x] = panels[1].vector[k][threadIdx.x] = {};
    T tile;
    tile.load(work);

    Winner best[4];
#pragma unroll 1
    for (int first = start, now = 0; first < end; first += T::Terms, now ^= 1) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (first + T::Terms < end) {
            panels[now ^ 1].fetch(terms, work.rows, first + T::Terms, 0, work.depth);
            __pipeline_commit();
        }
        tile.compete(panels[now], work.depth, first, best);
    }

#pragma unroll
    for (int p = 0; p < 4; p++) finalists.enter(T::member(), T::col(p), best[p]);
    finalists.decide(work, values, indices);
}

#endif
