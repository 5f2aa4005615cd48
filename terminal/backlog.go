package terminal

import (
	"slices"
	"sync"
)

// Backlog holds what a command has written and nobody has read, as a head and a tail.
type Backlog struct {
	mu     sync.Mutex
	unread excerpt
	// torn is the start of a character or an escape sequence whose rest is to come.
	torn []byte
}

func (b *Backlog) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	data := slices.Concat(b.torn, p)
	whole := max(complete(data), len(data)-feedChunk)
	b.torn = data[whole:]
	_, err := b.unread.Write(data[:whole])
	return len(p), err
}

// Take returns what is new, as plain text.
func (b *Backlog) Take() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	text := b.unread.String()
	b.unread = excerpt{}
	return text
}
