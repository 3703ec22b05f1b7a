package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in the transcripts")

// With TROPIC_FROM_PATH set, the tests run the tropic on the path instead, such as a release or an emulator's wrapper.
func TestMain(m *testing.M) {
	if os.Getenv("TROPIC_FROM_PATH") != "" {
		os.Exit(m.Run())
	}
	testscript.Main(m, map[string]func(){"tropic": main})
}

// TestTranscripts runs testdata/script. $TESTDATA is the module's own testdata folder.
func TestTranscripts(t *testing.T) {
	shared, err := filepath.Abs("../../testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", shared)
			env.Setenv("TROPIC_SIMD", os.Getenv("TROPIC_SIMD"))
			return nil
		},
	})
}
