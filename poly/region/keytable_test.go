package region

import (
	"math/rand/v2"
	"testing"
)

func TestKeyTableActsAsAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var table keyTable
	for range 3 {
		table.reset()
		want := map[string]int32{}
		for id := range int32(20_000) {
			key := []byte{byte(r.IntN(100)), byte(r.IntN(100))}
			if r.IntN(500) == 0 {
				key = make([]byte, r.IntN(3)<<chunkBits) // empty, or longer than a chunk
			}
			got, found := table.findOrAdd(key, id)
			if other, ok := want[string(key)]; found != ok || got != other {
				t.Fatalf("key %d: got %d, %v, want %d, %v", id, got, found, other, ok)
			} else if !ok {
				want[string(key)] = id
			}
		}
	}
}
