// Command geometry times tropic's geometry beside the exact tools that are installed, and checks its answers
// against theirs. The targets in geometry.mk run it.
//
//	geometry bench TROPIC    times the binary TROPIC
//	geometry crosscheck N    compares N seeded polynomials with lrs, and the files we write with lrs and polymake
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/tropic/tropic/internal/bench/process"
)

// A scratch is the folder that holds the inputs.
type scratch struct{ process.Dir }

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "geometry:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 2 {
		return errors.New(`give "bench TROPIC" or "crosscheck COUNT"`)
	}
	dir, err := os.MkdirTemp("", "tropic-geometry")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is only scratch
	if args[0] == "bench" {
		runtime.GOMAXPROCS(1)
		binary, err := filepath.Abs(args[1])
		if err != nil {
			return err
		}
		return bench{scratch{process.Dir(dir)}, binary}.run(ctx)
	}
	count, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	return scratch{process.Dir(dir)}.crosscheck(ctx, count)
}
