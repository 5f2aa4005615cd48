package tui

import (
	"errors"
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
		if q := a.warned[warning]; q != nil {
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
		if fault, _ := errors.AsType[problem.Problem](err); fault.Reason != problem.ApprovalClosed {
			a.dock.answered = false
		}
		a.report(err)
	})
}

// heedWarnings prints each new warning, and asks about those that can be settled here.
func (a *app) heedWarnings() {
	maps.DeleteFunc(a.warned, func(warning problem.Problem, _ *question) bool { return !slices.Contains(a.session.Warnings, warning) })
	for _, warning := range a.session.Warnings {
		if _, known := a.warned[warning]; known {
			continue
		}
		a.warned[warning] = nil
		if warning.Reason == problem.SessionNotFound { // It would take no command, not even /new.
			a.print(a.look().Warning("This session was deleted"))
			a.switchTo(conn.Target{})
			continue
		}
		a.print(a.look().Warning(warning.Message))
		switch warning.Reason { // The others are only shown.
		case problem.Untrusted:
			a.askToTrust(warning)
		case problem.NoModel:
			a.offerSetup(warning)
		}
	}
}

// ask makes a question the answer to a warning; nil withdraws it.
func (a *app) ask(warning problem.Problem, q *question) {
	if q != nil {
		q.ID, q.Kind, q.dismiss = string(warning.Reason), state.ApprovalQuestion, func() { a.ask(warning, nil) }
	}
	a.warned[warning] = q
	a.dock.show(a.question(), a.editor.Empty())
}

func (a *app) askToTrust(warning problem.Problem) {
	a.ask(warning, &question{
		Approval: state.Approval{
			Title:   "Trust this folder's settings?",
			Options: []state.Option{{ID: state.OptionAllow, Label: "Trust them as they are now"}, {ID: state.OptionDeny, Label: "Go on without them"}},
		},
		remark: "They can run programs, and choose where prompts go.",
		answer: func(answer state.Answer) {
			if a.ask(warning, nil); answer.OptionID == state.OptionAllow {
				conn.Go(a.client, api.FolderTrust, api.TrustParams{Cwd: a.session.Cwd}, func(_ api.TrustResult, err error) { a.report(err) })
			}
		},
	})
}

func (a *app) offerSetup(warning problem.Problem) {
	conn.Go(a.client, api.SetupOptions, a.sessionParams(), func(found api.SetupOptionsResult, err error) {
		if a.report(err); len(found.Options) == 0 {
			return
		}
		q := &question{
			Approval: state.Approval{Title: "Choose who answers"},
			remark:   "The choice is remembered. For a tour without a model, run: agentls demo",
		}
		for _, option := range found.Options {
			q.Options, q.details = append(q.Options, state.Option{ID: option.ID, Label: option.Label}), append(q.details, option.Detail)
		}
		q.answer = func(answer state.Answer) {
			a.setUp(found.Options[slices.IndexFunc(found.Options, func(o state.SetupOption) bool { return o.ID == answer.OptionID })])
		}
		a.ask(warning, q)
	})
}

// setUp leaves the question in the dock; it goes with its warning, once the choice has worked.
func (a *app) setUp(option state.SetupOption) {
	choose := func(key string) {
		params := api.SetupChooseParams{SessionID: a.session.ID, OptionID: option.ID, Key: key}
		conn.Go(a.client, api.SetupChoose, params, func(_ api.Null, err error) {
			a.dock.answered = false
			a.report(err)
		})
	}
	if !option.NeedsKey {
		choose("")
		return
	}
	a.dock.answered = false
	a.openPicker(&picker{title: option.Label + ": paste the API key", choose: choose})
}
