package hull

import (
	"math"
	"math/big"

	"github.com/tropic/tropic/rat"
)

// An arithmetic holds the integer vectors of the points and the outer normals of the facets, and answers
// the builder's few questions about them. Its implementations differ only in the width of their numbers.
type arithmetic interface {
	// setPoint stores a point's vector. Point 0 is the centre: inside the hull, or else the downward ray.
	setPoint(p int32, v []rat.Rat)
	// reserve makes room for this many facets in all.
	reserve(facets int)
	setNormal(f int32, v []rat.Rat)
	entry(f int32, j int) rat.Rat

	// side returns the sign of f's normal at p, and remembers the value.
	side(f, p int32) int8
	// nearer reports whether the ray from the centre through the latest point crosses f's hyperplane before g's.
	nearer(f, g int32) bool
	// rotate gives dst the normal of the hyperplane through the latest point and the ridge between f and g,
	// which lie on opposite sides of that point. It is f's value times g's normal minus the reverse, up to sign.
	// If f is a simplex whose normal is its vector of cofactors, apex is its vertex off the ridge, and
	// dividing by g's value there leaves the cofactors of the new simplex (a Grassmann–Plücker relation).
	rotate(dst, f, g, apex int32)
	// rotateTied is rotate without an apex, and gives a primitive normal.
	rotateTied(dst, f, g int32)
}

func newArithmetic(f *frame, points int) arithmetic {
	// The centre is a sum of rank points. One spare bit covers the sign, and another the rounding of bits.
	rank := f.rank()
	switch bits := f.bits + math.Log2(float64(rank)) + 2; {
	case bits <= 64:
		return &words{vectors: newVectors[int64](rank, points), lifted: f.lifted(), spare: uint(64 - bits)}
	case bits <= 128:
		return &doubleWords{vectors: newVectors[int128](rank, points), lifted: f.lifted()}
	case bits <= 256:
		return &quadWords{vectors: newVectors[int256](rank, points), lifted: f.lifted(), spare: uint(256 - bits)}
	}
	return &bigInts{vectors: newVectors[big.Int](rank, points), lifted: f.lifted()}
}

// vectors is the storage of an arithmetic. Each facet has its normal, and then its latest value.
type vectors[T any] struct {
	rank           int
	points, facets []T
}

func newVectors[T any](rank, points int) vectors[T] {
	return vectors[T]{rank: rank, points: make([]T, rank*points)}
}

func (v *vectors[T]) reserve(facets int) { v.facets = grown(v.facets, facets*(v.rank+1)) }

func (v *vectors[T]) point(p int32) []T { return v.points[int(p)*v.rank:][:v.rank] }

func (v *vectors[T]) normal(f int32) []T { return v.facets[int(f)*(v.rank+1):][:v.rank] }

func (v *vectors[T]) value(f int32) *T { return &v.facets[int(f)*(v.rank+1)+v.rank] }

// at returns entry j of a normal, or its value if j is the rank.
func (v *vectors[T]) at(f int32, j int) *T { return &v.facets[int(f)*(v.rank+1)+j] }

// grown returns s extended with zeros to length n. Unlike make and copy, it leaves fresh pages untouched.
func grown[T any](s []T, n int) []T { return append(make([]T, 0, n), s...)[:n] }
