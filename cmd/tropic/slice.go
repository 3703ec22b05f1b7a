package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A flat is the points of one slice.
type flat struct {
	name   string
	points []poly.Point
}

// flats reads the --slice flags. In a table, the rows with one value in the column "slice" make one flat.
func (a *app) flats(in *input) ([]flat, error) {
	var flats []flat
	columns := a.pointColumns(in)
	columns.Label = "slice"
	for _, spec := range a.slices {
		if spec != "-" && !looksLikeFile(spec) {
			f := flat{name: strconv.Itoa(len(flats) + 1)}
			for text := range strings.SplitSeq(spec, ";") {
				point, err := parsePoint(text, in.circuit.Vars())
				if err != nil {
					return nil, fmt.Errorf("--slice, point %d: %w (put ; between points)", len(f.points)+1, err)
				}
				f.points = append(f.points, point)
			}
			flats = append(flats, f)
			continue
		}
		err := a.withTable(spec, columns, func(t *table.Reader) error {
			for places := map[string]int{}; ; {
				point := make(poly.Point, t.Width())
				if _, err := t.ReadExact(point); errors.Is(err, io.EOF) {
					return nil
				} else if err != nil {
					return err
				}
				name := spec
				if t.HasLabel() {
					name = t.Label(0)
				}
				if _, ok := places[name]; !ok {
					places[name], flats = len(flats), append(flats, flat{name: name})
				}
				f := &flats[places[name]]
				f.points = append(f.points, point)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return flats, nil
}

// oneSlice returns in on the slice that the flags give, or as it is if they give none.
func (a *app) oneSlice(in *input) (*input, error) {
	if len(a.slices) == 0 {
		return in, nil
	}
	f, err := a.oneFlat(in)
	if err != nil {
		return nil, err
	}
	return in.on(f)
}

func (a *app) oneFlat(in *input) (flat, error) {
	flats, err := a.flats(in)
	if err != nil {
		return flat{}, err
	} else if len(flats) != 1 {
		return flat{}, fmt.Errorf("there are %d slices, but only the summaries of regions, boundary and bounds take more than one", len(flats))
	}
	return flats[0], nil
}

func (in *input) on(f flat) (*input, error) {
	c, err := in.circuit.Slice(f.points)
	if err != nil {
		return nil, fmt.Errorf("slice %s: %w", f.name, err)
	}
	note := fmt.Sprintf("on the slice p0 + Σ ti(pi − p0) through %d points", len(f.points))
	return &input{c, in.model, append(slices.Clip(in.notes), note), f.name}, nil
}

// reportSlices reports on an INPUT argument. With several slices, the result is a table with a row for each.
func (a *app) reportSlices(arg string, fill func(*report, *input) error) error {
	whole, err := a.loadWhole(arg)
	if err != nil {
		return err
	}
	flats, err := a.flats(whole)
	if err != nil {
		return err
	}
	if len(flats) <= 1 {
		if len(flats) == 1 {
			if whole, err = whole.on(flats[0]); err != nil {
				return err
			}
		}
		return a.report(func(r *report) error { return fill(r, whole) }, whole)
	}
	return a.report(func(r *report) error {
		return r.rows("slices", len(flats), func(i int) error {
			in, err := whole.on(flats[i])
			if err != nil {
				return err
			}
			r.text("slice", in.slice)
			if err := fill(r, in); err != nil {
				return fmt.Errorf("slice %s: %w", in.slice, err)
			}
			return nil
		})
	}, whole)
}

// parsePoint reads "x=1,y=-2" or "1,-2".
func parsePoint(text string, vars []string) (poly.Point, error) {
	var fields []string
	if text = strings.Trim(text, " \t\n()[]"); text != "" {
		fields = strings.Split(text, ",")
	}
	point, given := make(poly.Point, len(vars)), make([]bool, len(vars))
	named := strings.Contains(text, "=")
	if !named && len(fields) != len(vars) {
		return nil, fmt.Errorf("%s for %s (%.60s)", plural(len(fields), "coordinate"), plural(len(vars), "variable"), strings.Join(vars, ", "))
	}
	for j, field := range fields {
		if name, value, ok := strings.Cut(field, "="); ok != named {
			return nil, fmt.Errorf("%q has no name: name every coordinate, as in x=1,y=-2, or none", field)
		} else if named {
			name, field = strings.TrimSpace(name), value
			if canonical, err := parser.CanonicalVar(name); err == nil && !slices.Contains(vars, name) {
				name = canonical
			}
			if j = slices.Index(vars, name); j < 0 {
				return nil, fmt.Errorf("%s is not among the variables (%.60s): declare others with --vars", name, strings.Join(vars, ", "))
			} else if given[j] {
				return nil, fmt.Errorf("%s is given twice", name)
			}
		}
		var err error
		if point[j], err = rat.Parse(strings.TrimSpace(field)); err != nil {
			return nil, fmt.Errorf("%s: %w", vars[j], err)
		}
		given[j] = true
	}
	if j := slices.Index(given, false); j >= 0 {
		return nil, fmt.Errorf("%s has no value: add %[1]s=…", vars[j])
	}
	return point, nil
}
