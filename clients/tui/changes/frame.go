package changes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/sheet"
	"agentls/clients/tui/styled"
	"agentls/session/state"
)

// Frame draws the rows in view.
func (v *View) Frame() screen.Frame {
	scene := v.host.Scene()
	theme := scene.Theme
	field, row, col := v.fieldRows(scene)
	bottom := slices.Concat(field, v.footer.Rows(scene, v.hints()...))
	if !v.writing && scene.Offline == "" {
		bottom[0] = theme.Heading(v.place(theme), scene.Width)
	}
	rows := []string{v.title(scene)}
	if v.remark != "" {
		remark := styled.Hang("  ", "  ", theme.Warn.Wrap(scene.Width-2, v.remark))
		rows = append(rows, remark[:min(len(remark), scene.Height/4)]...)
	}
	v.page = max(scene.Height-len(rows)-len(bottom), 1)
	above := len(rows)
	switch {
	case v.helping:
		rows = append(rows, help(theme)...)
	case len(v.shown.entries) > 0:
		rows = append(rows, v.inView(theme)...)
	case v.fetched && len(v.files) == 0:
		rows = append(rows, theme.Muted.Paint("  No changes to show; s chooses others"))
	}
	frame := sheet.Fill(scene.Height, rows, bottom)
	if v.writing {
		frame.Row, frame.Col = len(frame.Rows)-len(bottom)+row, col
	} else {
		frame.Row = min(above+max(v.here().top-v.top, 0), frame.Row)
	}
	return frame
}

// inView scrolls as little as it must to show the cursor's entry, or to stay within a tall one.
func (v *View) inView(theme *styled.Theme) []string {
	here := v.here()
	showsEnd := here.top + len(here.rows) - v.page
	v.top = min(max(v.top, min(here.top, showsEnd)), max(here.top, showsEnd))
	v.top = max(min(v.top, v.shown.height-v.page), 0)
	rows := make([]string, v.page)
	from, to := v.selection()
	for i := v.shown.at(v.top); i < len(v.shown.entries) && v.shown.entries[i].top < v.top+v.page; i++ {
		e, mark := v.shown.entries[i], " "
		switch {
		case i == v.cursor:
			mark = theme.Accent.With(styled.Bold).Paint("▸")
		case from <= i && i <= to:
			mark = theme.Accent.Paint("▌")
		}
		for row := max(e.top, v.top); row < min(e.top+len(e.rows), v.top+v.page); row++ {
			rows[row-v.top] = mark + e.rows[row-e.top]
			if v.anchor < 0 {
				mark = " "
			}
		}
	}
	return rows
}

func (v *View) title(scene sheet.Scene) string {
	theme := scene.Theme
	var waits, whose, size string
	if scene.Session.Status == state.SessionWaiting {
		waits = "This session waits for you"
	} else if scene.Waiting > 0 {
		waits = fmt.Sprint(scene.Waiting, " waiting")
	}
	if !v.own() {
		whose = styled.Fit(styled.Bold.Paint(v.session.Title), scene.Width/3)
	}
	added, removed := 0, 0
	for _, file := range v.shown.files {
		added, removed = added+file.Diff.Added, removed+file.Diff.Removed
	}
	if n := len(v.shown.files); n > 0 {
		size = theme.Muted.Paint(english.Plural(n, "file", "")) + " " + theme.Counts(added, removed)
	}
	return sheet.Title(scene, "Changes "+scopeName(cmp.Or(v.shown.scope, v.scope)),
		theme.Warn.Paint(waits), whose, theme.Accent.Paint(Count(v.followed.comments)), size)
}

// place tells where the cursor is, since a long file's name scrolls out of view.
func (v *View) place(theme *styled.Theme) string {
	if len(v.shown.entries) == 0 {
		return theme.Muted.Paint("0/0")
	}
	return theme.Muted.Paint(fmt.Sprintf("%d/%d  %s", v.cursor+1, len(v.shown.entries), v.here().path))
}

func (v *View) fieldWidth() int { return max(v.host.Scene().Width-3, 1) }

func (v *View) fieldRows(scene sheet.Scene) (rows []string, row, col int) {
	if !v.writing {
		return nil, 0, 0
	}
	theme, t := scene.Theme, v.target
	label := "Comment on " + lineRange(t.first, t.last) + " of " + t.path
	if t.removed {
		label = "Comment on removed " + lineRange(t.first, t.last) + " of " + t.path
	} else if t.comment.ID != "" {
		label = "Edit the comment on " + t.comment.Path
	}
	rows, row, col = v.field.View(v.fieldWidth(), max(scene.Height/3, 1), theme.Accent)
	rows = styled.Hang(theme.Accent.Paint("✎")+" ", "  ", rows)
	return slices.Insert(rows, 0, theme.Heading(theme.Accent.Paint(label), scene.Width)), row + 1, col + 2
}

// hints lists the keys that matter most where the cursor is.
func (v *View) hints() (hints []string) {
	key, comments := v.host.Key, v.followed.comments
	switch comment := v.here().comment; {
	case v.writing:
		return []string{key(keymap.Send), "save", key(keymap.Newline), "new line", key(keymap.Stop), "put aside"}
	case v.helping:
		return []string{"any key", "back"}
	case !v.own():
		return []string{"] [", "hunk", "} {", "file", "o", "open the session to comment", "?", "keys", "q", "back"}
	case len(v.shown.entries) == 0:
		hints, comments = []string{"s", "scope"}, nil
	case v.anchor >= 0:
		return []string{"↑↓", "choose lines", "c", "comment on them", key(keymap.Stop), "cancel"}
	case v.unsaved() != "":
		hints = []string{"c", "go on with your unsaved comment"}
	case comment != nil && comment.Proposed:
		hints = []string{"y", "keep", "x", "drop", "Y X", "all", "e", "edit"}
	case comment != nil:
		hints = []string{"e", "edit", "x", "drop"}
	case len(comments) > 0:
		hints = []string{"c", "comment", "v", "range"}
	default:
		hints = []string{"c", "comment", "v", "range", "] [", "hunk", "} {", "file", "s", "scope"}
	}
	if len(comments) > 0 {
		hints = append(hints, "n", "next")
	}
	if len(comments) > len(findings(comments)) {
		hints = append(hints, "S", "send")
	}
	return append(hints, "?", "keys", "q", "close")
}

func help(theme *styled.Theme) (rows []string) {
	for _, key := range [][2]string{
		{"↑↓ j k", "line; space b d u g G go further"},
		{"] [", "next and previous hunk"},
		{"} {", "next and previous file"},
		{"n N", "next and previous comment"},
		{"/", "go to a file, or search"},
		{"s", "choose which changes"},
		{"r", "read the files again"},
		{"c v", "comment; start a range"},
		{"e x", "edit or drop a comment"},
		{"y x", "keep or drop a finding"},
		{"Y X", "keep or drop all findings"},
		{"S", "send the comments"},
		{"A", "send them to another agent"},
	} {
		rows = append(rows, "  "+styled.Pad(theme.Accent.Paint(key[0]), 8, styled.Plain)+theme.Muted.Paint(key[1]))
	}
	return rows
}
