// Package markdown draws markdown as rows while it arrives. Only the open block is
// parsed again, so a chunk costs the same however long the reply has grown.
package markdown

import (
	"strings"
	"unicode/utf8"

	"agentls/clients/tui/highlight"
	"agentls/clients/tui/styled"
)

// The bounds of an open block. One that outgrows them is finished in parts.
const (
	maxLineBytes  = 4 << 10
	maxBlockLines = 12
	maxBlockBytes = 8 << 10
)

// Stream draws one text. Its rows do not depend on how the text was cut into chunks.
type Stream struct {
	painter painter
	// read is the length of the text that has been taken in, in whole lines.
	read int
	// prose is the open block, unless a fence is open.
	prose string
	fence *fence
	// started tells that a row has been drawn, and gap that an empty one is due before the next.
	started, gap bool
	rows         []string
}

// NewStream returns a stream whose rows are at most width wide.
func NewStream(theme *styled.Theme, width int) *Stream {
	return &Stream{painter: painter{theme: theme, width: width}}
}

// Resize sets the look of the rows to come.
func (s *Stream) Resize(theme *styled.Theme, width int) {
	s.painter.theme, s.painter.width = theme, width
}

// Advance takes the whole text so far. It returns the rows that are newly finished, and the open ones.
func (s *Stream) Advance(text string) (finished, open []string) {
	s.takeLines(text)
	finished, s.rows = s.rows, nil

	trial := *s
	if s.fence != nil {
		fence := *s.fence
		trial.fence = &fence
	}
	if rest := text[s.read:]; strings.Trim(rest, " `") != "" { // Backticks alone may become a fence.
		trial.take(rest)
	}
	trial.flush()
	return finished, trial.rows
}

// Finish takes the final text, and returns the rows that Advance has not returned as finished.
func (s *Stream) Finish(text string) []string {
	s.takeLines(text)
	if rest := text[s.read:]; rest != "" {
		s.take(rest)
	}
	s.flush()
	return s.rows
}

func (s *Stream) takeLines(text string) {
	for line := nextLine(text[s.read:]); line != ""; line = nextLine(text[s.read:]) {
		s.take(line)
		s.read += len(line)
		if !strings.HasSuffix(line, "\n") {
			s.flush()
		}
	}
}

// nextLine returns the first line with its line feed, a part of an overlong one, or "" when it is not complete.
func nextLine(text string) string {
	window := text[:min(len(text), maxLineBytes)]
	if i := strings.IndexByte(window, '\n'); i >= 0 || len(text) <= maxLineBytes {
		return text[:i+1]
	}
	end := strings.LastIndexByte(window, ' ') + 1
	if end == 0 {
		for end = maxLineBytes; end > 1 && !utf8.RuneStart(text[end]); {
			end--
		}
	}
	return text[:end]
}

func (s *Stream) take(line string) {
	line = strings.TrimRight(line, "\r\n")
	if s.fence != nil {
		if s.fence.closedBy(line) {
			s.fence, s.gap = nil, true
		} else {
			s.emit(s.fence.draw(line, s.painter))
		}
		return
	}
	if opened := openFence(line); opened != nil {
		s.flush()
		opened.code = highlight.New(opened.language, s.painter.theme)
		s.fence, s.gap = opened, true
		return
	}
	if strings.TrimSpace(line) != "" {
		s.breakBefore(line)
		s.prose += line + "\n"
	} else if !strings.HasSuffix(s.prose, "\n\n") {
		s.prose += "\n"
	}
}

// breakBefore finishes the open block when a line cannot change it any more, or it is too long.
func (s *Stream) breakBefore(line string) {
	atMargin := line[0] != ' ' && line[0] != '\t'
	header := tableHeader(s.prose)
	switch {
	case atMargin && strings.HasSuffix(s.prose, "\n\n"):
		s.flush()
	case header != "" && len(s.prose) > maxBlockBytes:
		s.flush()
		s.prose, s.gap = header, true
	case header != "":
	case listMarker(line) > 0 && listMarker(s.prose) > 0,
		atMargin && !strings.Contains(line, "|") && strings.Count(s.prose, "\n") >= maxBlockLines,
		len(s.prose) > maxBlockBytes:
		s.flush()
	}
}

func (s *Stream) flush() {
	s.emit(s.painter.document(s.prose))
	s.gap = s.gap || s.prose == "\n" || strings.HasSuffix(s.prose, "\n\n")
	s.prose = ""
}

func (s *Stream) emit(rows []string) {
	if len(rows) == 0 {
		return
	}
	if s.gap && s.started {
		s.rows = append(s.rows, "")
	}
	s.rows = append(s.rows, rows...)
	s.started, s.gap = true, false
}

// tableHeader returns the two lines that head the table in a block, or "".
func tableHeader(block string) string {
	previous := ""
	for line := range strings.Lines(block) {
		if strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: \n") == "" {
			return previous + line
		}
		previous = line
	}
	return ""
}

// listMarker returns the length of the bullet or number that starts a text, with its space.
func listMarker(text string) int {
	rest, signs := strings.TrimLeft(text, "0123456789"), "-*+"
	if len(rest) < len(text) {
		signs = ".)"
	}
	if len(rest) < 2 || strings.IndexByte(signs, rest[0]) < 0 || rest[1] != ' ' {
		return 0
	}
	return len(text) - len(rest) + 2
}
