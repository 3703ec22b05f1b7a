package plot

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

// A line of sight must meet faces in the order in which they are painted.
func TestSurfacesLieOnTheirTiesAndArePaintedBackToFront(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := randomPolynomial(t, "x", "y", "z")
		s := drawnFrom(t, Options{Region: box(-5, 5)}, p.Circuit()).scene
		c := newCamera(View{float64(rapid.IntRange(0, 359).Draw(t, "azimuth")) + 0.3, float64(rapid.IntRange(-80, 80).Draw(t, "elevation")) + 0.3})
		for _, a := range s.faces {
			for _, v := range append(a.corners, middleOf(a.corners)) {
				if len(ties(p, 1e-9, 10*v[0], 10*v[1], 10*v[2])) < 2 || max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])) > 0.5 {
					t.Fatalf("%v is off the surface or out of the box", v.times(10))
				}
			}
			for _, b := range s.faces {
				from, n, shadow := middleOf(a.corners), normal(b.corners), mapped(b.corners, c.at)
				if n.dot(c.eye) < 0 {
					slices.Reverse(shadow)
				}
				nearer := b.corners[0].sub(from).dot(n)/n.dot(c.eye) > 1e-6
				if nearer && rectAround(c.at(from), vec{1e-6, 1e-6}).within(shadow) && b.rank.dot(c.eye) <= a.rank.dot(c.eye) {
					t.Fatalf("%v hides %v, but is painted first", b.corners, a.corners)
				}
			}
		}
	})
}

func TestUpperFacesStandOverCellsOfTheirColour(t *testing.T) {
	s := figureOf(t, Options{Kind: Lifted}, conic).scene
	var floor, roof []string
	for _, f := range s.faces {
		i := slices.IndexFunc(palette[:], func(c colour) bool { return f.fill == c.tint(0.35) || f.fill == c.tint(0.6).withOpacity(0.85) })
		corners := mapped(f.corners, func(v vec3) string { return fmt.Sprintf("%g,%g", 2*v[0]+1, 2*v[1]+1) })
		slices.Sort(corners)
		cell := fmt.Sprint(i, corners)
		switch {
		case i >= 0 && f.fill.opacity() == 1:
			floor = append(floor, cell)
		case i >= 0:
			roof = append(roof, cell)
		}
	}
	slices.Sort(floor)
	slices.Sort(roof)
	want := []string{"0 [1,0 1,1 2,0]", "1 [0,0 0,1 1,0 1,1]", "2 [0,1 0,2 1,1]"}
	if !slices.Equal(floor, want) || !slices.Equal(roof, want) {
		t.Errorf("got the floor %q and the roof %q, want %q", floor, roof, want)
	}
}

func zonotope(t *testing.T, generators ...[]rat.Rat) *Figure {
	z, err := polytope.NewZonotope(make([]rat.Rat, len(generators[0])), generators)
	if err != nil {
		t.Fatal(err)
	}
	f, err := Zonotope(t.Context(), z, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestEdgesOfAZonotopeAreCopiesOfTheirGenerators(t *testing.T) {
	generators := []vec3{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {1, -1, 0}}
	s := zonotope(t, mapped(generators, func(g vec3) []rat.Rat { return rat.Ints(int64(g[0]), int64(g[1]), int64(g[2])) })...).scene
	for _, f := range s.faces {
		for i, edge := range f.edges {
			d, g := f.corners[(i+1)%len(f.corners)].sub(f.corners[i]).times(near(s.window.longest())), generators[slices.Index(palette[:], edge.stroke)]
			if math.Abs(math.Abs(d.dot(g))-g.dot(g)) > 1e-9 || math.Abs(d.dot(d)-g.dot(g)) > 1e-9 {
				t.Errorf("the edge %v has the colour of %v", d, g)
			}
		}
	}
	if len(s.faces) != 16 {
		t.Errorf("got %d facets, want 16", len(s.faces))
	}
}

func TestSidesOfASumAreThoseOfItsSummands(t *testing.T) {
	f := figureOf(t, Options{Kind: Newton}, "x ⊕ y ⊕ 0", "x^2y ⊕ x^2 ⊕ y ⊕ 0")
	sides := map[string]int{}
	for _, p := range marksOf[path](f) {
		if i := slices.Index(palette[:], p.stroke); i >= 0 && p.extent().lo.y > f.bounds.lo.y+15 { // above the legend
			d := p.parts[0][1].sub(p.parts[0][0])
			sides[fmt.Sprintf("%d %.2f %.2f", i, d.x+1e-6, d.y+1e-6)]++
		}
	}
	for side, n := range sides {
		if n != 2 || len(sides) != 7 {
			t.Errorf("the side %s is one of %d, and drawn %d times; want 7, each in its summand and in the sum", side, len(sides), n)
		}
	}
}

func TestGLTFHoldsTheCubeInBothForms(t *testing.T) {
	f := zonotope(t, rat.Ints(1, 0, 0), rat.Ints(0, 1, 0), rat.Ints(0, 0, 1))
	var file gltfFile
	if err := json.Unmarshal(written(t, f, GLTF), &file); err != nil {
		t.Fatal(err)
	}
	_, encoded, _ := strings.Cut(file.Buffers[0].URI, ",")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(data) != file.Buffers[0].ByteLength {
		t.Fatal(len(data), err)
	}
	for word := range slices.Chunk(data, 4) {
		if x := math.Float32frombits(binary.LittleEndian.Uint32(word)); x*x != 0.25 {
			t.Fatalf("a corner of the cube has the coordinate %v", x)
		}
	}
	corners := map[int]int{}
	for _, p := range file.Meshes[0]["primitives"] {
		corners[p.Mode] += file.Accessors[p.Attributes["POSITION"]].Count
	}
	if corners[glTriangles] != 6*2*3 || corners[glLines] != 6*4*2 {
		t.Errorf("got these corners by mode: %v", corners)
	}
	glb := written(t, f, GLB)
	if int(binary.LittleEndian.Uint32(glb[8:])) != len(glb) || len(glb)%4 != 0 || !strings.HasSuffix(string(glb), string(data)) {
		t.Error("the binary form has the wrong length or data")
	}
}
