package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/maxplus"
	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
)

// An app holds the flags that several commands share, and the process's streams.
type app struct {
	stdin, stdout, stderr *os.File

	json, summary, min bool
	threads            int
	device             maxplus.Device
	outputPath         string
	notation           parser.Notation
	inputOptions
	regionOptions
	unitOptions

	bar        progressBar
	unfinished struct {
		sync.Mutex
		path string
	}
}

const rootHelp = `tropic computes exact tropical geometry.

An INPUT is an expression, a file (.trop, .json, .onnx, .nnet, or a state dict), or - for standard input.
The exit status is 0 when done, 1 when "equal" finds a difference, and 2 when anything goes wrong.`

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:  "tropic",
		Long: rootHelp,
		Example: `  tropic eval "x^2 ⊕ 3x ⊕ y" --at x=1,y=-2
  tropic hypersurface "x ⊕ y ⊕ 0"
  tropic regions model.onnx --box=-1:1`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return errors.Join(a.setThreads(), a.device.Check()) },
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun %q for the flags", err, cmd.CommandPath()+" --help")
	})
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "write the result as JSON")
	flags.BoolVar(&a.summary, "summary", false, "give the length of each list in place of its items")
	flags.BoolVar(&a.min, "min", false, "read ⊕ as the minimum")
	flags.IntVar(&a.threads, "threads", 0, "use `N` threads (default: all cores)")
	flags.TextVar(&a.device, "device", maxplus.Auto, "where bulk floating-point work runs: `auto|cpu|gpu`")
	flags.StringVarP(&a.outputPath, "output", "o", "", "write to `FILE`, whose extension picks the format")

	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Functions",
		a.evalCommand(),
		a.equalCommand(),
		a.randomCommand(),
	)
	group("Geometry",
		a.simplifyCommand(),
		a.newtonCommand(),
		a.subdivisionCommand(),
		a.hypersurfaceCommand(),
		a.intersectCommand(),
		a.zonotopeCommand(),
		a.polytopeCommand(),
		a.plotCommand(),
	)
	group("Networks",
		a.compileCommand(),
		a.decompileCommand(),
		a.regionsCommand(),
		a.mergeCommand(),
		a.boundaryCommand(),
		a.boundsCommand(),
	)
	group("Learning",
		a.trainCommand(),
		a.predictCommand(),
		a.tropicalizeCommand(),
	)
	group("Matrices and devices",
		a.matrixCommand(),
		a.devicesCommand(),
	)
	return root
}

func (a *app) setThreads() error {
	if a.threads < 0 {
		return errors.New("--threads must be at least 1")
	}
	runtime.GOMAXPROCS(min(a.threads, 4*runtime.NumCPU())) // 0 changes nothing
	return nil
}

// convention returns the meaning of ⊕ that the flags ask for.
func (a *app) convention() poly.Convention {
	if a.min {
		return poly.Min
	}
	return poly.Max
}

// note tells the user something that is not part of the result.
func (a *app) note(format string, args ...any) {
	a.bar.clear()
	fmt.Fprintf(a.stderr, "# "+format+"\n", args...)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
