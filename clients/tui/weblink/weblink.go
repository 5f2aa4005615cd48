// Package weblink is the view of /web. A sheet is on the alternate screen, so its link gets into no scrollback.
package weblink

import (
	"fmt"
	"slices"
	"time"

	"agentls/clients/conn"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/sheet"
	"agentls/clients/tui/styled"
	"agentls/internal/base/qr"
	"agentls/server/api"
)

// View shows one link at a time.
type View struct {
	host   sheet.Host
	footer sheet.Footer
	// link is nil until one is made, and once that has ended.
	link  *api.Link
	ended bool
	// scrolled counts the rows that are above the window.
	scrolled int
}

// New returns the view, and asks for its link.
func New(host sheet.Host) *View {
	v := &View{host: host}
	v.renew()
	return v
}

func (v *View) renew() {
	conn.Go(v.host.Client(), api.WebLink, struct{}{}, func(link api.Link, err error) {
		if err != nil {
			v.footer.Fail(err)
			return
		}
		v.link, v.ended = &link, false
		v.host.After(time.Until(time.UnixMilli(link.ExpiresAt)), func() {
			if v.link == &link {
				v.link, v.ended = nil, true
			}
		})
	})
}

// Frame puts the text beside the code where both fit, so that 80 by 24 shows all.
func (v *View) Frame() screen.Frame {
	scene := v.host.Scene()
	hints := []string{"n", "new link", "q", "close"}
	if v.link != nil {
		hints = append([]string{"c", "copy", "o", "open"}, hints...)
	}
	footer := v.footer.Rows(scene, hints...)
	room := scene.Height - 1 - len(footer)
	body := v.body(scene)
	v.scrolled = max(min(v.scrolled, len(body)-room), 0)
	more := ""
	if len(body) > room {
		more = scene.Theme.Muted.Paint("↑↓ scroll")
	}
	title := sheet.Title(scene, "Web link", more)
	return sheet.Fill(scene.Height, slices.Concat([]string{title}, body[v.scrolled:]), footer)
}

// minText is the narrowest column of text that is worth having beside the code.
const minText = 30

func (v *View) body(scene sheet.Scene) []string {
	switch {
	case v.ended:
		return scene.Theme.Muted.Wrap(scene.Width, "The link has expired.")
	case v.link == nil:
		return nil
	}
	var code []string
	for _, line := range v.link.QR {
		code = append(code, qr.OnWhite(styled.Clean(line)))
	}
	// The link has rows of its own, from which a mouse can copy it.
	address := styled.Chop(scene.Width, styled.Span{Text: v.link.URL, Style: scene.Theme.Accent})
	width := styled.Widest(code)
	switch {
	case scene.Width < width:
		wanted := scene.Theme.Muted.Wrap(scene.Width, fmt.Sprintf("The QR code needs %d columns.", width))
		return slices.Concat(address, v.text(scene.Theme, scene.Width), wanted)
	case scene.Width < width+2+minText:
		return slices.Concat(code, address, v.text(scene.Theme, scene.Width))
	}
	text := v.text(scene.Theme, scene.Width-width-2)
	rows := make([]string, max(len(code), len(text)))
	copy(rows, code)
	for i, row := range text {
		rows[i] = styled.Pad(rows[i], width+2, styled.Plain) + row
	}
	return append(rows, address...)
}

func (v *View) text(theme *styled.Theme, width int) []string {
	until := time.UnixMilli(v.link.ExpiresAt).Format("15:04")
	rows := append([]string{""}, styled.Plain.Wrap(width, "The link lets one browser in, until "+until+".")...)
	for _, remark := range v.link.Remarks {
		rows = append(append(rows, ""), theme.Muted.Wrap(width, remark)...)
	}
	return rows
}

// Press takes a key.
func (v *View) Press(key sheet.Key) {
	v.footer.Press(key)
	switch {
	case key.Closes():
		v.host.Close(v)
	case key.Name == "n":
		v.renew()
	case key.Name == "c" && v.link != nil:
		v.host.Copy(v.link.URL)
		v.footer.Say("Copied")
	case key.Name == "o" && v.link != nil:
		url := v.link.URL
		v.footer.Say("Opening it in your browser")
		sheet.Prepare(v.host, func() error { return open(url) }, v.footer.Fail)
	default:
		v.scrolled += key.Moves(v.host.Scene().Height / 2)
	}
}

// Field returns nil, since nothing is typed here.
func (*View) Field() *editor.Editor { return nil }

// Follow does nothing: a link belongs to no session.
func (*View) Follow(sheet.News) {}

// Leave has nothing to hand back.
func (*View) Leave() string { return "" }
