package cells

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tropic/tropic/poly/region/internal/forms"
)

// A chooser holds what the choices on the current path share.
type chooser struct {
	margins    *forms.Table // by which one row exceeds a word of rivals
	tests      tests
	centre     []float64
	candidates []int // a stack, with a run for each choice under way
	seen       []bitset
	nesting    int
}

// choose splits c by the winner of the choice at step i, and goes on in each part.
//
// It tries one row, and then the rivals that clipped or beat a row that was tried. At any point where a tried
// row does not win, one of those does better, so they lead to every winner.
func (w *walker) choose(i int, c cell) {
	ch, lv := &w.chooser, w.level
	s, ties, start := &lv.steps[i], len(w.ties), len(ch.candidates)
	if ch.margins == nil {
		ch.margins, ch.centre = forms.NewTable(forms.WordRows, w.dim), make([]float64, w.dim)
	}
	enter := func(winner int, part cell) {
		lv.active.removeRange(s.firstRow, s.endRow)
		lv.active.add(winner)
		w.walk(i+1, part)
	}
	// The last cell's winner usually holds. Failing that, one that wins throughout wins at the centre.
	guess := min(lv.active.next(s.firstRow), s.endRow-1)
	wins := w.winsAll(s, c, guess)
	if last := guess; !wins {
		w.ties, guess = w.ties[:ties], w.likelyWinner(s, c)
		wins = guess != last && w.winsAll(s, c, guess)
	}
	if wins {
		enter(guess, c)
		w.ties = w.ties[:ties]
		return
	}

	if ch.nesting == len(ch.seen) {
		ch.seen = append(ch.seen, nil)
	}
	seen := ch.seen[ch.nesting].grown(s.endRow - s.firstRow)
	ch.seen[ch.nesting] = seen
	ch.nesting++
	clear(seen)
	consider := func(row int) {
		if !seen.has(row - s.firstRow) {
			seen.add(row - s.firstRow)
			ch.candidates = append(ch.candidates, row)
		}
	}
	consider(s.firstRow)
	for next := start; next < len(ch.candidates) && !w.stopped.Load(); next++ {
		winner, depth := ch.candidates[next], w.depth
		w.ties = w.ties[:ties]
		switch part, wins := w.clip(s, c, winner, consider); {
		case !wins:
		case part == c: // no split after all; the depth must not depend on the guess
			enter(winner, c)
		case w.descend(bits.Len(uint(s.endRow - s.firstRow - 1))):
			enter(winner, part)
			w.ascend(depth)
		}
	}
	ch.nesting--
	ch.candidates, w.ties = ch.candidates[:start], w.ties[:ties]
}

func (w *walker) likelyWinner(s *step, c cell) int {
	w.shape.centre(c, w.chooser.centre)
	table, winner, best := w.level.table, s.firstRow, math.Inf(-1)
	for row := s.firstRow; row < s.endRow; row++ {
		var value float64
		for col, y := range w.chooser.centre {
			value += y * table.Column(col)[row]
		}
		if value > best {
			winner, best = row, value
		}
	}
	return winner
}

func (w *walker) winsAll(s *step, c cell, winner int) bool {
	_, wins := w.clip(s, c, winner, nil)
	return wins
}

// clip returns the part of c where a row wins, and reports the rivals that shaped it or left it nothing.
// Without a report function it does not cut, and succeeds only if the row wins on all of c.
func (w *walker) clip(s *step, c cell, winner int, report func(rival int)) (part cell, wins bool) {
	for first := s.firstRow; first < s.endRow; first += forms.WordRows {
		t, rows := w.margins(winner, first, min(forms.WordRows, s.endRow-first))
		earlier := lowBits(max(winner-first, 0))
		for w.shape.look(c, t, rows); rows != 0; {
			v := w.settle(c, t, rows)
			identical := rows &^ (v.positive | v.negative | v.open)
			beaten := v.negative | identical&earlier
			if beaten|v.open == 0 {
				break
			}
			if report == nil {
				return c, false
			}
			if beaten != 0 {
				report(first + bits.TrailingZeros64(beaten))
				return c, false
			}
			bit, wall := bits.TrailingZeros64(v.open), w.shape.wallCount(c)
			report(first + bit)
			rows = v.open & (v.open - 1)
			_, c = w.shape.split(c, t, bit, rows)
			w.walls[wall].side = 1
		}
	}
	return c, true
}

// margins returns the tests winner − rival, for n rivals from the row first on.
func (w *walker) margins(winner, first, n int) (t *tests, rows uint64) {
	from, to := w.level.table, w.chooser.margins
	for col := range w.dim {
		column, margins := from.Column(col), to.Column(col)[:n]
		top := column[winner]
		for j, x := range column[first:][:n] {
			margins[j] = top - x
		}
	}
	// A difference is a sum with the weights ±1.
	slacks := from.Slacks()
	for j, slack := range slacks[first:][:n] {
		to.Slacks()[j] = slacks[winner] + slack
	}
	to.Measure(w.ones, w.bounds.gamma, 0, (n+forms.GroupRows-1)/forms.GroupRows)
	origin := w.level.origin
	w.chooser.tests.reset(to, 0, slices.Clip(origin[first:first+n]), origin[winner])
	if rows = lowBits(n); winner >= first && winner < first+n {
		rows &^= 1 << (winner - first)
	}
	return &w.chooser.tests, rows
}
