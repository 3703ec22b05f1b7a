package model

import (
	"io"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/netcompile/model/internal/onnx"
)

func readONNX(data []byte, dir string, _ Options) (*Model, error) {
	result, err := onnx.Read(data, dir)
	if err != nil {
		return nil, err
	}
	m := &Model{Circuit: result.Circuit, Network: asNetwork(result.Circuit), Notes: result.Notes}
	switch result.Head {
	case "Sigmoid":
		m.Head = Sigmoid
	case "Softmax", "LogSoftmax":
		m.Head = Softmax
	}
	return m, nil
}

// WriteONNX writes n as an ONNX model that takes a batch of any size. Its type is float32 if that holds every
// number exactly, and otherwise float64. The notes say so in that case, and if a number had to be rounded.
// A network too large for [Open] is an error.
func WriteONNX(w io.Writer, n *netcompile.Network) (notes []string, err error) {
	if n, err = canonical(n); err != nil {
		return nil, err
	}
	data, notes, err := onnx.Encode(n)
	if err != nil {
		return nil, err
	}
	return notes, writeReadable(w, data, func() error {
		_, err := onnx.Read(data, "")
		return err
	})
}
