// Package forms computes many linear forms at once in floating point, each with a proven bound on its error.
//
// A form is a row of a [Table]. Beside its coefficients it has a norm N, their 1-norm, and a slack S with
//
//	S ≥ ‖computed − exact‖₁ + γN,
//
// where γ is at least u = 2⁻⁵³ times the roundings that a term meets in any later sum that reads the form.
// A sum of weights wⱼ times forms therefore errs by at most Σ|wⱼ|Sⱼ, roundings included, fused or not.
// Overflow gives Inf or NaN, which fail every comparison and so decide nothing.
package forms

import (
	"math"
	"math/bits"

	"github.com/tropic/tropic/internal/simd"
)

// Rows are computed in groups, and chosen by the bits of a word.
const (
	GroupRows = 8
	WordRows  = 64
)

// Tiny is the least nonzero slack, and the least magnitude allowed in a nonzero weight. Their product is far
// from underflow, so a slack of 0 proves that a form is 0, and any other covers what underflow loses.
const Tiny = 0x1p-300

// Lanes holds one number for each row of a group.
type Lanes [GroupRows]float64

// A Table holds forms column by column: first the slacks, then the norms, then each coefficient.
type Table struct {
	data   []float64
	stride int
	level  simd.Level
}

const firstCoefficient = 2

// NewTable returns a table of zero forms.
func NewTable(rows, cols int) *Table {
	stride := (rows+WordRows-1)/WordRows*WordRows + GroupRows // the extra group keeps columns in different cache sets
	return &Table{make([]float64, stride*(firstCoefficient+cols)), stride, simd.Active()}
}

// Slacks returns the slack of each row.
func (t *Table) Slacks() []float64 { return t.data[:t.stride] }

// Norms returns the norm of each row.
func (t *Table) Norms() []float64 { return t.data[t.stride : 2*t.stride] }

// Column returns coefficient c of each row.
func (t *Table) Column(c int) []float64 { return t.data[(firstCoefficient+c)*t.stride:][:t.stride] }

// Row copies the first coefficients of a row into dst.
func (t *Table) Row(dst []float64, row int) {
	at := firstCoefficient*t.stride + row
	for c := range dst {
		dst[c] = t.data[at]
		at += t.stride
	}
}

// A Matrix says how each row is made from earlier ones. It is sparse by groups of rows.
type Matrix struct {
	groups  []group
	tiles   []tile
	weights []Lanes
}

type group struct {
	errors     Lanes // that each row starts with
	first, end int64 // tiles
}

// A tile holds the weights of one group on the rows of one word.
type tile struct {
	inputs  uint64 // the rows that have weights
	word    int32
	weights int32 // those of the lowest input; the others follow
}

// Reset empties m and keeps its storage.
func (m *Matrix) Reset() { m.groups, m.tiles, m.weights = m.groups[:0], m.tiles[:0], m.weights[:0] }

// Groups returns the number of groups so far. Group g makes rows 8g … 8g+7.
func (m *Matrix) Groups() int { return len(m.groups) }

// Size returns the number of inputs summed over the groups, which measures the cost of a product.
func (m *Matrix) Size() int { return len(m.weights) }

// AddGroup starts the next group, whose rows have the given errors before anything is added to them.
func (m *Matrix) AddGroup(errors Lanes) {
	m.groups = append(m.groups, group{errors, int64(len(m.tiles)), int64(len(m.tiles))})
}

// AddInput gives the last group its weights on a row. Rows must come in increasing order.
func (m *Matrix) AddInput(row int, weights *Lanes) {
	g := &m.groups[len(m.groups)-1]
	if word := int32(row / WordRows); g.first == g.end || m.tiles[g.end-1].word != word {
		m.tiles = append(m.tiles, tile{word: word, weights: int32(len(m.weights))})
		g.end++
	}
	m.tiles[g.end-1].inputs |= 1 << (row % WordRows)
	m.weights = append(m.weights, *weights)
}

// productColumns is how many coefficients one pass of the product kernel keeps in registers.
const productColumns = 7

