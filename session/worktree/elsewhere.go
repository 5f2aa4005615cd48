package worktree

import "strings"

// ToldElsewhere rewords a notice of a session's worktree for a person who is not in that session.
// Their own /undo would take back something else.
func ToldElsewhere(text, sessionID string) string {
	return strings.Replace(text, "/undo takes", "/undo in session "+sessionID+" takes", 1)
}
