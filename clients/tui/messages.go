package tui

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentls/clients/tui/keymap"
	"agentls/clients/tui/styled"
	"agentls/server/api"
)

func (a *app) greet() {
	theme, folder := a.theme, a.client.Cwd()
	if rest, ok := strings.CutPrefix(folder, a.config.Env.Home()+string(filepath.Separator)); ok {
		folder = filepath.Join("~", rest)
	}
	pagerKey := a.keys.Key(keymap.Pager)
	hints := theme.Hints("/", "commands", "@", "files", "!", "shell",
		pagerKey, "transcript", a.keys.Key(keymap.Help), "keys")
	if a.isPane() {
		hints = theme.Hints(a.keys.Key(keymap.Pane), "hides", "/", "commands", "?", "delegates", pagerKey, "transcript")
	}
	rows := []string{theme.Accent.With(styled.Bold).Paint("◆ agentls") + "  " + theme.Muted.Paint(folder), "  " + hints}
	a.print([]string{styled.Fit(rows[0], a.width), styled.Fit(rows[1], a.width)})
	if a.config.Banner != "" {
		a.print(a.look().Warning(a.config.Banner))
	}
}

// farewell tells how to come back, and shows any text that no server has.
func (a *app) farewell(prompts []api.SendParams) []string {
	var unsent []string
	for _, prompt := range prompts {
		unsent = append(unsent, prompt.Text)
	}
	if text := a.draft().Text; text != "" && (a.offline != "" || !a.composer.Settled()) {
		unsent = append(unsent, text)
	}
	if q := a.dock.question; q != nil && q.review != nil && !q.review.Settled() && !a.dock.note.Empty() {
		unsent = append(unsent, a.dock.note.Text())
	}
	say := func(text string) []string { return a.theme.Muted.Wrap(a.width, text) }
	switch {
	case len(unsent) > 0:
		return append(say("Not sent:"), styled.Plain.Wrap(a.width, strings.Join(unsent, "\n\n"))...)
	case a.config.Banner != "" || a.session.Title == "" && a.editor.Empty():
		return nil
	case a.busy() && !a.config.Conn.Standalone:
		return say("The turn goes on. Come back with: " + a.wayBack())
	default:
		return say("Continue with: " + a.wayBack())
	}
}

// wayBack is the command that opens this session again from the folder in which the client was started.
func (a *app) wayBack() string {
	options := a.config.Conn
	switch {
	case options.Server != "":
		server, _ := syntax.Quote(options.Server, syntax.LangBash) // It fails only for a NUL, which no argument holds.
		return "agentls --server " + server + " --session " + a.session.ID
	case options.Cwd != "" || a.session.StartedBy != "" || a.session.Folder() != a.client.Cwd():
		return "agentls --session " + a.session.ID
	default:
		return "agentls -c"
	}
}

// keyTable lists the bindings in as many columns as fit.
func (a *app) keyTable() []string {
	const keysWidth = 22
	var cells []string
	for _, binding := range a.keys.Bindings {
		if len(binding.Keys) > 0 {
			keys := strings.Join(binding.Keys[:min(len(binding.Keys), 2)], ", ")
			if len(keys) > keysWidth {
				keys = binding.Keys[0]
			}
			keys = styled.Pad(a.theme.Accent.Paint(keys), keysWidth, styled.Plain)
			cells = append(cells, "  "+keys+" "+a.theme.Muted.Paint(binding.Does))
		}
	}
	cellWidth := styled.Widest(cells) + 1
	columns := max(a.width/cellWidth, 1)
	rows := make([]string, (len(cells)+columns-1)/columns)
	for i, cell := range cells {
		rows[i%len(rows)] = styled.Pad(rows[i%len(rows)], i/len(rows)*cellWidth, styled.Plain) + cell
	}
	return rows
}
