package comments

import (
	"maps"
	"slices"

	"agentls/internal/base/guarded"
	"agentls/session/state"
)

// Board has the findings of all open sessions, for editors. Its zero value is ready for use.
type Board struct{ state guarded.Value[board] }

type board struct {
	posted   map[string]Posted // By session id.
	watchers map[*func()]bool
}

// Posted are one session's findings.
type Posted struct {
	// Cwd is where their paths start.
	Cwd      string
	Findings []state.Comment
}

// Post takes all of a session's comments, or none once it closes.
func (b *Board) Post(sessionID, cwd string, all []state.Comment) {
	findings := slices.DeleteFunc(slices.Clone(all), func(c state.Comment) bool { return c.Author == "" })
	b.state.With(func(b *board) {
		if slices.Equal(findings, b.posted[sessionID].Findings) {
			return
		}
		posted := map[string]Posted{}
		maps.Copy(posted, b.posted)
		if posted[sessionID] = (Posted{cwd, findings}); len(findings) == 0 {
			delete(posted, sessionID)
		}
		b.posted = posted
		for wake := range b.watchers {
			(*wake)()
		}
	})
}

// All returns the findings by session id. The caller must not change them.
func (b *Board) All() map[string]Posted {
	return guarded.Get(&b.state, func(b *board) map[string]Posted { return b.posted })
}

// Watch calls wake, which must not block, whenever the findings have changed.
func (b *Board) Watch(wake func()) (stop func()) {
	b.state.With(func(b *board) {
		if b.watchers == nil {
			b.watchers = map[*func()]bool{}
		}
		b.watchers[&wake] = true
	})
	return func() { b.state.With(func(b *board) { delete(b.watchers, &wake) }) }
}
