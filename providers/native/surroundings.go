package native

import (
	"agentls/internal/base/repo"
	"agentls/session"
	"agentls/session/stored"
)

// surroundings are the facts that the tools and the system prompt depend on. Those start every request, so any
// change voids the provider's cache. Hence a session keeps what it has once had, while clients come and go.
type surroundings struct {
	// Languages tells that a language server could answer: an editor's, or one that is installed.
	Languages bool `json:"editor,omitzero"`
	Person    bool `json:"person,omitzero"`
	Terminals bool `json:"terminals,omitzero"`
	// Begun tells that NoRepository has been looked up, which happens once.
	Begun        bool `json:"begun,omitzero"`
	NoRepository bool `json:"noRepository,omitzero"`
}

const keptSurroundings stored.Key[surroundings] = "surroundings"

func surroundingsOf(turn *session.Turn) surroundings {
	before := keptSurroundings.Get(turn.Kept())
	now := surroundings{
		Languages: before.Languages || turn.Files.HasLanguageServers(),
		Person:    before.Person || turn.Attended(),
		Terminals: before.Terminals || turn.HasWindow(),

		Begun: true, NoRepository: before.NoRepository || !before.Begun && !repo.IsTop(repo.Top(turn.Cwd)),
	}
	if now != before {
		keptSurroundings.Change(turn.Kept(), func(kept *surroundings) { *kept = now })
	}
	return now
}
