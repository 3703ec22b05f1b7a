package relu

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/learn/ldr"
)

// dense is the layer Wx + b.
type dense struct {
	weights, bias fit.Param // the first has a row for each unit
	first         bool

	// If gain is not 0, W is gain times the weights rounded to −1, 0 or 1. The gradient passes straight through the rounding.
	gain float64

	x          *mat.Dense
	w, y, back mat.Dense
}

func (l *dense) Params() []fit.Param { return []fit.Param{l.weights, l.bias} }

func (l *dense) Forward(x *mat.Dense) *mat.Dense {
	l.x = x
	fit.Resize(&l.w, len(l.bias.Value), x.RawMatrix().Cols)
	w := l.w.RawMatrix().Data
	if copy(w, l.weights.Value); l.gain != 0 {
		for i, shadow := range w {
			w[i] = l.gain * math.RoundToEven(shadow)
		}
	}
	fit.Mul(&l.y, x, l.w.T())
	for i := range x.RawMatrix().Rows {
		floats.Add(l.y.RawRowView(i), l.bias.Value)
	}
	return &l.y
}

func (l *dense) Backward(delta *mat.Dense) *mat.Dense {
	units, inputs := l.w.Dims()
	fit.Mul(mat.NewDense(units, inputs, l.weights.Grad), delta.T(), l.x)
	fit.SumRows(l.bias.Grad, delta)
	if l.first {
		return nil
	}
	fit.Mul(&l.back, delta, &l.w)
	return &l.back
}

// rectifier is max(x, 0), in place.
type rectifier struct{ y []float64 }

func (*rectifier) Params() []fit.Param { return nil }

func (l *rectifier) Forward(x *mat.Dense) *mat.Dense {
	l.y = x.RawMatrix().Data
	for i, v := range l.y {
		l.y[i] = max(v, 0)
	}
	return x
}

func (l *rectifier) Backward(delta *mat.Dense) *mat.Dense {
	back := delta.RawMatrix().Data
	for i, v := range l.y {
		if v == 0 {
			back[i] = 0
		}
	}
	return delta
}

// temperature multiplies the scores by e^t, which changes no decision. With it, bounded weights can still be sure of a class.
type temperature struct {
	t    fit.Param
	x, y *mat.Dense
}

func newTemperature() *temperature {
	return &temperature{t: fit.NewParam([]float64{0}), y: new(mat.Dense)}
}

func (l *temperature) Params() []fit.Param { return []fit.Param{l.t} }

func (l *temperature) Forward(x *mat.Dense) *mat.Dense {
	l.x = x
	l.y.Reset()
	l.y.Scale(math.Exp(l.t.Value[0]), x)
	return l.y
}

func (l *temperature) Backward(delta *mat.Dense) *mat.Dense {
	delta.Scale(math.Exp(l.t.Value[0]), delta)
	l.t.Grad[0] = floats.Dot(delta.RawMatrix().Data, l.x.RawMatrix().Data)
	return delta
}

// structured is a first layer Wx + b, in which W is the top left corner of a Toeplitz-like matrix.
type structured struct {
	g, h, bias fit.Param // the generators lie one after another
	circulant  bool      // h is fixed at (2, 0, …, 0), which makes W the circulant of g
	order      int
	w          *ldr.ToeplitzLike

	x, delta, y mat.Dense // the first two are padded to the order
}

// newStructured returns the layer with the given generators. It is circulant if h is empty.
func newStructured(g, h, bias []float64, order int) (l *structured, err error) {
	l = &structured{g: fit.NewParam(g), h: fit.NewParam(h), bias: fit.NewParam(bias), circulant: len(h) == 0, order: order}
	if l.circulant {
		l.h = fit.NewParam(make([]float64, order))
		l.h.Value[0] = 2
	}
	l.w, err = ldr.NewToeplitzLike(l.rows(l.g.Value), l.rows(l.h.Value))
	return l, err
}

func (l *structured) rows(generators []float64) [][]float64 {
	return slices.Collect(slices.Chunk(generators, l.order))
}

func (l *structured) Params() []fit.Param {
	if l.circulant {
		return []fit.Param{l.g, l.bias}
	}
	return []fit.Param{l.g, l.h, l.bias}
}

func (l *structured) pad(dst, src *mat.Dense) {
	fit.Resize(dst, src.RawMatrix().Rows, l.order)
	dst.Zero()
	dst.Copy(src)
}

func (l *structured) Forward(x *mat.Dense) *mat.Dense {
	l.w.Set(l.rows(l.g.Value), l.rows(l.h.Value))
	l.pad(&l.x, x)
	fit.Resize(&l.y, x.RawMatrix().Rows, len(l.bias.Value))
	product := make([]float64, l.order)
	for i := range x.RawMatrix().Rows {
		l.w.MulVecTo(product, false, l.x.RawRowView(i))
		floats.AddTo(l.y.RawRowView(i), product[:len(l.bias.Value)], l.bias.Value)
	}
	return &l.y
}

func (l *structured) Backward(delta *mat.Dense) *mat.Dense {
	l.pad(&l.delta, delta)
	l.w.Gradients(l.rows(l.g.Grad), l.rows(l.h.Grad), &l.x, &l.delta)
	fit.SumRows(l.bias.Grad, delta)
	return nil
}
