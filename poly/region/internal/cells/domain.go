package cells

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// An Interval is the closed range of one input.
type Interval struct{ Lo, Hi rat.Rat }

// A domain relates the circuit's inputs x to the coordinates y that the walk uses. A box becomes the cube
// [−1, 1]ᵈ, less its fixed inputs, unless it is [domain.zoomed]. Without a box, directions that the circuit
// ignores may be left out.
type domain struct {
	boxed   bool
	cube    bool
	sides   []Interval    // of a box, in y
	inputs  []poly.Affine // each x as a form in y
	coords  []poly.Affine // each y as a form in x
	ignored [][]rat.Rat   // the directions left out
}

func boxDomain(box []Interval, vars []string) (domain, error) {
	if len(box) == 1 {
		box = slices.Repeat(box, len(vars))
	}
	if len(box) != len(vars) {
		return domain{}, fmt.Errorf("the box has %d sides for %d inputs: give one side for each input, or one for all", len(box), len(vars))
	}
	d, half := domain{boxed: true, cube: true, inputs: make([]poly.Affine, len(vars))}, rat.New(1, 2)
	for j, side := range box {
		if side.Lo.IsInf() || side.Hi.IsInf() || side.Lo.Cmp(side.Hi) > 0 {
			return domain{}, fmt.Errorf("the box's side for %s is %v:%v, but needs finite ends, the lower one first", vars[j], side.Lo, side.Hi)
		}
		centre, radius := side.Lo.Add(side.Hi).Mul(half), side.Hi.Sub(side.Lo).Mul(half)
		if d.inputs[j].Bias = centre; !radius.IsZero() {
			d.addAxis(j, side, centre, radius)
		}
	}
	return d, nil
}

// addAxis gives input j, which ranges over side, the coordinate (x − origin)/unit.
func (d *domain) addAxis(j int, side Interval, origin, unit rat.Rat) {
	d.inputs[j] = poly.Affine{Weights: []poly.Weight{{Node: poly.Node(len(d.coords)), Value: unit}}, Bias: origin}
	d.coords = append(d.coords, poly.Affine{Weights: []poly.Weight{{Node: poly.Node(j), Value: unit.Inv()}}, Bias: origin.Quo(unit).Neg()})
	d.sides = append(d.sides, Interval{side.Lo.Sub(origin).Quo(unit), side.Hi.Sub(origin).Quo(unit)})
}

// corner returns in integers the corner of a box that is at the upper end of the axes whose bits are set.
func (d *domain) corner(upper int) []rat.Rat {
	y := []rat.Rat{rat.Int(1)}
	for j, side := range d.sides {
		y = append(y, [2]rat.Rat{side.Lo, side.Hi}[upper>>j&1])
	}
	linalg.MakePrimitive(y)
	return y
}

// wholeDomain returns all of space, in the inputs' own coordinates.
func wholeDomain(n int) (d domain) {
	for j := range n {
		d.inputs = append(d.inputs, poly.Node(j).Affine())
	}
	d.coords = d.inputs
	return d
}

const (
	fewInputs = 8  // up to here the walk carries ignored directions along, instead of removing them
	lowRank   = 64 // and past here, where exact elimination would cost more than it saves
)

// reduced returns all of space less the directions that the gates ignore, if removing them pays.
// It refuses at once if the first gates alone make more than limit cells.
func (d domain) reduced(gates []gate, limit int64) (domain, error) {
	n := len(d.inputs)
	if n <= fewInputs {
		return d, nil
	}
	all, walls := inputRows(gates, n)
	if independent := numericalRank(walls, n); float64(independent) > math.Log2(float64(limit)) {
		return d, fmt.Errorf("%w: %d independent units make at least 2^%d", ErrLimit, independent, independent)
	}
	if rank := numericalRank(all, n); rank == n || rank > lowRank { // a wrong guess here costs time only
		return d, nil
	}
	rows := linalg.Matrix(len(all), n)
	for i, weights := range all {
		for _, w := range weights {
			rows[i][w.Node] = w.Value
		}
	}
	basis, pivots := linalg.Echelon(rows)
	reduced, b := domain{inputs: make([]poly.Affine, n), ignored: linalg.Kernel(basis, n)}, new(poly.Builder)
	for i, j := range pivots {
		reduced.inputs[j] = poly.Node(i).Affine()
		reduced.coords = append(reduced.coords, b.Combine(basis[i], d.inputs, rat.Rat{}))
	}
	return reduced, nil
}

// inputRows returns the weights on the inputs of every form that has any, and of the ReLUs that read nothing else.
func inputRows(gates []gate, inputs int) (all, walls [][]poly.Weight) {
	for _, g := range gates {
		if g.unused {
			continue
		}
		for _, a := range g.args {
			end := 0
			for end < len(a.Weights) && int(a.Weights[end].Node) < inputs {
				end++
			}
			if end > 0 {
				all = append(all, a.Weights[:end])
			}
			if end == len(a.Weights) && g.kind == relu {
				walls = append(walls, a.Weights)
			}
		}
	}
	return all, walls
}

// numericalRank returns a lower bound on the rank, from a corner of the matrix if it is large.
// Its margin is far above the error of a singular value.
func numericalRank(rows [][]poly.Weight, cols int) int {
	const maxRows, margin = 256, 1e-8
	if rows = rows[:min(len(rows), maxRows)]; len(rows) == 0 {
		return 0
	}
	m := mat.NewDense(len(rows), cols, nil)
	for i, weights := range rows {
		for _, w := range weights {
			if x := near(w.Value); !math.IsInf(x, 0) {
				m.Set(i, int(w.Node), x)
			} else {
				return 0
			}
		}
	}
	var svd mat.SVD
	if !svd.Factorize(m, mat.SVDNone) {
		return 0
	}
	return svd.Rank(margin)
}

func near(x rat.Rat) float64 {
	f, _ := x.Float64()
	return f
}

// at returns a's value at a point, or its slope along a direction if the bias is scaled by 0.
func at(a poly.Affine, biasScale rat.Rat, point []rat.Rat) rat.Rat {
	sum := a.Bias.Mul(biasScale)
	for _, w := range a.Weights {
		sum = sum.Add(w.Value.Mul(point[w.Node]))
	}
	return sum
}

// point returns the inputs for homogeneous coordinates y: a point, or a primitive direction if y₀ = 0.
func (d *domain) point(y []rat.Rat) poly.Point {
	x := make(poly.Point, len(d.inputs))
	for j, a := range d.inputs {
		if x[j] = at(a, y[0], y[1:]); !y[0].IsZero() {
			x[j] = x[j].Quo(y[0])
		}
	}
	if y[0].IsZero() {
		linalg.MakePrimitive(x)
	}
	return x
}

// term returns a form in homogeneous coordinates as a function of the inputs.
func (d *domain) term(form []rat.Rat) poly.Term {
	t := poly.Term{Coeff: form[0], Exponents: make([]rat.Rat, len(d.inputs))}
	for i, a := range d.coords {
		t.Coeff = t.Coeff.Add(form[1+i].Mul(a.Bias))
		for _, w := range a.Weights {
			t.Exponents[w.Node] = t.Exponents[w.Node].Add(form[1+i].Mul(w.Value))
		}
	}
	return t
}
