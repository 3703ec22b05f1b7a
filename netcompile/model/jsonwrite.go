package model

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// WriteJSON writes n exactly, one unit to a line. The rows of a wide layer that is mostly zero are sparse.
// A network too large for [Open] is an error.
func WriteJSON(w io.Writer, n *netcompile.Network) error {
	n, err := canonical(n)
	if err != nil {
		return err
	}
	out := new(bytes.Buffer)
	fmt.Fprintf(out, `{"format": %q, "version": %d, "inputs": %d, "layers": [`, networkFormat, networkVersion, n.Inputs)
	width := n.Inputs
	for l, layer := range n.Layers {
		if l > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n  {\"weights\": [")
		sparse := width > 16 && 4*countWeights(layer) < width*len(layer.Rows)
		biases := make([]rat.Rat, len(layer.Rows))
		for i, row := range layer.Rows {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString("\n    ")
			if sparse {
				writeSparseRow(out, row.Weights)
			} else {
				writeList(out, denseRow(row, width))
			}
			biases[i] = row.Bias
		}
		out.WriteString("],\n   \"bias\": ")
		writeList(out, biases)
		switch {
		case all(layer.Thresholds, rat.Rat.IsZero):
			out.WriteString(",\n   \"activation\": \"relu\"}")
		case all(layer.Thresholds, rat.Rat.IsInf):
			out.WriteString(",\n   \"activation\": \"linear\"}")
		default:
			out.WriteString(",\n   \"threshold\": ")
			writeList(out, layer.Thresholds)
			out.WriteByte('}')
		}
		width = len(layer.Rows)
	}
	out.WriteString("\n]}\n")
	return writeReadable(w, out.Bytes(), func() error {
		_, err := jsonNetwork(jsonValue(bytes.TrimSpace(out.Bytes())))
		return err
	})
}

// writeReadable writes a model file, unless it is past the limits on reading. Only the reader knows those exactly.
func writeReadable(w io.Writer, data []byte, read func() error) error {
	err := errFileTooLarge
	if len(data) <= numeric.MaxBytes {
		err = read()
	}
	if err != nil {
		return fmt.Errorf("the model is not written, as it could not be read back: %w", err)
	}
	_, err = w.Write(data)
	return err
}

// canonical checks that n can be written, and returns it with each row's weights in order and distinct.
func canonical(n *netcompile.Network) (*netcompile.Network, error) {
	c, err := n.Circuit()
	if err != nil {
		return nil, err
	}
	if n = asNetwork(c); n == nil {
		return nil, errors.New("the network has an empty layer or a unit whose value is infinite, which a model file cannot hold")
	}
	return n, nil
}

func countWeights(layer netcompile.Layer) (count int) {
	for _, row := range layer.Rows {
		count += len(row.Weights)
	}
	return count
}

func denseRow(row poly.Affine, width int) []rat.Rat {
	dense := make([]rat.Rat, width)
	for _, w := range row.Weights {
		dense[w.Node] = w.Value
	}
	return dense
}

func all[T any](values []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !holds(v) })
}

func writeList(out *bytes.Buffer, values []rat.Rat) {
	out.WriteByte('[')
	for i, x := range values {
		if i > 0 {
			out.WriteString(", ")
		}
		writeNumber(out, x)
	}
	out.WriteByte(']')
}

func writeSparseRow(out *bytes.Buffer, weights []poly.Weight) {
	out.WriteByte('{')
	for i, w := range weights {
		if i > 0 {
			out.WriteString(", ")
		}
		fmt.Fprintf(out, `"%d": `, w.Node)
		writeNumber(out, w.Value)
	}
	out.WriteByte('}')
}

// writeNumber writes a bare decimal where a program that reads it as a float64 and prints it again would keep
// its value, which is so up to 15 digits, and a string otherwise.
func writeNumber(out *bytes.Buffer, x rat.Rat) {
	const safeDigits, safeBound = 15, 1e15
	num, den, small := x.Frac64()
	if small && max(num, -num) < safeBound && safeBound%den == 0 {
		if den == 1 {
			out.Write(x.Append(out.AvailableBuffer()))
			return
		}
		if decimal, _ := x.Decimal(); len(strings.TrimLeft(decimal, "-0.")) <= safeDigits {
			out.WriteString(decimal)
			return
		}
	}
	out.WriteByte('"')
	out.Write(x.Append(out.AvailableBuffer()))
	out.WriteByte('"')
}
