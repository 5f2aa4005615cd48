package tui

import (
	"slices"
	"strings"

	"agentls/clients/conn"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/keymap"
	"agentls/internal/base/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

// history is a walk through earlier prompts. It loses neither the text that it started from nor an edit on the way.
type history struct {
	// stops are the text that was being typed, and then the earlier ones, newest first.
	stops []state.Draft
	at    int
	// recalled has each stop's text as it was before any edit.
	recalled []string
	fetched  bool
}

// insert adds stops at an index.
func (h *history) insert(index int, stops ...state.Draft) {
	if h.stops == nil {
		h.stops, h.recalled = make([]state.Draft, 1), make([]string, 1)
	}
	texts := make([]string, len(stops))
	for i, stop := range stops {
		texts[i] = stop.Text
	}
	h.stops = slices.Insert(h.stops, index, stops...)
	h.recalled = slices.Insert(h.recalled, index, texts...)
}

// aside returns the text that the walk started from, unless what is shown now has all of it.
func (h *history) aside(shown state.Draft) state.Draft {
	if h.at == 0 || len(h.stops[0].Attachments) == 0 && strings.Contains(shown.Text, h.stops[0].Text) {
		return state.Draft{}
	}
	return h.stops[0]
}

// draft returns what the server is to keep. During a walk that includes the text which was put aside,
// so that it outlasts this client.
func (a *app) draft() state.Draft {
	shown := a.editor.Draft()
	aside := a.history.aside(shown)
	switch {
	case aside.Empty():
		return shown
	case shown.Empty() || shown.Text == a.history.recalled[a.history.at]:
		return aside
	}
	aside.Text += "\n\n"
	return state.Draft{
		Text: aside.Text + shown.Text, Cursor: len(aside.Text) + shown.Cursor,
		Attachments: slices.Concat(aside.Attachments, shown.Attachments),
	}
}

func (a *app) up() {
	h := &a.history
	switch {
	case a.editor.MoveRows(-1, a.editorWidth()):
		a.typed()
	case a.editor.Empty() && len(a.queued) > 0:
		a.takeBack()
	case h.fetched || h.at+1 < len(h.stops):
		a.recall(h.at + 1)
	case a.inSession():
		a.fetchHistory()
	}
}

func (a *app) fetchHistory() {
	h, before := &a.history, a.editor.Text()
	params := api.HistoryParams{SessionID: a.session.ID}
	conn.Go(a.client, api.ChatHistory, params, func(result api.HistoryResult, err error) {
		a.report(err)
		if err != nil || !h.fetched && a.editor.Text() != before {
			return
		}
		if !h.fetched {
			stops := make([]state.Draft, len(result.Prompts))
			for i, prompt := range result.Prompts {
				stops[i] = state.Draft{Text: prompt, Cursor: len(prompt)}
			}
			h.insert(max(len(h.stops), 1), stops...)
			h.fetched = true
		}
		a.recall(h.at + 1)
	})
}

func (a *app) down() {
	if a.editor.MoveRows(1, a.editorWidth()) {
		a.typed()
	} else {
		a.recall(a.history.at - 1)
	}
}

func (a *app) recall(at int) {
	h := &a.history
	if at < 0 || at >= len(h.stops) {
		return
	}
	h.stops[h.at] = a.editor.Draft()
	h.at = at
	if stop := h.stops[at]; len(stop.Text) > editor.MaxUnfolded && len(stop.Attachments) == 0 {
		a.editor.SetText(stop.Text)
	} else {
		a.editor.SetDraft(stop)
	}
	a.edited = true
	a.menu = menu{}
}

func (a *app) searchHistory() {
	if !a.inSession() {
		return
	}
	a.openPicker(&picker{
		title: "Earlier prompts",
		next:  keymap.SearchHistory,
		search: func(query string, found func([]state.Choice, error)) {
			params := api.HistoryParams{SessionID: a.session.ID, Query: query}
			conn.Go(a.client, api.ChatHistory, params, func(result api.HistoryResult, err error) {
				var choices []state.Choice
				for _, prompt := range result.Prompts {
					label := safetext.Line(prompt[:min(len(prompt), 1000)])
					choices = append(choices, state.Choice{Text: prompt, Label: label})
				}
				found(choices, err)
			})
		},
		choose: func(prompt string) {
			a.history.insert(a.history.at+1, state.Draft{Text: prompt, Cursor: len(prompt)})
			a.recall(a.history.at + 1)
		},
	})
}
