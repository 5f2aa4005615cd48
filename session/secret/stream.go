package secret

import (
	"io"
	"strings"
)

// maxHeld is how much of a line without an end is held back for the sake of a private key.
const maxHeld = 16 << 10

// Stream masks text that arrives in pieces. It holds back only what may be the start of a secret.
type Stream struct {
	masker  Masker
	deliver func(text string)
	held    string
	keys    keyScanner
}

// Stream returns a stream that hands masked text to deliver. The caller must call Flush at the end.
func (m Masker) Stream(deliver func(text string)) *Stream {
	return &Stream{masker: m, deliver: deliver}
}

// Writer is Stream for a writer that cannot fail.
func (m Masker) Writer(next io.Writer) io.WriteCloser {
	return m.Stream(func(text string) { _, _ = io.WriteString(next, text) })
}

// Add takes the next piece.
func (s *Stream) Add(piece string) {
	text := s.held + piece
	lines := strings.LastIndexByte(text, '\n') + 1
	s.send(text[:lines], &s.keys)
	text = text[lines:]
	if s.keys.linesLeft > 0 || strings.Contains(text, "-----BEGIN") {
		s.held = text
		if len(text) > maxHeld {
			s.Flush()
		}
		return
	}
	safe := s.masker.safeEnd(text)
	s.send(text[:safe], new(keyScanner))
	s.held = text[safe:]
}

func (s *Stream) Write(p []byte) (int, error) {
	s.Add(string(p))
	return len(p), nil
}

// Flush delivers what was held back.
func (s *Stream) Flush() {
	s.send(s.held, &s.keys)
	s.held = ""
}

// Close is Flush.
func (s *Stream) Close() error {
	s.Flush()
	return nil
}

func (s *Stream) send(text string, keys *keyScanner) {
	if text == "" {
		return
	}
	s.deliver(s.masker.maskValues(keys.scan(text, maskKey)))
}

// safeEnd returns how much of an unfinished line can be masked without knowing the rest.
func (m Masker) safeEnd(text string) int {
	const header = "-----BEGIN"
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		if len(rest) < len(header) && strings.HasPrefix(header, rest) || m.mayStart(rest) || tokens().mayStart(rest) {
			return i
		}
		if len(rest) > 1 && m.allStarts()[pair(rest)] {
			if p, ok := m.match(text, i); ok {
				i += len(p.whole) - 1
			}
		}
	}
	return len(text)
}

// mayStart reports whether more text could make a secret of this.
func (m Masker) mayStart(text string) bool {
	if len(text) > m.longest {
		return false
	}
	if len(text) == 1 {
		for start := range m.byStart {
			if start[0] == text[0] {
				return true
			}
		}
		return false
	}
	for _, p := range m.byStart[[2]byte{text[0], text[1]}] {
		if strings.HasPrefix(p.whole, text) {
			return true
		}
	}
	return false
}
