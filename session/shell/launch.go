package shell

import (
	"context"

	"agentls/session/boundary"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/terminal/sandbox"
)

// Launch is an agent's command, with the place where it is to run.
type Launch struct {
	// Action must be authorized first.
	Action policy.Action
	// Box is nil for a command that is not confined.
	Box *sandbox.Box
	// Outside tells that it is not confined, although there is a sandbox.
	Outside bool
	// Unexpected tells that the person would expect it to be, so that its approval must say so.
	Unexpected bool

	program *boundary.Program
}

// Launch decides where a command runs. With outside, the agent asks to leave the sandbox.
func (s *Shell) Launch(line string, outside bool) Launch {
	config, rules := s.Masks.Config, s.Masks.Rules()
	working := rules.Mode == state.ModeEdit
	launch := Launch{Action: policy.Action{Kind: policy.Shell, Target: line}}
	if err := boundary.Check(config.Env, config.Cwd, config.Settings.Sandbox, !working); err != nil {
		s.noSandbox(working && config.Settings.Sandbox.Enabled, err)
		return launch
	}
	unconfined := Launch{Action: launch.Action, Outside: true, Unexpected: working}
	launch.program = s.Place(rules, line, outside)
	if launch.program == nil {
		return unconfined
	}
	launch.Box = launch.program.Box
	if err := launch.Box.Check(); err != nil { // A rule hides the whole folder.
		s.noSandbox(working, err)
		return unconfined
	}
	launch.Action.Confined = working
	launch.Action.ReadOnly = launch.Box.ReadOnly
	return launch
}

// noSandbox tells the person once why commands ask, if they would expect them not to.
func (s *Shell) noSandbox(expected bool, why error) {
	if expected {
		s.NoticeOnce("sandbox", "No sandbox, so commands need approval: "+why.Error())
	}
}

// Detach tells that no call waits for the command, so that its servers are forwarded to the person.
func (l Launch) Detach() {
	if l.program != nil {
		l.program.Detach()
	}
}

// Blocked tells a model what the sandbox kept from a command that has ended, or returns "".
// It first waits for the answer to a question about a host that is still open.
func (l Launch) Blocked(ctx context.Context, output, wayOut string) string {
	if l.program == nil {
		return ""
	}
	l.program.Await(ctx)
	return l.program.Report(output, wayOut)
}
