package attempts

import (
	"agentls/clients/tui/board"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/pager"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/sheet"
	"agentls/clients/tui/transcript"
)

// output is what an attempt's check has printed, in the pager.
type output struct {
	host  sheet.Host
	text  string
	look  transcript.Look
	pager pager.Pager
}

func newOutput(host sheet.Host, row board.Row) *output {
	o := &output{host: host, text: attempt(row).Output, pager: pager.Pager{Title: "Check of " + row.Name()}}
	o.Follow(sheet.SessionChanged)
	return o
}

func (o *output) Follow(sheet.News) {
	look := o.host.Scene().Look
	look.Unfolded = true
	if look != o.look {
		o.look = look
		sheet.Prepare(o.host, func() []string { return look.Output(o.text, 0) }, func(rows []string) {
			if look == o.look {
				o.pager.Append(nil, rows)
			}
		})
	}
}

func (o *output) Frame() screen.Frame {
	scene := o.host.Scene()
	return o.pager.Frame(scene.Theme, scene.Width, scene.Height)
}

func (o *output) Press(key sheet.Key) {
	if !o.pager.Type(key.Text, key.Action) && !o.pager.Press(key.Name) {
		o.host.Close(o)
	}
}

func (o *output) Field() *editor.Editor { return o.pager.Query }

func (o *output) Leave() string { return "" }
