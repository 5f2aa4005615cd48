package session

import (
	"agentls/internal/base/guarded"
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/state"
)

// agentSession implements config.Session, for the agent of this name.
type agentSession struct {
	*Session
	agent string
}

func (a agentSession) Link() config.Link { return guarded.Get(&a.state, a.linkIn) }

func (a agentSession) linkIn(l *locked) config.Link {
	if l.record.Link.Agent != a.agent {
		return config.Link{Agent: a.agent}
	}
	return l.record.Link
}

func (a agentSession) Relink(change func(link *config.Link)) error {
	return a.state.Try(func(l *locked) error {
		l.record.Link = a.linkIn(l)
		change(&l.record.Link)
		l.saveSoon()
		return l.save()
	})
}

func (a agentSession) ShowModel(name string) {
	a.state.With(func(l *locked) {
		if l.view.Session.Agent == a.agent && l.record.Chosen.Model == "" && name != "" {
			l.describe(func(info *state.Session) { info.Model = name })
		}
	})
}

func (a agentSession) Confine(cfg config.Config, agent boundary.Agent) (boundary.Confinement, error) {
	g := gate{a.Session, cfg}
	rules := a.rulesOutsideTurn(cfg)
	rules.Mode = cfg.Mode
	setup := g.setup(rules)
	setup.Shown = nil // Other sessions may share the process.
	return g.boundary().PlaceAgent(setup, agent)
}
