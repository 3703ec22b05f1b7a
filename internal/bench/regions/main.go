// Command regions times the commands that go through regions, on seeded random networks. Its arguments are
// the tropic binary and, optionally, the names of the tables to print.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tropic/tropic/internal/bench/process"
)

type bench struct {
	dir    process.Dir
	binary string
	out    *tabwriter.Writer
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("give the path of the tropic binary")
	}
	dir := must(os.MkdirTemp("", "tropic-regions"))
	defer os.RemoveAll(dir) //nolint:errcheck // it is only scratch
	b := bench{process.Dir(dir), must(filepath.Abs(os.Args[1])), tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	fmt.Println("Milliseconds of CPU for the whole process, on one thread unless stated.")
	for i, table := range []func(){b.rates, b.growth, b.large, b.polymake} {
		if name := []string{"rates", "growth", "large", "polymake"}[i]; len(os.Args) == 2 || slices.Contains(os.Args[2:], name) {
			fmt.Println()
			table()
			must(0, b.out.Flush())
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func (b bench) row(format string, cells ...any) { fmt.Fprintf(b.out, format+"\n", cells...) }

func (b bench) command(line string) []string {
	return append([]string{b.binary, "--threads=1"}, strings.Fields(line)...)
}

// time runs a command line, whose output goes nowhere.
func (b bench) time(line string) process.Usage {
	return must(process.Fastest(func() (process.Usage, error) { return b.dir.Run(context.Background(), "", nil, b.command(line)...) }))
}

func (b bench) network(shape, flags string) {
	must(b.dir.Run(context.Background(), "", nil, b.command("random network "+shape+" -o net.json "+flags)...))
}

// count runs "regions" on the latest network.
func (b bench) count(flags string) (activation int, u process.Usage) {
	var out bytes.Buffer
	u = must(process.Fastest(func() (process.Usage, error) {
		out.Reset()
		return b.dir.Run(context.Background(), "", &out, b.command("regions net.json --json "+flags)...)
	}))
	var result struct {
		Activation int `json:"activation_regions"`
	}
	must(0, json.Unmarshal(out.Bytes(), &result))
	return result.Activation, u
}
