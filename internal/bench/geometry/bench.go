package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"text/tabwriter"
	"time"

	"github.com/tropic/tropic/internal/bench/process"
	"github.com/tropic/tropic/parser"
)

type bench struct {
	scratch
	binary string
}

func (b bench) run(ctx context.Context) error {
	workloads, err := b.loadWorkloads()
	if err != nil {
		return err
	}
	fmt.Println("Milliseconds of CPU on one thread. tropic's are for the whole process, writing all of --json.")
	for _, section := range []func(context.Context, *tabwriter.Writer, []workload) error{b.peers, b.cgal, b.growth} {
		fmt.Println()
		out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		if err := section(ctx, out, workloads); err != nil {
			return err
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (b bench) tropic(ctx context.Context, args ...string) (process.Usage, error) {
	return process.Fastest(func() (process.Usage, error) {
		return b.Run(ctx, "", nil, append([]string{b.binary, "--threads=1", "--json"}, args...)...)
	})
}

func (b bench) peers(ctx context.Context, out *tabwriter.Writer, workloads []workload) error {
	fmt.Fprintln(out, "workload\tcommand\ttropic\tpeer\tits time\tspeed-up\thypersurface costs\t30 digits cost")
	for _, w := range workloads {
		ours, err := b.tropic(ctx, w.command, w.file)
		if err != nil {
			return err
		}
		against, dual, long := "not installed\t-", "-", "-"
		if process.Installed(w.peer.program) {
			theirs, err := w.peer.time(ctx, b.scratch, w)
			if err != nil {
				return err
			}
			against = theirs.String() + "\t" + theirs.Over(ours)
		}
		if w.command == "subdivision" {
			u, err := b.tropic(ctx, "hypersurface", w.file)
			if err != nil {
				return err
			}
			dual = u.Over(ours)
		}
		if w.generators == nil {
			u, err := b.withThirtyDigits(ctx, w)
			if err != nil {
				return err
			}
			long = u.Over(ours)
		}
		fmt.Fprintf(out, "%s\t%s\t%v\t%s\t%s\t%s\t%s\n", w.name(), w.command, ours, w.peer.program, against, dual, long)
	}
	return nil
}

func (b bench) withThirtyDigits(ctx context.Context, w workload) (process.Usage, error) {
	f, err := thirtyDigits(w.poly, w.command == "subdivision" && w.name() != "cubes_6d") // in the others, ties make the answer
	if err == nil {
		err = b.Write("long.trop", parser.FormatPoly(f, parser.Unicode))
	}
	if err != nil {
		return process.Usage{}, err
	}
	return b.tropic(ctx, w.command, "long.trop")
}

func (b bench) cgal(ctx context.Context, out *tabwriter.Writer, workloads []workload) error {
	if err := b.buildCGAL(ctx); err != nil {
		fmt.Fprintf(out, "CGAL is left out; it takes g++ and libcgal-dev (%v)\n", err)
		return nil
	}
	fmt.Fprintln(out, "library call\tDualSubdivision\tCGAL\tours costs")
	for _, w := range workloads[:2] {
		theirs, err := b.timeCGAL(ctx, w.poly)
		if err != nil {
			return err
		}
		ours, err := process.Fastest(func() (process.Usage, error) {
			runtime.GC()
			start := time.Now()
			_, err := w.poly.DualSubdivision(ctx)
			return process.Usage{CPU: time.Since(start)}, err
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\t%v\t%v\t%s\n", w.name(), ours, theirs, ours.Over(theirs))
	}
	return nil
}

func (b bench) growth(ctx context.Context, out *tabwriter.Writer, _ []workload) error {
	fmt.Fprintln(out, "growth\tsubdivision\thypersurface\tits peak MB\thypersurface --summary\tnewton")
	for _, input := range []struct {
		name string
		text func() string
	}{
		{"(x ⊕ y ⊕ z ⊕ 0)^1000", func() string { return "(x ⊕ y ⊕ z ⊕ 0)^1000" }},
		{"200 linear forms", func() string { return productOfLines(200) }},
		{"curve of 20,301 terms", func() string { return denseCurve(200) }}, // as many as that product has
		{"curve of 100,128 terms", func() string { return denseCurve(446) }},
		{"curve of 1,000,405 terms", func() string { return denseCurve(1413) }},
	} {
		if err := b.Write("w.trop", input.text()); err != nil {
			return err
		}
		var costs []process.Usage
		for _, args := range [][]string{{"subdivision"}, {"hypersurface"}, {"hypersurface", "--summary"}, {"newton"}} {
			u, err := b.tropic(ctx, append(args, "w.trop")...)
			if err != nil {
				return err
			}
			costs = append(costs, u)
		}
		fmt.Fprintf(out, "%s\t%v\t%v\t%d\t%v\t%v\n", input.name, costs[0], costs[1], costs[1].PeakMB, costs[2], costs[3])
	}
	return nil
}
