// Package editor is the composer's text: editing with undo, and its layout in rows.
package editor

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"agentls/internal/base/cut"
	"agentls/session/state"
)

const (
	// firstChip starts the private-use characters that stand for chips in the text,
	// so that a chip moves, is deleted and is undone like any character.
	firstChip = 0x10E000
	maxChips  = 0x10FFFD - firstChip

	// A paste beyond either limit is shown as a label.
	pasteLines = 8
	pasteBytes = 1000

	// MaxUnfolded is the longest text that SetText and Prepend show in full. A longer one would slow each key.
	MaxUnfolded = 32 << 10

	// Each step to undo holds a whole text, so a long one gets fewer.
	maxUndo      = 200
	maxUndoBytes = 8 << 20
)

// chip is a long paste or an attachment, shown as a label.
type chip struct {
	label      string
	text       string
	attachment *state.Attachment
}

type content struct {
	text   string
	cursor int
}

// Editor is a multi-line text with a caret. The zero value is empty and ready.
type Editor struct {
	content
	chips      []chip
	undo, redo []content
	killed     string
	// typedTo and killedTo are the contents after the last such edit; the next one joins it.
	typedTo, killedTo content
	// top is the offset of the first row in view.
	top int
}

// Empty reports whether there is neither text nor an attachment.
func (e *Editor) Empty() bool { return e.text == "" }

// Text returns the text with its pastes in full.
func (e *Editor) Text() string { return e.expand(e.text) }

// BeforeCaret returns the text up to the caret, as typed: a chip is one character in it.
func (e *Editor) BeforeCaret() string { return e.text[:e.cursor] }

// Draft returns what the editor holds, as it travels.
func (e *Editor) Draft() state.Draft {
	draft := state.Draft{Text: e.Text(), Cursor: len(e.expand(e.BeforeCaret()))}
	for _, r := range e.text {
		if c := e.chip(r); c != nil && c.attachment != nil {
			draft.Attachments = append(draft.Attachments, *c.attachment)
		}
	}
	return draft
}

// SetDraft replaces everything, as one step to undo.
func (e *Editor) SetDraft(draft state.Draft) {
	chips := e.attachmentChips(draft.Attachments...)
	e.replace(0, len(e.text), chips+draft.Text)
	e.cursor = len(chips) + cut.Boundary(draft.Text, draft.Cursor)
}

// SetText replaces everything by a text, with the caret at its end.
func (e *Editor) SetText(text string) { e.replace(0, len(e.text), e.foldHuge(text)) }

// Reset starts over with an empty text. What was cut can still be pasted.
func (e *Editor) Reset() {
	killed := e.expand(e.killed)
	*e = Editor{}
	e.killed = e.foldHuge(killed)
}

// Type inserts a typed character. A word is one step to undo.
func (e *Editor) Type(text string) {
	steps := e.undo
	joins := e.content == e.typedTo && text != " " && len(steps) > 0
	e.Insert(text)
	if joins {
		e.undo = steps
	}
	e.typedTo = e.content
}

// Insert inserts text at the caret.
func (e *Editor) Insert(text string) { e.replace(e.cursor, e.cursor, text) }

// Complete replaces the text from an offset in BeforeCaret up to the caret.
func (e *Editor) Complete(start int, text string) {
	e.replace(min(max(start, 0), e.cursor), e.cursor, text)
}

// Paste inserts pasted text, as a label when it is long.
func (e *Editor) Paste(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(text, "\uFFFD"))
	e.Insert(e.fold(text))
}

func (e *Editor) foldHuge(text string) string {
	if len(text) > MaxUnfolded {
		return e.fold(text)
	}
	return text
}

// fold returns a chip for a long text, and a short one as it is.
func (e *Editor) fold(text string) string {
	lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	switch {
	case lines > pasteLines:
		text = e.addChip(chip{label: fmt.Sprintf("[pasted %d lines]", lines), text: text})
	case len(text) > pasteBytes:
		text = e.addChip(chip{label: fmt.Sprintf("[pasted %d characters]", utf8.RuneCountInString(text)), text: text})
	}
	return text
}

// Attach inserts an attachment's label.
func (e *Editor) Attach(attachment state.Attachment) { e.Insert(e.attachmentChips(attachment)) }

// Prepend puts prompts that came back before what is being typed.
func (e *Editor) Prepend(unsent state.Unsent) {
	text := e.foldHuge(strings.Join(unsent.Prompts, "\n\n")) + e.attachmentChips(unsent.Attachments...)
	if text == "" {
		return
	}
	if !e.Empty() {
		text += "\n\n"
	}
	cursor := e.cursor
	e.replace(0, 0, text)
	e.cursor += cursor
}

// Undo takes back the last edit.
func (e *Editor) Undo() { e.travel(&e.undo, &e.redo) }

// Redo repeats what Undo took back.
func (e *Editor) Redo() { e.travel(&e.redo, &e.undo) }

func (e *Editor) travel(from, to *[]content) {
	if last := len(*from) - 1; last >= 0 {
		*to = append(*to, e.content)
		e.content, *from = (*from)[last], (*from)[:last]
	}
}

func (e *Editor) replace(start, end int, text string) {
	if e.text[start:end] != text {
		steps := min(maxUndo, maxUndoBytes/(len(e.text)+1))
		e.undo = append(e.undo[max(len(e.undo)-steps, 0):], e.content)
		e.redo = nil
		e.text = e.text[:start] + text + e.text[end:]
	}
	e.cursor = start + len(text)
}

func (e *Editor) attachmentChips(attachments ...state.Attachment) string {
	var chips strings.Builder
	for _, attachment := range attachments {
		label := fmt.Sprintf("[%s %s]", attachment.Kind, filepath.Base(attachment.Path))
		chips.WriteString(e.addChip(chip{label: label, attachment: &attachment}))
	}
	return chips.String()
}

// addChip returns the character that stands for a chip. Equal attachments share
// one, since each change to a draft from elsewhere brings them again.
func (e *Editor) addChip(c chip) string {
	for i, known := range e.chips {
		if c.attachment != nil && known.attachment != nil && *c.attachment == *known.attachment {
			return string(rune(firstChip + i))
		}
	}
	if len(e.chips) == maxChips {
		return c.text
	}
	e.chips = append(e.chips, c)
	return string(rune(firstChip + len(e.chips) - 1))
}

func (e *Editor) chip(r rune) *chip {
	if i := int(r - firstChip); i >= 0 && i < len(e.chips) {
		return &e.chips[i]
	}
	return nil
}

func (e *Editor) expand(text string) string {
	if len(e.chips) == 0 {
		return text
	}
	var full strings.Builder
	for _, r := range text {
		if c := e.chip(r); c != nil {
			full.WriteString(c.text)
		} else {
			full.WriteRune(r)
		}
	}
	return full.String()
}
