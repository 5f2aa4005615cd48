package terminal

import (
	"slices"

	"agentls/internal/base/guarded"
)

// Backlog holds what a command has written and nobody has read, as a head and a tail.
type Backlog struct{ state guarded.Value[backlog] }

type backlog struct {
	unread excerpt
	// torn is the start of a character or an escape sequence whose rest is to come.
	torn []byte
}

func (b *Backlog) Write(p []byte) (int, error) {
	return len(p), b.state.Try(func(b *backlog) error {
		data := slices.Concat(b.torn, p)
		whole := max(complete(data), len(data)-feedChunk)
		b.torn = data[whole:]
		_, err := b.unread.Write(data[:whole])
		return err
	})
}

// Take returns what is new, as plain text.
func (b *Backlog) Take() string {
	return guarded.Get(&b.state, func(b *backlog) string {
		text := b.unread.String()
		b.unread = excerpt{}
		return text
	})
}
