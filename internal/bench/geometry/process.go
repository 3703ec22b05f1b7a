package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A scratch is the folder in which programs run.
type scratch string

func (s scratch) write(name, text string) error {
	return os.WriteFile(filepath.Join(string(s), name), []byte(text), 0o600)
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// A usage is what one run of a program cost.
type usage struct {
	cpu    time.Duration
	peakMB int
}

// run discards the output if stdout is nil.
func (s scratch) run(ctx context.Context, stdin string, stdout io.Writer, command ...string) (usage, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = string(s), strings.NewReader(stdin), stdout, &stderr
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%.500s", strings.Join(command, " "), err, &stderr)
	}
	return usage{cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peakMB(cmd.ProcessState)}, nil
}

func (s scratch) output(ctx context.Context, stdin string, command ...string) (string, error) {
	var out strings.Builder
	_, err := s.run(ctx, stdin, &out, command...)
	return out.String(), err
}

// fastest repeats a measurement up to nine times, while that takes under a second.
func fastest(measure func() (usage, error)) (best usage, err error) {
	start := time.Now()
	for round := 0; round < 9 && time.Since(start) < time.Second; round++ {
		u, err := measure()
		if err != nil {
			return u, err
		}
		if round == 0 || u.cpu < best.cpu {
			best = u
		}
	}
	return best, nil
}
