package acp

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/session"
	"agentls/session/policy"
	"agentls/session/state"
)

// permit answers an agent's request for permission by our rules. The agent is told "once"
// whatever the person chose, so that it asks again and our rules stay in charge.
func (x *exchange) permit(ctx context.Context, asked sdk.RequestPermissionRequest) (any, error) {
	allow := pick(asked.Options, sdk.PermissionOptionKindAllowOnce, sdk.PermissionOptionKindAllowAlways)
	defer x.holdSteering()()
	x.mu.Lock()
	asked.ToolCall.Status = sdk.PatchSet(sdk.ToolCallStatusPending)
	if c := x.calls[asked.ToolCall.ToolCallId]; c != nil && c.finished {
		delete(x.calls, asked.ToolCall.ToolCallId)
	}
	c := x.track(asked.ToolCall)
	if c.ours && c.actsItself() {
		c.ours = false
		x.track(asked.ToolCall)
	}
	x.showProposal(c)
	run := c.run
	ours, title := c.ours, cmp.Or(x.describe(c).Title, c.title)
	request := x.request(c)
	// A check's error can reveal a file's text, so an edit that a rule denies is not checked.
	refused := !ours && !slices.ContainsFunc(request.Actions, x.turn.Rules().Denies) && x.refuseDamage(c)
	x.mu.Unlock()
	switch {
	case ours:
		return allow, nil // Our tool authorizes itself as it runs.
	case refused:
		return pick(asked.Options, sdk.PermissionOptionKindRejectOnce), nil
	}

	consent, err := run.Authorize(ctx, request)
	if err == nil && request.Actions[0].Kind == policy.Shell {
		_, err = run.OfferToSave(ctx)
	}
	if err == nil {
		x.beforeEdits(ctx, request.Edits)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if consent.Note != "" {
		x.remark("About " + title + ": " + consent.Note)
	}
	switch {
	case err == nil:
		for _, action := range request.Actions {
			x.allowed[actionKey(action)] = true
		}
		return allow, nil
	case errors.Is(err, policy.ErrDenied):
		run.Describe(func(tool *state.Tool) {
			tool.Summary = "denied"
			tool.Denied = true
		})
		x.finish(c, state.ItemCancelled, err.Error())
		return pick(asked.Options, sdk.PermissionOptionKindRejectOnce), nil
	}
	x.finish(c, state.ItemCancelled, "")
	return pick(nil), nil
}

// showProposal puts the plan for which an agent would leave its plan mode into the transcript, as a reply.
// The card has only the call's title. It expects the lock.
func (x *exchange) showProposal(c *call) {
	if c.kind != sdk.ToolKindSwitchMode {
		return
	}
	plan, _ := field[string](c.input, "plan")
	if plan = cmp.Or(plan, c.output()); plan != "" {
		x.closeStream()
		reply := x.turn.Stream(state.ItemAssistant)
		reply.Write(plan)
		reply.Close()
	}
}

// actionKey keeps the fields of an action that are the same whether the agent carries it out or we do.
func actionKey(action policy.Action) policy.Action {
	return policy.Action{Kind: action.Kind, Target: action.Target, Confined: action.Confined}
}

// pick selects an option of the first of these kinds that is offered, or else cancels.
func pick(options []sdk.PermissionOption, kinds ...sdk.PermissionOptionKind) sdk.RequestPermissionResponse {
	for _, kind := range kinds {
		if i := slices.IndexFunc(options, func(o sdk.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
			return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(options[i].OptionId)}
		}
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}
}

// request puts a call in the terms of our rules. One that does not say what it
// acts on counts as a tool, which no rule about files or commands can allow.
func (x *exchange) request(c *call) (request session.Request) {
	request.Edits = slices.Concat(c.edits, c.fragments)
	onPaths := func(kind policy.Kind) {
		for _, path := range c.paths() {
			request.Actions = append(request.Actions, x.turn.FileActions(kind, path)...)
		}
	}
	line := c.command()
	switch {
	case line != "":
		dir, _ := field[string](c.input, "workdir", "cwd")
		request.Actions = []policy.Action{{
			Kind: policy.Shell, Target: x.inFolder(cmp.Or(dir, x.cwd), line),
			// The process counts, not the mode, which may have changed since it started.
			Confined: x.process.place.Tight, OtherShell: runtime.GOOS == "windows",
		}}
	case c.tool().Kind == state.ToolEdit, len(request.Edits) > 0:
		onPaths(policy.Edit)
		if len(request.Actions) == 0 {
			request.Actions = []policy.Action{
				{Kind: policy.Edit, Target: x.turn.Cwd}, {Kind: policy.Tool, Target: c.tool().Name},
			}
			request.Title = c.title
		} else if c.kind != sdk.ToolKindEdit || len(c.paths()) > 1 {
			request.Title = c.title
		}
	case c.kind == sdk.ToolKindRead, c.kind == sdk.ToolKindSearch:
		onPaths(policy.Read)
	}
	if len(request.Actions) == 0 {
		request.Actions = []policy.Action{{Kind: policy.Tool, Target: cmp.Or(c.name, c.title, "unnamed")}}
		request.Title = c.title
	}
	return request
}

// authorize applies the rules to what the agent asks us to do. It returns the item that it shows.
// That is nil if the agent shows its own: when it was just permitted this action, or only reads.
func (x *exchange) authorize(ctx context.Context, tool state.Tool, request session.Request) (*session.ToolRun, error) {
	first := actionKey(request.Actions[0])
	rules := x.turn.Rules()
	notAllowed := func(a policy.Action) bool { return rules.Judge(a).Decision != policy.Allow }
	free := !slices.ContainsFunc(request.Actions, notAllowed)
	x.mu.Lock()
	quiet := x.allowed[first] || first.Kind == policy.Read && free
	delete(x.allowed, first)
	if !quiet {
		x.closeStream()
	}
	x.mu.Unlock()
	if quiet {
		return nil, nil
	}
	run := x.turn.StartTool(tool)
	if _, err := run.Authorize(ctx, request); err != nil {
		run.Describe(func(tool *state.Tool) { tool.Denied = errors.Is(err, policy.ErrDenied) })
		run.Finish(state.ItemCancelled, err.Error())
		return nil, err
	}
	return run, nil
}

// finishRun closes the item that authorize may have shown.
func finishRun(run *session.ToolRun, err error) {
	switch {
	case run == nil:
	case err != nil:
		run.Finish(state.ItemFailed, err.Error())
	default:
		run.Finish(state.ItemDone, "")
	}
}
