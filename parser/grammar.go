package parser

import (
	"errors"
	"io"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar serves both notations, and accepts more than either: what has no meaning, or two, is refused
// during evaluation, where there is enough context to say why. Each Pos.Offset is the index of a token.

type list struct {
	Items []*sum `parser:"@@ (Comma @@)*"`
}

type sum struct {
	First *product   `parser:"@@"`
	Rest  []*summand `parser:"@@*"`
}

type summand struct {
	Pos     lexer.Position
	Product *product `parser:"(Plus | Minus) @@"`
}

type product struct {
	Flat  *monomials `parser:"  @@"`
	First *factor    `parser:"| @@"`
	Rest  []*link    `parser:"  @@*"`
}

type link struct {
	Pos    lexer.Position
	Factor *factor `parser:"(Times | Over | Beside) @@"`
}

type factor struct {
	Pos    lexer.Position
	Atom   *atom `parser:"(Plus | Minus)* @@ Power*"`
	EndPos lexer.Position
}

type atom struct {
	Pos    lexer.Position
	Leaf   bool  `parser:"  @(Number | Name)"`
	Group  *sum  `parser:"| Open @@ Close"`
	Args   *list `parser:"| Call Open (Close | @@ Close)"`
	Above  *sum  `parser:"| Frac Open @@ Close"`
	Below  *sum  `parser:"  Beside Open @@ Close"`
	EndPos lexer.Position
}

// monomials is the production for a run of flat monomials, which is nearly all of a large file.
// It has no syntax tree: the reader evaluates the run as it scans, and leaves one token in its place.
type monomials struct{ token int }

// Parse implements [participle.Parseable].
func (m *monomials) Parse(tokens *lexer.PeekingLexer) error {
	if tokens.Peek().Type != kindMonomials {
		return participle.NextMatch
	}
	m.token = tokens.Next().Pos.Offset
	return nil
}

// grammar is built on first use, to keep start-up short. It needs no backtracking.
var grammar = sync.OnceValue(func() *participle.Parser[list] {
	return participle.MustBuild[list](participle.Lexer(vocabulary{}), participle.UseLookahead(0))
})

// vocabulary names the kinds of token for the grammar.
type vocabulary struct{}

func (vocabulary) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"Number": kindNumber, "Name": kindName, "Call": kindCall, "Frac": kindFrac, "Power": kindPower,
		"Plus": kindPlus, "Minus": kindMinus, "Times": kindTimes, "Over": kindOver, "Beside": kindBeside,
		"Open": kindOpen, "Close": kindClose, "Comma": kindComma, "EOF": kindEnd,
	}
}

func (vocabulary) Lex(string, io.Reader) (lexer.Lexer, error) {
	return nil, errors.ErrUnsupported // tokens depend on the document's names, and come through a replay
}

// A replay feeds scanned tokens to the grammar.
type replay struct {
	tokens []token
	next   int
}

func (r *replay) Next() (lexer.Token, error) {
	t := lexer.Token{Type: kindEnd, Pos: lexer.Position{Offset: r.next}}
	if r.next < len(r.tokens) {
		t.Type = r.tokens[r.next].kind
		r.next++
	}
	return t, nil
}

// parseTokens returns the syntax tree of tokens[start:], or nil and the index of the token that does not fit.
func parseTokens(tokens []token, start int) (tree *list, misfit int) {
	peeker, err := lexer.Upgrade(&replay{tokens, start})
	if err == nil {
		tree, err = grammar().ParseFromLexer(peeker)
	}
	if err == nil {
		return tree, 0
	}
	if placed, ok := errors.AsType[participle.Error](err); ok {
		return nil, placed.Position().Offset
	}
	return nil, start
}

// only returns the one product of s, if it has no more.
func (s *sum) only() *product {
	if len(s.Rest) > 0 {
		return nil
	}
	return s.First
}

// only returns the one factor of p, if it has no more.
func (p *product) only() *factor {
	if p == nil || len(p.Rest) > 0 {
		return nil
	}
	return p.First
}

func (f *factor) isSigned() bool { return f.Pos.Offset < f.Atom.Pos.Offset }

func (f *factor) isRaised() bool { return f.Atom.EndPos.Offset < f.EndPos.Offset }

func (f *factor) isPlain() bool { return !f.isSigned() && !f.isRaised() }
