package terminals

import (
	"slices"
	"strings"

	"agentls/internal/base/lazy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// trace is a stack trace. It is one problem, however many places it names.
type trace struct {
	// message tells what went wrong.
	message string
	// frames are its lines, the innermost call first.
	frames []string
	// end is the index of the line after it.
	end int
}

var (
	// pythonFrame captures what stands before each line of the traceback, as in a log or an exception group.
	pythonFrame = lazy.Regexp(`^(.*)  File "[^"]+", line \d+`)
	goPanic     = lazy.Regexp(`^(panic|fatal error): `)
	atFrame     = lazy.Regexp(`^\s+at \S`)
	library     = lazy.Regexp(`(^|/)(site-packages|dist-packages|node_modules|vendor)/`)
)

// traceAt returns the trace of Python, Go or JavaScript that starts at a line, if one does.
func traceAt(lines []string, start int) (trace, bool) {
	if match := pythonFrame().FindStringSubmatch(lines[start]); match != nil {
		return pythonTrace(lines, start, match[1]), true
	}
	t := trace{message: strings.TrimSpace(lines[start])}
	switch {
	case goPanic().MatchString(lines[start]): // The program ends with it.
		t.end = len(lines)
	case start+1 < len(lines) && atFrame().MatchString(lines[start+1]) && strings.Contains(t.message, "Error"):
		t.end = endOf(lines, start+1, atFrame().MatchString)
	default:
		return t, false
	}
	t.frames = lines[start+1 : t.end]
	return t, true
}

// pythonTrace reads frames, which are indented and have the innermost last, and the exception below them.
func pythonTrace(lines []string, start int, margin string) trace {
	end := endOf(lines, start, func(line string) bool { return strings.HasPrefix(line, margin+"  ") })
	t := trace{message: "The traceback passes through here", end: end}
	for _, line := range slices.Backward(lines[start:end]) {
		if pythonFrame().MatchString(line) {
			t.frames = append(t.frames, line)
		}
	}
	if end < len(lines) && strings.TrimSpace(lines[end]) != "" {
		t.message = strings.TrimSpace(strings.TrimPrefix(lines[end], margin))
	}
	return t
}

func endOf(lines []string, i int, belongs func(line string) bool) int {
	for i < len(lines) && belongs(lines[i]) {
		i++
	}
	return i
}

// finding puts the message at the innermost call in the person's own code, or else in any file that exists.
func (t trace) finding(dir string) (best state.Finding, found bool) {
	for _, frame := range t.frames {
		finding, exists := findingIn(strings.TrimSpace(frame), dir)
		if !exists {
			continue
		}
		finding.Message = t.message
		if rest, inside := workspace.Within(dir, finding.Path); inside && !library().MatchString(rest) {
			return finding, true
		}
		if !found {
			best, found = finding, true
		}
	}
	return best, found
}
