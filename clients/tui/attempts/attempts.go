// Package attempts is the view that sets the attempts of a session's latest /try side by side.
package attempts

import (
	"cmp"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentls/clients/conn"
	"agentls/clients/tui/board"
	"agentls/clients/tui/sheet"
	"agentls/clients/tui/styled"
	"agentls/internal/base/cut"
	"agentls/server/api"
	"agentls/session/state"
)

type attempts struct {
	host sheet.Host
	// prompt and check are those of the latest list.
	prompt, check string
}

// New returns the view.
func New(host sheet.Host) *board.Board { return board.New(host, &attempts{host: host}) }

func (a *attempts) Fetch(done func([]state.Task, error)) {
	params := api.SessionParams{SessionID: a.host.Scene().Session.ID}
	conn.Go(a.host.Client(), api.AttemptsList, params, func(list api.AttemptsResult, err error) {
		if err == nil && len(list.Attempts) > 0 {
			a.prompt, a.check = list.Prompt, list.Check
		}
		done(list.Attempts, err)
	})
}

func (a *attempts) Head(scene sheet.Scene, rows []board.Row) []string {
	theme := scene.Theme
	title := sheet.Title(scene, "Attempts", styled.Plain.Paint(cut.Head(a.prompt, 4*scene.Width)))
	switch {
	case rows == nil:
		return []string{title}
	case len(rows) == 0:
		return []string{title, theme.Muted.Paint("  This session has none; /try starts some")}
	case a.check == "":
		return []string{title, theme.Muted.Paint("  No check runs; try.check names one")}
	}
	return []string{title, theme.Muted.Paint("  Check: " + a.check)}
}

func (*attempts) Columns() []board.Column {
	return []board.Column{
		{Cell: board.State, Lead: true},
		{Cell: board.Name, Share: 30, Lead: true},
		{Cell: check, Lead: true},
		{Cell: board.Lines},
		{Cell: duration},
		{Cell: board.Cost},
		{Cell: board.Doing, Rest: true},
	}
}

func attempt(row board.Row) state.Attempt { return *cmp.Or(row.Attempt, &state.Attempt{}) }

func check(theme *styled.Theme, row board.Row) string {
	switch attempt(row).Check {
	case state.CheckPassed:
		return theme.Good.With(styled.Bold).Paint("passed")
	case state.CheckFailed:
		return theme.Bad.With(styled.Bold).Paint("failed")
	case state.CheckRunning:
		return theme.Muted.Paint("checking")
	}
	return ""
}

func duration(theme *styled.Theme, row board.Row) string {
	took := time.Duration(attempt(row).Seconds * float64(time.Second))
	if took == 0 {
		return ""
	}
	return theme.Muted.Paint(max(took.Round(time.Second), time.Second).String())
}

func (*attempts) Detail(scene sheet.Scene, row board.Row, room int) []string {
	theme := scene.Theme
	who := strings.TrimSuffix(row.Session.Agent+" · "+row.Session.Model, " · ")
	rows := []string{board.Name(theme, row) + "  " + theme.Muted.Paint(who)}
	if row.Doing != "" {
		rows = append(rows, styled.Plain.Wrap(scene.Width, row.Doing)...)
	}
	if denied := attempt(row).Denied; denied > 0 {
		rows = append(rows, theme.Warn.Paint(english.Plural(denied, "request", "")+" denied"))
	}
	if why := row.Session.NoSandbox; why != "" {
		rows = append(rows, theme.Warn.Wrap(scene.Width, "No sandbox: "+why)...)
	}
	room = max(room-len(rows), 0)
	output := scene.Output(attempt(row).Output, max(room, 1))
	return append(rows, output[max(len(output)-room, 0):]...)
}

func (a *attempts) Actions(row board.Row) []board.Action {
	if attempt(row).Output == "" {
		return nil
	}
	return []board.Action{{Key: "c", Hint: "check's output", Do: func() { a.host.Open(newOutput(a.host, row)) }}}
}
