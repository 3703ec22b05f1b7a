package region

import (
	"sync"

	"github.com/tropic/tropic/poly/region/internal/cells"
)

// A facetMatcher pairs the regions on the two sides of a facet.
type facetMatcher struct {
	mutex   sync.Mutex
	between keyTable       // facets between tasks
	matched func(a, b int) // called under the mutex
}

func newFacetMatcher(matched func(a, b int)) *facetMatcher {
	return &facetMatcher{matched: matched}
}

// A localMatcher is one goroutine's side of a facetMatcher.
type localMatcher struct {
	shared *facetMatcher
	task   keyTable
	pairs  [][2]int32
	key    []byte
}

func (m *facetMatcher) local() *localMatcher {
	return &localMatcher{shared: m}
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
		m.shared.mutex.Lock()
		other, found = m.shared.between.findOrAdd(m.key, int32(id))
		m.shared.mutex.Unlock()
	}
	if found && f.Confirm() {
		m.pairs = append(m.pairs, [2]int32{other, int32(id)})
	}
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
