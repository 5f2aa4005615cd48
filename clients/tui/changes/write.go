package changes

import (
	"errors"
	"slices"
	"strings"

	"agentls/clients/conn"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/sheet"
	"agentls/server/api"
	"agentls/session/state"
)

// writer is the comment that is being written. Its text stays when it is put aside, or is not saved.
type writer struct {
	writing bool
	field   editor.Editor
	target  target

	// saving counts the changes to comments that are on their way, and then waits for them.
	saving  int
	then    func()
	sending bool
}

var errLinesChanged = errors.New("these lines have changed since they were shown; " +
	"put the comment aside, choose the lines again, and c brings it back")

// Field is the comment that is being written.
func (v *View) Field() *editor.Editor {
	if !v.writing {
		return nil
	}
	return &v.field
}

func (w *writer) unsaved() string {
	if w.field.Text() == w.target.comment.Text {
		return ""
	}
	return w.field.Text()
}

// selection returns the bounds of the range, or the cursor's index twice.
func (v *View) selection() (from, to int) {
	if v.anchor < 0 {
		return v.cursor, v.cursor
	}
	return min(v.anchor, v.cursor), max(v.anchor, v.cursor)
}

// chosen returns the selected lines of the cursor's file. Removed ones count only where no others are among them.
// Without any, it takes the nearest line, since the words that follow would otherwise be taken for keys.
func (v *View) chosen() []entry {
	entries, here := v.shown.entries, v.here()
	from, to := v.selection()
	var lines []entry
	for _, e := range entries[from:min(to+1, len(entries))] {
		if e.isLine() && e.path == here.path {
			lines = append(lines, e)
		}
	}
	if kept := slices.DeleteFunc(slices.Clone(lines), entry.isRemoved); len(kept) > 0 {
		return kept
	} else if len(lines) > 0 {
		return lines
	}
	for distance := 1; distance < len(entries); distance++ {
		for _, i := range []int{v.cursor - distance, v.cursor + distance} {
			if i >= 0 && i < len(entries) && entries[i].isLine() && entries[i].path == here.path {
				v.cursor, v.anchor = i, -1
				return entries[i : i+1]
			}
		}
	}
	return nil
}

func (v *View) begin() {
	lines := v.chosen()
	if len(lines) == 0 {
		v.footer.Say("There is no line to comment on here")
		return
	}
	if v.unsaved() == "" {
		v.field.SetText("")
	}
	t := target{scope: v.shown.scope, path: lines[0].path, removed: lines[0].isRemoved()}
	t.first, t.last = lines[0].line.Number, lines[len(lines)-1].line.Number
	if text := t.text(v.shown.files); t.first > 0 && t.last <= len(text) {
		t.quote = text[t.first-1 : t.last]
	}
	v.target, v.writing = t, true
}

func (v *View) edit(comment state.Comment) {
	if v.target.comment.ID != comment.ID || v.unsaved() == "" {
		v.host.PutBack(v.unsaved(), nil)
		v.field.SetText(comment.Text)
	}
	v.target, v.writing = target{comment: comment}, true
}

func (v *View) write(key sheet.Key) {
	switch action := key.Action; {
	case v.field.Press(key.Text, action):
	case action == keymap.Newline:
		v.field.Insert("\n")
	case action == keymap.Up:
		v.field.MoveRows(-1, v.fieldWidth())
	case action == keymap.Down:
		v.field.MoveRows(1, v.fieldWidth())
	case action == keymap.Interrupt && !v.field.Empty():
		v.field.KillAll()
		v.footer.Say("Cleared; " + v.host.Key(keymap.Yank) + " brings it back")
	case action == keymap.Stop, action == keymap.Interrupt:
		v.writing, v.anchor = false, -1
	case action == keymap.Send && strings.TrimSpace(v.field.Text()) == "":
		v.footer.Say("Type it first")
	case action == keymap.Send:
		v.save()
	}
}

// save frees the keys at once. If it fails, the text comes back.
func (v *View) save() {
	t, text := v.target, v.field.Text()
	v.field.SetText("")
	v.writing, v.anchor, v.target = false, -1, target{}
	v.saving++
	done := func(err error) {
		switch {
		case err == nil:
		case v.left, v.writing, v.unsaved() != "":
			v.host.PutBack(text, nil)
		default:
			v.field.SetText(text)
			v.target, v.writing = t, true
		}
		v.saved(err)
	}
	if t.comment.ID != "" {
		params := api.EditCommentParams{SessionID: v.session.ID, CommentID: t.comment.ID, Text: text}
		conn.Go(v.host.Client(), api.CommentEdit, params, func(_ api.Null, err error) { done(err) })
		return
	}
	v.add(t, text, done)
}

// add looks at the file again first: the server counts lines in it as it is now, and it may have changed meanwhile.
func (v *View) add(t target, text string, done func(error)) {
	v.list(t.scope, func(list api.FilesResult, err error) {
		first := t.locate(list.Files)
		if err == nil && first == 0 {
			err = errLinesChanged
			v.fetch()
		}
		if err != nil {
			done(err)
			return
		}
		params := api.AddCommentParams{
			SessionID: v.session.ID, Path: t.path, Line: first, EndLine: first + t.last - t.first, Text: text,
		}
		if t.removed {
			params.Before = &t.scope
		}
		conn.Go(v.host.Client(), api.CommentAdd, params, func(_ state.Comment, err error) { done(err) })
	})
}

func (v *View) saved(err error) {
	v.saving--
	v.fail(err)
	if err != nil {
		v.then = nil
	}
	if then := v.then; then != nil && v.saving == 0 {
		v.then = nil
		then()
	}
}
