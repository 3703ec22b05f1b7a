package kernel

import (
	"math"

	"github.com/tropic/tropic/internal/simd"
	"github.com/tropic/tropic/internal/split"
)

// Affine forms are evaluated in blocks of eight at a panel of points, which fills 24 AVX-512 registers.
// A block is a row of eight biases, then a row of eight weights for each input. A panel has a row of
// 192 bytes for each input, and a column for each point.
const (
	BlockForms = 8
	panelBytes = 192
)

// A Float is a type in which affine forms are evaluated.
type Float interface{ float32 | float64 }

// PanelWidth returns the number of points in a panel.
func PanelWidth[T Float]() int { return panelBytes / SizeOf[T]() }

// LoadPanel fills the first rows of a panel from at most a panel's width of points. Spare columns get zeros.
func LoadPanel[T Float](level simd.Level, panel []T, points View[float64]) {
	dst, asm := Dense(panel, points.Cols, PanelWidth[T]()), &assembly[level][kindFloat64][Max]
	if points.Rows < dst.Cols {
		clear(panel[:dst.Rows*dst.Cols])
	}
	if SizeOf[T]() == 8 {
		transpose(dst, points, asm.transpose)
	} else {
		transpose(dst, points, asm.transposeNarrow)
	}
}

var minusZero32, minusZero64 = []uint32{1 << 31}, []uint64{1 << 63}

// Weigh sets sums, a row of a panel, to the sum of weights[k]·|row k of panel|.
func Weigh[T Float](level simd.Level, sums, weights, panel []T) {
	width := PanelWidth[T]()
	if asm := assembly[level][kind[T]()][Max].weigh; asm != nil {
		sign := raw(minusZero64, 1)
		if SizeOf[T]() == 4 {
			sign = raw(minusZero32, 1)
		}
		asm(len(weights), raw(weights, 0), raw(panel, len(weights)*width), raw(sums, width), sign)
		return
	}
	clear(sums[:width])
	for k, w := range weights {
		for p, x := range panel[k*width:][:width] {
			sums[p] += w * T(math.Abs(float64(x)))
		}
	}
}

// Terms are the affine forms of a polynomial, in blocks, and the blocks in groups of equal size.
// The last group is padded with forms that are −∞.
type Terms[T Float] struct {
	level               simd.Level
	asm                 *routines
	dim                 int
	groups, perGroup    int // the second counts blocks
	data, minusInfinity []T
	start               Leaders[T] // before the first group
}

// NewTerms packs the forms coeffs[i] + (row i of exponents)·x, each multiplied by sign.
func NewTerms[T Float](level simd.Level, coeffs []float64, exponents View[float64], sign float64, perGroup int) *Terms[T] {
	t := &Terms[T]{level: level, asm: &assembly[level][kind[T]()][Max], dim: exponents.Cols, perGroup: perGroup}
	t.groups = split.Ceil(len(coeffs), t.GroupSize())
	t.data, t.minusInfinity = Aligned[T](t.groups*t.groupLen()), []T{T(math.Inf(-1))}
	t.start = make(Leaders[T], LeaderRows*PanelWidth[T]())
	for _, row := range []int{rowBest, rowSecond, rowRunning, rowLowest} {
		Fill(t.start.row(row), t.minusInfinity[0])
	}
	Fill(t.start.row(rowOne), 1)
	for i := range t.groups * t.GroupSize() {
		form := t.data[i/BlockForms*t.blockLen()+i%BlockForms:]
		if i >= len(coeffs) {
			form[0] = t.minusInfinity[0]
			continue
		}
		form[0] = T(sign * coeffs[i])
		for k, e := range exponents.Row(i) {
			form[(k+1)*BlockForms] = T(sign * e)
		}
	}
	return t
}

// Groups returns the number of groups.
func (t *Terms[T]) Groups() int { return t.groups }

// GroupSize returns the number of forms in a group.
func (t *Terms[T]) GroupSize() int { return t.perGroup * BlockForms }

// Bytes returns the size of the packed forms.
func (t *Terms[T]) Bytes() int { return len(t.data) * SizeOf[T]() }

func (t *Terms[T]) groupLen() int { return t.perGroup * t.blockLen() }

func (t *Terms[T]) blockLen() int { return (t.dim + 1) * BlockForms }

