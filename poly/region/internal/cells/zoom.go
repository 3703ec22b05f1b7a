package cells

import (
	"math/big"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// leastZoom is the magnification from which a box is no longer treated as a cube.
const leastZoom = 1 << 14

// zoomed returns a cube's box in coordinates at the scale of the gates, if it is far larger than that.
// In the cube such a circuit's cells would all lie in a speck, where floats could decide few signs. Once zoomed,
// the box's corners are almost rays, and cost what those do. The choice affects only the time.
func (d *domain) zoomed(gates []gate) (z domain, ok bool) {
	anchor := make([]rat.Rat, len(d.coords)) // the point of the box that is nearest to x = 0
	for i, a := range d.coords {
		anchor[i] = rat.Max(rat.Int(-1), rat.Min(a.Bias, rat.Int(1)))
	}
	distances := make([][]rat.Rat, len(anchor)) // from there to each wall, along each axis
	for _, wall := range firstWalls(gates) {
		value := at(wall, rat.Int(1), anchor)
		for _, w := range wall.Weights {
			distances[w.Node] = append(distances[w.Node], value.Quo(w.Value).Abs())
		}
	}
	z = domain{boxed: true, inputs: slices.Clone(d.inputs)}
	for i, along := range distances {
		j := int(d.coords[i].Weights[0].Node)
		origin, unit := d.inputs[j].Bias, d.inputs[j].Weights[0].Value
		side := Interval{origin.Sub(unit), origin.Add(unit)}
		along = slices.DeleteFunc(along, rat.Rat.IsZero)
		if slices.SortFunc(along, rat.Rat.Cmp); len(along) > 0 && along[len(along)/2].Cmp(rat.New(1, leastZoom)) < 0 {
			origin, unit, ok = origin.Add(unit.Mul(anchor[i])), powerOfTwoNear(unit.Mul(along[len(along)/2])), true
		}
		z.addAxis(j, side, origin, unit)
	}
	return z, ok
}

// firstWalls returns a sample of the hyperplanes on which the gates that read only inputs bend.
func firstWalls(gates []gate) (walls []poly.Affine) {
	const sample = 15
	var b poly.Builder
	for _, g := range gates {
		switch {
		case g.unused || g.stage > 1 || len(walls) == sample:
		case g.kind == relu:
			walls = append(walls, g.args[0])
		case g.kind == choice:
			for i := 1; i < len(g.args) && len(walls) < sample; i++ {
				walls = append(walls, b.Sum(g.args[i], b.Scale(g.args[i-1], rat.Int(-1))))
			}
		}
	}
	return walls
}

// powerOfTwoNear returns one within a factor of 2 of a positive x. As a unit it keeps short weights short.
func powerOfTwoNear(x rat.Rat) rat.Rat {
	power := func(n *big.Int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n.BitLen())) }
	q := x.Big()
	return rat.FromFrac(power(q.Num()), power(q.Denom()))
}
