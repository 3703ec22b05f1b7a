package plot

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// Map draws the units of a trained map or gas among the data: in its two columns, or else along the units' first
// two principal components. Beside that go a map's grid, or a Euclidean neural map's particles and activations.
func Map(m *model.Trained, opts Options) (*Figure, error) {
	if err := m.Check(); err != nil {
		return nil, err
	}
	if !m.Kind.IsMap() {
		return nil, fmt.Errorf("a %s model is not a map", m.Kind)
	}
	flatten, axes, err := flattener(m)
	if err != nil {
		return nil, err
	}
	units, err := pointsOf(m.Map.Units, flatten, nil).places()
	if err != nil {
		return nil, err
	}
	var flat *Points
	if d := opts.Points; d != nil {
		if err := d.checkWidth(m.Inputs); err != nil {
			return nil, err
		}
		rows := make([][]float64, d.Rows.RawMatrix().Rows)
		for i := range rows {
			rows[i] = d.Rows.RawRowView(i)
		}
		flat = pointsOf(rows, flatten, d.Labels)
	}
	data, err := flat.places()
	if err != nil {
		return nil, err
	}
	w := enclosing(2, slices.Concat(units, data)).padded(8)
	if box := opts.Region.Box; len(box) > 0 {
		if w = window(slices.Concat(box, box)[:2]); len(box) > 2 || w.span(0).IsInf() || w.span(1).IsInf() || w.span(0).Sign() <= 0 || w.span(1).Sign() <= 0 {
			return nil, errors.New("the box of a map needs one or two sides, each with finite ends and the lower one first")
		}
	}
	what := map[model.Kind]string{model.SOM: "a self-organising map", model.GNG: "a growing neural gas", model.ENM: "a Euclidean neural map"}
	f, size := newFigure("%s with %s", what[m.Kind], count(len(units), "unit", "units")), opts.size(1.2*smallPanel)
	if m.Kind == model.GNG {
		size = opts.size(largePanel)
	}
	p := f.newPanel(w, size)
	p.backdrop(data, flat, m.Classes)
	var edges batch
	for _, e := range m.Map.Edges {
		if a, b, ok := w.cut(segment(units[e[0]], units[e[1]])); ok {
			edges.add(pen(grey, 0.55*lineWidth(len(m.Map.Edges)/4)), p.at(a), p.at(b))
		}
	}
	p.addBatches(p.frame, edges)
	p.units(units, m.Map.Labels)
	p.axes(axes)
	var keys []key
	for class, name := range m.Classes {
		mark := unitMarker(class, 3)
		keys = append(keys, key{label: plain(name, maxNameRunes), marker: &mark})
	}
	switch m.Kind {
	case model.SOM:
		keys = append(keys, f.grid(m, size)...)
	case model.ENM:
		more, err := f.field(m, size)
		if err != nil {
			return nil, err
		}
		keys = append(keys, more...)
	}
	f.legend(keys, f.bounds.lo.x, f.bounds.hi.x)
	return f.title(nil, opts), nil
}

func pointsOf[T any](rows []T, place func(T) [2]float64, labels []string) *Points {
	d := &Points{mat.NewDense(len(rows), 2, nil), labels}
	for i, row := range rows {
		at := place(row)
		d.Rows.SetRow(i, at[:])
	}
	return d
}

func scaled(s model.Scaling, raw []float64) []float64 {
	x := floats.SubTo(make([]float64, len(raw)), raw, s.Offset)
	floats.Mul(x, s.Scale)
	return x
}

// flattener returns the map from raw rows to the plane of the picture, and the names of that plane's axes.
func flattener(m *model.Trained) (func([]float64) [2]float64, []label, error) {
	if m.Inputs <= 2 {
		names := m.Columns
		if names == nil {
			names = poly.IndexedVars("x", m.Inputs)
		}
		return func(row []float64) (at [2]float64) { copy(at[:], row); return at }, append(mapped(names, variable), nil), nil
	}
	n, mean := len(m.Map.Units), make([]float64, m.Inputs)
	centred := mat.NewDense(max(n, 2), m.Inputs, nil)
	for _, unit := range m.Map.Units {
		floats.AddScaled(mean, 1/float64(n), scaled(m.Scaling, unit))
	}
	for i, unit := range m.Map.Units {
		floats.SubTo(centred.RawRowView(i), scaled(m.Scaling, unit), mean)
	}
	var svd mat.SVD
	if size := mat.Norm(centred, 1); math.IsInf(size, 0) || math.IsNaN(size) || !svd.Factorize(centred, mat.SVDThinV) {
		return nil, nil, errors.New("the units are too large to draw")
	}
	var v mat.Dense
	svd.VTo(&v)
	var components [2][]float64
	for j := range components {
		c := mat.Col(nil, j, &v)
		if floats.Max(c) < -floats.Min(c) { // either sign is a component, so settle on one
			floats.Scale(-1, c)
		}
		components[j] = c
	}
	return func(row []float64) [2]float64 {
		x := scaled(m.Scaling, row)
		floats.Sub(x, mean)
		return [2]float64{floats.Dot(x, components[0]), floats.Dot(x, components[1])}
	}, []label{words("first principal component"), words("second principal component")}, nil
}

