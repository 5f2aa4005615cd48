package native

import (
	"path/filepath"

	"github.com/dustin/go-humanize/english"

	"agentls/session/history"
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
		dropped := english.Plural(left, "old image", "")
		l.turn.Notice("Dropped " + dropped + " to make room. The model can read them again.")
	}
	l.noteRewrite("images were dropped or scaled")
	l.tokens.reported = max(0, l.tokens.reported-int64(left)*history.ImageTokens)
	return l.turn.ReplaceHistory(pruned, l.tokens.reported)
}
