package tasks

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/notice"
	"agentls/session/state"
)

// report is what a parent is told of its task.
type report struct {
	Notice string `json:"notice"`
	// Note is for the model.
	Note string `json:"note,omitzero"`
}

func quoted(info state.Session) string {
	return "“" + inShort(cmp.Or(info.Title, info.Agent)) + "”"
}

// outcome completes a sentence that starts with the task's title.
func outcome(info state.Session, end Ending) string {
	switch {
	case end.Status != state.ItemDone:
		return "has stopped: " + reason(end.Why)
	case info.Unlanded != state.Lines{}:
		return "is done, in a worktree"
	}
	return "is done"
}

func reportOf(info state.Session, end Ending) report {
	r := report{Notice: quoted(info) + " " + outcome(info, end)}
	if end.Status == state.ItemFailed {
		told := strings.TrimSuffix(withoutTornWords(r.Notice), ".")
		r.Note = fmt.Sprintf("The background task %s. Its work may be incomplete.", told)
	}
	return r
}

// tell opens the parent if need be.
func (b *Board) tell(parentID, taskID string, r report) (err error) {
	text := fmt.Sprintf("In the background, %s; /sessions %s goes there", strings.TrimSuffix(r.Notice, "."), taskID)
	unopened := b.manager.With(parentID, func(parent Session) { err = parent.Tell(notice.Link(text, taskID), r.Note) })
	return cmp.Or(unopened, err)
}

// tellParent hands on how a task has ended. What cannot be told now stays with the task, for the next server.
func (b *Board) tellParent(id string) {
	b.telling.Lock()
	defer b.telling.Unlock()
	_ = b.manager.With(id, func(task Session) {
		untold := marks.Get(task).Untold
		if untold == (report{}) {
			return
		}
		if err := b.tell(task.Info().StartedBy, id, untold); err == nil || problem.Is(err, problem.SessionNotFound) {
			changeMark(task, func(m *mark) { m.Untold = report{} })
		}
	})
}

// Recover starts to deal with the tasks that the server before has left: each fails, and its parent is told.
func (b *Board) Recover() { b.manager.Go(func(context.Context) { b.recover() }) }

func (b *Board) settleInterrupted() {
	b.manager.CountEarlierWork()
	var records []Record
	err := b.closed.Try(func(cache *closedRows) (err error) {
		records, err = b.refresh(cache)
		return err
	})
	if err != nil {
		slog.Error("cannot look for interrupted tasks", "error", err)
	}
	for _, record := range records {
		m := marks.In(record.Values)
		interrupted := record.Session.Status != state.SessionIdle || m.Start != ""
		if record.Session.Title != "" && interrupted || m.Untold != (report{}) {
			b.tellParent(record.Session.ID) // Opening it marks what was interrupted.
		}
		if len(m.Delegates) > 0 {
			b.tellOfLost(record.Session.ID, m.Delegates)
		}
	}
}
