package changes

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"agentls/clients/conn"
	"agentls/clients/tui/sheet"
	"agentls/server/api"
	"agentls/session/state"
)

// Press handles a key.
func (v *View) Press(key sheet.Key) {
	switch {
	case v.footer.Press(key):
	case v.writing:
		v.write(key)
	case v.helping:
		v.helping = false
	case key.Closes() && v.anchor >= 0:
		v.anchor = -1
	case key.Closes():
		v.host.Close(v)
	case key.Moves(v.page) != 0:
		v.move(key.Moves(v.page))
	case v.navigate(key.Name):
	case v.own():
		v.act(key.Name)
	case key.Name == "c":
		v.footer.Say("Comments belong to a session; o opens this one")
	case key.Name == "o":
		v.host.Follow(state.Sent{SwitchTo: v.session.ID, View: &state.View{Kind: state.ViewChanges, Scope: &v.scope}})
	}
}

// navigate reports whether the key is one that changes only what is in view.
func (v *View) navigate(key string) bool {
	isHunk := func(e entry) bool { return e.startsHunk }
	isComment := func(e entry) bool { return e.comment != nil }
	switch key {
	case "]":
		v.jump(1, "hunk", isHunk)
	case "[":
		v.jump(-1, "hunk", isHunk)
	case "}":
		v.jump(1, "file", entry.isFile)
	case "{":
		v.jump(-1, "file", entry.isFile)
	case "n", "tab":
		v.jump(1, "comment", isComment)
	case "N", "shift+tab":
		v.jump(-1, "comment", isComment)
	case "/":
		v.pickPlace()
	case "s":
		v.pickScope()
	case "r":
		v.fetch()
	case "?":
		v.helping = true
	default:
		return false
	}
	return true
}

func (v *View) act(key string) {
	here, found := v.here(), findings(v.followed.comments)
	switch comment := here.comment; {
	case key == "v" && v.anchor >= 0:
		v.anchor = -1
	case key == "v" && here.isLine():
		v.anchor = v.cursor
	case comment != nil && (key == "e" || key == "enter"):
		v.edit(*comment)
	case key == "c", key == "enter":
		v.begin()
	case key == "y" && comment != nil && comment.Proposed:
		v.settle(api.CommentKeep, comment.ID)
	case key == "x" && comment != nil && comment.Proposed:
		v.settle(api.CommentDrop, comment.ID)
	case key == "x" && comment != nil:
		v.footer.Ask("Drop this comment?", func() { v.settle(api.CommentDrop, comment.ID) })
	case key == "Y" && len(found) > 0:
		v.settle(api.CommentKeep, found...)
	case key == "X" && len(found) > 0:
		question := fmt.Sprintf("Drop %s?", english.Plural(len(found), "finding", ""))
		v.footer.Ask(question, func() { v.settle(api.CommentDrop, found...) })
	case key == "S":
		v.send("")
	case key == "A":
		v.pickAgent()
	}
}

func (v *View) here() entry {
	if len(v.shown.entries) == 0 {
		return entry{}
	}
	return v.shown.entries[v.cursor]
}

// move goes by rows. It first scrolls through an entry that is taller than the window.
func (v *View) move(rows int) {
	entries, here := v.shown.entries, v.here()
	hidden := rows > 0 && here.top+len(here.rows) > v.top+v.page || rows < 0 && here.top < v.top
	switch {
	case len(entries) == 0:
	case hidden && max(rows, -rows) <= v.page:
		v.top += rows
	case rows == 1, rows == -1:
		v.cursor = max(min(v.cursor+rows, len(entries)-1), 0)
	default:
		v.top += rows
		v.cursor = v.shown.at(here.top + rows)
	}
}

// jump goes to the next entry of a kind, and around the end.
func (v *View) jump(step int, kind string, is func(entry) bool) {
	n := len(v.shown.entries)
	for i := 1; i <= n; i++ {
		if at := (v.cursor + i*step + n) % n; is(v.shown.entries[at]) {
			v.goTo(at)
			return
		}
	}
	v.footer.Say("There is no " + kind)
}

// goTo shows an entry with what leads up to it, unless it is well in view.
func (v *View) goTo(at int) {
	v.cursor = at
	switch e := v.here(); {
	case e.isFile():
		v.top = e.top
	case e.top < v.top+v.page/4, e.top+len(e.rows) > v.top+v.page*3/4:
		v.top = e.top - v.page/3
	}
}

func (v *View) settle(method api.Request[api.CommentsParams, api.Null], ids ...string) {
	v.saving++
	params := api.CommentsParams{SessionID: v.session.ID, CommentIDs: ids}
	conn.Go(v.host.Client(), method, params, func(_ api.Null, err error) { v.saved(err) })
}

// send waits for the changes to comments that are on their way, and does nothing if one of those fails.
func (v *View) send(agent string) {
	switch {
	case v.sending:
	case v.unsaved() != "":
		v.footer.Say("A comment is not saved yet; c goes on with it")
	case v.saving > 0:
		v.then = func() { v.send(agent) }
	default:
		v.sending = true
		v.footer.Say("Sending…")
		params := api.SendCommentsParams{SessionID: v.session.ID, Agent: agent}
		conn.Go(v.host.Client(), api.CommentSend, params, func(sent state.Sent, err error) {
			v.sending = false
			v.fail(err)
			if err == nil && !v.left {
				v.host.Follow(sent)
			}
		})
	}
}

// fail shows an error where the person now is.
func (v *View) fail(err error) {
	if v.left {
		v.host.PutBack("", err)
	}
	v.footer.Fail(err)
}
