package plot

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

// A tiling is a panel that shows a function of two variables, which need not be a polynomial.
type tiling struct {
	panel
	tiles   []region.Tile
	linear  int // the number of linear regions
	classes classList
}

func drawRegions(ctx context.Context, c *poly.Circuit, opts Options) (*Figure, error) {
	data, err := opts.Points.places()
	if err != nil {
		return nil, err
	}
	if opts.Threshold.IsInf() || len(c.Outputs()) > 1 && !opts.Threshold.IsZero() {
		return nil, errors.New("--threshold must be finite, and is for a function with one output: with several, the greatest wins")
	}
	contest, classes := c, opts.Kind != Regions
	if classes && len(c.Outputs()) == 1 { // the lower class first, as in labels 0 and 1
		if contest, err = c.Select(poly.Output{Value: poly.Constant(opts.Threshold)}, c.Outputs()[0]); err != nil {
			return nil, err
		}
	}
	tile := func(w window) (t *tiling, err error) {
		walk := opts.Region
		t, walk.Box = &tiling{panel: panel{window: w}}, region.Box(w)
		t.tiles, err = region.Tiles(ctx, contest, classes, walk)
		for _, tile := range t.tiles {
			t.linear = max(t.linear, int(tile.Linear)+1)
		}
		return t, err
	}
	w, whole := enclosing(2, data).padded(8).or(opts.Region.Box), len(opts.Region.Box) == 0 && data == nil
	if whole {
		extent, err := region.Extent(ctx, contest, classes, opts.Region)
		if err != nil {
			return nil, err
		}
		w = window(extent).squared().padded(25)
	}
	t, err := tile(w)
	if err != nil {
		return nil, err
	}
	f, size := newFigure("%s", count(t.linear, "linear region", "linear regions")), opts.size(largePanel)
	var keys []key
	if opts.Kind == Boundary || slices.ContainsFunc(t.tiles, func(tile region.Tile) bool { return tile.Class != t.tiles[0].Class }) {
		keys = t.nameClasses(c, opts)
	}
	if crowd := t.crowd(); whole && crowd != nil {
		overview := t
		if t, err = tile(crowd); err != nil {
			return nil, err
		}
		t.classes, size = overview.classes, opts.size(1.2*smallPanel)
		keys = append(keys, overview.paint(f, size, c, opts)...)
		keys = append(keys, overview.markDetail(crowd))
		t.paint(f, size, c, opts)
	} else {
		keys = append(keys, t.paint(f, size, c, opts)...)
	}
	keys = append(keys, t.scatter(data, opts.Points, t.classes)...)
	if len(t.classes.names) > 2 {
		t.labelClasses()
	}
	f.legend(keys, f.bounds.lo.x+20, f.bounds.hi.x)
	return f.title(caption(c, 64), opts), nil
}

// paint gives t a frame and draws it there. It returns the keys of its lines.
func (t *tiling) paint(f *Figure, size float64, c *poly.Circuit, opts Options) (keys []key) {
	t.panel = f.newPanel(t.window, size)
	var walls batch
	if opts.Kind != Boundary {
		walls, keys = t.walls(opts.ByLayer)
	}
	f.addBatches(t.frame, t.fills(opts), walls)
	if boundary := t.boundary(); len(boundary.parts) > 0 {
		f.add(boundary)
		keys = append(keys, key{label: words("boundary"), style: boundary.style})
	}
	t.axes(opts.axes(c.Vars()))
	return keys
}

func (t *tiling) corner(s region.Side) vec { return t.frame.at(s.X, s.Y) }

// fills colours neighbouring linear regions differently: in shades of their class, or else in different hues.
func (t *tiling) fills(opts Options) (fills batch) {
	neighbours := make([][]int, t.linear)
	if t.linear <= maxVectorParts { // beyond that, no eye looks for two alike
		for _, tile := range t.tiles {
			for _, s := range tile.Sides {
				if s.Across >= 0 {
					neighbours[tile.Linear] = append(neighbours[tile.Linear], int(t.tiles[s.Across].Linear))
				}
			}
		}
	}
	const variants = 6
	shaded := t.classes.names != nil
	variant := spread(neighbours, variants)
	for _, tile := range t.tiles {
		var fill colour
		switch v := variant[tile.Linear]; {
		case opts.ByLayer && shaded:
			fill = t.classes.colour(int(tile.Class)).tint(classTint / 2)
		case opts.ByLayer:
			fill = white
		case opts.Kind == Boundary:
			fill = t.classes.colour(int(tile.Class)).tint(classTint)
		case shaded:
			fill = t.classes.colour(int(tile.Class)).tint(classTint + 0.03*(float64(v)-2.5))
		default:
			fill = hue(v).tint(0.4)
		}
		fills.add(style{fill: fill}, mapped(tile.Sides, t.corner)...)
	}
	return fills
}

