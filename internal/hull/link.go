package hull

import (
	"math/bits"
	"slices"
)

// The facets that hold the latest point are linked to each other here.

// An openRidge is a ridge of a new simplex, in a hash table where it waits for the simplex across it.
type openRidge struct {
	hash  uint32
	facet int32 // one more than the facet, so that 0 is an empty entry
	slot  int32
}

// scramble gives a point a hash. That of a ridge is the sum over its points.
func scramble(p int32) uint32 {
	high, low := bits.Mul64(uint64(p)+0x243f6a8885a308d3, uint64(p)*0x9e3779b97f4a7c15+0x13198a2e03707345)
	return uint32((high ^ low) >> 32)
}

// linkSimplices joins the new simplices that share a ridge.
func (b *builder) linkSimplices() {
	width := b.rank - 2
	size := 1 << bits.Len(uint(2*width*len(b.newSimplices)))
	b.table = zeroed(b.table, size)
	table, mask := b.table, uint32(size-1)
	for _, f := range b.newSimplices {
		points, links := b.simplexPoints(f)[:width], b.simplexLinks(f)
		var total uint32
		for _, p := range points {
			total += scramble(p)
		}
		for slot, p := range points {
			hash := total - scramble(p)
			for at := hash & mask; ; at = (at + 1) & mask {
				entry := &table[at]
				if entry.facet == 0 {
					*entry = openRidge{hash, f + 1, int32(slot)}
					break
				}
				if g := entry.facet - 1; entry.hash == hash && sameRidge(points, slot, b.simplexPoints(g), int(entry.slot)) {
					links[slot], b.simplexLinks(g)[entry.slot] = link{g, entry.slot}, link{f, int32(slot)}
					break
				}
			}
		}
	}
}

// sameRidge reports whether a without its element i is how b without its element k begins.
func sameRidge(a []int32, i int, b []int32, k int) bool {
	var differ int32
	for at := range len(a) - 1 {
		differ |= a[at+int(uint(i-1-at)>>(bits.UintSize-1))] ^ b[at+int(uint(k-1-at)>>(bits.UintSize-1))]
	}
	return differ == 0
}

// zeroed returns n zeros, in the storage of s if they fit.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// A star records which of the cells at the latest point hold each point of the visible facets.
// Apart from the latest point, every new ridge consists of such points.
type star struct {
	cells   []int32  // the new ones, then the coplanar ones
	points  []int32  // of the visible facets
	place   []int32  // for each point of the hull, one more than its index in points, or 0
	words   int      // in a set of cells
	holders []uint64 // a set of cells for each place
	members []int32  // the places in each cell, back to back
	starts  []int    // where each cell's members begin
	common  []uint64 // scratch
	atLeast []uint64 // scratch
}

func (s *star) holding(place int32) []uint64 { return s.holders[int(place)*s.words:][:s.words] }

func (s *star) membersOf(i int) []int32 { return s.members[s.starts[i]:s.starts[i+1]] }

func (b *builder) fillStar() {
	s := &b.star
	if s.place == nil {
		s.place = make([]int32, len(b.source))
	}
	s.cells, s.points = append(append(s.cells[:0], b.newCells...), b.coplanar...), s.points[:0]
	for _, f := range b.visible {
		for _, p := range b.pointsOf(f) {
			if s.place[p] == 0 {
				s.points = append(s.points, p)
				s.place[p] = int32(len(s.points))
			}
		}
	}
	s.words = (len(s.cells) + 63) / 64
	s.holders = zeroed(s.holders, (len(s.points)+1)*s.words)
	s.members, s.starts = s.members[:0], append(s.starts[:0], 0)
	for i, f := range s.cells {
		if points := b.pointsOf(f); len(points) > searchRatio*len(s.points) {
			for _, p := range s.points {
				if _, found := slices.BinarySearch(points, p); found {
					s.members = append(s.members, s.place[p])
				}
			}
		} else {
			for _, p := range points {
				if place := s.place[p]; place != 0 {
					s.members = append(s.members, place)
				}
			}
		}
		s.starts = append(s.starts, len(s.members))
		for _, place := range s.membersOf(i) {
			s.holders[int(place)*s.words+i/64] |= 1 << (i % 64)
		}
	}
}

