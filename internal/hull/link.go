package hull

import (
	"math/bits"
	"slices"
)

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
	for _, f := range s.cells {
		if !b.isVertical(f) {
			b.ties++
		}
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
	for i, f := range s.cells[:len(s.cells)-1] {
		s.focus(i, b.rank-3)
		for word, candidates := range s.candidates {
			for ; candidates != 0; candidates &= candidates - 1 {
				k := 64*word + bits.TrailingZeros64(candidates)
				if g := s.cells[k]; (i < len(b.newCells) || !b.areLinked(f, g)) && s.meetsInRidge(k, b.rank-3) {
					b.join(f, g)
				}
			}
		}
	}
}

func (b *builder) areLinked(f, g int32) bool {
	links := b.linksOf(f)
	if other := b.linksOf(g); len(other) < len(links) {
		links, g = other, f
	}
	return slices.ContainsFunc(links, func(next link) bool { return next.facet == g })
}

func (b *builder) join(f, g int32) { b.addLink(g, b.addLink(f, link{g, int32(len(b.linksOf(g)))})) }

// addLink gives the cell f one more link, and returns the link back.
func (b *builder) addLink(f int32, to link) link {
	c := &b.cells[b.facets[f].cell]
	c.links = append(c.links, to)
	return link{f, int32(len(c.links) - 1)}
}
