package answers

import (
	"fmt"
	"strings"

	"agentls/session/state"
)

// maxNamedEdits is how many files' rules a label spells out. The card shows the files anyway.
const maxNamedEdits = 2

// ForPermission returns the options of a request. grants are the rules that a lasting answer adds,
// and asEdits tells that allowing all edits would cover the request.
func ForPermission(kind state.ApprovalKind, grants []string, asEdits bool) (options []state.Option) {
	offer := func(id, label string) { options = append(options, state.Option{ID: id, Label: label}) }
	if kind == state.ApprovalHost { // People would take a plain "Allow" to last.
		offer(state.OptionAllow, "Allow once")
	} else {
		offer(state.OptionAllow, "Allow")
	}
	if len(grants) > 0 {
		offer(state.OptionAllowSession, "Allow for this session")
		granted := strings.Join(grants, ", ")
		if kind == state.ApprovalEdit && asEdits {
			offer(state.OptionAllowEdits, "Allow all edits in this session")
			if len(grants) > maxNamedEdits {
				granted = fmt.Sprintf("edits to these %d files", len(grants))
			}
		}
		offer(state.OptionAllowAlways, "Always allow "+granted)
	}
	offer(state.OptionDeny, "Deny")
	return options
}
