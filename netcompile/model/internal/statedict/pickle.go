package statedict

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"

	"github.com/tropic/tropic/poly"
)

const (
	maxPickleSteps = 1 << 20
	maxPickleWord  = 1 << 12 // bytes in an integer or a line
)

var errDamagedPickle = errors.New("not a PyTorch file, or one that is damaged or cut short")

// unpickle decodes the first pickle in data. It runs nothing: each class or function that the pickle names
// is whatever findClass makes of the name.
func unpickle(data []byte, findClass func(module, name string) (any, error), load func(id any) (any, error)) (value any, rest []byte, err error) {
	defer survive("PyTorch", &err)
	length, err := pickleLength(data)
	if err != nil {
		return nil, nil, err
	}
	u := pickle.NewUnpickler(bytes.NewReader(data[:length]))
	u.FindClass, u.PersistentLoad = findClass, load
	if value, err = u.Load(); err != nil {
		return nil, nil, fmt.Errorf("%w: %.200s", errDamagedPickle, err.Error())
	}
	return value, data[length:], nil
}

// pickleLength walks the opcodes of a pickle to its end. The unpickler allocates whatever length an opcode
// states, so each is first held against the data.
func pickleLength(data []byte) (int, error) {
	const stop, frame, longInteger = '.', 0x95, 0x8b
	at := 0
	for range maxPickleSteps {
		if at >= len(data) {
			return 0, errDamagedPickle
		}
		op := data[at]
		if at++; op == stop {
			return at, nil
		}
		width, counted, lines := operandOf(op)
		for range lines {
			n := bytes.IndexByte(data[at:], '\n')
			if n < 0 || n > maxPickleWord {
				return 0, errDamagedPickle
			}
			at += n + 1
		}
		if at += width; at > len(data) {
			return 0, errDamagedPickle
		}
		if counted {
			var word [8]byte
			copy(word[:], data[at-width:at])
			n := binary.LittleEndian.Uint64(word[:])
			if n > uint64(len(data)-at) || op == longInteger && n > maxPickleWord {
				return 0, errDamagedPickle
			}
			if op != frame { // a frame holds further opcodes
				at += int(n)
			}
		}
	}
	return 0, fmt.Errorf("%w: the pickle has more than %d steps, which is the limit; save only model.state_dict()", poly.ErrTooLarge, maxPickleSteps)
}

// operandOf describes what follows an opcode: a number of the given width, which may count further bytes, or lines.
func operandOf(op byte) (width int, counted bool, lines int) {
	among := func(ops string) bool { return strings.IndexByte(ops, op) >= 0 }
	switch {
	case among("Khq\x80\x82"):
		return 1, false, 0
	case among("M\x83"):
		return 2, false, 0
	case among("Jjr\x84"):
		return 4, false, 0
	case among("G"):
		return 8, false, 0
	case among("CU\x8a\x8c"):
		return 1, true, 0
	case among("BTX\x8b"):
		return 4, true, 0
	case among("\x8d\x8e\x95\x96"):
		return 8, true, 0
	case among("FILPSVgp"):
		return 0, false, 1
	case among("ci"):
		return 0, false, 2
	}
	return 0, false, 0
}

// An opaque value stands for any class, function or object that is not part of a tensor. It accepts whatever
// the pickle does to it, so that a checkpoint's settings and statistics do not stop its weights from loading.
type opaque struct{ name string }

func (o *opaque) Call(...any) (any, error)  { return o, nil }
func (o *opaque) PyNew(...any) (any, error) { return o, nil }
func (o *opaque) PySetState(any) error      { return nil }
func (o *opaque) Set(_, _ any)              {}
func (o *opaque) Append(any)                {}

// A function is a Python function whose work is done here instead.
type function func(args ...any) (any, error)

func (f function) Call(args ...any) (any, error) { return f(args...) }
