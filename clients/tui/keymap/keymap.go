// Package keymap binds keys to the terminal client's actions.
package keymap

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// Action is something that a key does, named as in the settings.
type Action string

// The actions.
const (
	Send            Action = "send"
	Steer           Action = "steer"
	Newline         Action = "newline"
	Stop            Action = "stop"
	Interrupt       Action = "interrupt"
	Quit            Action = "quit"
	Choose          Action = "choose"
	Allow           Action = "allow"
	AllowEdits      Action = "allow_edits"
	Deny            Action = "deny"
	CycleMode       Action = "cycle_mode"
	TakeBack        Action = "take_back"
	SearchHistory   Action = "search_history"
	Pager           Action = "pager"
	Tasks           Action = "tasks"
	Changes         Action = "changes"
	Copy            Action = "copy"
	ExternalEditor  Action = "external_editor"
	Suspend         Action = "suspend"
	Redraw          Action = "redraw"
	Fix             Action = "fix"
	Retry           Action = "retry"
	Pane            Action = "pane"
	Help            Action = "help"
	Up              Action = "up"
	Down            Action = "down"
	Left            Action = "left"
	Right           Action = "right"
	WordLeft        Action = "word_left"
	WordRight       Action = "word_right"
	LineStart       Action = "line_start"
	LineEnd         Action = "line_end"
	Backspace       Action = "backspace"
	Delete          Action = "delete"
	DeleteOrQuit    Action = "delete_or_quit"
	KillWordLeft    Action = "kill_word_left"
	KillFieldLeft   Action = "kill_field_left"
	KillWordRight   Action = "kill_word_right"
	KillToLineStart Action = "kill_to_line_start"
	KillToLineEnd   Action = "kill_to_line_end"
	Yank            Action = "yank"
	Transpose       Action = "transpose"
	Undo            Action = "undo"
	Redo            Action = "redo"
)

// Binding is an action with its keys.
type Binding struct {
	Action Action
	Keys   []string
	Does   string
}

func defaults() []Binding {
	bind := func(action Action, keys, does string) Binding { return Binding{action, strings.Fields(keys), does} }
	return []Binding{
		bind(Send, "enter", "send, or queue during a turn"),
		bind(Steer, "alt+enter", "steer the running turn"),
		bind(Newline, "shift+enter ctrl+j", "new line"),
		bind(Stop, "esc alt+esc", "close a menu, or stop the turn"),
		bind(Interrupt, "ctrl+c", "clear, stop, or twice to quit"),
		bind(Quit, "ctrl+q", "quit; turn and draft stay"),
		bind(Choose, "tab", "complete, or select an answer"),
		// These need no Alt: behind tmux or ssh, Esc and then a key can arrive as Alt with that key.
		// Old terminals send Ctrl+5 and Ctrl+6 as the same bytes, which serves keyboards that lack ] or ^.
		bind(Allow, "ctrl+] ctrl+5", "allow what waits"),
		bind(AllowEdits, "ctrl+^ ctrl+6 ctrl+shift+6 ctrl+shift+^", "allow all edits in this session"),
		bind(Deny, "alt+n", "deny what waits"),
		bind(CycleMode, "shift+tab", "next mode: ask, edit, plan"),
		bind(TakeBack, "alt+up", "take queued prompts back"),
		bind(SearchHistory, "ctrl+r", "search earlier prompts"),
		bind(Pager, "ctrl+o", "the whole transcript"),
		bind(Tasks, "f2 alt+s", "the view of all tasks"),
		bind(Changes, "f3 alt+v", "the changes and their comments"),
		bind(Copy, "alt+c", "copy a reply or its code"),
		bind(ExternalEditor, "ctrl+g", "write in $EDITOR"),
		bind(Suspend, "ctrl+z", "suspend"),
		bind(Redraw, "ctrl+l", "clear the screen"),
		bind(Fix, "alt+r", "fix the failed command"),
		bind(Retry, "alt+t", "retry the turn that failed"),
		bind(Pane, "f12 alt+a", "agentls shell's pane"),
		bind(Help, "f1 alt+h", "list the keys"),
		bind(Up, "up ctrl+p", "line up, or earlier prompt"),
		bind(Down, "down ctrl+n", "line down, or later prompt"),
		bind(Left, "left ctrl+b", "character left"),
		bind(Right, "right ctrl+f", "character right"),
		bind(WordLeft, "alt+b ctrl+left alt+left", "word left"),
		bind(WordRight, "alt+f ctrl+right alt+right", "word right"),
		bind(LineStart, "home ctrl+a", "start of the line"),
		bind(LineEnd, "end ctrl+e", "end of the line"),
		bind(Backspace, "backspace ctrl+h shift+backspace", "delete left"),
		bind(Delete, "delete", "delete right"),
		bind(DeleteOrQuit, "ctrl+d", "delete right, or quit if empty"),
		bind(KillWordLeft, "alt+backspace ctrl+backspace", "cut a word left"),
		bind(KillFieldLeft, "ctrl+w", "cut back to a space"),
		bind(KillWordRight, "alt+d ctrl+delete", "cut a word right"),
		bind(KillToLineStart, "ctrl+u", "cut to the line's start"),
		bind(KillToLineEnd, "ctrl+k", "cut to the line's end"),
		bind(Yank, "ctrl+y", "paste what was cut"),
		bind(Transpose, "ctrl+t", "swap two characters"),
		bind(Undo, "ctrl+_ ctrl+- ctrl+/ ctrl+shift+- ctrl+shift+_", "undo"),
		bind(Redo, "alt+/", "redo"),
	}
}

