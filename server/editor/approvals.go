package editor

import (
	"context"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/session/state"
)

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

// ask puts an approval to the person. If its edit was revised elsewhere meanwhile, a consent is asked for again.
func (f *follower) ask(ctx context.Context, approval state.Approval) {
	for {
		shown, err := f.asReviewed(approval)
		if err != nil { // It has closed.
			return
		}
		optionID := f.prompt(ctx, shown)
		if optionID == "" {
			return
		}
		_, now := f.findWaiting(approval.ID)
		if optionID != state.OptionDeny && now != nil && !sameEdit(now.Review, shown.Review) {
			approval = *now
			continue
		}
		if err := f.session.Respond(approval.ID, state.Answer{OptionID: optionID}); err != nil {
			f.showMessage(protocol.MessageTypeWarning, err.Error())
		}
		return
	}
}

// prompt returns no option if the person closes the message, or the editor has no such messages.
func (f *follower) prompt(ctx context.Context, approval state.Approval) (optionID string) {
	// The refusal comes first: Eglot interrupts typing with the first answer filled in, so a stray Enter gives it.
	options := approval.Buttons()
	refusal := slices.IndexFunc(options, func(o state.Option) bool { return o.ID == state.OptionDeny })
	options = slices.Concat(options[refusal:], options[:refusal])
	message := safetext.Text(describe(approval))
	params := &protocol.ShowMessageRequestParams{Type: protocol.MessageTypeInfo, Message: message}
	for _, option := range options {
		params.Actions = append(params.Actions, protocol.MessageActionItem{Title: safetext.Text(option.Label)})
	}
	var picked protocol.MessageActionItem
	err := f.editor.ask(ctx, protocol.MethodWindowShowMessageRequest, params, &picked)
	i := slices.Index(params.Actions, picked)
	switch {
	case ctx.Err() != nil:
	case err != nil || i < 0:
		const advice = ". Answer in the code actions, or in `agentls -c`."
		f.showMessage(protocol.MessageTypeWarning, "agentls waits: "+oneLine(approval.Title)+advice)
	default:
		return options[i].ID
	}
	return ""
}

func (c *Actions) waitingApprovals() (waiting []state.Approval, following bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.followers {
		waiting = append(waiting, f.waiting...)
	}
	return waiting, len(c.followers) > 0
}

// findWaiting returns an open approval as it now stands, and its follower.
func (c *Actions) findWaiting(id string) (*follower, *state.Approval) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.followers {
		for _, approval := range f.waiting {
			if approval.ID == id {
				return f, &approval
			}
		}
	}
	return nil, nil
}

// turnActions let any editor answer and stop a turn, also one such as Helix that
// lacks window/showMessageRequest. The first action allows nothing, since a menu preselects it.
func (c *Actions) turnActions() (actions []protocol.CodeAction) {
	const kind = protocol.CodeActionKindQuickFix
	waiting, following := c.waitingApprovals()
	if len(waiting) > 0 {
		approval, about := waiting[0], oneLine(title(waiting[0]))
		actions = append(actions, action(kind, "Show in full: "+about, commandShow, argument{ApprovalID: approval.ID}))
		for _, option := range approval.Buttons() {
			label := oneLine(option.Label) + ": " + about
			answer := argument{ApprovalID: approval.ID, OptionID: option.ID}
			actions = append(actions, action(kind, label, commandRespond, answer))
		}
	}
	if following {
		actions = append(actions, action(protocol.CodeActionKindRefactor, "Stop agentls", commandStop, argument{}))
	}
	return actions
}

// showApproval opens the whole diff, command or question that waits.
func (c *Actions) showApproval(id string) error {
	f, waiting := c.findWaiting(id)
	if waiting == nil {
		return problem.ApprovalClosed.Errorf("this approval has been answered or cancelled")
	}
	approval, err := f.asReviewed(*waiting)
	if err != nil {
		return err
	}
	name, text := "approval-"+id+".txt", describe(approval)+"\n"
	if diffs := approval.Diffs; len(diffs) > 0 {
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
