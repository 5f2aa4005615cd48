package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"agentls/session"
	"agentls/session/policy"
	"agentls/session/secret"
)

const maxNearNames = 5

func (c Call) expandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return c.Turn.Env.Home() + path[1:]
	}
	return path
}

// resolve returns the absolute path that a model means.
func (c Call) resolve(path string) string { return c.Turn.Files.Resolve(c.expandHome(path)) }

// existing returns the path of the file that a model means, if it has written a name that only looks the same.
// It comes before the rules, which must judge the real name.
func (c Call) existing(path string) string { return c.Turn.Files.Existing(c.expandHome(path)) }

// withNearNames adds the likely names to the error about a file that does not exist. Any other comes back as it is.
func (c Call) withNearNames(path string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return fmt.Errorf("%w%s", err, c.nearNames(path))
}

// nearNames ends a sentence about a missing path. It gives only names that the model could read unasked.
func (c Call) nearNames(path string) string {
	rules := c.Turn.Rules()
	var names []string
	for _, name := range c.Turn.Files.Near(rules.Env, c.resolve(path)) {
		// Without Masked, a secret file is not allowed in any mode.
		if rules.Judge(policy.Action{Kind: policy.Read, Target: name}).Decision == policy.Allow {
			names = append(names, name)
		}
		if len(names) == maxNearNames {
			break
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; the nearest names are:\n" + strings.Join(names, "\n")
}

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
