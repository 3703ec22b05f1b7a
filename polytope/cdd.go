package polytope

import (
	"bufio"
	"fmt"
	"io"

	"github.com/tropic/tropic/internal/linalg"
	"github.com/tropic/tropic/rat"
)

// WriteVertices writes p as a V-representation (an .ext file) for cdd and lrs.
func (p *Polytope) WriteVertices(w io.Writer) error {
	return p.writeCDD(w, "V-representation", len(p.vertices), func(i int) (rat.Rat, []rat.Rat) {
		return rat.Int(1), p.vertices[i]
	})
}

// WriteInequalities writes p as an H-representation (an .ine file) for cdd and lrs: its equations, then its
// facets. A row "b a₁ … aₙ" there means b + a·x ≥ 0.
func (p *Polytope) WriteInequalities(w io.Writer) error {
	equations, facets := p.Equations(), p.Facets()
	heading := []byte("H-representation")
	if len(equations) > 0 {
		heading = fmt.Append(heading, "\nlinearity ", len(equations))
		for i := range equations {
			heading = fmt.Append(heading, " ", i+1)
		}
	}
	return p.writeCDD(w, string(heading), len(equations)+len(facets), func(i int) (rat.Rat, []rat.Rat) {
		if i < len(equations) {
			return equations[i].Offset, linalg.Neg(equations[i].Normal)
		}
		f := facets[i-len(equations)]
		return f.Offset, linalg.Neg(f.Normal)
	})
}

func (p *Polytope) writeCDD(w io.Writer, heading string, rows int, row func(int) (rat.Rat, []rat.Rat)) error {
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	fmt.Fprintf(out, "polytope\n%s\nbegin\n%d %d rational\n", heading, rows, p.AmbientDim()+1)
	for i := range rows {
		first, rest := row(i)
		line := first.Append(out.AvailableBuffer())
		for _, x := range rest {
			line = x.Append(append(line, ' '))
		}
		_, _ = out.Write(append(line, '\n'))
	}
	fmt.Fprintln(out, "end")
	return out.Flush()
}
