package plot

import (
	"math"
	"slices"
)

// maxLabels is the most labels of one kind that are tried. More could not be read, and would be slow to place.
const maxLabels = 400

func (f *Figure) write(t text) {
	if len(t.label) > 0 {
		f.add(t)
		f.taken = append(f.taken, t.extent())
	}
}

func (f *Figure) isFree(r rect) bool { return !slices.ContainsFunc(f.taken, r.overlaps) }

func (f *Figure) isClear(r rect) bool {
	return f.isFree(r) && !slices.ContainsFunc(f.lines, func(l [2]vec) bool { return r.meets(l[0], l[1]) })
}

// labelInside writes a label in a convex polygon, as near its middle as there is room, or not at all.
func (f *Figure) labelInside(l label, polygon []vec) {
	middle := centroid(polygon)
	for _, size := range [...]float64{labelSize, smallSize - 1} {
		for _, reach := range [...]float64{0, 0.25, 0.5, 0.7} {
			for _, corner := range polygon {
				t := text{l, middle.mix(corner, reach), 0.5, size, ink}
				if r := t.extent().grown(1.5); r.within(polygon) && f.isClear(r) {
					f.write(t)
					return
				}
			}
		}
	}
}

// beside returns a label set off from a place by a gap, in a direction of length 1.
func beside(l label, at, direction vec, gap float64, c colour) text {
	t := text{l, at, 0.5, smallSize, c}
	half := t.extent().size().times(0.5)
	t.at = at.add(direction.times(gap + math.Abs(direction.x)*half.x + math.Abs(direction.y)*half.y))
	return t
}

// labelNear writes a label next to a place, in a direction as close to the one preferred as is clear
// of everything else and inside the limits. Without room, it is left out.
func (f *Figure) labelNear(l label, at, preferred vec, limits rect, c colour) {
	const directions = 16
	start := math.Round(math.Atan2(preferred.y, preferred.x) / (2 * math.Pi) * directions)
	for _, gap := range [...]float64{4.5, 7} {
		for i := range directions {
			turn := float64((i + 1) / 2 * (i%2*2 - 1)) // 0, 1, −1, 2, −2, …
			t := beside(l, at, heading((start+turn)/directions), gap, c)
			if r := t.extent().grown(0.5); r.within(limits.corners()) && f.isClear(r) {
				f.write(t)
				return
			}
		}
	}
}

// badge writes a number on a white pill, at the first of the places where it hides no label or dot.
func (f *Figure) badge(l label, c colour, places ...vec) bool {
	const radius = 5.5
	reach := vec{max(0, l.width(smallSize)/2-3), 0}
	for _, at := range places {
		r := rectAround(at, reach.add(vec{radius, radius}))
		if !f.isFree(r) {
			continue
		}
		pill := ring(at, radius, 32)
		for i, p := range pill {
			pill[i] = p.add(reach.times(math.Copysign(1, p.x-at.x)))
		}
		f.draw(style{fill: white, stroke: c, width: 0.8}, pill...)
		f.add(text{l, at, 0.5, smallSize, ink})
		f.taken = append(f.taken, r)
		return true
	}
	return false
}

// A key is one line of a legend. Its sample is a swatch, or a line if it has no fill, or else a marker.
type key struct {
	label  label
	style  style
	marker *dots
}

const maxKeys = 24

// legend writes keys in rows under everything so far, between two margins.
func (f *Figure) legend(keys []key, left, right float64) {
	const sample, gap = 12, 12
	if len(keys) > maxKeys {
		keys = append(keys[:maxKeys-1:maxKeys-1], key{label: words("and %d more", len(keys)-maxKeys+1)})
	}
	width := func(k key) float64 { return sample + 4 + k.label.width(labelSize) + gap }
	for y := f.bounds.lo.y - 11; len(keys) > 0; y -= 13 {
		n, used := 1, width(keys[0])-gap
		for ; n < len(keys) && used+width(keys[n]) <= right-left; n++ {
			used += width(keys[n])
		}
		at := vec{(left + right - used + sample) / 2, y}
		for _, k := range keys[:n] {
			switch {
			case k.marker != nil:
				f.add(dots{k.marker.style, []vec{at.add(vec{3, 0})}, max(k.marker.radius, 2.6), k.marker.sides})
			case k.style.fill != 0:
				f.draw(k.style, rectAround(at, vec{sample / 2, 4}).corners()...)
			default:
				f.draw(k.style, at.sub(vec{sample / 2, 0}), at.add(vec{sample / 2, 0}))
			}
			f.write(text{k.label, at.add(vec{sample/2 + 4, 0}), 0, labelSize, ink})
			at.x += width(k)
		}
		keys = keys[n:]
	}
}

// title writes the user's title, or else the natural one, above everything so far.
func (f *Figure) title(natural label, opts Options) *Figure {
	if opts.Title != nil {
		natural = plain(*opts.Title, 120)
	}
	f.write(text{natural, vec{f.bounds.centre().x, f.bounds.hi.y + 12}, 0.5, titleSize, ink})
	return f
}