// sides yields each side between two tiles once, with its ends.
func (t *tiling) sides(yield func(tile *region.Tile, s region.Side, from, to vec)) {
	for i := range t.tiles {
		tile := &t.tiles[i]
		for k, s := range tile.Sides {
			if int(s.Across) > i {
				yield(tile, s, t.corner(s), t.corner(tile.Sides[(k+1)%len(tile.Sides)]))
			}
		}
	}
}

// walls returns the sides across which the function bends: by layer, or else in a dark shade of their class.
func (t *tiling) walls(byLayer bool) (walls batch, keys []key) {
	var groups [][][]vec
	t.sides(func(tile *region.Tile, s region.Side, from, to vec) {
		if tile.Linear != t.tiles[s.Across].Linear {
			group := int(tile.Class) + 1
			if byLayer {
				group = int(s.Layer) - 1
			}
			groups = append(groups, make([][][]vec, max(0, group+1-len(groups)))...)
			groups[group] = append(groups[group], []vec{from, to})
			walls.parts++
		}
	})
	width := min(0.7, max(0.05, 14/math.Sqrt(float64(walls.parts+1))))
	for group, parts := range groups {
		s := pen(ink.tint(0.7), width)
		switch {
		case len(parts) == 0:
		case byLayer:
			depth := float64(group) / float64(max(1, len(groups)-1))
			s = pen(ramp(0.08+depth*min(0.85, 0.45+0.06*float64(len(groups)))), width*(1.6-0.4*depth))
			keys = append(keys, key{label: words("layer %d", group+1), style: pen(s.stroke, 1.4)})
		case t.classes.names != nil:
			s.stroke = t.classes.colour(group-1).mix(ink, 0.25).tint(0.8)
		}
		walls.paths = append(walls.paths, path{s, parts})
	}
	slices.Reverse(walls.paths) // the first layer on top
	return walls, keys
}

// boundary returns the sides on which classes tie, joined into polylines so that they have clean corners.
func (t *tiling) boundary() path {
	var segments [][2]vec
	t.sides(func(tile *region.Tile, s region.Side, from, to vec) {
		if s.Tie || tile.Class != t.tiles[s.Across].Class {
			segments = append(segments, [2]vec{from, to})
		}
	})
	return path{pen(ink, 1.3), chained(segments)}
}

// chained joins segments whose ends are at one place on the page.
func chained(segments [][2]vec) (polylines [][]vec) {
	place := func(v vec) vec { return vec{hundredths(v.x), hundredths(v.y)} }
	at, used := map[vec][]int{}, make([]bool, len(segments))
	for i, ends := range segments {
		for _, end := range ends {
			at[place(end)] = append(at[place(end)], i)
		}
		used[i] = place(ends[0]) == place(ends[1])
	}
	extend := func(line []vec) []vec {
		for {
			end := place(line[len(line)-1])
			k := slices.IndexFunc(at[end], func(i int) bool { return !used[i] })
			if k < 0 {
				return line
			}
			i := at[end][k]
			next := segments[i][0]
			if used[i] = true; place(next) == end {
				next = segments[i][1]
			}
			line = append(line, next)
		}
	}
	for i, ends := range segments {
		if !used[i] {
			used[i] = true
			line := extend([]vec{ends[1], ends[0]})
			slices.Reverse(line)
			polylines = append(polylines, extend(line))
		}
	}
	return polylines
}

// crowd returns a window on the bulk of the tiles, if a few far vertices have left it a small part of the picture.
func (t *tiling) crowd() window {
	if len(t.tiles) < 20 {
		return nil
	}
	bulk := make(window, 2)
	for j := range bulk {
		places := mapped(t.tiles, func(tile region.Tile) float64 {
			middle := centroid(mapped(tile.Sides, func(s region.Side) vec { return vec{s.X, s.Y} }))
			return [...]float64{middle.x, middle.y}[j]
		})
		slices.Sort(places)
		at := func(quarter int) rat.Rat {
			x, _ := rat.FromFloat(min(max(places[len(places)*quarter/4], 0), 1))
			return t.window[j].Lo.Add(x.Mul(t.window.span(j)))
		}
		bulk[j] = region.Interval{Lo: at(1), Hi: at(3)}
	}
	if share := near(bulk.longest().Quo(t.window.longest())); share > 0.08 || share < 1e-10 {
		return nil
	}
	bulk = bulk.squared().padded(50)
	step := roundUp(bulk.longest().Quo(rat.Int(20)))
	for j, side := range bulk {
		bulk[j] = region.Interval{Lo: side.Lo.Quo(step).Floor().Mul(step), Hi: side.Hi.Quo(step).Ceil().Mul(step)}
	}
	return bulk.squared()
}

// markDetail outlines the window of the next panel, at a size that can be seen.
func (t *tiling) markDetail(w window) key {
	r := rect{t.at(w.rectangle()[0]), t.at(w.rectangle()[2])}
	s := style{stroke: ink, width: 1, closed: true}
	t.draw(s, r.union(rectAround(r.centre(), vec{2.5, 2.5})).corners()...)
	return key{label: words("enlarged on the right"), marker: &dots{style: s, radius: 3.5, sides: 4}}
}
