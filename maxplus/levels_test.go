package maxplus

import (
	"os"
	"os/exec"
	"testing"

	"github.com/tropic/tropic/internal/simd"
)

// A process keeps to one vector level, so each lower one gets a process of its own.
func TestLowerVectorLevels(t *testing.T) {
	for level := range simd.Active() {
		t.Run(level.String(), func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^Test(Mul|Pruning|Bad|Star)")
			cmd.Env = append(os.Environ(), "TROPIC_SIMD="+level.String())
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
