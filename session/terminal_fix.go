package session

import (
	"cmp"
	"log/slog"

	"agentls/internal/base/problem"
	"agentls/internal/base/redact"
	"agentls/internal/base/settings"
	"agentls/session/state"
)

// failure is the command that /fix is about. Without autofix.detect no state.Failure shows it.
type failure struct {
	state.TerminalEvent
	terminal *hosted
	shell    string
}

// commandFinished sets or clears the failure. It takes the lock.
func (s *Session) commandFinished(f failure, cwd string) {
	if state.CutShort(*f.ExitCode) {
		return
	}
	var kept *failure
	var shown *state.Failure
	var suggest bool
	if *f.ExitCode != 0 && s.manager.checkAutofix() == nil {
		// Broken settings are reported elsewhere, and leave the default in force.
		config, err := s.manager.terminalConfig(s, f.terminal.owner)
		secrets := config.Secrets()
		kept, f.Command = &f, redact.Mask(f.Command, secrets)
		if err != nil || config.Settings.Autofix.Detect {
			shown, suggest = describeFailure(f, cwd, secrets), config.Settings.Autofix.Suggest
		}
	}
	s.mu.Lock()
	s.failure = kept
	s.describe(func(info *state.Session) { info.Failure = shown })
	s.mu.Unlock()
	if suggest {
		s.suggestFix(&f)
	}
}

// checkAutofix tells why the system-wide policy lets no failure reach a model.
func (m *Manager) checkAutofix() error {
	policy, err := settings.LoadPolicy(m.policyDir)
	if err == nil && !policy.AllowAutofix {
		return problem.Forbidden.Errorf("the policy in %s does not allow /fix; ask your administrator", m.policyDir)
	}
	return err
}

func describeFailure(f failure, cwd string, secrets []string) *state.Failure {
	found := findings(f.Output, f.Cwd)
	if len(found) == 0 && cwd != f.Cwd { // As after `cd sub && make`.
		found = findings(f.Output, cwd)
	}
	for i := range found {
		found[i].Message = redact.Mask(found[i].Message, secrets)
	}
	return &state.Failure{TerminalID: f.terminal.terminalID, Command: f.Command, ExitCode: *f.ExitCode, Findings: found}
}

// forgetFailure clears the failure if it is that of a terminal which has left. It takes the lock.
func (s *Session) forgetFailure(t *hosted) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure != nil && s.failure.terminal == t {
		s.failure = nil
		s.describe(func(info *state.Session) { info.Failure = nil })
	}
}

// suggestFix asks for a fix unless that would get in the person's way. It takes the lock.
func (s *Session) suggestFix(f *failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.view.Session.Status != state.SessionIdle || !s.view.Draft.Empty() {
		return
	}
	p := &prompt{Prompt: Prompt{Text: "/fix"}, itemID: newID(), client: f.terminal.owner, aim: aim{suggested: true}}
	if err := s.enqueueFix(p); err != nil {
		slog.Warn("cannot suggest a fix", "session", s.id, "error", err)
	}
}

// sendFix runs /fix. It takes the lock.
func (s *Session) sendFix(p *prompt) (state.Sent, error) {
	if err := s.manager.checkAutofix(); err != nil {
		return state.Sent{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return state.Sent{ItemID: p.itemID}, s.enqueueFix(p)
}

func (s *Session) enqueueFix(p *prompt) error {
	if s.failure == nil {
		return problem.NoTerminal.Errorf("nothing to fix: no command has failed in this session's terminals since the last success")
	}
	p.fix, p.terminal, p.window = s.failure, s.failure.terminal, s.failure.terminal.owner
	s.describe(func(info *state.Session) { info.Title = cmp.Or(info.Title, headline("Fix "+p.fix.Command)) })
	return s.enqueue(p)
}

// concludeFix makes it plain when a turn that was to fix a command offered none.
func (s *Session) concludeFix(turn *Turn) {
	if turn.prompt.fix != nil && !turn.prompt.proposed {
		s.notice(turn.ID, state.ItemDone, "No fix was proposed for the terminal")
	}
}
