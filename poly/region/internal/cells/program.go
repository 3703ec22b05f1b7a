package cells

import "github.com/tropic/tropic/poly/region/internal/forms"

// A program computes rows in floating point, stage by stage. Its first rows are the coordinates.
// A row is the weighted sum of those earlier rows that are active on the cell.
type program struct {
	matrix  forms.Matrix
	steps   []step
	lastCut int     // the last step that can split a cell, or −1
	outputs int     // the row of the first output
	origin  []int32 // the plan's row for each row, or −1
	flipped bitset  // rows that are active when negative; only a folded program has any

	stageStart, sizeBefore int
}

// A step decides one word of ReLUs, or one choice, or nothing. The first step of a stage computes its rows.
type step struct {
	firstGroup, endGroup int // to compute
	cost                 int // of computing them in the plan's own program
	mayFold              bool

	word             int
	relus            uint64
	firstRow, endRow int // of a choice
}

func (pr *program) reset(dim int) {
	pr.matrix.Reset()
	pr.steps, pr.origin, pr.sizeBefore = pr.steps[:0], pr.origin[:0], 0
	clear(pr.flipped)
	pr.padTo(dim)
}

func (pr *program) rows() int { return pr.matrix.Groups() * forms.GroupRows }

func (pr *program) padTo(row int) {
	for pr.rows() < row {
		pr.matrix.AddGroup(forms.Lanes{})
	}
}

// beginStage returns the first row of a stage that starts with the given number of ReLUs, and adds their steps.
func (pr *program) beginStage(relus int) int {
	if used := pr.rows() % forms.WordRows; used > 0 && used+relus > forms.WordRows {
		pr.padTo(pr.rows() + forms.WordRows - used) // the fewer words, the fewer passes over each cell
	}
	pr.stageStart = len(pr.steps)
	for row, end := pr.rows(), pr.rows()+relus; row < end; {
		n := min(end-row, forms.WordRows-row%forms.WordRows)
		pr.steps = append(pr.steps, step{word: row / forms.WordRows, relus: lowBits(n) << (row % forms.WordRows)})
		row += n
	}
	return pr.rows()
}

func (pr *program) addChoice(firstRow, endRow int) {
	pr.steps = append(pr.steps, step{firstRow: firstRow, endRow: endRow})
}

// endStage closes the stage that began at a row. The plan's own matrix has the given size up to here.
func (pr *program) endStage(firstRow, size int) {
	if len(pr.steps) == pr.stageStart {
		pr.steps = append(pr.steps, step{})
	}
	s := &pr.steps[pr.stageStart]
	s.firstGroup, s.endGroup, s.cost = firstRow/forms.GroupRows, pr.matrix.Groups(), size-pr.sizeBefore
	pr.sizeBefore = size
}

func (pr *program) finish() {
	pr.lastCut = len(pr.steps) - 1
	for pr.lastCut >= 0 && pr.steps[pr.lastCut].relus == 0 && pr.steps[pr.lastCut].endRow == 0 {
		pr.lastCut--
	}
	pr.flipped = pr.flipped.grown(pr.rows())
}

// A level is a program in use by one walker.
type level struct {
	*program
	table  *forms.Table
	active bitset
}

func newLevel(pr *program, rows, cols, dim int, gamma float64) *level {
	l := &level{pr, forms.NewTable(rows, cols), newBitset(rows)}
	for i := range l.active {
		l.active[i] = ^uint64(0) // linear rows stay so; steps decide the others before anything reads them
	}
	for c := range dim {
		l.table.Column(c)[c], l.table.Norms()[c], l.table.Slacks()[c] = 1, 1, gamma
	}
	return l
}

// decide records which of the given rows of a word are positive.
func (l *level) decide(word int, rows, positive uint64) {
	l.active[word] = l.active[word]&^rows | (positive^l.flipped[word])&rows
}
