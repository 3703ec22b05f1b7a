package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Kind is a method of learning.
type Kind string

// The kinds of trained model.
const (
	Tropical Kind = "tropical" // sums of max-plus units
	ReLU     Kind = "relu"     // an ordinary network
	LDR      Kind = "ldr"      // a ReLU network whose first layer has low displacement rank
	SOM      Kind = "som"      // a self-organising map
	GNG      Kind = "gng"      // a growing neural gas
	ENM      Kind = "enm"      // a Euclidean neural map
)

// Trained is a model as package learn makes it. Of its last four fields, the one for its kind is set.
// In a circuit, each of its numbers stands for the shortest decimal that rounds to it, which is what its file holds.
type Trained struct {
	Kind    Kind     `json:"kind"`
	Inputs  int      `json:"inputs"`
	Columns []string `json:"columns,omitempty"` // the inputs' names, if the data had a header
	Label   string   `json:"label,omitempty"`   // the name of the column of classes
	Classes []string `json:"classes,omitempty"` // in the order of the outputs. A map may have none
	Scaling Scaling  `json:"scaling"`

	Layers   []DenseLayer   `json:"layers,omitempty"` // of a relu model. They include the scaling, and read raw columns
	Tropical *TropicalSums  `json:"tropical,omitempty"`
	LDR      *StructuredNet `json:"ldr,omitempty"`
	Map      *Map           `json:"map,omitempty"` // of a som, gng or enm
}

// Scaling takes raw column j to (x − Offset[j])·Scale[j], which is what the trainer saw.
type Scaling struct {
	Offset []float64 `json:"offset"`
	Scale  []float64 `json:"scale"`
}

// IsCommon reports whether all the columns have one scale, so that distances keep their ratios.
func (s Scaling) IsCommon() bool {
	return !slices.ContainsFunc(s.Scale, func(scale float64) bool { return scale != s.Scale[0] })
}

// A DenseLayer is a layer of network JSON.
type DenseLayer struct {
	Weights    [][]float64 `json:"weights"` // a row for each unit
	Bias       []float64   `json:"bias"`
	Activation string      `json:"activation"` // "relu", or "linear" in the last layer
}

// TropicalSums scores class c as Bias[c] − Σₖ maxⱼ(wₖⱼ + uⱼ), over the class's units k.
// Here u is (x, 1 − x, 0), and x is the scaled row.
type TropicalSums struct {
	Weights [][]float64 `json:"weights"` // a row for each unit: those of the first class, as many of the next, and so on
	Bias    []float64   `json:"bias"`
	Added   bool        `json:"added,omitempty"` // the sum is added, not subtracted
}

// A StructuredNet applies relu(Wx + Bias) to the scaled row, and then Layers. W is the top left corner of
// ½ Σᵢ circ(G[i])·skew(H[i])ᵀ, as in package ldr, or of circ(G[0]) if there is no H.
type StructuredNet struct {
	G      [][]float64  `json:"g"`
	H      [][]float64  `json:"h,omitempty"`
	Bias   []float64    `json:"bias"`
	Layers []DenseLayer `json:"layers"`
}

// NoClass is the label of a unit or a row that has none.
const NoClass = -1

// A Map is a set of units among the data. The best-matching unit of a row is the nearest after scaling.
type Map struct {
	Units  [][]float64 `json:"units"`           // in raw columns
	Labels []int       `json:"labels"`          // each unit's index in Classes, or NoClass
	Edges  [][2]int    `json:"edges,omitempty"` // neighbours in a som's grid, or in a gas
	Grid   *Grid       `json:"grid,omitempty"`  // of a som
	Field  *Field      `json:"field,omitempty"` // of an enm
}

// A Grid holds unit i in row i / Cols and column i % Cols.
type Grid struct {
	Rows  int  `json:"rows"`
	Cols  int  `json:"cols"`
	Torus bool `json:"torus,omitempty"` // opposite sides are joined
}

// A Field places the units of a Euclidean neural map, its particles, in the output plane.
type Field struct {
	Positions [][2]float64 `json:"positions"`
	Widths    []float64    `json:"widths"`
	Published bool         `json:"published,omitempty"` // the field is not normalised, and descents start at random

	// Activations are where a sample of the training rows land, for drawing, and ActivationLabels their classes.
	Activations      [][2]float64 `json:"activations"`
	ActivationLabels []int        `json:"activation_labels"`
}

const (
	trainedFormat  = "tropic-trained"
	trainedVersion = 1
)

type trainedHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// ErrNotTrained reports JSON that [Trained.Write] did not write.
var ErrNotTrained = errors.New("this is not a trained model; make one with tropic train")

// ReadTrained reads and checks a file that [Trained.Write] wrote.
func ReadTrained(r io.Reader) (*Trained, error) {
	data, err := readAll(r)
	if err == nil {
		data, err = decodeText(data)
	}
	if err != nil {
		return nil, err
	}
	root, err := parseJSON(data)
	if err != nil {
		return nil, err
	}
	if !isTrained(root) {
		return nil, ErrNotTrained
	}
	return decodeTrained(root)
}

func isTrained(root jsonValue) bool {
	if root.isObject() {
		for key, value := range root.members() {
			if key == "format" {
				return value.text() == trainedFormat
			}
		}
	}
	return false
}

func decodeTrained(root jsonValue) (*Trained, error) {
	var header trainedHeader
	if err := json.Unmarshal([]byte(root), &header); err != nil || header.Version < 1 {
		return nil, fmt.Errorf(`a trained model needs its format's "version", such as %d`, trainedVersion)
	}
	if header.Version > trainedVersion {
		return nil, fmt.Errorf("the model is in version %d of the format, and this release reads up to %d; upgrade tropic", header.Version, trainedVersion)
	}
	t := new(Trained)
	err := json.Unmarshal([]byte(root), t)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, damaged("%q cannot hold this %s", mistyped.Field, mistyped.Value)
	}
	if err != nil {
		return nil, err
	}
	return t, t.Check()
}

// Write writes t as JSON, with each list of numbers on one line.
func (t *Trained) Write(w io.Writer) error {
	if err := t.Check(); err != nil {
		return err
	}
	data, err := json.MarshalIndent(struct {
		trainedHeader
		*Trained
	}{trainedHeader{trainedFormat, trainedVersion}, t}, "", " ")
	if err != nil {
		return err
	}
	return writeReadable(w, joinNumbers(data), func() error { return nil }) // Check is all that reading adds
}

// joinNumbers puts each list of numbers in indented JSON on one line. There, only a list's items are bare numbers.
func joinNumbers(indented []byte) (text []byte) {
	inList := false
	for line := range bytes.Lines(indented) {
		item := bytes.TrimSpace(line)
		isNumber := item[0] == '-' || '0' <= item[0] && item[0] <= '9'
		switch {
		case isNumber && inList:
			text = append(append(text, ' '), item...)
		case isNumber:
			text = append(text[:len(text)-1], item...)
		case inList:
			text = append(append(text, item...), '\n')
		default:
			text = append(text, line...)
		}
		inList = isNumber
	}
	return append(text, '\n')
}
