package state

// Undone is what an undo did. Its paths are as in Diff.
type Undone struct {
	// Prompt is the text that started the turn.
	Prompt   string   `json:"prompt"`
	Restored []string `json:"restored,omitzero"`
	// Unsaved were restored in a buffer with unsaved changes, and not on disk.
	Unsaved []string `json:"unsaved,omitzero"`
	Removed []string `json:"removed,omitzero"`
	// Left keep a change, since checkpoints do not cover it or it may be another session's.
	Left []string `json:"left,omitzero"`
}
