package cells

import (
	"encoding/binary"
	"math/bits"
)

type bitset []uint64

func newBitset(n int) bitset { return make(bitset, (n+63)/64) }

func (s bitset) grown(n int) bitset {
	for len(s)*64 < n {
		s = append(s, 0)
	}
	return s
}

func (s bitset) has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }
func (s bitset) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s bitset) remove(i int)   { s[i/64] &^= 1 << (i % 64) }

func (s bitset) removeRange(from, to int) {
	for from < to {
		n := min(to-from, 64-from%64)
		s[from/64] &^= lowBits(n) << (from % 64)
		from += n
	}
}

func (s bitset) intersect(t bitset) {
	for i := range s {
		s[i] &= t[i]
	}
}

func (s bitset) isWithin(t bitset) bool {
	for i, word := range s {
		if word&^t[i] != 0 {
			return false
		}
	}
	return true
}

func (s bitset) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// next returns the first member that is at least i, or 64·len(s).
func (s bitset) next(i int) int {
	for ; i < len(s)*64; i += 64 - i%64 {
		if rest := s[i/64] >> (i % 64); rest != 0 {
			return i + bits.TrailingZeros64(rest)
		}
	}
	return len(s) * 64
}

func (s bitset) all(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

func (s bitset) appendTo(key []byte) []byte {
	for _, word := range s {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	return key
}

func lowBits(n int) uint64 { return 1<<n - 1 }
