package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestDocs runs each page's console blocks in order, beside a copy of testdata. A line "…" stands for any lines.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the docs' commands need a POSIX shell")
	}
	pages, _ := filepath.Glob("../../docs/*.md") // the pattern is well formed
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			folder := t.TempDir()
			if err == nil {
				err = os.CopyFS(filepath.Join(folder, "testdata"), os.DirFS("../../testdata"))
			}
			if err != nil {
				t.Fatal(err)
			}
			actual := consoleBlock.ReplaceAllStringFunc(string(text), func(block string) string { return replay(folder, block) })
			if diff := cmp.Diff(string(text), actual); diff != "" && *update {
				err = os.WriteFile(page, []byte(actual), 0o666)
			} else if diff != "" {
				t.Errorf("-page +actual (-update accepts it):\n%s", diff)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n.*?^```$")
	commandLine  = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
)

// replay returns a block with the real output in place of each that does not match.
func replay(folder, block string) string {
	block = strings.TrimSuffix(block, "```")
	shown := commandLine.Split(block, -1)
	actual := shown[:1:1]
	for i, match := range commandLine.FindAllStringSubmatch(block, -1) {
		shell := exec.Command("sh", "-c", match[1])
		shell.Dir = folder
		printed, _ := shell.CombinedOutput() // pages show failures too
		output := shown[i+1]
		pattern := regexp.MustCompile(`(?m)^ *…\n`).ReplaceAllString(regexp.QuoteMeta(output), `(?:.*\n)*`)
		if !regexp.MustCompile(`\A` + pattern + `\z`).Match(printed) {
			output = string(printed)
		}
		actual = append(actual, match[0], output)
	}
	return strings.Join(actual, "") + "```"
}