// Product sets the first cols coefficients of groups first … end−1 to their weighted sums of the active rows,
// and their slacks to the errors of those sums. [Table.Measure] completes the slacks.
func (t *Table) Product(m *Matrix, active []uint64, first, end, cols int) {
	for c := 0; c < cols; c += productColumns {
		t.product(m, active, first, end, c, min(productColumns, cols-c))
	}
}

func (t *Table) productPortable(m *Matrix, active []uint64, first, end, col, cols int) {
	for g := first; g < end; g++ {
		var sums [productColumns]Lanes
		slacks := m.groups[g].errors
		for _, tile := range m.tiles[m.groups[g].first:m.groups[g].end] {
			for rest := tile.inputs & active[tile.word]; rest != 0; rest &= rest - 1 {
				row := int(tile.word)*WordRows + bits.TrailingZeros64(rest)
				weights := &m.weights[int(tile.weights)+bits.OnesCount64(tile.inputs&(rest&-rest-1))]
				for i, w := range weights {
					slacks[i] += math.Abs(w) * t.data[row]
				}
				for c := range cols {
					x, sum := t.data[(firstCoefficient+col+c)*t.stride+row], &sums[c]
					for i, w := range weights {
						sum[i] += w * x
					}
				}
			}
		}
		copy(t.data[g*GroupRows:], slacks[:])
		for c := range cols {
			copy(t.Column(col + c)[g*GroupRows:], sums[c][:])
		}
	}
}

// Measure sets the norm of each row in groups first … end−1 to Σ scales[c]·|coefficient c|,
// and adds gamma times that to its slack, and Tiny unless the slack is 0.
func (t *Table) Measure(scales []float64, gamma float64, first, end int) {
	t.measure(scales, gamma, first, end)
}

// lift takes any nonzero slack, which is at least Tiny², above Tiny.
const lift = 0x1p400

func (t *Table) measurePortable(scales []float64, gamma float64, first, end int) {
	for row := first * GroupRows; row < end*GroupRows; row++ {
		var norm float64
		for c, scale := range scales {
			norm += scale * math.Abs(t.data[(firstCoefficient+c)*t.stride+row])
		}
		t.data[t.stride+row] = norm
		t.data[row] += min(t.data[row]*lift, Tiny) + gamma*norm
	}
}

// A Probe is a point at which the signs of one word of forms are wanted.
type Probe struct {
	Pos, Neg uint64 // the rows that are certainly positive, and certainly negative
	Tag      uint64 // for the caller
	Point    int32  // where the point starts: its radius r, and then its coordinates
	More     int32  // for the caller
}

// Tolerance bounds the error of a form at a point of ∞-norm at most 3/2 that is within r of the exact one.
// The form's own error and the roundings of the sum give (3/2)S, and the point's gives rN. The spare S/2,
// and the margin that callers keep in r, cover the roundings in S, N and this expression.
func Tolerance(slack, norm, radius float64) float64 { return 2*slack + radius*norm }

// Signs sets the signs that are certain, at each probe, for the given rows of a word, using cols coefficients.
// It returns the rows that are positive somewhere, negative somewhere, and certain everywhere.
func (t *Table) Signs(word int, rows uint64, cols int, points []float64, probes []Probe) (pos, neg, certain uint64) {
	if len(probes) == 0 || rows == 0 {
		return 0, 0, rows
	}
	return t.signs(word, rows, cols, points, probes)
}

func (t *Table) signsPortable(word int, rows uint64, cols int, points []float64, probes []Probe) (pos, neg, certain uint64) {
	certain = rows
	for i := range probes {
		p := &probes[i]
		p.Pos, p.Neg = 0, 0
		for rest := rows; rest != 0; rest &= rest - 1 {
			row := word*WordRows + bits.TrailingZeros64(rest)
			var value float64
			for c, x := range points[p.Point+1:][:cols] {
				value += x * t.data[(firstCoefficient+c)*t.stride+row]
			}
			if tolerance := Tolerance(t.data[row], t.data[t.stride+row], points[p.Point]); value > tolerance {
				p.Pos |= rest & -rest
			} else if -value > tolerance {
				p.Neg |= rest & -rest
			}
		}
		pos, neg, certain = pos|p.Pos, neg|p.Neg, certain&(p.Pos|p.Neg)
	}
	return pos, neg, certain
}
