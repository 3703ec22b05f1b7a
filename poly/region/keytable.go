package region

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
)

// A keyTable maps bytes to a region. It is far more compact than a Go map of strings, which matters because
// most keys are never found. Its zero value is empty.
type keyTable struct {
	slots  []uint64 // a power of two in number: 0, or the top of a hash above 1 + the place of an entry
	count  int
	chunks [][]byte // of entries, each a region, a length and a key; chunks never move, so growth leaves no garbage
}

const (
	chunkBits = 16
	placeBits = 40
	placeMask = 1<<placeBits - 1
)

var keySeed = maphash.MakeSeed()

func (t *keyTable) reset() { t.slots, t.count, t.chunks = t.slots[:0], 0, t.chunks[:0] }

func (t *keyTable) findOrAdd(key []byte, id int32) (other int32, found bool) {
	if 4*t.count >= 3*len(t.slots) {
		t.grow()
	}
	hash := maphash.Bytes(keySeed, key)
	for i := hash; ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if *slot == 0 {
			*slot = hash&^placeMask | t.add(key, id)
			return 0, false
		}
		if (*slot^hash)&^placeMask == 0 {
			if other, stored, _ := t.entry(*slot & placeMask); bytes.Equal(stored, key) {
				return other, true
			}
		}
	}
}

// add stores an entry, and returns 1 + its place.
func (t *keyTable) add(key []byte, id int32) uint64 {
	last, size := len(t.chunks)-1, 4+binary.MaxVarintLen32+len(key)
	if last < 0 || len(t.chunks[last])+size >= 1<<chunkBits {
		if last++; last < cap(t.chunks) && t.chunks[:last+1][last] != nil {
			t.chunks = append(t.chunks, t.chunks[:last+1][last][:0])
		} else {
			t.chunks = append(t.chunks, make([]byte, 0, 1<<chunkBits))
		}
	}
	chunk := t.chunks[last]
	t.chunks[last] = append(binary.AppendUvarint(binary.LittleEndian.AppendUint32(chunk, uint32(id)), uint64(len(key))), key...)
	t.count++
	return 1 + uint64(last)<<chunkBits + uint64(len(chunk))
}

func (t *keyTable) entry(place uint64) (id int32, key []byte, size int) {
	data := t.chunks[(place-1)>>chunkBits][(place-1)%(1<<chunkBits):]
	length, n := binary.Uvarint(data[4:])
	return int32(binary.LittleEndian.Uint32(data)), data[4+n:][:length], 4 + n + int(length)
}

func (t *keyTable) grow() {
	t.slots = append(t.slots[:0], make([]uint64, max(1024, 2*len(t.slots)))...)
	for c, chunk := range t.chunks {
		for at := 0; at < len(chunk); {
			place := 1 + uint64(c)<<chunkBits + uint64(at)
			_, key, size := t.entry(place)
			hash := maphash.Bytes(keySeed, key)
			i := hash
			for t.slots[i&uint64(len(t.slots)-1)] != 0 {
				i++
			}
			t.slots[i&uint64(len(t.slots)-1)], at = hash&^placeMask|place, at+size
		}
	}
}
