package model

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
)

// maxLine is the longest line that openai-go's decoder takes.
const maxLine = 32 << 20

var errCutOff = errors.New("the reply was cut off")

// mendedStream is a stream of server-sent events, made fit for openai-go's decoder. Left alone, that would
//   - fail at an empty `data:` line,
//   - take an error for a success if only `event: error` or llama-server's `error:` marks it,
//   - drop a last event that no empty line follows, and
//   - report nothing when a stream is cut off.
//
// Every API stops reading at its last event, so here the end of the stream is an error.
type mendedStream struct {
	io.Closer
	target      Target
	contentType string
	lines       *bufio.Scanner
	// heard is called for each event. A comment only keeps the connection, as a gateway does for a model that is stuck.
	heard func()

	unread  bytes.Buffer
	hasData bool
	err     error
}

func (t Target) mend(response *http.Response, body io.Reader, heard func()) *mendedStream {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxLine)
	contentType := response.Header.Get("Content-Type")
	return &mendedStream{Closer: response.Body, target: t, contentType: contentType, lines: lines, heard: heard}
}

func (s *mendedStream) Read(p []byte) (int, error) {
	for s.unread.Len() == 0 {
		if s.err != nil {
			return 0, s.err
		}
		s.err = s.readLine()
	}
	return s.unread.Read(p)
}

func (s *mendedStream) readLine() error {
	if !s.lines.Scan() {
		return s.end()
	}
	line := s.lines.Text()
	field, value, _ := strings.Cut(line, ":")
	value = strings.TrimSpace(value)
	switch {
	case field == "error":
		return s.target.Refused(value)
	case field == "event" && value == "error":
		return s.target.Refused(s.restOfEvent())
	case field == "data" && value == "":
		return nil
	case field == "data":
		s.hasData = true
		s.heard()
	}
	s.unread.WriteString(line + "\n")
	return nil
}

// restOfEvent returns the data in the lines up to the next empty one.
func (s *mendedStream) restOfEvent() string {
	var data strings.Builder
	for s.lines.Scan() && s.lines.Text() != "" {
		if value, ok := strings.CutPrefix(s.lines.Text(), "data:"); ok {
			data.WriteString(value)
		}
	}
	return data.String()
}

func (s *mendedStream) end() error {
	switch {
	case s.lines.Err() != nil:
		return s.lines.Err()
	case !s.hasData && !strings.Contains(s.contentType, "event-stream"):
		return s.target.notAnAPI("it sent " + cmp.Or(s.contentType, "nothing") + ", not a stream")
	}
	s.unread.WriteString("\n")
	return errCutOff
}
