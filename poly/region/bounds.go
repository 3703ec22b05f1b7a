package region

import (
	"context"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/cells"
	"github.com/tropic/tropic/rat"
)

// An Extreme is a least or greatest value, and where it is attained.
type Extreme struct {
	Value rat.Rat    `json:"value"`
	Point poly.Point `json:"point"`
	// Ray is a direction from Point. For an infinite value of an output, the output goes to it that way.
	// For a Lipschitz constant, the output rises at that rate when it sets out that way.
	Ray poly.Point `json:"ray,omitempty"`
}

// A Range holds the least and greatest values of one output.
type Range struct {
	Min Extreme `json:"min"`
	Max Extreme `json:"max"`
}

// Lipschitz holds the least constants L with |ν(x) − ν(y)| ≤ L‖x − y‖ for one output ν, by the norm on the input.
type Lipschitz struct {
	One        Extreme `json:"norm_1"`
	TwoSquared Extreme `json:"norm_2_squared"` // the constant itself is seldom rational
	Infinity   Extreme `json:"norm_inf"`
}

// Two returns the constant for the 2-norm, rounded to a float.
func (l Lipschitz) Two() float64 {
	square := new(big.Float).SetPrec(128).SetRat(l.TwoSquared.Value.Big())
	root, _ := square.Sqrt(square).Float64()
	return root
}

// Ranges returns the range of each output, everywhere or on the box.
func Ranges(ctx context.Context, c *poly.Circuit, opts Options) ([]Range, error) {
	best, err := maximise(ctx, c, opts, cells.Vertices, 2, offerValues)
	ranges := make([]Range, len(best)/2)
	for i := range ranges {
		ranges[i] = Range{best[2*i], best[2*i+1]}
		ranges[i].Min.Value = ranges[i].Min.Value.Neg()
		if constant := c.Outputs()[i].Value.Bias; constant.IsInf() {
			ranges[i].Min.Value, ranges[i].Max.Value = constant, constant
		}
	}
	return ranges, err
}

// LipschitzConstants returns the Lipschitz constants of each output, everywhere or on the box.
func LipschitzConstants(ctx context.Context, c *poly.Circuit, opts Options) ([]Lipschitz, error) {
	best, err := maximise(ctx, c, opts, cells.Interior, 3, offerSlopes)
	constants := make([]Lipschitz, len(best)/3)
	for i := range constants {
		constants[i] = Lipschitz{best[3*i], best[3*i+1], best[3*i+2]}
	}
	return constants, err
}

// A search is one goroutine's hunt for the maxima of some quantities.
type search struct {
	*walk
	floors  []float64 // proven lower bounds on the maxima, in the floats' scale
	exact   bool      // the floors are final, so what may reach one gets an exact look
	best    []Extreme
	tasks   []int // in which each best was found
	task    int
	scratch []float64
}

// wants takes bounds on a candidate for quantity q, and reports whether to find it exactly.
func (s *search) wants(q int, lo, hi float64) bool {
	if !s.exact && lo > s.floors[q] {
		s.floors[q] = lo
	}
	return s.exact && !(hi < s.floors[q]) && !s.best[q].Value.Equal(rat.Inf(1)) //nolint:staticcheck // NaN must pass
}

// beats reports whether value would be the best so far for quantity q. The first of equal values stays.
func (s *search) beats(q int, value rat.Rat) bool {
	return s.best[q].Point == nil || value.Cmp(s.best[q].Value) > 0
}

func (s *search) record(q int, e Extreme) { s.best[q], s.tasks[q] = e, s.task }

