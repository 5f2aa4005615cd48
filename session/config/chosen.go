package config

import (
	"cmp"
	"slices"

	"agentls/internal/base/problem"
	"agentls/session/state"
)

// Chosen is what was picked for one session. What is empty follows the settings.
type Chosen struct {
	Agent  string     `json:"agent,omitzero"`
	Model  string     `json:"model,omitzero"`
	Mode   state.Mode `json:"mode,omitzero"`
	Effort string     `json:"effort,omitzero"`
}

// Over returns c with its gaps filled from older. A model does not carry over to another agent.
func (c Chosen) Over(older Chosen) Chosen {
	if c.Agent == "" || c.Agent == older.Agent {
		c.Model = cmp.Or(c.Model, older.Model)
	}
	c.Agent = cmp.Or(c.Agent, older.Agent)
	c.Mode = cmp.Or(c.Mode, older.Mode)
	c.Effort = cmp.Or(c.Effort, older.Effort)
	return c
}

// Check refuses a mode that does not exist.
func (c Chosen) Check() error {
	if c.Mode != "" && !slices.Contains(state.Modes(), c.Mode) {
		return problem.InvalidParams.Errorf("unknown mode %q; use ask, edit, plan or auto", c.Mode)
	}
	return nil
}
