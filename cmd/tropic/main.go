// Command tropic computes exact tropical geometry: hypersurfaces, polytopes, and the linear regions of networks.
// Run "tropic --help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

const (
	exitDifferent = 1
	exitFailed    = 2
)

// errDifferent ends a comparison whose report has already said how the inputs differ.
var errDifferent = errors.New("the functions differ")

func main() {
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	interrupts := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(interrupts, s)
		}
	}
	go func() {
		<-interrupts
		a.abandon()
		a.fail(errors.New("interrupted"))
	}()

	root := a.rootCommand()
	root.SetArgs(withExpressionsLast(root, os.Args[1:]))
	if err := root.ExecuteContext(context.Background()); errors.Is(err, errDifferent) {
		os.Exit(exitDifferent)
	} else if err != nil {
		a.fail(err)
	}
}

func (a *app) fail(err error) {
	a.bar.clear()
	fmt.Fprintf(a.stderr, "tropic: %v\n", withRemedy(err))
	os.Exit(exitFailed)
}