// maximise finds perOutput maxima for each output in two passes: floats first, and then the few contenders exactly.
func maximise(ctx context.Context, c *poly.Circuit, opts Options, needs cells.Needs, perOutput int, offer func(s *search, c *cells.Cell, output int)) ([]Extreme, error) {
	w, err := newWalk(c, opts, cells.Spec{})
	if err != nil {
		return nil, err
	}
	n := perOutput * len(c.Outputs())
	total := search{floors: slices.Repeat([]float64{math.Inf(-1)}, n), best: make([]Extreme, n), tasks: make([]int, n)}
	for _, exact := range []bool{false, true} {
		var searches []*search
		_, err := w.run(ctx, cells.Outputs|needs, func() cells.Visitor {
			s := &search{w, slices.Clone(total.floors), exact, make([]Extreme, n), make([]int, n), 0, make([]float64, len(c.Vars()))}
			searches = append(searches, s)
			return cells.Visitor{
				Begin: func(task int) bool { s.task = task; return true },
				Visit: func(cell *cells.Cell) error {
					for output := range c.Outputs() {
						offer(s, cell, output)
					}
					return nil
				},
			}
		})
		if err != nil {
			return nil, err
		}
		for _, s := range searches {
			for q, e := range s.best {
				total.floors[q], total.task = max(total.floors[q], s.floors[q]), s.tasks[q]
				if e.Point != nil && (total.beats(q, e.Value) || e.Value.Equal(total.best[q].Value) && s.tasks[q] < total.tasks[q]) {
					total.record(q, e)
				}
			}
		}
	}
	return total.best, nil
}

// offerValues offers −ν and ν at each vertex of c, and along each ray.
func offerValues(s *search, c *cells.Cell, output int) {
	var exact *poly.Term
	form, slack := c.NearOutput(output)
	for v := range c.Vertices {
		lo, hi := v.NearValue(form, slack)
		for side, sign := range [2]int64{-1, 1} {
			q, lo, hi := 2*output+side, min(float64(sign)*lo, float64(sign)*hi), max(float64(sign)*lo, float64(sign)*hi)
			if v.Ray() {
				if hi < 0 {
					continue
				}
				lo, hi = math.Inf(int(math.Copysign(1, lo-math.SmallestNonzeroFloat64))), math.Inf(1)
			}
			if !s.wants(q, lo, hi) {
				continue
			}
			if exact == nil {
				exact = new(c.Output(output))
			}
			x := v.Point()
			value := rat.Dot(exact.Exponents, x).Mul(rat.Int(sign))
			if v.Ray() && value.Sign() > 0 {
				s.record(q, Extreme{rat.Inf(1), c.Interior(), x})
			} else if value = value.Add(exact.Coeff.Mul(rat.Int(sign))); !v.Ray() && s.beats(q, value) {
				s.record(q, Extreme{Value: value, Point: x})
			}
		}
	}
}

// offerSlopes offers the dual norms of the gradient on c: the ∞-norm for the input's 1-norm, and so on.
func offerSlopes(s *search, c *cells.Cell, output int) {
	form, slack := c.NearOutput(output)
	err := s.NearSlopes(s.scratch, form, slack)
	var gradient poly.Point
	for k, dual := range [3]float64{math.Inf(1), 2, 1} {
		q, norm := 3*output+k, floats.Norm(s.scratch, dual)
		margin := err + norm*float64(len(s.scratch)+4)*0x1p-52 // every norm of the error is at most its 1-norm
		if !s.wants(q, norm-margin, norm+margin) {
			continue
		}
		if gradient == nil {
			gradient = c.Output(output).Exponents
		}
		ray := steepest(gradient, dual)
		if value := rat.Dot(gradient, ray); s.beats(q, value) {
			s.record(q, Extreme{value, c.Interior(), ray})
		}
	}
}

// steepest returns the direction whose product with the gradient is its dual norm, or the square of its 2-norm.
func steepest(gradient poly.Point, dual float64) poly.Point {
	if dual == 2 {
		return gradient
	}
	ray, top := make(poly.Point, len(gradient)), 0
	for j, slope := range gradient {
		if ray[j] = rat.Int(int64(slope.Sign())); slope.Abs().Cmp(gradient[top].Abs()) > 0 {
			top = j
		}
	}
	if dual != 1 && len(ray) > 0 {
		clear(ray[:top])
		clear(ray[top+1:])
	}
	return ray
}
