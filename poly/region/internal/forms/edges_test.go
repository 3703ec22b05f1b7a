package forms

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tropic/tropic/internal/simd"
)

func smallIntegers(r *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(r.IntN(9) - 4)
	}
	return x
}

// The first coordinates are chosen so that the form is 1 at p and −3 at q, which keeps all the arithmetic exact.
func TestCutFindsTheZero(t *testing.T) {
	for _, level := range simd.Supported() {
		r := rand.New(rand.NewPCG(1, 2))
		for size := 4; size <= 20; size += 4 {
			stride, form := size+2, append([]float64{1}, smallIntegers(r, size-1)...)
			points := smallIntegers(r, 4*stride+1)
			at := func(i int) []float64 { return points[i*stride+1:][:size] }
			for i, value := range []float64{1, -3} {
				at(i)[0] = value
				for c := 1; c < size; c++ {
					at(i)[0] -= form[c] * at(i)[c]
				}
			}
			want, wantEdge := slices.Clone(points), Edge{To: int32(stride), Value: 1, Fall: 4}
			for c := range size {
				step := at(1)[c] - at(0)[c]
				y := at(0)[c] + step/4
				want[2*stride+1+c], want[3*stride+1+c] = y, y
				wantEdge.Square, wantEdge.Norm = wantEdge.Square+step*step, max(wantEdge.Norm, y, -y)
			}
			edges := []Edge{{To: int32(stride)}, {To: int32(stride)}}
			if Kernels(level).Cut(form, points, edges, 2*stride, stride); !slices.Equal(points, want) || edges[0] != wantEdge || edges[1] != wantEdge {
				t.Errorf("%v, size %d: got %v and %v, want %v and %v", level, size, points, edges, want, wantEdge)
			}
		}
	}
}

func TestNearSubsets(t *testing.T) {
	for _, level := range simd.Supported() {
		r := rand.New(rand.NewPCG(3, 4))
		for n := 1; n <= WordRows; n++ {
			var others [WordRows]uint64
			for j := range others {
				others[j] = r.Uint64()
			}
			sets, masks := []uint64{0, 1<<63 | 1, r.Uint64() & r.Uint64() & r.Uint64() & r.Uint64(), others[n-1] | 4}, make([]uint64, 4)
			Kernels(level).NearSubsets(sets, &others, n, masks)
			for i, set := range sets {
				for j, other := range others[:n] {
					if got, want := masks[i]>>j&1 == 1, bits.OnesCount64(set&^other) <= 1; got != want {
						t.Fatalf("%v: %x and %x give %v", level, set, other, got)
					}
				}
			}
		}
	}
}

func TestEliminate(t *testing.T) {
	for _, level := range simd.Supported() {
		r := rand.New(rand.NewPCG(5, 6))
		const rows, width, column = 3, 12, 5
		matrix, pivot := smallIntegers(r, (rows+1)*width), smallIntegers(r, width)
		want := slices.Clone(matrix)
		for i := range rows * width {
			want[i] += matrix[i-i%width+column] * pivot[i%width]
		}
		if Kernels(level).Eliminate(matrix[:rows*width], pivot, column); !slices.Equal(matrix, want) {
			t.Errorf("%v: got %v, want %v", level, matrix, want)
		}
	}
}
