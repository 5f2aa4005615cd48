package loose

import (
	"errors"
	"math"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// These are the limits of the tool shell, in seconds.
const (
	UsualTimeout   = 120
	LongestTimeout = 3600
)

// commandLine takes a command as a list of words, and other agents' ways to say how it runs.
func commandLine(o *object, calledAs string) error {
	// ["a"] in a string is also the shell's test for a word.
	if words, ok := o.get("command").items(); ok && (o.get("command").isArray() || len(words) > 1) {
		line, err := joinWords(words)
		if err != nil {
			return err
		}
		o.set("command", valueOf(line))
	}
	return errors.Join(
		timeout(o, calledAs),
		switchOn(o, "mode", "async", "background"),
		switchOn(o, "sandbox_permissions", "require_escalated", "outside"),
	)
}

// joinWords returns the line that runs a program with these arguments.
func joinWords(given []value) (string, error) {
	words := make([]string, len(given))
	for i, word := range given {
		words[i] = word.text()
	}
	isOperator := func(word string) bool {
		return slices.Contains([]string{"&&", "||", "|", ";", "&", ">", ">>", "<", "2>", "2>&1"}, word)
	}
	notALine := errors.New(`the parameter "command" needs one line for the shell, as a string`)
	switch {
	case len(words) == 0 || slices.ContainsFunc(given, func(v value) bool { return v.isObject() || v.isArray() }):
		return "", notALine
	case len(words) == 1:
		return words[0], nil
	case len(words) == 3 && among(path.Base(words[0]), "bash sh") && (words[1] == "-c" || words[1] == "-lc"):
		return words[2], nil
	case strings.Contains(words[0], " ") || slices.ContainsFunc(words, isOperator):
		return "", notALine // It may be a list of commands, or a line that was split.
	}
	for i, word := range words {
		quoted, err := syntax.Quote(word, syntax.LangBash)
		if err != nil {
			return "", notALine
		}
		words[i] = quoted
	}
	return strings.Join(words, " "), nil
}

// timeout turns milliseconds into seconds.
func timeout(o *object, calledAs string) error {
	inSeconds(o, "timeout", calledAs == "Bash")
	if ms, ok := o.get("timeout_ms").number(); ok {
		o.take("timeout_ms")
		if err := o.add("timeout", valueOf(ms/1000)); err != nil {
			return err
		}
	}
	// Codex and Copilot say when to look at a command that still runs. We wait for its end, and at least so long.
	yield, _ := o.take("yield_time_ms").number()
	wait, _ := o.take("initial_wait").number()
	if wait = max(wait, yield/1000); wait > UsualTimeout && o.get("timeout") == nil {
		o.set("timeout", valueOf(wait))
	}
	return nil
}

// inSeconds converts a time that is in milliseconds: by the name of the tool that was called, or since it is
// in round thousands and too long to be seconds. A time that may be either stays the longer one.
func inSeconds(o *object, name string, toolTakesMilliseconds bool) {
	n, _ := o.get(name).number()
	if n >= 1000 && toolTakesMilliseconds || n > LongestTimeout && math.Mod(n, 1000) == 0 {
		o.set(name, valueOf(n/1000))
	}
}

func jobWait(o *object, calledAs string) error {
	inSeconds(o, "wait", calledAs == "TaskOutput")
	return nil
}

// switchOn replaces one value of a field by a switch.
func switchOn(o *object, name, when, ours string) error {
	if o.get(name).text() != when {
		return nil
	}
	o.take(name)
	return o.add(ours, valueOf(true))
}
