package doctor

import (
	"cmp"

	"agentls/providers/registry"
	"agentls/session/config"
)

func (e *exam) checkCompletion() {
	model := e.config.Settings.Completion.Model
	if model == "" {
		e.say(Absent, "inline completion is off; completion.model turns it on")
		return
	}
	if err := cmp.Or(e.config.Policy.CheckAgent(config.NativeAgent), registry.CheckCompleter(e.config)); err != nil {
		e.say(Doubtful, "no inline completion: %v", err)
	} else {
		e.say(Fine, "inline completion asks %s (not tried)", model)
	}
}
