package plot

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"
)

// The part of glTF 2.0 that a scene needs: one mesh, with a primitive for each colour of faces and of lines.
type (
	gltfFile struct {
		Asset       map[string]string            `json:"asset"`
		Scene       int                          `json:"scene"`
		Scenes      []map[string][]int           `json:"scenes"`
		Nodes       []map[string]int             `json:"nodes"`
		Meshes      []map[string][]gltfPrimitive `json:"meshes"`
		Materials   []gltfMaterial               `json:"materials"`
		Accessors   []gltfAccessor               `json:"accessors"`
		BufferViews []map[string]int             `json:"bufferViews"`
		Buffers     []gltfBuffer                 `json:"buffers"`
	}
	gltfPrimitive struct {
		Attributes map[string]int `json:"attributes"`
		Material   int            `json:"material"`
		Mode       int            `json:"mode"`
	}
	gltfMaterial struct {
		Surface struct {
			Colour   [4]float32 `json:"baseColorFactor"`
			Metallic float32    `json:"metallicFactor"`
		} `json:"pbrMetallicRoughness"`
		AlphaMode   string `json:"alphaMode"`
		DoubleSided bool   `json:"doubleSided"`
	}
	gltfAccessor struct {
		BufferView    int        `json:"bufferView"`
		ComponentType int        `json:"componentType"`
		Count         int        `json:"count"`
		Type          string     `json:"type"`
		Min           [3]float32 `json:"min"`
		Max           [3]float32 `json:"max"`
	}
	gltfBuffer struct {
		ByteLength int    `json:"byteLength"`
		URI        string `json:"uri,omitempty"`
	}
)

// Codes that glTF takes from OpenGL.
const (
	glLines       = 1
	glTriangles   = 4
	glFloat       = 5126
	glArrayBuffer = 34962
)

// A primitive is the corners of lines or of triangles, all of one colour.
type primitive struct {
	mode    int
	colour  colour
	corners []vec3
}

func (s *scene) primitives() (list []primitive) {
	add := func(mode int, c colour, corners ...vec3) {
		if c == 0 {
			return
		}
		i := slices.IndexFunc(list, func(p primitive) bool { return p.mode == mode && p.colour == c })
		if i < 0 {
			i, list = len(list), append(list, primitive{mode: mode, colour: c})
		}
		list[i].corners = append(list[i].corners, corners...)
	}
	for _, f := range s.faces {
		for i, corner := range f.corners {
			if add(glLines, f.edges[i].stroke, corner, f.corners[(i+1)%len(f.corners)]); i >= 2 {
				add(glTriangles, f.fill, f.corners[0], f.corners[i-1], corner)
			}
		}
	}
	for _, r := range s.rods {
		add(glLines, r.stroke, r.ends[:]...)
	}
	for _, b := range s.beads {
		for octant := range 8 { // of an octahedron
			var tips [3]vec3
			for j := range tips {
				tips[j] = b.at
				tips[j][j] += b.radius / 160 * float64(octant>>j&1*2-1)
			}
			add(glTriangles, b.fill, tips[:]...)
		}
	}
	if s.boxed {
		for _, e := range s.boxEdges() {
			add(glLines, faint, e[:]...)
		}
	}
	return list
}

// material converts to the linear intensities that glTF uses.
func (c colour) material() gltfMaterial {
	m := gltfMaterial{AlphaMode: "OPAQUE", DoubleSided: true}
	for j := range 3 {
		m.Surface.Colour[j] = float32(math.Pow(float64(uint8(c>>(16-8*j)))/0xff, 2.2))
	}
	if m.Surface.Colour[3] = float32(c.opacity()); c.opacity() < 1 {
		m.AlphaMode = "BLEND"
	}
	return m
}

// writeGLTF writes s as one file: JSON with the numbers in base 64, or else the binary container.
func (s *scene) writeGLTF(w io.Writer, container bool) error {
	file := gltfFile{
		Asset:  map[string]string{"version": "2.0", "generator": "tropic"},
		Scenes: []map[string][]int{{"nodes": {0}}},
		Nodes:  []map[string]int{{"mesh": 0}},
	}
	var data []byte
	var primitives []gltfPrimitive
	for i, p := range s.primitives() {
		a := gltfAccessor{BufferView: i, ComponentType: glFloat, Count: len(p.corners), Type: "VEC3"}
		file.BufferViews = append(file.BufferViews, map[string]int{"buffer": 0, "byteOffset": len(data), "byteLength": 12 * a.Count, "target": glArrayBuffer})
		for k, v := range p.corners {
			upright := [3]float32{float32(v[0]), float32(v[2]), float32(-v[1])} // in glTF, y is up
			if k == 0 {
				a.Min, a.Max = upright, upright
			}
			for j, x := range upright {
				a.Min[j], a.Max[j] = min(a.Min[j], x), max(a.Max[j], x)
				data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
			}
		}
		file.Accessors, file.Materials = append(file.Accessors, a), append(file.Materials, p.colour.material())
		primitives = append(primitives, gltfPrimitive{map[string]int{"POSITION": i}, i, p.mode})
	}
	file.Meshes, file.Buffers = []map[string][]gltfPrimitive{{"primitives": primitives}}, []gltfBuffer{{ByteLength: len(data)}}
	if !container {
		file.Buffers[0].URI = "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(data)
		return json.NewEncoder(w).Encode(file)
	}
	header, err := json.Marshal(file)
	if err != nil {
		return err
	}
	header = append(header, "   "[:-len(header)&3]...)
	word := func(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
	_, err = w.Write(slices.Concat([]byte("glTF"), word(2), word(28+len(header)+len(data)),
		word(len(header)), []byte("JSON"), header, word(len(data)), []byte("BIN\x00"), data))
	return err
}
