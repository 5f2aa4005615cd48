package session

import (
	"cmp"
	"fmt"
	"strings"

	"agentls/session/state"
	"agentls/session/undo"
)

// Changes compares each file that the session has changed with what it would be otherwise.
func (s *Session) Changes(client *Client) ([]state.FileChange, error) {
	if s.lacksFolder() { // Its files would look deleted.
		return nil, nil
	}
	return s.journal(s.manager.hub.Open(s.cwd, client.Editor)).Changes()
}

// maxShownPatches is how many bytes of diffs /changes prints. Past it, files are only listed.
const maxShownPatches = 100 << 10

func showChanges(call commandCall) (outcome, error) {
	changes, err := call.Changes(call.client)
	if call.lacksFolder() {
		return outcome{notice: errNoWorktree.Error()}, nil
	}
	var text strings.Builder
	for i, change := range changes {
		diff := change.Diff
		if text.Len() > 2*maxShownPatches {
			fmt.Fprintf(&text, "and %d more", len(changes)-i)
			break
		}
		if text.Len()+len(diff.Patch) > maxShownPatches {
			diff.Patch = "(too long to show here)\n"
		}
		fmt.Fprintf(&text, "%s +%d -%d", diff.Path, diff.Added, diff.Removed)
		if change.Uncertain {
			text.WriteString(" (" + undo.UncertainMark + ")")
		}
		text.WriteString("\n" + diff.Patch + "\n")
	}
	return outcome{notice: cmp.Or(strings.TrimRight(text.String(), "\n"), "This session has edited no files.")}, err
}
