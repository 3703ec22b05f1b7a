package parser

import (
	"fmt"

	"github.com/tropic/tropic/poly"
)

// chunkTokens is the length from which the finished part of a sum or list is parsed and evaluated on its
// own, so that no syntax tree grows with the text.
const chunkTokens = 512

// A reader builds the circuit of a surveyed document, one statement at a time.
type reader struct {
	*document
	values

	tokens []token         // of the statement, less those that have been evaluated
	runs   [][]poly.Affine // the values of the tokens that stand for monomials
	levels []level         // the statement, and then each open bracket
}

type level struct {
	open        token
	isCall      bool
	args, terms int // the first tokens of the arguments, and of the last one's terms, that await evaluation
}

func newReader(d *document) *reader {
	r := &reader{document: d}
	r.builder = poly.NewBuilder(d.conv, d.vars)
	r.nodes = append(r.nodes, r.builder.Inputs()...)
	for i, name := range d.vars {
		if symbol := d.symbols[name]; symbol != nil && !symbol.isLet {
			symbol.defined, symbol.value = true, r.nodes[i]
		}
	}
	return r
}

func (r *reader) circuit() (*poly.Circuit, error) {
	for _, st := range r.statements {
		if r.statement(st); r.err != nil {
			return nil, r.err
		}
	}
	return r.builder.Circuit()
}

func (r *reader) statement(st statement) {
	r.tokens, r.runs, r.levels = r.tokens[:0], r.runs[:0], append(r.levels[:0], level{})
	s := r.scanner(st.body.start, st.body.end)
	for s.next(); s.tok.kind != kindEnd && r.err == nil; {
		if !r.atItem() || !r.takeMonomials(&s) {
			r.take(&s)
			s.next()
		}
	}
	if open := r.level().open; len(r.levels) > 1 {
		r.fail(open.start, ErrSyntax, fmt.Sprintf("this %c is never closed", open.char), fmt.Sprintf("add the matching %c", closing(open.char)))
	}
	tree := r.parse(0, s.tok)
	if tree == nil {
		return
	}
	if !st.isLet {
		r.builder.Output(st.name, r.outermost(tree.Items[0], ""))
		return
	}
	r.named = false
	value := r.outermost(tree.Items[0], st.name)
	if !r.named {
		value = r.unit(st.name, r.conv, []poly.Affine{value})
	}
	symbol := r.symbols[st.name]
	symbol.defined, symbol.value = true, value
}

func (r *reader) level() *level { return &r.levels[len(r.levels)-1] }

// back returns the nth token from the end. The statement itself acts as an opening bracket.
func (r *reader) back(n int) *token {
	if n > len(r.tokens) {
		return &statementStart
	}
	return &r.tokens[len(r.tokens)-n]
}

var statementStart = token{kind: kindOpen}

// atItem reports whether the next token starts a term of a tropical sum, or a whole classical argument.
func (r *reader) atItem() bool {
	last := r.back(1).kind
	return last == kindOpen || last == kindComma || last == kindPlus && !r.classical && r.back(2).endsOperand()
}

// take adds the scanner's token to the statement.
func (r *reader) take(s *scanner) {
	t := s.tok
	if t.kind == kindBar {
		r.orientBar(&t, *s)
	}
	afterOperand := r.back(1).endsOperand()
	if afterOperand && t.startsOperand() {
		r.tokens = append(r.tokens, token{kind: kindBeside, start: t.start, end: t.start})
	}
	switch level := r.level(); {
	case len(r.tokens) > maxPending:
		r.fail(t.start, poly.ErrTooLarge, fmt.Sprintf("this product has more than %d signs and factors", maxPending), "name parts of it with let")
	case t.kind == kindOpen:
		r.open(t)
	case t.kind == kindClose:
		r.close(t)
	case t.kind == kindComma && !level.isCall:
		r.refuseComma(t)
	case t.kind == kindComma && afterOperand:
		if len(r.tokens)-level.args > chunkTokens {
			r.evaluateChunk(level.args, t, r.arguments)
			level.args = len(r.tokens) + 1
		}
		level.terms = len(r.tokens) + 1
	case afterOperand && (t.kind == kindPlus || t.kind == kindMinus && r.classical) && len(r.tokens)-level.terms > chunkTokens:
		r.evaluateChunk(level.terms, t, r.partialSum)
		if level.terms = len(r.tokens) + 1; t.kind == kindMinus { // a − b is a + −b
			r.tokens = append(r.tokens, token{kind: kindPlus, char: '+', start: t.start, end: t.start})
		}
	}
	r.tokens = append(r.tokens, t)
}

