package plot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// Points are the user's data.
type Points struct {
	Rows   *mat.Dense // a row for each point
	Labels []string   // nil, or the class of each
}

func (d *Points) checkWidth(dim int) error {
	if _, cols := d.Rows.Dims(); cols != dim {
		return fmt.Errorf("the points have %s, but this picture needs %d", count(cols, "coordinate", "coordinates"), dim)
	}
	return nil
}

// places returns the points, which must have two coordinates. There are none if d is nil.
func (d *Points) places() ([]poly.Point, error) {
	if d == nil {
		return nil, nil
	}
	if err := d.checkWidth(2); err != nil {
		return nil, err
	}
	places := make([]poly.Point, d.Rows.RawMatrix().Rows)
	for i := range places {
		places[i] = make(poly.Point, 2)
		for j, value := range d.Rows.RawRowView(i) {
			x, ok := rat.FromFloat(value)
			if !ok || x.IsInf() {
				return nil, fmt.Errorf("point %d has the coordinate %v, which cannot be drawn", i+1, value)
			}
			places[i][j] = x
		}
	}
	return places, nil
}

var errNoPlaceForPoints = errors.New("--points go on a graph, a curve, regions or a trained map, and not on this kind of picture")

// distinct returns the different labels in order, by value if they are numbers.
func distinct(labels []string) []string {
	names := slices.Compact(slices.Sorted(slices.Values(labels)))
	slices.SortStableFunc(names, func(a, b string) int {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		switch {
		case errX != nil && errY != nil:
			return 0
		case errX != nil:
			return 1
		case errY != nil:
			return -1
		}
		return cmp.Compare(x, y)
	})
	return names
}

// classNumbers gives each label the number of its class. Labels that are not the names of classes are paired
// with them in order if there are as many, and otherwise get numbers of their own.
func classNumbers(names, classes []string) map[string]int {
	numbers := map[string]int{}
	named := !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(classes, name) })
	for i, name := range names {
		switch class := slices.Index(classes, name); {
		case !named && len(names) == len(classes) && !slices.Contains(names, ""):
			numbers[name] = i
		case class >= 0:
			numbers[name] = class
		default:
			numbers[name] = len(classes) + i
		}
	}
	return numbers
}

// marker returns the marker of a class. Its shape tells classes apart where colour cannot.
func marker(class int, radius float64) dots {
	return dots{style: style{fill: hue(class), stroke: white, width: radius / 6}, radius: radius, sides: [...]int{0, 3, 4}[class%3]}
}

// scatter draws the places of the user's points that are in the window, and returns the keys of their labels.
func (p panel) scatter(places []poly.Point, d *Points, classes classList) (keys []key) {
	if d == nil {
		return nil
	}
	radius := 2.2
	for crowd := 500; crowd < len(places) && radius > 0.6; crowd *= 4 {
		radius *= 0.72
	}
	labels := d.Labels
	if labels == nil {
		labels = make([]string, len(places))
	}
	names, centres, outside := distinct(labels), map[string][]vec{}, 0
	for i, x := range places {
		if p.window.contains(x) {
			centres[labels[i]] = append(centres[labels[i]], p.at(x))
		} else {
			outside++
		}
	}
	if outside > 0 {
		p.note("%d of the %d points lie outside the window", outside, len(places))
	}
	numbers := classNumbers(names, classes.names)
	for _, name := range names {
		m := marker(classes.hue(numbers[name]), radius)
		if name == "" {
			m = marker(0, radius)
			m.fill = ink
		} else {
			keys = append(keys, key{label: plain(name, maxNameRunes), marker: &m})
		}
		m.centres = centres[name]
		p.add(m)
	}
	return keys
}
