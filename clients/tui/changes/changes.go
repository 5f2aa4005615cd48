// Package changes is the view in which the person reads changes, comments on lines, and sends the comments.
package changes

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/clients/conn"
	"agentls/clients/tui/sheet"
	"agentls/clients/tui/transcript"
	"agentls/server/api"
	"agentls/session/state"
)

// View shows one session's changes. Only the client's own session has comments.
type View struct {
	host    sheet.Host
	footer  sheet.Footer
	session state.Session
	left    bool

	// wanted is the scope to fetch. Files are those of scope, once some have been fetched.
	wanted, scope    state.Scope
	files            []state.FileChange
	remark           string
	fetched          bool
	fetching, laying sheet.Latest
	followed         followed

	shown *layout
	// cursor and anchor are indexes of the entries. The anchor is a range's other end, or -1.
	cursor, anchor int
	// top is the first row in view, of page.
	top, page int
	helping   bool

	writer
}

// followed is what the view was last brought up to date for.
type followed struct {
	look      transcript.Look
	comments  []state.Comment
	lastEnded string
	status    state.SessionStatus
	offline   string
}

// New returns the view, and asks for the changes. Without a scope, they are the worktree's or the session's.
func New(host sheet.Host, session state.Session, scope *state.Scope) *View {
	v := &View{host: host, session: session, shown: &layout{}, anchor: -1}
	switch {
	case scope != nil:
		v.wanted = *scope
	case session.Origin != "":
		v.wanted.Kind = state.ScopeWorktree
	default:
		v.wanted.Kind = state.ScopeSession
	}
	v.scope, v.followed = v.wanted, v.now()
	v.fetch()
	return v
}

func (v *View) own() bool { return v.host.Scene().Session.ID == v.session.ID }

func (v *View) now() followed {
	scene := v.host.Scene()
	if !v.own() {
		return followed{look: scene.Look}
	}
	return followed{scene.Look, scene.Comments, scene.LastEnded, scene.Session.Status, scene.Offline}
}

// Follow keeps up with the comments, and with the files whose lines they name.
func (v *View) Follow(sheet.News) {
	before, now := v.followed, v.now()
	v.followed = now
	moved := !slices.Equal(before.comments, now.comments)
	if moved || before.look != now.look {
		v.lay()
	}
	if moved || before.lastEnded != now.lastEnded || before.status != now.status || before.offline != now.offline {
		v.fetch()
	}
}

func (v *View) list(scope state.Scope, done func(api.FilesResult, error)) {
	conn.Go(v.host.Client(), api.SessionChanges, api.ChangesParams{SessionID: v.session.ID, Scope: &scope}, done)
}

func (v *View) fetch() {
	v.fetching.Run(func(done func()) {
		scope := v.wanted
		v.list(scope, func(list api.FilesResult, err error) {
			defer done()
			v.footer.Fail(err)
			switch {
			case scope != v.wanted:
			case err == nil:
				v.Show(scope, list)
			default: // What is shown stays, and the comments show even so.
				v.wanted = v.scope
				v.lay()
			}
		})
	})
}

// Show takes the changes of a scope as they are now.
func (v *View) Show(scope state.Scope, list api.FilesResult) {
	v.scope, v.files, v.remark, v.fetched = scope, list.Files, list.Remark, true
	v.lay()
}

func (v *View) lay() {
	v.laying.Run(func(done func()) {
		now, scope, files, last := v.now(), v.scope, v.files, v.shown
		draw := func() *layout { return lay(now.look, scope, files, now.comments, last) }
		sheet.Prepare(v.host, draw, func(l *layout) {
			v.show(l)
			done()
		})
	})
}

// show keeps the cursor on what it was on, and that at its height in the window.
func (v *View) show(next *layout) {
	last := v.shown
	v.shown = next
	if len(last.entries) == 0 || len(next.entries) == 0 {
		v.cursor, v.anchor, v.top = 0, -1, 0
		return
	}
	old := last.entries[v.cursor]
	v.cursor = max(next.find(old), 0)
	v.top += next.entries[v.cursor].top - old.top
	if v.anchor >= 0 {
		v.anchor = next.find(last.entries[v.anchor])
	}
}

// Leave gives up a comment that is being written.
func (v *View) Leave() string {
	v.left = true
	return v.unsaved()
}

// Count tells how many comments wait to be sent, and how many findings to be kept or dropped. It is empty for none.
func Count(comments []state.Comment) string {
	var parts []string
	found := len(findings(comments))
	if own := len(comments) - found; own > 0 {
		parts = append(parts, english.Plural(own, "comment", ""))
	}
	if found > 0 {
		parts = append(parts, english.Plural(found, "finding", ""))
	}
	return strings.Join(parts, ", ")
}

func findings(comments []state.Comment) (ids []string) {
	for _, comment := range comments {
		if comment.Proposed {
			ids = append(ids, comment.ID)
		}
	}
	return ids
}