// orientBar decides whether a bar opens or closes. In |2|x| − 1| the second one opens.
func (r *reader) orientBar(t *token, ahead scanner) {
	ahead.next()
	last := r.back(1)
	if t.kind = kindOpen; r.level().open.char == '|' && last.endsOperand() && (last.kind != kindNumber || !ahead.tok.startsOperand()) {
		t.kind = kindClose
	}
}

func (r *reader) open(t token) {
	if len(r.levels) > maxDepth {
		r.fail(t.start, poly.ErrTooLarge, fmt.Sprintf("brackets are nested more than %d deep", maxDepth), "name the inner parts with let")
	}
	first := len(r.tokens) + 1
	r.levels = append(r.levels, level{t, r.back(1).kind == kindCall, first, first})
}

func (r *reader) close(t token) {
	switch open := r.level().open.char; {
	case len(r.levels) == 1:
		r.fail(t.start, ErrSyntax, fmt.Sprintf("this %c closes nothing", t.char), "remove it, or add the opening bracket")
	case t.char != closing(open):
		r.fail(t.start, ErrSyntax, fmt.Sprintf("this %c does not match the open %c", t.char, open), fmt.Sprintf("close that with %c first", closing(open)))
	default:
		r.levels = r.levels[:len(r.levels)-1]
	}
}

func (r *reader) refuseComma(t token) {
	if n := r.level().args; n >= 3 && r.tokens[n-2].kind == kindBeside && r.tokens[n-3].kind == kindName {
		r.refuseCall(&r.tokens[n-3])
	}
	r.fail(t.start, ErrSyntax, "a comma belongs only in a call or a head",
		"for a list of classical forms, write max(…) or min(…) round it; for a decimal, write 1.5")
}

// evaluateChunk replaces the tokens from start on by one that stands for their values.
func (r *reader) evaluateChunk(start int, next token, evaluate func(*list) []poly.Affine) {
	if tree := r.parse(start, next); tree != nil {
		run, offset := evaluate(tree), r.tokens[start].start
		r.tokens = r.tokens[:start]
		r.addRun(run, offset, next.start)
	}
}

func (r *reader) addRun(run []poly.Affine, start, end int) {
	r.tokens = append(r.tokens, token{kind: kindMonomials, start: start, end: end, run: int32(len(r.runs))})
	r.runs = append(r.runs, run)
}

func (r *reader) partialSum(tree *list) []poly.Affine {
	if r.classical {
		return []poly.Affine{r.sum(tree.Items[0], "")}
	}
	return r.tropicalTerms(tree.Items[0])
}

// parse returns the syntax tree of the tokens from start on, which next follows, or nil after any fault.
func (r *reader) parse(start int, next token) *list {
	if r.err != nil {
		return nil
	}
	tree, misfit := parseTokens(r.tokens, start)
	if tree != nil {
		return tree
	}
	if misfit < len(r.tokens) {
		next = r.tokens[misfit]
	}
	r.tokens = r.tokens[:misfit]
	switch last := r.back(1); {
	case last.endsOperand():
		r.fail(next.start, ErrSyntax, `\frac needs two parts in braces`, `write \frac{f}{g}`)
	case misfit == 0 && next.kind == kindEnd:
		r.fail(next.start, ErrSyntax, "there is no expression here", "write one such as x^2 ⊕ 3x ⊕ y or max(2x, x + 3, y)")
	case next.kind == kindEnd:
		r.fail(last.start, ErrSyntax, "nothing follows "+r.written(last), "add a number, a variable or a bracket after it, or remove it")
	default:
		r.fail(next.start, ErrSyntax, "a value is missing before "+r.written(&next), "add a number, a variable or a bracket, or remove the spare sign")
	}
	return nil
}

// written returns a token as the user spelled it.
func (r *reader) written(t *token) string { return r.quote(span{t.start, t.end}) }
