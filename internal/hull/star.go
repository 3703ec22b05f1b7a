package hull

import (
	"math/bits"
	"slices"
)

// A star records which of the cells at the latest point hold each point of the visible facets.
// Apart from the latest point, every new ridge consists of such points.
type star struct {
	cells   []int32  // the new ones, then the coplanar ones
	points  []int32  // of the visible facets
	place   []int32  // for each point of the hull, one more than its index in points, or 0
	words   int      // in a set of cells
	holders []uint64 // a set of cells for each place, one word of all the sets at a time
	members []int32  // the places in each cell, back to back
	starts  []int    // where each cell's members begin

	// About the cell in focus.
	size       int      // its number of members
	sets       []uint64 // their holders, laid out like those
	candidates []uint64 // the later cells that may be its neighbours
}

// word returns one word of the holders of each place.
func (s *star) word(word int) []uint64 { return s.holders[word*(len(s.points)+1):][:len(s.points)+1] }

func (b *builder) fillStar() {
	s := &b.star
	if s.place == nil {
		s.place = make([]int32, len(b.source))
	}
	s.cells, s.points = append(append(s.cells[:0], b.newCells...), b.coplanar...), s.points[:0]
	for _, f := range b.visible {
		for _, p := range b.pointsOf(f) {
			if s.place[p] == 0 {
				s.points = append(s.points, p)
				s.place[p] = int32(len(s.points))
			}
		}
	}
	s.words = (len(s.cells) + 63) / 64
	s.holders = zeroed(s.holders, (len(s.points)+1)*s.words)
	s.members, s.starts = s.members[:0], append(s.starts[:0], 0)
	for i, f := range s.cells {
		s.addMembers(b.pointsOf(f))
		holders := s.word(i / 64)
		for _, place := range s.members[s.starts[i]:] {
			holders[place] |= 1 << (i % 64)
		}
		s.starts = append(s.starts, len(s.members))
	}
}

func (s *star) addMembers(points []int32) {
	if len(points) > searchRatio*len(s.points) {
		for _, p := range s.points {
			if _, found := slices.BinarySearch(points, p); found {
				s.members = append(s.members, s.place[p])
			}
		}
		return
	}
	end := len(s.members)
	members, places := slices.Grow(s.members, len(points))[:end+len(points)], s.place
	for _, p := range points {
		members[end] = places[p]
		end += int(uint32(-places[p]) >> 31) // keeps it unless it is 0, without a branch
	}
	s.members = members[:end]
}

// cellAcross returns the one cell that holds all the points but one of a ridge of the horizon.
func (s *star) cellAcross(points []int32, except int) int32 {
	for word := 0; ; word++ {
		holders, common := s.word(word), ^uint64(0)
		for i, p := range points {
			if i != except {
				common &= holders[s.place[p]]
			}
		}
		if common != 0 {
			return s.cells[64*word+bits.TrailingZeros64(common)]
		}
	}
}

// focus turns to cell i. Its candidates share with it the needed number of members, or at least 8.
func (s *star) focus(i, needed int) {
	members := s.members[s.starts[i]:s.starts[i+1]]
	s.size, s.sets = len(members), slices.Grow(s.sets[:0], s.words*len(members))[:s.words*len(members)]
	s.candidates = zeroed(s.candidates, s.words)
	for word := range s.words {
		// Each cell has a three-bit counter, with one bit in each of three words, set to overflow at the goal.
		start := uint64(8 - min(needed, 8))
		ones, twos, fours, full := -(start & 1), -(start >> 1 & 1), -(start >> 2), uint64(0)
		holders, sets := s.word(word), s.sets[word*len(members):][:len(members)]
		for at, place := range members {
			set := holders[place]
			sets[at] = set
			ones, twos, fours, full = ones^set, twos^ones&set, fours^twos&ones&set, full|fours&twos&ones&set
		}
		if word >= i/64 {
			s.candidates[word] = full
		}
	}
	s.candidates[i/64] &= ^uint64(1) << (i % 64)
}

// meetsInRidge reports whether cell k shares the needed number of members with the cell in focus, and no third
// cell holds them all. No simplex can: they would be one of its ridges, which only two facets hold.
func (s *star) meetsInRidge(k, needed int) bool {
	inK, shift, count := s.sets[k/64*s.size:][:s.size], uint(k)%64, 0
	for word := range s.words {
		sets, common, shared := s.sets[word*s.size:][:len(inK)], ^uint64(0), uint64(0)
		for at, set := range inK {
			bit := set >> shift & 1
			common, shared = common&(sets[at]|(bit-1)), shared+bit
		}
		if count += bits.OnesCount64(common); count > 2 || shared < uint64(needed) {
			return false
		}
	}
	return true
}
