package editor

import "agentls/clients/tui/keymap"

// Press applies a key, which is an action or else types text. It reports whether it was a key for a text field.
func (e *Editor) Press(text string, action keymap.Action) bool {
	switch action { // The rest are commands.
	case "":
		if text == "" {
			return false
		}
		e.Type(text)
	case keymap.Left:
		e.Move(Left)
	case keymap.Right:
		e.Move(Right)
	case keymap.WordLeft:
		e.Move(WordLeft)
	case keymap.WordRight:
		e.Move(WordRight)
	case keymap.LineStart:
		e.Move(LineStart)
	case keymap.LineEnd:
		e.Move(LineEnd)
	case keymap.Backspace:
		e.Delete(Left)
	case keymap.Delete, keymap.DeleteOrQuit:
		if e.Empty() {
			return false
		}
		e.Delete(Right)
	case keymap.KillWordLeft:
		e.Kill(WordLeft)
	case keymap.KillFieldLeft:
		e.Kill(FieldLeft)
	case keymap.KillWordRight:
		e.Kill(WordRight)
	case keymap.KillToLineStart:
		e.Kill(BackToLineStart)
	case keymap.KillToLineEnd:
		e.Kill(OnToLineEnd)
	case keymap.Yank:
		e.Yank()
	case keymap.Transpose:
		e.Transpose()
	case keymap.Undo:
		e.Undo()
	case keymap.Redo:
		e.Redo()
	default:
		return false
	}
	return true
}
