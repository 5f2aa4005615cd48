package session

import (
	"context"

	"agentls/session/boundary"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/terminal/sandbox"
)

// Launch is a command of an agent's, with the place where it is to run.
type Launch struct {
	// Request is what must be authorized first.
	Request Request
	// Box is nil for a command that is not confined.
	Box *sandbox.Box
	// Outside tells that it is not, although there is a sandbox.
	Outside bool

	visit *boundary.Visit
}

// Launch decides where an agent's command runs.
func (t *Turn) Launch(line string, outside bool) Launch {
	action, rules := policy.Action{Kind: policy.Shell, Target: line}, t.Rules()
	unconfined := Launch{Request: Request{Actions: []policy.Action{action}}}
	working := rules.Mode == state.ModeEdit
	if err := boundary.Check(t.Env, t.Cwd, t.Settings.Sandbox, !working); err != nil {
		t.noSandbox(working && t.Settings.Sandbox.Enabled, err)
		return unconfined
	}
	unconfined.Outside = true
	if working {
		// Clients shorten a title that starts with "Run".
		unconfined.Request.Title = "Outside the sandbox, run " + headline(line)
	}
	g := gate{t.root().session, t.Config}
	ofGuest := t.Settings.Agent != NativeAgent && t.Info.NoSandbox == ""
	visit := g.boundary().Place(g.setup(rules), boundary.Command{Line: line, Outside: outside, OfGuest: ofGuest})
	if visit == nil {
		return unconfined
	}
	if err := visit.Box.Check(); err != nil { // A rule hides the whole folder.
		t.noSandbox(working, err)
		return unconfined
	}
	action.Confined, action.ReadOnly = working, visit.Box.ReadOnly
	return Launch{Request: Request{Actions: []policy.Action{action}}, Box: visit.Box, visit: visit}
}

// noSandbox tells the person once why commands ask, if they would expect them not to.
func (t *Turn) noSandbox(expected bool, why error) {
	if expected {
		t.NoticeOnce("sandbox", "No sandbox, so commands need approval: "+why.Error())
	}
}

// Detach tells that no call waits for the command, so that its servers are forwarded to the person.
func (l Launch) Detach() {
	if l.visit != nil {
		l.visit.Detach()
	}
}

// Blocked tells a model what the sandbox kept from a command that has ended, or returns "".
// It first waits for the answer to a question about a host that is still open.
func (l Launch) Blocked(ctx context.Context, output, wayOut string) string {
	if l.visit == nil {
		return ""
	}
	l.visit.Await(ctx)
	return l.visit.Report(output, wayOut)
}

// Confine returns the place for a hosted agent's process in the settings' mode, or why there is none.
func (seat Seat) Confine(c Config, guest boundary.Guest) (boundary.Confinement, error) {
	g := gate{seat.session, c}
	rules := g.idle().Rules()
	rules.Mode = c.Mode
	setup := g.setup(rules)
	setup.Shown = nil // Other sessions may share the process.
	return g.boundary().Admit(setup, guest)
}
