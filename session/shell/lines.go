package shell

import (
	"bytes"
	"strings"

	"agentls/internal/base/guarded"
	"agentls/internal/base/safetext"
)

// maxUnsearched is how much of a job's newest output is kept for a search, in bytes.
const maxUnsearched = 1 << 20

// lines is the output of a job that has not been searched yet.
type lines struct {
	text guarded.Value[[]byte]
	// grown holds a token once there is more.
	grown chan struct{}
}

func (l *lines) Write(p []byte) (int, error) {
	l.text.With(func(text *[]byte) {
		*text = append(*text, p...)
		*text = (*text)[max(0, len(*text)-maxUnsearched):]
	})
	select {
	case l.grown <- struct{}{}:
	default:
	}
	return len(p), nil
}

// search returns the first line that matches, and forgets what it has searched. A last line that has no end yet
// counts, since a prompt never gets one, but stays for the next search unless it matches.
func (l *lines) search(matches func(line string) bool) (found string, ok bool) {
	l.text.With(func(text *[]byte) {
		for line := range bytes.Lines(*text) {
			found = strings.TrimSuffix(safetext.Printed(string(line)), "\n")
			if ok = matches(found); ok {
				*text = nil
				return
			}
		}
		*text = (*text)[bytes.LastIndexByte(*text, '\n')+1:]
	})
	return found, ok
}

func (l *lines) forget() { l.text.With(func(text *[]byte) { *text = nil }) }
