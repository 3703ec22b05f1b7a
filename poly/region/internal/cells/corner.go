package cells

import (
	"math"
	"math/bits"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/forms"
	"github.com/tropic/tropic/rat"
)

// A Vertex is a vertex or a ray of a cell, or one end of a line in it.
type Vertex struct {
	w     *walker
	probe *forms.Probe
	Line  bool // both ends are yielded, one after the other
}

// Vertices yields the vertices of c. It needs [Vertices].
func (c *Cell) Vertices(yield func(Vertex) bool) {
	probes, lines := c.w.points.probesOf(c.cell), c.w.points.cells[c.cell].lines
	for i := range probes {
		if !yield(Vertex{c.w, &probes[i], i < 2*lines}) {
			return
		}
	}
}

// Ignored returns the directions that lie in every cell and that the cells' vertices leave out.
func (p *Plan) Ignored() [][]rat.Rat { return p.domain.ignored }

// Ray reports whether v is a direction.
func (v Vertex) Ray() bool { return v.w.points.atInfinity(v.probe) }

// Near returns homogeneous coordinates in the plan's system, of ∞-norm at most 3/2, and a bound on their error.
func (v Vertex) Near() (y []float64, radius float64) {
	p := v.w.points.point(v.probe.Point)
	return p.coords(), p.radius()
}

// Point returns v exactly: a point, or a primitive direction.
func (v Vertex) Point() poly.Point {
	return v.w.domain.point(v.w.points.exactAt(v.probe))
}

// LeadersAtVertices calls tied for each vertex of c, by its place in [Cell.Vertices], and each output
// that is level there with the one that wins on c. It needs a contest, and [Vertices].
func (c *Cell) LeadersAtVertices(tied func(vertex, output int)) (winner int) {
	w, lv := c.w, c.w.level
	end := lv.outputs + len(w.outputs().args)
	winner = lv.active.next(lv.outputs)
	for first := lv.outputs; first < end; first += forms.WordRows {
		t, rows := w.margins(winner, first, min(forms.WordRows, end-first))
		w.points.look(c.cell, t, rows)
		for i, p := range w.points.probesOf(c.cell) {
			for level := rows &^ p.Pos; level != 0; level &= level - 1 {
				tied(i, first-lv.outputs+bits.TrailingZeros64(level))
			}
		}
	}
	return winner - lv.outputs
}

// NearValue returns bounds on the value of a form from [Cell.NearOutput] at v, or on the sign of its slope along a ray.
func (v Vertex) NearValue(form []float64, slack float64) (lo, hi float64) {
	y, radius := v.Near()
	var norm float64
	for _, x := range form {
		norm += math.Abs(x)
	}
	value, tolerance := dot(form, y), forms.Tolerance(slack, norm, radius)
	if !v.Ray() {
		value, tolerance = v.dehomogenised(value, tolerance)
	}
	return enclosure(value, tolerance)
}

// dehomogenised divides a number and its error by the constant coordinate of v.
func (v Vertex) dehomogenised(value, err float64) (quotient, quotientErr float64) {
	y, radius := v.Near()
	if y[0] <= 2*radius {
		return 0, math.Inf(1)
	}
	quotient = value / y[0]
	return quotient, (err + math.Abs(quotient)*(radius+4*roundoff)) / (y[0] - radius) * (1 + 0x1p-20)
}

func enclosure(value, err float64) (lo, hi float64) {
	if math.IsNaN(value-err) || math.IsNaN(value+err) {
		return math.Inf(-1), math.Inf(1)
	}
	return value - err, value + err
}

// NearPoint sets x to v in the circuit's inputs, and returns a bound on the error of each coordinate.
func (v Vertex) NearPoint(x []float64) (err float64) {
	y, radius := v.Near()
	for j, a := range v.w.domain.inputs {
		centre, slope, coordinate := near(a.Bias), 0.0, 0.0
		if !a.IsConstant() {
			slope, coordinate = near(a.Weights[0].Value), y[1+a.Weights[0].Node]
		}
		coordinateErr := radius
		if !v.Ray() {
			coordinate, coordinateErr = v.dehomogenised(coordinate, radius)
		}
		x[j] = centre + slope*coordinate
		err = max(err, math.Abs(slope)*2*coordinateErr+4*roundoff*(math.Abs(centre)+math.Abs(slope*coordinate))+forms.Tiny)
	}
	return err
}

// NearFraction returns how far v lies along one free side of the box, from 0 to 1, and a bound on the error.
func (v Vertex) NearFraction(axis int) (fraction, err float64) {
	y, radius := v.Near()
	lo, hi := near(v.w.domain.sides[axis].Lo), near(v.w.domain.sides[axis].Hi)
	if y[0] < 0x1p-8 || math.IsInf(hi-lo, 0) { // the quotient's last bits would matter
		return 0, math.Inf(1)
	}
	coordinate, err := v.dehomogenised(y[1+axis], radius)
	return (coordinate - lo) / (hi - lo), err/(hi-lo) + 8*roundoff
}

// NearSlopes sets slopes to the gradient of a form from [Cell.NearOutput] in the circuit's inputs,
// and returns a bound on the 1-norm of its error.
func (p *Plan) NearSlopes(slopes, form []float64, slack float64) (err float64) {
	clear(slopes)
	for i, a := range p.domain.coords {
		var size float64
		for _, w := range a.Weights {
			x := near(w.Value)
			slopes[w.Node] += form[1+i] * x
			size += math.Abs(x) + forms.Tiny
		}
		err = max(err, 2*slack*size)
	}
	return err
}
