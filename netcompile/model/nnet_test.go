package model_test

import (
	"strings"
	"testing"

	"github.com/tropic/tropic/netcompile/model"
)

// In its own coordinates this is |u − v| + 1. In raw units, u = (x − 1)/2 and v = y/4 for x and y within
// [−5, 5], and the output is 10 times as large, plus 100.
const nnetFile = `// A comment
2,2,1,2,
2,2,1,
0,
-5,-5,
5,5,
1,0,100,
2,4,10,
1,-1,
-1,1,
0,
0,
1,1,
1.0e+00,
`

func TestNNet(t *testing.T) {
	edited := func(from, to string) string { return strings.Replace(nnetFile, from, to, 1) }
	for _, c := range []struct {
		what, text string
		normalized bool
		want       string
	}{
		{"raw units", nnetFile, false, "[125]"},
		{"own coordinates", nnetFile, true, "[8]"},
		{"saved on Windows", "\uFEFF" + strings.ReplaceAll(nnetFile, ",\n", "\r\n\r\n"), false, "[125]"},
		{"no bounds", edited("-5,-5,\n5,5,", "-3.4028235e38,-inf,\n3.4028235e38,inf,"), false, "[145]"},
		{"a range of 0", edited("2,4,10", "2,0,10"), false, "input 2 the range 0"},
		{"crossed bounds", edited("-5,-5", "6,-5"), false, "bounds input 1 from 6 to 5"},
		{"cut short", edited("1.0e+00,", ""), false, "the file ends before a bias of layer 2"},
		{"too long", nnetFile + "1,", false, "line 15: more numbers follow"},
		{"a short row", edited("-1,1,", "-1,"), false, "line 10: expected a row of layer 1's weights, 2 in all, but found 1"},
		{"a huge layer", edited("2,2,1,\n", "2,999999999,1,\n"), false, "whole numbers from 1 to"},
		{"a huge number", edited("1.0e+00", "1e999999999"), false, "the limit on a power of ten"},
	} {
		m, err := open(t, ".nnet", []byte(c.text), model.Options{Normalized: c.normalized})
		expect(t, c.what, outcome(m, err, 9, 2), c.want)
	}
}
