package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// withExpressionsLast lets an expression begin with a minus sign, by moving the arguments behind a "--".
func withExpressionsLast(root *cobra.Command, args []string) []string {
	cmd, rest, err := root.Find(args)
	if err != nil || cmd == root {
		return args
	}
	var flags, positional []string
	needed := false
	for i := 0; i < len(rest); i++ {
		switch arg := rest[i]; {
		case arg == "--":
			positional, i = append(positional, rest[i+1:]...), len(rest)
		case arg == "-o" || strings.HasPrefix(arg, "--") && takesValue(cmd, arg[2:]):
			if i++; i == len(rest) {
				return args // cobra says that the value is missing
			}
			flags = append(flags, arg, rest[i])
		case arg == "-h" || strings.HasPrefix(arg, "--") || strings.HasPrefix(arg, "-o") && looksLikeFile(arg):
			flags = append(flags, arg)
		default:
			positional, needed = append(positional, arg), needed || len(arg) > 1 && arg[0] == '-'
		}
	}
	if !needed {
		return args
	}
	return slices.Concat(strings.Fields(cmd.CommandPath())[1:], flags, []string{"--"}, positional)
}

func takesValue(cmd *cobra.Command, name string) bool {
	flag := cmd.Flag(name)
	return flag != nil && flag.NoOptDefVal == ""
}

// wantArgs accepts from least to most arguments, or any number from least if most is negative.
func wantArgs(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) >= least && (len(args) <= most || most < 0) {
			return nil
		}
		hint := ""
		if len(args) > least {
			hint = " (put quotes round an expression)"
		}
		return fmt.Errorf("%s got %d arguments%s\nUsage: %s\n%s", cmd.Name(), len(args), hint, cmd.UseLine(), cmd.Example)
	}
}

// A choice is a flag whose value is one of a few words. It sets an enumeration to the word's position.
type choice[T ~uint8] struct {
	value *T
	words []string
}

func addChoice[T ~uint8](cmd *cobra.Command, value *T, name, usage string, words ...string) {
	c := choice[T]{value, words}
	cmd.Flags().TextVar(&c, name, c, usage+": `"+strings.Join(words, "|")+"`")
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (c choice[T]) MarshalText() ([]byte, error) { return []byte(c.words[*c.value]), nil }

func (c choice[T]) UnmarshalText(text []byte) error {
	i := slices.Index(c.words, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("choose one of %s", strings.Join(c.words, ", "))
	}
	*c.value = T(i)
	return nil
}
