package hull

import (
	"errors"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// A builder is the hull of the points inserted so far, as a graph of facets. Points are numbered in order of
// insertion, so a facet's list of points stays sorted when the newest is appended. The list holds every
// inserted point on the facet, even one that has stopped being a vertex.
type builder struct {
	frame   *frame
	numbers arithmetic
	rank    int     // the length of a vector; a simplex has rank − 1 points
	source  []int32 // the caller's index of each point

	facets []facet
	points []int32 // rank − 1 for each facet, used if it is a simplex
	links  []link  // likewise; link i is across the ridge that lacks point i
	cells  []cell  // for facets with more points
	start  int32   // where the next walk begins

	freeFacets, freeCells []int32

	// The facets that the latest point affects.
	visible, coplanar, newSimplices, newCells []int32
	torn                                      []link // from visible facets to coplanar ones
	ridge                                     []int32
	table                                     []openRidge
	star                                      star

	made, ties int // how many facets were made, and how many times a cell that is not vertical was made or grew
}

type facet struct {
	cell      int32 // an index into cells, or one of the constants below
	tested    int32 // the point whose side is known
	side      int8
	listed    bool // already among the coplanar facets
	cofactors bool // a simplex whose normal is its vector of cofactors
}

const (
	simplex int32 = -1
	unused  int32 = -2
)

// A cell holds the lists of a facet that is not a simplex.
type cell struct {
	points []int32
	links  []link
}

// A link leads to a neighbouring facet, whose link number slot leads back.
type link struct{ facet, slot int32 }

var noLink = link{-1, -1}

// newBuilder starts from the simplex at the front of order. With heights, the downward ray is its first point.
// Without, point 0 is not a point of the hull, but only its centre.
func newBuilder(f *frame, order []int32) *builder {
	b := &builder{frame: f, rank: f.rank(), source: append([]int32{int32(len(order))}, order...)}
	b.numbers = newArithmetic(f, len(b.source))
	b.reserve(b.rank + f.likelyFacets())
	v := make([]rat.Rat, b.rank)
	for p := 1; p < len(b.source); p++ {
		f.vector(v, int(b.source[p]))
		b.numbers.setPoint(int32(p), v)
	}
	corners := linalg.Matrix(b.rank, b.rank)
	for i, corner := range corners {
		f.vector(corner, int(b.source[int(b.first())+i]))
	}
	centre := corners[0]
	if !f.lifted() {
		for _, corner := range corners[1:] {
			centre = linalg.AddScaled(centre, rat.Int(1), corner)
		}
	}
	b.numbers.setPoint(0, centre)
	b.addSimplex(corners)
	return b
}

// likelyFacets is about what a subdivision needs if every point is a vertex, within reason.
func (f *frame) likelyFacets() int {
	n := len(f.points)
	if f.lifted() && len(f.axes) > 2 {
		return min(n*n/4, n*7<<(2*min(len(f.axes)-3, 3)), 1<<17)
	}
	return min(2*n+n/16, 1<<22)
}

// first is the first point of the hull.
func (b *builder) first() int32 {
	if b.frame.lifted() {
		return 0
	}
	return 1
}

// addSimplex makes facet i the one opposite corner i.
func (b *builder) addSimplex(corners [][]rat.Rat) {
	for i, normal := range linalg.Cofactors(corners) {
		f := b.newFacet()
		b.facets[f].cofactors = true
		if rat.Dot(normal, corners[i]).Sign() > 0 {
			for j, x := range normal {
				normal[j] = x.Neg()
			}
		}
		b.numbers.setNormal(f, normal)
		for slot := range int32(b.rank - 1) {
			other := link{slot, f - 1}
			if slot >= f {
				other = link{slot + 1, f}
			}
			b.pointsOf(f)[slot], b.linksOf(f)[slot] = b.first()+other.facet, other
		}
	}
}

func (b *builder) reserve(facets int) {
	b.facets = grown(b.facets, facets)[:len(b.facets)]
	b.points = grown(b.points, facets*(b.rank-1))
	b.links = grown(b.links, facets*(b.rank-1))
	b.numbers.reserve(facets)
}

func (b *builder) newFacet() int32 {
	var f int32
	if last := len(b.freeFacets) - 1; last >= 0 {
		f, b.freeFacets = b.freeFacets[last], b.freeFacets[:last]
	} else {
		if len(b.facets) == cap(b.facets) {
			b.reserve(2 * len(b.facets))
		}
		f, b.facets = int32(len(b.facets)), b.facets[:len(b.facets)+1]
	}
	b.facets[f] = facet{cell: simplex}
	return f
}

// widen moves the given points and links of f into a cell, where they can grow.
func (b *builder) widen(f int32, points []int32, links []link) {
	var c int32
	if last := len(b.freeCells) - 1; last >= 0 {
		c, b.freeCells = b.freeCells[last], b.freeCells[:last]
	} else {
		room := 2 * max(len(points), b.rank)
		c, b.cells = int32(len(b.cells)), append(b.cells, cell{points: make([]int32, room), links: make([]link, 2*b.rank)})
	}
	b.cells[c] = cell{points: append(b.cells[c].points[:0], points...), links: append(b.cells[c].links[:0], links...)}
	b.facets[f].cell, b.facets[f].cofactors = c, false
}

func (b *builder) remove(f int32) {
	if c := b.facets[f].cell; c != simplex {
		b.freeCells = append(b.freeCells, c)
	}
	b.facets[f].cell = unused
	b.freeFacets = append(b.freeFacets, f)
}

func (b *builder) simplexPoints(f int32) []int32 { return b.points[int(f)*(b.rank-1):][:b.rank-1] }

func (b *builder) simplexLinks(f int32) []link { return b.links[int(f)*(b.rank-1):][:b.rank-1] }

func (b *builder) pointsOf(f int32) []int32 {
	if c := b.facets[f].cell; c >= 0 {
		return b.cells[c].points
	}
	return b.simplexPoints(f)
}

func (b *builder) linksOf(f int32) []link {
	if c := b.facets[f].cell; c >= 0 {
		return b.cells[c].links
	}
	return b.simplexLinks(f)
}

// isVertical reports whether f holds the downward ray.
func (b *builder) isVertical(f int32) bool { return b.pointsOf(f)[0] == 0 }

var errManyTies = errors.New("too many ties for a random order")

// hasManyTies reports whether [boxOrder] promises to be quicker than going on in random order.
func (b *builder) hasManyTies() bool {
	return b.rank > 6 && b.made > 2000 && 32*b.ties > b.made
}