// Map tells what each key does.
type Map struct {
	Bindings []Binding
	actions  map[string]Action
}

// New returns the default bindings, with the keys of some actions replaced. The map is
// usable even with an error, which names the entries that were left out.
func New(custom map[string][]string) (*Map, error) {
	m := &Map{Bindings: defaults(), actions: map[string]Action{}}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(custom)) {
		if err := m.rebind(Action(name), custom[name]); err != nil {
			errs = append(errs, fmt.Errorf("ui.keys.%s is ignored: %w", name, err))
		}
	}
	for _, binding := range m.Bindings {
		for _, key := range binding.Keys {
			m.actions[key] = binding.Action
		}
	}
	return m, errors.Join(errs...)
}

// Action returns what a keystroke does, or "".
func (m *Map) Action(keystroke string) Action { return m.actions[keystroke] }

// Key returns the first key of an action, or "" when it has none.
func (m *Map) Key(action Action) string {
	if keys := m.binding(action).Keys; len(keys) > 0 {
		return keys[0]
	}
	return ""
}

func (m *Map) binding(action Action) *Binding {
	if i := slices.IndexFunc(m.Bindings, func(b Binding) bool { return b.Action == action }); i >= 0 {
		return &m.Bindings[i]
	}
	return nil
}

func (m *Map) rebind(action Action, written []string) error {
	binding := m.binding(action)
	if binding == nil {
		return errors.New("there is no such action; docs/terminal-client.md lists them")
	}
	var keys []string
	for _, key := range written {
		normal, ok := normalize(key)
		if !ok {
			return fmt.Errorf("%q is not a key to bind; write it like ctrl+s, alt+enter or f2", key)
		}
		keys = append(keys, normal)
	}
	taken := func(key string) bool { return slices.Contains(keys, key) }
	for i := range m.Bindings {
		m.Bindings[i].Keys = slices.DeleteFunc(m.Bindings[i].Keys, taken)
	}
	binding.Keys = keys
	return nil
}

const namedKeys = "enter tab backspace esc space up down left right home end pgup pgdown insert delete " +
	"f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12"

// normalize spells a key as the decoder does. It refuses one that types a character.
func normalize(key string) (string, bool) {
	parts := strings.Split(strings.ToLower(strings.TrimSpace(key)), "+")
	name, written := parts[len(parts)-1], parts[:len(parts)-1]
	absent := func(modifier string) bool { return !slices.Contains(written, modifier) }
	modifiers := slices.DeleteFunc([]string{"ctrl", "alt", "shift", "super"}, absent)
	valid := slices.Contains(strings.Fields(namedKeys), name)
	if utf8.RuneCountInString(name) == 1 || name == "space" {
		valid = len(modifiers) > 0 && modifiers[0] != "shift"
	}
	if !valid || len(modifiers) != len(written) {
		return "", false
	}
	return strings.Join(append(modifiers, name), "+"), true
}
