// Package tasks is the view of all that runs, waits or has work to land.
package tasks

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/clients/conn"
	"agentls/clients/tui/board"
	"agentls/clients/tui/sheet"
	"agentls/clients/tui/styled"
	"agentls/server/api"
	"agentls/session/state"
)

type tasks struct{ host sheet.Host }

// New returns the view.
func New(host sheet.Host) *board.Board { return board.New(host, tasks{host}) }

func (t tasks) Fetch(done func([]state.Task, error)) {
	conn.Go(t.host.Client(), api.TasksList, struct{}{}, func(list api.TasksResult, err error) { done(list.Tasks, err) })
}

func (tasks) Head(scene sheet.Scene, rows []board.Row) []string {
	counts := map[state.TaskState]int{}
	for _, row := range rows {
		counts[row.State]++
	}
	var parts []string
	style := scene.Theme.Warn // For the first, which needs the person.
	for _, s := range []state.TaskState{
		state.TaskWaiting, state.TaskFailed, state.TaskReady, state.TaskRunning, state.TaskServing,
	} {
		if counts[s] > 0 {
			parts = append(parts, style.Paint(fmt.Sprint(counts[s], " ", s)))
		}
		style = scene.Theme.Muted
	}
	head := []string{sheet.Title(scene, "Tasks", parts...)}
	if rows != nil && len(rows) == 0 {
		const none = "Nothing runs, waits or has work to land. A prompt that starts with & runs in the background."
		head = append(head, styled.Hang("  ", "  ", scene.Theme.Muted.Wrap(scene.Width-2, none))...)
	}
	return head
}

func (tasks) Columns() []board.Column {
	return []board.Column{
		{Cell: board.State, Lead: true},
		{Cell: board.Name, Share: 24, Lead: true},
		{Cell: folder, Share: 11},
		{Cell: agent, Share: 10},
		{Cell: board.Lines, Lead: true},
		{Cell: board.Cost},
		{Cell: ports},
		{Cell: board.Doing, Rest: true},
	}
}

func folder(theme *styled.Theme, row board.Row) string {
	return theme.Muted.Paint(filepath.Base(row.Session.ListedIn()))
}

func agent(theme *styled.Theme, row board.Row) string { return theme.Muted.Paint(row.Session.Agent) }

// ports names the first. The detail has them all.
func ports(theme *styled.Theme, row board.Row) string {
	all := row.Session.Ports
	if len(all) == 0 {
		return ""
	}
	label := fmt.Sprint(":", all[0].Local)
	if len(all) > 1 {
		label += "+"
	}
	return theme.Accent.Paint(label)
}

func (tasks) Detail(scene sheet.Scene, row board.Row, room int) []string {
	theme, session := scene.Theme, row.Session
	facts := []string{scene.Short(session.Folder()), session.Agent, session.Model}
	note := func(holds bool, fact string) {
		if holds {
			facts = append(facts, fact)
		}
	}
	note(session.ID == scene.Session.ID, "this session")
	note(session.External, "in a terminal of its own")
	note(session.Origin != "", "worktree")
	note(row.Changed.Files > 0, english.Plural(row.Changed.Files, "file", ""))
	note(row.Jobs > 0, english.Plural(row.Jobs, "job", ""))
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })

	rows := styled.Bold.Wrap(scene.Width, row.Name())
	rows = rows[:min(len(rows), max(room-3, 1))]
	if row.Doing != "" {
		doing := styled.Plain.Wrap(scene.Width, row.Doing)
		rows = append(rows, doing[:min(len(doing), max(room-2-len(rows), 1))]...)
	}
	rows = append(rows, theme.Muted.Wrap(scene.Width, strings.Join(facts, " · "))...)
	var links []string
	for _, port := range session.Ports {
		links = append(links, styled.Link(conn.PortURL(port), theme.Accent.Paint(conn.PortLabel(port))))
	}
	return append(rows, strings.Join(links, theme.Muted.Paint(" · ")))
}

func (t tasks) Actions(row board.Row) []board.Action {
	parent := row.Session.StartedBy
	if parent == "" || parent == t.host.Scene().Session.ID {
		return nil
	}
	open := func() { t.host.Follow(state.Sent{SwitchTo: parent}) }
	return []board.Action{{Key: "p", Hint: "open its parent", Do: open}}
}
