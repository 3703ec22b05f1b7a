// Tropical matrix products, with and without the argmax.
#pragma once
#include "pack.cuh"
#include "words.cuh"

// packFactor packs a factor whose entry for an item at step k is src[item*itemStride + k*stepStride].
template <class Code>
INLINE void packFactor(typename Code::Word* dst, const typename Code::Entry* src, int* alarm, int items, int steps,
                       Arg itemStride, Arg stepStride, bool negate) {
    bool ok = true;
    auto word = [&](int item, int k) { return Code::encode(src[item * itemStride + k * stepStride], negate, ok); };
    pack(dst, items, ceilDiv(steps, Code::PerWord), stepStride == 1, [&](int item, int k) {
        if constexpr (Code::PerWord == 1)
            return word(item, k);
        else
            return Code::join(word(item, 2 * k), 2 * k + 1 < steps ? word(item, 2 * k + 1) : Code::Zero);
    });
    if (!ok) *alarm = 1;
}

template <class Code>
struct MaxPlus {
    using Word = typename Code::Word;
    using Sum = Word;
    // Unrolled, the doubles' selects cost extra register moves.
    static constexpr int HeldRows = 8, Unroll = sizeof(Word) == 8 ? 1 : 8;

    static INLINE Sum start() { return Code::Floor; }
    static INLINE void step(Sum& sum, Word a, Word b, int) { sum = Code::addMax(a, b, sum); }
    static INLINE void put(typename Code::Entry* c, int*, Sum sum, bool negate) { *c = Code::decode(sum, negate); }
};

template <class Code>
struct ArgMaxPlus {
    using Word = typename Code::Word;
    struct Sum {
        Word best;
        int index;
    };
    static constexpr int HeldRows = 4, Unroll = 2;

    static INLINE Sum start() { return {Code::Floor, -1}; }
    static INLINE void step(Sum& sum, Word a, Word b, int k) {
        const bool better = a + b > sum.best;
        sum = {better ? a + b : sum.best, better ? k : sum.index};
    }
    static INLINE void put(typename Code::Entry* c, int* arg, Sum sum, bool negate) {
        *c = Code::decode(sum.best, negate);
        *arg = sum.index;
    }
};

// PlusTimes is MaxPlus with the ordinary arithmetic, for measuring one against the other.
template <class Code>
struct PlusTimes : MaxPlus<Code> {
    using Word = typename Code::Word;
    static constexpr int Unroll = 32 / sizeof(Word);

    static INLINE Word start() { return 0; }
    static INLINE void step(Word& sum, Word a, Word b, int) { sum = fma(a, b, sum); }
};

template <class Op, class Entry>
INLINE void multiply(const Work<Op>& work, Entry* c, int* arg, bool negate) {
    work.store([&](int row, int col, typename Op::Sum sum) {
        const Arg at = Arg(row) * work.cols + col;
        Op::put(c + at, arg + at, sum, negate);
    });
}

#define PACK(name, Code)                                                                                          \
    KERNEL(8) name(Code::Word* dst, const Code::Entry* src, int* alarm, Arg items, Arg steps, Arg itemStride,     \
                   Arg stepStride, Arg negate) {                                                                  \
        packFactor<Code>(dst, src, alarm, items, steps, itemStride, stepStride, negate);                          \
    }

#define PRODUCT(name, Op, Code, blocks)                                                                           \
    KERNEL(blocks) name(Code::Entry* c, int* arg, const Code::Word* left, const Code::Word* right, Arg rows,      \
                        Arg cols, Arg depth, Arg negate) {                                                        \
        multiply(Work<Op<Code>>{left, right, int(rows), int(cols), int(depth)}, c, arg, negate);                  \
    }

PACK(pack_f32, Floats<float>)
PACK(pack_f64, Floats<double>)
PACK(pack_i32, Integers<int>)
PACK(pack_i16, Integers<short>)

PRODUCT(product_f32, MaxPlus, Floats<float>, 4)
PRODUCT(product_f64, MaxPlus, Floats<double>, 2)
PRODUCT(product_i32, MaxPlus, Integers<int>, 4)

// Before Hopper, pairs take eight instructions or more, and it is faster to give each entry a word.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
PACK(pack_i16x2, ShortPairs)
PRODUCT(product_i16x2, MaxPlus, ShortPairs, 4)
#endif
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 900
PRODUCT(product_i16, MaxPlus, Integers<short>, 4)
#endif

PRODUCT(argmax_f32, ArgMaxPlus, Floats<float>, 3)
PRODUCT(argmax_f64, ArgMaxPlus, Floats<double>, 2)
PRODUCT(argmax_i32, ArgMaxPlus, Integers<int>, 3)
PRODUCT(argmax_i16, ArgMaxPlus, Integers<short>, 3)

PRODUCT(ordinary_f32, PlusTimes, Floats<float>, 4)
PRODUCT(ordinary_f64, PlusTimes, Floats<double>, 2)
