package polytope

import (
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/tropic/tropic/rat"
)

// Integer vectors that are independent modulo a prime are independent. That finds the dimension of a generic
// zonotope, and tells that it is too large to list, without the long numbers of an exact elimination.

const prime = 1<<31 - 1

func residues(vectors [][]rat.Rat) [][]uint64 {
	var num, den big.Int
	modulus, rows := big.NewInt(prime), make([][]uint64, len(vectors))
	for i, v := range vectors {
		rows[i] = make([]uint64, len(v))
		for j, x := range v {
			x.Frac(&num, &den)
			rows[i][j] = num.Mod(&num, modulus).Uint64()
		}
	}
	return rows
}

// An echelon holds independent rows, each of which is zero at the first nonzero entry of the rows before it.
type echelon [][]uint64

// with returns e and one more row if v is independent of e, and otherwise e.
func (e echelon) with(v []uint64) echelon {
	v = slices.Clone(v)
	isNonzero := func(x uint64) bool { return x != 0 }
	for _, row := range e {
		pivot := slices.IndexFunc(row, isNonzero)
		factor := prime - v[pivot]
		for j, x := range v {
			v[j] = (x*row[pivot] + factor*row[j]) % prime
		}
	}
	if slices.ContainsFunc(v, isNonzero) {
		return append(e, v)
	}
	return e
}

func (s *segments) findDim() int {
	var e echelon
	for _, v := range s.residues {
		e = e.with(v)
	}
	if len(e) == min(len(s.vectors), len(s.origin)) {
		return len(e)
	}
	return s.span().Dim()
}

// hasFarTooManyFacets samples the sets of dim − 1 generators. Each that spans a hyperplane with no other generator
// in it has facets of its own. It errs only if under one set in a hundred does, and yet all sixteen samples do.
func (s *segments) hasFarTooManyFacets() bool {
	const samples, margin = 16, 100
	chosen := int64(max(s.dim()-1, 0))
	if new(big.Int).Binomial(int64(len(s.vectors)), chosen).Cmp(big.NewInt(margin*int64(maxListed(len(s.origin))))) <= 0 {
		return false
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range samples {
		var e echelon
		for at, i := range random.Perm(len(s.vectors)) {
			wider := e.with(s.residues[i])
			if len(wider) == len(e) {
				return false
			} else if at < int(chosen) {
				e = wider
			}
		}
	}
	return true
}

// hasFarTooManyVertices rests on a zonotope's having at least as many vertices as facets, and as a cube has.
func (s *segments) hasFarTooManyVertices() bool {
	return s.dim() >= bits.Len(uint(maxListed(len(s.origin)))) || s.hasFarTooManyFacets()
}
