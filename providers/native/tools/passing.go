package tools

import (
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/lazy"
	"agentls/session/policy"
	"agentls/session/shell"
)

// These are the sizes, in bytes, from which the output of a command that has succeeded is shortened.
const (
	longLog    = 4000
	longOutput = 12_000
)

// maxAlarms bounds the lines from the middle of such output that the model gets all the same.
const maxAlarms = 8

var alarm = lazy.Regexp(`(?i)(^|[\s\[])(warn(ing)?|error|fail(ed|ure)?|panic|deprecated|skip(ped)?)($|[\s:\]])`)

// shortenPassing has the model get little of the long output of a line that has succeeded, unless it was run for
// its output. The person still sees it. It takes and returns the note on where the whole is.
func (r *Result) shortenPassing(sh *shell.Shell, line, saved string) string {
	if len(r.Text) <= longLog {
		return saved
	}
	limit := longLog
	switch policy.OutputOf(line) {
	case policy.Wanted:
		return saved
	case policy.OtherOutput:
		limit = longOutput
	case policy.Log:
	}
	if len(r.Text) <= limit {
		return saved
	}
	if saved == "" {
		whole := sh.Spill(0)
		_, _ = whole.Write([]byte(r.Text)) // It never fails.
		saved = whole.Finish()
	}
	r.told = gist(r.Text, limit/2)
	return saved
}

// gist returns about size bytes of whole lines from the start and the end of output, and the alarming ones between.
func gist(output string, size int) string {
	head, tail := cut.Head(output, size/4), cut.Tail(output, size*3/4)
	if i := strings.LastIndexByte(head, '\n'); i >= 0 {
		head = head[:i+1]
	}
	if _, rest, _ := strings.Cut(tail, "\n"); len(rest) > len(tail)/2 {
		tail = rest
	}
	middle := output[len(head) : len(output)-len(tail)]
	var alarms []string
	for line := range strings.Lines(middle) {
		if alarm().MatchString(line) {
			alarms = append(alarms, cut.Head(strings.TrimSpace(line), 200))
		}
	}
	const mark = "[… output omitted …]\n"
	if len(alarms) == 0 {
		return head + mark + tail
	}
	return head + mark + strings.Join(cut.Few(alarms, maxAlarms), "\n") + "\n" + mark + tail
}
