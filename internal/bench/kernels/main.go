// Kernels times the CPU kernels beside their peers, and prints the tables named by its arguments as Markdown.
// Work runs on one thread unless a table says otherwise, and each figure is the best of several runs.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tropic/tropic/internal/simd"
)

var (
	pythons = flag.String("python", "python3", "the `interpreters` in which to look for peers, with spaces between them")
	quick   = flag.Bool("quick", false, "use tiny sizes, at which the figures mean nothing")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	tables := map[string]func(){
		"products": products, "pruning": pruning, "int16": narrowIntegers, "semirings": semirings,
		"polynomials": polynomials, "forward": forward, "threads": threads,
	}
	runtime.GOMAXPROCS(1)
	for _, name := range flag.Args() {
		if tables[name] == nil {
			log.Fatalf("there is no table %q", name)
		}
		tables[name]()
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](x T, err error) T {
	check(err)
	return x
}

// scaled returns a size, or a tiny one under -quick.
func scaled(n int) int {
	if *quick {
		return min(n, max(n/100, 32))
	}
	return n
}

// best returns the least seconds that each job takes. The jobs take turns, so a drifting clock favours none.
func best(jobs ...func()) []float64 {
	const leastRounds, sample = 3, 2 * time.Millisecond
	budget := time.Duration(len(jobs)) * 400 * time.Millisecond
	if *quick {
		budget = 0
	}
	least := make([]float64, len(jobs))
	for i, job := range jobs {
		job()
		least[i] = math.Inf(1)
	}
	for round, began := 0, time.Now(); round < leastRounds || time.Since(began) < budget; round++ {
		for i, job := range jobs {
			runs, start := 0, time.Now()
			for ; time.Since(start) < sample; runs++ {
				job()
			}
			least[i] = min(least[i], time.Since(start).Seconds()/float64(runs))
		}
	}
	return least
}

// A report is a table on its way to standard output.
type report struct{ *tabwriter.Writer }

func newReport(title string, columns ...string) report {
	fmt.Printf("\n%s (%v kernels)\n\n", title, simd.Active())
	r := report{tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)}
	r.row(columns...)
	r.row(strings.Fields(strings.Repeat("--- ", len(columns)))...)
	return r
}

func (r report) row(cells ...string) { fmt.Fprintf(r, "| %s\t|\n", strings.Join(cells, "\t| ")) }

func (r report) end() { check(r.Flush()) }

// figure formats x, which is NaN or 0 if it was not measured.
func figure(format string, x float64) string {
	if !(x > 0) || math.IsInf(x, 0) {
		return "-"
	}
	return fmt.Sprintf(format, x)
}

func ratio(x, y float64) string { return figure("%.2f×", x/y) }

func milliseconds(seconds float64) string { return figure("%.1f", 1e3*seconds) }
