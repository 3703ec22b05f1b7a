package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// A progressBar is one line on a terminal. Quick jobs never show it.
type progressBar struct {
	mutex sync.Mutex
	shown *os.File // nil unless the line is on the screen
}

// progress returns a function that shows how many of something are done, and what fraction of the job that is.
// It does nothing unless standard error is a terminal.
func (a *app) progress(things string) func(count int64, done float64) {
	if !term.IsTerminal(int(a.stderr.Fd())) {
		return func(int64, float64) {}
	}
	start := time.Now()
	next, previous := start.Add(500*time.Millisecond), int64(0)
	return func(count int64, done float64) {
		a.bar.mutex.Lock()
		defer a.bar.mutex.Unlock()
		now := time.Now()
		if count < previous { // another pass has begun
			start = now
		}
		if previous = count; now.After(next) {
			next, a.bar.shown = now.Add(100*time.Millisecond), a.stderr
			columns, _, _ := term.GetSize(int(a.stderr.Fd())) // 0 if unknown
			fmt.Fprint(a.stderr, "\r", progressLine(things, count, done, now.Sub(start), cmp.Or(columns, 80)), "\x1b[K")
		}
	}
}

// progressLine is narrower than the terminal, since a line that wraps cannot be overwritten.
func progressLine(things string, count int64, done float64, elapsed time.Duration, columns int) string {
	line := fmt.Sprintf("%d %s, %.0f/s", count, things, float64(count)/max(elapsed.Seconds(), 1e-3))
	if done > 1e-4 && done < 1 {
		line += fmt.Sprintf(", about %v left", time.Duration(float64(elapsed)*(1-done)/done).Round(time.Second))
	}
	const widestText = 58
	if width := min(20, columns-widestText-2); width > 0 && done > 0 {
		filled := int(min(done, 1) * float64(width))
		line = strings.Repeat("█", filled) + strings.Repeat("░", width-filled) + " " + line
	}
	return fmt.Sprintf("%.*s", columns-1, line)
}

func (b *progressBar) clear() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.shown != nil {
		fmt.Fprint(b.shown, "\r\x1b[K")
		b.shown = nil
	}
}

// A barClearing writer takes the bar off the screen before it writes.
type barClearing struct {
	bar *progressBar
	w   io.Writer
}

func (c barClearing) Write(p []byte) (int, error) {
	c.bar.clear()
	return c.w.Write(p)
}
