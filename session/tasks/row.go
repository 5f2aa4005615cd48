package tasks

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/internal/base/lazy"
	"agentls/internal/base/safetext"
	"agentls/session/bound"
	"agentls/session/state"
)

// Row returns the row of a closed session. Its state is "done" if it is no task.
func (r Record) Row() state.Task {
	return row(&state.Snapshot{Session: r.Session}, marks.In(r.Values), nil)
}

// row describes a session whose jobs are those that run.
func row(view *state.Snapshot, m mark, jobs []Job) state.Task {
	info := view.Session
	task := state.Task{
		Session: info, Changed: info.Unlanded, Jobs: len(jobs),
		CanStop: info.Working() || len(jobs) > 0 || len(info.Ports) > 0,
		CanLand: info.Unlanded != state.Lines{} && !info.Working(),
	}
	switch {
	case len(view.Approvals) > 0:
		task.State, task.Doing, task.Approval = state.TaskWaiting, asking(view.Approvals[0]), new(view.Approvals[0])
	case info.Title == "" && m.Failed == "": // A subagent's session is a part of its parent's turn.
		task.State = state.TaskDone
	case info.ResumesAt != 0:
		task.State, task.Doing = state.TaskRunning, "waiting for a limit to end"
	case info.Working():
		task.State, task.Doing = state.TaskRunning, Doing(view.Items)
	case m.Failed != "":
		task.State, task.Doing, task.Changed = state.TaskFailed, m.Failed, cmp.Or(task.Changed, m.Changed)
	case task.CanLand:
		task.State, task.Doing = state.TaskReady, english.Plural(info.Unlanded.Files, "file", "")+" to land"
	case len(jobs) > 0:
		task.State, task.Doing = state.TaskServing, inShort(jobs[len(jobs)-1].Line)
	case len(info.Ports) > 0:
		task.State, task.Doing = state.TaskServing, Describe(nil, info.Ports)
	default:
		task.State = state.TaskDone
	}
	return task
}

func isListed(task state.Task) bool { return task.State != state.TaskDone }

// Doing says in a few words what the turn that has these items is doing.
func Doing(items []state.Item) string {
	doing := "working"
	for _, item := range slices.Backward(items) {
		switch {
		case !item.Open():
		case item.Tool != nil:
			return inShort(item.Tool.Heading())
		case item.Kind == state.ItemReasoning:
			doing = "thinking"
		case item.Kind == state.ItemAssistant:
			doing = "answering"
		}
	}
	return doing
}

func asking(approval state.Approval) string { return inShort(approval.Title) }

// inShort makes one harmless line of any text.
func inShort(text string) string { return safetext.Line(cut.Headline(text)) }

// reason is inShort with room for an error's advice.
func reason(why string) string {
	const limit = 200
	line := safetext.Line(cut.FirstLine(why))
	if len(line) > limit {
		return cut.Head(line, limit) + "…"
	}
	return line
}

var tornWord = lazy.Regexp(`[!-~]+…`)

// withoutTornWords drops each word that a cut may have torn. Of a secret, no mask would know the rest.
func withoutTornWords(text string) string { return tornWord().ReplaceAllString(text, "…") }

// Fit keeps a list within a frame, however many approvals it has.
func Fit(tasks []state.Task) []state.Task {
	room := bound.Frame / 2
	for i, task := range tasks {
		if task.Approval == nil {
			continue
		}
		approval := bound.Approval(*task.Approval)
		if size := bound.ApprovalSize(approval); size <= room {
			room -= size
			tasks[i].Approval = &approval
		} else {
			tasks[i].Approval = nil // Nobody is to allow what they cannot read. Its session has it.
		}
	}
	return tasks
}
