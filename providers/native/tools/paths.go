package tools

import (
	"context"
	"slices"
	"strings"

	"agentls/session"
	"agentls/session/policy"
	"agentls/session/secret"
)

func (c Call) expandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return c.Turn.Env.Home() + path[1:]
	}
	return path
}

// resolve returns the absolute path that a model means.
func (c Call) resolve(path string) string { return c.Turn.Files.Resolve(c.expandHome(path)) }

func (c Call) display(path string) string { return c.Turn.Files.Display(c.resolve(path)) }

func (c Call) request(kind policy.Kind, path string) session.Request {
	actions := c.Turn.FileActions(kind, c.expandHome(path))
	for i := range actions {
		actions[i].Masked = kind == policy.Read
	}
	return session.Request{Actions: actions}
}

// refuseIfDenied applies the deny rules early, before an error could reveal anything about a file.
func (c Call) refuseIfDenied(ctx context.Context, kind policy.Kind, path string) (err error) {
	request := c.request(kind, path)
	if slices.ContainsFunc(request.Actions, c.Turn.Rules().Denies) {
		_, err = c.Authorize(ctx, request)
	}
	return err
}

// masker returns the masker for a file's content.
func (c Call) masker(path string, content []byte) secret.Masker {
	return c.Turn.Masks.MaskerFor(c.expandHome(path), string(content))
}

func userNote(consent session.Consent) string {
	if consent.Note == "" {
		return ""
	}
	return "The user says: " + consent.Note
}
