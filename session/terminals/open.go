package terminals

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/terminal"
)

// Opened is a terminal that its host has opened.
type Opened struct {
	ID string
	// Note is the host's, where it could not place the terminal as asked.
	Note string
}

// Open opens a terminal with the user's shell, which runs command if there is one.
func (w *Window) Open(ctx context.Context, summary string, place state.Place, command string) (Opened, error) {
	opening, err := w.opening(summary, place)
	if err != nil {
		return Opened{}, err
	}
	if strings.TrimSpace(command) != "" {
		if opening.Text, err = terminal.OneLine(w.Owner.Env.Get("SHELL"), command); err != nil {
			return Opened{}, problem.InvalidParams.Errorf("%v", err)
		}
	}
	if err := w.confirmCreate(ctx, opening, command); err != nil {
		return Opened{}, err
	}
	return w.open(ctx, opening)
}

func (w *Window) open(ctx context.Context, opening state.Opening) (Opened, error) {
	if w.followReload() { // The card may have waited for long.
		opening.Near = w.terminal.terminalID
	}
	w.registry.table.With(func(table *table) { table.reserve(opening) })
	note, err := w.Owner.Host.Open(ctx, opening)
	return Opened{ID: opening.TerminalID, Note: note}, err
}

// opening checks a place, and fills its gaps.
func (w *Window) opening(title string, place state.Place) (state.Opening, error) {
	if _, err := w.config(); err != nil {
		return state.Opening{}, err
	}
	o := state.Opening{Title: cmp.Or(cut.Headline(title), "Terminal"), Place: state.Place{
		Placement: cmp.Or(place.Placement, state.NewTab), Direction: cmp.Or(place.Direction, state.DirectionRight),
	}}
	if o.Placement != state.NewTab && o.Placement != state.NewSplit {
		return o, problem.InvalidParams.Errorf("unknown placement %q; use new_tab or new_split", o.Placement)
	}
	directions := []state.Direction{state.DirectionRight, state.DirectionLeft, state.DirectionUp, state.DirectionDown}
	if !slices.Contains(directions, o.Direction) {
		return o, problem.InvalidParams.Errorf("unknown direction %q; use right, left, up or down", o.Direction)
	}
	if w.session != nil {
		o.SessionID = w.session.ID()
		o.Cwd = w.session.Cwd()
	}
	if now, err := w.current(); err == nil {
		o.Near = w.terminal.terminalID
		o.Cwd = cmp.Or(now.cwd, o.Cwd)
	}
	if filepath.IsAbs(place.Cwd) {
		o.Cwd = ""
	}
	var err error
	o.Cwd, err = config.RealFolder(filepath.Join(o.Cwd, place.Cwd))
	o.TerminalID = newID()
	return o, err
}
