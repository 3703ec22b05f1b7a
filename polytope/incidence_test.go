package polytope_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

func TestZonotopeAsPolytopeIsItsHull(t *testing.T) {
	describe := func(p *polytope.Polytope) string {
		fVector, errFaces := p.FVector(t.Context())
		volume, errVolume := p.Volume(t.Context())
		return fmt.Sprint(p.Vertices(), p.Facets(), p.Equations(), fVector, volume, errors.Join(errFaces, errVolume))
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		dim := 1 + random.IntN(4)
		vectors := make([][]rat.Rat, 1+random.IntN(10))
		for i := range vectors {
			for range dim {
				vectors[i] = append(vectors[i], rat.New(random.Int64N(3)-1, 1+random.Int64N(2)))
			}
		}
		z, err := polytope.NewZonotope(vectors[0], vectors[1:])
		if err != nil {
			t.Fatal(err)
		}
		got, err := z.Polytope(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if want, err := polytope.Hull(t.Context(), got.Vertices()); err != nil || describe(got) != describe(want) {
			t.Fatalf("%v: %v\n%s\nwant\n%s", vectors, err, describe(got), describe(want))
		}
	}
}
