package region

import "math"

// overlapping marks the regions whose sketch meets another's. It may mark a few more, but never fewer.
func overlapping(sketches []sketch) (marked []bool, found bool) {
	// The sweep goes by the low end of A. It keeps one growing rectangle for each cluster, so that
	// a large group of equal maps costs no more than so many distinct ones.
	type cluster struct {
		aLo, aHi, bLo, bHi float64
		member             uint32
	}
	marked = make([]bool, len(sketches))
	var open []cluster
	for _, key := range sortedByLowEnd(sketches) {
		id := uint32(key)
		s, sweep := sketches[id], float64(fromOrdered(uint32(key>>32)))
		err := float64(s.Err)
		bErr := err + math.Abs(float64(s.B))*0x1p-22
		this := cluster{s.A - err, s.A + err, float64(s.B) - bErr, float64(s.B) + bErr, id}
		kept := open[:0]
		for _, c := range open {
			switch {
			case c.aHi < sweep:
			case c.aLo <= this.aHi && this.aLo <= c.aHi && c.bLo <= this.bHi && this.bLo <= c.bHi:
				marked[id], marked[c.member], found = true, true, true
				this = cluster{min(c.aLo, this.aLo), max(c.aHi, this.aHi), min(c.bLo, this.bLo), max(c.bHi, this.bHi), id}
			default:
				kept = append(kept, c)
			}
		}
		open = append(kept, this) //nolint:gocritic // kept is a prefix of open
	}
	return marked, found
}

// sortedByLowEnd returns, in increasing order, a float32 at most A − Err above each sketch's index.
func sortedByLowEnd(sketches []sketch) []uint64 {
	const digitBits = 11
	keys, spare := make([]uint64, len(sketches)), make([]uint64, len(sketches))
	for i, s := range sketches {
		low := s.A - float64(s.Err)
		keys[i] = uint64(ordered(float32(low-math.Abs(low)*0x1p-22-math.SmallestNonzeroFloat32)))<<32 | uint64(i)
	}
	for shift := 32; shift < 64; shift += digitBits { // a radix sort: comparing would cost more than the walk
		var starts [1<<digitBits + 1]uint32
		for _, key := range keys {
			starts[key>>shift%(1<<digitBits)+1]++
		}
		for digit := range 1 << digitBits {
			starts[digit+1] += starts[digit]
		}
		for _, key := range keys {
			at := &starts[key>>shift%(1<<digitBits)]
			spare[*at] = key
			*at++
		}
		keys, spare = spare, keys
	}
	return keys
}

// ordered maps floats to integers in the same order.
func ordered(x float32) uint32 {
	bits := math.Float32bits(x)
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}

func fromOrdered(key uint32) float32 {
	return math.Float32frombits(key ^ (uint32(int32(^key)>>31) | 1<<31))
}
