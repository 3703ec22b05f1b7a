package netcompile_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tropic/tropic/netcompile"
	"github.com/tropic/tropic/netcompile/model"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestGoldenCounts(t *testing.T) {
	paths := must(filepath.Glob("../testdata/networks/*.json"))
	if len(paths) == 0 {
		t.Fatal("no networks")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			c := must(model.Open(path, model.Options{})).Circuit
			counts := must(region.Count(t.Context(), c, region.Options{}))
			got := fmt.Sprintf("activation_regions %d\nlinear_regions %d\nbounded_linear_regions %d\n", counts.Activation, counts.Linear, counts.BoundedLinear)
			if len(c.Outputs()) == 1 {
				r := must(netcompile.Compile(t.Context(), c, netcompile.Options{})).Map[0]
				sides := must(region.LevelBoundary(t.Context(), c, rat.Rat{}, region.Options{})).Regions
				got += fmt.Sprintf("f_terms %d\ng_terms %d\npositive_regions %d\nnegative_regions %d\n",
					len(r.Num().Terms()), len(r.Denom().Terms()), sides[region.Positive], sides[region.Negative])
			}
			golden := strings.TrimSuffix(path, ".json") + ".golden"
			if *update {
				must(0, os.WriteFile(golden, []byte(got), 0o666))
			}
			if diff := cmp.Diff(string(must(os.ReadFile(golden))), got); diff != "" {
				t.Errorf("-want +got (-update accepts it):\n%s", diff)
			}
		})
	}
}
