package model_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/rat"
)

// trainedFile returns a file of version 1, which every later release must still read.
func trainedFile(t *testing.T, kind string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/trained/" + kind + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTrainedFilesAreFunctionsOfRawColumns(t *testing.T) {
	// At (3, 1), whose scaled columns are (1, 1/4), or (1, 1/2) in the som.
	for kind, want := range map[string]string{
		"relu":     "[21/10 -1]",
		"tropical": "[-1/10 -2]",  // 1 − max(1.1, .25, 0, .75, 0), and −max(1, .25, 0, .75, 2)
		"ldr":      "[31/8 45/8]", // W = ½·(1 2; 2 1)·(3 4; −4 3) = (−5/2 5; 1 11/2), with the biases 41/8 and 13/4
		"som":      "[9]",         // 2(2·3 + 1·1) − (4 + 1)
		"gng":      "[33/4]",      // the same, with a weight of 1/4 on the second column
	} {
		m, err := model.ReadJSON(strings.NewReader(trainedFile(t, kind)))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := m.Circuit.Eval(rat.Ints(3, 1)); err != nil || fmt.Sprint(got) != want || string(m.Trained.Kind) != kind {
			t.Errorf("%s: values %v, want %s (error %v)", kind, got, want, err)
		}
	}
	if _, err := model.ReadTrained(strings.NewReader(trainedFile(t, "enm"))); err != nil {
		t.Error(err)
	}
}

func TestDamagedTrainedFiles(t *testing.T) {
	for _, c := range []struct{ kind, old, new, want string }{
		{"enm", "", "", "not piecewise linear"},
		{"relu", `"version": 1`, `"version": 2`, "upgrade tropic"},
		{"relu", `"version": 1,`, ``, `"version"`},
		{"relu", `"kind": "relu"`, `"kind": "forest"`, "unknown"},
		{"relu", `"kind": "relu"`, `"kind": "som"`, "lacks the weights"},
		{"relu", `"inputs": 2`, `"inputs": "two"`, `inputs" cannot hold this string`},
		{"relu", `"inputs": 2`, `"inputs": 3`, "2 numbers where 3 belong"},
		{"relu", `["a", "b"]`, `["a"]`, "each of the 1 classes"},
		{"relu", `"linear"`, `"tanh"`, `must be "linear"`},
		{"relu", `[0.5, 0.25]`, `[0, 0]`, "positive entry"},
		{"tropical", `[0, 0, 0, 0, 2]`, `[0, 0, 0, 2]`, "4 numbers where 5 belong"},
		{"tropical", `[0, 0, 0, 0, 2]`, `[0, 0, 0, 0, 2], [0, 0, 0, 0, 2]`, "shared evenly"},
		{"ldr", `[[1, 2]]`, `[[1, 2, 3]]`, "power of two"},
		{"ldr", `[[1, 2]]`, `[]`, "same number of rows"},
		{"som", `"cols": 2`, `"cols": 3`, `"grid"`},
		{"gng", `[[0, 1]]`, `[[0, 2]]`, "does not exist"},
		{"gng", `[0, -1]`, `[0, 2]`, `"labels"`},
		{"enm", `[0.15, 0.15]`, `[0.15, 0]`, "positive width"},
	} {
		_, err := model.ReadJSON(strings.NewReader(strings.Replace(trainedFile(t, c.kind), c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s for %s: error %v, want %q", c.kind, c.new, c.old, err, c.want)
		}
	}
}

func TestTrainedFilesReadBackWithAListToALine(t *testing.T) {
	for _, kind := range []string{"relu", "tropical", "ldr", "som", "gng", "enm"} {
		want, err := model.ReadTrained(strings.NewReader(trainedFile(t, kind)))
		var file strings.Builder
		if err != nil || want.Write(&file) != nil {
			t.Fatal(kind, err)
		}
		got, err := model.ReadTrained(strings.NewReader(file.String()))
		if diff := cmp.Diff(want, got); err != nil || diff != "" || regexp.MustCompile(`\n *[-\d]`).MatchString(file.String()) {
			t.Errorf("%s: error %v, difference %s, in\n%s", kind, err, diff, &file)
		}
	}
}
