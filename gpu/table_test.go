//go:build cuda && cgo && linux

package gpu

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tropic/tropic/gpu/internal/standin"
)

var (
	printTable  = flag.Bool("table", false, "measure the card and print the tables")
	torchScript = flag.String("torch", "", "compare with PyTorch, by running this `script` with python3")
)

// A report is a set of Markdown tables. Each row is printed as soon as it is measured.
type report struct {
	out  io.Writer
	card *Card
	// least is the time over which one measurement is repeated.
	least time.Duration
}

// TestTable prints the measurements for the docs, and checks the results that it times. It asserts nothing
// about speed. On the stand-in it goes through the same steps at small sizes, and prints nothing.
func TestTable(t *testing.T) {
	r := report{io.Discard, openCard(t), 0}
	if !standin.Loaded() {
		if !*printTable {
			t.Skip("pass -table to measure the card")
		}
		r.out, r.least = os.Stdout, 300*time.Millisecond
	}
	fmt.Fprintf(r.out, "\n## %v\n", r.card.Info())
	t.Run("products", r.products)
	t.Run("ordinary", r.ordinary)
	t.Run("polynomials", r.polynomials)
	t.Run("networks", r.networks)
	t.Run("small", r.smallJobs)
}

func (r report) heading(title string, columns ...string) {
	fmt.Fprintf(r.out, "\n%s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func (r report) row(format string, values ...any) { fmt.Fprintf(r.out, "| "+format+" |\n", values...) }

// seconds returns the median time of f, over five runs or more after one to warm up.
func (r report) seconds(t *testing.T, f func() error) float64 {
	t.Helper()
	check(t, f())
	var times []float64
	for begun := time.Now(); len(times) < scaled(1, 5) || time.Since(begun) < r.least; {
		start := time.Now()
		check(t, f())
		times = append(times, time.Since(start).Seconds())
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// kernelSeconds times the kernels that queue launches. They are repeated back to back for some milliseconds
// before each wait, so that waiting costs next to nothing.
func (r report) kernelSeconds(t *testing.T, queue func(*lane)) float64 {
	t.Helper()
	repeats := 1
	run := func() error {
		return r.card.lanes.run(t.Context(), func(l *lane) {
			for range repeats {
				queue(l)
			}
		})
	}
	once := report{}.seconds(t, run)
	repeats += int(r.least.Seconds() / 20 / once)
	return r.seconds(t, run) / float64(repeats)
}

// A square holds the factors of an n × n product and all the card memory that its kernels need.
type square[T Element] struct {
	product
	a, b                            []T
	rawA, rawB, left, right, c, arg address
}

func newSquare[T Element](t *testing.T, card *Card, d domain[T], n int, argmax bool) square[T] {
	r := seeded()
	s := square[T]{product: newProduct[T](card.info, Max, argmax, n, n), a: d.matrix(r, n*n), b: d.matrix(r, n*n)}
	keep := func(mem *resident, err error) address {
		check(t, err)
		t.Cleanup(func() { check(t, mem.close()) })
		return mem.addr
	}
	blank := func(size int) address { return keep(card.newResident(size, func(address) error { return nil })) }
	s.rawA, s.rawB = keep(card.upload(t.Context(), bytesOf(s.a))), keep(card.upload(t.Context(), bytesOf(s.b)))
	s.left, s.right = blank(s.packedSize(n)), blank(s.packedSize(n))
	s.c, s.arg = blank(n*n*sizeOf[T]()), blank(n*n*sizeOf[int32]())
	return s
}

func (s square[T]) packBoth(l *lane) {
	s.packLeft(l, s.left, s.rawA, s.n)
	s.packRight(l, s.right, s.rawB)
}

func (s square[T]) run(l *lane) { s.multiply(l, s.c, s.arg, s.left, s.right, s.n) }

func (s square[T]) result(t *testing.T, card *Card) []T {
	c := make([]T, s.n*s.n)
	check(t, card.lanes.run(t.Context(), func(l *lane) { l.receive(bytesOf(c), s.c) }))
	return c
}

func teraPairs(n int, seconds float64) float64 {
	return float64(n) * float64(n) * float64(n) / seconds / 1e12
}

func (r report) products(t *testing.T) {
	n := scaled(70, 8192)
	r.heading(fmt.Sprintf("Max-plus products, n = %d, in T pairs/s. Kernel time includes packing.", n),
		"type", "argmax", "kernels", "H100 target", "host to host")
	for _, argmax := range []bool{false, true} {
		t.Run("float32", func(t *testing.T) { productRow(t, r, float32s, n, argmax, "12") })
		t.Run("float64", func(t *testing.T) { productRow(t, r, float64s, n, argmax, "6") })
		t.Run("int32", func(t *testing.T) { productRow(t, r, int32s, n, argmax, "") })
		t.Run("int16", func(t *testing.T) { productRow(t, r, int16s, n, argmax, "24") })
	}
}

func productRow[T Element](t *testing.T, r report, d domain[T], n int, argmax bool, target string) {
	s := newSquare(t, r.card, d, n, argmax)
	kernels := r.kernelSeconds(t, func(l *lane) { s.packBoth(l); s.run(l) })
	c, arg := poisoned[T](n*n), []int32(nil)
	if argmax {
		arg, target = poisoned[int32](n*n), ""
	}
	whole := r.seconds(t, func() error { return Mul(t.Context(), r.card, Max, c, arg, s.a, s.b, n, n, n) })
	d.checkSample(t, c, arg, s.a, s.b, n, n, n)
	sameBits(t, "the timed product", s.result(t, r.card), c)
	r.row("%T | %t | %.2f | %s | %.2f", T(0), argmax, teraPairs(n, kernels), target, teraPairs(n, whole))
}

func (r report) ordinary(t *testing.T) {
	r.heading("The same tiled kernel with (+, ×) and with (max, +), on packed operands. A ratio above 1 favours (+, ×).",
		"type", "n", "(+, ×), µs", "(max, +), µs", "ratio")
	for _, n := range scaled([]int{32, 67}, []int{32, 64, 128, 256, 512, 1024, 2048, 4096, 8192}) {
		t.Run("float32", func(t *testing.T) { ordinaryRow(t, r, float32s, n, "ordinary_f32") })
		t.Run("float64", func(t *testing.T) { ordinaryRow(t, r, float64s, n, "ordinary_f64") })
	}
	idle := r.kernelSeconds(t, func(l *lane) { l.launch("quotient", 1, make([]address, 7), 0, 0, 0, 0) })
	fmt.Fprintf(r.out, "\nA kernel that does nothing takes %.1f µs; times near that measure only the launch.\n", idle*1e6)
}

func ordinaryRow[T float32 | float64](t *testing.T, r report, d domain[T], n int, kernel string) {
	s := newSquare(t, r.card, d, n, false)
	check(t, r.card.lanes.run(t.Context(), s.packBoth))
	tropical := r.kernelSeconds(t, s.run)
	d.checkSample(t, s.result(t, r.card), nil, s.a, s.b, n, n, n)
	s.kernel = kernel
	ordinary := r.kernelSeconds(t, s.run)

	// The last row, to within the rounding of n float32 operations.
	for j, got := range s.result(t, r.card)[n*n-n:] {
		miss, size := float64(got), 0.0
		for l := range n {
			term := float64(s.a[n*n-n+l]) * float64(s.b[l*n+j])
			miss, size = miss-term, size+max(term, -term)
		}
		if !(max(miss, -miss) <= float64(n)*0x1p-23*size) {
			t.Fatalf("the ordinary product is out by %g in column %d", miss, j)
		}
	}
	r.row("%T | %d | %.1f | %.1f | %.2f", T(0), n, ordinary*1e6, tropical*1e6, tropical/ordinary)
}

func (r report) polynomials(t *testing.T) {
	shapes := scaled([][3]int{{2, 70, 130}, {16, 40, 130}}, [][3]int{ // variables, terms, points
		{2, 1e3, 1e6}, {8, 1e4, 1e5}, {64, 1e4, 1e4}, {2, 1e4, 1e7}, {8, 1e4, 1e6}, {16, 1e4, 1e6}, {32, 1e4, 1e6}, {64, 1e3, 1e6},
		{64, 1e4, 1e6}, {784, 1e3, 1e4},
	})
	torch := r.torchSeconds(shapes)
	r.heading("Polynomial evaluation in float64, with the terms on the card, from host points to host values.",
		"variables", "terms", "points", "tropic, ms", "without tensor cores, ms",
		"PyTorch addmm + amax, ms", "speed-up (target 2, to 64 variables)")
	for i, s := range shapes {
		dim, n, random := s[0], s[2], seeded()
		f, points, values := randomTerms(s[1], dim, random.NormFloat64), generate(n*dim, random.NormFloat64), poisoned[float64](n)
		p, err := NewPoly(t.Context(), r.card, Max, dim, f, Terms{})
		check(t, err)
		eval := func() error { return p.Eval(t.Context(), values, nil, nil, points) }
		ours, plain := r.seconds(t, eval), ""
		if p.kernel == tensorTerms {
			fromTensor := slices.Clone(values)
			p.kernel = plainTerms
			plain = fmt.Sprintf("%.2f", r.seconds(t, eval)*1e3)
			sameBits(t, "the tensor cores", fromTensor, values)
		}
		check(t, p.Close())
		for j := n - 1; j >= 0; j -= n / 100 {
			if want, _ := bestTerm(Max, f, points[j*dim:][:dim]); values[j] != want {
				t.Fatalf("%v: point %d has the value %v, want %v", s, j, values[j], want)
			}
		}
		versus := "not run | "
		if i < len(torch) {
			versus = fmt.Sprintf("%.2f | %.2f", torch[i]*1e3, torch[i]/ours)
		}
		r.row("%d | %d | %d | %.2f | %s | %s", dim, s[1], n, ours*1e3, plain, versus)
	}
}

// torchSeconds returns PyTorch's times for as many of the shapes as it manages.
func (r report) torchSeconds(shapes [][3]int) (times []float64) {
	if *torchScript == "" {
		return nil
	}
	cmd := exec.Command("python3", *torchScript, scaled("cpu", "cuda"))
	for _, s := range shapes {
		cmd.Args = append(cmd.Args, fmt.Sprintf("%d,%d,%d", s[0], s[1], s[2]))
	}
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		fmt.Fprintf(r.out, "\nPyTorch did not finish: %v\n", err)
	}
	for line := range strings.Lines(string(out)) {
		var seconds float64
		if _, err := fmt.Sscan(line, &seconds); err == nil {
			times = append(times, seconds)
		}
	}
	return times
}

func (r report) networks(t *testing.T) {
	r.heading("Forward passes in float64, from host points to host values.", "widths", "points", "ms", "T multiply-adds/s")
	n := scaled(130, 100000)
	for _, widths := range scaled([][]int{{2, 9, 1}}, [][]int{{5, 50, 50, 50, 50, 5}, {784, 256, 256, 10}, {64, 2048, 2048, 1}}) {
		random, in, out := seeded(), widths[0], widths[len(widths)-1]
		layers, points, outputs := randomLayers(random, widths...), generate(n*in, random.NormFloat64), make([]float64, n*out)
		net, err := NewNetwork(t.Context(), r.card, in, layers)
		check(t, err)
		seconds := r.seconds(t, func() error { return net.Eval(t.Context(), outputs, points) })
		check(t, net.Close())
		sameBits(t, "the last point", outputs[(n-1)*out:], forward(layers, points[(n-1)*in:]))
		weights := 0
		for _, l := range layers {
			weights += len(l.Weights)
		}
		r.row("%v | %d | %.2f | %.2f", widths, n, seconds*1e3, float64(weights*n)/seconds/1e12)
	}
}

func (r report) smallJobs(t *testing.T) {
	r.heading("Small float32 products on an open card, host to host: the times that the choice of device rests on.", "n", "µs")
	for _, n := range scaled([]int{8}, []int{8, 64, 128, 256, 512, 1024, 2048}) {
		a, c := float32s.matrix(seeded(), n*n), make([]float32, n*n)
		seconds := r.seconds(t, func() error { return Mul(t.Context(), r.card, Max, c, nil, a, a, n, n, n) })
		float32s.checkSample(t, c, nil, a, a, n, n, n)
		r.row("%d | %.0f", n, seconds*1e6)
	}
}
