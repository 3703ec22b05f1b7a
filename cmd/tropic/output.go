package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// output gives write the file that -o names, or standard output. A file appears whole or not at all.
// It is opened first, so that a job that does its work within write fails early on a bad path.
func (a *app) output(write func(*os.File) error) error {
	defer a.bar.clear()
	path := a.outputPath
	if path == "" || path == "-" {
		return write(a.stdout)
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() { // a device or a pipe cannot be replaced
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(write(file), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft := filepath.Join(filepath.Dir(path), fmt.Sprintf(".tropic-%016x.part", rand.Uint64()))
	a.unfinished.Lock()
	file, err := os.OpenFile(draft, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	a.unfinished.path = draft
	a.unfinished.Unlock()
	if err == nil {
		defer os.Remove(draft) //nolint:errcheck // it is gone if all went well
		if old != nil {
			_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
		}
		if err = cmp.Or(write(file), file.Close()); err == nil {
			err = os.Rename(draft, path)
		}
	}
	if fault, ok := errors.AsType[*fs.PathError](err); ok && fault.Path == draft {
		return fmt.Errorf("cannot write %s: %w", a.outputPath, fault.Err)
	}
	return err
}

// abandon removes an unfinished output file, and lets no other be started.
func (a *app) abandon() {
	a.unfinished.Lock()
	if a.unfinished.path != "" {
		_ = os.Remove(a.unfinished.path) // the process is ending, and can do no more
	}
}

// outputFormat returns the extension of the output file, which must be among those given.
// It is empty for standard output, and for a name without an extension.
func (a *app) outputFormat(extensions ...string) (string, error) {
	ext := strings.ToLower(filepath.Ext(a.outputPath))
	if ext != "" && !hasExtension(a.outputPath, extensions...) {
		return "", fmt.Errorf("cannot write this result as %s: choose one of %s", ext, strings.Join(extensions, ", "))
	}
	return ext, nil
}

// writeOutput writes a result that is already in memory.
func (a *app) writeOutput(data []byte) error {
	return a.output(func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}
