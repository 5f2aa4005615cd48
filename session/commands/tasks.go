package commands

import (
	"context"
	"errors"
	"slices"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/worktree"
)

func showTasks(c call) (outcome, error) {
	if c.client.Views {
		return outcome{View: &state.View{Kind: state.ViewTasks}}, nil
	}
	all, err := c.manager.Tasks.List()
	return outcome{Notice: notice.Table(state.TaskTable(all)...)}, err
}

// StopTask ends a task's turn and its jobs, or takes a failed one off the list. It returns what to tell the person.
func (cs Commands) StopTask(ctx context.Context, id string) (string, error) {
	if task, _ := cs.manager.Tasks.Find(id); task.Session.External {
		return cs.manager.Terminals.StopExternal(ctx, id)
	}
	s, err := cs.manager.Acquire(id)
	if err != nil {
		return "", err
	}
	defer s.Release()
	before, _ := cs.manager.Tasks.Find(id)
	title := "“" + before.Session.Title + "”"
	if !before.CanStop && before.State != state.TaskFailed {
		return "Nothing is running in " + title, nil
	}
	s.Abandon()
	// The turn goes first, since it could start another job.
	if err := cs.manager.Until(ctx, func() bool { return !s.Info().Working() }); err != nil {
		return "", err
	}
	err = cs.manager.Tasks.StopServing(id, "Stopped by the user")
	switch {
	case !before.CanStop:
		return "Dismissed the failure of " + title, err
	case s.Info().Unlanded != state.Lines{}:
		return "Stopped " + title + "; its worktree stays", err
	}
	return "Stopped " + title, err
}

// LandTask applies a task's worktree. It returns what to tell the person, once that has ended or asks something.
func (cs Commands) LandTask(ctx context.Context, by *client.Client, id string) (text string, asks bool, _ error) {
	s, err := cs.manager.Acquire(id)
	if err != nil {
		return "", false, err
	}
	defer s.Release()
	title := "“" + s.Info().Title + "”"
	switch {
	case s.Info().Origin == "":
		return "", false, problem.InvalidParams.Errorf("%s has no worktree; it edits the folder itself", title)
	case s.Info().Status == state.SessionWaiting && s.Info().Working():
		return "", false, problem.Busy.Errorf("%s waits for your answer; give that, or stop it first", title)
	case s.Info().Working():
		return "", false, problem.Busy.Errorf("%s is still at work; wait for it, or stop it first", title)
	}
	sent, err := cs.Send(s, by, session.Prompt{Text: "/worktree apply", Force: true})
	if err != nil {
		return "", false, err
	}
	var view state.Snapshot
	shown := func(item state.Item) bool { return item.ID == sent.ItemID }
	err = cs.manager.Until(ctx, func() bool {
		view = s.Snapshot()
		return !view.Session.Working() || len(view.Approvals) > 0 || slices.ContainsFunc(view.Items, shown)
	})
	if err != nil {
		return "", false, err
	}
	switch i := slices.IndexFunc(view.Items, shown); {
	case i >= 0 && view.Items[i].Status == state.ItemFailed:
		return "", false, errors.New(view.Items[i].Text)
	case i >= 0:
		return worktree.ToldElsewhere(view.Items[i].Text, id), false, nil
	case len(view.Approvals) > 0 && !s.Worktree(by).Exists():
		return "Landed " + title + ", which now asks: " + view.Approvals[0].Title, false, nil
	case len(view.Approvals) > 0:
		return title + " needs your answer: " + view.Approvals[0].Title, true, nil
	}
	return "", false, problem.Failed.Errorf("landing %s was interrupted; its session tells why", title)
}
