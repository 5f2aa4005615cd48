package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"agentls/internal/settings"
	"agentls/session/state"
)

// Chosen is what was picked for one session. What is empty follows the settings.
type Chosen struct {
	Agent  string     `json:"agent,omitzero"`
	Model  string     `json:"model,omitzero"`
	Mode   state.Mode `json:"mode,omitzero"`
	Effort string     `json:"effort,omitzero"`
}

// over returns c with its gaps filled from older. A model does not carry over to another agent.
func (c Chosen) over(older Chosen) Chosen {
	if c.Agent == "" || c.Agent == older.Agent {
		c.Model = cmp.Or(c.Model, older.Model)
	}
	c.Agent, c.Mode = cmp.Or(c.Agent, older.Agent), cmp.Or(c.Mode, older.Mode)
	c.Effort = cmp.Or(c.Effort, older.Effort)
	return c
}

func (c Chosen) check() error {
	if c.Mode != "" && !slices.Contains(state.Modes(), c.Mode) {
		return state.ReasonInvalidParams.Errorf("unknown mode %q; use ask, edit, plan or auto", c.Mode)
	}
	return nil
}

// ground is what a turn of one client would work with right now.
type ground struct {
	Config
	agent     Agent
	model     string
	warnings  []state.Problem
	noSandbox string // Why commands ask although the mode is edit.
	err       error  // What would stop a turn. It is among the warnings too.
}

// survey reads the settings as a client has them, with a change to the session's
// choices tried on. It takes the lock.
func (s *Session) survey(client *Client, change Chosen) ground {
	s.mu.Lock()
	chosen := change.over(s.chosen)
	s.mu.Unlock()

	g := ground{Config: Config{Cwd: s.cwd, Env: client.Env}}
	g.Settings, g.err = s.loadSettings(client, &g.warnings)
	g.Settings.Agent = strings.ToLower(cmp.Or(chosen.Agent, g.Settings.Agent, NativeAgent))
	g.Seat = Seat{session: s, agent: g.Settings.Agent}
	g.Settings.Mode = cmp.Or(chosen.Mode, g.Settings.Mode, state.ModeAsk)
	g.Settings.Effort = cmp.Or(chosen.Effort, g.Settings.Effort, settings.DefaultEffort)
	if g.Settings.Agent != NativeAgent {
		g.Settings.Model = g.Settings.Agents[strings.TrimPrefix(g.Settings.Agent, "custom:")].Model
	}
	g.Settings.Model = cmp.Or(chosen.Model, g.Settings.Model)
	if g.err == nil && g.Settings.Mode == state.ModeEdit {
		if err := g.CheckSandbox(); err != nil {
			g.noSandbox = err.Error()
		}
	}
	if g.err == nil {
		g.err = g.obey(s.manager.policyDir)
	}
	if g.err == nil {
		g.agent, g.err = s.manager.providers.Agent(g.Config)
	}
	if g.err == nil {
		g.model, g.err = g.agent.Model(g.Config)
	}
	if g.err != nil {
		g.warnings = append(g.warnings, AsProblem(g.err))
	}
	return g
}

// obey puts the system-wide policy above the settings.
func (g *ground) obey(policyDir string) (err error) {
	if g.Policy, err = settings.LoadPolicy(policyDir); err != nil {
		return err
	}
	g.Settings.Permissions.Deny = slices.Concat(g.Policy.Deny, g.Settings.Permissions.Deny)
	return g.Policy.CheckAgent(g.Settings.Agent)
}

func (s *Session) loadSettings(client *Client, warnings *[]state.Problem) (settings.Settings, error) {
	folder, err := settings.ReadFolder(s.origin)
	if err != nil {
		return settings.Settings{}, err
	}
	if folder.Digest != "" {
		trusted, err := s.manager.store.Trusted(s.origin)
		if err != nil {
			return settings.Settings{}, err
		}
		folder = folder.TrustedAs(s.origin, trusted)
	}
	*warnings = append(*warnings, folder.Skipped...)
	return settings.Load(client.Env, folder)
}

// adopt shows a survey's outcome as the session's agent, model, mode and warnings.
func (s *Session) adopt(g ground) {
	s.describe(func(info *state.Session) {
		info.Agent, info.Model = g.Settings.Agent, cmp.Or(g.model, g.Settings.Model)
		info.Mode, info.Warnings = cmp.Or(s.chosen.Mode, g.Settings.Mode), g.warnings
		info.NoSandbox = g.noSandbox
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

// Configure changes the session's choices. A mode counts at once, and the rest from the next turn.
func (s *Session) Configure(client *Client, change Chosen) error {
	if err := change.check(); err != nil {
		return err
	}
	g := s.survey(client, change)
	if g.err != nil && (change.Agent != "" || change.Model != "") {
		return g.err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chosen = change.over(s.chosen)
	if s.turn != nil {
		g.Settings.Mode = s.view.Session.Mode
	}
	s.adopt(g)
	s.rejudge()
	s.saveSoon()
	return s.save()
}

// Rename sets the session's title.
func (s *Session) Rename(title string) error {
	if title = headline(title); title == "" {
		return state.ReasonInvalidParams.Errorf("the title is empty")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.describe(func(info *state.Session) { info.Title = title })
	return s.save()
}

// SetupOptions lists the ways in which the client could get a first model.
func (s *Session) SetupOptions(ctx context.Context, client *Client) []state.SetupOption {
	return s.manager.providers.SetupOptions(ctx, s.survey(client, Chosen{}).Config)
}

// ChooseSetup saves one of those options as the user's default.
func (s *Session) ChooseSetup(ctx context.Context, client *Client, optionID, key string) error {
	defer s.refresh(client)
	return s.manager.providers.Choose(ctx, s.survey(client, Chosen{}).Config, optionID, key)
}

// AsProblem gives any error a reason.
func AsProblem(err error) state.Problem {
	problem, _ := errors.AsType[state.Problem](err)
	return state.Problem{Reason: cmp.Or(problem.Reason, state.ReasonFailed), Message: err.Error()}
}
