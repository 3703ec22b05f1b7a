package hull

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// gridPoints draws distinct points of a small grid, where ties are the rule.
func gridPoints(random *rand.Rand, n, dim, side int) (points [][]rat.Rat) {
	for range n {
		p := make([]rat.Rat, dim)
		for j := range p {
			p[j] = rat.Int(int64(random.IntN(side)))
		}
		if !slices.ContainsFunc(points, func(q []rat.Rat) bool { return linalg.Compare(p, q) == 0 }) {
			points = append(points, p)
		}
	}
	return points
}

func tiedHeights(random *rand.Rand, points [][]rat.Rat) []rat.Rat {
	curvature, noise := rat.Int(-int64(random.IntN(3))), 1+random.IntN(3)
	heights := make([]rat.Rat, len(points))
	for i, p := range points {
		heights[i] = rat.Dot(p, p).Mul(curvature).Add(rat.Int(int64(random.IntN(noise))))
	}
	return heights
}

// homogeneous returns the vectors (1, point, height), then the downward ray if there are heights.
func homogeneous(points [][]rat.Rat, heights []rat.Rat) (vectors [][]rat.Rat) {
	for i, p := range points {
		if vectors = append(vectors, slices.Concat(rat.Ints(1), p)); heights != nil {
			vectors[i] = append(vectors[i], heights[i])
		}
	}
	if heights != nil {
		vectors = append(vectors, append(make([]rat.Rat, len(points[0])+1), rat.Int(-1)))
	}
	return vectors
}

func chosen(vectors [][]rat.Rat, set uint) (rows [][]rat.Rat) {
	for ; set != 0; set &= set - 1 {
		rows = append(rows, vectors[bits.TrailingZeros(set)])
	}
	return rows
}

// bruteFaces tries every hyperplane through the vectors, and closes the facets under intersection.
// It returns the dimension of each proper face, by the set of all vectors on it.
func bruteFaces(vectors [][]rat.Rat) map[uint]int {
	rank, faces := len(linalg.Pivots(vectors)), make(map[uint]int)
	for set := range uint(1) << len(vectors) {
		if bits.OnesCount(set) != rank-1 || len(linalg.Pivots(chosen(vectors, set))) != rank-1 {
			continue
		}
		for _, normal := range linalg.Kernel(chosen(vectors, set), len(vectors[0])) {
			var sides [3]uint
			for i, v := range vectors {
				sides[rat.Dot(normal, v).Sign()+1] |= 1 << i
			}
			if (sides[0] == 0) != (sides[2] == 0) {
				faces[sides[1]] = 0
			}
		}
	}
	for _, facet := range slices.Collect(maps.Keys(faces)) {
		for _, face := range slices.Collect(maps.Keys(faces)) {
			faces[face&facet] = 0
		}
	}
	delete(faces, 0)
	for face := range faces {
		faces[face] = len(linalg.Pivots(chosen(vectors, face))) - 1
	}
	return faces
}

func mustHull(t *testing.T, points [][]rat.Rat, heights []rat.Rat) *Hull {
	t.Helper()
	h, err := New(t.Context(), points, heights)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestFacesMatchBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 1200 {
		points := gridPoints(random, 1+random.IntN(11), 1+random.IntN(4), 2+random.IntN(3))
		var heights []rat.Rat
		if round%2 == 0 {
			heights = tiedHeights(random, points)
		}
		all, vertices := bruteFaces(homogeneous(points, heights)), uint(0)
		for face, dim := range all {
			if dim == 0 {
				vertices |= face
			}
		}
		want, got := make(map[uint]int), make(map[uint]int)
		for face, dim := range all {
			if face>>len(points) == 0 {
				want[face&vertices] = dim
			}
		}
		if err := mustHull(t, points, heights).Faces(t.Context(), 9, func(f Face) bool {
			var set uint
			for _, v := range f.Vertices {
				set |= 1 << v
			}
			if _, again := got[set]; again {
				t.Errorf("the face %v came twice", f.Vertices)
			}
			got[set] = f.Dim
			return true
		}); err != nil || !maps.Equal(got, want) {
			t.Fatalf("points %v, heights %v: %v\n%s", points, heights, err, cmp.Diff(want, got))
		}
	}
}

