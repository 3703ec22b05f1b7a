package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A slide is how a kernel moves along one spatial axis.
type slide struct {
	in, out, kernel, stride, dilation int
	before, after                     int // padding
	transposed                        bool
}

func (s slide) span() int { return (s.kernel-1)*s.dilation + 1 }

// source returns the input index that kernel index k reads for output index o, which may lie in the padding.
func (s slide) source(o, k int) (i int, reads bool) {
	if s.transposed {
		i = o + s.before - k*s.dilation
		return i / s.stride, i%s.stride == 0
	}
	return o*s.stride + k*s.dilation - s.before, true
}

// A window is a slide for each spatial axis.
type window []slide

// window reads the attributes that convolution and pooling share, for a kernel over the spatial axes of x.
func (c *call) window(x *tensor, kernel []int) (window, error) {
	rank := len(kernel)
	strides, dilations := c.intsAttr("strides", ones(rank)), c.intsAttr("dilations", ones(rank))
	pads, extras := c.intsAttr("pads", make([]int, 2*rank)), c.intsAttr("output_padding", make([]int, rank))
	wanted := c.intsAttr("output_shape", nil)
	if rank == 0 || len(x.shape) != rank+2 || len(strides) != rank || len(dilations) != rank || len(pads) != 2*rank ||
		len(extras) != rank || wanted != nil && len(wanted) < rank || slices.Min(slices.Concat(kernel, strides, dilations)) < 1 {
		return nil, fmt.Errorf("its kernel, strides, dilations or pads do not fit the shape %v", x.shape)
	}
	mode := c.textAttr("auto_pad", "NOTSET")
	same := mode == "SAME_UPPER" || mode == "SAME_LOWER"
	if !same && mode != "NOTSET" && mode != "VALID" {
		return nil, fmt.Errorf("auto_pad is %.40q, which is not defined", mode)
	}
	w := make(window, rank)
	for axis := range w {
		s := slide{in: x.shape[2+axis], kernel: kernel[axis], stride: strides[axis], dilation: dilations[axis], transposed: c.node.op == "ConvTranspose"}
		if mode == "NOTSET" {
			s.before, s.after = pads[axis], pads[rank+axis]
		}
		switch {
		case s.transposed:
			full := (s.in-1)*s.stride + s.span() + extras[axis]
			if s.out = full - s.before - s.after; wanted != nil {
				s.out = wanted[len(wanted)-rank+axis]
				s.share(max(full-s.out, 0), mode)
			} else if same {
				if s.out = s.in * s.stride; s.out > full {
					return nil, errors.New("runtimes disagree on auto_pad when the stride exceeds the kernel; export it with explicit pads")
				}
				s.share(full-s.out, mode)
			}
		case same:
			s.out = ceilDiv(s.in, s.stride)
			total := (s.out-1)*s.stride + s.span() - s.in
			if c.node.op == "Conv" {
				total = max(total, 0) // pooling is cropped instead
			}
			s.share(total, mode)
		case c.flag("ceil_mode"): // a last, partial window counts unless it starts in the padding
			s.out = min(ceilDiv(s.in+s.before+s.after-s.span(), s.stride)+1, ceilDiv(s.in+s.before, s.stride))
		default:
			s.out = ceilDiv(s.in+s.before+s.after-s.span()+1, s.stride)
		}
		if s.out < 1 {
			return nil, fmt.Errorf("the kernel %v is larger than the padded shape %v", kernel, x.shape)
		}
		w[axis] = s
	}
	_, err := numeric.Size(kernel)
	return w, err
}

// share splits automatic padding between the two ends.
func (s *slide) share(total int, mode string) {
	if s.before = (total + 1) / 2; mode == "SAME_UPPER" {
		s.before = total / 2
	}
	s.after = total - s.before
}

func (w window) outputShape(batch, channels int) []int {
	shape := []int{batch, channels}
	for _, s := range w {
		shape = append(shape, s.out)
	}
	return shape
}

// A patch is what one output position reads within a channel.
type patch struct {
	kernel, input []int // offsets, in pairs
	padded        int   // how many positions it covers in the padded input
}

// patchAt returns the patch of the output position with the given row-major offset.
func (m *machine) patchAt(w window, position int) patch {
	p := patch{kernel: []int{0}, input: []int{0}, padded: 1}
	kernelStride, inputStride := 1, 1
	for _, s := range slices.Backward(w) {
		var next patch
		for k := range s.kernel {
			i, reads := s.source(position%s.out, k)
			if i < s.in+s.after {
				next.padded += p.padded
			}
			if reads && i >= 0 && i < s.in {
				for j := range p.kernel {
					next.kernel = append(next.kernel, k*kernelStride+p.kernel[j])
					next.input = append(next.input, i*inputStride+p.input[j])
				}
			}
		}
		m.fail(m.budget.Spend(s.kernel / 8)) // padding makes no weights, but walking it takes time
		p, position = next, position/s.out
		kernelStride, inputStride = kernelStride*s.kernel, inputStride*s.in
	}
	return p
}

