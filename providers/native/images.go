package native

import (
	"path/filepath"

	"github.com/dustin/go-humanize/english"

	"agentls/session/picture"
)

// pruneImages drops the history's old images once they are many, since each is sent again at every step.
func (l *loop) pruneImages() error {
	// The model may read this folder unasked, and it goes with the session.
	pruned, left := picture.Prune(l.turn.History(), filepath.Join(l.turn.Shell.SpillDir, "images"))
	if pruned == nil {
		return nil
	}
	if left > 0 {
		l.turn.Notice("Dropped " + english.Plural(left, "old image", "") + " to make room. The model can read them again.")
	}
	l.tokens.reported = max(0, l.tokens.reported-int64(left)*imageTokens)
	return l.turn.ReplaceHistory(pruned, l.tokens.reported)
}