// certify checks that each normal supports the hull at just its facet, and Euler's relation.
func certify(t *testing.T, h *Hull, points [][]rat.Rat, heights []rat.Rat) {
	t.Helper()
	vectors := homogeneous(points, heights)
	normal := make([]rat.Rat, len(vectors[0]))
	for f, on := range h.Facets {
		h.Normal(normal[1:], f)
		normal[0] = rat.Dot(normal[1:], vectors[on[0]][1:]).Neg()
		for i, v := range vectors {
			side := rat.Dot(normal, v).Sign()
			if side > 0 || (side == 0 && (i == len(points) || slices.Contains(h.Vertices, i))) != slices.Contains(on, i) {
				t.Fatalf("points %v, heights %v: point %d is on side %d of the facet %v", points, heights, i, side, on)
			}
		}
	}
	counts, _ := h.FVector(t.Context())
	if heights == nil {
		counts = append(counts, 1)
	}
	euler := 0
	for dim, count := range counts {
		euler += count * (1 - dim%2*2)
	}
	if euler != 1 {
		t.Fatalf("points %v, heights %v: the f-vector %v breaks Euler's relation", points, heights, counts)
	}
}

func TestOrdersAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for round := range 90 {
		dim := 1 + round/2%6
		points := gridPoints(random, []int{200, 200, 150, 90, 50, 36}[dim-1], dim, 2+random.IntN([]int{300, 15, 6, 3, 2, 2}[dim-1]))
		var heights []rat.Rat
		if round%2 == 0 {
			heights = tiedHeights(random, points)
		}
		var facets [2][][]int
		for k, order := range [][]int32{scatteredOrder(points), boxOrder(points)} {
			h := new(Hull)
			b, err := h.insertAll(t.Context(), points, heights, order, false)
			if err != nil {
				t.Fatal(err)
			}
			h.Vertices = b.findVertices()
			h.collect(b)
			certify(t, h, points, heights)
			facets[k] = h.Facets
		}
		if diff := cmp.Diff(facets[0], facets[1]); diff != "" {
			t.Fatalf("points %v, heights %v:\n%s", points, heights, diff)
		}
	}
}

// A linear map keeps the faces while the numbers pass through every width, and the limits between them.
func TestEveryArithmeticAgrees(t *testing.T) {
	random, used := rand.New(rand.NewPCG(3, 3)), make(map[string]int)
	for round := range 400 {
		dim := 1 + random.IntN(3)
		points := gridPoints(random, 30, dim, 5)
		heights := tiedHeights(random, points)
		factor := func() rat.Rat {
			n := rat.Int(1)
			for range round * 3 / 4 / (dim + 1) {
				n = n.Add(n).Add(rat.Int(int64(random.IntN(2) * (round % 3))))
			}
			return n
		}
		want, stretch := mustHull(t, points, heights).Facets, factor()
		slope := make([]rat.Rat, dim)
		for j := range slope {
			slope[j] = factor().Quo(rat.Int(int64(1 + round%2*6)))
		}
		for i, p := range points {
			heights[i] = heights[i].Mul(stretch).Add(rat.Dot(p, slope))
			for j := range p {
				p[j] = p[j].Mul(slope[j])
			}
		}
		h := mustHull(t, points, heights)
		certify(t, h, points, heights)
		if used[fmt.Sprintf("%T", h.numbers)]++; !cmp.Equal(h.Facets, want) {
			t.Fatalf("points %v, heights %v:\n%s", points, heights, cmp.Diff(want, h.Facets))
		}
	}
	if len(used) != 4 {
		t.Errorf("the arithmetics used were %v", used)
	}
}

// Corners of a cube make minors as large as Hadamard's bound allows.
func TestLargestMinors(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for width := 15; width < 90; width++ {
		points, side := gridPoints(random, 40, 3, 2), rat.FromBigInt(new(big.Int).Lsh(big.NewInt(1), uint(width))).Sub(rat.Int(9))
		for _, p := range points {
			for j := range p {
				p[j] = p[j].Mul(side).Add(rat.Int(random.Int64N(9)))
			}
		}
		certify(t, mustHull(t, points, nil), points, nil)
	}
}

func TestUnrelatedDenominators(t *testing.T) {
	var points [][]rat.Rat
	for k := range int64(120) { // on the unit circle
		points = append(points, []rat.Rat{rat.New(k*k-1, k*k+1), rat.New(2*k, k*k+1)})
	}
	h := mustHull(t, points, nil)
	if certify(t, h, points, nil); len(h.Vertices) != len(points) {
		t.Errorf("%d vertices of %d points on a circle", len(h.Vertices), len(points))
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(ctx, gridPoints(rand.New(rand.NewPCG(5, 5)), 20, 2, 9), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v after cancellation", err)
	}
}
