// Package model reads and writes the files in which networks are saved.
//
// [Open] gives any of them as an exact circuit in x1 … xd: network JSON, ONNX, .nnet, and state dicts in
// safetensors, NumPy and PyTorch files. A binary weight keeps its binary value, and a decimal its decimal one.
// Whatever makes the circuit differ from the file's own function is listed in [Model.Notes].
package model

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tropic/tropic/internal/plaintext"
	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/netcompile/model/internal/statedict"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// Options supply what a file leaves open. Each is ignored for the formats that it does not concern.
type Options struct {
	// Activation is the function between the layers of a state dict, which does not record it:
	// "relu", "relu6", "hardtanh", "abs", "linear", or "leaky_relu" with an optional slope, as in "leaky_relu:0.2".
	Activation string
	// Order names the layers of a state dict from input to output, for a file that does not settle it.
	Order      []string
	Normalized bool // give a .nnet network in its own coordinates instead of raw units
}

// A Head is a final function that is not piecewise linear, and was dropped so that the outputs are logits.
type Head uint8

// The heads. A log-softmax counts as a softmax.
const (
	NoHead Head = iota
	Sigmoid
	Softmax
)

// String returns "none", "sigmoid" or "softmax".
func (h Head) String() string {
	return [...]string{"none", "sigmoid", "softmax", "unknown"}[min(h, Softmax+1)]
}

// A Model is the function in a model file.
type Model struct {
	Circuit *poly.Circuit
	Network *netcompile.Network // the same function, if it is a plain chain of layers max(Ax + b, t); else nil
	Notes   []string            // what users should know of how the file was read
	Head    Head                // what was dropped from the end of every output
	Trained *Trained            // what package learn saved, if the file is one of its own; else nil
}

// A reader turns a file's bytes into a model. It may open other files in the folder dir.
type reader func(data []byte, dir string, opts Options) (*Model, error)

func readerFor(path string) reader {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		return readJSON
	case ".onnx":
		return readONNX
	case ".nnet":
		return readNNet
	case ".safetensors":
		return stateDictReader(statedict.ReadSafetensors)
	case ".npz":
		return stateDictReader(statedict.ReadNPZ)
	case ".pt", ".pth", ".ckpt", ".bin":
		return stateDictReader(statedict.ReadTorch)
	case ".h5", ".keras", ".pb", ".tflite", ".pt2", ".pkl", ".joblib":
		return func([]byte, string, Options) (*Model, error) {
			return nil, errors.New("this format is not read; convert the model to ONNX, with torch.onnx.export, tf2onnx or skl2onnx")
		}
	}
	return nil
}

// IsModelFile reports whether path has the extension of a model file, in any case. For some formats,
// all that [Open] does is say how to convert them.
func IsModelFile(path string) bool { return readerFor(path) != nil }

// Open reads the model file at path, whose extension gives its format.
func Open(path string, opts Options) (*Model, error) {
	read := readerFor(path)
	if read == nil {
		return nil, fmt.Errorf("%s: a model file's name ends in .json, .onnx, .nnet, .safetensors, .npz, .pt or .pth", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := readAll(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	m, err := read(data, filepath.Dir(path), opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func fromNetwork(n *netcompile.Network, notes ...string) (*Model, error) {
	c, err := n.Circuit()
	if err != nil {
		return nil, err
	}
	return &Model{Circuit: c, Network: n, Notes: notes}, nil
}

var errFileTooLarge = fmt.Errorf("%w: the limit on a model file is %d MiB", poly.ErrTooLarge, numeric.MaxBytes>>20)

// readAll reads r to its end, within the limit on a file's size.
func readAll(r io.Reader) ([]byte, error) {
	var buf bytes.Buffer
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			if info.Size() > numeric.MaxBytes {
				return nil, errFileTooLarge
			}
			buf.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	switch n, err := buf.ReadFrom(io.LimitReader(r, numeric.MaxBytes+1)); {
	case err != nil:
		return nil, err
	case n > numeric.MaxBytes:
		return nil, errFileTooLarge
	case n == 0:
		return nil, errors.New("the file is empty")
	case bytes.HasPrefix(buf.Bytes(), []byte("version https://git-lfs")):
		return nil, errors.New("this is a Git LFS pointer, not the model; fetch the model with git lfs pull")
	}
	return buf.Bytes(), nil
}

// decodeText returns a text file's bytes as UTF-8.
func decodeText(data []byte) ([]byte, error) {
	return io.ReadAll(plaintext.NewReader(bytes.NewReader(data)))
}

// parseNumber reads an exact number and counts it against the budget.
func parseNumber(text string, budget *numeric.Budget) (rat.Rat, error) {
	x, err := rat.Parse(text)
	if err != nil {
		return x, err
	}
	if !x.IsZero() {
		err = cmp.Or(budget.Spend(1), budget.Weigh(x))
	}
	return x, err
}

// parseFinite is like parseNumber, for weights and biases.
func parseFinite(text string, budget *numeric.Budget) (rat.Rat, error) {
	x, err := parseNumber(text, budget)
	if err == nil && x.IsInf() {
		err = fmt.Errorf("it is %v, but weights and biases must be finite", x)
	}
	return x, err
}
