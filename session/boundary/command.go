package boundary

import (
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/terminal/sandbox"
)

// Command is a line that an agent has agentls run.
type Command struct {
	Line string
	// Outside is the agent's wish to leave the sandbox.
	Outside bool
	// OfGuest tells that the agent's own process is confined.
	OfGuest bool
}

// Place returns where a command runs, or nil for outside. The rules still decide whether it may.
func (b *Boundary) Place(setup Setup, c Command) *Visit {
	switch mode := setup.Rules.Mode; {
	case mode == state.ModeAuto && c.OfGuest:
		return b.besideGuest(setup, c)
	case mode == state.ModeAuto, c.Outside:
		return nil
	case mode == state.ModeEdit:
		box := setup.box()
		setup.letWork(&box)
		setup.hideOthersSecrets(&box, c.Line)
		box.Shared = b.shared
		return newVisit(b, setup, box, c.Line)
	case setup.Rules.Judge(policy.Action{Kind: policy.Shell, Target: c.Line, ReadOnly: true}).Looks:
		return looking(setup, c.Line)
	}
	return nil
}

// besideGuest keeps a hosted agent from reaching through us what its own sandbox hides.
// Nobody is asked in mode auto, so only an allow rule lets its command out.
func (b *Boundary) besideGuest(setup Setup, c Command) *Visit {
	asking := setup.Rules
	asking.Mode = state.ModeAsk
	if c.Outside && asking.Judge(policy.Action{Kind: policy.Shell, Target: c.Line}).Decision == policy.Allow {
		return nil
	}
	box := setup.box()
	b.loosen(&box, setup.Rules)
	visit := newVisit(b, setup, box, c.Line)
	if c.Outside {
		visit.tell("Leaving the sandbox was denied, so this ran inside. In mode auto it takes an allow rule of the user's, such as shell(git push *).")
	}
	return visit
}

// loosen leaves a program all that the person can do, but for what is hidden or denied.
func (b *Boundary) loosen(box *sandbox.Box, rules policy.Rules) {
	rules.Ask = nil // An agent asks before it writes, and must then be able to.
	box.Loose, box.Protected = true, rules.Restricted(policy.Edit)
	if rules.DeniesHosts() {
		box.Shared = b.shared
	}
}
