package tui

import (
	"maps"
	"slices"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/state"
)

// question returns what the dock should show: the oldest approval, else the answer to a warning.
func (a *app) question() *question {
	if len(a.approvals) > 0 {
		approval := a.approvals[0]
		return &question{
			Approval: approval, subject: a.subject, review: a.composer.Review(approval.ID),
			answer: func(answer state.Answer) { a.respond(approval.ID, answer) },
		}
	}
	for _, warning := range a.session.Warnings {
		if q := a.warned[warning]; q != nil && q.ID != "" {
			return q
		}
	}
	return nil
}

// respond leaves the ticks and the note to the review, which it publishes first.
func (a *app) respond(approvalID string, answer state.Answer) {
	a.flushDraft()
	params := api.RespondParams{SessionID: a.session.ID, ApprovalID: approvalID, Answer: answer}
	conn.Go(a.client, api.ApprovalRespond, params, func(_ api.Null, err error) {
		if err == nil {
			return
		}
		if !problem.Is(err, problem.ApprovalClosed) {
			a.dock.answered = false
		}
		a.report(err)
	})
}

// showWarnings prints each new warning, and asks about those that can be settled here.
func (a *app) showWarnings() {
	before := len(a.warned)
	maps.DeleteFunc(a.warned, func(warning problem.Problem, _ *question) bool {
		return !slices.Contains(a.session.Warnings, warning)
	})
	oneSettled := len(a.warned) < before
	for _, warning := range a.session.Warnings {
		if q, known := a.warned[warning]; known {
			if q != nil && oneSettled { // Settings that are trusted now may name more models.
				a.offerDialog(warning)
			}
			continue
		}
		a.warned[warning] = nil
		if warning.Reason == problem.SessionNotFound { // It would take no command, not even /new.
			a.print(a.look().Warning("This session was deleted"))
			a.client.Open(conn.Target{}, a.report)
			continue
		}
		if !asksFirst(warning) {
			a.print(a.look().Warning(warning.Message))
		}
		if warning.Remedy != "" {
			a.offerDialog(warning)
		}
	}
}

// asksFirst tells that a warning's question says it all. The warning is printed only if it is left standing.
func asksFirst(warning problem.Problem) bool { return warning.Skipped && warning.Remedy != "" }

// leave withdraws a warning's question.
func (a *app) leave(warning problem.Problem) {
	if asksFirst(warning) {
		a.print(a.look().Warning(warning.Message))
	}
	a.ask(warning, nil)
}

// ask makes a question the answer to a warning; nil withdraws it.
func (a *app) ask(warning problem.Problem, q *question) {
	a.warned[warning] = q
	a.dock.show(a.question(), a.editor.Empty())
}

// offerDialog fetches a warning's dialog. An empty question stands in until that arrives.
func (a *app) offerDialog(warning problem.Problem) {
	awaited := &question{}
	a.warned[warning] = awaited
	params := api.DialogParams{SessionID: a.session.ID, Reason: warning.Reason}
	conn.Go(a.client, api.SetupDialog, params, func(dialog api.Dialog, err error) {
		a.report(err)
		switch {
		case a.warned[warning] != awaited:
			return
		case asksFirst(warning) && (err != nil || dialog.Declined):
			a.leave(warning)
			return
		case len(dialog.Options) == 0:
			return
		}
		q := &question{
			Approval: state.Approval{ID: string(warning.Reason), Kind: state.ApprovalQuestion, Title: dialog.Title},
			remark:   dialog.Text,
			dismiss:  func() { a.leave(warning) },
		}
		for _, option := range dialog.Options {
			q.Options = append(q.Options, state.Option{ID: option.ID, Label: option.Label})
			q.details = append(q.details, option.Detail)
		}
		if dialog.Decline != "" {
			q.Options = append(q.Options, state.Option{ID: state.OptionDeny, Label: dialog.Decline})
			q.details = append(q.details, "")
		}
		q.answer = func(answer state.Answer) {
			chosen := func(option state.SetupOption) bool { return option.ID == answer.OptionID }
			if i := slices.IndexFunc(dialog.Options, chosen); i >= 0 {
				a.chooseOption(dialog.Options[i], dialog.KeyPrompt, dialog.Done)
				return
			}
			if dialog.DeclineID != "" {
				a.chooseOption(state.SetupOption{ID: dialog.DeclineID}, "", "")
			}
			q.dismiss()
		}
		a.ask(warning, q)
	})
}

// chooseOption leaves the question in the dock; it goes with its warning, once the choice has worked.
func (a *app) chooseOption(option state.SetupOption, keyPrompt, done string) {
	choose := func(key string) { a.sendChoice(state.SetupChoice{OptionID: option.ID, Key: key}, done) }
	if !option.NeedsKey {
		choose("")
		return
	}
	a.dock.answered = false
	a.openPicker(&picker{title: option.Label + " · " + keyPrompt, choose: choose})
}

func (a *app) sendChoice(choice state.SetupChoice, done string) {
	params := api.SetupChooseParams{SessionID: a.session.ID, SetupChoice: choice}
	conn.Go(a.client, api.SetupChoose, params, func(_ api.Null, err error) {
		a.dock.answered = false
		if problem.Is(err, problem.NoKeyring) {
			choice.InFile = true
			a.offerFile(problem.From(err), func() { a.sendChoice(choice, done) })
			return
		}
		a.report(err)
		if err == nil && done != "" {
			a.print(a.look().Remark(done))
		}
	})
}

// offerFile asks whether a key that no keyring takes may go into a private file.
func (a *app) offerFile(offer problem.Problem, agreed func()) {
	a.print(a.look().Warning(offer.Message))
	answers := []state.Choice{{Text: state.OptionAllow, Label: offer.Remedy}, {Text: state.OptionDeny, Label: "Cancel"}}
	a.openPicker(&picker{
		title:  "Keep the key in a private file?",
		search: func(_ string, found func([]state.Choice, error)) { found(answers, nil) },
		choose: func(answer string) {
			if answer == state.OptionAllow {
				agreed()
			}
		},
	})
}
