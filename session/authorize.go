package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"agentls/session/policy"
	"agentls/session/review"
	"agentls/session/state"
	"agentls/session/workspace"
)

// ErrDenied is wrapped by the error of an action that a rule or a person refused.
// That error's text is written for the model.
var ErrDenied = errors.New("denied")

// Request is something that an agent wants to do.
type Request struct {
	// Actions must all be allowed. Most requests have one.
	Actions []policy.Action
	// Title replaces the question that would be made from the first action.
	Title string
	// Command is the running command that wants a host. The approval shows it.
	Command string
	// Edits are shown as diffs.
	Edits []workspace.Edit
	// Revisable lets the person accept a single edit by hunk, or change it first.
	Revisable bool
}

// FileActions asks for a file by its resolved path. A rule against a link's own name,
// such as a .env that points elsewhere, holds too.
func (t *Turn) FileActions(kind policy.Kind, path string) []policy.Action {
	actions := []policy.Action{{Kind: kind, Target: t.Files.Resolve(path)}}
	written := policy.Action{Kind: kind, Target: path}
	if v := t.Rules().Judge(written); v.Decision == policy.Deny || v.AskedByRule() || v.Decision > t.Rules().Judge(actions[0]).Decision {
		actions = append(actions, written)
	}
	return actions
}

// Consent is what a person added when they allowed a request.
type Consent struct {
	// Edits are the request's edits as they are to be applied.
	Edits []workspace.Edit
	// Revised tells that these are not the ones proposed.
	Revised bool
	// Note is for the model. It comes with a denial too.
	Note string
}

// Authorize is the gate that every action passes. It asks the person if mode and
// rules do not decide, and fails with ErrDenied or the error of ctx.
func (r *ToolRun) Authorize(ctx context.Context, request Request) (Consent, error) {
	for _, action := range request.Actions {
		if action.Kind == policy.Shell { // A hosted agent runs it itself.
			r.turn.watchOperands(action.Target, r.turn.Cwd)
		}
	}
	rules := r.turn.Rules()
	verdict := judge(rules, request.Actions)
	slog.Debug("judged", "item", r.itemID, "allowed", verdict.Decision == policy.Allow, "asks", verdict.Decision == policy.Ask)
	switch verdict.Decision {
	case policy.Allow:
		return Consent{Edits: request.Edits}, ctx.Err()
	case policy.Deny:
		return Consent{}, fmt.Errorf("%w: %s", ErrDenied, verdict.Reason)
	}
	asked := r.permission(rules, request, verdict.Grants)
	if err := r.wait(ctx, asked); err != nil {
		return Consent{}, err
	}
	if asked.answer.OptionID != state.OptionDeny {
		return asked.consent, nil
	}
	return Consent{Note: asked.answer.Text}, deniedByUser(asked.answer)
}

func deniedByUser(answer state.Answer) error {
	if answer.Text != "" {
		return fmt.Errorf("%w by the user, who says: %s", ErrDenied, answer.Text)
	}
	return fmt.Errorf("%w by the user", ErrDenied)
}

// judge returns the strictest verdict on the actions, with the grants of all that ask.
func judge(p policy.Rules, actions []policy.Action) policy.Verdict {
	all, grantable := policy.Verdict{Decision: policy.Allow}, true
	for _, action := range actions {
		switch verdict := p.Judge(action); verdict.Decision {
		case policy.Deny:
			return verdict
		case policy.Ask:
			all.Decision, all.Grants = policy.Ask, append(all.Grants, verdict.Grants...)
			grantable = grantable && len(verdict.Grants) > 0
		}
	}
	if !grantable {
		all.Grants = nil
	}
	return all
}

func (r *ToolRun) permission(rules policy.Rules, request Request, grants []string) *approval {
	a := &approval{request: request, grants: grants, passesNote: true}
	files, action := r.turn.Files, request.Actions[0]
	switch action.Kind {
	case policy.Shell:
		a.Kind, a.Title, a.Command = state.ApprovalCommand, "Run "+headline(action.Target), action.Target
		a.Heading = "Run this command?"
	case policy.Edit:
		a.Path = files.Display(action.Target)
		a.Kind, a.Title = state.ApprovalEdit, "Edit "+a.Path
		if len(request.Edits) == 1 && request.Edits[0].Created {
			a.Title = "Create " + a.Path
		}
	case policy.Read:
		a.Kind, a.Title = state.ApprovalTool, "Read "+files.Display(action.Target)
	case policy.Net:
		a.Kind, a.Title, a.Command = state.ApprovalHost, "Connect to "+hostName(action.Target), request.Command
	default:
		a.Kind, a.Title = state.ApprovalTool, "Use "+action.Target
	}
	if request.Title != "" {
		a.Title, a.Heading, a.Path = request.Title, "", ""
	}
	a.Revisable = request.Revisable && len(request.Edits) == 1
	if a.Revisable {
		a.review = review.Of(files, request.Edits[0])
	}
	for _, edit := range request.Edits {
		a.Diffs = append(a.Diffs, files.Diff(edit))
	}
	for _, action := range request.Actions {
		a.Reason = cmp.Or(a.Reason, rules.Why(action))
	}
	a.Options = permissionOptions(grants, action.Kind == policy.Edit && rules.WouldAllowAsEdits(request.Actions))
	if action.Kind == policy.Net { // People would take a plain "Allow" to last.
		a.Options[0].Label = "Allow once"
	}
	return a
}

func permissionOptions(grants []string, allEdits bool) []state.Option {
	options := []state.Option{{ID: state.OptionAllow, Label: "Allow"}}
	if len(grants) > 0 {
		options = append(options, state.Option{ID: state.OptionAllowSession, Label: "Allow for this session"})
		if allEdits {
			options = append(options, state.Option{ID: state.OptionAllowEdits, Label: "Allow all edits in this session"})
		}
		options = append(options, state.Option{ID: state.OptionAllowAlways, Label: "Always allow " + strings.Join(grants, ", ")})
	}
	return append(options, state.Option{ID: state.OptionDeny, Label: "Deny"})
}

// hostName leaves out the ports of the web.
func hostName(target string) string {
	if host, port, err := net.SplitHostPort(target); err == nil && (port == "80" || port == "443") {
		return host
	}
	return target
}
