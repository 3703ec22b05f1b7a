// Package statedict reads the named tensors in safetensors, NumPy and PyTorch files, and works out which
// perceptron they are the weights of. It refuses a file rather than guess an order or drop a weight unseen.
package statedict

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A Dict is the tensors of one file.
type Dict struct {
	tensors []*tensor
	ordered bool // they are in the order in which they were saved
}

// A tensor is a strided view of stored bytes, which are read only when its values are needed.
type tensor struct {
	name    string
	group   string // the path of the dictionary that holds it, in a nested checkpoint
	element numeric.Element
	shape   []int
	strides []int // in elements
	offset  int
	data    func() ([]byte, error)
	swapped bool // big-endian
}

func stored(data []byte) func() ([]byte, error) { return func() ([]byte, error) { return data, nil } }

func (t *tensor) path() string {
	if t.group == "" {
		return t.name
	}
	return t.group + "." + t.name
}

func (t *tensor) transposed() *tensor {
	u := *t
	u.shape, u.strides = []int{t.shape[1], t.shape[0]}, []int{t.strides[1], t.strides[0]}
	return &u
}

// values returns t's finite entries in row-major order.
func (t *tensor) values(budget *numeric.Budget) (values []rat.Rat, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("tensor %.80q: %w", t.path(), err)
		}
	}()
	size, err := numeric.Size(t.shape)
	if err != nil {
		return nil, err
	}
	width := t.element.Width()
	if width == 0 {
		return nil, errors.New("its type is not a plain integer or floating-point one; save the weights as float32")
	}
	data, err := t.data()
	if err != nil {
		return nil, err
	}
	if !t.fitsIn(len(data) / width) {
		return nil, fmt.Errorf("its shape %v calls for more than the %d bytes stored; the file is damaged", t.shape, len(data))
	}
	packed := make([]byte, 0, size*width)
	for _, offset := range numeric.Offsets(t.shape, t.strides, t.offset) {
		if packed = append(packed, data[offset*width:][:width]...); t.swapped {
			slices.Reverse(packed[len(packed)-width:])
		}
	}
	if values, err = t.element.Decode(packed, size, budget); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(values, rat.Rat.IsInf) {
		return nil, errors.New("an entry is infinite")
	}
	return values, nil
}

// fitsIn reports whether t stays within a storage of count elements.
func (t *tensor) fitsIn(count int) bool {
	last := t.offset
	for axis, n := range t.shape {
		if stride := t.strides[axis]; n > 1 && (stride < 0 || stride > count) {
			return false
		}
		last += (n - 1) * t.strides[axis]
	}
	return t.offset >= 0 && t.offset < count && last < count
}

// openArchive lists the members of a zip file, if they are within the limit on expansion.
func openArchive(data []byte) ([]*zip.File, error) {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	left := uint64(numeric.MaxBytes)
	for _, file := range r.File {
		if file.UncompressedSize64 > left {
			return nil, fmt.Errorf("%w: the archive expands to more than %d MiB, which is the limit", poly.ErrTooLarge, numeric.MaxBytes>>20)
		}
		left -= file.UncompressedSize64
	}
	return r.File, nil
}

// contents returns a function that extracts the file once.
func contents(file *zip.File) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) { return extract(file, numeric.MaxBytes) })
}

// extract returns at most limit bytes from the start of the file. Package zip holds it to its stated size.
func extract(file *zip.File, limit int64) ([]byte, error) {
	r, err := file.Open()
	if err != nil {
		return nil, fmt.Errorf("the archive is damaged: %w", err)
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, limit))
	if err != nil {
		return nil, fmt.Errorf("the archive is damaged: %w", err)
	}
	return data, nil
}

// survive turns a panic into an error. The libraries that parse these formats panic on some damaged files.
func survive(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("not a %s file, or a damaged one: %v", format, cause)
	}
}

// listed joins names for a message, shortening a long list.
func listed(names []string) string {
	const most = 12
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, strings.Trim(fmt.Sprintf("%.80q", name), `"`))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}
