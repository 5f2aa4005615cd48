package model

import "strings"

const thinkOpen, thinkClose = "<think>", "</think>"

// ThinkTags finds the reasoning that a server leaves at the start of a reply's text, between <think> and </think>.
type ThinkTags struct {
	state thinkState
	// held may be the start of a tag.
	held string
}

type thinkState int

const (
	beforeThinking thinkState = iota
	inThinking
	afterThinking
	inAnswer
)

// Split sorts the next piece of the text. It holds back what may be part of a tag.
func (t *ThinkTags) Split(piece string) (delta Delta) {
	rest := t.held + piece
	t.held = ""
	if t.state == beforeThinking {
		start := strings.TrimLeft(rest, " \t\r\n")
		switch {
		case strings.HasPrefix(start, thinkOpen):
			t.state, rest = inThinking, start[len(thinkOpen):]
		case strings.HasPrefix(thinkOpen, start):
			t.held = rest
			return delta
		default:
			t.state = inAnswer
		}
	}
	if t.state == inThinking {
		thought, after, closed := strings.Cut(rest, thinkClose)
		if !closed {
			if i := strings.LastIndexByte(thought, '<'); i >= 0 && strings.HasPrefix(thinkClose, thought[i:]) {
				thought, t.held = thought[:i], thought[i:]
			}
			return Delta{Reasoning: thought}
		}
		t.state, delta.Reasoning, rest = afterThinking, thought, after
	}
	if t.state == afterThinking {
		if rest = strings.TrimLeft(rest, "\r\n"); rest != "" {
			t.state = inAnswer
		}
	}
	delta.Text = rest
	return delta
}

// Rest returns what is still held back when the text ends.
func (t *ThinkTags) Rest() Delta {
	if t.state == inThinking {
		return Delta{Reasoning: t.held}
	}
	return Delta{Text: t.held}
}

// Tagged returns a reply's text as the model wrote it.
func Tagged(reasoning, text string) string {
	if reasoning == "" {
		return text
	}
	return strings.TrimSpace(thinkOpen + reasoning + thinkClose + "\n\n" + text)
}
