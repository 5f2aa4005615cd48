package comments

import (
	"maps"
	"slices"

	"agentls/internal/base/guarded"
	"agentls/internal/base/wake"
	"agentls/session/state"
)

// Board has the findings of all open sessions, for editors. Its zero value is ready for use.
type Board struct {
	posted   guarded.Value[map[string]Posted] // By session id.
	watchers wake.Watchers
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
	b.posted.With(func(before *map[string]Posted) {
		if slices.Equal(findings, (*before)[sessionID].Findings) {
			return
		}
		posted := map[string]Posted{}
		maps.Copy(posted, *before)
		if posted[sessionID] = (Posted{cwd, findings}); len(findings) == 0 {
			delete(posted, sessionID)
		}
		*before = posted
		b.watchers.Notify()
	})
}

// All returns the findings by session id. The caller must not change them.
func (b *Board) All() map[string]Posted {
	return guarded.Get(&b.posted, func(posted *map[string]Posted) map[string]Posted { return *posted })
}

// Watch calls changed, which must not block, whenever the findings have changed.
func (b *Board) Watch(changed func()) (stop func()) { return b.watchers.Add(changed) }
