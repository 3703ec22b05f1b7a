package main

import (
	"cmp"
	"context"
	"os"

	"github.com/tropic/tropic/internal/table"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

// listRegions streams one line for each activation region.
func (a *app) listRegions(ctx context.Context, arg string) error {
	in, err := a.load(arg)
	if err != nil {
		return err
	}
	ext, err := a.outputFormat(".jsonl", ".ndjson", ".json", ".csv", ".tsv")
	if err != nil {
		return err
	}
	if a.json || ext == ".json" {
		return a.report(func(r *report) error { return a.reportRegionList(ctx, r, in) }, in)
	}
	a.noteReading(in)
	return a.output(func(file *os.File) error {
		r := &report{w: barClearing{&a.bar, file}, json: true}
		if format, isTable := table.FormatOf(a.outputPath); isTable {
			r.json, r.sheet = false, &sheet{format: format}
		}
		for one, err := range region.List(ctx, in.circuit, a.domain()) {
			if err != nil || r.err != nil {
				return cmp.Or(err, r.err)
			}
			r.line(func() { r.region(one) })
		}
		return r.close()
	})
}

// reportRegionList writes the regions within one JSON object, which ends with their counts.
func (a *app) reportRegionList(ctx context.Context, r *report, in *input) (err error) {
	var counts region.Counts
	unbounded := map[int]bool{}
	r.array("regions", 1, func(int) {
		for one, failure := range region.List(ctx, in.circuit, a.domain()) {
			if err = failure; err != nil || r.err != nil {
				return
			}
			r.object("", func() { r.region(one) })
			counts.Activation, counts.Linear = counts.Activation+1, max(counts.Linear, int64(one.Linear+1))
			if !one.Bounded() {
				unbounded[one.Linear] = true
			}
		}
	})
	counts.BoundedLinear = counts.Linear - int64(len(unbounded))
	a.reportCounts(r, in, counts, false)
	return err
}

func (r *report) region(one region.Region) {
	r.count("id", one.ID)
	r.count("linear_region", one.Linear)
	r.boolean("bounded", one.Bounded())
	r.exact("volume", one.Volume)
	r.point("interior", one.Interior)
	r.affineRows("map", one.Map)
	r.affineRows("inequalities", one.Inequalities)
	r.polyhedron(one.Polyhedron)
	r.indices("neighbours", one.Neighbours)
}

// affineRows writes each function c + a·x as (c, a₁, …, a_d).
func (r *report) affineRows(key string, terms []poly.Term) {
	var row []rat.Rat
	r.array(key, len(terms), func(i int) {
		row = append(append(row[:0], terms[i].Coeff), terms[i].Exponents...)
		r.point("", row)
	})
}

func (r *report) polyhedron(p region.Polyhedron) {
	for i, points := range [][]poly.Point{p.Vertices, p.Rays, p.Lines} {
		if len(points) > 0 || !r.isText() {
			r.array([]string{"vertices", "rays", "lines"}[i], len(points), func(k int) { r.point("", points[k]) })
		}
	}
}