// linkCells gives the cells at p their new neighbours, and adds p to the coplanar ones.
func (b *builder) linkCells(p int32) {
	b.fillStar()
	s := &b.star
	for _, f := range b.newSimplices {
		for slot, next := range b.simplexLinks(f) {
			if next == noLink {
				g := s.cellAcross(b.simplexPoints(f)[:b.rank-2], slot)
				b.simplexLinks(f)[slot] = b.addLink(g, link{f, int32(slot)})
			}
		}
	}
	if b.rank > 3 {
		b.linkStar()
	} else if len(s.cells) == 2 { // two sides of a polygon have grown to meet at p
		b.join(s.cells[0], s.cells[1])
	}
	for _, point := range s.points {
		s.place[point] = 0
	}
	for _, g := range b.coplanar {
		c := &b.cells[b.facets[g].cell]
		c.points = append(c.points, p)
	}
}

// linkStar joins the cells of the star that have come to share a ridge.
func (b *builder) linkStar() {
	s := &b.star
	for i, f := range s.cells {
		for word, candidates := range s.sharing(i, b.rank-3) {
			for ; candidates != 0; candidates &= candidates - 1 {
				k := 64*word + bits.TrailingZeros64(candidates)
				if g := s.cells[k]; s.meetInRidge(i, k) && (i < len(b.newCells) || !b.areLinked(f, g)) {
					b.join(f, g)
				}
			}
		}
	}
}

func (b *builder) join(f, g int32) { b.addLink(g, b.addLink(f, link{g, int32(len(b.linksOf(g)))})) }

// addLink gives the cell f one more link, and returns the link back.
func (b *builder) addLink(f int32, to link) link {
	c := &b.cells[b.facets[f].cell]
	c.links = append(c.links, to)
	return link{f, int32(len(c.links) - 1)}
}

func (b *builder) areLinked(f, g int32) bool {
	if len(b.linksOf(f)) > len(b.linksOf(g)) {
		f, g = g, f
	}
	return slices.ContainsFunc(b.linksOf(f), func(next link) bool { return next.facet == g })
}

// cellAcross returns the one cell that holds all the points but one of a ridge of the horizon.
func (s *star) cellAcross(points []int32, except int) int32 {
	for word := 0; ; word++ {
		common := ^uint64(0)
		for i, p := range points {
			if i != except {
				common &= s.holding(s.place[p])[word]
			}
		}
		if common != 0 {
			return s.cells[64*word+bits.TrailingZeros64(common)]
		}
	}
}

// sharing returns the set of cells after cell i that have count or more members in common with it.
func (s *star) sharing(i, count int) []uint64 {
	s.common = zeroed(s.common, s.words)
	for word := i / 64; word < s.words; word++ {
		s.atLeast = zeroed(s.atLeast, count)
		for _, place := range s.membersOf(i) {
			holders := s.holders[int(place)*s.words+word]
			carry := holders
			for n, set := range s.atLeast {
				s.atLeast[n], carry = set|carry, set&holders
			}
		}
		s.common[word] = s.atLeast[count-1]
	}
	s.common[i/64] &= ^uint64(1) << (i % 64)
	return s.common
}

// meetInRidge reports whether no third cell holds all that cells i and k share. If they share enough points
// for a ridge, no simplex can: those points would be one of its ridges, which only two facets hold.
func (s *star) meetInRidge(i, k int) bool {
	if len(s.membersOf(i)) > len(s.membersOf(k)) {
		i, k = k, i
	}
	holders, words, count := s.holders, s.words, 0
	for word := range words {
		common := ^uint64(0)
		for _, place := range s.membersOf(i) {
			at := int(place) * words
			common &= holders[at+word] | (holders[at+k>>6]>>(k&63)&1 - 1)
		}
		if count += bits.OnesCount64(common); count > 2 {
			return false
		}
	}
	return true
}
