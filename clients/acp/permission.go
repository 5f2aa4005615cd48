package acp

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/clients/conn"
	"agentls/internal/base/safetext"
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
// If the edit was revised elsewhere while the editor showed it, a consent is asked for again.
func (b *bridge) ask(ctx context.Context, session state.Session, approval state.Approval) {
	var shown []state.FileChange
	optionID := ""
	for optionID != state.OptionDeny {
		files, err := b.preview(ctx, session.ID, approval)
		if err != nil {
			return
		}
		if optionID != "" && slices.Equal(files, shown) {
			break
		}
		shown = files
		if optionID, err = b.requestPermission(ctx, session, approval, shown); err != nil {
			return
		}
	}
	answer := state.Answer{OptionID: optionID}
	params := api.RespondParams{SessionID: session.ID, ApprovalID: approval.ID, Answer: answer}
	_, _ = conn.Call(ctx, b.client, api.ApprovalRespond, params)
}

// preview returns what allowing an approval would write now.
func (b *bridge) preview(ctx context.Context, sessionID string, approval state.Approval) ([]state.FileChange, error) {
	if len(approval.Diffs) == 0 {
		return nil, nil
	}
	params := api.PreviewParams{SessionID: sessionID, ApprovalID: approval.ID}
	preview, err := conn.Call(ctx, b.client, api.ApprovalPreview, params)
	return preview.Files, err
}

func (b *bridge) requestPermission(
	ctx context.Context, session state.Session, approval state.Approval, files []state.FileChange,
) (optionID string, err error) {
	content := diffContent(session.Cwd, files)
	if approval.Command != "" && len(files) == 0 {
		content = append(content, codeContent("sh", approval.Command))
	}
	if approval.Reason != "" {
		content = append(content, codeContent("", approval.Reason))
	}
	if note := approval.Review.Note; note != "" {
		text := "Your note goes with the answer: " + safetext.Text(note)
		content = append(content, sdk.ToolContent(sdk.TextBlock(text)))
	}
	title := safetext.Text(approval.Title)
	call := sdk.ToolCallUpdate{ToolCallId: sdk.ToolCallId(approval.ItemID), Title: sdk.PatchSet(title)}
	if len(content) > 0 {
		call.Content = sdk.PatchSet(content)
	}
	response, err := b.editor.RequestPermission(ctx, sdk.RequestPermissionRequest{
		SessionId: sdk.SessionId(session.ID), ToolCall: call, Options: permissionOptions(approval),
	})
	if err != nil || response.Outcome.Selected == nil {
		return state.OptionDeny, err
	}
	return string(response.Outcome.Selected.OptionId), nil
}

func permissionOptions(approval state.Approval) (options []sdk.PermissionOption) {
	kinds := map[string]sdk.PermissionOptionKind{
		state.OptionAllowSession: sdk.PermissionOptionKindAllowAlways,
		state.OptionAllowEdits:   sdk.PermissionOptionKindAllowAlways,
		state.OptionAllowAlways:  sdk.PermissionOptionKindAllowAlways,
		state.OptionDeny:         sdk.PermissionOptionKindRejectOnce,
	}
	for _, option := range approval.Buttons() {
		options = append(options, sdk.PermissionOption{
			OptionId: sdk.PermissionOptionId(option.ID),
			Name:     option.Label,
			Kind:     cmp.Or(kinds[option.ID], sdk.PermissionOptionKindAllowOnce),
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
