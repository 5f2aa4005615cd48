package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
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
		return outcome{}, problem.InvalidParams.Errorf(
			"use /permissions revoke RULE with a rule that you allowed in an approval; /permissions lists them")
	}
	rules, err := call.place(call.client.Env).SavedRules(call.manager.store.Rules)
	if err != nil {
		return outcome{}, err
	}
	for _, each := range rules {
		if each.Rule != rule {
			continue
		}
		if err := call.manager.store.RemoveRule(each.Folder, each.Text); err != nil {
			return outcome{}, err
		}
		for _, s := range call.manager.openSessions() {
			if place := s.place(call.client.Env); slices.Contains(place.Folders(), each.Folder) {
				s.revoke(place.Grant(each.Text, each.Folder), false)
			}
		}
	}
	call.revoke(rule, true)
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

// savedRules returns the rules that the person allowed always, in the session's folder or above it in its repository.
func (s *Session) savedRules(env environ.Env) (rules []string, err error) {
	saved, err := s.place(env).SavedRules(s.manager.store.Rules)
	for _, each := range saved {
		rules = append(rules, each.Rule)
	}
	return rules, err
}

// ownRules returns the rules that the person allowed for this session, and always. It takes the lock.
func (call commandCall) ownRules() (granted, saved []string, err error) {
	call.mu.Lock()
	defer call.mu.Unlock()
	saved, err = call.savedRules(call.client.Env)
	return slices.Clone(call.grants), saved, err
}

// configuredRules returns the rules of the settings and the policy by their key, each with its source.
func configuredRules(call commandCall) (map[string][]string, error) {
	env := call.client.Env
	folder, err := settings.ReadFolder(env, call.place(env), call.manager.trusts)
	if err != nil {
		return nil, err
	}
	values, err := settings.Explain(env, folder, nil, call.manager.policyDir)
	rules := map[string][]string{}
	for _, value := range values {
		list, isList := value.Value.([]any)
		if !isList {
			list = []any{value.Value}
		}
		for _, rule := range list {
			rules[value.Key] = append(rules[value.Key], fmt.Sprintf("%v  from %s", rule, value.Source))
		}
	}
	for _, problem := range folder.Skipped {
		rules["skipped"] = append(rules["skipped"], problem.Message)
	}
	return rules, err
}

func describeRules(call commandCall, granted, saved []string) string {
	lines := []string{modeNotice(call.Info())}
	section := func(heading string, rules []string) {
		if len(rules) > 0 {
			lines = append(lines, heading+":\n  "+strings.Join(rules, "\n  "))
		}
	}
	configured, err := configuredRules(call)
	if err != nil {
		lines = append(lines, "The settings do not load: "+err.Error())
	}
	section("Denied by the settings", slices.Concat(configured["policy.deny"], configured["permissions.deny"]))
	section("Always asked, by the settings", configured["permissions.ask"])
	section("Allowed by the settings", configured["permissions.allow"])
	section("Always allowed in this folder", saved)
	section("Allowed for this session", granted)
	section("Warnings", configured["skipped"])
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
