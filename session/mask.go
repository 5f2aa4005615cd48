package session

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/project"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/workspace"
	"agentls/terminal"
)

// Masker returns a masker for the secrets as they are now. It takes the lock.
func (t *Turn) Masker() secret.Masker {
	t = t.root()
	return t.session.masker(t.Config, t.Rules())
}

// Mask returns a text without the project's and the client's secrets. It takes the lock.
func (t *Turn) Mask(text string) string {
	if text == "" {
		return ""
	}
	// A search may show lines of another project's .env.
	for path, lines := range secret.Quoted(text) {
		t.root().session.learn(t.Rules(), t.Files.Resolve(path), lines)
	}
	return t.Masker().Mask(text)
}

// MaskerFor is Masker for showing a file. If that is a secret file, it knows the values in this text of it,
// which may be unsaved, or lie outside the workspace. It takes the lock.
func (t *Turn) MaskerFor(path, text string) secret.Masker {
	t.root().session.learn(t.Rules(), path, text)
	return t.Masker()
}

// CheckMasks returns an error if a new text has a mask that the old one lacks. It takes the lock.
func (t *Turn) CheckMasks(old, text string) error {
	if !secret.MayHoldMask(text) {
		return nil
	}
	return t.Masker().Check(old, text)
}

func (s *Session) learn(rules policy.Rules, path, text string) {
	if path != "" && rules.Secrecy(path) == policy.SecretFile {
		s.secrets.Learn(path, workspace.Plain(text))
	}
}

func (s *Session) masker(config Config, rules policy.Rules) secret.Masker {
	files, checkouts := rules.ProjectSecrets(), []policy.Rules{rules}
	// A worktree's commands can read the checkout that it was made from.
	for _, folder := range []string{s.origin, inMainCheckout(s.origin, config.Env.Home())} {
		if folder != "" && folder != s.cwd {
			rules.Root = folder
			files, checkouts = append(files, rules.ProjectSecrets()...), append(checkouts, rules)
		}
	}
	freed := func(path string) bool {
		return slices.ContainsFunc(checkouts, func(checkout policy.Rules) bool { return checkout.Frees(path) })
	}
	s.secrets.LearnAround(s.cwd, config.Env)
	return s.secrets.Masker(files, freed, valuesOf(config))
}

// inMainCheckout returns the folder that stands for dir in the main checkout, or "" if dir is in no linked worktree.
func inMainCheckout(dir, home string) string {
	top := project.Top(dir, home)
	if top == "" {
		return ""
	}
	main := project.MainCheckout(top)
	if main == "" {
		return ""
	}
	return filepath.Join(main, strings.TrimPrefix(dir, top))
}

// rulesOutsideTurn returns what frees a secret where no turn has a policy. It takes the lock.
func (s *Session) rulesOutsideTurn(config Config) policy.Rules {
	saved, _ := s.savedRules(config.Env) // Without them, more is masked.
	s.mu.Lock()
	defer s.mu.Unlock()
	return policy.Rules{Root: s.cwd, Home: config.Env.Home(), Env: config.Env, Allow: slices.Concat(config.Settings.Permissions.Allow, saved, s.grants)}
}

// maskerOutsideTurn takes the lock.
func (s *Session) maskerOutsideTurn(config Config) secret.Masker {
	return s.masker(config, s.rulesOutsideTurn(config))
}

// valuesOf returns the client's variables that hold secrets.
func valuesOf(config Config) (values []secret.Value) {
	for _, entry := range config.Env {
		if name, value, _ := strings.Cut(entry, "="); secret.Variable(name, value) {
			values = append(values, secret.Value{Name: name, Text: value})
		}
	}
	for _, key := range config.Keys() {
		values = append(values, secret.Value{Name: "API_KEY", Text: key})
	}
	return values
}

// runMasked runs a command and masks its output in each form.
func (m *Manager) runMasked(ctx context.Context, command terminal.Command, masker func() secret.Masker) (terminal.Result, error) {
	before := masker()
	command.Filter = before.Writer
	// Colours may split a secret, so the plain text is masked again.
	if command.Live != nil {
		live := before.Stream(command.Live)
		defer live.Flush()
		command.Live = live.Add
	}
	result, err := m.runner.Run(ctx, command)
	if result.Output != "" {
		result.Output = masker().Mask(result.Output) // The command may have made new secrets.
	}
	return result, err
}
