package native

import (
	"slices"

	"agentls/providers/native/library"
	"agentls/session/config"
)

// Unusable returns the instructions, skills and commands that a turn would skip.
func Unusable(config config.Config) []library.Entry {
	lib := libraryOf(config)
	entries := []library.Entry{library.Instructions(config.Env.ConfigDir(), "")}
	for _, folder := range lib.Folders {
		entries = append(entries, library.Instructions(folder, lib.Folders[0]))
	}
	entries = slices.Concat(entries, lib.Skills(), lib.Commands())
	return slices.DeleteFunc(entries, func(e library.Entry) bool { return e.Err == nil })
}
