package region

import (
	"bytes"
	"hash/maphash"
	"sync"

	"github.com/tropic/tropic/poly/region/internal/cells"
)

// A facetMatcher pairs the regions on the two sides of a facet.
type facetMatcher struct {
	mutex   sync.Mutex
	waiting map[string]int32 // unmatched facets between tasks
	matched func(a, b int)   // called under the mutex
}

func newFacetMatcher(matched func(a, b int)) *facetMatcher {
	return &facetMatcher{waiting: map[string]int32{}, matched: matched}
}

// A localMatcher is one goroutine's side of a facetMatcher.
type localMatcher struct {
	shared *facetMatcher
	task   keyTable
	pairs  [][2]int32
	key    []byte
}

func (m *facetMatcher) local() *localMatcher {
	return &localMatcher{shared: m, task: keyTable{seed: maphash.MakeSeed()}}
}

// offer matches a facet of region id with its other side, if that comes with the same label.
func (m *localMatcher) offer(id int, f *cells.Facet, label []byte) {
	if !f.Inner() {
		return
	}
	m.key = append(f.AppendKey(m.key[:0]), label...)
	var other int32
	var found bool
	if f.WithinTask() {
		other, found = m.task.findOrAdd(m.key, int32(id))
	} else {
		other, found = m.shared.takeOrAdd(m.key, int32(id))
	}
	if found && f.Confirm() {
		m.pairs = append(m.pairs, [2]int32{other, int32(id)})
	}
}

func (m *facetMatcher) takeOrAdd(key []byte, id int32) (other int32, found bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if other, found = m.waiting[string(key)]; found {
		delete(m.waiting, string(key))
	} else {
		m.waiting[string(key)] = id
	}
	return other, found
}

func (m *localMatcher) endTask() {
	m.shared.mutex.Lock()
	defer m.shared.mutex.Unlock()
	for _, pair := range m.pairs {
		m.shared.matched(int(pair[0]), int(pair[1]))
	}
	m.pairs = m.pairs[:0]
	m.task.reset()
}

// A keyTable maps bytes to a region. Unlike a Go map it allocates nothing for a key, and most keys are never found.
type keyTable struct {
	seed    maphash.Seed
	slots   []int32 // 1 + the place of an entry, or 0; a power of two in number
	entries []keyEntry
	keys    []byte
}

type keyEntry struct {
	start  int
	hash   uint32
	length uint32
	id     int32
}

func (t *keyTable) reset() {
	t.slots, t.entries, t.keys = t.slots[:0], t.entries[:0], t.keys[:0]
}

func (t *keyTable) findOrAdd(key []byte, id int32) (other int32, found bool) {
	if 2*len(t.entries) >= len(t.slots) {
		t.slots = append(t.slots[:0], make([]int32, max(256, 4*len(t.slots)))...)
		for i, e := range t.entries {
			*t.slot(e.hash, nil) = int32(i + 1)
		}
	}
	hash := uint32(maphash.Bytes(t.seed, key))
	slot := t.slot(hash, key)
	if *slot != 0 {
		return t.entries[*slot-1].id, true
	}
	t.entries, t.keys = append(t.entries, keyEntry{len(t.keys), hash, uint32(len(key)), id}), append(t.keys, key...)
	*slot = int32(len(t.entries))
	return 0, false
}

// slot returns the slot that has key, or else the empty one for it.
func (t *keyTable) slot(hash uint32, key []byte) *int32 {
	for i := hash; ; i++ {
		slot := &t.slots[int(i)&(len(t.slots)-1)]
		if *slot == 0 {
			return slot
		}
		if e := &t.entries[*slot-1]; e.hash == hash && bytes.Equal(t.keys[e.start:][:e.length], key) {
			return slot
		}
	}
}
