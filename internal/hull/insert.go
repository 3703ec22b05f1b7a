package hull

import "slices"

// insert adds point p, unless it is already inside the hull or on its boundary. Facets that p can see go,
// those that it is coplanar with grow to hold it, and each other ridge of the horizon gives a new one.
func (b *builder) insert(p int32) {
	seen, outside := b.locate(p)
	if !outside {
		b.start = seen
		return
	}
	b.visible = append(b.visible[:0], seen)
	b.coplanar, b.torn, b.newSimplices, b.newCells = b.coplanar[:0], b.torn[:0], b.newSimplices[:0], b.newCells[:0]
	for i := 0; i < len(b.visible); i++ {
		f := b.visible[i]
		for slot, next := range b.linksOf(f) {
			g := &b.facets[next.facet]
			if g.tested != p && b.test(next.facet, p) > 0 {
				b.visible = append(b.visible, next.facet)
			}
			if g.side < 0 {
				b.raise(link{f, int32(slot)}, next, p)
			} else if g.side == 0 {
				b.torn = append(b.torn, link{f, int32(slot)})
				if !g.listed {
					g.listed, b.coplanar = true, append(b.coplanar, next.facet)
				}
			}
		}
	}
	b.linkSimplices()
	if len(b.coplanar)+len(b.newCells) > 0 {
		b.openCoplanar()
		b.linkCells(p)
	}
	for _, f := range b.visible {
		b.remove(f)
	}
	b.chooseStart()
}

func (b *builder) test(f, p int32) int8 {
	side := b.numbers.side(f, p)
	state := &b.facets[f]
	state.tested, state.side, state.listed = p, side, false
	return side
}

// locate returns a facet that p can see, or else one that is close to p. The walk is the simplex method on
// the polar polyhedron, so it cannot cycle, and where it stops no facet at all is visible.
func (b *builder) locate(p int32) (f int32, outside bool) {
	if f = b.start; b.test(f, p) > 0 {
		return f, true
	}
	for moved := true; moved; {
		moved = false
		for _, next := range b.linksOf(f) {
			g := next.facet
			if b.facets[g].tested == p {
				continue
			}
			if b.test(g, p) > 0 {
				return g, true
			}
			if !b.isVertical(g) && b.numbers.nearer(g, f) {
				f, moved = g, true
				break
			}
		}
	}
	return f, false
}

// chooseStart begins the next walk beside the latest point.
func (b *builder) chooseStart() {
	for _, facets := range [...][]int32{b.newSimplices, b.newCells, b.coplanar} {
		for _, f := range facets {
			if !b.isVertical(f) {
				b.start = f
				return
			}
		}
	}
}

// raise makes the facet through p and the ridge between a visible and a hidden facet.
func (b *builder) raise(visible, hidden link, p int32) {
	f := b.newFacet()
	b.made++
	near, far := visible, hidden // near is the simpler of the two
	if !b.facets[near.facet].cofactors && b.facets[far.facet].cell == simplex {
		near, far = far, near
	}
	points, last := b.simplexPoints(f), b.rank-2
	if b.facets[near.facet].cell == simplex {
		old := b.simplexPoints(near.facet)
		for i := range last {
			points[i] = old[i+int(uint32(near.slot-1-int32(i))>>31)] // skips the slot, without a branch
		}
	} else {
		b.ridge = intersect(b.ridge[:0], b.pointsOf(near.facet), b.pointsOf(far.facet))
		if copy(points, b.ridge); len(b.ridge) > last {
			b.ridge = append(b.ridge, p)
			b.widen(f, b.ridge, []link{hidden})
		}
	}
	if b.facets[f].cell == simplex {
		links := b.simplexLinks(f)
		for i := range links {
			links[i] = noLink
		}
		points[last], links[last] = p, hidden
		b.linksOf(hidden.facet)[hidden.slot] = link{f, int32(last)}
		b.newSimplices = append(b.newSimplices, f)
	} else {
		b.linksOf(hidden.facet)[hidden.slot] = link{f, 0}
		b.newCells = append(b.newCells, f)
	}
	if b.facets[near.facet].cofactors {
		b.facets[f].cofactors = true
		b.numbers.rotate(f, near.facet, far.facet, b.simplexPoints(near.facet)[near.slot])
	} else {
		b.numbers.rotateTied(f, visible.facet, hidden.facet)
	}
}

// openCoplanar makes the coplanar facets cells, and cuts their links to visible ones.
func (b *builder) openCoplanar() {
	for _, g := range b.coplanar {
		if b.facets[g].cell == simplex {
			b.widen(g, b.simplexPoints(g), b.simplexLinks(g))
		}
	}
	for _, from := range b.torn {
		to := b.linksOf(from.facet)[from.slot]
		c := &b.cells[b.facets[to.facet].cell]
		last := len(c.links) - 1
		moved := c.links[last]
		b.linksOf(moved.facet)[moved.slot] = to
		c.links[to.slot] = moved
		c.links = c.links[:last]
	}
}

// searchRatio is how much longer a sorted list must be for bisection to beat a scan.
const searchRatio = 12

// intersect appends the common elements of two increasing lists to dst, which may be the start of either.
func intersect[T int | int32](dst, a, b []T) []T {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(b) > searchRatio*len(a) {
		for _, x := range a {
			at, found := slices.BinarySearch(b, x)
			if b = b[at:]; found {
				dst = append(dst, x)
			}
		}
		return dst
	}
	at := 0
	for _, x := range a {
		for at < len(b) && b[at] < x {
			at++
		}
		if at < len(b) && b[at] == x {
			dst = append(dst, x)
		}
	}
	return dst
}
