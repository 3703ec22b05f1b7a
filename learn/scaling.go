package learn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/netcompile/model"
)

// A Scale says how columns are brought to a range of about 1.
type Scale uint8

// The ways to scale.
const (
	// AutoScale is CommonScale if the columns seem to share a unit: more than half of those that vary span at least
	// half the widest range, and none less than a twentieth. Otherwise it is ColumnScale.
	AutoScale   Scale = iota
	CommonScale       // divide all by the widest range, which keeps angles and ratios of distances
	ColumnScale       // divide each by its own range, and ignore those that are constant
)

// centres reports whether the model learns from columns with mean 0. A plain network keeps the zeros of sparse data,
// such as pixels: centring would come back as large biases, which swamp the weights when it is tropicalised.
func (s *Settings) centres(x *mat.Dense) bool {
	if s.Kind != model.ReLU || s.Ternary {
		return s.Kind == model.ReLU || s.Kind == model.LDR || s.Kind == model.ENM
	}
	rows, cols := x.Dims()
	zeros := 0
	for i := range rows {
		zeros += floats.Count(func(v float64) bool { return v == 0 }, x.RawRowView(i))
	}
	return 4*zeros < rows*cols || mat.Min(x) < 0
}

// newScaling returns a scaling that takes each column's least value to 0, or its mean if centred is set.
func newScaling(x *mat.Dense, scale Scale, centred bool) (model.Scaling, error) {
	rows, cols := x.Dims()
	lo, hi, sum := mat.Row(nil, 0, x), mat.Row(nil, 0, x), make([]float64, cols)
	for i := range rows {
		for j, v := range x.RawRowView(i) {
			lo[j], hi[j], sum[j] = min(lo[j], v), max(hi[j], v), sum[j]+v
		}
	}
	ranges := floats.SubTo(hi, hi, lo)
	isConstant := func(r float64) bool { return r < 1/maxValue }
	varying := slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(ranges), isConstant)))
	if len(varying) == 0 {
		return model.Scaling{}, errors.New("all the rows have the same values, so there is nothing to learn")
	}
	widest := varying[len(varying)-1]
	common := scale == CommonScale || scale == AutoScale && varying[(len(varying)-1)/2] >= widest/2 && varying[0] >= widest/20
	s := model.Scaling{Offset: lo, Scale: make([]float64, cols)}
	for j, r := range ranges {
		if common {
			r = widest
		}
		if isConstant(r) {
			continue
		}
		if centred {
			s.Offset[j] = sum[j] / float64(rows)
		}
		s.Offset[j], s.Scale[j] = fit.RoundTo(s.Offset[j], 3-fit.Exponent(r)), fit.RoundTo(1/r, 2-fit.Exponent(1/r))
	}
	return s, nil
}

// scaled returns rows lo up to hi, scaled.
func (d *Data) scaled(s model.Scaling, lo, hi int) (*mat.Dense, error) {
	const reach = 1e12 // squares must fit a float32
	x := mat.NewDense(hi-lo, len(s.Scale), nil)
	for i := lo; i < hi; i++ {
		row := x.RawRowView(i - lo)
		for j, v := range d.X.RawRowView(i) {
			if row[j] = (v - s.Offset[j]) * s.Scale[j]; math.Abs(row[j]) > reach {
				return nil, fmt.Errorf("%s is %v, too far outside the training data; correct it or remove the row", d.place(i, j), v)
			}
		}
	}
	return x, nil
}

// scaledUnits and rawUnits convert a map's units.
func scaledUnits(s model.Scaling, raw [][]float64) [][]float64 {
	units := make([][]float64, len(raw))
	for v, unit := range raw {
		units[v] = floats.SubTo(make([]float64, len(unit)), unit, s.Offset)
		floats.Mul(units[v], s.Scale)
	}
	return units
}

func rawUnits(s model.Scaling, scaled [][]float64) [][]float64 {
	units := make([][]float64, len(scaled))
	for v, unit := range scaled {
		units[v] = slices.Clone(s.Offset)
		for j, scale := range s.Scale {
			if scale > 0 {
				units[v][j] = fit.Round(s.Offset[j]+unit[j]/scale, 1/scale)
			}
		}
	}
	return units
}
