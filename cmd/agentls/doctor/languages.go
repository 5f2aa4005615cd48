package doctor

import (
	"slices"
	"strings"

	"agentls/providers/lsp"
)

func (e *exam) checkLanguageServers() {
	var unused []string
	for _, server := range lsp.Survey(e.config, func() bool { return e.folder.Trusted(e.Env) }) {
		switch {
		case server.Err == nil && server.Confined:
			e.say(Fine, "%s would run in the sandbox (not started)", server.Name)
		case server.Err == nil:
			e.say(Fine, "%s would run with no sandbox, since you trust this folder (not started)", server.Name)
		case server.Wanted:
			e.say(Doubtful, "%s is skipped: %v", server.Name, server.Err)
		case !slices.Contains(unused, server.Err.Error()):
			unused = append(unused, server.Err.Error())
		}
	}
	if len(unused) > 0 {
		e.say(Absent, "%s", strings.Join(unused, "; "))
	}
}
