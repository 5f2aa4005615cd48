package terminal

import (
	"bytes"
	"fmt"
	"io"

	"agentls/internal/base/safetext"
)

// How much of a command's output is kept. The end matters more: that is where errors are.
const (
	headSize = 10 << 10
	tailSize = 20 << 10
	// MaxOutput is the longest output that a Result holds whole.
	MaxOutput = headSize + tailSize
)

// excerpt keeps the head and the tail of what is written to it.
type excerpt struct {
	head, tail []byte
	total      int64
}

func (e *excerpt) Write(p []byte) (int, error) {
	e.total += int64(len(p))
	n := min(len(p), headSize-len(e.head))
	e.head = append(e.head, p[:n]...)
	e.tail = appendLast(e.tail, p[n:], tailSize)
	return len(p), nil
}

func (e *excerpt) String() string {
	if e.total == int64(len(e.head)+len(e.tail)) {
		return safetext.Printed(string(e.head) + string(e.tail))
	}
	head, tail := e.head[:complete(e.head)], fromBoundary(e.tail)
	if i := bytes.LastIndexByte(head, '\n'); i > len(head)/2 {
		head = head[:i]
	}
	omitted := e.total - int64(len(head)+len(tail))
	gap := fmt.Sprintf("\n[… %d bytes omitted …]\n", omitted)
	return safetext.Printed(string(head)) + gap + safetext.Printed(string(tail))
}

// appendLast appends p and keeps the last size bytes, in place.
func appendLast(kept, p []byte, size int) []byte {
	p = p[max(0, len(p)-size):]
	if excess := len(kept) + len(p) - size; excess > 0 {
		kept = kept[:copy(kept, kept[excess:])]
	}
	return append(kept, p...)
}

// fromBoundary drops the torn start of a tail: up to a line's end if one is near, else up to a whole character.
func fromBoundary(tail []byte) []byte {
	if i := bytes.IndexByte(tail, '\n'); i >= 0 && i < len(tail)/2 {
		return tail[i+1:]
	}
	return bytes.TrimLeft(tail, "\uFFFD")
}

// copyUntil copies up to a mark whose first byte does not recur in it.
func copyUntil(mark []byte, w io.Writer, r io.Reader) {
	buffer, held := make([]byte, 64<<10), 0
	for {
		n, err := r.Read(buffer[held:])
		data, _, found := bytes.Cut(buffer[:held+n], mark)
		if found || err != nil {
			_, _ = w.Write(data)
			return
		}
		end := len(data)
		near := max(0, end-len(mark))
		if i := bytes.LastIndexByte(data[near:], mark[0]); i >= 0 && bytes.HasPrefix(mark, data[near+i:]) {
			end = near + i
		}
		_, _ = w.Write(data[:end])
		held = copy(buffer, data[end:])
	}
}

// copyFiltered is copyUntil through the command's filter. A secret must be masked before a cut can tear it.
func (c Command) copyFiltered(mark []byte, w io.Writer, r io.Reader) {
	if c.Filter != nil {
		filter := c.Filter(w)
		defer func() { _ = filter.Close() }() // Like the writers behind it, it must not fail.
		w = filter
	}
	copyUntil(mark, w, r)
}
