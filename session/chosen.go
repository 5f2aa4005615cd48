package session

import (
	"cmp"
	"slices"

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
