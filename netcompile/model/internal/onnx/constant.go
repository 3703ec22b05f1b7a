package onnx

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/rat"
)

// load returns the exact values of a stored tensor.
func (m *machine) load(p *tensorProto) (*tensor, error) {
	size, err := numeric.Size(p.shape)
	if err != nil {
		return nil, err
	}
	data, width := p.raw, p.element.Width()
	switch {
	case p.external != nil:
		if data, err = readExternal(m.dir, p.external, size*width); err != nil {
			return nil, err
		}
	case p.varints != nil:
		data = nil
		for _, bits := range p.varints {
			data = binary.LittleEndian.AppendUint64(data, uint64(bits))[:len(data)+width]
		}
	}
	numbers, err := p.element.Decode(data, size, &m.budget)
	if err != nil {
		return nil, err
	}
	t := &tensor{shape: p.shape, element: p.element, numbers: numbers}
	if p.indices != nil {
		return m.scatter(t, p)
	}
	return t, nil
}

// scatter returns the dense form of a sparse tensor, whose indices are flat positions or rows of coordinates.
func (m *machine) scatter(values *tensor, p *tensorProto) (*tensor, error) {
	indices, err := m.load(p.indices)
	if err != nil {
		return nil, err
	}
	size, err := m.reserve(p.dense)
	if err != nil {
		return nil, err
	}
	strides := []int{1}
	if len(indices.shape) == 2 {
		strides = numeric.Strides(p.dense)
	}
	coordinates := m.ints(indices)
	if len(coordinates) != values.size()*len(strides) {
		return nil, errDamaged
	}
	numbers := make([]rat.Rat, size)
	for i, x := range values.numbers {
		at := 0
		for axis, stride := range strides {
			at += coordinates[i*len(strides)+axis] * stride
		}
		if at < 0 || at >= size {
			return nil, errDamaged
		}
		numbers[at] = x
	}
	return &tensor{shape: p.dense, element: values.element, numbers: numbers}, nil
}

// readExternal reads a tensor's bytes from another file, which links and ".." cannot place outside dir.
func readExternal(dir string, entries map[string]string, length int) ([]byte, error) {
	name := filepath.FromSlash(entries["location"])
	offset, err := strconv.ParseInt(cmp.Or(entries["offset"], "0"), 10, 64)
	if stated, ok := entries["length"]; err != nil || offset < 0 || ok && stated != strconv.Itoa(length) {
		return nil, fmt.Errorf("its offset or length in %q does not fit its shape; the model is damaged", name)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("its values are in the file %q, which is missing; copy that file into the model's folder", name)
	case err != nil:
		return nil, fmt.Errorf("its values must be in a file within the model's folder: %w", err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("its values are in %q, which is not a regular file", name)
	case offset > info.Size()-int64(length):
		return nil, fmt.Errorf("the file %q is too short for its values; it is cut short, or belongs to another model", name)
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, length)
	_, err = file.ReadAt(data, offset)
	return data, err
}
