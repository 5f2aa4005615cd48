package editor

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"agentls/clients/tui/styled"
	"agentls/session/state"
)

// at returns an editor with the caret where the text has "|".
func at(marked string) *Editor {
	e := new(Editor)
	e.SetDraft(state.Draft{Text: strings.Replace(marked, "|", "", 1), Cursor: strings.Index(marked, "|")})
	return e
}

func marked(e *Editor) string {
	draft := e.Draft()
	return draft.Text[:draft.Cursor] + "|" + draft.Text[draft.Cursor:]
}

func TestEdits(t *testing.T) {
	for _, c := range []struct {
		before, after string
		do            func(*Editor)
	}{
		{"a👨‍👩‍👧|b", "a|b", func(e *Editor) { e.Delete(Left) }},
		{"|e\u0301x", "|x", func(e *Editor) { e.Delete(Right) }},
		{"go a/büro.c |", "go a/|büro.c ", func(e *Editor) { e.Move(WordLeft); e.Move(WordLeft) }},
		{"|  one two", "| two", func(e *Editor) { e.Kill(WordRight) }},
		{"cat a/b.c |", "cat |", func(e *Editor) { e.Kill(FieldLeft) }},
		{"one\ntwo| x", "one| x", func(e *Editor) { e.Kill(BackToLineStart); e.Kill(BackToLineStart) }},
		{"a b c|", "b c|a ", func(e *Editor) { e.Kill(WordLeft); e.Kill(WordLeft); e.Move(LineStart); e.Yank() }},
		{"a|b\nc", "a|c", func(e *Editor) { e.Kill(OnToLineEnd); e.Kill(OnToLineEnd) }},
		{"a字汉|", "a汉字|", (*Editor).Transpose},
		{"a\n|", "a\n|", (*Editor).Transpose},
		{"汉字|x\nabcdef", "汉字x\nabcd|ef", func(e *Editor) { e.MoveRows(1, 20) }},
		{"aaa bbbbb|", "aaa| bbbbb", func(e *Editor) { e.MoveRows(-1, 6) }},
		{"ty|ped", "back\n\nty|ped", func(e *Editor) { e.Prepend(state.Unsent{Prompts: []string{"back"}}) }},
	} {
		e := at(c.before)
		c.do(e)
		assert.Equal(t, c.after, marked(e), "from %q", c.before)
	}
}

func TestUndoGoesByWords(t *testing.T) {
	e := new(Editor)
	for _, r := range "one two" {
		e.Type(string(r))
	}
	e.Undo()
	assert.Equal(t, "one|", marked(e))
	e.Undo()
	assert.Equal(t, "|", marked(e))
	e.Redo()
	e.Redo()
	assert.Equal(t, "one two|", marked(e))
}

func TestAChipIsOneCharacter(t *testing.T) {
	long, image := strings.Repeat("line\n", 20), state.Attachment{Kind: state.AttachmentImage, Path: "/a/b.png"}
	e := at("<|>")
	e.Paste(long)
	e.Attach(image)
	rows, _, col := e.View(80, 5, styled.Plain)
	assert.Equal(t, []string{"<[pasted 20 lines][image b.png]>"}, rows)
	assert.Equal(t, len(rows[0])-1, col)
	assert.Equal(t, state.Draft{Text: "<" + long + ">", Cursor: 1 + len(long), Attachments: []state.Attachment{image}}, e.Draft())

	e.Delete(Left)
	e.Delete(Left)
	assert.Equal(t, state.Draft{Text: "<>", Cursor: 1}, e.Draft())
	e.Undo()
	assert.Equal(t, "<"+long+">", e.Text())
}

func TestTheCaretIsAlwaysInView(t *testing.T) {
	motions := []Motion{Left, Right, WordLeft, WordRight, FieldLeft, LineStart, LineEnd, BackToLineStart, OnToLineEnd}
	rapid.Check(t, func(t *rapid.T) {
		e, width, height := new(Editor), rapid.IntRange(4, 12).Draw(t, "width"), rapid.IntRange(1, 4).Draw(t, "height")
		texts, motion := rapid.StringOf(rapid.SampledFrom([]rune("ab  汉\u0301\n\r\t\x1b"))), rapid.SampledFrom(motions)
		t.Repeat(map[string]func(*rapid.T){
			"insert": func(t *rapid.T) { e.Insert(texts.Draw(t, "text")) },
			"paste":  func(t *rapid.T) { e.Paste(strings.Repeat(texts.Draw(t, "text"), 5)) },
			"move":   func(t *rapid.T) { e.Move(motion.Draw(t, "motion")) },
			"kill":   func(t *rapid.T) { e.Kill(motion.Draw(t, "motion")) },
			"row":    func(t *rapid.T) { e.MoveRows(rapid.SampledFrom([]int{-1, 1}).Draw(t, "by"), width) },
			"swap":   func(*rapid.T) { e.Transpose() },
			"undo":   func(*rapid.T) { e.Undo() },
			"": func(t *rapid.T) {
				rows, row, col := e.View(width, height, styled.Plain)
				assert.True(t, row >= 0 && row < len(rows) && len(rows) <= height && col <= width, "%q at %d, %d", rows, row, col)
				assert.True(t, utf8.ValidString(e.BeforeCaret()))
			},
		})
	})
}

func TestAHugeTextComesBackAsALabel(t *testing.T) {
	huge := strings.Repeat("x", 40_000)
	var recalled, returned Editor
	recalled.SetText(huge)
	returned.Prepend(state.Unsent{Prompts: []string{huge}})
	for _, e := range []Editor{recalled, returned} {
		rows, _, _ := e.View(80, 5, styled.Plain)
		assert.Equal(t, []string{"[pasted 40000 characters]"}, rows)
		assert.Equal(t, huge, e.Text())
	}
}
