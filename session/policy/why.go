package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"agentls/session/state"
	"agentls/session/workspace"
)

// AllEdits is the rule for every edit in the workspace. Like any wildcard, it does not reach what is protected.
const AllEdits = "edit(**)"

// WouldAllowAsEdits reports whether the actions are ordinary edits in the workspace, which AllEdits would allow.
func (p Rules) WouldAllowAsEdits(actions []Action) bool {
	granted, editing := p, p
	granted.Allow = append(slices.Clip(p.Allow), AllEdits)
	editing.Mode = state.ModeEdit
	for _, action := range actions {
		if granted.Judge(action).Decision != Allow || editing.Judge(action).Decision != Allow {
			return false
		}
	}
	return true
}

// Why tells a person why an action asks. It returns "" if the action does not, or only because nothing allows it.
func (p Rules) Why(action Action) string {
	verdict := p.Judge(action)
	if verdict.Decision != Ask {
		return ""
	}
	if !strings.HasSuffix(verdict.Reason, " needs approval") {
		reason, _, _ := strings.Cut(verdict.Reason, "; write it out") // The rest is advice for the model.
		return strings.ToUpper(reason[:1]) + reason[1:]
	}
	j, _ := newJudge(p) // Bad rules deny.
	file := under(p.Root, action.Target)
	if action.Kind == Edit && (j.guarded(workspace.RealPath(file)) || j.guarded(filepath.Clean(file))) {
		return "This file is protected: a change to it can loosen the rules, or run code later"
	}
	return ""
}
