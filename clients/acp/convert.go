package acp

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"go.lsp.dev/uri"

	"agentls/internal/base/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

func sendParams(request sdk.PromptRequest) api.SendParams {
	params := api.SendParams{SessionID: string(request.SessionId)}
	attach := func(attachment state.Attachment) { params.Attachments = append(params.Attachments, attachment) }
	for _, block := range request.Prompt {
		switch {
		case block.Text != nil:
			params.Text += block.Text.Text
		case block.Image != nil:
			image := block.Image
			attach(state.Attachment{Kind: state.AttachmentImage, Data: image.Data, MimeType: image.MimeType})
		case block.ResourceLink != nil && filePath(block.ResourceLink.Uri) != "":
			params.Text += block.ResourceLink.Name
			attach(state.Attachment{Kind: state.AttachmentFile, Path: filePath(block.ResourceLink.Uri)})
		case block.ResourceLink != nil:
			params.Text += block.ResourceLink.Uri
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			if text := block.Resource.Resource.TextResourceContents; text.Text != "" {
				attach(state.Attachment{Kind: state.AttachmentFile, Path: filePath(text.Uri), Text: text.Text})
			}
		case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
			blob := block.Resource.Resource.BlobResourceContents
			attach(state.Attachment{Kind: state.AttachmentFile, Path: filePath(blob.Uri), Data: blob.Blob})
		}
	}
	return params
}

// filePath returns the path of a file URI, or "".
func filePath(raw string) string {
	if parsed, err := uri.Parse(raw); err == nil && parsed.IsFile() {
		return parsed.FsPath()
	}
	return ""
}

func absolute(cwd, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(cwd, path)
}

func modeState(current state.Mode) *sdk.SessionModeState {
	modes := &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(current)}
	for _, mode := range state.Modes() {
		available := sdk.SessionMode{Id: sdk.SessionModeId(mode), Name: string(mode)}
		modes.AvailableModes = append(modes.AvailableModes, available)
	}
	return modes
}

func toolTitle(tool state.Tool) string {
	title := tool.Heading()
	if tool.Outside {
		title = "Outside the sandbox: " + title
	}
	return safetext.Text(title)
}

func toolUpdate(cwd string, item state.Item) sdk.SessionUpdate {
	var content []sdk.ToolCallContent
	for _, diff := range item.Tool.Diffs {
		content = append(content, codeContent("diff", diff.Patch))
	}
	for _, e := range item.Tool.Errors {
		content = append(content, codeContent("", e.String()))
	}
	if item.Text != "" {
		content = append(content, codeContent("", item.Text))
	}
	var locations []sdk.ToolCallLocation
	for _, place := range item.Tool.Locations {
		location := sdk.ToolCallLocation{Path: absolute(cwd, place.Path)}
		if place.Line > 0 {
			location.Line = new(int64(place.Line))
		}
		locations = append(locations, location)
	}
	kind := map[state.ToolKind]sdk.ToolKind{
		state.ToolRead: sdk.ToolKindRead, state.ToolSearch: sdk.ToolKindSearch,
		state.ToolEdit: sdk.ToolKindEdit, state.ToolCommand: sdk.ToolKindExecute,
	}[item.Tool.Kind]
	status := map[state.ItemStatus]sdk.ToolCallStatus{
		state.ItemPending: sdk.ToolCallStatusPending, state.ItemRunning: sdk.ToolCallStatusInProgress,
		state.ItemDone: sdk.ToolCallStatusCompleted,
	}[item.Status]
	return sdk.UpdateToolCall(sdk.ToolCallId(item.ID),
		sdk.WithUpdateTitle(toolTitle(*item.Tool)), sdk.WithUpdateKind(cmp.Or(kind, sdk.ToolKindOther)),
		sdk.WithUpdateStatus(cmp.Or(status, sdk.ToolCallStatusFailed)),
		sdk.WithUpdateContent(content), sdk.WithUpdateLocations(locations))
}

func planUpdate(plan []state.PlanStep) sdk.SessionUpdate {
	statuses := map[state.ItemStatus]sdk.PlanEntryStatus{
		state.ItemRunning: sdk.PlanEntryStatusInProgress, state.ItemDone: sdk.PlanEntryStatusCompleted,
	}
	entries := make([]sdk.PlanEntry, len(plan))
	for i, step := range plan {
		status := cmp.Or(statuses[step.Status], sdk.PlanEntryStatusPending)
		entries[i] = sdk.PlanEntry{Content: step.Text, Priority: sdk.PlanEntryPriorityMedium, Status: status}
	}
	return sdk.UpdatePlan(entries...)
}

// An editor draws all text as markdown, so plain text travels in code blocks.

func codeContent(language, text string) sdk.ToolCallContent {
	return sdk.ToolContent(sdk.TextBlock(safetext.Fenced(language, safetext.Text(text))))
}

func noticeUpdate(text string) sdk.SessionUpdate {
	return sdk.UpdateAgentMessageText("\n" + safetext.Fenced("", text) + "\n")
}

// listChoices stands in for a picker.
func listChoices(command string, choices []state.Choice) sdk.SessionUpdate {
	var list strings.Builder
	for _, choice := range choices {
		fmt.Fprintf(&list, "%s%s  %s\n", command, choice.Text, choice.Detail)
	}
	return noticeUpdate(cmp.Or(list.String(), "There is nothing to choose from"))
}
