package tools

import (
	"context"
	"encoding/json"

	"agentls/session"
	"agentls/session/policy"
)

// Path returns the absolute path that the call's "path" argument means, or "".
func (c Call) Path() string {
	var args struct{ Path string }
	if json.Unmarshal([]byte(c.Arguments), &args) != nil || args.Path == "" {
		return ""
	}
	return c.resolve(args.Path)
}

// Paths returns the absolute paths of the files that a call names.
func (c Call) Paths() (paths []string) {
	if path := c.Path(); path != "" {
		return []string{path}
	}
	for _, part := range c.Parts() {
		paths = append(paths, part.Path)
	}
	return paths
}

// heedRules authorizes an action that needs no approval, unless a deny or ask rule names it or it reads a secret file.
func (c Call) heedRules(ctx context.Context, action policy.Action) (err error) {
	rules := c.Turn.Rules()
	isSecret := action.Kind == policy.Read && rules.Secrecy(action.Target) != policy.Public
	if verdict := rules.Judge(action); verdict.Decision == policy.Deny || verdict.AskedByRule() || isSecret {
		_, err = c.Authorize(ctx, session.Request{Actions: []policy.Action{action}})
	}
	return err
}
