package tui

import (
	"agentls/clients/conn"
	"agentls/clients/tui/keymap"
	"agentls/internal/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

// history is a walk through earlier prompts.
type history struct {
	// prompts are newest first, and nil until the walk's first step has fetched them.
	prompts []string
	// steps counts back from the text that was being typed, which is kept in stash.
	steps int
	stash state.Draft
}

func (a *app) up() {
	switch {
	case a.editor.MoveRows(-1, a.editorWidth()):
		a.typed()
	case a.editor.Empty() && len(a.queued) > 0:
		a.takeBack()
	case a.history.prompts != nil:
		a.recall(a.history.steps + 1)
	case a.composer != nil:
		before := a.editor.Text()
		conn.Go(a.client, api.ChatHistory, api.HistoryParams{SessionID: a.session.ID}, func(result api.HistoryResult, err error) {
			if a.report(err); a.history.prompts != nil || a.editor.Text() == before {
				a.history.prompts = result.Prompts
				a.recall(a.history.steps + 1)
			}
		})
	}
}

func (a *app) down() {
	if a.editor.MoveRows(1, a.editorWidth()) {
		a.typed()
	} else {
		a.recall(a.history.steps - 1)
	}
}

func (a *app) recall(steps int) {
	h := &a.history
	if steps < 0 || steps > len(h.prompts) {
		return
	}
	if h.steps == 0 {
		h.stash = a.editor.Draft()
	}
	if h.steps = steps; steps == 0 {
		a.editor.SetDraft(h.stash)
	} else {
		a.editor.SetText(h.prompts[steps-1])
	}
	a.edited, a.menu = true, menu{}
}

func (a *app) searchHistory() {
	if a.composer == nil {
		return
	}
	a.openPicker(&picker{
		title: "Earlier prompts",
		next:  keymap.SearchHistory,
		search: func(query string, found func([]state.Choice, error)) {
			conn.Go(a.client, api.ChatHistory, api.HistoryParams{SessionID: a.session.ID, Query: query}, func(result api.HistoryResult, err error) {
				var choices []state.Choice
				for _, prompt := range result.Prompts {
					choices = append(choices, state.Choice{Text: prompt, Label: safetext.Line(prompt[:min(len(prompt), 1000)])})
				}
				found(choices, err)
			})
		},
		choose: func(prompt string) {
			a.editor.SetText(prompt)
			a.edited = true
		},
	})
}