// backdrop draws data paler than [panel.scatter] does, to go behind a map's units.
func (p panel) backdrop(places []poly.Point, d *Points, classes []string) {
	first := len(p.marks)
	p.scatter(places, d, classList{names: classes})
	for i := first; i < len(p.marks); i++ {
		if m, ok := p.marks[i].(dots); ok {
			m.style, m.radius = style{fill: m.fill.tint(0.45)}, 0.75*m.radius
			p.marks[i] = m
		}
	}
}

func unitMarker(class int, radius float64) dots {
	m := marker(max(class, 0), radius)
	if m.stroke, m.width = ink, radius/6; class == model.NoClass {
		m.fill = white
	}
	return m
}

func (p panel) units(places []poly.Point, labels []int) {
	for i, x := range places {
		if p.window.contains(x) {
			m := unitMarker(labels[i], 0.8+1.5*lineWidth(len(places)))
			m.centres = []vec{p.at(x)}
			p.add(m)
		}
	}
}

// grid adds a panel with a square for each unit of a self-organising map, in the colour of its class.
// Without classes, the colour is the mean distance to its neighbours, which is the U-matrix.
func (f *Figure) grid(m *model.Trained, size float64) []key {
	g := m.Map.Grid
	half := func(col, row int) poly.Point {
		return poly.Point{rat.New(int64(2*col-1), 2), rat.New(int64(2*row-1), 2)}
	}
	p := f.newPanel(enclosing(2, []poly.Point{half(0, 0), half(g.Cols, g.Rows)}), size)
	distances, degrees := make([]float64, len(m.Map.Units)), make([]float64, len(m.Map.Units))
	for _, e := range m.Map.Edges {
		d := floats.Distance(scaled(m.Scaling, m.Map.Units[e[0]]), scaled(m.Scaling, m.Map.Units[e[1]]), 2)
		for _, end := range e {
			degrees[end]++
			distances[end] += (d - distances[end]) / degrees[end]
		}
	}
	lo, hi := floats.Min(distances), floats.Max(distances)
	var cells batch
	var names []text
	for i, class := range m.Map.Labels {
		col, row := i%g.Cols, i/g.Cols
		cell, fill := rect{p.at(half(col, row)), p.at(half(col+1, row+1))}, white
		switch {
		case len(m.Classes) == 0 && hi > lo && !math.IsInf(hi, 0):
			fill = ramp(math.Round(64*(distances[i]-lo)/(hi-lo)) / 64)
		case class != model.NoClass:
			fill = hue(class).tint(0.5)
			t := text{plain(m.Classes[class], maxNameRunes), cell.centre(), 0.5, smallSize - 1, ink}
			if len(m.Classes) > 2 && t.extent().within(cell.corners()) {
				names = append(names, t)
			}
		}
		cells.add(style{fill: fill}, cell.corners()...)
	}
	p.addBatches(p.frame, cells)
	for _, t := range names {
		p.add(t)
	}
	p.draw(frameStyle, p.frame.corners()...)
	p.ticks(rat.Int(1), words("column"), words("row"))
	if len(m.Classes) > 0 {
		return nil
	}
	return []key{{label: words("near its neighbours"), style: style{fill: ramp(0)}}, {label: words("far from them"), style: style{fill: ramp(1)}}}
}

// field adds a panel with a Euclidean neural map's output plane: activations, and particles ringed at their widths.
func (f *Figure) field(m *model.Trained, size float64) ([]key, error) {
	field, same := m.Map.Field, func(at [2]float64) [2]float64 { return at }
	var rings [][2]float64 // for each particle, two opposite corners of its ring's square
	for i, z := range field.Positions {
		rings = append(rings, [2]float64{z[0] - field.Widths[i], z[1] - field.Widths[i]}, [2]float64{z[0] + field.Widths[i], z[1] + field.Widths[i]})
	}
	all, err := pointsOf(slices.Concat(field.Positions, rings, field.Activations), same, nil).places()
	if err != nil {
		return nil, err
	}
	n, p := len(field.Positions), f.newPanel(enclosing(2, all).squared().padded(4), size)
	sample := &Points{}
	if len(m.Classes) > 0 {
		sample.Labels = mapped(field.ActivationLabels, func(class int) string { return append([]string{""}, m.Classes...)[1+class] })
	}
	p.backdrop(all[3*n:], sample, m.Classes)
	for i, z := range all[:n] {
		p.add(dots{style: pen(grey.tint(0.6), 0.4), centres: []vec{p.at(z)}, radius: p.at(z).x - p.at(all[n+2*i]).x})
	}
	p.units(all[:n], m.Map.Labels)
	p.axes([]label{formula("z1"), formula("z2")})
	particle := unitMarker(model.NoClass, 3)
	return []key{
		{label: words("particle"), marker: &particle},
		{label: words("activation"), marker: &dots{style: style{fill: faint}}},
	}, nil
}
