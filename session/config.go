package session

import (
	"cmp"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/state"
)

// ground is what a turn of one client would work with right now.
type ground struct {
	Config
	agent     Agent
	model     string
	warnings  []problem.Problem
	noSandbox string // Why a hosted agent, or a command of mode edit, cannot be confined.
	err       error  // What would stop a turn. It is among the warnings too.
}

// survey reads the settings as a client has them, with a change to the session's
// choices tried on. It takes the lock.
func (s *Session) survey(client *Client, change Chosen) ground {
	s.mu.Lock()
	chosen := change.Over(s.chosen)
	s.mu.Unlock()

	g := ground{Config: Config{Cwd: s.cwd, Env: client.Env}}
	g.Settings, g.err = s.loadSettings(client, &g.warnings)
	g.Settings.Agent = strings.ToLower(cmp.Or(chosen.Agent, g.Settings.Agent, NativeAgent))
	g.Session = Seat{session: s, agent: g.Settings.Agent}
	g.Mode = cmp.Or(chosen.Mode, state.Mode(g.Settings.Mode), state.ModeAsk)
	g.Settings.Effort = cmp.Or(chosen.Effort, g.Settings.Effort, settings.DefaultEffort)
	if g.Settings.Agent != NativeAgent {
		g.Settings.Model = g.Settings.Agents[strings.TrimPrefix(g.Settings.Agent, "custom:")].Model
	}
	g.Settings.Model = cmp.Or(chosen.Model, g.Settings.Model)
	if g.err == nil {
		g.err = g.obey(s)
	}
	if g.err == nil {
		g.agent, g.err = s.manager.providers.Agent(g.Config)
	}
	if g.err == nil {
		g.model, g.err = g.agent.Model(g.Config)
	}
	if g.err != nil {
		g.warnings = append(g.warnings, problem.From(g.err))
	}
	if err := g.unconfined(); err != nil {
		g.noSandbox = err.Error()
	}
	return g
}

// unconfined tells why there is no sandbox where the person would count on one, or returns nil.
func (g ground) unconfined() error {
	if hosted, ok := g.agent.(Confinable); ok {
		return hosted.Unconfined(g.Config)
	}
	if g.Mode == state.ModeEdit {
		return g.CheckSandbox()
	}
	return nil
}

// obey puts the system-wide policy above the settings.
func (g *ground) obey(s *Session) (err error) {
	if g.Policy, err = settings.LoadPolicy(s.manager.policyDir); err != nil {
		return err
	}
	g.Settings.Permissions.Deny = slices.Concat(s.place(g.Env).Restrictions(g.Policy.Deny, s.origin), g.Settings.Permissions.Deny)
	return g.Policy.CheckAgent(g.Settings.Agent)
}

// adopt shows a survey's outcome as the session's agent, model, mode and warnings.
func (s *Session) adopt(g ground) {
	s.describe(func(info *state.Session) {
		info.Agent, info.Model = g.Settings.Agent, cmp.Or(g.model, g.Settings.Model)
		info.Mode, info.Warnings = cmp.Or(s.chosen.Mode, g.Mode), g.warnings
		info.NoSandbox, info.Effort = g.noSandbox, ""
		if g.Settings.Agent == NativeAgent && g.Settings.Effort != settings.DefaultEffort {
			info.Effort = g.Settings.Effort
		}
	})
}

// refresh shows what the client's next turn would use. A turn that runs keeps its own.
// The agent of a session in which nothing has been said is readied for that turn.
func (s *Session) refresh(client *Client) {
	g := s.survey(client, Chosen{})
	s.mu.Lock()
	unused := s.turn == nil && s.head == 0 && !s.lacksFolder()
	if s.turn == nil {
		s.adopt(g)
	}
	s.mu.Unlock()
	if unused {
		g.warm()
	}
}
