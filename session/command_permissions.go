package session

import (
	"context"
	"slices"
	"strings"

	"agentls/session/state"
)

// permissions is the command that shows and revokes rules.
func permissions(call commandCall) (outcome, error) {
	granted, saved, err := call.ownRules()
	if err != nil {
		return outcome{}, err
	}
	if call.argument == "" {
		return outcome{notice: describeRules(call, granted, saved)}, nil
	}
	rule, ok := strings.CutPrefix(call.argument, "revoke ")
	if rule = strings.TrimSpace(rule); !ok || !slices.Contains(slices.Concat(granted, saved), rule) {
		return outcome{}, state.ReasonInvalidParams.Errorf(
			"use /permissions revoke RULE with a rule that you allowed in an approval; /permissions lists them")
	}
	if err := call.manager.store.RemoveRule(call.origin, rule); err != nil {
		return outcome{}, err
	}
	for _, s := range call.manager.openSessions() {
		if s.origin == call.origin {
			s.revoke(rule, s == call.Session)
		}
	}
	return outcome{notice: "Revoked " + rule}, nil
}

// revoke takes a saved rule from a turn that runs, and perhaps from the session's grants. It takes the lock.
func (s *Session) revoke(rule string, fromGrants bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isRule := func(other string) bool { return other == rule }
	if s.turn != nil {
		s.turn.saved = slices.DeleteFunc(s.turn.saved, isRule)
	}
	if fromGrants {
		s.grants = slices.DeleteFunc(s.grants, isRule)
		s.saveSoon()
	}
}

// ownRules returns the rules that the person allowed for this session, and always. It takes the lock.
func (s *Session) ownRules() (granted, saved []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	saved, err = s.manager.store.Rules(s.origin)
	return slices.Clone(s.grants), saved, err
}

func describeRules(call commandCall, granted, saved []string) string {
	lines := []string{modeNotice(call.Info())}
	section := func(heading string, rules []string) {
		if len(rules) > 0 {
			lines = append(lines, heading+":\n  "+strings.Join(rules, "\n  "))
		}
	}
	configured := call.survey(call.client, Chosen{}).Settings.Permissions
	section("Denied by the settings", configured.Deny)
	section("Always asked, by the settings", configured.Ask)
	section("Allowed by the settings", configured.Allow)
	section("Always allowed in this folder", saved)
	section("Allowed for this session", granted)
	switch {
	case len(lines) == 1:
		lines = append(lines, "No rules")
	case len(saved)+len(granted) > 0:
		lines = append(lines, "Take one back with /permissions revoke RULE")
	}
	return strings.Join(lines, "\n")
}

func revokeChoices(_ context.Context, call commandCall) (choices []state.Choice) {
	granted, saved, _ := call.ownRules() // The command itself reports a store that fails.
	for i, rule := range slices.Concat(saved, granted) {
		detail := "always, in this folder"
		if i >= len(saved) {
			detail = "for this session"
		}
		choices = append(choices, state.Choice{Text: "revoke " + rule, Label: "revoke " + rule, Detail: detail})
	}
	return matching(choices, call.argument)
}
