// Package process runs and times programs for the benchmarks.
package process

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

// A Dir is the folder in which programs run.
type Dir string

// Write puts a file in d.
func (d Dir) Write(name, text string) error {
	return os.WriteFile(filepath.Join(string(d), name), []byte(text), 0o600)
}

// Installed reports whether a program is on the path.
func Installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// A Usage is what one run of a program cost.
type Usage struct {
	CPU, Wall time.Duration
	PeakMB    int
}

// String returns the milliseconds of CPU.
func (u Usage) String() string { return fmt.Sprintf("%.1f", u.CPU.Seconds()*1000) }

// Over returns how many times the CPU of v that of u is.
func (u Usage) Over(v Usage) string { return fmt.Sprintf("%.1f×", u.CPU.Seconds()/v.CPU.Seconds()) }

// Run runs a command, and discards its output if stdout is nil. The usage of one that fails is still set.
func (d Dir) Run(ctx context.Context, stdin string, stdout io.Writer, command ...string) (u Usage, err error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = string(d), strings.NewReader(stdin), stdout, &stderr
	start := time.Now()
	if err = cmd.Run(); err != nil {
		err = fmt.Errorf("%s: %w\n%.500s", strings.Join(command, " "), err, &stderr)
	}
	if state := cmd.ProcessState; state != nil {
		u = Usage{state.UserTime() + state.SystemTime(), time.Since(start), peakMB(state)}
	}
	return u, err
}

// Output returns what a command prints.
func (d Dir) Output(ctx context.Context, stdin string, command ...string) (string, error) {
	var out strings.Builder
	_, err := d.Run(ctx, stdin, &out, command...)
	return out.String(), err
}

// Fastest repeats a measurement up to nine times, while that takes under a second.
func Fastest(measure func() (Usage, error)) (best Usage, err error) {
	start := time.Now()
	for round := 0; round < 9 && time.Since(start) < time.Second; round++ {
		u, err := measure()
		if err != nil {
			return u, err
		}
		if round == 0 {
			best = u
		}
		best.CPU, best.Wall = min(best.CPU, u.CPU), min(best.Wall, u.Wall)
	}
	return best, nil
}
