package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tropic/tropic/internal/split"
	"github.com/tropic/tropic/learn/internal/gng"
	"github.com/tropic/tropic/learn/ldr"
	"github.com/tropic/tropic/netcompile/model"
)

// Settings say what to train, and how. Start from [Defaults]. A field for other kinds is ignored.
type Settings struct {
	Kind model.Kind
	Seed uint64

	// Holdout is the share of the rows kept from a first model, to score it on. The result is trained on all of them.
	Holdout float64
	// Epochs counts passes over the data. If it is 0 the kind chooses, and takes more passes over a small table.
	Epochs int
	Scale  Scale
	Rate   float64 // the first step size

	// Noise is added to the inputs of a tropical, relu or ldr model while it learns. It is the deviation,
	// as a share of the median distance from a row to the nearest row of another class.
	Noise float64

	Hidden    []int // relu, ldr: the widths of the hidden layers
	Ternary   bool  // relu: weights are −1, 0 or 1, on columns with a common scale
	Rank      int   // ldr: the displacement rank of the first layer
	Circulant bool  // ldr: the first layer is circulant instead

	// Units is the most nodes of a gng, or the particles of an enm. For tropical it is the units of each class;
	// if that is 0, the classes share 320, and have at least 32 each.
	Units int
	HBar  float64 // tropical: the ħ from which annealing starts; 0 for none

	// Published asks for a method as it was published. For tropical that is equation 14, which does not learn,
	// with Units hidden units in all, or 64. For enm it is the raw field, with descents from random points.
	Published bool
	Reading   int // of equation 14. Its candidate for a weight is 1: −εδ, 2: −ε(δ + input), or 3: ln ε + δ + input

	Grid   model.Grid // som
	Batch  bool       // som: update once an epoch, not after each row
	Radius float64    // som: the last width of the neighbourhood, in steps of the grid

	GoodStart bool // enm: start from the labels, not at random

	// Progress, if not nil, is told from time to time how many rows have been seen, and what share of the job that is.
	Progress func(rows int64, done float64)
}

// Defaults returns the settings with which a kind works on most data.
func Defaults(kind model.Kind) Settings {
	s := Settings{Kind: kind, Seed: 1, Holdout: 0.2}
	switch kind {
	case model.Tropical:
		s.Rate, s.Noise, s.HBar, s.Reading = 0.02, 0.08, 0.2, 2
	case model.ReLU:
		s.Rate, s.Noise, s.Hidden = 0.01, 0.08, []int{64}
	case model.LDR:
		s.Rate, s.Noise, s.Hidden, s.Rank = 0.01, 0.08, []int{64}, 2
	case model.SOM:
		s.Rate, s.Grid, s.Radius = 0.5, model.Grid{Rows: 20, Cols: 20}, 0.8
	case model.GNG:
		s.Rate, s.Units = 0.2, 200
	case model.ENM:
		s.Rate, s.Units = 0.05, 40
	}
	return s
}

// epochs returns the number of passes over a table with so many rows.
func (s *Settings) epochs(rows int) int {
	atLeast := func(epochs, samples int) int { return cmp.Or(s.Epochs, max(epochs, split.Ceil(samples, rows))) }
	switch s.Kind {
	case model.Tropical:
		return atLeast(40, 50_000)
	case model.SOM:
		if s.Batch {
			return atLeast(20, 0)
		}
		return atLeast(20, 20_000)
	case model.GNG:
		return atLeast(20, 2*gng.Interval*s.Units)
	case model.ENM:
		return atLeast(15, 15_000)
	}
	return atLeast(60, 128_000)
}

// settle fills in the choices that depend on the data.
func (s *Settings) settle(classes int) {
	switch {
	case s.Kind == model.Tropical && s.Published:
		s.Units = cmp.Or(s.Units, 64)
	case s.Kind == model.Tropical:
		s.Units = cmp.Or(s.Units, max(32, 320/classes))
	case s.Kind == model.ReLU && s.Ternary && s.Scale == AutoScale:
		s.Scale = CommonScale
	}
}

// Limits, chosen so that training needs at most a few gigabytes, and a model can be read back.
const (
	maxParameters = 10_000_000
	maxUnits      = 1 << 16
	maxSide       = 4096
	maxEpochs     = 1 << 30
)

func between[T int | float64](name string, value, lo, hi T) error {
	if value >= lo && value <= hi {
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, not %v", name, lo, hi, value)
}

func (s *Settings) check(inputs, classes int) error {
	var err error
	size := float64(s.Units) * float64(inputs)
	switch s.Kind {
	case model.Tropical:
		err = cmp.Or(between("the number of units", s.Units, 1, maxUnits), between("the reading", s.Reading, 1, 3))
		if s.HBar != 0 { // a smaller one would let exponentials underflow
			err = cmp.Or(err, between("an ħ other than 0", s.HBar, 0.05, 100))
		}
		size *= float64(2 * classes)
	case model.ReLU, model.LDR:
		size, err = s.networkSize(inputs, classes)
	case model.SOM:
		err = cmp.Or(between("a side of the grid", s.Grid.Rows, 1, maxSide), between("a side of the grid", s.Grid.Cols, 1, maxSide),
			between("the number of units", s.Grid.Rows*s.Grid.Cols, 1, maxUnits), between("the radius", s.Radius, 0.01, maxSide))
		size = float64(s.Grid.Rows*s.Grid.Cols) * float64(inputs)
	case model.GNG:
		err = between("the number of nodes", s.Units, 2, maxUnits)
	case model.ENM:
		if err = between("the number of particles", s.Units, 1, 1000); s.GoodStart && classes == 0 {
			err = errors.New("a good start needs labels; add them, or start at random")
		}
	default:
		err = fmt.Errorf("there is no kind %q; choose tropical, relu, ldr, som, gng or enm", s.Kind)
	}
	if err == nil && size > maxParameters {
		err = fmt.Errorf("the model would have about %.0f parameters, and the limit is %d; give it fewer units", math.Round(size), maxParameters)
	}
	return cmp.Or(err, between("the held-out share", s.Holdout, 0, 0.5), between("the number of epochs", s.Epochs, 0, maxEpochs),
		between("the rate", s.Rate, 1e-9, 1), between("the noise", s.Noise, 0, 10), between("the scale", int(s.Scale), 0, int(ColumnScale)))
}

func (s *Settings) networkSize(inputs, classes int) (size float64, err error) {
	if s.Kind == model.ReLU && s.Ternary && s.Scale == ColumnScale {
		return 0, errors.New("ternary weights need a common scale for the columns")
	}
	widths := slices.Concat([]int{inputs}, s.Hidden, []int{classes})
	for _, width := range s.Hidden {
		err = cmp.Or(err, between("a hidden layer's width", width, 1, maxUnits))
	}
	if s.Kind == model.LDR {
		if err = cmp.Or(err, between("the number of hidden layers", len(s.Hidden), 1, 100), between("the rank", s.Rank, 1, 64)); err != nil {
			return 0, err
		}
		size, widths = float64(2*s.Rank*ldr.Order(max(inputs, s.Hidden[0]))), widths[1:]
	}
	for l, width := range widths[1:] {
		size += float64(width) * float64(widths[l]+1)
	}
	return size, err
}
