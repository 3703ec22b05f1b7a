package plot

import (
	"fmt"
	"math"
	"strings"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

// A panel shows a window of the plane in a frame on the page.
type panel struct {
	*Figure
	frame  rect
	window window
}

// newPanel adds a panel whose longer side has the given size, to the right of everything so far.
func (f *Figure) newPanel(w window, size float64) panel {
	sides := w.proportions()
	return f.newFrame(w, vec{sides[0], sides[1]}.times(size))
}

func (f *Figure) newFrame(w window, size vec) panel {
	gap := 36.0
	for _, value := range roundNumbers(w[1], tickParts(size.y), rat.Rat{}) {
		gap = max(gap, 30+tickLabel(value).width(smallSize))
	}
	lo := vec{0, -size.y / 2}
	if len(f.marks) > 0 {
		lo.x = f.bounds.hi.x + gap
	}
	return panel{f, rect{lo, lo.add(size)}, w}
}

func (p panel) at(x poly.Point) vec {
	return p.frame.at(p.window.fraction(0, x[0]), p.window.fraction(1, x[1]))
}

func (p panel) polygon(corners []poly.Point) []vec { return mapped(corners, p.at) }

var frameStyle = style{stroke: ink, width: 0.6, closed: true}

// axes draws the frame, with ticks and names along the bottom and the left.
func (p panel) axes(names []label) {
	p.draw(frameStyle, p.frame.corners()...)
	p.ticks(rat.Rat{}, names[0], names[1])
}

// ticks marks round numbers, at least some step apart, along the bottom and the left, and names the axes.
func (p panel) ticks(leastStep rat.Rat, x, y label) {
	const length = 3
	left := p.frame.lo.x - length
	for j, out := range [...]vec{{0, -1}, {-1, 0}} {
		room := [...]float64{p.frame.size().x, p.frame.size().y}[j]
		for _, value := range roundNumbers(p.window[j], tickParts(room), leastStep) {
			var fractions [2]float64
			fractions[j] = p.window.fraction(j, value)
			at := p.frame.at(fractions[0], fractions[1])
			p.draw(pen(ink, 0.5), at, at.add(out.times(length)))
			if t := beside(tickLabel(value), at, out, length+2, ink); p.isFree(t.extent().grown(1 - 2.5*float64(j))) {
				p.write(t)
				if j == 1 {
					left = min(left, t.extent().lo.x)
				}
			}
		}
	}
	p.write(text{x, p.frame.at(0.5, 0).sub(vec{0, 21}), 0.5, labelSize + 1, ink})
	if y.width(labelSize) < 13 {
		p.write(text{y, vec{left - 5, p.frame.centre().y}, 1, labelSize + 1, ink})
	} else {
		p.write(text{y, vec{left, p.frame.hi.y + 11}, 0, labelSize + 1, ink})
	}
}

// tickParts returns the most parts into which ticks may divide an axis of some length.
func tickParts(length float64) int64 { return max(2, int64(length/36)) }

// roundNumbers returns the multiples, within a side, of the least step of 1, 2 or 5 times a power of ten
// that divides the side into no more than so many parts.
func roundNumbers(side region.Interval, parts int64, leastStep rat.Rat) (values []rat.Rat) {
	step := roundUp(rat.Max(leastStep, side.Hi.Sub(side.Lo).Quo(rat.Int(parts))))
	for x := side.Lo.Quo(step).Ceil().Mul(step); x.Cmp(side.Hi) <= 0; x = x.Add(step) {
		values = append(values, x)
	}
	return values
}

// roundUp returns the least of 1, 2 or 5 times a power of ten that is at least x, which is positive.
func roundUp(x rat.Rat) rat.Rat {
	exact := x.Big()
	bits := exact.Num().BitLen() - exact.Denom().BitLen() - 1
	below := int(math.Floor(float64(bits)*math.Log10(2))) - 1
	power := rat.MustParse("1" + strings.Repeat("0", min(max(below, -below), rat.MaxDigits-1)))
	if below < 0 {
		power = power.Inv()
	}
	for ; ; power = power.Mul(rat.Int(10)) {
		for _, digit := range rat.Ints(1, 2, 5) {
			if step := power.Mul(digit); step.Cmp(x) >= 0 {
				return step
			}
		}
	}
}

// tickLabel writes a round number in full, or with a power of ten where that saves many zeros.
func tickLabel(x rat.Rat) label {
	const maxZeros, maxDigits = 4, 24
	decimal, _ := x.Abs().Decimal()
	whole, part, _ := strings.Cut(decimal, ".")
	all := whole + part
	digits := strings.Trim(all, "0")
	if len(digits) > maxDigits {
		return formula(short(x))
	}
	if len(all)-len(digits) > maxZeros {
		exponent := len(whole) - 1 - strings.IndexAny(all, "123456789")
		decimal = fmt.Sprintf("%s×10^%d", strings.TrimSuffix(digits[:1]+"."+digits[1:], "."), exponent)
	}
	if x.Sign() < 0 {
		decimal = "-" + decimal
	}
	return formula(decimal)
}
