package statedict

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/nlpodyssey/safetensors"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
)

// elementOf returns the type that safetensors, NumPy or PyTorch means by the name, or 0.
func elementOf(name string) numeric.Element {
	switch name {
	case "F64", "f8", "DoubleStorage":
		return numeric.Float64
	case "F32", "f4", "FloatStorage":
		return numeric.Float32
	case "F16", "f2", "HalfStorage":
		return numeric.Float16
	case "BF16", "BFloat16Storage":
		return numeric.BFloat16
	case "I64", "i8", "LongStorage":
		return numeric.Int64
	case "I32", "i4", "IntStorage":
		return numeric.Int32
	case "I16", "i2", "ShortStorage":
		return numeric.Int16
	case "I8", "i1", "CharStorage":
		return numeric.Int8
	case "U64", "u8":
		return numeric.Uint64
	case "U32", "u4":
		return numeric.Uint32
	case "U16", "u2":
		return numeric.Uint16
	case "U8", "u1", "ByteStorage":
		return numeric.Uint8
	case "BOOL", "b1", "BoolStorage":
		return numeric.Bool
	}
	return 0
}

// ReadSafetensors reads a .safetensors file, which keeps no order.
func ReadSafetensors(data []byte) (d Dict, err error) {
	defer survive("safetensors", &err)
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return d, fmt.Errorf("not a safetensors file, or one that is damaged or cut short: %w", err)
	}
	for _, named := range file.Tensors() {
		view := named.TensorView
		t := &tensor{name: named.Name, element: elementOf(view.DType().String()), data: stored(view.Data())}
		for _, n := range view.Shape() {
			t.shape = append(t.shape, int(n))
		}
		t.strides = numeric.Strides(t.shape)
		d.tensors = append(d.tensors, t)
	}
	slices.SortFunc(d.tensors, func(a, b *tensor) int { return strings.Compare(a.name, b.name) })
	return d, nil
}

// ReadNPZ reads the arrays that numpy.savez or savez_compressed wrote.
func ReadNPZ(data []byte) (Dict, error) {
	files, err := openArchive(data)
	if err != nil {
		return Dict{}, err
	}
	d := Dict{ordered: true}
	for _, file := range files {
		name := strings.TrimSuffix(file.Name, ".npy")
		t, err := readNPY(file)
		if err != nil {
			return Dict{}, fmt.Errorf("array %.80q: %w", name, err)
		}
		t.name = name
		d.tensors = append(d.tensors, t)
	}
	return d, nil
}

// readNPY reads an array's header, and leaves its values in the archive until they are needed.
func readNPY(file *zip.File) (t *tensor, err error) {
	defer survive("NumPy", &err)
	const longestHeader = 1 << 12
	data, err := extract(file, longestHeader)
	if err != nil {
		return nil, err
	}
	const versionAt, lengthAt = 6, 8 // npy allocates a version 2 header at its stated length
	if len(data) < lengthAt+4 || data[versionAt] > 1 && int(binary.LittleEndian.Uint32(data[lengthAt:])) > len(data) {
		return nil, errors.New("it is cut short")
	}
	rest := bytes.NewReader(data)
	r, err := npy.NewReader(rest)
	if err != nil {
		return nil, err
	}
	header := r.Header.Descr
	code := strings.Trim(header.Type, `'"`)
	if code == "|O" {
		return nil, errors.New("it holds pickled objects, which are not read; save each array by itself, as np.savez(file, *arrays) or np.savez(file, **state) does")
	}
	start := len(data) - rest.Len()
	t = &tensor{
		element: elementOf(strings.TrimLeft(code, "<>|=")),
		shape:   header.Shape,
		strides: numeric.Strides(header.Shape),
		data: func() ([]byte, error) {
			data, err := extract(file, numeric.MaxBytes)
			return data[min(start, len(data)):], err
		},
		swapped: strings.HasPrefix(code, ">"),
	}
	if header.Fortran {
		reversed := slices.Clone(t.shape)
		slices.Reverse(reversed)
		t.strides = numeric.Strides(reversed)
		slices.Reverse(t.strides)
	}
	return t, nil
}
