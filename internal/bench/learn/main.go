// Command learn prints the tables that its arguments name: timings of the trainers, and the published experiments.
// It runs in the module's root, and reads testdata.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/tropic/tropic/learn"
	"github.com/tropic/tropic/netcompile/model"
)

func main() {
	log.SetFlags(0)
	python := flag.String("python", "python3", "an interpreter that has minisom")
	flag.Parse()
	tables := map[string]func(){
		"products": timeProducts, "som": func() { timeSOM(*python) }, "inference": timeInference,
		"classifiers": classifiers, "tropicalize": tropicalize, "equation14": equation14, "maps": maps, "clusters": clusters,
	}
	for _, name := range flag.Args() {
		table, ok := tables[name]
		if !ok {
			log.Fatalf("there is no table %q", name)
		}
		table()
		fmt.Println()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func dataPath(name string) string { return filepath.Join("testdata", name+".csv") }

func read(name string) *learn.Data {
	file := must(os.Open(dataPath(name)))
	defer file.Close()
	return must(learn.ReadData(file, learn.DefaultLabel, nil))
}

// A variant is a kind of model with some flags of "tropic train", and what they change.
type variant struct {
	kind   model.Kind
	flags  string
	change func(*learn.Settings)
}

func (v variant) String() string { return "`" + strings.TrimSpace(string(v.kind)+" "+v.flags) + "`" }

func (v variant) train(data *learn.Data, seed int) *learn.Result {
	s := learn.Defaults(v.kind)
	if s.Seed, s.Holdout = uint64(seed), 0; v.change != nil {
		v.change(&s)
	}
	return must(learn.Train(context.Background(), data, s))
}

func heading(title string, columns ...string) {
	fmt.Printf("%s\n\n| %s |\n%s|\n", title, strings.Join(columns, " | "), strings.Repeat("|---", len(columns)))
}
