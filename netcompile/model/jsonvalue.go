package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// A jsonValue is the text of one valid JSON value. Walking the text, where encoding/json would decode it,
// keeps repeated keys in sight and costs no allocation for each of a network's numbers.
type jsonValue string

// parseJSON checks the syntax of data, which it may change.
func parseJSON(data []byte) (jsonValue, error) {
	quoteInfinities(data)
	if json.Valid(data) {
		return jsonValue(bytes.TrimSpace(data)), nil
	}
	err := json.Unmarshal(data, new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return "", err
	}
	before := data[:max(syntax.Offset-1, 0)]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return "", fmt.Errorf("line %d, column %d: not valid JSON: %w; %s",
		bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1, err, syntaxHint(before, data[len(before):]))
}

// syntaxHint names the usual cause of a fault between the two texts.
func syntaxHint(before, after []byte) string {
	starts := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.HasPrefix(after, []byte(word)) })
	}
	switch {
	case starts("NaN", "Infinity"):
		return "weights and biases must be finite, and the training run may have diverged"
	case starts("//", "/*", "#", "```"):
		return "remove the comment or code fence"
	case starts("]", "}") && bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")):
		return "remove the comma before it"
	case starts("'"):
		return "use double quotation marks, as json.dump does"
	case len(after) <= 1:
		return "the file may have been cut short"
	}
	return `fractions and infinities go in quotes, as in "1/3" and "-inf"`
}

// quoteInfinities turns the bare -Infinity that Python writes into a string of the same length.
func quoteInfinities(data []byte) {
	bare := []byte("-Infinity")
	if !bytes.Contains(data, bare) {
		return
	}
	quoted := false
	for i := 0; i < len(data); i++ {
		switch {
		case data[i] == '\\':
			i++
		case data[i] == '"':
			quoted = !quoted
		case !quoted && bytes.HasPrefix(data[i:], bare):
			i += copy(data[i:], `"-inf"   `) - 1
		}
	}
}

func (v jsonValue) isArray() bool  { return strings.HasPrefix(string(v), "[") }
func (v jsonValue) isObject() bool { return strings.HasPrefix(string(v), "{") }

// text returns the contents of a string, or any other value as it is written.
func (v jsonValue) text() string {
	if !strings.HasPrefix(string(v), `"`) {
		return string(v)
	}
	text := string(v[1 : len(v)-1])
	if strings.Contains(text, `\`) {
		_ = json.Unmarshal([]byte(v), &text) // v is known to be valid
	}
	return text
}

// items yields the elements of an array, or the keys and values of an object in turn.
func (v jsonValue) items() iter.Seq2[int, jsonValue] {
	return func(yield func(int, jsonValue) bool) {
		count, depth, start := 0, 0, 1
		for i := 1; i < len(v); i++ {
			switch c := v[i]; c {
			case '"':
				for i++; v[i] != '"'; i++ {
					if v[i] == '\\' {
						i++
					}
				}
			case '[', '{':
				depth++
			case ']', '}', ',', ':':
				if depth == 0 {
					item := strings.TrimSpace(string(v[start:i]))
					if item == "" || !yield(count, jsonValue(item)) {
						return
					}
					count, start = count+1, i+1
				} else if c == ']' || c == '}' {
					depth--
				}
			}
		}
	}
}

// members yields the keys and values of an object.
func (v jsonValue) members() iter.Seq2[string, jsonValue] {
	return func(yield func(string, jsonValue) bool) {
		var key string
		for i, item := range v.items() {
			if i%2 == 0 {
				key = item.text()
			} else if !yield(key, item) {
				return
			}
		}
	}
}

// fields returns the members of an object that have the given keys, and passes each other key to unknown.
func (v jsonValue) fields(keys []string, unknown func(key string) error) (map[string]jsonValue, error) {
	fields := make(map[string]jsonValue, len(keys))
	for key, value := range v.members() {
		switch {
		case !slices.Contains(keys, key):
			if err := unknown(key); err != nil {
				return nil, err
			}
		case fields[key] != "":
			return nil, fmt.Errorf("%q is given twice; remove one", key)
		case value != "null":
			fields[key] = value
		}
	}
	return fields, nil
}
