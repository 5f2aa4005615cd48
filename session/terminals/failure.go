package terminals

import (
	"cmp"

	"agentls/internal/base/guarded"
	"agentls/internal/base/problem"
	"agentls/internal/base/redact"
	"agentls/internal/base/settings"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/state"
)

// failure is the command that /fix would be about. Clients are shown it only with autofix.detect.
type failure struct {
	state.TerminalEvent
	terminal *hosted
	shell    string
	// endedIn is the shell's folder afterwards.
	endedIn string
}

// Fix returns the target for /fix: the command that has last failed in a session's terminals.
func (r *Registry) Fix(session Session, sender *client.Client) (Target, error) {
	if sender.Browser {
		return Target{}, problem.NoTerminal.Errorf("the web page does not reach your terminals; send /fix from there")
	}
	if err := r.checkAutofix(); err != nil {
		return Target{}, err
	}
	f := r.failureOf(session)
	if f == nil {
		return Target{}, problem.NoTerminal.Errorf(
			"nothing to fix: no command has failed in this session's terminals since the last success")
	}
	return f.target(false), nil
}

func (r *Registry) failureOf(session Session) *failure {
	return guarded.Get(&r.failures, func(all *map[Session]*failure) *failure { return (*all)[session] })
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
func (r *Registry) noteOutcome(session Session, f *failure) {
	if state.CutShort(*f.ExitCode) {
		return
	}
	if *f.ExitCode == 0 || r.checkAutofix() != nil {
		r.setFailure(session, nil, nil)
		return
	}
	config, err := session.Settings(f.terminal.owner)
	f.Command = redact.Mask(f.Command, config.Secrets())
	shown := f.shown(config, err)
	r.setFailure(session, f, shown)
	if shown != nil && config.Settings.Autofix.Suggest {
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

// takeFailure clears and returns a session's failure, if it is that of a terminal which has left.
func (r *Registry) takeFailure(session Session, t *hosted) (taken *failure) {
	r.failures.With(func(all *map[Session]*failure) {
		if f := (*all)[session]; f != nil && f.terminal == t {
			taken = f
			delete(*all, session)
			session.ShowFailure(nil)
		}
	})
	return taken
}

// moveFailure has a terminal's failure follow it to another session. On the way, either may be nil.
func (r *Registry) moveFailure(t *hosted, from, to Session) {
	f := r.takeFailure(from, t)
	t.status.With(func(now *status) {
		f, now.carried = cmp.Or(f, now.carried), nil
		if to == nil {
			now.carried = f
		}
	})
	if f != nil && to != nil {
		r.setFailure(to, f, f.shown(to.Settings(t.owner)))
	}
}

// shown returns the failure as clients get it under some settings, or nil.
func (f *failure) shown(config config.Config, broken error) *state.Failure {
	// Broken settings are reported elsewhere, and leave the default in force.
	if broken == nil && !config.Settings.Autofix.Detect {
		return nil
	}
	found := findings(f.Output, f.Cwd)
	if len(found) == 0 && f.endedIn != f.Cwd { // As after `cd sub && make`.
		found = findings(f.Output, f.endedIn)
	}
	secrets := config.Secrets()
	for i := range found {
		found[i].Message = redact.Mask(found[i].Message, secrets)
	}
	return &state.Failure{TerminalID: f.terminal.terminalID, Command: f.Command, ExitCode: *f.ExitCode, Findings: found}
}
