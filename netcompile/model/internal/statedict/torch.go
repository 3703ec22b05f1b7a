package statedict

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/nlpodyssey/gopickle/types"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
)

const exportAdvice = "export the model with torch.onnx.export"

// ReadTorch reads what torch.save wrote of a state dict, or of a checkpoint that holds one, without running it.
func ReadTorch(data []byte) (Dict, error) {
	r := torchReader{storages: map[string]*storage{}, seen: map[any]bool{}}
	read := r.legacy
	if bytes.HasPrefix(data, []byte("PK")) {
		read = r.archive
	}
	root, err := read(data)
	if err != nil {
		return Dict{}, err
	}
	if isContainer(root) {
		r.collect(root, "", 0)
	}
	if len(r.modules) > 0 && !slices.ContainsFunc(r.tensors, isMatrix) {
		return Dict{}, fmt.Errorf("it holds a whole pickled module (%s), whose forward pass is code and is never run; %s, or save model.state_dict()",
			listed(r.modules), exportAdvice)
	}
	return Dict{tensors: r.tensors, ordered: true}, nil
}

type torchReader struct {
	storages map[string]*storage
	modules  []string // the layer classes that the pickle names
	tensors  []*tensor
	seen     map[any]bool
}

type storage struct {
	element numeric.Element
	data    func() ([]byte, error)
}

func (r *torchReader) archive(data []byte) (root any, err error) {
	files, err := openArchive(data)
	if err != nil {
		return nil, err
	}
	members := map[string]func() ([]byte, error){}
	for _, file := range files {
		_, name, _ := strings.Cut(file.Name, "/") // all are in one folder
		members[name] = contents(file)
	}
	if members["constants.pkl"] != nil || members["archive_format"] != nil {
		return nil, errors.New("it holds a TorchScript or exported module, which is code; " + exportAdvice)
	}
	if members["data.pkl"] == nil {
		return nil, errDamagedPickle
	}
	if read := members["byteorder"]; read != nil {
		if order, _ := read(); string(order) != "little" {
			return nil, errors.New("its tensors are not little-endian; save them as safetensors")
		}
	}
	if data, err = members["data.pkl"](); err != nil {
		return nil, err
	}
	if root, _, err = unpickle(data, r.findClass, r.findStorage); err != nil {
		return nil, err
	}
	for key, s := range r.storages {
		s.data = members["data/"+key]
	}
	return root, nil
}

// legacy reads the format from before PyTorch 1.6: five pickles, of which the fourth is the value and the fifth
// lists the storages that follow, each after its count of elements.
func (r *torchReader) legacy(data []byte) (root any, err error) {
	var pickles [5]any
	for i := range pickles {
		if pickles[i], data, err = unpickle(data, r.findClass, r.findStorage); err != nil {
			return nil, err
		}
	}
	for _, key := range entries(pickles[4]) {
		name, _ := key.(string)
		s := r.storages[name]
		if s == nil || s.element.Width() == 0 || len(data) < 8 {
			return nil, errDamagedPickle
		}
		count, rest := binary.LittleEndian.Uint64(data), data[8:]
		if count > uint64(len(rest)/s.element.Width()) {
			return nil, errDamagedPickle
		}
		length := int(count) * s.element.Width()
		s.data, data = stored(rest[:length]), rest[length:]
	}
	return pickles[3], nil
}

func (r *torchReader) findClass(module, name string) (any, error) {
	if module == "torch._utils" {
		switch name {
		case "_rebuild_tensor", "_rebuild_tensor_v2":
			return function(rebuildTensor), nil
		case "_rebuild_parameter", "_rebuild_parameter_with_state":
			return function(func(args ...any) (any, error) { return args[0], nil }), nil
		}
	}
	if strings.HasPrefix(module, "torch.nn.modules.") && len(r.modules) < maxLayers && !slices.Contains(r.modules, name) {
		r.modules = append(r.modules, name)
	}
	return &opaque{name}, nil
}

// findStorage resolves ("storage", class, key, device, count). A failed assertion here or in rebuildTensor
// is a damaged file, which unpickle reports.
func (r *torchReader) findStorage(id any) (any, error) {
	fields := *id.(*types.Tuple)
	if fields[0] != "storage" {
		return &opaque{}, nil
	}
	if len(fields) > 5 && fields[5] != nil {
		return nil, errors.New("views of storages, from before PyTorch 0.4, are not read")
	}
	key := fields[2].(string)
	if r.storages[key] == nil {
		r.storages[key] = &storage{element: elementOf(fields[1].(*opaque).name)}
	}
	return r.storages[key], nil
}

// rebuildTensor takes a storage, an offset, a shape and strides; then flags, and metadata such as a lazy negation.
func rebuildTensor(args ...any) (any, error) {
	const metadataAt = 6
	s, shape, strides := args[0].(*storage), *args[2].(*types.Tuple), *args[3].(*types.Tuple)
	if len(args) > metadataAt || len(shape) > numeric.MaxRank {
		return &opaque{}, nil
	}
	t := &tensor{element: s.element, offset: args[1].(int), data: func() ([]byte, error) {
		if s.data == nil {
			return nil, errDamagedPickle
		}
		return s.data()
	}}
	for axis, n := range shape {
		t.shape, t.strides = append(t.shape, n.(int)), append(t.strides, strides[axis].(int))
	}
	return t, nil
}

// entries yields the keys and values of a dictionary, or the items of a list under the names that NumPy would give them.
func entries(container any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		var items []any
		switch c := container.(type) {
		case *types.OrderedDict:
			for link := c.List.Front(); link != nil; link = link.Next() {
				if entry := link.Value.(*types.OrderedDictEntry); !yield(keyText(entry.Key), entry.Value) {
					return
				}
			}
		case *types.Dict:
			for _, entry := range *c {
				if !yield(keyText(entry.Key), entry.Value) {
					return
				}
			}
		case *types.List:
			items = *c
		case *types.Tuple:
			items = *c
		}
		for i, item := range items {
			if !yield(unnamedPrefix+strconv.Itoa(i), item) {
				return
			}
		}
	}
}

func isContainer(value any) bool {
	switch value.(type) {
	case *types.OrderedDict, *types.Dict, *types.List, *types.Tuple:
		return true
	}
	return false
}

func keyText(key any) string {
	const longest = 256
	if n, ok := key.(int); ok {
		return strconv.Itoa(n)
	}
	text, _ := key.(string)
	return text[:min(len(text), longest)]
}

// collect gathers the tensors in nested dictionaries and lists, apart from those of an optimiser.
func (r *torchReader) collect(container any, path string, depth int) {
	const deepest = 16
	if r.seen[container] || depth > deepest { // a pickle can share containers, even in cycles
		return
	}
	r.seen[container] = true
	for key := range entries(container) {
		if key == "param_groups" {
			return
		}
	}
	for key, value := range entries(container) {
		switch v := value.(type) {
		case *tensor:
			t := *v
			t.name, t.group = key, path
			r.tensors = append(r.tensors, &t)
		case *opaque:
			if v.name == "" || strings.HasPrefix(v.name, "_rebuild") { // a tensor of another kind: sparse, quantised, …
				r.tensors = append(r.tensors, &tensor{name: key, group: path})
			}
		default:
			if isContainer(v) {
				r.collect(v, strings.TrimPrefix(path+"."+key, "."), depth+1)
			}
		}
	}
}
