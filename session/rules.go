package session

import (
	"slices"
	"sync"

	"agentls/internal/base/guarded"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/consult"
	"agentls/session/masks"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/shell"
)

// rules gathers those of the settings, the folder's saved ones and the session's own.
func (l *locked) rules(cfg config.Config, saved []string) policy.Rules {
	s, env, set := l.session, cfg.Env, cfg.Settings.Permissions
	spills := shell.SpillRule(s.manager.store.Folder(s.id))
	rules := policy.Rules{
		Root: s.cwd, Home: env.Home(), Env: env, Mode: l.view.Session.Mode,
		Own:   append(env.OwnDirs(), set.Granting...),
		Allow: slices.Concat(set.Allow, saved, l.record.Grants, []string{spills}),
		Ask:   set.Ask,
		Deny:  set.Deny,

		Borrowed: set.Borrowed,
	}
	if consult.Is(l.record.Values) {
		return consult.Rules(rules)
	}
	return rules
}

func (l *locked) rulesOf(turn *Turn) policy.Rules {
	rules := l.rules(turn.Config, l.savedRules)
	rules.Mode = turn.work.prompt.Target.Limit(rules.Mode)
	return rules
}

func (s *Session) rulesOutsideTurn(cfg config.Config) policy.Rules {
	saved, _ := s.Folder().SavedRules(cfg.Env) // They only allow, so it is safe to go on without them.
	return guarded.Get(&s.state, func(l *locked) policy.Rules { return l.rules(cfg, saved) })
}

// Mask returns what keeps secrets out of the texts that a client is shown, outside a turn.
// It looks for the secrets once, at its first use.
func (s *Session) Mask(c *client.Client) func(text string) string {
	masker := sync.OnceValue(func() secret.Masker {
		cfg, _, _ := s.Folder().Resolve(c.Env, config.Chosen{}) // Broken settings leave the usual secrets known.
		return s.masks(cfg).Masker()
	})
	return func(text string) string { return masker().Mask(text) }
}

func (s *Session) masks(cfg config.Config) masks.Masks {
	return masks.Masks{
		Config: cfg, Memory: &s.secrets, Origin: s.origin, Files: s.manager.hub.Open(s.cwd, nil),
		Rules: func() policy.Rules { return s.rulesOutsideTurn(cfg) },
	}
}

// Grants returns the rules that the person allowed for this session.
func (s *Session) Grants() []string {
	return guarded.Get(&s.state, func(l *locked) []string { return slices.Clone(l.record.Grants) })
}

// Revoke takes back a rule that the person allowed, for this session or always. It counts at once in every session.
func (s *Session) Revoke(c *client.Client, rule string) error {
	removed, err := s.Folder().RemoveRule(c.Env, rule)
	for _, other := range s.manager.openSessions() {
		place := other.Folder().Place(c.Env)
		for _, saved := range removed {
			if slices.Contains(place.Folders(), saved.Folder) {
				there := place.Grant(saved.Text, saved.Folder)
				other.state.With(func(l *locked) { l.savedRules = without(l.savedRules, there) })
			}
		}
	}
	if err != nil {
		return err
	}
	s.state.With(func(l *locked) {
		l.savedRules = without(l.savedRules, rule)
		l.record.Grants = without(l.record.Grants, rule)
		l.saveSoon()
	})
	return nil
}

func without(rules []string, rule string) []string {
	return slices.DeleteFunc(rules, func(other string) bool { return other == rule })
}
