package state

// Undone is what an undo did. Its paths are as in Diff.
type Undone struct {
	// Prompt is the text that started the turn.
	Prompt   string   `json:"prompt"`
	Restored []string `json:"restored,omitzero"`
	// Unsaved were restored in a buffer with unsaved changes, and not on disk.
	Unsaved []string `json:"unsaved,omitzero"`
	Removed []string `json:"removed,omitzero"`
	// Left are the files that keep a change: checkpoints do not cover it, it may be another session's,
	// or it may hold the only copy of Consumed.
	Left []string `json:"left,omitzero"`
	// Consumed names a file, or a stash, that a command used up and that cannot be put back.
	Consumed string `json:"consumed,omitzero"`
	// Uncertain are the files that lost a change which may have been the person's own,
	// since it was made while a command or a hosted agent ran.
	Uncertain []string `json:"uncertain,omitzero"`
}
