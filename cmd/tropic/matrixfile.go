package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/maxplus"
)

// An elementChoice is 0 for the type of the files, and otherwise one more than a [table.Type].
type elementChoice uint8

var elementChoices = []string{"auto", "float64", "float32", "int64", "int32", "int16"}

// matrixBatch is about how many entries are converted at a time.
const matrixBatch = 1 << 16

func (j *matrixJob) tropical() maxplus.Convention {
	if j.min {
		return maxplus.Min
	}
	return maxplus.Max
}

// A matrixFile is a [maxplus.Matrix] in the element type of its file.
type matrixFile struct {
	mat.Matrix
	path    string
	element table.Type
	isText  bool
}

// open reads matrices, and brings them to the narrowest type that holds them all.
func (j *matrixJob) open(paths []string) (matrixOperations, error) {
	if len(paths) > 1 && paths[0] == "-" && paths[1] == "-" {
		return nil, errors.New("only one matrix can come from standard input")
	}
	files := make([]matrixFile, len(paths))
	for i, path := range paths {
		if err := j.withTable(path, table.Options{}, func(t *table.Reader) (err error) {
			files[i] = matrixFile{path: path, element: t.Type(), isText: t.IsText()}
			files[i].Matrix, err = j.read(t)
			return err
		}); err != nil {
			return nil, err
		}
	}
	element := commonType(files[0].element, files[len(files)-1].element)
	if j.forced > 0 {
		element = table.Type(j.forced - 1)
	}
	switch element {
	case table.Float32:
		return newOperands[float32](j, element, files)
	case table.Int32:
		return newOperands[int32](j, element, files)
	case table.Int16:
		return newOperands[int16](j, element, files)
	}
	o, err := newOperands[float64](j, element, files)
	if err == nil && j.forced == 0 && !slices.ContainsFunc(files, func(f matrixFile) bool { return !f.isText }) {
		o.scale = max(1, maxplus.ClearDecimals(o.matrices...))
	}
	for i := 0; i < len(files) && err == nil && element == table.Int64; i++ {
		if err = checkInt64(o.matrices[i]); err != nil {
			err = fmt.Errorf("%s: %w", paths[i], err)
		}
	}
	return o, err
}

func commonType(a, b table.Type) table.Type {
	switch {
	case a == b || b == table.Int16:
		return a
	case a == table.Int16:
		return b
	case a.IsInteger() && b.IsInteger():
		return table.Int64
	}
	return table.Float64
}

func (j *matrixJob) read(t *table.Reader) (mat.Matrix, error) {
	switch t.Type() {
	case table.Float32:
		return readMatrix[float32](t, j.tropical())
	case table.Int32:
		return readMatrix[int32](t, j.tropical())
	case table.Int16:
		return readMatrix[int16](t, j.tropical())
	}
	m, err := readMatrix[float64](t, j.tropical())
	if err == nil && t.Type() == table.Int64 {
		endsToInfinities(m.Data())
	}
	return m, err
}

func readMatrix[T maxplus.Element](t *table.Reader, conv maxplus.Convention) (*maxplus.Matrix[T], error) {
	var parts [][]T
	batch, total := make([]float64, max(matrixBatch, t.Width())), 0
	for total*t.Width() <= maxplus.MaxEntries {
		rows, err := t.ReadFloats(batch)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		part := make([]T, rows*t.Width())
		for i := range part {
			part[i] = T(batch[i])
		}
		parts, total = append(parts, part), total+rows
	}
	return maxplus.New(conv, total, t.Width(), slices.Concat(parts...))
}

func newOperands[T maxplus.Element](j *matrixJob, element table.Type, files []matrixFile) (operands[T], error) {
	o := operands[T]{matrixJob: j, element: element, scale: 1}
	for _, file := range files {
		m, ok := file.Matrix.(*maxplus.Matrix[T])
		if !ok {
			var err error
			if m, err = maxplus.From[T](j.tropical(), file.Matrix); err != nil {
				return o, fmt.Errorf("%s: %w", file.path, err)
			}
		}
		o.matrices = append(o.matrices, m)
	}
	return o, nil
}

func (o operands[T]) describe(m *maxplus.Matrix[T]) string {
	rows, cols := m.Dims()
	return fmt.Sprintf("%v-plus, %d×%d, %v", m.Convention(), rows, cols, o.element)
}

// fields says in JSON what describe does in text.
func (o operands[T]) fields(r *report, m *maxplus.Matrix[T]) {
	if rows, cols := m.Dims(); r.json {
		r.text("convention", m.Convention().String())
		r.count("rows", rows)
		r.count("columns", cols)
		r.text("type", o.element.String())
	}
}

// write gives the outcome of an operation. Only an array of integers has no infinity for the tropical zero.
func (o operands[T]) write(m *maxplus.Matrix[T], err error) error {
	if err != nil {
		return err
	}
	_, cols := m.Dims()
	zero, written := maxplus.Zero[T](m.Convention()), maxplus.Zero[float64](m.Convention())
	if hasExtension(o.outputPath, ".npy") {
		if written = float64(zero); o.element == table.Int64 {
			written = math.Copysign(int64End, written)
		}
	}
	if !o.json {
		o.note("%s", o.describe(m))
	}
	return o.writeValues(table.Shape{Width: cols, Type: o.element}, func(r *report) { o.fields(r, m) }, func(sink valueSink) error {
		var batch []float64
		for entries := range slices.Chunk(m.Data(), max(1, matrixBatch/cols)*cols) {
			batch = slices.Grow(batch[:0], len(entries))[:len(entries)]
			for i, x := range entries {
				if batch[i] = float64(x) / o.scale; x == zero {
					batch[i] = written
				}
			}
			if err := sink.WriteFloats(batch); err != nil {
				return err
			}
		}
		return nil
	})
}