// read appends the patch's elements of one plane of x, which is one channel of one sample.
func (p patch) read(args []poly.Affine, x *tensor, plane int) []poly.Affine {
	start := plane * product(x.shape[2:])
	for _, offset := range p.input {
		args = append(args, x.form(start+offset))
	}
	return args
}

// isForeign reports whether the patch is seen at a glance to belong to another sample.
func (p patch) isForeign(x *tensor, plane int) bool {
	return len(p.input) > 0 && isForeign(x.form(plane*product(x.shape[2:])+p.input[0]))
}

// conv runs Conv, whose weights are outputs × inputs in a group × kernel, and ConvTranspose, whose weights are
// inputs × outputs in a group × kernel.
func (c *call) conv() (*tensor, error) {
	x, kernel, groups := c.in[0], c.in[1], c.intAttr("group", 1)
	if err := constants("the kernel", kernel); err != nil {
		return nil, err
	}
	w, err := c.window(x, kernel.shape[min(2, len(kernel.shape)):])
	if err != nil {
		return nil, err
	}
	errMisfit := fmt.Errorf("weights of shape %v in %d groups do not fit the shape %v", kernel.shape, groups, x.shape)
	if groups < 1 || kernel.size() == 0 || kernel.shape[0]%groups != 0 {
		return nil, errMisfit
	}
	outputs, inputs, taps := kernel.shape[0]/groups, kernel.shape[1], product(kernel.shape[2:]) // in one group
	outputStride, inputStride := inputs*taps, taps
	if w[0].transposed {
		outputs, inputs, outputStride, inputStride = inputs, outputs, inputStride, outputStride
	}
	if x.shape[1] != groups*inputs {
		return nil, errMisfit
	}
	shape := w.outputShape(x.shape[0], groups*outputs)
	size, err := c.reserve(shape)
	count, terms := size, inputs*taps
	if w[0].transposed {
		count, terms = x.size(), outputs*taps
	}
	if err = cmp.Or(err, c.afford(x, count, terms)); err != nil {
		return nil, err
	}
	c.settle(x)
	forms, positions := make([]poly.Affine, size), product(shape[2:])
	var args []poly.Affine
	var weights []rat.Rat
	for position := 0; position < positions && size > 0 && c.err == nil; position++ {
		p := c.patchAt(w, position)
		for block := range x.shape[0] * groups { // one group of one sample
			skip := p.isForeign(x, block*inputs)
			args = args[:0]
			for i := 0; i < inputs && !skip; i++ {
				args = p.read(args, x, block*inputs+i)
			}
			for o := range outputs {
				sum := foreign
				if !skip {
					weights = weights[:0]
					for i := range inputs {
						filter := kernel.numbers[block%groups*outputs*inputs*taps+o*outputStride+i*inputStride:]
						for _, offset := range p.kernel {
							weights = append(weights, filter[offset])
						}
					}
					sum = c.combine(weights, args)
				}
				forms[(block*outputs+o)*positions+position] = sum
			}
		}
	}
	t := derive(shape, forms, x).asSums()
	if bias := c.optional(2); bias != nil {
		return c.plus(t, alongAxis(bias, 1, len(shape)))
	}
	return t, nil
}

// pool runs MaxPool, in which padding never wins, and AveragePool.
func (c *call) pool() (*tensor, error) {
	x, kernel := c.in[0], c.intsAttr("kernel_shape", nil)
	w, err := c.window(x, kernel)
	if err != nil {
		return nil, err
	}
	shape := w.outputShape(x.shape[0], x.shape[1])
	size, err := c.reserve(shape)
	if err = cmp.Or(err, c.afford(x, size, product(kernel))); err != nil || size == 0 {
		return derive(shape, nil, x), err
	}
	average, countPadding := c.node.op == "AveragePool", c.flag("count_include_pad")
	if average {
		c.settle(x)
	}
	patches := make([]patch, product(shape[2:]))
	for i := 0; i < len(patches) && c.err == nil; i++ {
		patches[i] = c.patchAt(w, i)
		c.fail(c.budget.Spend(numeric.RecordCost))
	}
	forms := make([]poly.Affine, size)
	for i := 0; i < size && c.err == nil; i++ {
		p, plane := patches[i%len(patches)], i/len(patches)
		if p.isForeign(x, plane) {
			forms[i] = foreign
			continue
		}
		args := p.read(make([]poly.Affine, 0, len(p.input)), x, plane)
		if !average {
			forms[i] = c.extreme(poly.Max, x.isConstant(), args...)
			continue
		}
		count := len(args)
		if countPadding {
			count = p.padded
		}
		forms[i] = c.combine(slices.Repeat([]rat.Rat{rat.New(1, int64(max(count, 1)))}, len(args)), args)
	}
	if average {
		return derive(shape, forms, x).asSums(), nil
	}
	return c.layer(derive(shape, forms, x)), nil
}
