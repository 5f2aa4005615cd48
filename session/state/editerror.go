package state

import "fmt"

// EditError is an error that a language server found after an edit.
type EditError struct {
	// Path is as in Diff.
	Path string `json:"path"`
	// Line counts from 1.
	Line int `json:"line"`
	// Message is one line.
	Message string `json:"message"`
	// Uncertain marks one that may be older than the edit, since its file had not been checked before.
	Uncertain bool `json:"uncertain,omitzero"`
}

func (e EditError) String() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message) }
