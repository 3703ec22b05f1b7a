package statedict

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// arrange returns the parts from input to output, each with one row for each unit. It tries the layout that the
// names suggest and then the other; where they suggest none, the shapes must rule one out.
func arrange(parts []part, order []string, trustFile bool) ([]part, error) {
	if len(order) > 0 {
		var err error
		if parts, err = named(parts, order); err != nil {
			return nil, err
		}
	}
	var found [][]part
	for _, flip := range []bool{false, true} {
		laidOut, ok := layOut(parts, flip)
		switch {
		case !ok:
		case len(order) > 0:
			if isChain(laidOut) {
				found = append(found, laidOut)
			}
		default:
			chain, err := onlyChain(laidOut, trustFile)
			if err != nil {
				return nil, err
			}
			if chain != nil {
				found = append(found, chain)
			}
		}
		if len(found) > 0 && !slices.ContainsFunc(parts, func(p part) bool { return p.usual == eitherLayout }) {
			break
		}
	}
	switch {
	case len(found) == 0:
		shapes := mapped(parts, func(p part) string { return fmt.Sprintf("%s %d×%d", p.name, p.weight.shape[0], p.weight.shape[1]) })
		return nil, fmt.Errorf("the layers (%s) and their biases do not fit into one chain in which each feeds the next; %s", listed(shapes), exportAdvice)
	case len(found) > 1 && slices.ContainsFunc(parts, func(p part) bool { return p.units() > 1 || p.inputs() > 1 }):
		return nil, errors.New("the shapes fit whether a matrix has a row or a column for each unit; name the matrices NAME.weight for rows, or NAME.kernel for columns")
	case len(order) == 0:
		return found[0], checkGaps(found[0])
	}
	return found[0], nil
}

// named returns the parts with the given names. A name may leave out a prefix, such as "module.".
func named(parts []part, names []string) ([]part, error) {
	if len(names) > maxLayers {
		return nil, fmt.Errorf("the order names more than %d layers", maxLayers)
	}
	var chosen []part
	for _, name := range names {
		matches := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.name != name })
		if len(matches) == 0 {
			matches = slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !strings.HasSuffix(p.name, "."+name) })
		}
		if len(matches) != 1 {
			return nil, fmt.Errorf("%.80q in the order does not name one layer; the layers are %s", name, namesOf(parts))
		}
		chosen = append(chosen, matches[0])
	}
	return chosen, nil
}

func namesOf(parts []part) string {
	return listed(mapped(parts, func(p part) string { return p.name }))
}

// layOut puts the units of each matrix in rows, taking it to have its usual layout or, with flip, the other.
// It reports whether the biases fit.
func layOut(parts []part, flip bool) ([]part, bool) {
	parts = slices.Clone(parts)
	for i, p := range parts {
		if flip != (p.usual == unitsByColumn) {
			p.weight = p.weight.transposed()
		}
		if p.units() < 1 || p.inputs() < 1 || p.bias != nil && vectorLength(p.bias) != p.units() {
			return nil, false
		}
		parts[i] = p
	}
	return parts, true
}

func isChain(parts []part) bool {
	for i := 1; i < len(parts); i++ {
		if parts[i].inputs() != parts[i-1].units() {
			return false
		}
	}
	return true
}

// onlyChain returns the order that the shapes and the numbers in the names allow, or nil if there is none.
// Among several it takes the file's own, if that can be trusted.
func onlyChain(parts []part, trustFile bool) ([]part, error) {
	s := search{series: seriesOf(parts), total: len(parts), steps: maxSearchSteps}
	s.extend(nil)
	if len(s.found) < 2 && s.steps > 0 {
		return append(s.found, nil)[0], nil
	}
	if trustFile && isChain(parts) && s.respects(parts) {
		return parts, nil
	}
	return nil, fmt.Errorf("the file does not settle the order of its layers (%s); name them from input to output with --order, separated by commas", namesOf(parts))
}

const maxSearchSteps = 1 << 22

// A search looks for two ways to merge the series into a chain.
type search struct {
	series       [][]part // what is left of each
	total, steps int
	found        [][]part
}

func (s *search) extend(chain []part) {
	if len(chain) == s.total {
		s.found = append(s.found, slices.Clone(chain))
		return
	}
	for i, rest := range s.series {
		if s.steps--; len(s.found) > 1 || s.steps <= 0 {
			return
		}
		if len(rest) > 0 && (len(chain) == 0 || rest[0].inputs() == chain[len(chain)-1].units()) {
			s.series[i] = rest[1:]
			s.extend(append(chain, rest[0]))
			s.series[i] = rest
		}
	}
}

// respects reports whether the chain keeps each series in order.
func (s *search) respects(chain []part) bool {
	place := func(p part) int { return slices.IndexFunc(chain, func(q part) bool { return q.name == p.name }) }
	return !slices.ContainsFunc(s.series, func(series []part) bool {
		return !slices.IsSortedFunc(series, func(a, b part) int { return place(a) - place(b) })
	})
}

// seriesOf groups the parts whose names differ only in their numbers, and sorts each group by those.
func seriesOf(parts []part) (series [][]part) {
	index := map[string]int{}
	for _, p := range parts {
		key := stemOf(p.name)
		if _, ok := index[key]; !ok {
			index[key], series = len(series), append(series, nil)
		}
		series[index[key]] = append(series[index[key]], p)
	}
	for _, group := range series {
		slices.SortStableFunc(group, func(a, b part) int { return slices.Compare(numbersIn(a.name), numbersIn(b.name)) })
	}
	return series
}

// stemOf returns a name with # for each of its numbers.
func stemOf(name string) string {
	if strings.HasSuffix(name, "dense") || strings.HasSuffix(name, "linear") && strings.Contains(name, "/") {
		name += "_0" // Keras and Haiku leave the first layer without its number
	}
	return strings.Join(strings.FieldsFunc("^"+name+"$", isDigit), "#")
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

func numbersIn(name string) (numbers []int) {
	for _, digits := range strings.FieldsFunc(name, func(c rune) bool { return !isDigit(c) }) {
		n, _ := strconv.Atoi(digits) // too many digits give the largest int
		numbers = append(numbers, n)
	}
	return numbers
}

// checkGaps refuses a Sequential numbered like 0, 1, 3: the gaps are its activations, so one pair has none.
func checkGaps(chain []part) error {
	adjacent, spaced := 0, false
	for i := 1; i < len(chain); i++ {
		prefix, before := splitIndex(chain[i-1].name)
		if other, after := splitIndex(chain[i].name); before >= 0 && after >= 0 && prefix == other {
			if after == before+1 {
				adjacent = i
			} else {
				spaced = true
			}
		}
	}
	if adjacent > 0 && spaced {
		return fmt.Errorf("the numbering leaves no room for an activation between the layers %s; %s, or list all the layers with --order if there is one",
			namesOf(chain[adjacent-1:adjacent+1]), exportAdvice)
	}
	return nil
}

// splitIndex splits "net.3" into "net." and 3. The index is −1 if there is none.
func splitIndex(name string) (prefix string, index int) {
	at := strings.LastIndexByte(name, '.') + 1
	index, err := strconv.Atoi(name[at:])
	if err != nil {
		return name, -1
	}
	return name[:at], index
}