// Leaders is the state of a screening: rows of a panel that rank the groups seen so far, at each point.
type Leaders[T Float] []T

// The rows of Leaders. The last four belong to the assembly.
const (
	rowBest = iota
	rowSecond
	rowGroup
	rowCurrent
	rowRunning
	rowOne
	rowLowest
	LeaderRows // their number
)

func (l Leaders[T]) row(i int) []T { return l[i*PanelWidth[T]():][:PanelWidth[T]()] }

// Best returns the greatest value of any form.
func (l Leaders[T]) Best() []T { return l.row(rowBest) }

// Group returns the number of the first group that attains the best value.
func (l Leaders[T]) Group() []T { return l.row(rowGroup) }

// Second returns the greatest value in all the other groups.
func (l Leaders[T]) Second() []T { return l.row(rowSecond) }

// Screen updates l with the groups from lo up to hi, at the points of a panel.
// Calls must take the groups in order, and that for group 0 starts l afresh.
func (t *Terms[T]) Screen(l Leaders[T], panel []T, lo, hi int) {
	width, terms := PanelWidth[T](), t.data[lo*t.groupLen():hi*t.groupLen()]
	if lo == 0 {
		copy(l, t.start)
	}
	if t.asm.screen != nil {
		t.asm.screen(hi-lo, t.perGroup, t.dim, raw(terms, 0), raw(panel, t.dim*width), raw(l, LeaderRows*width))
		return
	}
	best, second, group := l.Best(), l.Second(), l.Group()
	for g := lo; g < hi; g++ {
		for p := range width {
			top := t.minusInfinity[0]
			for b := range t.perGroup {
				v := blockAt(t.block(g*t.perGroup+b), panel, p, width)
				top = max(top, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7])
			}
			second[p] = max(second[p], min(top, best[p]))
			if top > best[p] {
				best[p], group[p] = top, T(g)
			}
		}
	}
}

func (t *Terms[T]) block(b int) []T { return t.data[b*t.blockLen():][:t.blockLen()] }

// blockAt evaluates a block at the point whose coordinates are x[first], x[first+stride], and so on.
func blockAt[T Float](block, x []T, first, stride int) [BlockForms]T {
	w := (*[BlockForms]T)(block)
	s0, s1, s2, s3, s4, s5, s6, s7 := w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]
	for block = block[BlockForms:]; len(block) >= BlockForms; block, first = block[BlockForms:], first+stride {
		w, c := (*[BlockForms]T)(block), x[first]
		s0, s1, s2, s3 = s0+w[0]*c, s1+w[1]*c, s2+w[2]*c, s3+w[3]*c
		s4, s5, s6, s7 = s4+w[4]*c, s5+w[5]*c, s6+w[6]*c, s7+w[7]*c
	}
	return [...]T{s0, s1, s2, s3, s4, s5, s6, s7}
}

// Values fills out, whose length is a whole number of groups, with the forms from group first on, at one point.
func Values(t *Terms[float64], out []float64, first int, x []float64) {
	blocks := len(out) / BlockForms
	if t.asm.values != nil {
		t.asm.values(blocks, t.dim, raw(t.data[first*t.groupLen():], blocks*t.blockLen()), raw(x, t.dim), raw(out, 0))
		return
	}
	for b := range blocks {
		*(*[BlockForms]float64)(out[b*BlockForms:]) = blockAt(t.block(first*t.perGroup+b), x, 0, 1)
	}
}

// Finish sets out[p] to the greatest value at point p in group number groups[p], as a screening gave it.
func Finish(t *Terms[float64], out []float64, groups []float32, points View[float64]) {
	if n := points.Rows; t.asm.finish != nil {
		x, ldx := points.raw()
		t.asm.finish(n, t.perGroup, t.dim, ldx, 8*t.groupLen(), raw(t.data, 0), x, raw(groups, n), raw(out, n), raw(t.minusInfinity, 1))
		return
	}
	for p := range points.Rows {
		out[p] = t.minusInfinity[0]
		for b := range t.perGroup {
			for _, value := range blockAt(t.block(int(groups[p])*t.perGroup+b), points.Row(p), 0, 1) {
				out[p] = max(out[p], value)
			}
		}
	}
}
