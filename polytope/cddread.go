package polytope

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tropic/tropic/internal/plaintext"
	"github.com/tropic/tropic/rat"
)

// ReadVertices reads the points of a V-representation (an .ext file), as cdd, lrs and
// [Polytope.WriteVertices] write it.
func ReadVertices(r io.Reader) ([][]rat.Rat, error) {
	text, err := io.ReadAll(plaintext.NewReader(r))
	if err != nil {
		return nil, err
	}
	var file extFile
	for i, line := range strings.Split(string(text), "\n") {
		words := strings.Fields(line)
		if slices.Equal(words, []string{"end"}) && file.width > 0 {
			return file.finish()
		}
		if err := file.add(words); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil, errors.New(`there is no "end" line: the file is cut short, or not in cdd's format`)
}

type extFile struct {
	hasPoints, begun bool
	rows, width      int // lrs leaves the rows open, which gives 0
	numbers          []rat.Rat
}

func (f *extFile) add(words []string) error {
	switch {
	case len(words) == 0:
	case !f.begun:
		f.hasPoints = f.hasPoints || words[0] == "V-representation"
		if f.begun = words[0] == "begin"; f.begun && !f.hasPoints {
			return errors.New("this is not a V-representation; lrs converts inequalities to one")
		}
	case f.width == 0:
		if len(words) > 1 {
			f.rows, _ = strconv.Atoi(words[0])
			f.width, _ = strconv.Atoi(words[1])
		}
		if f.width < 1 {
			return errors.New(`the numbers of rows and columns must follow "begin"`)
		}
	case words[0][0] != '*':
		for _, word := range words {
			x, err := rat.Parse(word)
			if err != nil {
				return err
			}
			if len(f.numbers)%f.width == 0 && !x.Equal(rat.Int(1)) {
				return errors.New("a ray, or a row that does not begin with 1; a polytope has only points")
			}
			f.numbers = append(f.numbers, x)
		}
	}
	return nil
}

func (f *extFile) finish() (points [][]rat.Rat, err error) {
	if len(f.numbers) == 0 {
		return nil, ErrEmpty
	}
	if len(f.numbers)%f.width != 0 {
		return nil, errors.New("the numbers end within a row")
	}
	for row := range slices.Chunk(f.numbers, f.width) {
		points = append(points, row[1:])
	}
	if f.rows > 0 && f.rows != len(points) {
		return nil, fmt.Errorf("the file promises %d rows, but has %d", f.rows, len(points))
	}
	return points, nil
}
