package editor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"agentls/internal/safetext"
	"agentls/session/state"
)

// maxDiffLines is how much of a diff a message holds. A command is always shown whole.
const maxDiffLines = 30

// approvals returns those of the follower's turn.
func (f *follower) approvals() []state.Approval {
	return slices.DeleteFunc(slices.Clone(f.view.Approvals), func(a state.Approval) bool {
		i := f.view.ItemIndex(a.ItemID)
		return f.turnID == "" || i >= 0 && f.view.Items[i].TurnID != f.turnID
	})
}

// askAbout puts the approvals that are new to the person, and takes back those that have closed.
func (f *follower) askAbout(asked map[string]context.CancelFunc) {
	open := f.approvals()
	f.mu.Lock()
	f.waiting = open
	f.mu.Unlock()
	for id, takeBack := range asked {
		if !slices.ContainsFunc(open, func(a state.Approval) bool { return a.ID == id }) {
			takeBack()
			delete(asked, id)
		}
	}
	for _, approval := range open {
		if asked[approval.ID] == nil {
			ctx, takeBack := context.WithCancel(f.ctx)
			asked[approval.ID] = takeBack
			f.work.Go(func() { f.ask(ctx, approval) })
		}
	}
}

// ask leaves an approval waiting if the person closes the message, or the editor has no such messages.
func (f *follower) ask(ctx context.Context, approval state.Approval) {
	// The refusal comes first: Eglot interrupts typing with the first answer filled in, for Enter to take.
	options := choices(approval)
	refusal := slices.IndexFunc(options, func(o state.Option) bool { return o.ID == state.OptionDeny })
	options = slices.Concat(options[refusal:], options[:refusal])
	params := &protocol.ShowMessageRequestParams{Type: protocol.MessageTypeInfo, Message: safetext.Text(describe(approval))}
	for _, option := range options {
		params.Actions = append(params.Actions, protocol.MessageActionItem{Title: safetext.Text(option.Label)})
	}
	var picked protocol.MessageActionItem
	err := f.editor.ask(ctx, protocol.MethodWindowShowMessageRequest, params, &picked)
	switch i := slices.Index(params.Actions, picked); {
	case ctx.Err() != nil:
	case err != nil || i < 0:
		f.showMessage(protocol.MessageTypeWarning, "agentls waits: "+oneLine(approval.Title)+". Answer in the code actions, or in `agentls -c`.")
	default:
		if err := f.session.Respond(approval.ID, state.Answer{OptionID: options[i].ID}); err != nil {
			f.showMessage(protocol.MessageTypeWarning, err.Error())
		}
	}
}

// choices adds the way to dismiss a question.
func choices(approval state.Approval) []state.Option {
	if slices.ContainsFunc(approval.Options, func(o state.Option) bool { return o.ID == state.OptionDeny }) {
		return approval.Options
	}
	return append(slices.Clip(approval.Options), state.Option{ID: state.OptionDeny, Label: "Dismiss"})
}

func describe(approval state.Approval) string {
	parts := []string{approval.Title}
	if !strings.Contains(approval.Title, approval.Command) {
		parts = append(parts, approval.Command)
	}
	for _, diff := range approval.Diffs {
		lines := strings.Split(strings.TrimSuffix(diff.Patch, "\n"), "\n")
		if rest := len(lines) - maxDiffLines; rest > 0 {
			lines = append(lines[:maxDiffLines], fmt.Sprintf("… and %d more lines, which the code actions show", rest))
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	if approval.Freeform {
		parts = append(parts, "To answer in your own words, run `agentls -c`.")
	}
	return strings.Join(parts, "\n\n")
}

func (c *Commands) waitingApprovals() (waiting []state.Approval, following bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.followers {
		waiting = append(waiting, f.waiting...)
	}
	return waiting, len(c.followers) > 0
}

// turnActions let any editor answer and stop a turn, also one such as Helix that
// lacks window/showMessageRequest. The first of a menu is never a consent.
func (c *Commands) turnActions() (actions []protocol.CodeAction) {
	const kind = protocol.CodeActionKindQuickFix
	waiting, following := c.waitingApprovals()
	if len(waiting) > 0 {
		approval := waiting[0]
		actions = append(actions, action(kind, "Show in full: "+oneLine(approval.Title), commandShow, argument{ApprovalID: approval.ID}))
		for _, option := range choices(approval) {
			title := oneLine(option.Label) + ": " + oneLine(approval.Title)
			actions = append(actions, action(kind, title, commandRespond, argument{ApprovalID: approval.ID, OptionID: option.ID}))
		}
	}
	if following {
		actions = append(actions, action(protocol.CodeActionKindRefactor, "Stop agentls", commandStop, argument{}))
	}
	return actions
}

// showApproval opens the whole diff, command or question that waits.
func (c *Commands) showApproval(id string) error {
	waiting, _ := c.waitingApprovals()
	i := slices.IndexFunc(waiting, func(a state.Approval) bool { return a.ID == id })
	if i < 0 {
		return state.ReasonApprovalClosed.Errorf("this approval has been answered or cancelled")
	}
	name, text := "approval-"+id+".txt", describe(waiting[i])+"\n"
	if diffs := waiting[i].Diffs; len(diffs) > 0 {
		name, text = "approval-"+id+".diff", ""
		for _, diff := range diffs {
			text += fmt.Sprintf("--- %s\n+++ %[1]s\n%s", diff.Path, diff.Patch)
		}
	}
	if !c.showAsDocument(name, text) {
		c.showMessage(protocol.MessageTypeInfo, text)
	}
	return nil
}
