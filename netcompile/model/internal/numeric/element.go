package numeric

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/x448/float16"

	"github.com/tropic/tropic/rat"
)

// An Element is the type of a tensor's entries. The values are ONNX's codes.
type Element int

// The element types that can be read.
const (
	Float32  Element = 1
	Uint8    Element = 2
	Int8     Element = 3
	Uint16   Element = 4
	Int16    Element = 5
	Int32    Element = 6
	Int64    Element = 7
	Bool     Element = 9
	Float16  Element = 10
	Float64  Element = 11
	Uint32   Element = 12
	Uint64   Element = 13
	BFloat16 Element = 16
)

// ErrNaN is the error for an entry that is not a number.
var ErrNaN = errors.New("an entry is NaN; the training run may have diverged")

// Width returns the bytes in one element, or 0 for a type that cannot be read.
func (e Element) Width() int {
	switch e {
	case Uint8, Int8, Bool:
		return 1
	case Uint16, Int16, Float16, BFloat16:
		return 2
	case Float32, Int32, Uint32:
		return 4
	case Float64, Int64, Uint64:
		return 8
	}
	return 0
}

// IsFloat reports whether e is a floating-point type.
func (e Element) IsFloat() bool { return e == Float32 || e == Float64 || e == Float16 || e == BFloat16 }

// FromBits returns the exact value of the element whose bits are the low ones given. It reports false for NaN.
func (e Element) FromBits(bits uint64) (rat.Rat, bool) {
	switch e {
	case Float32:
		return rat.FromFloat(float64(math.Float32frombits(uint32(bits))))
	case Float64:
		return rat.FromFloat(math.Float64frombits(bits))
	case Float16:
		return rat.FromFloat(float64(float16.Frombits(uint16(bits)).Float32()))
	case BFloat16:
		return Float32.FromBits(bits << 16)
	case Int8, Int16, Int32, Int64:
		unused := 64 - 8*e.Width()
		return rat.Int(int64(bits) << unused >> unused), true
	}
	if bits > math.MaxInt64 {
		return rat.FromBigInt(new(big.Int).SetUint64(bits)), true
	}
	return rat.Int(int64(bits)), true
}

// Round returns the value of the floating-point type e that is nearest to x.
func (e Element) Round(x rat.Rat) rat.Rat {
	f, _ := x.Float64()
	switch e {
	case Float32:
		f = float64(float32(f))
	case Float16:
		f = float64(float16.Fromfloat32(float32(f)).Float32())
	case BFloat16:
		bits := math.Float32bits(float32(f))
		f = float64(math.Float32frombits((bits + 0x7fff + bits>>16&1) &^ 0xffff)) // ties go to even
	}
	rounded, _ := rat.FromFloat(f)
	return rounded
}

// Decode returns the exact values of the count little-endian elements that data must consist of.
func (e Element) Decode(data []byte, count int, budget *Budget) ([]rat.Rat, error) {
	width := e.Width()
	if width == 0 {
		return nil, fmt.Errorf("element type %d is not supported; save the weights as float32", e)
	}
	if len(data) != count*width {
		return nil, fmt.Errorf("its shape calls for %d bytes, but the file holds %d; the file is damaged", count*width, len(data))
	}
	if err := budget.Spend(count); err != nil {
		return nil, err
	}
	values := make([]rat.Rat, count)
	for i := range values {
		var bits uint64
		switch at := data[i*width:]; width {
		case 1:
			bits = uint64(at[0])
		case 2:
			bits = uint64(binary.LittleEndian.Uint16(at))
		case 4:
			bits = uint64(binary.LittleEndian.Uint32(at))
		default:
			bits = binary.LittleEndian.Uint64(at)
		}
		var ok bool
		if values[i], ok = e.FromBits(bits); !ok {
			return nil, ErrNaN
		}
		if err := budget.Weigh(values[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Strides returns the distance between neighbours along each axis of a row-major tensor.
func Strides(shape []int) []int {
	strides, stride := make([]int, len(shape)), 1
	for axis, length := range slices.Backward(shape) {
		strides[axis] = stride
		stride *= length
	}
	return strides
}

// Offsets returns start + Σ index[axis]·strides[axis] for each index of a shape that [Size] accepts, in row-major order.
func Offsets(shape, strides []int, start int) []int {
	size, _ := Size(shape)
	if size == 0 {
		return nil
	}
	offsets := append(make([]int, 0, size), start)
	for axis, length := range slices.Backward(shape) {
		block := offsets
		for i := 1; i < length; i++ {
			for _, offset := range block {
				offsets = append(offsets, offset+i*strides[axis])
			}
		}
	}
	return offsets
}
