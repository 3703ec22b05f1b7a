// Polynomials and network layers: many affine functions (the rows) at many points (the columns).
// Step 0 meets each function's constant with a row of ones.
#pragma once
#include "pack.cuh"

constexpr double MinusInfinity = -__builtin_huge_val();

struct Affine {
    using Word = double;
    using Sum = double;
    static constexpr int HeldRows = 8, Unroll = 4;

    static INLINE Sum start() { return -0.0; }  // the only number that leaves every constant as it is
    static INLINE void step(Sum& sum, Word a, Word x, int) { sum = fma(a, x, sum); }
};

KERNEL(8) pack_points(double* dst, const double* points, Arg count, Arg dim) {
    pack(dst, count, 1 + dim, true, [&](int point, int k) { return k == 0 ? 1.0 : points[point * dim + k - 1]; });
}

// A Winner is the best of some terms.
struct Winner {
    double value = MinusInfinity;
    int index = 0;

    // beat keeps the earlier of equal terms, if they are offered in order.
    INLINE void beat(double v, int i) {
        const bool better = v > value;
        value = better ? v : value;
        index = better ? i : index;
    }

    INLINE void merge(const Winner& other) {
        if (other.value > value || (other.value == value && other.index < index)) *this = other;
    }
};

// Finalists are the winners that each of the Rivals threads that share a point has found.
template <int Rivals>
struct Finalists {
    double value[Rivals][TileCols];
    int index[Rivals][TileCols];

    INLINE void enter(int rival, int col, const Winner& winner) {
        value[rival][col] = winner.value;
        index[rival][col] = winner.index;
    }

    // decide writes the best at each of the block's points to its group's row of values and indices.
    INLINE void decide(const Work<Affine>& work, double* values, int* indices) const {
        __syncthreads();
        Winner winner;
#pragma unroll
        for (int rival = 0; rival < Rivals; rival++) winner.merge({value[rival][threadIdx.x], index[rival][threadIdx.x]});
        const int point = work.blockCol() * TileCols + threadIdx.x;
        if (point >= work.cols) return;
        const Arg at = Arg(work.blockRow()) * work.cols + point;
        values[at] = winner.value;
        indices[at] = winner.index;
    }
};

// best_terms finds the best term at each point among each group of tilesPerGroup tiles of terms. The values
// of the other terms never leave the registers.
KERNEL(2) best_terms(double* values, int* indices, const double* terms, const double* points, Arg termCount,
                     Arg pointCount, Arg depth, Arg tilesPerGroup) {
    using T = Tile<Affine>;
    __shared__ union {
        Slab<Affine> slabs[2];
        Finalists<ThreadRows> finalists;
    } shared;
    const Work<Affine> work{terms, points, int(termCount), int(pointCount), int(depth)};
    const int first = work.blockRow() * tilesPerGroup;
    const int count = min(int(tilesPerGroup), ceilDiv(work.rows, T::Rows) - first);

    // Past the last term come −∞ and repeats of earlier terms, and neither can win.
    Winner best[HeldCols];
    work.sweep(shared.slabs, first, count, [&](const T& tile) {
        tile.each([&](int i, int j) { best[j].beat(tile.sum[i][j], tile.firstRow + T::row(i)); });
    });

    __syncthreads();
#pragma unroll
    for (int j = 0; j < HeldCols; j++) shared.finalists.enter(T::threadRow(), T::col(j), best[j]);
    shared.finalists.decide(work, values, indices);
}

INLINE Winner bestOfGroups(const double* values, const int* indices, Arg groups, Arg pointCount, Arg point) {
    Winner winner;
    for (Arg g = 0; g < groups; g++) winner.beat(values[g * pointCount + point], indices[g * pointCount + point]);
    return winner;
}

// quotient finishes F ⊘ G from what best_terms found. Without G, gGroups is 0. argF and argG may be null.
KERNEL(8) quotient(double* values, int* argF, int* argG, const double* fValues, const int* fIndices,
                   const double* gValues, const int* gIndices, Arg pointCount, Arg fGroups, Arg gGroups, Arg negate) {
    const Arg point = Arg(blockIdx.x) * BlockThreads + threadIdx.x;
    if (point >= pointCount) return;
    const Winner f = bestOfGroups(fValues, fIndices, fGroups, pointCount, point);
    const Winner g = gGroups ? bestOfGroups(gValues, gIndices, gGroups, pointCount, point) : Winner{0, -1};
    values[point] = (negate ? g.value - f.value : f.value - g.value) + 0.0;
    if (argF) argF[point] = f.index;
    if (argG) argG[point] = g.index;
}

// layer writes max(Ax + b, t) to out[unit*unitStride + point*pointStride]. A NaN stays a NaN.
INLINE void layer(const Work<Affine>& work, const double* thresholds, double* out, Arg unitStride, Arg pointStride) {
    work.store([&](int unit, int point, double sum) {
        const double t = __ldg(thresholds + unit);
        out[unit * unitStride + point * pointStride] = sum < t ? t : sum;
    });
}

// hidden_layer leaves its result packed, as the next layer's points.
KERNEL(2) hidden_layer(double* out, const double* units, const double* thresholds, const double* points, Arg unitCount,
                       Arg pointCount, Arg depth) {
    const Work<Affine> work{units, points, int(unitCount), int(pointCount), int(depth)};
    const int pitch = pitchOf(work.cols), point = work.blockCol() * TileCols + threadIdx.x;
    if (work.blockRow() == 0 && point < pitch) out[point] = 1;
    layer(work, thresholds, out + pitch, pitch, 1);
}

// output_layer writes one row for each point.
KERNEL(2) output_layer(double* out, const double* units, const double* thresholds, const double* points, Arg unitCount,
                       Arg pointCount, Arg depth) {
    layer({units, points, int(unitCount), int(pointCount), int(depth)}, thresholds, out, 1, unitCount);
}
