// Package learn trains models that are tropical objects, and predicts with them.
//
// [Train] takes raw, unscaled columns and returns a [model.Trained], which holds its own scaling. That can be saved,
// given to [Predict], or opened as an exact circuit, on which regions, boundaries and hypersurfaces work.
// The same data and settings give the same model, for any number of threads; on another kind of processor,
// rounding may lead to a different one that is about as good.
package learn

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/rat"
)

// DefaultLabel is the usual name of the column of classes.
const DefaultLabel = "label"

// Data is a table of samples. Only X is required.
type Data struct {
	X       *mat.Dense // a row for each sample
	Labels  []string   // each row's class, or "" if it has none. Numbers are compared by value, so 7.0 is 7
	Columns []string   // the names of the columns of X
	Label   string     // the name of the column of classes
	Notes   []string   // what users should know of how the file was read
}

// ReadData reads a CSV, TSV or .npy table. The column named label, if there is one, holds the classes.
// If columns is not nil, those are read: by name if the header has them, and otherwise in order.
func ReadData(r io.Reader, label string, columns []string) (*Data, error) {
	t, err := table.NewReader(r, table.Options{Columns: columns, Label: label})
	if err != nil {
		return nil, err
	}
	values, labels, err := t.AllFloats()
	if err = cmp.Or(err, t.Close()); err != nil {
		return nil, err
	}
	d := &Data{X: mat.NewDense(len(values)/t.Width(), t.Width(), values), Columns: t.Names(), Notes: t.Notes()}
	if t.HasLabel() {
		d.Labels, d.Label = labels, label
	}
	return d, nil
}

// maxValue keeps the squares of values, and of their scales, within float64.
const maxValue = 1e100

func (d *Data) check() error {
	if d == nil || d.X == nil || d.X.IsEmpty() {
		return errors.New("the data has no rows")
	}
	rows, cols := d.X.Dims()
	if d.Labels != nil && len(d.Labels) != rows || d.Columns != nil && len(d.Columns) != cols {
		return fmt.Errorf("the data is %d×%d, but has %d labels and %d names of columns", rows, cols, len(d.Labels), len(d.Columns))
	}
	for i := range rows {
		for j, x := range d.X.RawRowView(i) {
			if !(math.Abs(x) <= maxValue) {
				return fmt.Errorf("%s is %v, but values must lie within ±%v; correct it or remove the row", d.place(i, j), x, maxValue)
			}
		}
	}
	return nil
}

func (d *Data) place(row, col int) string {
	if d.Columns == nil {
		return fmt.Sprintf("row %d, column %d", row+1, col+1)
	}
	return fmt.Sprintf("row %d, column %q", row+1, d.Columns[col])
}

// subset returns the given rows, of which there must be some.
func (d *Data) subset(rows []int) *Data {
	part := &Data{X: mat.NewDense(len(rows), d.X.RawMatrix().Cols, nil), Columns: d.Columns, Label: d.Label}
	for i, row := range rows {
		part.X.SetRow(i, d.X.RawRowView(row))
		if d.Labels != nil {
			part.Labels = append(part.Labels, d.Labels[row])
		}
	}
	return part
}

// classKey returns what all the spellings of a class have in common.
func classKey(label string) string {
	if x, err := rat.Parse(label); err == nil {
		return x.String()
	}
	return label
}

const maxClasses = 1000

// classes returns the first spelling of each class: the numbers in order, and then the words.
func (d *Data) classes() ([]string, error) {
	spellings, seen := map[string]string{}, map[string]bool{"": true}
	for _, label := range d.Labels {
		if seen[label] {
			continue
		}
		key := classKey(label)
		seen[label], spellings[key] = true, cmp.Or(spellings[key], label)
		if len(spellings) > maxClasses {
			return nil, fmt.Errorf("the labels name more than %d classes, which is the limit; if they are measurements, group them", maxClasses)
		}
	}
	value := func(label string) rat.Rat {
		if x, err := rat.Parse(label); err == nil {
			return x
		}
		return rat.Inf(1)
	}
	return slices.SortedFunc(maps.Values(spellings), func(a, b string) int { return cmp.Or(value(a).Cmp(value(b)), strings.Compare(a, b)) }), nil
}

// truth returns the index of each row's label among the classes, or model.NoClass if it has none.
// Labels that are not among them get len(classes).
func (d *Data) truth(classes []string) []int {
	index := map[string]int{"": model.NoClass}
	for c, class := range classes {
		index[classKey(class)] = c
	}
	truth := slices.Repeat([]int{model.NoClass}, d.X.RawMatrix().Rows)
	for i, label := range d.Labels {
		c, ok := index[label]
		if !ok {
			if c, ok = index[classKey(label)]; !ok {
				c = len(classes)
			}
			index[label] = c
		}
		truth[i] = c
	}
	return truth
}
