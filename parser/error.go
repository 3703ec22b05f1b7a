package parser

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kinds of [Error]. The others are [poly.ErrConvention], [poly.ErrUndefined] and [poly.ErrTooLarge].
var (
	ErrSyntax    = errors.New("syntax error")
	ErrAmbiguous = errors.New("ambiguous notation")
	ErrNonlinear = errors.New("not piecewise linear")
)

// An Error reports a fault in the text. Programs test its kind with [errors.Is]; people read Cause and Hint.
type Error struct {
	Code      error  // the kind, such as ErrAmbiguous
	Line, Col int    // both start at 1; Col counts runes
	Cause     string // what is wrong
	Hint      string // how to write it instead
	excerpt   string // the line, or a window of it, above a caret
}

// Unwrap returns e.Code.
func (e *Error) Unwrap() error { return e.Code }

// Error returns the place and the cause, then the line with a caret under it, then the remedy.
func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s\n%s\n%s", e.Line, e.Col, e.Cause, e.excerpt, e.Hint)
}

const (
	ellipsis     = "…"
	excerptReach = 36 // runes shown on each side of the caret
	quoteRunes   = 24 // runes of the user's text repeated in a message
)

// newError places a fault at a byte offset of text.
func newError(text string, offset int, code error, cause, hint string) *Error {
	before, after := text[:offset], text[offset:]
	line := 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	col := utf8.RuneCountInString(before) + 1
	if col-1 > excerptReach {
		start := len(before)
		for range excerptReach {
			_, size := utf8.DecodeLastRuneInString(before[:start])
			start -= size
		}
		before = ellipsis + before[start:]
	}
	caret := strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"
	excerpt := "  " + printable(before+shorten(after, excerptReach)) + "\n  " + caret
	return &Error{code, line, col, cause, hint, excerpt}
}

// shorten returns s if it has at most n runes, and otherwise its start and an ellipsis, in n runes.
func shorten(s string, n int) string {
	count, cut := 0, 0
	for i := range s {
		if count++; count > n {
			return s[:cut] + ellipsis
		}
		cut = i
	}
	return s
}

// printable keeps control characters away from the terminal, rune for rune.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case isSpace(r):
			return ' '
		case unicode.IsGraphic(r):
			return r
		}
		return utf8.RuneError
	}, s)
}

// quote returns a piece of the user's text, fit for a message.
func quote(s string) string { return printable(shorten(s, quoteRunes)) }
