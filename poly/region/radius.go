package region

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/internal/lp"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region/internal/cells"
	"github.com/tropic/tropic/rat"
)

// EffectiveRadius returns the radius of the smallest cube about the origin that meets every closed linear
// region, with a point where it touches the farthest one.
func EffectiveRadius(ctx context.Context, c *poly.Circuit, opts Options) (Extreme, error) {
	w, err := newWalk(c, opts, cells.Spec{})
	if err != nil {
		return Extreme{}, err
	}
	w.always = cells.Vertices
	p, err := w.partition(ctx)
	if err != nil {
		return Extreme{}, err
	}
	labels, count := p.labels()
	contenders, err := p.farthest(ctx, labels, count)
	if err != nil {
		return Extreme{}, err
	}

	var mutex sync.Mutex
	nearest := map[int]Extreme{}
	err = p.revisit(ctx, cells.Facets, contenders, func() revisitor {
		return revisitor{visit: func(id int, cell *cells.Cell) error {
			e, err := nearestPoint(ctx, cell, len(c.Vars()), opts.Box)
			mutex.Lock()
			defer mutex.Unlock()
			nearest[id] = e
			return err
		}}
	})
	if err != nil {
		return Extreme{}, err
	}
	byRegion := map[int32]Extreme{}
	var order []int32
	for id, wanted := range contenders {
		if old, seen := byRegion[labels[id]]; wanted && (!seen || nearest[id].Value.Cmp(old.Value) < 0) {
			byRegion[labels[id]], order = nearest[id], append(order, labels[id])
		}
	}
	return byRegion[slices.MaxFunc(order, func(a, b int32) int { return byRegion[a].Value.Cmp(byRegion[b].Value) })], nil
}

// farthest marks the activation regions that may be the nearest part of the farthest linear region.
func (p *partition) farthest(ctx context.Context, labels []int32, count int) ([]bool, error) {
	bounds := make([][2]float64, len(labels))
	err := p.revisit(ctx, 0, nil, func() revisitor {
		d := distanceBounder{inputs: len(p.Circuit().Vars()), flat: len(p.Ignored()) > 0}
		return revisitor{visit: func(id int, c *cells.Cell) error {
			bounds[id][0], bounds[id][1] = d.bounds(c)
			return nil
		}}
	})
	los, his := slices.Repeat([]float64{math.Inf(1)}, count), slices.Repeat([]float64{math.Inf(1)}, count)
	for id, label := range labels {
		los[label], his[label] = min(los[label], bounds[id][0]), min(his[label], bounds[id][1])
	}
	floor, contenders := slices.Max(los), make([]bool, len(labels))
	for id, label := range labels {
		contenders[id] = his[label] >= floor && bounds[id][0] <= his[label]
	}
	return contenders, err
}

// A distanceBounder bounds the ∞-distance from the origin to a cell.
type distanceBounder struct {
	inputs         int
	flat           bool // the cells have lines that their vertices leave out
	vertices, rays []float64
	x, direction   []float64
}

// bounds takes a few Frank–Wolfe steps. Any mix of the vertices bounds the distance from above. Any direction
// of 1-norm 1 that no ray opposes bounds it from below, by its least product with a vertex.
func (d *distanceBounder) bounds(c *cells.Cell) (lo, hi float64) {
	const steps = 12
	n := d.inputs
	if n == 0 {
		return 0, 0
	}
	d.vertices, d.rays = d.vertices[:0], d.rays[:0]
	d.x, d.direction = slices.Grow(d.x[:0], n)[:n], slices.Grow(d.direction[:0], n)[:n]
	var err float64
	for v := range c.Vertices {
		err = max(err, v.NearPoint(d.x)+floats.Norm(d.x, math.Inf(1))*float64(n+4*steps)*0x1p-52)
		if v.Ray() {
			d.rays = append(d.rays, d.x...)
		} else {
			d.vertices = append(d.vertices, d.x...)
		}
	}
	if math.IsNaN(err) || math.IsInf(err, 0) {
		return 0, math.Inf(1)
	}
	hi = math.Inf(1)
	for v := range slices.Chunk(d.vertices, n) {
		if norm := floats.Norm(v, math.Inf(1)); norm < hi {
			hi = norm
			copy(d.x, v)
		}
	}
	for step := 0; step < steps && hi > 0; step++ {
		size := floats.Norm(d.x, math.Inf(1))
		if hi = min(hi, size); size == 0 {
			break
		}
		for j, x := range d.x { // a smoothed gradient of the norm
			x /= size
			cube := x * x * x
			d.direction[j] = cube * cube * cube
		}
		floats.Scale(1/floats.Norm(d.direction, 1), d.direction)
		least, product := leastProduct(d.vertices, d.direction)
		if _, slope := leastProduct(d.rays, d.direction); slope > err && !d.flat {
			lo = max(lo, product)
		}
		for j, x := range least {
			d.x[j] += (x - d.x[j]) / float64(step+3)
		}
	}
	return lo - err, hi + err
}

func leastProduct(points, direction []float64) (least []float64, product float64) {
	product = math.Inf(1)
	for point := range slices.Chunk(points, len(direction)) {
		if p := floats.Dot(point, direction); p < product {
			least, product = point, p
		}
	}
	return least, product
}

// nearestPoint minimises r over the x of c with −r ≤ xⱼ ≤ r. The variables are x and then r.
func nearestPoint(ctx context.Context, c *cells.Cell, inputs int, box Box) (Extreme, error) {
	objective := make([]rat.Rat, inputs+1)
	objective[inputs] = rat.Int(-1)
	rows, limits := [][]rat.Rat{objective}, []rat.Rat{{}}
	for j := range inputs {
		for _, sign := range rat.Ints(-1, 1) {
			row := make([]rat.Rat, inputs+1)
			if row[j] = sign; len(box) > 0 && box.side(j).Lo.Equal(box.side(j).Hi) {
				rows, limits = append(rows, row), append(limits, sign.Mul(box.side(j).Lo))
			}
			rows, limits = append(rows, linalg.AddScaled(row, rat.Int(1), objective)), append(limits, rat.Rat{})
		}
	}
	for f := range c.Facets {
		t := f.Inequality()
		rows, limits = append(rows, linalg.Sub(make([]rat.Rat, inputs+1), append(t.Exponents, rat.Rat{}))), append(limits, t.Coeff)
	}
	solution, err := lp.Maximise(ctx, objective, rows, limits)
	if err != nil {
		return Extreme{}, err
	}
	return Extreme{Value: solution.Point[inputs], Point: solution.Point[:inputs]}, nil
}
