package session

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"

	"agentls/internal/base/cut"
	"agentls/session/answers"
	"agentls/session/policy"
	"agentls/session/review"
	"agentls/session/shell"
	"agentls/session/state"
	"agentls/session/workspace"
)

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

// Consent is what a person added when they allowed a request.
type Consent struct {
	// Edits are the request's edits as they are to be applied.
	Edits []workspace.Edit
	// Revised tells that these are not the ones proposed.
	Revised bool
	// Note is for the model. It comes with a denial too.
	Note string
}

// RequestFor returns what must be authorized before a command runs.
func RequestFor(launch shell.Launch) Request {
	request := Request{Actions: []policy.Action{launch.Action}}
	if launch.Unexpected {
		request.Title = "Outside the sandbox, run " + cut.Headline(launch.Action.Target)
	}
	return request
}

// FileActions asks for a file by its resolved path. A rule against a link's own name,
// such as a .env that points elsewhere, holds too.
func (t *Turn) FileActions(kind policy.Kind, path string) []policy.Action {
	resolved := policy.Action{Kind: kind, Target: t.Files.Resolve(path)}
	written := policy.Action{Kind: kind, Target: path}
	rules := t.Rules()
	verdict := rules.Judge(written)
	if verdict.Restricted() || verdict.Decision > rules.Judge(resolved).Decision {
		return []policy.Action{resolved, written}
	}
	return []policy.Action{resolved}
}

// Authorize is the gate that every action passes. It asks the person if mode and
// rules do not decide, and fails with policy.ErrDenied or the error of ctx.
func (r *ToolRun) Authorize(ctx context.Context, request Request) (Consent, error) {
	for _, action := range request.Actions {
		if action.Kind == policy.Shell { // A hosted agent runs it without Shell.Run.
			r.turn.Edits.Expect(action.Target, r.turn.Cwd)
		}
	}
	rules := r.turn.Rules()
	verdict := judge(rules, request.Actions)
	slog.Debug("judged", "item", r.itemID,
		"allowed", verdict.Decision == policy.Allow, "asks", verdict.Decision == policy.Ask)
	switch verdict.Decision {
	case policy.Allow:
		return Consent{Edits: request.Edits}, ctx.Err()
	case policy.Deny:
		return Consent{}, fmt.Errorf("%w: %s", policy.ErrDenied, verdict.Reason)
	}
	asked := permission(r.turn.Files, rules, request, verdict.Grants)
	if err := r.wait(ctx, asked); err != nil {
		return Consent{}, err
	}
	if asked.answer.OptionID == state.OptionDeny {
		return Consent{Note: asked.answer.Text}, policy.DeniedByUser(asked.answer.Text)
	}
	return asked.consent, nil
}

// judge returns the strictest verdict on the actions, with the grants of all that ask.
func judge(rules policy.Rules, actions []policy.Action) policy.Verdict {
	all := policy.Verdict{Decision: policy.Allow}
	grantable := true
	for _, action := range actions {
		verdict := rules.Judge(action)
		switch verdict.Decision {
		case policy.Deny:
			return verdict
		case policy.Ask:
			all.Decision = policy.Ask
			all.Grants = append(all.Grants, verdict.Grants...)
			grantable = grantable && len(verdict.Grants) > 0
		}
	}
	if !grantable {
		all.Grants = nil
	}
	return all
}

// permission returns the approval that asks for a request.
func permission(files *workspace.Workspace, rules policy.Rules, request Request, grants []string) *approval {
	a := &approval{Approval: questionFor(files, request), request: request, judgedBy: rules, grants: grants}
	a.passesNote = true
	a.Revisable = request.Revisable && len(request.Edits) == 1
	if a.Revisable {
		a.review = review.Of(files, request.Edits[0])
	}
	for _, edit := range request.Edits {
		a.Diffs = append(a.Diffs, files.Diff(edit))
	}
	for _, action := range request.Actions {
		a.Reason = cmp.Or(a.Reason, rules.Judge(action).Why)
	}
	a.Options = answers.ForPermission(a.Kind, grants, rules.WouldAllowAsEdits(request.Actions))
	return a
}

func questionFor(files *workspace.Workspace, request Request) (a state.Approval) {
	target := request.Actions[0].Target
	switch request.Actions[0].Kind {
	case policy.Shell:
		a = state.Approval{Kind: state.ApprovalCommand, Title: "Run " + cut.Headline(target), Command: target}
		a.Heading = "Run this command?"
	case policy.Edit:
		path := files.Display(target)
		a = state.Approval{Kind: state.ApprovalEdit, Title: "Edit " + path, Path: path}
		if len(request.Edits) == 1 && request.Edits[0].Created {
			a.Title = "Create " + path
		}
	case policy.Read:
		a = state.Approval{Kind: state.ApprovalTool, Title: "Read " + files.Display(target)}
	case policy.Net:
		a = state.Approval{Kind: state.ApprovalHost, Title: "Connect to " + hostName(target), Command: request.Command}
	default:
		a = state.Approval{Kind: state.ApprovalTool, Title: "Use " + target}
	}
	if request.Title != "" {
		return state.Approval{Kind: a.Kind, Title: request.Title, Command: a.Command}
	}
	return a
}

// hostName leaves out the ports of the web.
func hostName(target string) string {
	if host, port, err := net.SplitHostPort(target); err == nil && (port == "80" || port == "443") {
		return host
	}
	return target
}
