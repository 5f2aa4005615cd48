package terminals

import (
	"agentls/internal/base/guarded"
	"agentls/internal/base/problem"
	"agentls/internal/base/redact"
	"agentls/internal/base/settings"
	"agentls/session/state"
)

// failure is the command that /fix would be about. Clients are shown it only with autofix.detect.
type failure struct {
	state.TerminalEvent
	terminal *hosted
	shell    string
}

// Fix returns the target for /fix: the command that has last failed in a session's terminals.
func (r *Registry) Fix(session Session) (Target, error) {
	if err := r.checkAutofix(); err != nil {
		return Target{}, err
	}
	f := guarded.Get(&r.failures, func(all *map[Session]*failure) *failure { return (*all)[session] })
	if f == nil {
		return Target{}, problem.NoTerminal.Errorf(
			"nothing to fix: no command has failed in this session's terminals since the last success")
	}
	return f.target(false), nil
}

func (f *failure) target(suggested bool) Target {
	return Target{Owner: f.terminal.owner, terminal: f.terminal, fix: &fix{failure: f, suggested: suggested}}
}

// checkAutofix tells why the policy lets no failure reach a model, or returns nil.
func (r *Registry) checkAutofix() error {
	policy, err := settings.LoadPolicy(r.PolicyDir)
	if err == nil && !policy.AllowAutofix {
		return problem.Forbidden.Errorf("the policy in %s does not allow /fix; ask your administrator", r.PolicyDir)
	}
	return err
}

// noteOutcome makes a command that has ended the session's failure, or clears that after a success.
func (r *Registry) noteOutcome(after status, f failure) {
	session := after.session
	if state.CutShort(*f.ExitCode) {
		return
	}
	if *f.ExitCode == 0 || r.checkAutofix() != nil {
		r.setFailure(session, nil, nil)
		return
	}
	config, err := session.Settings(f.terminal.owner)
	secrets := config.Secrets()
	f.Command = redact.Mask(f.Command, secrets)
	// Broken settings are reported elsewhere, and leave the default in force.
	if err == nil && !config.Settings.Autofix.Detect {
		r.setFailure(session, &f, nil)
		return
	}
	r.setFailure(session, &f, f.shown(after.cwd, secrets))
	if config.Settings.Autofix.Suggest {
		session.SuggestFix(f.target(true))
	}
}

func (r *Registry) setFailure(session Session, f *failure, shown *state.Failure) {
	r.failures.With(func(all *map[Session]*failure) {
		if *all == nil {
			*all = map[Session]*failure{}
		}
		delete(*all, session)
		if f != nil {
			(*all)[session] = f
		}
		session.ShowFailure(shown)
	})
}

// forgetFailure clears a session's failure if it is that of a terminal which has left.
func (r *Registry) forgetFailure(session Session, t *hosted) {
	r.failures.With(func(all *map[Session]*failure) {
		if f := (*all)[session]; f != nil && f.terminal == t {
			delete(*all, session)
			session.ShowFailure(nil)
		}
	})
}

// shown returns the failure as clients get it. The shell has ended up in cwd.
func (f *failure) shown(cwd string, secrets []string) *state.Failure {
	found := findings(f.Output, f.Cwd)
	if len(found) == 0 && cwd != f.Cwd { // As after `cd sub && make`.
		found = findings(f.Output, cwd)
	}
	for i := range found {
		found[i].Message = redact.Mask(found[i].Message, secrets)
	}
	return &state.Failure{TerminalID: f.terminal.terminalID, Command: f.Command, ExitCode: *f.ExitCode, Findings: found}
}
