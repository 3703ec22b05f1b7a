package parser

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// A namespace hands out names that the parser reads back, each of them once.
// It maps each name taken to the last number tried after it.
type namespace map[string]int

// claim returns name in its canonical form or, if that is not valid or is taken, something like it.
func (taken namespace) claim(name, fallback string) string {
	name = validName(name, fallback)
	if _, used := taken[name]; used {
		if isDigit(name[len(name)-1]) {
			name += "_"
		}
		return taken.numbered(name)
	}
	taken[name] = 0
	return name
}

// numbered returns the first free name of stem1, stem2 and so on.
func (taken namespace) numbered(stem string) string {
	counter := stem + "#" // no name
	for {
		taken[counter]++
		name := stem + strconv.Itoa(taken[counter])
		if _, used := taken[name]; !used {
			taken[name] = 0
			return name
		}
	}
}

// claimAll gives names that are right as they stand the first choice.
func (taken namespace) claimAll(names []string, fallback string) []string {
	claimed := make([]string, len(names))
	for i, name := range names {
		if name != "" && validName(name, fallback) == name {
			claimed[i] = taken.claim(name, fallback)
		}
	}
	for i, name := range names {
		if name != "" && claimed[i] == "" {
			claimed[i] = taken.claim(name, fallback)
		}
	}
	return claimed
}

func validName(name, fallback string) string {
	if canonical, err := CanonicalVar(name); err == nil {
		return canonical
	}
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return plainLetter(r) != r && (r < '0' || r > '9') || r == 0 }), "_")
	if canonical, err := CanonicalVar(name); err == nil {
		return canonical
	}
	canonical, _ := CanonicalVar(strings.TrimSuffix(fallback+"_"+name, "_"))
	return canonical
}

// latexName returns a valid name as LaTeX.
func latexName(name string) string {
	switch letter, index := splitVar(name); {
	case isWord(name):
		return `\mathit{` + strings.ReplaceAll(name, "_", `\_`) + "}"
	case index != "":
		return letter + "_{" + strings.ReplaceAll(index, "_", ",") + "}"
	}
	return name
}

// needsDeclaring reports whether the parser takes a valid name for a variable only if a head lists it.
func needsDeclaring(name string) bool {
	letter, _ := utf8.DecodeRuneInString(name)
	return isWord(name) || strings.Contains(name, "_") || !isVariableLetter(letter)
}
