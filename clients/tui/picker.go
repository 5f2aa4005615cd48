package tui

import (
	"slices"
	"strings"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"

	"agentls/clients/conn"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/styled"
	"agentls/server/api"
	"agentls/session/state"
)

// picker takes the composer's place, with a query of its own that never enters the draft.
type picker struct {
	list
	title string
	query editor.Editor
	// search finds the choices for a query. Without it, the query is a secret and is itself what is chosen.
	search func(query string, found func([]state.Choice, error))
	choose func(text string)
	// next is one more action that steps down the list.
	next keymap.Action

	searching bool
	// confirmed is an Enter that waits for the choices of the query before it.
	confirmed bool
}

func (a *app) openPicker(p *picker) {
	a.closePager()
	a.picker = p
	a.search(p)
}

// pickForCommand shows the picker that a slash command asked for.
func (a *app) pickForCommand(command string) {
	a.openPicker(&picker{
		title: strings.TrimSpace(command),
		search: func(query string, found func([]state.Choice, error)) {
			params := api.CompleteParams{SessionID: a.session.ID, Text: command + query}
			conn.Go(a.client, api.ChatComplete, params, func(c state.Completions, err error) { found(c.Choices, err) })
		},
		choose: func(text string) { a.send(api.SendParams{Text: command + text, Force: true}) },
	})
}

// search keeps one request in flight, for the latest query.
func (a *app) search(p *picker) {
	if p.search == nil || p.searching {
		return
	}
	query := p.query.Text()
	p.searching = true
	p.search(query, func(choices []state.Choice, err error) {
		a.report(err)
		p.searching = false
		p.list = list{choices: choices}
		if query == "" { // So that a second Enter changes nothing.
			p.selected = max(slices.IndexFunc(choices, isCurrent), 0)
		}
		switch {
		case a.picker != p:
		case p.query.Text() != query:
			a.search(p)
		case p.confirmed:
			a.confirm(p)
		}
	})
}

func (a *app) confirm(p *picker) {
	p.confirmed = p.searching
	switch {
	case p.search == nil && !p.query.Empty():
		a.picker = nil
		p.choose(strings.TrimSpace(p.query.Text()))
	case !p.searching && len(p.choices) > 0:
		a.picker = nil
		p.choose(p.choices[p.selected].Text)
	}
}

func (a *app) pressInPicker(key uv.Key, action keymap.Action) {
	p, before := a.picker, a.picker.query.Text()
	switch {
	case action == keymap.Stop, action == keymap.Interrupt:
		a.picker = nil
	case action == keymap.Send:
		a.confirm(p)
	case action == keymap.Up:
		p.move(-1)
	case action == keymap.Down, action == keymap.Choose, action == p.next && action != "":
		p.move(1)
	case p.query.Press(key.Text, action) && p.query.Text() != before:
		a.search(p)
	}
}

func (a *app) pickerFrame(height int) screen.Frame {
	p, theme := a.picker, a.theme
	query, _, col := p.query.View(a.editorWidth(), 1, theme.Accent)
	hints := theme.Hints("↑↓", "select", a.keys.Key(keymap.Send), "choose", a.keys.Key(keymap.Stop), "close")
	choices := p.rows(theme, a.width-1, min(height-4, 12))
	switch {
	case p.search == nil:
		col = min(utf8.RuneCountInString(p.query.Text()), a.editorWidth())
		query[0] = strings.Repeat("•", col)
		hints = theme.Hints(a.keys.Key(keymap.Send), "save", a.keys.Key(keymap.Stop), "cancel")
	case p.query.Empty():
		query[0] = theme.Muted.Paint("Type to search")
	}
	if p.search != nil && !p.searching && len(choices) == 0 {
		choices = []string{theme.Muted.Paint("  Nothing matches")}
		if p.query.Empty() {
			choices[0] = theme.Muted.Paint("  Nothing to choose from")
		}
	}
	title := theme.Accent.With(styled.Bold).Paint(p.title)
	rows := []string{theme.Heading(title, a.width), theme.Accent.Paint("› ") + query[0]}
	return screen.Frame{Rows: append(append(rows, choices...), theme.Rule(a.width), "  "+hints), Row: 1, Col: col + 2}
}
