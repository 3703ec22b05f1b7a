// How matrix entries become the words that the tiled loop adds and compares, and back again.
// Min-plus entries are negated on the way in and out, so the loop only ever takes maxima.
//
// Each encoding has: Entry and Word; PerWord, the entries in a word; encode, which reports a forbidden entry
// through ok; decode; Zero, the word of the tropical zero; Floor, where a maximum starts; and addMax.
#pragma once
#include "tile.cuh"

template <class T>
struct Floats {
    using Entry = T;
    using Word = T;
    static constexpr int PerWord = 1;
    static constexpr Word Zero = -__builtin_huge_val(), Floor = Zero;

    static INLINE Word encode(Entry x, bool negate, bool& ok) {
        const Word w = negate ? -x : x;
        ok &= w < -Zero;
        return w;
    }

    // Adding zero turns −0 into +0, so the order in which equal sums were met cannot show.
    static INLINE Entry decode(Word w, bool negate) { return (negate ? -w : w) + T(0); }

    // A float's maximum is one instruction. A double's fmax is about eight; comparing and selecting is three.
    static INLINE float addMax(float a, float b, float best) { return fmaxf(a + b, best); }
    static INLINE double addMax(double a, double b, double best) { return a + b > best ? a + b : best; }
};

// With Q = 2^(bits−2), a finite entry, |x| < Q/2, becomes x + Q/2, in (0, Q), and the zero becomes −Q.
// So finite sums lie in (0, 2Q) and sums with the zero in [−2Q, 0): they are told apart, and none wraps.
template <class T>
struct Integers {
    using Entry = T;
    using Word = int;
    static constexpr int PerWord = 1;
    static constexpr int Q = 1 << (8 * sizeof(T) - 2);
    static constexpr Word Zero = -Q, Floor = 0;

    static INLINE Entry zeroEntry(bool negate) { return negate ? Q - 1 + Q : -Q - Q; }

    static INLINE Word encode(Entry x, bool negate, bool& ok) {
        if (x > -Q / 2 && x < Q / 2) return (negate ? -x : x) + Q / 2;
        ok &= x == zeroEntry(negate);
        return Zero;
    }

    static INLINE Entry decode(Word w, bool negate) { return w == Floor ? zeroEntry(negate) : negate ? Q - w : w - Q; }
    static INLINE Word addMax(Word a, Word b, Word best) { return __viaddmax_s32(a, b, best); }
};

// Two 16-bit entries, neighbours along k, share a word. Its halves gather the even and the odd steps.
struct ShortPairs : Integers<short> {
    static constexpr int PerWord = 2;

    static INLINE Word join(Word even, Word odd) { return unsigned(odd) << 16 | (even & 0xffff); }
    static INLINE Entry decode(Word w, bool negate) { return Integers::decode(max(w & 0xffff, w >> 16), negate); }
    static INLINE Word addMax(Word a, Word b, Word best) { return __viaddmax_s16x2(a, b, best); }
};
