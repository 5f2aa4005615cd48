package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentls/internal/base/lazy"
)

// These check the small languages that programs take as arguments. Each accepts only a subset that just prints.

func anyPattern(string) bool { return true }

var sedScript = sync.OnceValue(func() *regexp.Regexp {
	// GNU and BSD differ on a delimiter between brackets, so none may stand there.
	const (
		member      = `(?:[^]~[\\\n^]|\\[^]~[\n]|\[:[a-z]+:\])`
		pattern     = `(?:[^~[\\\n]|\\[^\n]|\[\^?` + member + `(?:` + member + `|\^)*\])*`
		replacement = `(?:[^~\\\n]|\\[^\n])*`
	)
	const substitution = "s~" + pattern + "~" + replacement + "~[gpiI0-9]*" // ~ stands for the delimiter.
	var substitutions []string
	for _, delimiter := range []string{"/", `\|`, "#", ",", "@"} {
		substitutions = append(substitutions, strings.ReplaceAll(substitution, "~", delimiter))
	}
	address := `(?:\d+(?:~\d+)?|\+\d+|\$|` + strings.ReplaceAll("~"+pattern+"~I?", "~", "/") + `)`
	addresses := `(?:` + address + `(?: *, *` + address + `)?)? *!? *`
	action := `(?:[pdqQ=nNlPDhHgGx]|` + strings.Join(substitutions, "|") + `)`
	return regexp.MustCompile(`^(?:[\s;}]|` + addresses + `(?:\{|` + action + ` *[;}\n]))*$`)
})

func sedPrints(script string) bool { return sedScript().MatchString(script + "\n") }

func awkPrints(script string) bool {
	if containsAny(script, "system", "getline", "ARGV", "ENVIRON", "SYMTAB", "extension", "@", "\\\n", "\\\r") {
		return false
	}
	// Before the first print, > compares and | is part of a pattern.
	_, rest, _ := strings.Cut(script, "print")
	return !strings.ContainsAny(strings.NewReplacer(">=", "", "||", "").Replace(rest), ">|")
}

var jqReaches = lazy.Regexp(`(^|[^.\w])(env|strenv|ENV|import|include|modulemeta|load\w*)\b`)

func jqPrints(filter string) bool { return !jqReaches().MatchString(filter) }

// plainFormat keeps %n out of printf, which would set a variable, and numbers that zsh would evaluate.
func plainFormat(operands []string) bool {
	if len(operands) == 0 {
		return true
	}
	for _, conversion := range strings.Split(strings.ReplaceAll(operands[0], "%%", ""), "%")[1:] {
		letter := strings.TrimLeft(conversion, "-.0123456789")
		switch {
		case strings.HasPrefix(letter, "s"):
		case strings.HasPrefix(letter, "d") && !containsAny(strings.Join(operands[1:], ""), "[", "="):
		default:
			return false
		}
	}
	return true
}

// atMostOne is for programs that write to their second operand.
func atMostOne(operands []string) bool { return len(operands) <= 1 }

// onlyFormats is for date, where any other operand sets the clock.
func onlyFormats(operands []string) bool {
	return all(operands, func(operand string) bool { return strings.HasPrefix(operand, "+") })
}

func onlyStreams(operands []string) bool { return all(operands, stream().MatchString) }

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
