package editor

import (
	"strings"
	"unicode"

	"agentls/clients/tui/styled"
)

// Motion finds a place from the caret.
type Motion func(text string, cursor int) int

// Move moves the caret.
func (e *Editor) Move(to Motion) { e.cursor = to(e.text, e.cursor) }

// Delete removes the text between the caret and a place.
func (e *Editor) Delete(to Motion) {
	place := to(e.text, e.cursor)
	e.replace(min(place, e.cursor), max(place, e.cursor), "")
}

// Kill is Delete that keeps the text for Yank. Kills in a row add up.
func (e *Editor) Kill(to Motion) {
	place := to(e.text, e.cursor)
	if place == e.cursor {
		return
	}
	if e.content != e.killedTo {
		e.killed = ""
	}
	if place < e.cursor {
		e.killed = e.text[place:e.cursor] + e.killed
	} else {
		e.killed += e.text[e.cursor:place]
	}
	e.Delete(to)
	e.killedTo = e.content
}

// KillAll empties the editor, and keeps its text for Yank.
func (e *Editor) KillAll() {
	e.killed = e.text
	e.replace(0, len(e.text), "")
}

// Yank inserts what was killed last.
func (e *Editor) Yank() { e.Insert(e.killed) }

// Transpose swaps the characters around the caret, or the last two of its line.
func (e *Editor) Transpose() {
	middle := e.cursor
	if middle == LineEnd(e.text, middle) {
		middle = Left(e.text, middle)
	}
	if middle > LineStart(e.text, e.cursor) {
		start, end := Left(e.text, middle), Right(e.text, middle)
		e.replace(start, end, e.text[middle:end]+e.text[start:middle])
	}
}

// Left is one character back.
func Left(text string, cursor int) int {
	if cursor == 0 {
		return 0
	}
	// Characters can be told apart only forward, from a known boundary.
	at := max(strings.LastIndexAny(text[:cursor-1], " \n"), 0)
	for next := Right(text, at); next < cursor; next = Right(text, at) {
		at = next
	}
	return at
}

// Right is one character on.
func Right(text string, cursor int) int {
	if cursor == len(text) {
		return cursor
	}
	cluster, _ := styled.Next(text[cursor:])
	return cursor + len(cluster)
}

// WordLeft is the start of the word before the caret.
func WordLeft(text string, cursor int) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(text[:cursor], outsideWord), inWord))
}

// WordRight is the end of the word after the caret.
func WordRight(text string, cursor int) int {
	return len(text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(text[cursor:], outsideWord), inWord))
}

// FieldLeft is WordLeft for words that only spaces end.
func FieldLeft(text string, cursor int) int {
	return strings.LastIndexAny(strings.TrimRight(text[:cursor], " \t\n"), " \t\n") + 1
}

// LineStart is the start of the caret's line.
func LineStart(text string, cursor int) int { return strings.LastIndexByte(text[:cursor], '\n') + 1 }

// LineEnd is the end of the caret's line.
func LineEnd(text string, cursor int) int {
	line, _, _ := strings.Cut(text[cursor:], "\n")
	return cursor + len(line)
}

// BackToLineStart is LineStart, or the end of the line above from there.
func BackToLineStart(text string, cursor int) int {
	return min(LineStart(text, cursor), max(cursor-1, 0))
}

// OnToLineEnd is LineEnd, or the start of the line below from there.
func OnToLineEnd(text string, cursor int) int {
	return max(LineEnd(text, cursor), min(cursor+1, len(text)))
}

func inWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || r >= firstChip
}

func outsideWord(r rune) bool { return !inWord(r) }
