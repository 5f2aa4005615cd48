// Package rewrite has a model rewrite a selection in one answer, without tools and outside any turn.
package rewrite

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/session/abridged"
	"agentls/session/config"
	"agentls/session/masks"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/state"
	"agentls/session/workspace"
)

const (
	maxBytes = 100 << 10
	// around is how many bytes on each side of a selection the model sees.
	around = 12 << 10

	system = "You rewrite the selected part of a file as the user instructs. " +
		"Your whole reply is put in place of the selection, so give the new text alone: " +
		"no explanation, no code fence, no tags, and nothing from before or after the selection. " +
		"Keep the file's indentation and style. If the selection is empty, write what is to be inserted there."
)

// Model is an agent that can give one answer.
type Model interface {
	// Answer fails if the answer is not whole.
	Answer(ctx context.Context, config config.Config, system, prompt string) (string, error)
}

// Selection is part of a document, with the text around it.
type Selection struct {
	// Path is empty for a document that is no file.
	Path                string
	Before, Text, After string
}

// Check refuses a request that no model need see.
func (s Selection) Check(instruction string) error {
	switch {
	case strings.TrimSpace(instruction) == "":
		return problem.InvalidParams.Errorf("the instruction is empty; say what should change")
	case len(s.Text)+len(instruction) > maxBytes:
		return problem.TooLarge.Errorf("a rewrite takes up to %d KiB; select less, or ask in the chat", maxBytes>>10)
	}
	return nil
}

// Rewrite returns the text to put in place of the selection.
func (s Selection) Rewrite(ctx context.Context, model Model, secrets masks.Masks, instruction string) (string, error) {
	if err := s.checkRules(secrets); err != nil {
		return "", err
	}
	document := s.with(s.Text)
	masker := secrets.MaskerFor(s.Path, document)
	shown, err := s.masked(masker)
	if err != nil {
		return "", err
	}
	reply, err := model.Answer(ctx, secrets.Config, system, shown.prompt(secrets.Files, masker.Mask(instruction)))
	if err != nil {
		return "", err
	}
	text, err := s.fit(reply, instruction)
	if err != nil {
		return "", err
	}
	text = workspace.Plain(masker.Restore(s.Text, text))
	if masker.Check(document, s.with(text)) != nil {
		return "", problem.Failed.Errorf("the model's text holds a mask in place of a secret, so nothing changed; " +
			"leave that line out of the selection")
	}
	if err := s.checkWhole(text, instruction); err != nil {
		return "", err
	}
	return text, nil
}

// with returns the document with a text in place of the selection.
func (s Selection) with(text string) string { return s.Before + text + s.After }

// checkRules asks nothing, since the person has asked for this very edit.
// A secret file is still refused: they may not know that the text around the selection is sent too.
func (s Selection) checkRules(secrets masks.Masks) error {
	if s.Path == "" {
		return nil
	}
	if err := secrets.CheckShown(s.Path, false); err != nil {
		return problem.Forbidden.Errorf("cannot rewrite in %s: %v", filepath.Base(s.Path), err)
	}
	rules := secrets.Rules()
	rules.Mode = state.ModeAsk // Plan mode holds back the agent, not the person.
	if verdict := rules.Judge(policy.Action{Kind: policy.Edit, Target: s.Path}); verdict.Decision == policy.Deny {
		return problem.Forbidden.Errorf("%s", verdict.Reason)
	}
	return nil
}

// masked returns the selection as the model may see it.
func (s Selection) masked(masker secret.Masker) (Selection, error) {
	shown := Selection{s.Path, masker.Mask(s.Before), masker.Mask(s.Text), masker.Mask(s.After)}
	if shown.with(shown.Text) != masker.Mask(s.with(s.Text)) {
		return shown, problem.Forbidden.Errorf("the selection starts or ends inside a secret; select all of it or none")
	}
	return shown, nil
}

// checkWhole refuses a reply with a line such as "// the rest is unchanged", unless the instruction quotes that line.
func (s Selection) checkWhole(text, instruction string) error {
	for line := range strings.Lines(text) {
		if quoted := strings.TrimSpace(line); strings.Contains(instruction, quoted) {
			text = strings.Replace(text, quoted, "", 1)
		}
	}
	edit := workspace.Edit{Path: s.Path, Before: []byte(s.with(s.Text)), After: []byte(s.with(text))}
	if finding, found := errors.AsType[abridged.Finding](abridged.Check(edit)); found {
		return problem.Failed.Errorf("the model's text holds %s, so nothing changed; ask again, "+
			"or quote that line in the instruction if you want it", finding.What)
	}
	return nil
}

func (s Selection) prompt(files *workspace.Workspace, instruction string) string {
	name := "an unnamed document"
	if s.Path != "" {
		name = files.Display(files.Resolve(s.Path))
	}
	before, after := cut.Tail(s.Before, around), cut.Head(s.After, around)
	document := strings.ToValidUTF8(workspace.Plain(before+"<selection>"+s.Text+"</selection>"+after), "")
	return "This is " + name + ":\n\n" + document + "\n\nRewrite the text between the selection tags: " + instruction
}
