package plot

import (
	"image"
	"math"
	"slices"
)

// A bitmap holds an index for each sample, with y upwards. Sample (i, j) lies at (i + ½, j + ½).
type bitmap struct {
	width, height int
	samples       []uint16
	spans         [][2]float64 // scratch: the reach of a polygon in each row
}

func newBitmap(width, height int) *bitmap {
	return &bitmap{width, height, make([]uint16, width*height), make([][2]float64, height)}
}

// firstAfter returns the first of n samples that lies at or after x, or n.
func firstAfter(x float64, n int) int { return min(max(int(math.Ceil(x-0.5)), 0), n) }

// fill sets the samples in a convex polygon. Polygons that share a side leave no gap.
func (b *bitmap) fill(polygon []vec, index uint16) {
	bottom, top := b.height, 0
	for _, p := range polygon {
		row := firstAfter(p.y, b.height)
		bottom, top = min(bottom, row), max(top, row)
	}
	for row := bottom; row < top; row++ {
		b.spans[row] = [2]float64{float64(b.width), 0}
	}
	previous := polygon[len(polygon)-1]
	for _, next := range polygon {
		lo, hi := previous, next
		if previous = next; lo.y > hi.y {
			lo, hi = hi, lo
		}
		slope := (hi.x - lo.x) / (hi.y - lo.y)
		for row, end := firstAfter(lo.y, b.height), firstAfter(hi.y, b.height); row < end; row++ {
			x := lo.x + (float64(row)+0.5-lo.y)*slope
			b.spans[row] = [2]float64{min(b.spans[row][0], x), max(b.spans[row][1], x)}
		}
	}
	for row := bottom; row < top; row++ {
		line := b.samples[row*b.width:][:b.width]
		for i, end := firstAfter(b.spans[row][0], b.width), firstAfter(b.spans[row][1], b.width); i < end; i++ {
			line[i] = index
		}
	}
}

// trace sets the samples along a segment, and at least one however short it is.
// So a region too small to hold a sample still shows, by its walls.
func (b *bitmap) trace(from, to vec, index uint16) {
	d := to.sub(from)
	steps := int(max(math.Abs(d.x), math.Abs(d.y))) + 1
	d = d.times(1 / float64(steps))
	at := from.add(d.times(0.5))
	for range steps {
		b.samples[min(max(int(at.y), 0), b.height-1)*b.width+min(max(int(at.x), 0), b.width-1)] = index
		at = at.add(d)
	}
}

// rasterise paints m on an image that has a corner at origin and so many pixels to a point. It takes several
// samples to a pixel and averages at the end, since blending each polygon's edge in turn would leave seams.
func (m mesh) rasterise(origin vec, size image.Point, scale float64) *image.RGBA {
	const maxSamples = 1 << 26
	fine := min(max(int(math.Sqrt(maxSamples/float64(size.X*size.Y))), 1), 4)
	scale *= float64(fine)
	b, colours := newBitmap(size.X*fine, size.Y*fine), []colour{white}
	var points []vec
	for _, p := range m.paths {
		index := uint16(len(colours))
		colours = append(colours, p.fill|p.stroke)
		for _, part := range p.parts {
			points = points[:0]
			for _, v := range part {
				points = append(points, v.sub(origin).times(scale))
			}
			if p.fill != 0 {
				b.fill(points, index)
				continue
			}
			for i, to := range points[1:] {
				if b.trace(points[i], to, index); p.width*scale > 1.5 {
					b.fill(thickened(points[i], to, p.width*scale), index)
				}
			}
		}
	}
	return b.averaged(fine, colours)
}

func (b *bitmap) averaged(fine int, colours []colour) *image.RGBA {
	// With 16 bits for each channel, one addition sums all three.
	wide := mapped(colours, func(c colour) uint64 { return uint64(c>>16&0xff)<<32 | uint64(c>>8&0xff)<<16 | uint64(c&0xff) })
	picture := image.NewRGBA(image.Rect(0, 0, b.width/fine, b.height/fine))
	sums, n := make([]uint64, b.width/fine), uint16(fine*fine)
	for y := range b.height / fine {
		clear(sums)
		for line := range slices.Chunk(b.samples[y*fine*b.width:][:fine*b.width], b.width) {
			for x := range sums {
				for _, index := range line[x*fine:][:fine] {
					sums[x] += wide[index]
				}
			}
		}
		row := picture.Pix[(picture.Rect.Dy()-1-y)*picture.Stride:]
		for x, sum := range sums {
			row[4*x], row[4*x+1], row[4*x+2], row[4*x+3] = uint8(uint16(sum>>32)/n), uint8(uint16(sum>>16)/n), uint8(uint16(sum)/n), 0xff
		}
	}
	return picture
}
