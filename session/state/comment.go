package state

// Comment is a remark on lines of a file, which waits to be sent to an agent. It follows its lines.
type Comment struct {
	ID string `json:"id"`
	// Path is as in Diff.
	Path string `json:"path"`
	// Line and EndLine count from 1 in the file as it is now, and include the end.
	Line    int `json:"line"`
	EndLine int `json:"endLine"`
	// Removed marks a comment on lines that a change has removed. Line is then the one that follows their place.
	Removed bool `json:"removed,omitzero"`
	// Quote is the text of the lines when the comment was made.
	Quote string `json:"quote"`
	// Outdated tells that the lines have changed since. Line is then where they were.
	Outdated bool `json:"outdated,omitzero"`
	// Text is plain text.
	Text string `json:"text"`
	// Author is the agent that found this. It is absent on the person's own.
	Author string `json:"author,omitzero"`
	// Proposed marks a finding that the person has neither kept nor dropped. It is not sent.
	Proposed bool `json:"proposed,omitzero"`
	// Severity is a finding's, as in LSP: 1 for an error, up to 4 for a hint.
	Severity int `json:"severity,omitzero"`
}

// Scope tells which changes are meant.
type Scope struct {
	Kind ScopeKind `json:"kind"`
	// Branch is set with the kind "branch". Any name of a commit will do.
	Branch string `json:"branch,omitzero"`
}

// ScopeKind tells what changes are measured from.
type ScopeKind string

// The kinds of scope.
const (
	ScopeTurn        ScopeKind = "turn"        // The last turn that changed files.
	ScopeSession     ScopeKind = "session"     // All that the session has changed.
	ScopeUncommitted ScopeKind = "uncommitted" // Whoever changed it, with new files.
	ScopeBranch      ScopeKind = "branch"      // All since the folder's history left that branch's.
	ScopeWorktree    ScopeKind = "worktree"    // What landing the session's worktree would apply.
)
