package session

import (
	"cmp"
	"context"

	"agentls/internal/base/found"
	"agentls/internal/base/guarded"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/consult"
	"agentls/session/setup"
	"agentls/session/state"
	"agentls/session/workspace"
)

// NextTurn is what a client's turn would work with if it began now.
type NextTurn struct {
	config.Config
	// Agent is nil if the settings name none that exists.
	Agent Agent
	Model string
	// Err is what would stop the turn.
	Err error

	warnings []problem.Problem
}

// Folder returns the place that the session's settings come from.
func (s *Session) Folder() config.Folder {
	return config.Folder{
		Store: s.manager.store, PolicyDir: s.manager.policyDir,
		Origin: s.origin, Cwd: s.cwd, Worktree: s.worktree.Dir, Checkout: s.worktree.Checkout,
	}
}

// NextTurn reads the settings as a client has them. A change to the session's choices is tried, and not kept.
func (s *Session) NextTurn(c *client.Client, change config.Chosen) (next NextTurn) {
	chosen := guarded.Get(&s.state, func(l *locked) config.Chosen { return change.Over(l.record.Chosen) })
	next.Config, next.warnings, next.Err = s.Folder().Resolve(c.Env, chosen)
	if consult.Is(s.Stored()) {
		next.Config = consult.Config(next.Config)
	}
	next.Session = agentSession{s, next.Settings.Agent}
	if next.Err == nil {
		next.Agent, next.Err = s.manager.providers.Agent(next.Config)
	}
	if next.Err == nil {
		next.Model, next.Err = next.Agent.Model(next.Config)
	}
	if next.Err != nil {
		next.warnings = append(next.warnings, problem.From(next.Err))
	}
	if c.Newer {
		next.warnings = append(next.warnings, problem.Busy.Skipping("the version of agentls from before your upgrade "+
			"still serves while it has turns, jobs or the web page; see `agentls tasks`, or run `agentls daemon stop`"))
	}
	return next
}

// HostedAgent returns the agent, if it is a hosted one that could take a prompt.
func (n NextTurn) HostedAgent() (HostedAgent, bool) {
	agent, hosted := n.Agent.(HostedAgent)
	return agent, hosted && n.Err == nil
}

// Warm readies a hosted agent for the turn.
func (n NextTurn) Warm() {
	if agent, hosted := n.HostedAgent(); hosted {
		agent.Warm(n.Config)
	}
}

// shown returns the change that makes this the session's agent, model, mode and warnings.
// It may probe the sandbox, so call it without the lock.
func (n NextTurn) shown() func(*locked) {
	noSandbox := ""
	if err := n.unconfined(); err != nil {
		noSandbox = err.Error()
	}
	effort := ""
	if !n.Hosted() && n.Settings.Effort != settings.DefaultEffort {
		effort = n.Settings.Effort
	}
	return func(l *locked) {
		l.describe(func(info *state.Session) {
			info.Agent = n.Settings.Agent
			info.Model = cmp.Or(n.Model, n.Settings.Model)
			info.Effort = effort
			info.Warnings = n.warnings
			info.NoSandbox = noSandbox
			if l.turn() == nil { // A change to the settings' mode does not reach a turn that runs.
				info.Mode = n.Mode
			}
			info.Mode = cmp.Or(l.record.Chosen.Mode, info.Mode)
		})
	}
}

// unconfined tells why there is no sandbox where the person would count on one, or returns nil.
func (n NextTurn) unconfined() error {
	if agent, hosted := n.Agent.(HostedAgent); hosted {
		return agent.Unconfined(n.Config)
	}
	if n.Mode == state.ModeEdit {
		return n.CheckSandbox()
	}
	return nil
}

// refresh shows what the client's next turn would use, unless a turn runs.
// If nothing has been said yet, it also readies the agent.
func (s *Session) refresh(c *client.Client) {
	next := s.NextTurn(c, config.Chosen{})
	show := next.shown()
	fresh := false
	s.state.With(func(l *locked) {
		if l.running == nil {
			show(l)
			fresh = l.history.Head() == 0
		}
	})
	if fresh && s.hasFolder() {
		next.Warm()
	}
}

// Configure changes the session's choices. A mode counts at once, and the rest from the next turn.
func (s *Session) Configure(c *client.Client, change config.Chosen) error {
	if err := change.Check(); err != nil {
		return err
	}
	next := s.NextTurn(c, change)
	picks := change.Agent != "" || change.Model != ""
	if next.Err != nil && picks {
		return next.Err
	}
	show := next.shown()
	return s.state.Try(func(l *locked) error {
		l.record.Chosen = change.Over(l.record.Chosen)
		show(l)
		l.rejudge()
		if picks {
			l.pick(next.candidate())
		}
		l.saveSoon()
		return l.save()
	})
}

// Folder returns the person's folder that a client means by a path.
func (m *Manager) Folder(cwd string) (config.Folder, error) {
	for _, s := range m.openSessions() {
		if s.cwd == cwd { // A client names its session's folder, which may be a worktree.
			cwd = s.origin
		}
	}
	cwd, err := config.RealFolder(cwd)
	return config.Folder{Store: m.store, PolicyDir: m.policyDir, Origin: cwd, Cwd: cwd}, err
}

// Trust trusts the settings that hold in a folder as they are now, and returns their files.
// Unless shown is "", they must still have that config.Folder.Seal.
func (m *Manager) Trust(c *client.Client, cwd, shown string) ([]string, error) {
	folder, err := m.Folder(cwd)
	if err != nil {
		return nil, err
	}
	files, err := folder.Trust(c.Env, shown)
	if err != nil {
		return nil, err
	}
	top := folder.Place(c.Env).Folders()[0]
	for _, s := range m.openSessions() {
		if workspace.Holds(top, s.origin) {
			s.refresh(c)
		}
	}
	return files, nil
}

// HostedAgents lists all but the native agent.
func (m *Manager) HostedAgents(cfg config.Config) []state.Choice {
	return m.providers.HostedAgents(cfg)
}

// Agent returns the agent that a config names, if that can run.
func (m *Manager) Agent(cfg config.Config) (Agent, error) { return m.providers.Agent(cfg) }

// Setup tells what becomes of each file that the person keeps for agents in a folder.
func (m *Manager) Setup(c *client.Client, folder config.Folder) ([]found.File, error) {
	return setup.Files(folder, c.Env, m.providers.Found)
}

// SetupOptions lists the ways in which the client could get a first model.
func (s *Session) SetupOptions(ctx context.Context, c *client.Client) []state.SetupOption {
	return s.manager.providers.SetupOptions(ctx, s.NextTurn(c, config.Chosen{}).Config)
}

// ChooseSetup saves one of those options as the user's default, and tells where its key is kept.
func (s *Session) ChooseSetup(ctx context.Context, c *client.Client, choice state.SetupChoice) (string, error) {
	defer s.refresh(c)
	return s.manager.providers.Choose(ctx, s.NextTurn(c, config.Chosen{}).Config, choice)
}
