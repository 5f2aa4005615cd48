package session

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/abridged"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/workspace"
)

const (
	maxRewriteBytes = 100 << 10
	// rewriteContext is how many bytes on each side of a selection the model sees.
	rewriteContext = 12 << 10

	rewriteSystem = "You rewrite the selected part of a file as the user instructs. Your whole reply is put in place of the selection, " +
		"so give the new text alone: no explanation, no code fence, no tags, and nothing from before or after the selection. " +
		"Keep the file's indentation and style. If the selection is empty, write what is to be inserted there."
)

// Answerer is an Agent that can also give one answer, without tools and outside any session.
type Answerer interface {
	// Answer fails if the answer is not whole.
	Answer(ctx context.Context, config Config, system, prompt string) (string, error)
}

// Selection is part of a document, with the text around it.
type Selection struct {
	// Path is empty for a document that is no file.
	Path                string
	Before, Text, After string
}

// Rewrite is Session.Rewrite for a client that has no session.
func (m *Manager) Rewrite(ctx context.Context, client *Client, cwd string, chosen Chosen, selection Selection, instruction string) (string, error) {
	cwd, err := realFolder(cwd)
	if err != nil {
		return "", err
	}
	return (&Session{manager: m, cwd: cwd, origin: cwd, chosen: chosen}).Rewrite(ctx, client, selection, instruction)
}

// Rewrite returns the text to put in place of a selection. The transcript stays as it is.
func (s *Session) Rewrite(ctx context.Context, client *Client, selection Selection, instruction string) (string, error) {
	switch {
	case strings.TrimSpace(instruction) == "":
		return "", problem.InvalidParams.Errorf("the instruction is empty; say what should change")
	case len(selection.Text)+len(instruction) > maxRewriteBytes:
		return "", problem.TooLarge.Errorf("a rewrite takes up to %d KiB; select less, or ask in the chat", maxRewriteBytes>>10)
	}
	g := s.survey(client, Chosen{})
	if _, able := g.agent.(Answerer); !able && g.Settings.Agent != NativeAgent {
		g = s.survey(client, Chosen{Agent: NativeAgent})
	}
	agent, able := g.agent.(Answerer)
	if g.err != nil || !able {
		return "", cmp.Or(g.err, problem.NoModel.Errorf("a rewrite needs a model for the native agent; set one"))
	}
	rules := s.rulesOutsideTurn(g.Config)
	rules.Deny = g.Settings.Permissions.Deny
	if err := selection.check(rules); err != nil {
		return "", err
	}
	document := selection.Before + selection.Text + selection.After
	s.learn(rules, selection.Path, document)
	masker := s.masker(g.Config, rules)
	shown, err := selection.masked(masker)
	if err != nil {
		return "", err
	}
	reply, err := agent.Answer(ctx, g.Config, rewriteSystem, shown.prompt(s.manager.hub.Open(s.cwd, nil), masker.Mask(instruction)))
	if err != nil {
		return "", err
	}
	text, err := selection.fit(reply)
	if err != nil {
		return "", err
	}
	text = workspace.Plain(masker.Restore(selection.Text, text))
	if masker.Check(document, selection.Before+text+selection.After) != nil {
		return "", problem.Failed.Errorf("the model's text holds a mask in place of a secret, so nothing changed; leave that line out of the selection")
	}
	if err := selection.checkWhole(text, instruction); err != nil {
		return "", err
	}
	return text, nil
}

// masked returns the selection as the model may see it.
func (s Selection) masked(masker secret.Masker) (Selection, error) {
	shown := Selection{Path: s.Path, Before: masker.Mask(s.Before), Text: masker.Mask(s.Text), After: masker.Mask(s.After)}
	if shown.Before+shown.Text+shown.After != masker.Mask(s.Before+s.Text+s.After) {
		return Selection{}, problem.Forbidden.Errorf("the selection starts or ends inside a secret; select all of it or none")
	}
	return shown, nil
}

// checkWhole refuses a reply that only stands for part of the selection. The person gets such text by quoting it.
func (s Selection) checkWhole(text, instruction string) error {
	for line := range strings.Lines(text) {
		if quoted := strings.TrimSpace(line); strings.Contains(instruction, quoted) {
			text = strings.Replace(text, quoted, "", 1)
		}
	}
	edit := workspace.Edit{Path: s.Path, Before: []byte(s.Before + s.Text + s.After), After: []byte(s.Before + text + s.After)}
	if finding, found := errors.AsType[abridged.Finding](abridged.Check(edit)); found {
		return problem.Failed.Errorf("the model's text holds %s, so nothing changed; ask again, "+
			"or quote that line in the instruction if you want it", finding.What)
	}
	return nil
}

// check asks nothing, since the person has asked for this very edit. They may not know that the text around it is sent too.
func (s Selection) check(rules policy.Rules) error {
	if err := checkShown(rules, s.Path, false); err != nil {
		return problem.Forbidden.Errorf("cannot rewrite in %s: %v", filepath.Base(s.Path), err)
	}
	if verdict := rules.Judge(policy.Action{Kind: policy.Edit, Target: s.Path}); s.Path != "" && verdict.Decision == policy.Deny {
		return problem.Forbidden.Errorf("%s", verdict.Reason)
	}
	return nil
}

func (s Selection) prompt(files *workspace.Workspace, instruction string) string {
	name := "an unnamed document"
	if s.Path != "" {
		name = files.Display(files.Resolve(s.Path))
	}
	before, after := s.Before[max(0, len(s.Before)-rewriteContext):], s.After[:min(len(s.After), rewriteContext)]
	document := strings.ToValidUTF8(workspace.Plain(before+"<selection>"+s.Text+"</selection>"+after), "")
	return "This is " + name + ":\n\n" + document + "\n\nRewrite the text between the selection tags: " + instruction
}

// fit takes off what models wrap a reply in, and ends it as the selection ends.
func (s Selection) fit(reply string) (string, error) {
	old, text := workspace.Plain(s.Text), strings.Trim(workspace.Plain(reply), "\n")
	if strings.TrimSpace(text) == "" {
		return "", problem.Failed.Errorf("the model gave no text, so nothing changed; ask again")
	}
	lines := strings.Split(text, "\n")
	if n := len(lines); n >= 2 && isFence(lines[0]) && isFence(lines[n-1]) && !isFence(old) {
		text = strings.Join(lines[1:n-1], "\n")
	}
	text = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(text, "<selection>"), "</selection>"), "\n")
	if strings.Trim(old, "\n") == "" {
		return text + old, nil
	}
	start, end := len(old)-len(strings.TrimLeft(old, "\n")), len(strings.TrimRight(old, "\n"))
	return old[:start] + text + old[end:], nil
}

func isFence(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") }
