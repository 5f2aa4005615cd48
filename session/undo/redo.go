package undo

import (
	"strings"

	"agentls/session/writer"
)

// Overtaken is the error that names the files which a turn has changed since an undo.
type Overtaken []string

func (o Overtaken) Error() string { return "a later turn has changed " + strings.Join(o, ", ") }

// Redo returns the moves that take back an undo or a revert.
func (j Journal) Redo(undo Undo) ([]writer.Move, error) {
	entries, err := j.Store.Entries(j.SessionID)
	if err != nil {
		return nil, err
	}
	var own []Entry
	files, end := map[string]bool{}, len(entries)
	for i, e := range entries {
		if e.TurnID == undo.ID {
			e.Revert = "" // Here it is the change to take back.
			own, end = append(own, e), i+1
			files[e.Path] = e.ConcernsFile()
		}
	}
	var overtaken []string
	for _, e := range standing(entries[end:]) {
		if files[e.Path] {
			overtaken = append(overtaken, j.Files.Display(e.Path))
		}
	}
	if overtaken != nil {
		return nil, Overtaken(ordered(overtaken))
	}
	return j.plan(own, mustGo)
}
