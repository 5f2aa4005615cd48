package screen

import (
	"bytes"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// Input decodes what a terminal sends. It runs on its caller's goroutine, where
// ultraviolet's TerminalReader would pass each key through two channels.
type Input struct {
	decoder uv.EventDecoder
	pending []byte
	pasting bool
	// searched is how much of a paste is known not to hold its end.
	searched int
}

// Feed takes bytes and returns the events that are complete.
func (in *Input) Feed(data []byte) []uv.Event {
	in.pending = append(in.pending, data...)
	return in.decode(false)
}

// Ambiguous reports whether the bytes held are a key, such as Esc, unless more follow soon.
func (in *Input) Ambiguous() bool { return len(in.pending) > 0 && !in.pasting }

// Expire returns the events of ambiguous bytes to which nothing was added.
func (in *Input) Expire() []uv.Event { return in.decode(true) }

func (in *Input) decode(expired bool) []uv.Event {
	var events []uv.Event
	for len(in.pending) > 0 {
		n, event := in.next(expired)
		if n == 0 {
			return events
		}
		in.pending = in.pending[n:]
		switch event := event.(type) {
		case uv.PasteStartEvent:
			in.pasting, in.searched = true, 0
		case uv.MultiEvent:
			events = append(events, event...)
		default:
			events = append(events, event)
		}
	}
	in.pending = nil
	return events
}

// next returns the first event with its length, which is 0 when more bytes are needed.
func (in *Input) next(expired bool) (int, uv.Event) {
	if in.pasting {
		return in.paste()
	}
	n, event := in.decoder.Decode(in.pending)
	if expired {
		return max(n, 1), event
	}
	if _, unknown := event.(uv.UnknownEvent); cutShort(in.pending, n, unknown) {
		return 0, nil
	}
	return n, event
}

// cutShort reports whether data, of which the decoder took n bytes, may be the start of something longer.
func cutShort(data []byte, n int, unknown bool) bool {
	if data[0] != ansi.ESC {
		return !utf8.FullRune(data)
	}
	opening := len(data) == 2 && bytes.ContainsAny(data[1:], "[]OP_^X")
	return opening || n == len(data) && data[n-1] == ansi.ESC || unknown && n >= len(data)-1
}

func (in *Input) paste() (int, uv.Event) {
	const end = ansi.BracketedPasteEnd
	i := bytes.Index(in.pending[in.searched:], []byte(end))
	if i < 0 {
		in.searched = max(len(in.pending)-len(end), 0)
		return 0, nil
	}
	in.pasting = false
	return in.searched + i + len(end), uv.PasteEvent{Content: string(in.pending[:in.searched+i])}
}
