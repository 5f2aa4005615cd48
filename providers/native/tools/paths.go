package tools

import (
	"context"
	"slices"
	"strings"

	"agentls/session"
	"agentls/session/policy"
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

// request asks for a file by its resolved path. A rule against a link's own name,
// such as a .env that points elsewhere, holds too.
func (c Call) request(kind policy.Kind, path string) session.Request {
	actions := []policy.Action{{Kind: kind, Target: c.resolve(path)}}
	written := policy.Action{Kind: kind, Target: c.expandHome(path)}
	if verdict := c.Turn.Policy().Judge(written); verdict.Decision == policy.Deny || askedByRule(verdict) {
		actions = append(actions, written)
	}
	return session.Request{Actions: actions}
}

// refuseIfDenied lets a rule speak before anything is learnt about a file.
func (c Call) refuseIfDenied(ctx context.Context, kind policy.Kind, path string) (err error) {
	request, rules := c.request(kind, path), c.Turn.Policy()
	if slices.ContainsFunc(request.Actions, func(a policy.Action) bool { return rules.Judge(a).Decision == policy.Deny }) {
		_, err = c.Authorize(ctx, request)
	}
	return err
}

func askedByRule(v policy.Verdict) bool { return v.Decision == policy.Ask && len(v.Grants) == 0 }

func userNote(consent session.Consent) string {
	if consent.Note == "" {
		return ""
	}
	return "The user says: " + consent.Note
}
