package native

import (
	"fmt"

	"agentls/providers/native/library"
	"agentls/session"
	"agentls/session/config"
)

func libraryOf(config config.Config) library.Library {
	return library.Library{Env: config.Env, Folders: projectFolders(config.Cwd)}
}

// skillsFor returns the skills that the model may load, and names the broken skills and commands.
func skillsFor(turn *session.Turn) (skills []library.Entry) {
	lib := libraryOf(turn.Config)
	all := lib.Skills()
	for _, entry := range append(lib.Commands(), all...) {
		if entry.Err != nil {
			turn.NoticeOnce(entry.Path, fmt.Sprintf("Skipped %s: %v.", turn.Files.Display(entry.Path), entry.Err))
		}
	}
	for _, skill := range all {
		if skill.Err == nil && !skill.Manual && !linksToSecret(turn, skill.Path) && !readDenied(turn, skill.Path) {
			skills = append(skills, skill)
		}
	}
	return skills
}
