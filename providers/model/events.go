package model

import (
	"bufio"
	"bytes"
	"errors"
)

// standardEvents turns the `error:` field of older llama-servers into an error event.
// The SDKs' decoders would skip it, and take the `[DONE]` that follows for a success.
type standardEvents struct {
	lines   *bufio.Reader
	unread  []byte
	midLine bool
	err     error
}

func (s *standardEvents) Read(p []byte) (int, error) {
	if len(s.unread) == 0 && s.err == nil {
		s.advance()
	}
	if len(s.unread) == 0 {
		return 0, s.err
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *standardEvents) advance() {
	s.unread, s.err = s.lines.ReadSlice('\n')
	if fault, isError := bytes.CutPrefix(s.unread, []byte("error:")); isError && !s.midLine {
		s.unread = append([]byte("event: error\ndata:"), fault...)
	}
	if s.midLine = errors.Is(s.err, bufio.ErrBufferFull); s.midLine {
		s.err = nil
	}
}
