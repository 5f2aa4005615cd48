package acp

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/clients/conn"
	"agentls/internal/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

// askForApprovals puts each new approval to the editor, and withdraws those that closed elsewhere.
func (b *bridge) askForApprovals() {
	for id, withdraw := range b.asking {
		if !slices.ContainsFunc(b.view.Approvals, func(a state.Approval) bool { return a.ID == id }) {
			withdraw()
			delete(b.asking, id)
		}
	}
	for _, approval := range b.view.Approvals {
		if b.asking[approval.ID] == nil {
			var ctx context.Context
			ctx, b.asking[approval.ID] = context.WithCancel(b.ctx)
			go b.ask(ctx, b.view.Session, approval)
		}
	}
}

// ask drops its errors: each means that the approval has closed, or still waits for another client.
func (b *bridge) ask(ctx context.Context, session state.Session, approval state.Approval) {
	call := sdk.ToolCallUpdate{ToolCallId: sdk.ToolCallId(approval.ItemID), Title: sdk.PatchSet(safetext.Text(approval.Title))}
	if approval.Command != "" {
		call.Content = sdk.PatchSet([]sdk.ToolCallContent{codeContent("sh", approval.Command)})
	}
	if len(approval.Diffs) > 0 {
		preview, err := conn.Call(ctx, b.client, api.ApprovalPreview, api.PreviewParams{SessionID: session.ID, ApprovalID: approval.ID})
		if err != nil {
			return
		}
		call.Content = sdk.PatchSet(diffContent(session.Cwd, preview.Files))
	}
	response, err := b.editor.RequestPermission(ctx, sdk.RequestPermissionRequest{
		SessionId: sdk.SessionId(session.ID), ToolCall: call, Options: permissionOptions(approval),
	})
	if err != nil {
		return
	}
	answer := state.Answer{OptionID: state.OptionDeny}
	if selected := response.Outcome.Selected; selected != nil {
		answer.OptionID = string(selected.OptionId)
	}
	_, _ = conn.Call(ctx, b.client, api.ApprovalRespond, api.RespondParams{SessionID: session.ID, ApprovalID: approval.ID, Answer: answer})
}

func permissionOptions(approval state.Approval) (options []sdk.PermissionOption) {
	offered := approval.Options
	if approval.Kind == state.ApprovalQuestion {
		offered = append(slices.Clone(offered), state.Option{ID: state.OptionDeny, Label: "Skip"})
	}
	kinds := map[string]sdk.PermissionOptionKind{
		state.OptionAllowSession: sdk.PermissionOptionKindAllowAlways,
		state.OptionAllowAlways:  sdk.PermissionOptionKindAllowAlways,
		state.OptionDeny:         sdk.PermissionOptionKindRejectOnce,
	}
	for _, option := range offered {
		options = append(options, sdk.PermissionOption{
			OptionId: sdk.PermissionOptionId(option.ID), Name: option.Label, Kind: cmp.Or(kinds[option.ID], sdk.PermissionOptionKindAllowOnce),
		})
	}
	return options
}

func diffContent(cwd string, files []state.FileChange) (content []sdk.ToolCallContent) {
	for _, file := range files {
		if path := absolute(cwd, file.Diff.Path); file.Diff.Created {
			content = append(content, sdk.ToolDiffContent(path, file.After))
		} else {
			content = append(content, sdk.ToolDiffContent(path, file.After, file.Before))
		}
	}
	return content
}
