package plot

import (
	"cmp"
	"strconv"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
)

// A classList holds the classes of a picture.
type classList struct {
	names []string // as the labels of data would give them
	hues  []int    // nil if each class has the hue of its own number
}

const classTint = 0.3

func (l classList) hue(class int) int {
	if class < len(l.hues) {
		return l.hues[class]
	}
	return class
}

// colour returns that of a class, or grey for a tie.
func (l classList) colour(class int) colour {
	if class < 0 {
		return grey
	}
	return hue(l.hue(class))
}

// nameClasses sets the classes of t, and returns a key for each that is in the picture.
func (t *tiling) nameClasses(c *poly.Circuit, opts Options) (keys []key) {
	level := short(opts.Threshold)
	names, labels := []string{"0", "1"}, []label{formula("f < " + level), formula("f > " + level), formula("f = " + level)}
	if len(c.Outputs()) > 1 {
		names, labels = nil, nil
		for i, out := range c.Outputs() {
			name := cmp.Or(out.Name, strconv.Itoa(i))
			if len(opts.Classes) == len(c.Outputs()) {
				name = opts.Classes[i]
			}
			names, labels = append(names, name), append(labels, plain("class "+name, maxNameRunes))
		}
		labels = append(labels, words("tie"))
	}
	seen := make([]bool, 1+len(names))
	for _, tile := range t.tiles {
		seen[1+tile.Class] = true
	}
	t.classes = classList{names: names}
	if len(names) > 2 { // the classes in sight get the first hues, which are the most distinct
		t.classes.hues = make([]int, len(names))
		next := 0
		for _, inSight := range [...]bool{true, false} {
			for class := range names {
				if seen[1+class] == inSight {
					t.classes.hues[class], next = next, next+1
				}
			}
		}
	}
	for i, l := range labels {
		if class := (i+1)%len(labels) - 1; seen[1+class] { // a tie comes last
			keys = append(keys, key{label: l, style: style{fill: t.classes.colour(class).tint(classTint)}})
		}
	}
	return keys
}

// labelClasses names each class at the place farthest from any other, since many tints are hard to tell apart.
func (t *tiling) labelClasses() {
	const n = 64
	b := newBitmap(n, n)
	for _, tile := range t.tiles {
		b.fill(mapped(tile.Sides, func(s region.Side) vec { return vec{s.X, s.Y}.times(n) }), uint16(tile.Class+1))
	}
	deepest, depths := make([]vec, len(t.classes.names)+1), make([]int, len(t.classes.names)+1)
	for i, class := range b.samples {
		x, y := i%n, i/n
		depth := min(x, y, n-1-x, n-1-y) + 1
		depth *= depth
		for j, other := range b.samples {
			if other != class {
				depth = min(depth, (j%n-x)*(j%n-x)+(j/n-y)*(j/n-y))
			}
		}
		if depth > depths[class] {
			deepest[class], depths[class] = t.frame.at((float64(x)+0.5)/n, (float64(y)+0.5)/n), depth
		}
	}
	for class, name := range t.classes.names {
		if depths[class+1] > 2 {
			t.badge(plain(name, maxNameRunes), t.classes.colour(class), deepest[class+1])
		}
	}
}
