package rat_test

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/tropic/tropic/rat"
)

func TestParseAgreesWithBig(t *testing.T) {
	texts := rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})(\.0{0,14}[0-9]{0,19}(625)?|/[1-9][0-9]{0,20})?`)
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(texts, 30, 30).Draw(t, "texts") {
			want, _ := new(big.Rat).SetString(text)
			if got, err := rat.Parse(text); err != nil || got.String() != want.RatString() || !got.Equal(rat.FromBig(want)) {
				t.Fatalf("Parse(%q) = %v, %v; want %v", text, got, err, want)
			}
		}
	})
}
