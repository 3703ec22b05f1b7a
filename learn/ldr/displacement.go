package ldr

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"
)

// A Displacement is a linear map of matrices, given two operators A and B.
type Displacement uint8

// The two types. A structure needs different operators for each.
const (
	Sylvester Displacement = iota // AM − MB
	Stein                         // M − AMB
)

// Of returns the displacement of m.
func (d Displacement) Of(m, a, b mat.Matrix) *mat.Dense {
	var am, result mat.Dense
	if am.Mul(a, m); d == Stein {
		result.Mul(&am, b)
		result.Sub(m, &result)
	} else {
		result.Mul(m, b)
		result.Sub(&am, &result)
	}
	return &result
}

// Compress returns G and H, each with rank columns, such that G·Hᵀ is as near to a displacement as it can be.
func Compress(displacement mat.Matrix, rank int) (g, h *mat.Dense, err error) {
	rows, cols := displacement.Dims()
	if rank < 1 || rank > min(rows, cols) {
		return nil, nil, fmt.Errorf("the rank must be from 1 to %d", min(rows, cols))
	}
	var svd mat.SVD
	if !svd.Factorize(displacement, mat.SVDThin) {
		return nil, nil, errors.New("the displacement has no singular value decomposition")
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	g = new(mat.Dense)
	g.Mul(u.Slice(0, rows, 0, rank), mat.NewDiagDense(rank, svd.Values(nil)[:rank]))
	return g, mat.DenseCopyOf(v.Slice(0, cols, 0, rank)), nil
}

// A Decompressor recovers matrices from their Stein displacements, for any operators of which A is periodic.
// It uses dense products; [ToeplitzLike] is the fast special case.
type Decompressor struct {
	a, b   mat.Matrix
	period int
	c      mat.Dense // (I − s·B^period)⁻¹
}

// NewDecompressor prepares for the operators a and b. The given power of a must be s·I for some s,
// and I − s·b^period must be invertible.
func NewDecompressor(a, b mat.Matrix, period int) (*Decompressor, error) {
	if period < 1 {
		return nil, errors.New("the period must be positive")
	}
	var power, rest mat.Dense
	power.Pow(a, period)
	s := power.At(0, 0)
	rest.Apply(func(i, j int, x float64) float64 { return x - s*kronecker(i, j) }, &power)
	if mat.Norm(&rest, 1) > 1e-9*mat.Norm(&power, 1) {
		return nil, fmt.Errorf("the left operator to the power %d is not a multiple of the identity", period)
	}
	power.Reset()
	power.Pow(b, period)
	power.Apply(func(i, j int, x float64) float64 { return kronecker(i, j) - s*x }, &power)
	d := &Decompressor{a: a, b: b, period: period}
	if err := d.c.Inverse(&power); err != nil {
		return nil, fmt.Errorf("the displacement does not determine the matrix: %w", err)
	}
	return d, nil
}

func kronecker(i, j int) float64 {
	if i == j {
		return 1
	}
	return 0
}

// Matrix returns the W whose displacement is G·Hᵀ, which is Σₖ Aᵏ·G·Hᵀ·Bᵏ·(I − s·B^period)⁻¹.
func (d *Decompressor) Matrix(g, h mat.Matrix) *mat.Dense {
	var first mat.Dense
	first.Product(g, h.T(), &d.c) // the inverse commutes with B
	return orbitSum(&first, d.a, d.b, d.period)
}

// Gradients takes the gradient of a function at W, and returns its gradients at G and H.
func (d *Decompressor) Gradients(g, h, atW mat.Matrix) (atG, atH *mat.Dense) {
	var first mat.Dense
	first.Mul(atW, d.c.T())
	e, atG, atH := orbitSum(&first, d.a.T(), d.b.T(), d.period), new(mat.Dense), new(mat.Dense)
	atG.Mul(e, h)
	atH.Mul(e.T(), g)
	return atG, atH
}

// orbitSum returns the sum of aᵏ·m·bᵏ over k from 0 to terms − 1.
func orbitSum(m *mat.Dense, a, b mat.Matrix, terms int) *mat.Dense {
	sum := mat.DenseCopyOf(m)
	var left mat.Dense
	for range terms - 1 {
		left.Mul(a, sum)
		sum.Mul(&left, b)
		sum.Add(sum, m)
	}
	return sum
}
