package parser_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/tropic/tropic/parser"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

type reference struct {
	Expr, Value, Note string
	At                map[string]rat.Rat
	Min, Error        bool
}

func references(tb testing.TB) (cases []reference) {
	tb.Helper()
	data, err := os.ReadFile("testdata/expressions.jsonl")
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var c reference
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			tb.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func TestReferenceExpressions(t *testing.T) {
	for _, c := range references(t) {
		var opts parser.Options
		if c.Min {
			opts.Convention = poly.Min
		}
		result, err := parser.Parse(c.Expr, opts)
		if _, refused := errors.AsType[*parser.Error](err); refused != c.Error {
			t.Errorf("%s (%s): error %v", c.Expr, c.Note, err)
		}
		if err != nil || c.Error {
			continue
		}
		var x poly.Point
		for _, name := range result.Circuit.Vars() {
			x = append(x, c.At[name])
		}
		if got, err := result.Circuit.Eval(x); err != nil || len(x) != len(c.At) || got[0].String() != c.Value {
			t.Errorf("%s (%s) at %v = %v, %v; want %s", c.Expr, c.Note, x, got, err, c.Value)
		}
	}
}
