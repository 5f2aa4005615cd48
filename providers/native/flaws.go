package native

import (
	"slices"

	"agentls/providers/native/library"
	"agentls/session/config"
)

// Unusable returns the instructions, skills and commands that a turn would skip.
func Unusable(config config.Config) []library.Entry {
	shelf := libraryOf(config)
	entries := []library.Entry{library.Instructions(config.Env.ConfigDir(), "")}
	for _, folder := range shelf.Folders {
		entries = append(entries, library.Instructions(folder, shelf.Folders[0]))
	}
	return slices.DeleteFunc(slices.Concat(entries, shelf.Skills(), shelf.Commands()), func(e library.Entry) bool { return e.Err == nil })
}
