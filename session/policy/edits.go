package policy

import (
	"slices"

	"agentls/session/state"
)

// AllEdits is the rule for every edit in the workspace. Like any wildcard, it does not reach what is protected.
const AllEdits = "edit(**)"

// WouldAllowAsEdits reports whether the actions are ordinary edits in the workspace, which AllEdits would allow.
func (rs Rules) WouldAllowAsEdits(actions []Action) bool {
	granted, editing := rs, rs
	granted.Allow = append(slices.Clip(rs.Allow), AllEdits)
	editing.Mode = state.ModeEdit
	return all(actions, func(action Action) bool {
		return granted.Judge(action).Decision == Allow && editing.Judge(action).Decision == Allow
	})
}
