package main

import (
	"bytes"
	_ "embed" // for the peers' script
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/internal/table"
)

//go:embed peers.py
var peersScript string

// A contest is some cases for the peers: for each, the arrays that they start from, and last our own result,
// which theirs must match.
type contest struct {
	folder string
	cases  int
}

func newContest() *contest { return &contest{folder: must(os.MkdirTemp("", "tropic-bench-"))} }

func (c *contest) add(element table.Type, arrays ...mat.Matrix) {
	for i, array := range arrays {
		file := must(os.Create(filepath.Join(c.folder, fmt.Sprintf("%d-%02d.npy", c.cases, i))))
		dense := mat.DenseCopyOf(array).RawMatrix()
		w := must(table.NewWriter(file, table.NPY, table.Shape{Width: dense.Cols, Type: element}))
		check(w.WriteFloats(dense.Data))
		check(w.Close())
		check(file.Close())
	}
	c.cases++
}

// run returns the seconds that each installed peer takes on each case.
func (c *contest) run(work string) []map[string]float64 {
	defer os.RemoveAll(c.folder)
	least := make([]map[string]float64, c.cases)
	for i := range least {
		least[i] = map[string]float64{}
	}
	for python := range strings.FieldsSeq(*pythons) {
		if _, err := exec.LookPath(python); err != nil {
			log.Printf("no peers from %s: it is not installed", python)
			continue
		}
		cmd := exec.Command(python, "-", work, c.folder, strconv.Itoa(c.cases))
		cmd.Stdin, cmd.Stderr = strings.NewReader(peersScript), os.Stderr
		cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1")
		var found []map[string]float64
		check(json.NewDecoder(bytes.NewReader(must(cmd.Output()))).Decode(&found))
		for i, times := range found {
			for peer, seconds := range times {
				if old, ok := least[i][peer]; !ok || seconds < old {
					least[i][peer] = seconds
				}
			}
		}
	}
	return least
}
