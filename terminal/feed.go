package terminal

import (
	"bytes"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/sourcegraph/conc/panics"

	"agentls/internal/base/safetext"
)

// Limits on live output, which every client is sent and keeps until the command ends.
const (
	feedInterval = time.Second / 30
	feedChunk    = 8 << 10
	feedTotal    = 256 << 10
)

// feed passes output on as it comes: the first at once, then the latest at each interval.
type feed struct {
	deliver func(string)
	// caught keeps a panic of the timer or the writer for close, whose caller can contain it.
	caught panics.Catcher

	mu      sync.Mutex
	pending []byte
	skipped bool        // output was dropped before pending
	redrawn bool        // the last delivery ended in a line that the next may redraw
	sent    int         // bytes delivered
	timer   *time.Timer // set while deliveries must wait
}

func (f *feed) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.deliver == nil {
		return len(p), nil
	}
	f.skipped = f.skipped || len(f.pending)+len(p) > feedChunk
	f.pending = appendLast(f.pending, p, feedChunk)
	if f.timer == nil {
		f.flush()
	}
	return len(p), nil
}

func (f *feed) flush() {
	if n := complete(f.pending); n > 0 && f.deliver != nil {
		f.send(n)
		f.timer = time.AfterFunc(feedInterval, func() {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.timer = nil
			f.caught.Try(f.flush)
		})
	}
}

// send delivers the first n pending bytes.
// Delivered text cannot be redrawn, so a progress line's next state starts a new line.
func (f *feed) send(n int) {
	raw := f.pending[:n]
	text := safetext.Printed(string(raw))
	firstLine, _, _ := bytes.Cut(raw, []byte("\n"))
	if f.skipped {
		text = "\n[…]\n" + safetext.Printed(string(fromBoundary(raw)))
	} else if f.redrawn && bytes.ContainsRune(bytes.TrimRight(firstLine, "\r"), '\r') {
		text = "\n" + text
	}
	f.skipped = false
	f.redrawn = !bytes.HasSuffix(raw, []byte("\n"))
	f.pending = append(f.pending[:0], f.pending[n:]...)
	if text != "" {
		f.deliver(text)
	}
	f.sent += len(text)
	if f.sent >= feedTotal {
		f.deliver("\n[… the end follows when the command is done]\n")
		f.deliver = nil
	}
}

// close delivers what is left.
func (f *feed) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.timer != nil {
		f.timer.Stop()
	}
	f.caught.Repanic()
	if f.deliver != nil {
		f.send(len(f.pending))
	}
	f.deliver = nil
}

// complete returns the length of p without a character, an escape sequence or a CRLF that is still being written.
func complete(p []byte) int {
	if i := bytes.LastIndexByte(p, ansi.ESC); i >= 0 && bytes.IndexByte(p[i:], '\n') < 0 {
		if _, _, _, state := ansi.DecodeSequence(p[i:], ansi.NormalState, nil); state != ansi.NormalState {
			return i
		}
	}
	for i := len(p) - 1; i >= max(0, len(p)-utf8.UTFMax); i-- {
		if utf8.RuneStart(p[i]) && !utf8.FullRune(p[i:]) {
			return i
		}
	}
	return len(bytes.TrimSuffix(p, []byte("\r")))
}
