package tui

import (
	"slices"
	"strings"

	"agentls/clients/conn"
	"agentls/clients/tui/keymap"
	"agentls/server/api"
	"agentls/session/state"
)

// menu completes a slash command or an @ file under the composer.
type menu struct {
	list
	// wanted is the text to complete, and answered the one that the choices are for.
	wanted, answered string
	start            int
	asking           bool
	// early is a Tab that waits for the choices of the text before it.
	early bool
}

func (m *menu) follow(beforeCaret string) {
	word := beforeCaret[strings.LastIndexAny(beforeCaret, " \t\n")+1:]
	if strings.HasPrefix(word, "@") || strings.HasPrefix(beforeCaret, "/") && !strings.Contains(beforeCaret, "\n") {
		m.wanted = beforeCaret
		m.early = false
	} else {
		*m = menu{}
	}
}

// fetchCompletions keeps one request in flight, for the latest text.
func (a *app) fetchCompletions() {
	m, text := &a.menu, a.menu.wanted
	if m.asking || text == m.answered || !a.inSession() {
		return
	}
	m.asking = true
	params := api.CompleteParams{SessionID: a.session.ID, Text: text}
	// An error leaves the menu empty; the connection's state shows elsewhere.
	conn.Go(a.client, api.ChatComplete, params, func(found state.Completions, _ error) {
		m.asking = false
		if m.wanted != text {
			return
		}
		m.offer(text, found)
		if m.early {
			m.early = false
			a.pressInMenu(keymap.Choose)
		}
	})
}

// offer selects what Enter should take: what is typed in full, else the best match, but never an argument unasked.
func (m *menu) offer(text string, found state.Completions) {
	m.answered = text
	m.start = min(max(found.Start, 0), len(text))
	m.list = list{choices: found.Choices}
	exact := slices.IndexFunc(m.choices, m.isTyped)
	if exact >= 0 || strings.Contains(text, " ") && !strings.Contains(text[strings.LastIndexByte(text, ' '):], "@") {
		m.selected = exact
	}
}

func (m *menu) isTyped(choice state.Choice) bool {
	return strings.TrimSpace(choice.Text) == m.answered[m.start:]
}

// pressInMenu reports whether the menu used up the key.
func (a *app) pressInMenu(action keymap.Action) bool {
	m := &a.menu
	// This Tab is meant to complete. In the dock it would select an answer, for the next Enter to give.
	if action == keymap.Choose && m.wanted != m.answered {
		m.early = true
		return true
	}
	if len(m.choices) == 0 {
		return false
	}
	fresh := m.answered == a.editor.BeforeCaret()
	switch {
	case action == keymap.Up:
		m.move(-1)
	case action == keymap.Down:
		m.move(1)
	case action == keymap.Stop:
		*m = menu{}
	case action == keymap.Choose:
		if fresh {
			a.complete(m.choices[max(m.selected, 0)])
		}
	case action == keymap.Send && fresh && m.selected >= 0 && !m.isTyped(m.choices[m.selected]):
		mention := strings.Contains(m.answered, "@")
		a.complete(m.choices[m.selected])
		return mention // A command is sent at once.
	default:
		return false
	}
	return true
}

func (a *app) complete(choice state.Choice) {
	if !strings.HasSuffix(choice.Text, "/") { // A folder is completed further.
		choice.Text += " "
	}
	a.editor.Complete(a.menu.start, choice.Text)
	a.menu = menu{}
	a.typed()
}
