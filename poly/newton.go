package poly

import (
	"context"
	"fmt"
	"slices"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/polytope"
	"github.com/tropic/tropic/rat"
)

func errZero(lacks string) error {
	return fmt.Errorf("%w: the tropical zero has no terms, and so no %s", ErrUndefined, lacks)
}

// NewtonPolytope returns the convex hull of f's exponents.
func (f Poly) NewtonPolytope(ctx context.Context) (*polytope.Polytope, error) {
	if f.IsZero() {
		return nil, errZero("Newton polytope")
	}
	return polytope.Hull(ctx, f.exponents())
}

// LiftedPolytope returns the convex hull of f's exponents, each followed by its coefficient.
// Its upper faces, or under Min its lower faces, project to the cells of the dual subdivision.
func (f Poly) LiftedPolytope(ctx context.Context) (*polytope.Polytope, error) {
	if f.IsZero() {
		return nil, errZero("lifted polytope")
	}
	points := linalg.Matrix(len(f.terms), len(f.vars)+1)
	for i, t := range f.terms {
		points[i][copy(points[i], t.Exponents)] = t.Coeff
	}
	return polytope.Hull(ctx, points)
}

// NewtonZonotope returns the Newton polytope of a product of powers of binomials, without multiplying it out.
// It has one generator for each binomial. Any other circuit gives [ErrNotBinomials].
func (c *Circuit) NewtonZonotope() (*polytope.Zonotope, error) {
	origin, generators, err := c.binomials()
	if err != nil {
		return nil, err
	}
	for i, g := range generators {
		generators[i] = g[:len(c.vars)]
	}
	return polytope.NewZonotope(origin[:len(c.vars)], generators)
}

// LiftedZonotope is like [Circuit.NewtonZonotope], with the coefficient as a last coordinate.
func (c *Circuit) LiftedZonotope() (*polytope.Zonotope, error) {
	origin, generators, err := c.binomials()
	if err != nil {
		return nil, err
	}
	return polytope.NewZonotope(origin, generators)
}

// binomials returns the lifted zonotope of c.
func (c *Circuit) binomials() (origin []rat.Rat, generators [][]rat.Rat, err error) {
	if len(c.outputs) != 1 || c.outputs[0].Value.Bias.IsInf() {
		return nil, nil, fmt.Errorf("%w: that takes one finite output", ErrNotBinomials)
	}
	d := len(c.vars)
	monomials := c.monomialUnits()
	// Going backwards, each factor passes its power on to the nodes that it reads.
	origin, powers := make([]rat.Rat, d+1), make([]rat.Rat, d+len(c.units))
	multiply := func(a Affine, power rat.Rat) {
		origin[d] = origin[d].Add(power.Mul(a.Bias))
		for _, w := range a.Weights {
			powers[w.Node] = powers[w.Node].Add(power.Mul(w.Value))
		}
	}
	multiply(c.outputs[0].Value, rat.Int(1))
	for i, u := range slices.Backward(c.units) {
		power := powers[d+i]
		if power.IsZero() {
			continue
		}
		if multiply(u.Args[0], power); len(u.Args) == 1 {
			continue
		}
		from, to := liftedMonomial(u.Args[0], d, monomials), liftedMonomial(u.Args[1], d, monomials)
		switch {
		case len(u.Args) > 2 || from == nil || to == nil:
			return nil, nil, fmt.Errorf("%w: a factor has more than two terms", ErrNotBinomials)
		case power.Sign()*u.Op.Sign() != c.conv.Sign():
			return nil, nil, fmt.Errorf("%w: it divides by one", ErrNotBinomials)
		}
		generators = append(generators, linalg.AddScaled(make([]rat.Rat, d+1), power, linalg.Sub(to, from)))
	}
	copy(origin, powers[:d])
	slices.Reverse(generators)
	return origin, generators, nil
}

// monomialUnits returns the lifted point of each unit that is a monomial, and nil for the others.
func (c *Circuit) monomialUnits() [][]rat.Rat {
	monomials := make([][]rat.Rat, len(c.units))
	for i, u := range c.units {
		if len(u.Args) == 1 {
			monomials[i] = liftedMonomial(u.Args[0], len(c.vars), monomials)
		}
	}
	return monomials
}

// liftedMonomial returns the exponents and coefficient of a, or nil if it reads a unit that is no monomial.
func liftedMonomial(a Affine, vars int, units [][]rat.Rat) []rat.Rat {
	point := make([]rat.Rat, vars+1)
	point[vars] = a.Bias
	for _, w := range a.Weights {
		if int(w.Node) < vars {
			point[w.Node] = w.Value
		} else if unit := units[int(w.Node)-vars]; unit != nil {
			point = linalg.AddScaled(point, w.Value, unit)
		} else {
			return nil
		}
	}
	return point
}
